//! How the server of a `foldout wrap` has failed. That process has no page, so it leaves a record in
//! the store, where the inspector finds it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use foldout_cache::{Keep, Shelf, Store, StoreError};
use foldout_mcp::{Condition, Server, ServerState, Trouble};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::trouble::masked;
use crate::app::{App, LOCAL_OWNER};
use crate::config::paths::write_private;
use crate::journal;
use crate::platform::runtime::offload_to_end;

const SHELF: &str = "health/1/wrapped";
const INTERVAL: Duration = Duration::from_secs(1);

/// The last trouble of a wrapped server.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    /// Its command line or URL, with secrets masked.
    pub target: String,
    /// [`ServerState::Idle`] if it has answered since.
    pub state: ServerState,
    pub trouble: Trouble,
}

/// The owner's records, and why some may be missing.
pub async fn records(store: &dyn Store, owner: &str) -> (Vec<Record>, Option<StoreError>) {
    match store.listing(Shelf { owner, name: SHELF }).await {
        Ok(listing) => {
            let records = listing.entries.iter().filter_map(|(_, value)| serde_json::from_slice(value).ok());
            (records.collect(), listing.unreadable)
        }
        Err(error) => (Vec::new(), Some(error)),
    }
}

/// Keeps the record of one server. No call waits for it.
#[derive(Clone)]
pub struct Recorder {
    app: Arc<App>,
    server: Arc<Server>,
    target: String,
    key: String,
}

impl Recorder {
    /// A server that the user has named keeps its record when its command is mended. Any other goes by its
    /// `target`, since many are called `npx`.
    pub fn new(app: Arc<App>, server: Arc<Server>, target: String) -> Self {
        let identity = if app.config.servers.contains_key(&server.name) { &server.name } else { &target };
        let key = format!("{:.32}", blake3::hash(identity.as_bytes()).to_hex().as_str());
        Self { app, server, target, key }
    }

    /// Records each change, up to and including the last before `ended`.
    pub async fn follow(self, ended: CancellationToken) {
        let mut recorded = None;
        loop {
            let is_last = ended.run_until_cancelled(tokio::time::sleep(INTERVAL)).await.is_none();
            let Condition { state, trouble } = self.server.condition();
            let state = if state == ServerState::Running { ServerState::Idle } else { state };
            let now = Some((state, trouble.as_ref().map(|trouble| trouble.time)));
            if now != recorded && !matches!(state, ServerState::NotTried | ServerState::Starting) {
                recorded = now;
                if let Err(error) = self.record(state, trouble).await {
                    tracing::warn!("the server's health was not recorded: {error:#}");
                }
            }
            if is_last {
                return;
            }
        }
    }

    async fn record(&self, state: ServerState, trouble: Option<Trouble>) -> anyhow::Result<()> {
        if trouble.is_none() && !tokio::fs::try_exists(self.flag()).await.unwrap_or(false) {
            return Ok(());
        }
        offload_to_end(self.clone().write(state, trouble)).await?
    }

    async fn write(self, state: ServerState, trouble: Option<Trouble>) -> anyhow::Result<()> {
        let store = &self.app.store;
        let shelf = Shelf { owner: LOCAL_OWNER, name: SHELF };
        let keys = [self.key.clone()];
        let trouble = match trouble {
            Some(trouble) => Some(masked(&self.app, trouble)),
            None => {
                let stored = store.get(shelf, &keys).await?.pop().flatten();
                let earlier = stored.and_then(|value| serde_json::from_slice::<Record>(&value).ok());
                // A silence that ends was no failure.
                earlier
                    .filter(|record| record.state != ServerState::NotAnswering)
                    .map(|record| record.trouble)
            }
        };
        match trouble {
            Some(trouble) => {
                let target = journal::mask(&self.app.config).text(&self.target);
                let record = Record { name: self.server.name.clone(), target, state, trouble };
                store.set(shelf, vec![(self.key.clone(), serde_json::to_vec(&record)?)], Keep::Usual).await?;
            }
            None => store.remove(shelf, &keys).await?,
        }
        if state == ServerState::Idle {
            std::fs::remove_file(self.flag()).ok();
            Ok(())
        } else {
            write_private(&self.flag(), &[])
        }
    }

    /// This file exists while the record says that something is wrong, so that a proxy whose server works
    /// need not open the store to find that out.
    fn flag(&self) -> PathBuf {
        self.app.paths.state.join("failing").join(&self.key)
    }
}
