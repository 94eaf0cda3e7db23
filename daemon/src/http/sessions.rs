//! The daemon's open sessions. A stateless client has none of its own, so those with the same route and
//! capabilities are served by one session.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldout_mcp::{Client, Message};
use http::StatusCode;
use parking_lot::Mutex;
use tokio::sync::mpsc::{self, Receiver};
use tokio_util::sync::CancellationToken;

use super::response::{Refusal, refuse};
use crate::app::{CurrentApp, random_id};
use crate::folder::Project;
use crate::journal::Journal;
use crate::proxy::{LatestResults, Relay, Session, fingerprint};
use crate::servers::{Attachment, Backend, Connections, Merged, Pool, PoolKey, Single};

/// How many messages may wait for a client to open its stream. Later ones are dropped.
const MAILBOX: usize = 256;
/// A session that is unused for this long is forgotten. Its servers have stopped long before.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

/// Whose request it is, and for which server.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Route {
    pub owner: String,
    /// `None` is all of them, merged.
    pub server: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Id(Route, String),
    /// With a hash of the clients' capabilities.
    Stateless(Route, blake3::Hash),
}

impl Key {
    fn owner(&self) -> &str {
        match self {
            Self::Id(route, _) | Self::Stateless(route, _) => &route.owner,
        }
    }
}

/// One session. Each request and stream holds it while it lasts.
pub struct OpenSession {
    pub relay: Arc<Relay>,
    session: Arc<Session>,
    /// Absent for stateless clients, where each request is a client of its own, and for a stream of lines.
    pub client: Option<Arc<Client>>,
    /// What servers say outside any request.
    mailbox: tokio::sync::Mutex<Receiver<Message>>,
    pub ended: CancellationToken,
    last_used: Mutex<Instant>,
}

impl OpenSession {
    /// The next message in the mailbox, unless the session ends first.
    pub async fn next_mail(&self) -> Option<Message> {
        self.ended.run_until_cancelled(async { self.mailbox.lock().await.recv().await }).await?
    }

    /// Takes on the current config and servers, and tells `client` that its lists may have changed.
    pub fn reconfigure(&self, client: Option<&Arc<Client>>) {
        self.session.reconfigure(client.map(Arc::as_ref));
    }

    fn is_in_use(self: &Arc<Self>) -> bool {
        Arc::strong_count(self) > 1
    }

    fn end(&self) {
        self.relay.cancel_all();
        self.ended.cancel();
    }
}

pub struct Sessions {
    app: CurrentApp,
    journal: Journal,
    pool: Arc<Pool>,
    /// Ends them all.
    closing: CancellationToken,
    open: Mutex<HashMap<Key, Arc<OpenSession>>>,
    /// For stateless clients, by owner.
    latest: Mutex<HashMap<String, Arc<LatestResults>>>,
}

impl Sessions {
    pub fn new(app: CurrentApp, journal: Journal, pool: Arc<Pool>, closing: CancellationToken) -> Self {
        Self { app, journal, pool, closing, open: Mutex::default(), latest: Mutex::default() }
    }

    /// A new session and its id, unless the owner has too many in use.
    pub fn start(&self, route: &Route, initialize: &Message) -> Option<(String, Arc<OpenSession>)> {
        let (outlet, mailbox) = mpsc::channel(MAILBOX);
        let client = Client::with_mailbox(outlet);
        let connections = Connections::of_session(self.pool.clone(), client.clone(), initialize.clone());
        let session = self.new_session(route, connections, Some(client), mailbox, None);
        let id = random_id();
        let session = self.admit(Key::Id(route.clone(), id.clone()), session)?;
        Some((id, session))
    }

    /// A new session for a client on a stream of lines, and its id, unless the owner has too many in use.
    pub fn attach(&self, route: &Route, attachment: Arc<Attachment>) -> Option<(String, Arc<OpenSession>)> {
        let (_, closed_mailbox) = mpsc::channel(1);
        let session = self.new_session(route, Connections::Attached(attachment), None, closed_mailbox, None);
        let id = random_id();
        let session = self.admit(Key::Id(route.clone(), id.clone()), session)?;
        Some((id, session))
    }

    /// Whether `owner` may have another session.
    pub fn has_room_for(&self, owner: &str) -> bool {
        let open = self.open.lock();
        let in_use = open.iter().filter(|(key, session)| key.owner() == owner && session.is_in_use());
        in_use.count() < self.app.get().config.limits.sessions
    }

