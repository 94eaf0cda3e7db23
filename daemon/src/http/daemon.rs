//! What every request to the daemon may use.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::access::Access;
use super::sessions::Sessions;
use super::status::{ServerHealth, Status};
use crate::app::{App, CurrentApp};
use crate::journal::Journal;
use crate::proxy::Admission;
use crate::servers::{Launches, Pool, Trials};

/// Past this many requests in flight, new ones are refused.
const MAX_REQUESTS: usize = 16_384;

pub struct Daemon {
    pub app: CurrentApp,
    pub journal: Journal,
    pub pool: Arc<Pool>,
    pub trials: Trials,
    /// Why the config on disk is not the one in use.
    pub config_error: Mutex<Option<String>>,
    pub access: Mutex<Arc<Access>>,
    pub sessions: Sessions,
    /// Whether a client started it, so that its own environment is that of whichever came first.
    pub is_on_demand: bool,
    /// Tells of each change to the config or to an `envFile`.
    pub reloads: watch::Sender<()>,
    /// The requests and streams of lines that a stop waits for. Closed once it has been asked for.
    pub calls: TaskTracker,
    pub connections: TaskTracker,
    /// Cancelled once a stop has been asked for.
    pub stopping: CancellationToken,
    pub admission: Admission,
    /// Ends the streams that would otherwise never end.
    pub closing: CancellationToken,
}

impl Daemon {
    /// This reads the token and each `envFile`, so it blocks.
    pub fn new(app: Arc<App>, is_on_demand: bool) -> anyhow::Result<Self> {
        let access = Mutex::new(Arc::new(Access::new(&app)?));
        let pool = Arc::new(Pool::default());
        pool.configure(Launches::read(&app));
        let app = CurrentApp::new(app);
        let journal = Journal::default();
        let closing = CancellationToken::new();
        Ok(Self {
            sessions: Sessions::new(app.clone(), journal.clone(), pool.clone(), closing.clone()),
            app,
            journal,
            pool,
            trials: Trials::default(),
            config_error: Mutex::default(),
            access,
            is_on_demand,
            reloads: watch::Sender::new(()),
            calls: TaskTracker::new(),
            connections: TaskTracker::new(),
            stopping: CancellationToken::new(),
            admission: Admission::new(MAX_REQUESTS),
            closing,
        })
    }

    /// Has every client take on the current config and servers.
    pub fn reconfigure(&self) {
        self.sessions.reconfigure();
        self.reloads.send_replace(());
    }

    pub fn status(&self) -> Status {
        let servers = self.pool.servers().iter().map(|server| ServerHealth::of(server)).collect();
        Status { servers, sessions: self.sessions.count() }
    }
}
