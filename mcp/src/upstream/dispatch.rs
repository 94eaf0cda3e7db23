//! Decides who gets each message from a server.
//!
//! On a shared connection, a message goes to a client only if it can belong to no other, and no client
//! is ever waited for.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::Receiver;
use tokio::sync::mpsc::error::SendError;
use tokio::time::Instant;

use super::Failure;
use super::audience::is_change;
use super::peer::{Peer, Pending, Purpose};
use crate::message::id_key;
use crate::revision::SUBSCRIPTION;
use crate::transport::Incoming;
use crate::{Caller, Frame, Kind, Message, code, json};

/// How long a request whose reply was cut off waits for a whole one.
const SECOND_CHANCE: Duration = Duration::from_secs(2);
/// Past this many lines of noise from one process, the rest are logged only at debug level.
const LOGGED_NOISE: u64 = 20;
/// How much of such a line is logged, and searched for the id of a reply that was cut off.
const NOISE_START_BYTES: usize = 200;

pub async fn dispatch(peer: Arc<Peer>, mut incoming: Receiver<Incoming>) {
    let mut dispatcher = Dispatcher { peer: peer.clone(), noise: 0, after_reply: false };
    let mut reason = String::new();
    while let Some(next) = incoming.recv().await {
        match next {
            Incoming::Frame(frame, parent) => dispatcher.frame(frame, parent.as_deref()).await,
            Incoming::Failed(id, failure) => {
                peer.settle(&id, Err(failure));
            }
            Incoming::Ended(why) => reason = why,
        }
    }
    let pending = std::mem::take(&mut peer.state.lock().pending);
    let is_dismissed = peer.state.lock().is_dismissed;
    peer.server.stopped();
    if !is_dismissed {
        peer.server.failed(&reason, Some(&peer));
    }
    for request in pending.into_values() {
        request.reply.send(Err(Failure::NoReply(reason.clone()))).ok();
    }
    peer.gone.cancel();
}

impl Peer {
    /// Ends the wait of the request that the server knows as `id`. Says whether there is one.
    fn settle(&self, id: &str, outcome: Result<Message, Failure>) -> bool {
        let mut state = self.state.lock();
        let Some(request) = state.pending.remove(id_key(id).as_ref()) else { return false };
        state.has_replied |= outcome.is_ok();
        state.heard();
        let is_reported_elsewhere = state.is_dismissed;
        drop(state);
        match (&outcome, request.purpose) {
            (Ok(reply), Purpose::Handshake) if reply.kind() == Kind::Error && !is_reported_elsewhere => {
                self.server.note_failure(&Failure::Refused(Box::new(reply.clone())).to_string(), Some(self));
            }
            (Ok(reply), Purpose::Handshake | Purpose::Probe) if reply.kind() == Kind::Error => {}
            (Ok(_), _) => self.server.answered(),
            (
                Err(Failure::Unavailable(reason) | Failure::NoReply(reason)),
                Purpose::Handshake | Purpose::Other,
            ) if !is_reported_elsewhere => {
                self.server.note_failure(reason, Some(self));
            }
            (Err(_), _) => {}
        }
        request.reply.send(outcome.map(|reply| reply.with_id(&request.id))).ok();
        true
    }

    /// Notes that the server is alive. One that has only ever logged is not working yet.
    fn heard(&self, message: &Message) {
        let mut state = self.state.lock();
        match message.kind() {
            // Now it is the server that waits, perhaps for a person.
            Kind::Request => state.silent_since = None,
            Kind::Notification if state.has_replied => state.heard(),
            _ => {}
        }
    }

    /// Looks at the request that the server knows as `id`, if it is pending.
    fn with_pending<T>(&self, id: &str, look: impl FnOnce(&Pending) -> T) -> Option<T> {
        self.state.lock().pending.get(id_key(id).as_ref()).map(look)
    }

    /// The request that a message without an id of ours is most likely about.
    fn cause(&self, parent: Option<&str>) -> Option<Caller> {
        if let Some(parent) = parent {
            return self.with_pending(parent, |request| request.caller.clone());
        }
        let state = self.state.lock();
        let mut requests = state.pending.values().filter(|request| !request.is_subscription());
        let listening = requests.clone().filter(|request| !request.caller.outlet.is_closed());
        let latest = listening.max_by_key(|request| request.number)?;
        if !self.audience.is_shared {
            return Some(latest.caller.clone());
        }
        let is_certain = state.lingering.is_none_or(|until| until < Instant::now())
            && requests.all(|request| Arc::ptr_eq(&request.caller.client, &latest.caller.client));
        is_certain.then(|| latest.caller.clone())
    }

