//! The daemon's servers, and which connection to each a session gets.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use foldout_mcp::{Endpoint, Server, Sharing, Upstream};
use futures_util::future::join_all;
use indexmap::IndexMap;
use parking_lot::Mutex;

use super::endpoint::endpoint;
use crate::app::App;
use crate::config::ServerConfig;

/// Stateless clients with the same key share their connections.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PoolKey {
    pub owner: String,
    /// A hash of the client's capabilities.
    pub capabilities: blake3::Hash,
}

/// How to start each enabled server of a config, by name.
pub struct Launches(Vec<(String, Launch)>);

struct Launch {
    settings: LaunchSettings,
    /// `Err` says why the server cannot be started.
    endpoint: Result<Endpoint, String>,
}

/// A server is restarted if any of this changes.
#[derive(PartialEq)]
struct LaunchSettings {
    config: ServerConfig,
    message_bytes: usize,
    /// A program's variables, with those of its `envFile`. `None` for a remote or unusable server.
    variables: Option<Vec<(String, String)>>,
}

impl Launches {
    /// This reads each `envFile`, so it blocks.
    pub fn read(app: &App) -> Self {
        let enabled = app.config.servers.iter().filter(|(_, config)| config.is_enabled());
        Self(enabled.map(|(name, config)| (name.clone(), Launch::read(app, name, config))).collect())
    }
}

impl Launch {
    fn read(app: &App, name: &str, config: &ServerConfig) -> Self {
        let endpoint = endpoint(app, name).map_err(|error| format!("{error:#}"));
        let variables = match &endpoint {
            Ok(Endpoint::Program(program)) => Some(program.env.clone()),
            Ok(Endpoint::Remote(_)) | Err(_) => None,
        };
        let message_bytes = app.config.limits.message_bytes;
        Self {
            settings: LaunchSettings { config: config.without_models(), message_bytes, variables },
            endpoint,
        }
    }
}

#[derive(Default)]
pub struct Pool {
    entries: Mutex<IndexMap<String, Entry>>,
    /// Every upstream that a session or a request may still hold.
    upstreams: Mutex<Vec<Weak<Upstream>>>,
}

struct Entry {
    settings: LaunchSettings,
    server: Arc<Server>,
    /// The connections that have several clients. That of a `shared` server has no key.
    shared: HashMap<Option<PoolKey>, Arc<Upstream>>,
}

impl Entry {
    fn new(name: &str, launch: Launch) -> Self {
        if let Err(reason) = &launch.endpoint {
            tracing::warn!(server = name, "the server cannot be started: {reason}");
        }
        let server = Server::new(name, launch.endpoint, launch.settings.message_bytes);
        Self { settings: launch.settings, server, shared: HashMap::new() }
    }
}

impl Pool {
    /// Takes on these servers, and says whether any is new, replaced or gone. The others keep running.
    pub fn configure(&self, launches: Launches) -> bool {
        let mut entries = self.entries.lock();
        let mut old = std::mem::take(&mut *entries);
        let mut has_new = false;
        for (name, launch) in launches.0 {
            let kept = old.swap_remove(&name).filter(|entry| entry.settings == launch.settings);
            has_new |= kept.is_none();
            let entry = kept.unwrap_or_else(|| Entry::new(&name, launch));
            entries.insert(name, entry);
        }
        has_new || !old.is_empty()
    }

    pub fn servers(&self) -> Vec<Arc<Server>> {
        self.entries.lock().values().map(|entry| entry.server.clone()).collect()
    }

    pub fn server(&self, name: &str) -> Option<Arc<Server>> {
        self.entries.lock().get(name).map(|entry| entry.server.clone())
    }

    /// Stops the servers that have had nothing to do for `time`. They start again when needed.
    pub fn stop_idle(&self, time: Duration) {
        for upstream in self.upstreams().into_iter().filter(|upstream| upstream.is_idle_for(time)) {
            upstream.dismiss();
        }
        for entry in self.entries.lock().values_mut() {
            entry.shared.retain(|_, upstream| Arc::strong_count(upstream) > 1 || !upstream.is_idle_for(time));
        }
    }

    pub async fn stop_all(&self) {
        join_all(self.upstreams().iter().map(|upstream| upstream.stop())).await;
    }

    /// A connection to the server of this name. `key` is that of a stateless client.
    pub(super) fn upstream(&self, name: &str, key: Option<&PoolKey>) -> Option<Arc<Upstream>> {
        let mut entries = self.entries.lock();
        let entry = entries.get_mut(name)?;
        let key = match key {
            _ if entry.settings.config.shared => None,
            Some(key) => Some(key.clone()),
            None => return Some(self.new_upstream(&entry.server, Sharing::Dedicated)),
        };
        Some(
            entry
                .shared
                .entry(key)
                .or_insert_with(|| self.new_upstream(&entry.server, Sharing::Shared))
                .clone(),
        )
    }

    fn new_upstream(&self, server: &Arc<Server>, sharing: Sharing) -> Arc<Upstream> {
        let upstream = Upstream::new(server.clone(), sharing);
        self.upstreams.lock().push(Arc::downgrade(&upstream));
        upstream
    }

    fn upstreams(&self) -> Vec<Arc<Upstream>> {
        let mut upstreams = self.upstreams.lock();
        upstreams.retain(|upstream| upstream.strong_count() > 0);
        upstreams.iter().filter_map(Weak::upgrade).collect()
    }
}
