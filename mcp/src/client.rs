//! A client, as its servers see it.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use parking_lot::Mutex;
use tokio::sync::mpsc::{Sender, WeakSender};
use tokio_util::sync::CancellationToken;

use crate::message::id_key;
use crate::{Message, json};

/// Past this many unanswered requests from servers, the oldest is forgotten.
const MOST_SERVER_REQUESTS: usize = 1024;

/// One client: where messages go that belong to no request of its own, and what servers have asked it.
pub struct Client {
    outlet: Sender<Message>,
    /// Whether someone always reads `outlet`. If not, what does not fit is dropped.
    is_read: bool,
    server_requests: Mutex<ServerRequests>,
}

#[derive(Default)]
struct ServerRequests {
    /// By the id that the client saw.
    open: IndexMap<String, ServerRequest>,
    renamed: u64,
}

struct ServerRequest {
    server: WeakSender<Message>,
    server_id: String,
    client_id: String,
}

impl ServerRequest {
    fn is(&self, server_id: &str, server: &Sender<Message>) -> bool {
        id_key(&self.server_id) == id_key(server_id)
            && self.server.upgrade().is_some_and(|sender| sender.same_channel(server))
    }
}

impl Client {
    /// A client on one stream. When it stops reading, its servers are made to wait.
    pub fn on_stream(outlet: Sender<Message>) -> Arc<Self> {
        Arc::new(Self { outlet, is_read: true, server_requests: Mutex::default() })
    }

    /// A client that may or may not come for what is in `outlet`.
    pub fn with_mailbox(outlet: Sender<Message>) -> Arc<Self> {
        Arc::new(Self { outlet, is_read: false, server_requests: Mutex::default() })
    }

    /// Sends a message if there is room for it now, and says whether there was.
    pub fn offer(&self, message: Message) -> bool {
        self.outlet.try_send(message).is_ok()
    }

    pub(crate) async fn send(&self, message: Message) -> bool {
        if self.is_read { self.outlet.send(message).await.is_ok() } else { self.offer(message) }
    }

    /// Takes note of a server's request, and gives it an id that no other open one has.
    pub(crate) fn adopt(&self, request: Message, server: WeakSender<Message>) -> Message {
        let mut server_requests = self.server_requests.lock();
        let mut client_id = request.id().to_owned();
        while server_requests.open.contains_key(id_key(&client_id).as_ref()) {
            server_requests.renamed += 1;
            client_id = json::quote(&format!("foldout-{}", server_requests.renamed));
        }
        if server_requests.open.len() >= MOST_SERVER_REQUESTS {
            server_requests.open.shift_remove_index(0);
        }
        let asked =
            ServerRequest { server, server_id: request.id().to_owned(), client_id: client_id.clone() };
        server_requests.open.insert(id_key(&client_id).into_owned(), asked);
        request.with_id(&client_id)
    }

    /// Forgets a request that its server has cancelled, and gives the id that the client knows it by.
    pub(crate) fn retract(&self, server_id: &str, server: &Sender<Message>) -> Option<String> {
        let open = &mut self.server_requests.lock().open;
        let at = open.values().position(|asked| asked.is(server_id, server))?;
        open.shift_remove_index(at).map(|(_, asked)| asked.client_id)
    }

    /// Passes the client's reply to the server that asked for it.
    pub async fn answer(&self, reply: Message) {
        let asked = self.server_requests.lock().open.shift_remove(id_key(reply.id()).as_ref());
        if let Some(asked) = asked
            && let Some(server) = asked.server.upgrade()
        {
            server.send(reply.with_id(&asked.server_id)).await.ok();
        } else {
            tracing::debug!("dropped a client's reply that no server waits for");
        }
    }
}

/// One request's way back to its client, and the means to cancel it.
#[derive(Clone)]
pub struct Caller {
    pub(crate) client: Arc<Client>,
    pub(crate) outlet: Sender<Message>,
    cancellation: Arc<Cancellation>,
    /// Set for a stateless client of a server with sessions: whether it asked for log messages.
    pub(crate) bridged: Option<bool>,
}

#[derive(Default)]
struct Cancellation {
    token: CancellationToken,
    /// The client's `notifications/cancelled`, if it sent one.
    notice: OnceLock<Message>,
}

impl Caller {
    /// A request of `client`, whose progress and the like go to `outlet`.
    pub fn new(client: Arc<Client>, outlet: Sender<Message>) -> Self {
        Self { client, outlet, cancellation: Arc::default(), bridged: None }
    }

    /// A request of our own, of which no client hears.
    pub fn nobody() -> Self {
        let (outlet, _) = tokio::sync::mpsc::channel(1);
        Self::new(Client::with_mailbox(outlet.clone()), outlet)
    }

    /// The client whose request it is.
    pub fn client(&self) -> &Arc<Client> {
        &self.client
    }

    /// Where messages about this request go.
    pub fn outlet(&self) -> &Sender<Message> {
        &self.outlet
    }

    /// The same request, with its messages going to `outlet`.
    #[must_use]
    pub fn through(&self, outlet: Sender<Message>) -> Self {
        Self { outlet, ..self.clone() }
    }

    /// Cancels the request. `notice` is the client's `notifications/cancelled`, if it sent one.
    pub fn cancel(&self, notice: Option<Message>) {
        if let Some(notice) = notice {
            self.cancellation.notice.get_or_init(|| notice);
        }
        self.cancellation.token.cancel();
    }

    /// Ends when the request is cancelled.
    pub async fn cancelled(&self) {
        self.cancellation.token.cancelled().await;
    }

    /// The notification that cancels this request for a server that knows it as `id`.
    pub(crate) fn cancel_notice(&self, id: &str) -> Message {
        let notice = self.cancellation.notice.get().cloned();
        notice
            .unwrap_or_else(|| Message::notification("notifications/cancelled", "{}"))
            .with(&["requestId"], id)
    }
}
