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
use super::peer::{Peer, Pending};
use crate::message::id_key;
use crate::revision::SUBSCRIPTION;
use crate::transport::Incoming;
use crate::{Caller, Frame, Kind, Message, code, json, lock};

/// How long a request whose reply was cut off waits for a whole one.
const SECOND_CHANCE: Duration = Duration::from_secs(2);
/// Past this many lines of noise from one process, the rest are logged only at debug level.
const LOGGED_NOISE: u64 = 20;

pub async fn dispatch(peer: Arc<Peer>, mut incoming: Receiver<Incoming>) {
    let mut dispatcher = Dispatcher { peer: peer.clone(), noise: 0, after_reply: false };
    let mut reason = String::new();
    while let Some(next) = incoming.recv().await {
        match next {
            Incoming::Frame(frame, parent) => dispatcher.frame(frame, parent.as_deref()).await,
            Incoming::Failed(id, failure) => drop(peer.settle(&id, Err(failure))),
            Incoming::Ended(why) => reason = why,
        }
    }
    let (pending, is_dismissed) = {
        let mut state = lock(&peer.state);
        (std::mem::take(&mut state.pending), state.is_dismissed)
    };
    peer.server.stopped();
    if !is_dismissed {
        peer.server.failed(&reason);
    }
    for request in pending.into_values() {
        request.reply.send(Err(Failure::NoReply(reason.clone()))).ok();
    }
    peer.gone.cancel();
}

impl Peer {
    /// Ends the wait of the request that the server knows as `id`. Gives `outcome` back if there is none.
    fn settle(&self, id: &str, outcome: Result<Message, Failure>) -> Option<Result<Message, Failure>> {
        let mut state = lock(&self.state);
        let Some(request) = state.pending.remove(id_key(id).as_ref()) else { return Some(outcome) };
        state.has_replied |= outcome.is_ok();
        drop(state);
        request.reply.send(outcome.map(|reply| reply.with_id(&request.id))).ok();
        None
    }

    fn about<T>(&self, id: &str, look: impl FnOnce(&Pending) -> T) -> Option<T> {
        lock(&self.state).pending.get(id_key(id).as_ref()).map(look)
    }

    /// The request that a message without an id of ours is most likely about.
    fn cause(&self, parent: Option<&str>) -> Option<Caller> {
        if let Some(parent) = parent {
            return self.about(parent, |request| request.caller.clone());
        }
        let state = lock(&self.state);
        let requests = || state.pending.values().filter(|request| !request.is_subscription);
        let latest =
            requests().filter(|request| !request.caller.outlet.is_closed()).max_by_key(|r| r.number)?;
        let is_certain = || {
            state.lingering.is_none_or(|until| until < Instant::now())
                && requests().all(|request| Arc::ptr_eq(&request.caller.client, &latest.caller.client))
        };
        (!self.audience.is_shared || is_certain()).then(|| latest.caller.clone())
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
        if std::mem::replace(&mut self.after_reply, message.is_reply()) && !message.is_reply() {
            // Lets the reply before it reach the client first.
            tokio::task::yield_now().await;
        }
        match message.kind() {
            Kind::Request => self.request(message, parent).await,
            Kind::Notification => self.notification(message, parent).await,
            Kind::Error if message.id() == "null" => drop(self.peer.pass(message, None).await),
            Kind::Result | Kind::Error => self.reply(message),
        }
    }

    fn reply(&self, reply: Message) {
        let id = reply.id().to_owned();
        if self.peer.settle(&id, Ok(reply)).is_some() {
            tracing::debug!(server = self.peer.server.name, "dropped a reply that no request waits for");
        }
    }

    async fn request(&self, request: Message, parent: Option<&str>) {
        let (peer, id) = (&self.peer, request.id().to_owned());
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
        let refusal = match client {
            Some(client)
                if peer.pass(client.adopt(request, peer.outgoing.downgrade()), caller.as_ref()).await =>
            {
                return;
            }
            Some(_) => "foldout cannot reach the client",
            None => "foldout cannot tell which client of this shared server the request is for",
        };
        peer.reply(Message::error(&id, code::INTERNAL_ERROR, refusal));
    }

    async fn notification(&self, notification: Message, parent: Option<&str>) {
        let peer = &self.peer;
        let subscription = notification.find(&["_meta", SUBSCRIPTION]);
        if let Some((caller, id)) =
            subscription.and_then(|id| peer.about(id, |r| (r.caller.clone(), r.id.clone())))
        {
            peer.pass(notification.with(&["_meta", SUBSCRIPTION], &id), Some(&caller)).await;
            return;
        }
        match notification.method() {
            "notifications/progress" => self.progress(notification).await,
            "notifications/cancelled" => self.cancellation(notification).await,
            _ if subscription.is_some() => drop(peer.pass(notification, None).await),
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
        let (peer, token) = (&self.peer, progress.find(&["progressToken"]).unwrap_or_default());
        if peer.audience.is_shared {
            let request =
                peer.about(token, |request| (request.caller.clone(), request.progress_token.clone()));
            if let Some((caller, Some(token))) = request {
                peer.pass(progress.with(&["progressToken"], &token), Some(&caller)).await;
            }
            return;
        }
        let has_token =
            |request: &&Pending| request.progress_token.as_deref().map(id_key) == Some(id_key(token));
        let caller = lock(&peer.state).pending.values().find(has_token).map(|request| request.caller.clone());
        peer.pass(progress, caller.as_ref()).await;
    }

    /// The server takes back a request of its own, or ends a subscription.
    async fn cancellation(&self, notice: Message) {
        let (peer, id) = (&self.peer, notice.find(&["requestId"]).unwrap_or_default().to_owned());
        for client in peer.audience.clients() {
            if let Some(known_as) = client.retract(&id, &peer.outgoing) {
                client.send(notice.with(&["requestId"], &known_as)).await;
                return;
            }
        }
        match peer.about(&id, |request| (request.is_subscription, request.caller.clone(), request.id.clone()))
        {
            Some((true, caller, known_as)) => {
                peer.pass(notice.with(&["requestId"], &known_as), Some(&caller)).await;
                peer.settle(&id, Err(Failure::Cancelled));
            }
            _ => drop(peer.pass(notice, None).await),
        }
    }

    fn too_long(&self, id: Option<String>, has_method: bool) {
        let (peer, failure) = (&self.peer, Failure::TooLong(self.peer.server.message_bytes));
        tracing::warn!(server = peer.server.name, "{failure}");
        let only_request = || match &lock(&peer.state).pending {
            pending if pending.len() == 1 => pending.keys().next().map(|key| json::quote(key)),
            _ => None,
        };
        match (id, has_method) {
            (Some(id), true) => peer.reply(Message::error(&id, code::INVALID_REQUEST, &failure.to_string())),
            (None, true) => {}
            (id, false) => drop(id.or_else(only_request).map(|id| peer.settle(&id, Err(failure)))),
        }
    }

    /// Skips a line that is no message. If it is half of one, a whole reply may follow on the same line.
    fn noise(&mut self, text: &str) {
        let (server, start) = (&self.peer.server.name, &text[..text.floor_char_boundary(200)]);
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
        if let Some((id, number)) = cut_off.and_then(|id| self.peer.about(id, |r| (id.to_owned(), r.number)))
        {
            let peer = self.peer.clone();
            tokio::spawn(async move {
                tokio::time::sleep(SECOND_CHANCE).await;
                if peer.about(&id, |request| request.number) == Some(number) {
                    peer.settle(&id, Err(Failure::NoReply("its reply was cut off".to_owned())));
                }
            });
        }
    }
}
