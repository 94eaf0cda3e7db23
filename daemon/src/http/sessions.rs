//! The daemon's open sessions. Stateless clients that are alike share one, of which they know nothing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foldout_mcp::{Client, Message};
use tokio::sync::mpsc::{self, Receiver};
use tokio_util::sync::CancellationToken;

use super::Daemon;
use super::access::random_id;
use super::mcp::Asker;
use crate::proxy::{Backend, LatestResults, Likeness, Members, Merged, Session, fingerprint, lock};

/// How many messages may wait for a client to open its stream. Later ones are dropped.
const MAILBOX: usize = 256;
/// A session that is unused for this long is forgotten. Its servers have stopped long before.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Default)]
pub struct Sessions {
    open: Mutex<HashMap<Key, Arc<Open>>>,
    /// For stateless clients, by owner.
    latest: Mutex<HashMap<String, Arc<LatestResults>>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Id(Asker, String),
    Stateless(Asker, blake3::Hash),
}

impl Key {
    fn owner(&self) -> &str {
        let (Self::Id(asker, _) | Self::Stateless(asker, _)) = self;
        &asker.owner
    }
}

/// One session. Each request and stream holds it while it lasts.
pub struct Open {
    pub session: Arc<Session>,
    /// Absent for stateless clients, where each request is a client of its own.
    pub client: Option<Arc<Client>>,
    pub mailbox: tokio::sync::Mutex<Receiver<Message>>,
    pub ended: CancellationToken,
    used: Mutex<Instant>,
}

impl Open {
    fn end(&self) {
        self.session.cancel_all();
        self.ended.cancel();
    }
}

impl Daemon {
    /// A new session and its id, unless the owner has too many in use.
    pub(super) fn open_session(&self, asker: &Asker, initialize: &Message) -> Option<(String, Arc<Open>)> {
        let (id, (outlet, mailbox)) = (random_id(), mpsc::channel(MAILBOX));
        let client = Client::with_mailbox(outlet);
        let members = Members::of_session(self.pool.clone(), client.clone(), initialize.clone());
        let open = self.new_session(asker, members, Some(client), mailbox, Arc::default());
        Some((id.clone(), self.admit(Key::Id(asker.clone(), id), open)?))
    }

    /// The session of the stateless clients that are like the one of `request`.
    pub(super) fn stateless_session(&self, asker: &Asker, request: &Message) -> Option<Arc<Open>> {
        let capabilities = fingerprint(request.client_capabilities().unwrap_or("{}"));
        let key = Key::Stateless(asker.clone(), capabilities);
        self.sessions.used(&key).or_else(|| {
            let likeness: Likeness = (asker.owner.clone(), capabilities);
            let latest = lock(&self.sessions.latest).entry(asker.owner.clone()).or_default().clone();
            let members = Members::of_stateless(self.pool.clone(), likeness);
            self.admit(key, self.new_session(asker, members, None, mpsc::channel(1).1, latest))
        })
    }

    fn new_session(
        &self,
        asker: &Asker,
        members: Members,
        client: Option<Arc<Client>>,
        mailbox: Receiver<Message>,
        latest: Arc<LatestResults>,
    ) -> Arc<Open> {
        let backend = match &asker.server {
            Some(name) => Backend::One(members, name.clone()),
            None => Backend::Merged(Merged::new(members, client.clone())),
        };
        Arc::new(Open {
            session: Session::new(self.hub.clone(), &asker.owner, backend, latest),
            client,
            mailbox: mailbox.into(),
            ended: self.closing.child_token(),
            used: Mutex::new(Instant::now()),
        })
    }

    /// Adds a session. At the owner's limit, the one that has been idle for longest makes way.
    fn admit(&self, key: Key, new: Arc<Open>) -> Option<Arc<Open>> {
        let mut open = lock(&self.sessions.open);
        let owned = || open.iter().filter(|(other, _)| other.owner() == key.owner());
        if owned().count() >= self.hub.app().config.limits.sessions {
            let idle = owned().filter(|(_, session)| Arc::strong_count(session) == 1);
            let oldest = idle.min_by_key(|(_, session)| *lock(&session.used))?.0.clone();
            open.remove(&oldest);
        }
        open.insert(key, new.clone());
        Some(new)
    }
}

impl Sessions {
    pub fn count(&self) -> usize {
        lock(&self.open).keys().filter(|key| matches!(key, Key::Id(..))).count()
    }

    /// The session with this id, if it is `asker`'s.
    pub fn find(&self, asker: &Asker, id: &str) -> Option<Arc<Open>> {
        self.used(&Key::Id(asker.clone(), id.to_owned()))
    }

    pub fn close(&self, asker: &Asker, id: &str) {
        if let Some(session) = lock(&self.open).remove(&Key::Id(asker.clone(), id.to_owned())) {
            session.end();
        }
    }

    pub fn expire(&self) {
        lock(&self.open)
            .retain(|_, session| Arc::strong_count(session) > 1 || lock(&session.used).elapsed() < LIFETIME);
    }

    /// Takes on a new config, and ends the sessions of owners whose token it has revoked.
    pub fn reconfigure(&self, is_kept: impl Fn(&str) -> bool) {
        lock(&self.open).retain(|key, open| {
            let is_kept = is_kept(key.owner());
            if is_kept {
                open.session.reconfigure(open.client.as_deref())
            } else {
                open.end()
            }
            is_kept
        });
    }

    fn used(&self, key: &Key) -> Option<Arc<Open>> {
        let session = lock(&self.open).get(key)?.clone();
        *lock(&session.used) = Instant::now();
        Some(session)
    }
}
