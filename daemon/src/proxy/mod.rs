//! Stands between one client and its servers: folds results, and adds foldout's own tools.
//!
//! A front end ([`serve_stdio`], or the daemon) hands each message to a [`Session`].

mod backend;
mod call;
mod catalog;
mod endpoint;
mod fingerprint;
mod fold;
mod merged;
mod own;
mod pool;
mod recent;
mod session;
mod shown;
mod stdio;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::app::App;
use crate::journal::Journal;
use crate::tools::ToolsetName;
pub use backend::{Backend, probe};
pub use call::LatestResults;
pub use endpoint::{credentials_file, endpoint, remote};
pub use fingerprint::fingerprint;
pub use merged::Merged;
use own::OwnTool;
pub use pool::{Likeness, Members, Pool};
pub use session::Session;
pub use stdio::{invalid, serve_stdio};

/// What all the sessions of a process share.
pub struct Hub {
    current: Mutex<Arc<Generation>>,
    journal: Arc<Journal>,
}

/// One version of the config, and the toolsets made for it.
struct Generation {
    app: Arc<App>,
    toolsets: [OnceLock<Vec<OwnTool>>; ToolsetName::ALL.len()],
}

impl Hub {
    pub fn new(app: Arc<App>) -> Arc<Self> {
        Arc::new(Self { current: Mutex::new(Generation::new(app)), journal: Arc::default() })
    }

    pub fn app(&self) -> Arc<App> {
        self.generation().app.clone()
    }

    /// Makes `app` the one that later requests use.
    pub fn replace(&self, app: Arc<App>) {
        *lock(&self.current) = Generation::new(app);
    }

    /// Writes all that is still only in memory. Call it before exiting.
    pub async fn close(&self) {
        self.flush().await;
        if crate::platform::runtime::has_workers() {
            let store = self.app().store.clone();
            crate::platform::runtime::offload(async move { store.flush().await }).await.ok();
        }
    }

    /// Records the calls that are still waiting for that.
    pub async fn flush(&self) {
        self.journal.flush(&self.app()).await;
    }

    fn generation(&self) -> Arc<Generation> {
        lock(&self.current).clone()
    }
}

impl Generation {
    fn new(app: Arc<App>) -> Arc<Self> {
        Arc::new(Self { app, toolsets: Default::default() })
    }

    fn tools_of(&self, toolset: ToolsetName) -> &[OwnTool] {
        self.toolsets[toolset as usize].get_or_init(|| OwnTool::all_of(toolset, &self.app))
    }
}

/// Locks `mutex`. No lock is held across code that could leave its data half-changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
