//! A server as its clients use it: started on demand, restarted, shared, and bridged between eras.

mod audience;
mod bridge;
mod condition;
mod dispatch;
mod follow;
mod handshake;
mod peer;
mod server;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use crate::{Caller, Client, Kind, Message, code, json, revision};
use audience::Audience;
pub use condition::{Condition, ServerState, Trouble};
use handshake::{Connection, Era, Opening};
use peer::Peer;
pub use server::{Health, Server};

/// Past this many requests to one connection, more are refused, so that a hung server cannot take all room.
const MOST_IN_FLIGHT: usize = 4096;

/// Why a request has no reply from its server.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The connection was over before the request left, so it is safe to send again.
    #[error("its connection closed before the request was sent")]
    NotSent,
    /// The server cannot be reached, and has not run the request.
    #[error("{0}")]
    Unavailable(String),
    /// The server's error reply to the handshake.
    #[error("it refused the handshake: {}", .0.find_text(&["message"]).unwrap_or_default())]
    Refused(Box<Message>),
    /// The request may have run.
    #[error("{0}; the request may have run, so it was not sent again")]
    NoReply(String),
    /// The reply is longer than this cap.
    #[error("its message is longer than limits.messageBytes ({0} bytes)")]
    TooLong(usize),
    /// The request was cancelled, and needs no reply.
    #[error("the request was cancelled")]
    Cancelled,
}

/// Whose connection an [`Upstream`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// One client's, which does its own handshake. Ids pass unchanged, and eras are not bridged.
    Direct,
    /// One client's, of either era.
    Dedicated,
    /// That of many clients, of either era, which never hear of each other.
    Shared,
}

type Opened = Result<Arc<Connection>, Failure>;

/// At most one connection to a server at a time. Dropping it ends that connection.
pub struct Upstream {
    server: Arc<Server>,
    sharing: Sharing,
    /// While it is set, the upstream acts as [`Sharing::Direct`].
    is_following: AtomicBool,
    audience: Arc<Audience>,
    in_flight: AtomicUsize,
    /// The latest connection, from before its handshake.
    peer: Arc<Mutex<Option<Arc<Peer>>>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    connection: Option<Shared<BoxFuture<'static, Opened>>>,
    /// A connection from while the upstream was following, for the next handshake to use.
    ungreeted: Option<Shared<BoxFuture<'static, Opened>>>,
    /// Whether a following upstream has passed on a probe that has not been refused.
    may_be_stateless: bool,
    /// What a new connection must be told to take the place of the last: `initialize` and the log level.
    greeting: Option<Message>,
    log_level: Option<Message>,
    last_used: Option<Instant>,
    is_stopped: bool,
    /// Brings changes from a stateless server to clients with sessions.
    listener: Option<AbortOnDropHandle<()>>,
}

impl Upstream {
    /// Nothing is started yet.
    pub fn new(server: Arc<Server>, sharing: Sharing) -> Arc<Self> {
        let audience = Audience::new(sharing == Sharing::Shared);
        Arc::new(Self {
            server,
            sharing,
            is_following: AtomicBool::new(false),
            audience,
            in_flight: AtomicUsize::new(0),
            peer: Arc::default(),
            state: Mutex::default(),
        })
    }

    /// The server that it connects to.
    pub fn server(&self) -> &Arc<Server> {
        &self.server
    }

    fn sharing(&self) -> Sharing {
        if self.is_following.load(Ordering::Relaxed) { Sharing::Direct } else { self.sharing }
    }

    /// Lets `client` hear what the server says outside any request.
    pub fn join(&self, client: &Arc<Client>) {
        self.audience.join(client);
    }

    /// Starts the server of a [`Sharing::Direct`] upstream now.
    pub fn start(&self) -> Result<(), Failure> {
        let started = Connection::start(&self.server, &self.audience);
        let connection =
            Arc::new(started.inspect_err(|failure| self.server.note_failure(&failure.to_string(), None))?);
        *self.peer.lock() = Some(connection.peer.clone());
        self.state.lock().connection = Some(std::future::ready(Ok(connection)).boxed().shared());
        Ok(())
    }

    /// Ends only if the server that [`start`](Self::start) started ends without ever having replied.
    pub async fn stillborn(&self) {
        let peer = self.peer.lock().clone();
        if let Some(peer) = peer {
            peer.gone.cancelled().await;
            if !peer.state.lock().has_replied {
                return;
            }
        }
        std::future::pending().await
    }

    /// Makes `initialize` the handshake of connections that are yet to be opened.
    pub fn remember(&self, initialize: Message) {
        let mut state = self.state.lock();
        if state.greeting.replace(initialize).is_none() {
            self.take_over(&mut state);
        }
    }

