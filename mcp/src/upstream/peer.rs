//! One open connection: its ids, and the requests that wait for a reply.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::audience::Audience;
use super::condition::is_long_ago;
use super::dispatch::dispatch;
use super::{Failure, Server};
use crate::budget::Throttle;
use crate::message::id_key;
use crate::transport::Stderr;
use crate::{Caller, Message, json};

/// A server may answer a request that was cancelled. This long, the answer is still passed on.
const LATE_REPLY: Duration = Duration::from_secs(5);
/// This long after a request was given up, the server may still be at work on it.
const LINGER: Duration = Duration::from_secs(60);
/// A double holds every integer of this many digits.
const EXACT_DIGITS: usize = 15;
const PROGRESS_TOKEN: [&str; 2] = ["_meta", "progressToken"];

pub struct Peer {
    pub server: Arc<Server>,
    pub audience: Arc<Audience>,
    pub outgoing: mpsc::Sender<Message>,
    pub state: Mutex<State>,
    pub stderr: Option<Arc<Stderr>>,
    stop: CancellationToken,
    throttle: Throttle,
    /// Cancelled once the connection, and all that it started, is gone.
    pub gone: CancellationToken,
}

#[derive(Default)]
pub struct State {
    /// By the id that the server saw.
    pub pending: HashMap<String, Pending>,
    sent: u64,
    /// Until then, a request that is no longer pending may be the cause of what the server sends.
    pub lingering: Option<Instant>,
    /// Whether it was we who ended the connection, or found it at fault.
    pub is_dismissed: bool,
    pub has_replied: bool,
    /// Since when the server has owed a reply and sent nothing.
    pub silent_since: Option<SystemTime>,
}

impl State {
    /// The server has sent something, so any silence begins anew.
    pub fn heard(&mut self) {
        self.silent_since = self.owes_reply().then(SystemTime::now);
    }

    fn owes_reply(&self) -> bool {
        self.pending.values().any(|request| matches!(request.purpose, Purpose::Handshake | Purpose::Other))
    }
}

/// What a request is for, where that changes what its reply or the lack of one means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Many a server that works refuses or ignores it.
    Probe,
    Handshake,
    /// It stays open, and is owed no reply.
    Subscription,
    Other,
}

impl Purpose {
    fn of(request: &Message) -> Self {
        match request.method() {
            "server/discover" => Self::Probe,
            "initialize" => Self::Handshake,
            "subscriptions/listen" => Self::Subscription,
            _ => Self::Other,
        }
    }
}

pub struct Pending {
    pub reply: oneshot::Sender<Result<Message, Failure>>,
    pub caller: Caller,
    /// The id and progress token that the client chose.
    pub id: String,
    pub progress_token: Option<String>,
    pub purpose: Purpose,
    /// Its place among all requests sent.
    pub number: u64,
}

impl Pending {
    pub fn is_subscription(&self) -> bool {
        self.purpose == Purpose::Subscription
    }
}

impl Peer {
    pub fn open(server: &Arc<Server>, audience: &Arc<Audience>) -> Result<Arc<Self>, Failure> {
        let destination = server.destination.as_ref().map_err(String::clone);
        let link = destination.and_then(|destination| destination.open(server.message_bytes));
        let link = link.map_err(Failure::Unavailable)?;
        let peer = Arc::new(Self {
            server: server.clone(),
            audience: audience.clone(),
            outgoing: link.outgoing,
            state: Mutex::default(),
            stderr: link.stderr,
            stop: link.stop,
            throttle: link.throttle,
            gone: CancellationToken::new(),
        });
        server.started(&peer);
        tokio::spawn(dispatch(peer.clone(), link.incoming));
        Ok(peer)
    }

    pub fn is_open(&self) -> bool {
        !self.stop.is_cancelled() && !self.outgoing.is_closed()
    }

    /// Begins to end the connection in good order.
    pub fn dismiss(&self) {
        let is_open = self.is_open();
        if is_open {
            self.server.gave_up_on(self);
        }
        let mut state = self.state.lock();
        // One that has ended by itself before any reply has failed, though that is yet to be reported.
        state.is_dismissed |= is_open || state.has_replied;
        drop(state);
        self.stop.cancel();
    }