    /// The session for the stateless client of `request`, unless the owner has too many in use.
    pub fn stateless(&self, route: &Route, request: &Message) -> Option<Arc<OpenSession>> {
        let capabilities = fingerprint(request.client_capabilities().unwrap_or("{}"));
        let key = Key::Stateless(route.clone(), capabilities);
        if let Some(session) = self.touch(&key) {
            return Some(session);
        }
        let latest = self.latest.lock().entry(route.owner.clone()).or_default().clone();
        let pool_key = PoolKey { owner: route.owner.clone(), capabilities };
        let connections = Connections::of_stateless(self.pool.clone(), pool_key);
        let (_, closed_mailbox) = mpsc::channel(1);
        self.admit(key, self.new_session(route, connections, None, closed_mailbox, Some(latest)))
    }

    /// The session with this id, if it was started on `route`.
    pub fn find(&self, route: &Route, id: &str) -> Option<Arc<OpenSession>> {
        self.touch(&Key::Id(route.clone(), id.to_owned()))
    }

    pub fn close(&self, route: &Route, id: &str) {
        if let Some(session) = self.open.lock().remove(&Key::Id(route.clone(), id.to_owned())) {
            session.end();
        }
    }

    /// How many clients have a session of their own.
    pub fn count(&self) -> usize {
        self.open.lock().keys().filter(|key| matches!(key, Key::Id(..))).count()
    }

    pub fn expire(&self) {
        self.open
            .lock()
            .retain(|_, session| session.is_in_use() || session.last_used.lock().elapsed() < LIFETIME);
    }

    /// Ends the sessions of the owners for whom `is_revoked` holds.
    pub fn revoke(&self, is_revoked: impl Fn(&str) -> bool) {
        for (_, session) in self.open.lock().extract_if(|key, _| is_revoked(key.owner())) {
            session.end();
        }
    }

    /// Has every session take on the current config and servers.
    pub fn reconfigure(&self) {
        for open in self.open.lock().values() {
            open.reconfigure(open.client.as_ref());
        }
    }

    /// Only stateless clients share their latest results.
    fn new_session(
        &self,
        route: &Route,
        connections: Connections,
        client: Option<Arc<Client>>,
        mailbox: Receiver<Message>,
        shared_latest: Option<Arc<LatestResults>>,
    ) -> Arc<OpenSession> {
        let backend: Box<dyn Backend> = match &route.server {
            Some(name) => Box::new(Single::Pooled(connections, name.clone())),
            None => Box::new(Merged::new(connections, &route.owner)),
        };
        let journal = match backend.origin() {
            Some(origin) => self.journal.for_client(origin.text_variables()),
            None => self.journal.clone(),
        };
        let project = match backend.origin() {
            Some(origin) => Project::directory(origin.directory()),
            None if shared_latest.is_some() => Project::stateless(),
            None => Project::session(&random_id()),
        };
        let latest = shared_latest.unwrap_or_default();
        let session = Session::new(self.app.clone(), journal, &route.owner, backend, project, latest);
        Arc::new(OpenSession {
            relay: Relay::new(session.clone()),
            session,
            client,
            mailbox: mailbox.into(),
            ended: self.closing.child_token(),
            last_used: Mutex::new(Instant::now()),
        })
    }

    /// Adds a session. At the owner's limit, the one that has been idle for longest makes way.
    fn admit(&self, key: Key, session: Arc<OpenSession>) -> Option<Arc<OpenSession>> {
        let mut open = self.open.lock();
        let owned = open.iter().filter(|(other, _)| other.owner() == key.owner());
        if owned.clone().count() >= self.app.get().config.limits.sessions {
            let idle = owned.filter(|(_, other)| !other.is_in_use());
            let (oldest, _) = idle.min_by_key(|(_, other)| *other.last_used.lock())?;
            let oldest = oldest.clone();
            open.remove(&oldest);
        }
        open.insert(key, session.clone());
        Some(session)
    }

    /// The session under `key`, which now counts as just used.
    fn touch(&self, key: &Key) -> Option<Arc<OpenSession>> {
        let session = self.open.lock().get(key)?.clone();
        *session.last_used.lock() = Instant::now();
        Some(session)
    }
}

pub fn too_many_sessions() -> Refusal {
    refuse(StatusCode::TOO_MANY_REQUESTS, "this token has as many sessions in use as limits.sessions allows")
}
