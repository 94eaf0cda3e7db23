//! The daemon's servers, and which connection to each a session gets.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use foldout_mcp::{Client, Message, Server, Sharing, Upstream};
use futures_util::future::join_all;
use indexmap::IndexMap;

use super::{endpoint, lock};
use crate::app::App;
use crate::config::ServerConfig;

/// Stateless clients share a connection if they have the same owner and capabilities.
pub type Likeness = (String, blake3::Hash);

#[derive(Default)]
pub struct Pool {
    entries: Mutex<IndexMap<String, Entry>>,
    /// Every upstream that a session or a request may still hold.
    upstreams: Mutex<Vec<Weak<Upstream>>>,
}

struct Entry {
    /// What a change of which needs a new process.
    launch: (ServerConfig, usize),
    server: Arc<Server>,
    /// Under `None`, the one of a `shared` server.
    shared: HashMap<Option<Likeness>, Arc<Upstream>>,
}

impl Pool {
    /// Takes on the servers of `app`. One whose way of starting is unchanged keeps running.
    pub fn configure(&self, app: &App) {
        let mut entries = lock(&self.entries);
        let mut old = std::mem::take(&mut *entries);
        for (name, config) in app.config.servers.iter().filter(|(_, config)| config.is_enabled()) {
            let launch = (config.without_models(), app.config.limits.message_bytes);
            let entry = old.swap_remove(name).filter(|entry| entry.launch == launch).unwrap_or_else(|| {
                let endpoint = endpoint(app, name).map_err(|error| format!("{error:#}"));
                if let Err(reason) = &endpoint {
                    tracing::warn!(server = name, "the server cannot be started: {reason}");
                }
                Entry { server: Server::new(name, endpoint, launch.1), launch, shared: HashMap::new() }
            });
            entries.insert(name.clone(), entry);
        }
    }

    pub fn servers(&self) -> Vec<Arc<Server>> {
        lock(&self.entries).values().map(|entry| entry.server.clone()).collect()
    }

    pub fn server(&self, name: &str) -> Option<Arc<Server>> {
        lock(&self.entries).get(name).map(|entry| entry.server.clone())
    }

    /// Stops the servers that have had nothing to do for `time`. They start again when needed.
    pub fn stop_idle(&self, time: Duration) {
        for upstream in self.upstreams().into_iter().filter(|upstream| upstream.is_idle_for(time)) {
            upstream.dismiss();
        }
        for entry in lock(&self.entries).values_mut() {
            entry.shared.retain(|_, upstream| Arc::strong_count(upstream) > 1 || !upstream.is_idle_for(time));
        }
    }

    pub async fn stop_all(&self) {
        join_all(self.upstreams().iter().map(|upstream| upstream.stop())).await;
    }

    fn upstreams(&self) -> Vec<Arc<Upstream>> {
        let mut upstreams = lock(&self.upstreams);
        upstreams.retain(|upstream| upstream.strong_count() > 0);
        upstreams.iter().filter_map(Weak::upgrade).collect()
    }

    fn upstream(&self, name: &str, likeness: Option<&Likeness>) -> Option<Arc<Upstream>> {
        let mut entries = lock(&self.entries);
        let Entry { launch: (config, _), server, shared } = entries.get_mut(name)?;
        let new = |sharing| {
            let upstream = Upstream::new(server.clone(), sharing);
            lock(&self.upstreams).push(Arc::downgrade(&upstream));
            upstream
        };
        if !config.shared && likeness.is_none() {
            return Some(new(Sharing::Dedicated));
        }
        let key = likeness.filter(|_| !config.shared).cloned();
        Some(shared.entry(key).or_insert_with(|| new(Sharing::Shared)).clone())
    }
}

/// One session's connections to the servers of a [`Pool`].
pub struct Members {
    pool: Arc<Pool>,
    user: User,
    held: Mutex<HashMap<String, Arc<Upstream>>>,
}

enum User {
    /// A client, and its `initialize`.
    Session(Arc<Client>, Box<Message>),
    Stateless(Likeness),
}

impl Members {
    pub fn of_session(pool: Arc<Pool>, client: Arc<Client>, initialize: Message) -> Self {
        Self { pool, user: User::Session(client, Box::new(initialize)), held: Mutex::default() }
    }

    pub fn of_stateless(pool: Arc<Pool>, likeness: Likeness) -> Self {
        Self { pool, user: User::Stateless(likeness), held: Mutex::default() }
    }

    /// The connection to the server of this name, as the config now has it.
    pub fn get(&self, name: &str) -> Option<Arc<Upstream>> {
        let mut held = lock(&self.held);
        if let Some(upstream) = held.get(name).filter(|upstream| self.is_current(upstream)) {
            return Some(upstream.clone());
        }
        let upstream = match &self.user {
            User::Stateless(likeness) => self.pool.upstream(name, Some(likeness))?,
            User::Session(client, initialize) => {
                let upstream = self.pool.upstream(name, None)?;
                upstream.join(client);
                upstream.remember(Message::clone(initialize));
                upstream
            }
        };
        held.insert(name.to_owned(), upstream.clone());
        Some(upstream)
    }

    /// A connection to each server, in the config's order.
    pub fn all(&self) -> Vec<Arc<Upstream>> {
        self.pool.servers().iter().filter_map(|server| self.get(&server.name)).collect()
    }

    /// Lets go of the servers that the config no longer has. Each ends once its calls have.
    pub fn prune(&self) {
        lock(&self.held).retain(|_, upstream| self.is_current(upstream));
    }

    fn is_current(&self, upstream: &Upstream) -> bool {
        self.pool
            .server(&upstream.server().name)
            .is_some_and(|server| Arc::ptr_eq(&server, upstream.server()))
    }
}
