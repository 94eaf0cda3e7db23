//! The one way in and the one way out of a conversation, whatever its transport.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use foldout_mcp::{Caller, Kind, Message};
use parking_lot::Mutex;
use tokio::sync::mpsc::Sender;

/// Who waits for the reply to one request.
#[derive(Clone)]
pub struct Requester {
    pub caller: Caller,
    /// The front end's channel for the reply, which closes when the client has disconnected.
    pub replies: Sender<Message>,
}

impl Requester {
    /// The outcome of `work`, which is dropped if the client cancels or disconnects first.
    pub async fn unless_gone<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            outcome = work => Some(outcome),
            () = self.caller.cancelled() => None,
            () = self.replies.closed() => None,
        }
    }
}

/// What answers one client.
#[async_trait]
pub trait Handler: Send + Sync {
    /// The reply to `request`, unless it was cancelled.
    async fn respond(&self, request: Message, requester: &Requester) -> Option<Message>;

    async fn notify(&self, notification: Message);

    /// Whether `message`, on its way to the client, has to go through [`prepare`](Self::prepare).
    fn must_prepare(&self, _message: &Message) -> bool {
        false
    }

    /// What the client gets in place of `message`, which a server sent unasked.
    async fn prepare(&self, message: Message) -> Message {
        message
    }
}

/// Passes a client's messages to its [`Handler`], and keeps track of the requests that it may cancel.
pub struct Relay {
    handler: Arc<dyn Handler>,
    /// By id.
    in_flight: Mutex<HashMap<String, InFlight>>,
    next_serial: AtomicU64,
}

struct InFlight {
    /// Tells it from a later request with the same id.
    serial: u64,
    caller: Caller,
}

/// A message whose bookkeeping is done.
enum Accepted {
    Request {
        message: Message,
        serial: u64,
    },
    Notification(Message),
    /// The client's reply to a server's request.
    Reply(Message),
    /// A cancellation of a request in flight, which passes it on by itself.
    Cancellation,
}

impl Relay {
    pub fn new(handler: Arc<dyn Handler>) -> Arc<Self> {
        Arc::new(Self { handler, in_flight: Mutex::default(), next_serial: AtomicU64::new(0) })
    }

    /// Takes any message from the client. The future gives the reply, if there is to be one.
    ///
    /// Call this in the order in which messages came, and start the futures in that order too.
    pub fn accept(
        self: &Arc<Self>,
        message: Message,
        requester: Requester,
    ) -> impl Future<Output = Option<Message>> + use<> {
        let accepted = self.register(message, &requester.caller);
        let relay = self.clone();
        async move {
            match accepted {
                Accepted::Request { message, serial } => {
                    return relay.respond(message, serial, &requester).await;
                }
                Accepted::Notification(message) => relay.handler.notify(message).await,
                Accepted::Reply(message) => Box::pin(requester.caller.client().answer(message)).await,
                Accepted::Cancellation => {}
            }
            None
        }
    }

    /// Whether [`outbound`](Self::outbound) would give `message` back at once, as it is.
    pub fn is_ready(&self, message: &Message) -> bool {
        !self.handler.must_prepare(message)
    }

    /// What the client gets for `message`. Whatever a server sends to the client must pass through here.
    pub async fn outbound(self: Arc<Self>, message: Message) -> Message {
        if self.is_ready(&message) { message } else { self.handler.prepare(message).await }
    }

    /// Cancels every request in flight.
    pub fn cancel_all(&self) {
        for request in self.in_flight.lock().values() {
            request.caller.cancel(None);
        }
    }

    fn register(&self, message: Message, caller: &Caller) -> Accepted {
        match message.kind() {
            Kind::Request => {
                let serial = self.next_serial.fetch_add(1, Ordering::Relaxed);
                self.in_flight
                    .lock()
                    .insert(message.id().to_owned(), InFlight { serial, caller: caller.clone() });
                Accepted::Request { message, serial }
            }
            Kind::Notification => match self.cancelled_by(&message) {
                Some(caller) => {
                    caller.cancel(Some(message));
                    Accepted::Cancellation
                }
                None => Accepted::Notification(message),
            },
            Kind::Result | Kind::Error => Accepted::Reply(message),
        }
    }

    /// The request in flight that `notification` cancels.
    fn cancelled_by(&self, notification: &Message) -> Option<Caller> {
        if notification.method() != "notifications/cancelled" {
            return None;
        }
        let id = notification.find(&["requestId"])?;
        Some(self.in_flight.lock().get(id)?.caller.clone())
    }

    async fn respond(&self, request: Message, serial: u64, requester: &Requester) -> Option<Message> {
        let id = request.id().to_owned();
        let reply = self.handler.respond(request, requester).await;
        let mut in_flight = self.in_flight.lock();
        if in_flight.get(&id).is_some_and(|latest| latest.serial == serial) {
            in_flight.remove(&id);
        }
        reply
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use foldout_mcp::Client;
    use tokio::sync::{mpsc, oneshot};

    use super::*;
    use crate::platform::runtime::offload;

    /// Runs endless work on the workers for `requester`, and returns once that has been dropped there.
    async fn assert_work_is_dropped(requester: &Requester) {
        let (held, dropped) = oneshot::channel::<()>();
        let work = offload(async move {
            let _held = held;
            pending::<()>().await;
        });
        assert!(requester.unless_gone(work).await.is_none());
        assert!(dropped.await.is_err());
    }

    fn requester(replies: Sender<Message>) -> Requester {
        Requester { caller: Caller::new(Client::on_stream(replies.clone()), replies.clone()), replies }
    }

    #[tokio::test]
    async fn a_cancellation_drops_work_on_the_workers() {
        let (replies, _client) = mpsc::channel(1);
        let requester = requester(replies);
        requester.caller.cancel(None);
        assert_work_is_dropped(&requester).await;
    }

    #[tokio::test]
    async fn a_disconnect_drops_work_on_the_workers() {
        let (replies, client) = mpsc::channel(1);
        drop(client);
        assert_work_is_dropped(&requester(replies)).await;
    }
}
