//! The connections that one session holds.

use std::collections::HashMap;
use std::sync::Arc;

use foldout_mcp::{Client, Message, Upstream};
use parking_lot::Mutex;

use super::pool::{Pool, PoolKey};

/// One session's connections to the servers of a [`Pool`].
pub struct Connections {
    pool: Arc<Pool>,
    user: User,
    held: Mutex<HashMap<String, Arc<Upstream>>>,
}

enum User {
    /// A client, and its `initialize`.
    Session(Arc<Client>, Box<Message>),
    Stateless(PoolKey),
}

impl Connections {
    pub fn of_session(pool: Arc<Pool>, client: Arc<Client>, initialize: Message) -> Self {
        Self { pool, user: User::Session(client, Box::new(initialize)), held: Mutex::default() }
    }

    pub fn of_stateless(pool: Arc<Pool>, key: PoolKey) -> Self {
        Self { pool, user: User::Stateless(key), held: Mutex::default() }
    }

    /// The connection to the server of this name, under the current config.
    pub fn get(&self, name: &str) -> Option<Arc<Upstream>> {
        let mut held = self.held.lock();
        if let Some(upstream) = held.get(name).filter(|upstream| self.is_current(upstream)) {
            return Some(upstream.clone());
        }
        let upstream = match &self.user {
            User::Stateless(key) => self.pool.upstream(name, Some(key))?,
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
        self.held.lock().retain(|_, upstream| self.is_current(upstream));
    }

    fn is_current(&self, upstream: &Upstream) -> bool {
        self.pool
            .server(&upstream.server().name)
            .is_some_and(|server| Arc::ptr_eq(&server, upstream.server()))
    }
}
