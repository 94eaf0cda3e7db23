//! The daemon's servers, and which connection to each a session gets.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use foldout_mcp::{Server, Sharing, Upstream};
use futures_util::future::join_all;
use indexmap::IndexMap;
use parking_lot::Mutex;

use super::launch::{Launch, LaunchId, Launches};

/// Stateless clients with the same key share their connections.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PoolKey {
    pub owner: String,
    /// A hash of the client's capabilities.
    pub capabilities: blake3::Hash,
}

/// Which clients use a connection that has several.
#[derive(PartialEq, Eq, Hash)]
enum Sharers {
    /// Those of a `shared` server whose entry comes to the same launch for them. Only `${VAR}` can differ.
    Alike(LaunchId),
    Stateless(PoolKey),
}

#[derive(Default)]
pub struct Pool {
    entries: Mutex<IndexMap<String, Entry>>,
    /// Every upstream that a session or a request may still hold.
    upstreams: Mutex<Vec<Weak<Upstream>>>,
}

struct Entry {
    id: LaunchId,
    is_shared: bool,
    server: Arc<Server>,
    /// The connections that have several clients.
    shared: HashMap<Sharers, Arc<Upstream>>,
}

impl Entry {
    fn new(name: &str, launch: Launch) -> Self {
        if let Err(reason) = &launch.endpoint {
            tracing::warn!(server = name, "the server cannot be started: {reason}");
        }
        let id = launch.id();
        let server = Server::new(name, launch.endpoint, launch.message_bytes);
        Self { id, is_shared: launch.is_shared, server, shared: HashMap::new() }
    }
}

impl Pool {
    /// Takes on these servers, and says whether any is new, replaced or gone. The others keep running.
    pub fn configure(&self, launches: Launches) -> bool {
        let mut entries = self.entries.lock();
        let mut old = std::mem::take(&mut *entries);
        let mut has_new = false;
        for (name, launch) in launches.0 {
            let kept = old.swap_remove(&name).filter(|entry| entry.id == launch.id());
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

    /// How `server` is started, unless a reload has replaced it.
    pub(super) fn launch_of(&self, server: &Arc<Server>) -> Option<LaunchId> {
        let entries = self.entries.lock();
        entries.get(&server.name).filter(|entry| Arc::ptr_eq(&entry.server, server)).map(|entry| entry.id)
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
        let sharers = match key {
            _ if entry.is_shared => Sharers::Alike(entry.id),
            Some(key) => Sharers::Stateless(key.clone()),
            None => return Some(self.new_upstream(&entry.server, Sharing::Dedicated)),
        };
        Some(
            entry
                .shared
                .entry(sharers)
                .or_insert_with(|| self.new_upstream(&entry.server, Sharing::Shared))
                .clone(),
        )
    }

    /// The connection to the `shared` server of this name, for a client that would start it by `launch`.
    pub(super) fn shared_upstream(&self, name: &str, launch: Launch) -> Option<Arc<Upstream>> {
        let mut entries = self.entries.lock();
        let entry = entries.get_mut(name)?;
        let id = launch.id();
        let server =
            if id == entry.id { entry.server.clone() } else { entry.server.variant(launch.endpoint, None) };
        let upstream = entry.shared.entry(Sharers::Alike(id));
        Some(upstream.or_insert_with(|| self.new_upstream(&server, Sharing::Shared)).clone())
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
