//! One POST of messages, and all that goes back in answer to it.

use std::sync::Arc;
use std::time::Duration;

use foldout_mcp::{Caller, Client, Kind, Message, code, headers, json};
use futures_util::{StreamExt, stream};
use http::header::ACCEPT;
use http::{HeaderMap, StatusCode};
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::time::timeout;

use super::daemon::Daemon;
use super::response::{self, KEEP_ALIVE, Refusal, Response, refuse};
use super::sessions::OpenSession;
use crate::proxy::Requester;

/// How many messages about one POST may wait for its client to read them.
const QUEUE: usize = 256;

pub struct Exchange {
    session: Arc<OpenSession>,
    outgoing: Receiver<Message>,
    /// How many replies are still to come.
    awaited: usize,
    /// Whether the client accepts a stream of events.
    takes_events: bool,
    gathered: Vec<Message>,
    /// Set for a stateless request.
    cancel_on_drop: Option<CancelOnDrop>,
}

/// Cancels a stateless request when its client closes the connection.
struct CancelOnDrop(Caller);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel(None);
    }
}

impl Exchange {
    /// Hands `messages` to their session.
    pub fn begin(
        daemon: &Daemon,
        session: Arc<OpenSession>,
        messages: Vec<Message>,
        headers: &HeaderMap,
    ) -> Result<Self, Refusal> {
        let awaited = messages.iter().filter(|message| message.kind() == Kind::Request).count();
        if awaited > 0 && daemon.calls.is_closed() {
            return Err(refuse(StatusCode::SERVICE_UNAVAILABLE, "the daemon is stopping"));
        }
        let Some(permit) = daemon.admission.try_admit(messages.len()).map(Arc::new) else {
            let refusal = daemon.admission.refusal("null");
            return Err(Box::new(response::message(StatusCode::SERVICE_UNAVAILABLE, refusal)));
        };
        let takes_events = takes_events(headers);
        let (replies, outgoing) = mpsc::channel(QUEUE);
        let outlet = if takes_events { replies.clone() } else { closed_outlet() };
        let client = session.client.clone().unwrap_or_else(|| Client::with_mailbox(outlet.clone()));
        let mut cancel_on_drop = None;
        for message in messages {
            let caller = Caller::new(client.clone(), outlet.clone());
            if session.client.is_none() {
                // Holding the real outlet would keep `outgoing` from ever closing.
                cancel_on_drop = Some(CancelOnDrop(caller.through(closed_outlet())));
            }
            let is_endless = message.method() == "subscriptions/listen";
            let requester = Requester { caller, replies: replies.clone() };
            let replying = session.relay.accept(headers::absorb(message, headers), requester);
            let replies = replies.clone();
            let permit = permit.clone();
            let work = async move {
                if let Some(reply) = replying.await {
                    replies.send(reply).await.ok();
                }
                drop(permit);
            };
            // A stop must not wait for what never ends.
            if is_endless {
                tokio::spawn(work);
            } else {
                daemon.calls.spawn(work);
            }
        }
        Ok(Self { session, outgoing, awaited, takes_events, gathered: Vec::new(), cancel_on_drop })
    }

    /// The response to a POST of one message.
    pub async fn respond(mut self) -> Response {
        self.gather().await;
        self.into_response()
    }

    /// The response to a POST of a batch.
    pub async fn respond_to_batch(mut self) -> Response {
        self.gather().await;
        if self.awaited > 0 || self.gathered.is_empty() {
            return self.into_response();
        }
        response::json(StatusCode::OK, json::array(self.gathered.iter().map(Message::as_str)))
    }

    /// Waits for the replies, or until it is clear that they need a stream.
    pub async fn gather(&mut self) {
        let wait = if self.takes_events { KEEP_ALIVE } else { Duration::MAX };
        while self.gathered.last().is_none_or(Message::is_reply)
            && let Ok(Some(message)) = timeout(wait, self.next()).await
        {
            self.gathered.push(message);
        }
    }

    /// Whether an error reply has been gathered.
    pub fn has_failed(&self) -> bool {
        self.gathered.iter().any(|reply| reply.kind() == Kind::Error)
    }

    /// The one reply that was gathered, or a stream if more is to come.
    pub fn into_response(mut self) -> Response {
        if self.awaited > 0 {
            let relay = self.session.relay.clone();
            let gathered = std::mem::take(&mut self.gathered);
            let rest =
                stream::unfold(self, |mut exchange| async { Some((exchange.next().await?, exchange)) });
            return response::events(relay, stream::iter(gathered).chain(rest));
        }
        match self.gathered.pop() {
            Some(reply) if self.cancel_on_drop.is_some() => {
                response::message(stateless_status(&reply), reply)
            }
            Some(reply) => response::message(StatusCode::OK, reply),
            None => response::empty(StatusCode::ACCEPTED),
        }
    }

    async fn next(&mut self) -> Option<Message> {
        if self.awaited == 0 {
            return None;
        }
        let message = tokio::select! {
            biased;
            message = self.outgoing.recv() => message?,
            () = self.session.ended.cancelled() => return None,
        };
        if message.is_reply() {
            self.awaited -= 1;
        }
        Some(message)
    }
}

fn takes_events(headers: &HeaderMap) -> bool {
    let accepted = headers.get(ACCEPT).and_then(|kinds| kinds.to_str().ok());
    accepted.is_none_or(|kinds| kinds.contains("event-stream") || kinds.contains('*'))
}

/// An outlet that drops whatever is sent to it.
fn closed_outlet() -> Sender<Message> {
    let (outlet, _) = mpsc::channel(1);
    outlet
}

fn stateless_status(reply: &Message) -> StatusCode {
    match reply.error_code() {
        Some(code::METHOD_NOT_FOUND) => StatusCode::NOT_FOUND,
        Some(code::HEADER_MISMATCH | code::MISSING_CAPABILITY | code::UNSUPPORTED_VERSION) => {
            StatusCode::BAD_REQUEST
        }
        _ => StatusCode::OK,
    }
}
