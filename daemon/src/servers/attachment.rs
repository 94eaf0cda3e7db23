//! The servers of a client that stays connected, as `foldout connect` does. They run as they would under
//! `wrap`: where the client does, in its era, and for as long as it stays.

use std::sync::Arc;

use foldout_mcp::{Client, Message, Upstream};
use futures_util::future::join_all;
use indexmap::IndexMap;
use parking_lot::Mutex;

use super::launch::{Launch, LaunchId, Launches};
use super::origin::Origin;
use super::pool::Pool;

pub struct Attachment {
    pool: Arc<Pool>,
    client: Arc<Client>,
    /// Absent for a client that may not choose it, whose servers run where the daemon does.
    origin: Option<Arc<Origin>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The client's `initialize`, once it has a session.
    greeting: Option<Message>,
    servers: IndexMap<String, Held>,
}

#[derive(Clone)]
pub(super) struct Held {
    pub id: LaunchId,
    pub upstream: Arc<Upstream>,
    pub is_shared: bool,
}

impl Attachment {
    pub fn new(pool: Arc<Pool>, client: Arc<Client>, origin: Option<Arc<Origin>>) -> Arc<Self> {
        Arc::new(Self { pool, client, origin, state: Mutex::default() })
    }

    /// The client's directory and environment.
    pub fn origin(&self) -> Option<&Arc<Origin>> {
        self.origin.as_ref()
    }

    /// The client, if it has a session and so is told of changes unasked.
    pub fn session_client(&self) -> Option<&Arc<Client>> {
        self.state.lock().greeting.is_some().then_some(&self.client)
    }

    /// Takes on these servers, of which none starts yet. One that is replaced ends once its calls have.
    pub fn configure(&self, launches: Launches) {
        let mut state = self.state.lock();
        let mut old = std::mem::take(&mut state.servers);
        for (name, launch) in launches.0 {
            let kept = old.swap_remove(&name).filter(|held| held.id == launch.id());
            let held = kept.or_else(|| self.hold(&name, launch, state.greeting.as_ref()));
            state.servers.extend(held.map(|held| (name, held)));
        }
    }

    /// Stops the servers that are this client's alone, and waits until they are gone.
    pub async fn stop(&self) {
        let own: Vec<_> = self.all().into_iter().filter(|held| !held.is_shared).collect();
        join_all(own.iter().map(|held| held.upstream.stop())).await;
    }

    /// The client has begun a session, which each server that does not know of it yet will be told of.
    pub(super) fn begin_session(&self, initialize: &Message) {
        let mut state = self.state.lock();
        for held in state.servers.values() {
            self.introduce(&held.upstream, initialize);
        }
        state.greeting = Some(initialize.clone());
    }

    pub(super) fn get(&self, name: &str) -> Option<Held> {
        self.state.lock().servers.get(name).cloned()
    }

    pub(super) fn all(&self) -> Vec<Held> {
        self.state.lock().servers.values().cloned().collect()
    }

    fn hold(&self, name: &str, launch: Launch, greeting: Option<&Message>) -> Option<Held> {
        let id = launch.id();
        let is_shared = launch.is_shared;
        let upstream = if is_shared {
            self.pool.shared_upstream(name, launch)?
        } else {
            let inherited =
                self.origin.as_ref().and_then(|origin| origin.variables_for(launch.endpoint.as_ref().ok()?));
            let upstream = Upstream::following(self.pool.server(name)?.variant(launch.endpoint, inherited));
            upstream.join(&self.client);
            upstream
        };
        if let Some(greeting) = greeting {
            self.introduce(&upstream, greeting);
        }
        Some(Held { id, upstream, is_shared })
    }

    fn introduce(&self, upstream: &Upstream, initialize: &Message) {
        upstream.join(&self.client);
        upstream.remember(initialize.clone());
    }
}