    /// The server's reply to `request`, or an error reply that says why there is none. `None` if the
    /// request was cancelled.
    pub async fn reply_to(&self, request: Message, caller: &Caller) -> Option<Message> {
        let id = request.id().to_owned();
        let is_handshake = request.method() == "initialize";
        let is_probe = self.sharing() == Sharing::Direct && request.method() == "server/discover";
        match self.request(request, caller).await {
            Ok(reply) => Some(reply),
            Err(Failure::Refused(reply)) if is_handshake => Some(reply.with_id(&id)),
            // A legacy HTTP+SSE server refuses the POST. This is how a client learns to send `initialize`.
            Err(Failure::Unavailable(reason)) if is_probe => {
                Some(Message::error(&id, code::METHOD_NOT_FOUND, &reason))
            }
            Err(failure) => self.explain(&failure, &id),
        }
    }

    /// The error reply to the request with this id, unless it was cancelled.
    pub fn explain(&self, failure: &Failure, id: &str) -> Option<Message> {
        let text = format!("foldout: server `{}`: {failure}", self.server.name);
        (!matches!(failure, Failure::Cancelled)).then(|| Message::error(id, code::INTERNAL_ERROR, &text))
    }

    /// Sends `request`, starting the server if need be. Dropping the future cancels the request.
    pub async fn request(&self, request: Message, caller: &Caller) -> Result<Message, Failure> {
        let _in_flight = InFlight::new(self);
        if self.in_flight.load(Ordering::Relaxed) > MOST_IN_FLIGHT {
            return Err(Failure::Unavailable(format!("it has {MOST_IN_FLIGHT} requests in flight already")));
        }
        if self.is_following.load(Ordering::Relaxed)
            && (request.method() == "initialize" || request.is_stateless())
        {
            return Box::pin(self.follow(request, caller)).await;
        }
        self.send(request, caller).await
    }

    async fn send(&self, request: Message, caller: &Caller) -> Result<Message, Failure> {
        let is_handshake = matches!(request.method(), "initialize" | "server/discover");
        let reply = match self.attempt(request.clone(), caller).await {
            Err(Failure::NotSent) => self.attempt(request, caller).await,
            outcome => outcome,
        };
        if reply.is_ok() && !is_handshake {
            self.server.replied();
        }
        reply
    }

    async fn attempt(&self, request: Message, caller: &Caller) -> Result<Message, Failure> {
        let connection = tokio::select! {
            biased;
            connection = self.connection(&request) => connection?,
            () = caller.cancelled() => return Err(Failure::Cancelled),
        };
        if matches!(
            request.method(),
            "initialize" | "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe"
        ) && !request.is_stateless()
        {
            return self.change_session(&connection, request, caller).await;
        }
        match (&connection.era, self.sharing()) {
            (Era::Sessions(_), Sharing::Shared) if request.method() == "tasks/list" => Ok(Message::error(
                request.id(),
                code::METHOD_NOT_FOUND,
                "a shared server's tasks are not listed",
            )),
            (Era::Sessions(greeted), Sharing::Dedicated | Sharing::Shared) if request.is_stateless() => {
                self.for_stateless_client(&connection.peer, greeted, request, caller).await
            }
            (Era::Stateless(_), _) if !request.is_stateless() => {
                self.for_session_client(&connection.peer, request, caller).await
            }
            _ => connection.peer.request(request, caller).await,
        }
    }

    /// Handles a request whose effect must outlast the connection.
    async fn change_session(
        &self,
        connection: &Connection,
        request: Message,
        caller: &Caller,
    ) -> Result<Message, Failure> {
        let method = request.method();
        let uri = request.find_text(&["uri"]).unwrap_or_default();
        if method == "resources/unsubscribe" {
            self.audience.set_subscribed(&caller.client, &uri, false);
        }
        let is_needed_by_others =
            method == "resources/unsubscribe" && self.audience.uris().contains(uri.as_ref());
        let reply = match &connection.era {
            Era::Sessions(greeted) if method == "initialize" => self.greeting_reply(greeted, &request),
            Era::Stateless(discovered) if method == "initialize" => bridge::initialized(&request, discovered),
            Era::Stateless(_) => request.answer("{}"),
            _ if is_needed_by_others => request.answer("{}"),
            _ => connection.peer.request(request.clone(), caller).await?,
        };
        if reply.kind() == Kind::Result {
            match method {
                "initialize" => self.state.lock().greeting = Some(request.clone()),
                "logging/setLevel" => self.state.lock().log_level = Some(request.clone()),
                "resources/subscribe" => self.audience.set_subscribed(&caller.client, &uri, true),
                _ => {}
            }
            if matches!(connection.era, Era::Stateless(_)) && method != "logging/setLevel" {
                self.listen_for_sessions(&connection.peer);
            }
        }
        Ok(reply)
    }

    /// The server's reply to the handshake, for a client that now sends `initialize`.
    fn greeting_reply(&self, greeted: &Message, initialize: &Message) -> Message {
        let reply = greeted.clone().with_id(initialize.id());
        if self.sharing != Sharing::Shared {
            return reply;
        }
        // The server keeps one list of tasks for all, and speaks of them outside any request.
        let capabilities = json::without(reply.find(&["capabilities"]).unwrap_or("{}"), &["tasks"]);
        let asked = revision::negotiated(initialize);
        let version =
            reply.find_text(&["protocolVersion"]).map_or(asked.into(), |agreed| agreed.min(asked.into()));
        let version = json::quote(&version);
        reply.with(&["capabilities"], &capabilities).with(&["protocolVersion"], &version)
    }