    fn caller_with_progress_token(&self, token: &str) -> Option<Caller> {
        let state = self.state.lock();
        let token = Some(id_key(token));
        let request =
            state.pending.values().find(|request| request.progress_token.as_deref().map(id_key) == token)?;
        Some(request.caller.clone())
    }

    /// The id of the pending request, if there is just one.
    fn only_request(&self) -> Option<String> {
        let state = self.state.lock();
        let id = state.pending.keys().next().filter(|_| state.pending.len() == 1)?;
        Some(json::quote(id))
    }

    /// Sends `message` on the stream of `caller`'s request or, failing that, to the only client.
    async fn pass(&self, message: Message, caller: Option<&Caller>) -> bool {
        if self.audience.is_shared {
            return caller.is_some_and(|caller| caller.outlet.try_send(message).is_ok());
        }
        let unsent = match caller {
            Some(caller) => caller.outlet.send(message).await,
            None => Err(SendError(message)),
        };
        match (unsent, self.audience.clients().pop()) {
            (Ok(()), _) => true,
            (Err(SendError(message)), Some(client)) => client.send(message).await,
            (Err(_), None) => false,
        }
    }

    /// Answers a request of the server's ourselves. A server that does not read must not stop us reading.
    fn reply(&self, reply: Message) {
        self.outgoing.try_send(reply).ok();
    }
}

struct Dispatcher {
    peer: Arc<Peer>,
    noise: u64,
    after_reply: bool,
}

impl Dispatcher {
    async fn frame(&mut self, frame: Frame, parent: Option<&str>) {
        match frame {
            Frame::Single(message) => self.message(message, parent).await,
            Frame::Batch(messages) => {
                for message in messages.into_iter().flatten() {
                    self.message(message, parent).await;
                }
            }
            Frame::Invalid(text) => self.noise(&text),
            Frame::TooLong { id, has_method } => self.too_long(id, has_method),
        }
    }

    async fn message(&mut self, message: Message, parent: Option<&str>) {
        let follows_reply = std::mem::replace(&mut self.after_reply, message.is_reply());
        if follows_reply && !message.is_reply() {
            // Lets the reply before it reach the client first.
            tokio::task::yield_now().await;
        }
        if !message.is_reply() {
            self.peer.heard(&message);
        }
        match message.kind() {
            Kind::Request => self.request(message, parent).await,
            Kind::Notification => self.notification(message, parent).await,
            Kind::Error if message.id() == "null" => {
                self.peer.pass(message, None).await;
            }
            Kind::Result | Kind::Error => self.reply(message),
        }
    }

    fn reply(&self, reply: Message) {
        let id = reply.id().to_owned();
        if !self.peer.settle(&id, Ok(reply)) {
            tracing::debug!(server = self.peer.server.name, "dropped a reply that no request waits for");
        }
    }

    async fn request(&self, request: Message, parent: Option<&str>) {
        let peer = &self.peer;
        let id = request.id().to_owned();
        if peer.audience.is_shared && request.method() == "ping" {
            return peer.reply(Message::result(&id, "{}"));
        }
        let caller = peer.cause(parent);
        let client = match &caller {
            Some(caller) if caller.bridged.is_some() => {
                let text = format!(
                    "foldout cannot pass `{}` on: this client speaks MCP 2026-07-28, where a server sends no requests",
                    request.method()
                );
                return peer.reply(Message::error(&id, code::METHOD_NOT_FOUND, &text));
            }
            _ if !peer.audience.is_shared => peer.audience.clients().pop(),
            caller => caller.as_ref().map(|caller| caller.client.clone()),
        };
        let Some(client) = client else {
            let text = "foldout cannot tell which client of this shared server the request is for";
            return peer.reply(Message::error(&id, code::INTERNAL_ERROR, text));
        };
        let request = client.adopt(request, peer.outgoing.downgrade());
        if !peer.pass(request, caller.as_ref()).await {
            peer.reply(Message::error(&id, code::INTERNAL_ERROR, "foldout cannot reach the client"));
        }
    }

