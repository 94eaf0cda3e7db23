//! The connections that one session holds.

use std::collections::HashMap;
use std::sync::Arc;

use foldout_mcp::{Client, Message, Upstream, code};
use parking_lot::Mutex;

use super::attachment::Attachment;
use super::launch::LaunchId;
use super::origin::Origin;
use super::pool::{Pool, PoolKey};

/// One session's connections to the servers of a [`Pool`].
pub enum Connections {
    /// Those of a client over HTTP.
    Pooled(Pooled),
    Attached(Arc<Attachment>),
}

pub struct Pooled {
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
        Self::Pooled(Pooled {
            pool,
            user: User::Session(client, Box::new(initialize)),
            held: Mutex::default(),
        })
    }

    pub fn of_stateless(pool: Arc<Pool>, key: PoolKey) -> Self {
        Self::Pooled(Pooled { pool, user: User::Stateless(key), held: Mutex::default() })
    }

    /// The connection to the server of this name, under the current config.
    pub fn get(&self, name: &str) -> Option<Arc<Upstream>> {
        match self {
            Self::Pooled(pooled) => pooled.get(name),
            Self::Attached(attachment) => attachment.get(name).map(|held| held.upstream),
        }
    }

    /// A connection to each server, in the config's order.
    pub fn all(&self) -> Vec<Arc<Upstream>> {
        match self {
            Self::Pooled(pooled) => {
                pooled.pool.servers().iter().filter_map(|server| pooled.get(&server.name)).collect()
            }
            Self::Attached(attachment) => attachment.all().into_iter().map(|held| held.upstream).collect(),
        }
    }

    /// Lets go of the servers that the config no longer has. Each ends once its calls have.
    pub fn prune(&self) {
        if let Self::Pooled(pooled) = self {
            pooled.held.lock().retain(|_, upstream| pooled.is_current(upstream));
        }
    }

    /// The client's directory and environment, if it has passed them.
    pub(super) fn origin(&self) -> Option<&Origin> {
        self.attachment()?.origin().map(Arc::as_ref)
    }

    /// How the server of `upstream` is started, unless a reload has replaced it.
    pub(super) fn launch_of(&self, upstream: &Arc<Upstream>) -> Option<LaunchId> {
        match self {
            Self::Pooled(pooled) => pooled.pool.launch_of(upstream.server()),
            Self::Attached(attachment) => {
                let held = attachment.get(&upstream.server().name)?;
                Arc::ptr_eq(&held.upstream, upstream).then_some(held.id)
            }
        }
    }

    /// The client, if it has a session.
    pub(super) fn session_client(&self) -> Option<&Arc<Client>> {
        match self {
            Self::Pooled(Pooled { user: User::Session(client, _), .. }) => Some(client),
            Self::Pooled(_) => None,
            Self::Attached(attachment) => attachment.session_client(),
        }
    }

    /// Set if the client stays connected, and so is to have the era that its servers have.
    pub(super) fn attachment(&self) -> Option<&Attachment> {
        match self {
            Self::Pooled(_) => None,
            Self::Attached(attachment) => Some(attachment),
        }
    }
}

impl Pooled {
    fn get(&self, name: &str) -> Option<Arc<Upstream>> {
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

    fn is_current(&self, upstream: &Upstream) -> bool {
        self.pool.launch_of(upstream.server()).is_some()
    }
}

/// The reply to `server/discover` that makes a client fall back to `initialize`.
pub(super) fn refuse_probe(probe: &Message) -> Message {
    Message::error(
        probe.id(),
        code::METHOD_NOT_FOUND,
        "foldout: a server here has sessions; send `initialize`",
    )
}