    pub async fn notify(&self, notification: Message) {
        self.outgoing.send(notification).await.ok();
    }

    /// Sends a request and waits for its reply. Dropping the future cancels the request.
    pub async fn request(&self, request: Message, caller: &Caller) -> Result<Message, Failure> {
        // A result in hand may need its tool's definition to be folded, and the list may come behind
        // results that are waiting for that one's room.
        let _bypass = (request.method() == "tools/list").then(|| self.throttle.bypass());
        let permit = tokio::select! {
            biased;
            permit = self.outgoing.reserve() => permit.map_err(|_| Failure::NotSent)?,
            () = caller.cancelled() => return Err(Failure::Cancelled),
        };
        if !self.is_open() {
            return Err(Failure::NotSent);
        }
        let (request, mut waiting, mut reply) = self.enter(request, caller);
        permit.send(request);
        let reply = tokio::select! {
            biased;
            reply = &mut reply => reply,
            () = caller.cancelled() => {
                waiting.cancel();
                timeout(LATE_REPLY, reply).await.map_err(|_| Failure::Cancelled)?
            }
        };
        reply.unwrap_or(Err(Failure::Cancelled))
    }

    /// Gives `request` the id and progress token that the server will know it by.
    fn enter<'a>(
        &'a self,
        mut request: Message,
        caller: &'a Caller,
    ) -> (Message, Waiting<'a>, oneshot::Receiver<Result<Message, Failure>>) {
        let mut state = self.state.lock();
        state.sent += 1;
        let number = state.sent;
        let id = request.id().to_owned();
        let progress_token = request.find(&PROGRESS_TOKEN).map(str::to_owned);
        if self.audience.is_shared {
            request = request.with_id(&number.to_string());
            if progress_token.is_some() {
                request = request.with(&PROGRESS_TOKEN, &number.to_string());
            }
        } else if !is_plain(&id) || state.pending.contains_key(id_key(&id).as_ref()) {
            request = request.with_id(&json::quote(&format!("foldout:{number}")));
        }
        let (reply, receiver) = oneshot::channel();
        let purpose = Purpose::of(&request);
        if purpose != Purpose::Subscription {
            state.silent_since.get_or_insert_with(SystemTime::now);
        }
        let pending = Pending { reply, caller: caller.clone(), id, progress_token, purpose, number };
        state.pending.insert(id_key(request.id()).into_owned(), pending);
        let can_cancel = !matches!(purpose, Purpose::Handshake | Purpose::Probe);
        let waiting = Waiting { peer: self, caller, id: request.id().to_owned(), number, can_cancel };
        (request, waiting, receiver)
    }
}

/// Whether any server will give `id` back as it got it. One in JavaScript rounds a large number.
fn is_plain(id: &str) -> bool {
    match json::text(id) {
        Some(text) => !text.is_empty() && text.is_ascii() && !text.starts_with("foldout:"),
        None => id.len() <= EXACT_DIGITS && id.parse::<i64>().is_ok(),
    }
}

/// A request that has been sent. If it is dropped unanswered, the server is told.
struct Waiting<'a> {
    peer: &'a Peer,
    caller: &'a Caller,
    id: String,
    number: u64,
    can_cancel: bool,
}

impl Waiting<'_> {
    fn cancel(&mut self) {
        if !std::mem::take(&mut self.can_cancel) {
            return;
        }
        let outgoing = self.peer.outgoing.clone();
        let notice = self.caller.cancel_notice(&self.id);
        if let Err(mpsc::error::TrySendError::Full(notice)) = outgoing.try_send(notice)
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(async move { timeout(LINGER, outgoing.send(notice)).await.ok() });
        }
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        let key = id_key(&self.id).into_owned();
        let mut state = self.peer.state.lock();
        if state.pending.get(&key).is_some_and(|pending| pending.number == self.number) {
            if state.pending.remove(&key).is_some_and(|pending| !pending.is_subscription()) {
                state.lingering = Some(Instant::now() + LINGER);
            }
            // A cancelled request is owed no reply. If it had waited long, the server stays in doubt.
            if state.has_replied && !state.owes_reply() {
                state.silent_since.take_if(|since| !is_long_ago(*since));
            }
            drop(state);
            self.cancel();
        }
    }
}