    async fn notification(&self, notification: Message, parent: Option<&str>) {
        let peer = &self.peer;
        let subscription = notification.find(&["_meta", SUBSCRIPTION]);
        if let Some((caller, id)) =
            subscription.and_then(|id| peer.with_pending(id, |r| (r.caller.clone(), r.id.clone())))
        {
            peer.pass(notification.with(&["_meta", SUBSCRIPTION], &id), Some(&caller)).await;
            return;
        }
        match notification.method() {
            "notifications/progress" => self.progress(notification).await,
            "notifications/cancelled" => self.cancellation(notification).await,
            _ if subscription.is_some() => {
                peer.pass(notification, None).await;
            }
            method if is_change(method) => peer.audience.announce(notification).await,
            method => {
                let caller = peer.cause(parent);
                let is_unwanted = method == "notifications/message"
                    && caller.as_ref().is_some_and(|c| c.bridged == Some(false));
                if !is_unwanted {
                    peer.pass(notification, caller.as_ref()).await;
                }
            }
        }
    }

    async fn progress(&self, progress: Message) {
        let peer = &self.peer;
        let token = progress.find(&["progressToken"]).unwrap_or_default();
        if peer.audience.is_shared {
            let request =
                peer.with_pending(token, |request| (request.caller.clone(), request.progress_token.clone()));
            if let Some((caller, Some(token))) = request {
                peer.pass(progress.with(&["progressToken"], &token), Some(&caller)).await;
            }
            return;
        }
        let caller = peer.caller_with_progress_token(token);
        peer.pass(progress, caller.as_ref()).await;
    }

    /// The server takes back a request of its own, or ends a subscription.
    async fn cancellation(&self, notice: Message) {
        let peer = &self.peer;
        let id = notice.find(&["requestId"]).unwrap_or_default().to_owned();
        for client in peer.audience.clients() {
            if let Some(known_as) = client.retract(&id, &peer.outgoing) {
                client.send(notice.with(&["requestId"], &known_as)).await;
                return;
            }
        }
        match peer.with_pending(&id, |request| {
            (request.is_subscription(), request.caller.clone(), request.id.clone())
        }) {
            Some((true, caller, known_as)) => {
                peer.pass(notice.with(&["requestId"], &known_as), Some(&caller)).await;
                peer.settle(&id, Err(Failure::Cancelled));
            }
            _ => {
                peer.pass(notice, None).await;
            }
        }
    }

    fn too_long(&self, id: Option<String>, has_method: bool) {
        let peer = &self.peer;
        let failure = Failure::TooLong(peer.server.message_bytes);
        tracing::warn!(server = peer.server.name, "{failure}");
        if has_method {
            if let Some(id) = id {
                peer.reply(Message::error(&id, code::INVALID_REQUEST, &failure.to_string()));
            }
        } else if let Some(id) = id.or_else(|| peer.only_request()) {
            peer.settle(&id, Err(failure));
        }
    }

    /// Skips a line that is no message. If it is half of one, a whole reply may follow on the same line.
    fn noise(&mut self, text: &str) {
        let server = &self.peer.server.name;
        let start = &text[..text.floor_char_boundary(NOISE_START_BYTES)];
        self.noise += 1;
        if self.noise <= LOGGED_NOISE {
            tracing::warn!(server, "skipped output that is not JSON-RPC: {start:?}");
        } else {
            tracing::debug!(server, "skipped output that is not JSON-RPC: {start:?}");
        }
        if json::find(start, &["jsonrpc"]).is_none() {
            return;
        }
        let following = text.rfind(r#"{"jsonrpc""#).and_then(|at| Message::parse(text[at..].to_owned()).ok());
        if let Some(reply) = following.filter(Message::is_reply) {
            self.reply(reply);
        }
        let cut_off = json::find(start, &["id"]).filter(|_| start.contains(r#""result""#));
        if let Some((id, number)) =
            cut_off.and_then(|id| self.peer.with_pending(id, |r| (id.to_owned(), r.number)))
        {
            let peer = self.peer.clone();
            tokio::spawn(async move {
                tokio::time::sleep(SECOND_CHANCE).await;
                if peer.with_pending(&id, |request| request.number) == Some(number) {
                    peer.settle(&id, Err(Failure::NoReply("its reply was cut off".to_owned())));
                }
            });
        }
    }
}