    /// Passes a client's notification on, if the server is running and it is this client's alone.
    pub async fn notify(&self, notification: Message) {
        let Some(connection) = self.state.lock().connection.clone() else { return };
        let Ok(connection) = connection.await else { return };
        let is_for_server = match (&connection.era, self.sharing()) {
            (Era::Unknown, _) => true,
            (Era::Sessions(_), Sharing::Direct | Sharing::Dedicated) => {
                notification.method() != "notifications/initialized"
            }
            _ => false,
        };
        if is_for_server {
            connection.peer.notify(notification).await;
        }
    }

    /// Whether no request is in flight, nor has been for `time`.
    pub fn is_idle_for(&self, time: Duration) -> bool {
        self.in_flight.load(Ordering::Relaxed) == 0
            && self.state.lock().last_used.is_none_or(|used| used.elapsed() >= time)
    }

    /// Begins to end the connection. A later request opens another.
    pub fn dismiss(&self) {
        let mut state = self.state.lock();
        let connections = (state.connection.take(), state.ungreeted.take());
        drop(state);
        drop(connections);
        if let Some(peer) = self.peer.lock().as_ref() {
            peer.dismiss();
        }
    }

    /// Ends the connection for good, and waits until all that it started is gone.
    pub async fn stop(&self) {
        self.state.lock().is_stopped = true;
        self.dismiss();
        let peer = self.peer.lock().clone();
        if let Some(peer) = peer {
            peer.gone.cancelled().await;
        }
    }

    /// The open connection, or a new one that suits the client of `request`.
    async fn connection(&self, request: &Message) -> Opened {
        let opening = {
            let mut state = self.state.lock();
            // Polled, since whoever began to open it may have stopped waiting.
            match state.connection.clone().map(|opening| (opening.clone().now_or_never(), opening)) {
                Some((Some(Ok(connection)), _)) if connection.peer.is_open() => return Ok(connection),
                Some((None, opening)) => opening,
                _ if state.is_stopped => return Err(Failure::Unavailable("it has been stopped".to_owned())),
                _ => {
                    let opening = self.open(&mut state, request);
                    state.connection.insert(opening).clone()
                }
            }
        };
        let connection = opening.await?;
        if matches!(connection.era, Era::Stateless(_))
            && !request.is_stateless()
            && request.method() != "initialize"
        {
            self.listen_for_sessions(&connection.peer);
        }
        Ok(connection)
    }

    /// Opens a connection on a task of its own, so that a slow start outlasts an impatient request.
    fn open(&self, state: &mut State, request: &Message) -> Shared<BoxFuture<'static, Opened>> {
        let ungreeted = state.ungreeted.take();
        let greeting = state.greeting.as_ref().filter(|_| request.method() != "initialize");
        let opening = match (self.sharing(), greeting) {
            (Sharing::Direct, None) => Opening::Silent,
            (Sharing::Shared, _) => Opening::suiting(greeting.unwrap_or(request)).for_sharing(),
            _ => Opening::suiting(greeting.unwrap_or(request)),
        };
        let uris = self.audience.uris();
        let settings: Vec<_> =
            uris.iter().map(|uri| subscription_to(uri)).chain(state.log_level.clone()).collect();
        let server = self.server.clone();
        let audience = self.audience.clone();
        let latest = self.peer.clone();
        let task = AbortOnDropHandle::new(tokio::spawn(async move {
            let connection = if let Some(ungreeted) = ungreeted
                && let Ok(ungreeted) = ungreeted.await
                && let Some(connection) = ungreeted.take_over(&opening).await
            {
                connection
            } else {
                server.back_off().await?;
                Connection::open(&server, &audience, opening, &latest).await?
            };
            for setting in settings.into_iter().filter(|_| matches!(connection.era, Era::Sessions(_))) {
                let peer = connection.peer.clone();
                tokio::spawn(async move { peer.request(setting, &Caller::nobody()).await });
            }
            Ok(Arc::new(connection))
        }));
        task.map(|outcome| outcome.unwrap_or(Err(Failure::NotSent))).boxed().shared()
    }
}

fn subscription_to(uri: &str) -> Message {
    Message::request("resources/subscribe", "{}").with(&["uri"], &json::quote(uri))
}

/// Counts a request as in flight.
struct InFlight<'a>(&'a Upstream);

impl<'a> InFlight<'a> {
    fn new(upstream: &'a Upstream) -> Self {
        upstream.in_flight.fetch_add(1, Ordering::Relaxed);
        Self(upstream)
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.in_flight.fetch_sub(1, Ordering::Relaxed);
        self.0.state.lock().last_used = Some(Instant::now());
    }
}
