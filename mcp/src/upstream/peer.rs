//! One open connection: its ids, and the requests that wait for a reply.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::audience::Audience;
use super::dispatch::dispatch;
use super::{Failure, Server};
use crate::budget::Throttle;
use crate::message::id_key;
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
}

pub struct Pending {
    pub reply: oneshot::Sender<Result<Message, Failure>>,
    pub caller: Caller,
    /// The id and progress token that the client chose.
    pub id: String,
    pub progress_token: Option<String>,
    pub is_subscription: bool,
    /// Its place among all requests sent.
    pub number: u64,
}

impl Peer {
    pub fn open(server: &Arc<Server>, audience: &Arc<Audience>) -> Result<Arc<Self>, Failure> {
        let destination = server.destination.as_ref().map_err(String::clone);
        let link = destination.and_then(|destination| destination.open(server.message_bytes));
        let link = link.map_err(Failure::Unavailable)?;
        server.started();
        let peer = Arc::new(Self {
            server: server.clone(),
            audience: audience.clone(),
            outgoing: link.outgoing,
            state: Mutex::default(),
            stop: link.stop,
            throttle: link.throttle,
            gone: CancellationToken::new(),
        });
        tokio::spawn(dispatch(peer.clone(), link.incoming));
        Ok(peer)
    }

    pub fn is_open(&self) -> bool {
        !self.stop.is_cancelled() && !self.outgoing.is_closed()
    }

    /// Begins to end the connection in good order.
    pub fn dismiss(&self) {
        self.state.lock().is_dismissed = true;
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
        let is_subscription = request.method() == "subscriptions/listen";
        let pending = Pending { reply, caller: caller.clone(), id, progress_token, is_subscription, number };
        state.pending.insert(id_key(request.id()).into_owned(), pending);
        let can_cancel = !matches!(request.method(), "initialize" | "server/discover");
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
            if state.pending.remove(&key).is_some_and(|pending| !pending.is_subscription) {
                state.lingering = Some(Instant::now() + LINGER);
            }
            drop(state);
            self.cancel();
        }
    }
}
