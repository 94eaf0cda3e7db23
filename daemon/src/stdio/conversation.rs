//! One client that sends and reads a message a line, on any pair of byte streams.

use std::sync::Arc;
use std::time::Duration;

use foldout_mcp::{Caller, Client, Frame, Kind, Lines, Message, json, write_line};
use futures_util::future::{Either, join_all, ready};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::proxy::{Admission, Relay, Requester, invalid, too_long};

/// How many of the client's messages may be in hand at once. Past that, the client waits.
const MAX_IN_FLIGHT: usize = 4096;
/// How long it waits before the message is refused, since the answer that frees the rest may be behind it.
const ADMISSION_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the servers have to stop, and the client to read the last replies.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(6);
/// How long the replies that the servers' end brings have to be written.
const LAST_REPLIES_TIMEOUT: Duration = Duration::from_secs(3);

/// A client, and the messages that wait for it.
pub struct Outbox {
    pub client: Arc<Client>,
    outlet: Sender<Message>,
    messages: Receiver<Message>,
}

impl Outbox {
    /// Past `capacity` waiting messages, the client's own servers wait.
    pub fn new(capacity: usize) -> Self {
        let (outlet, messages) = mpsc::channel(capacity);
        Self { client: Client::on_stream(outlet.clone()), outlet, messages }
    }
}

/// Dropping it closes both streams.
pub struct Conversation {
    connection: Connection,
    input_ended: CancellationToken,
    _reader: AbortOnDropHandle<()>,
    writer: AbortOnDropHandle<()>,
}

impl Conversation {
    /// Has `relay` answer what comes on `input`.
    pub fn start(
        relay: Arc<Relay>,
        outbox: Outbox,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
        message_bytes: usize,
    ) -> Self {
        let Outbox { client, outlet, messages } = outbox;
        let (prepared, lines) = mpsc::channel(1);
        let connection = Connection {
            relay,
            client,
            outlet,
            prepared,
            tasks: TaskTracker::new(),
            admission: Admission::new(MAX_IN_FLIGHT),
            finished: CancellationToken::new(),
        };
        let input_ended = CancellationToken::new();
        let ending = input_ended.clone().drop_guard();
        let reading = connection.clone().read(input, message_bytes);
        let reader = AbortOnDropHandle::new(tokio::spawn(async move {
            reading.await;
            drop(ending);
        }));
        let writer = AbortOnDropHandle::new(tokio::spawn(connection.clone().write(output, messages, lines)));
        Self { connection, input_ended, _reader: reader, writer }
    }

    pub async fn send(&self, message: Message) {
        self.connection.send(message).await;
    }

    /// Ends when the client has sent its last message.
    pub async fn end_of_input(&self) {
        self.input_ended.cancelled().await;
    }

    /// Ends when the client can no longer be written to.
    pub async fn end_of_output(&self) {
        self.connection.outlet.closed().await;
    }

    /// Gives the requests in flight up to `time` to finish.
    pub async fn drain(&self, time: Duration) {
        self.connection.tasks.close();
        timeout(time, self.connection.tasks.wait()).await.ok();
    }

    /// Awaits `stop_servers`, writes the replies that this brings, and cancels the requests that are left.
    pub async fn finish(mut self, stop_servers: impl Future<Output = ()>) {
        self.connection.admission.close();
        let finishing = async {
            stop_servers.await;
            self.drain(LAST_REPLIES_TIMEOUT).await;
            self.connection.finished.cancel();
            (&mut self.writer).await.ok();
        };
        // A client that has stopped reading must not keep the conversation alive.
        timeout(SHUTDOWN_TIMEOUT, finishing).await.ok();
        self.connection.relay.cancel_all();
    }
}

/// What the tasks that read from the client and write to it share.
#[derive(Clone)]
struct Connection {
    relay: Arc<Relay>,
    client: Arc<Client>,
    outlet: Sender<Message>,
    /// Lines that are ready to be written as they are.
    prepared: Sender<String>,
    tasks: TaskTracker,
    admission: Admission,
    /// Tells the writer to end once its queues are empty.
    finished: CancellationToken,
}

impl Connection {
    async fn read(self, input: impl AsyncRead + Unpin, message_bytes: usize) {
        let mut lines = Lines::new(input, message_bytes);
        while let Some(line) = lines.next().await {
            if line.is_blank() {
                continue;
            }
            match line.into_frame().await {
                Frame::Single(message) => self.accept(message).await,
                Frame::Batch(messages) => self.accept_batch(messages).await,
                Frame::Invalid(text) => self.send(invalid(&text)).await,
                // This was a reply, so it is the server that waits for an error.
                Frame::TooLong { id: Some(id), has_method: false } => {
                    self.client.answer(too_long(Some(&id), message_bytes)).await;
                }
                Frame::TooLong { id, .. } => self.send(too_long(id.as_deref(), message_bytes)).await,
            }
        }
    }

    async fn accept(&self, message: Message) {
        let Some(permit) = self.admission.admit(ADMISSION_TIMEOUT).await else {
            return self.accept_without_permit(message).await;
        };
        let is_endless = message.method() == "subscriptions/listen";
        let replying = self.relay.accept(message, self.requester());
        let outlet = self.outlet.clone();
        let work = async move {
            if let Some(reply) = replying.await {
                outlet.send(reply).await.ok();
            }
            drop(permit);
        };
        // A drain must not wait for what never ends.
        if is_endless {
            tokio::spawn(work);
        } else {
            self.tasks.spawn(work);
        }
    }

    /// Refuses a request. Any other message may be what frees a permit, so it is handled in place.
    async fn accept_without_permit(&self, message: Message) {
        if message.kind() == Kind::Request {
            self.send(self.admission.refusal(message.id())).await;
        } else {
            self.relay.accept(message, self.requester()).await;
        }
    }

    async fn accept_batch(&self, messages: Vec<Option<Message>>) {
        let Some(permit) = self.admission.admit(Duration::MAX).await else { return };
        let replying = join_all(messages.into_iter().map(|message| match message {
            Some(message) => Either::Left(self.relay.accept(message, self.requester())),
            None => Either::Right(ready(Some(invalid("{}")))),
        }));
        let prepared = self.prepared.clone();
        self.tasks.spawn(async move {
            let replies: Vec<_> = replying.await.into_iter().flatten().map(Message::into_line).collect();
            if !replies.is_empty() {
                prepared.send(json::array(replies)).await.ok();
            }
            drop(permit);
        });
    }

    fn requester(&self) -> Requester {
        Requester {
            caller: Caller::new(self.client.clone(), self.outlet.clone()),
            replies: self.outlet.clone(),
        }
    }

    async fn send(&self, message: Message) {
        self.outlet.send(message).await.ok();
    }

    async fn write(
        self,
        mut output: impl AsyncWrite + Unpin,
        mut messages: Receiver<Message>,
        mut prepared: Receiver<String>,
    ) {
        loop {
            let line = tokio::select! {
                biased;
                Some(message) = messages.recv() => self.line_for(message),
                Some(line) = prepared.recv() => Some(line),
                () = self.finished.cancelled() => return,
            };
            if let Some(line) = line
                && write_line(&mut output, line).await.is_err()
            {
                return;
            }
        }
    }

    /// The line for `message`, unless it takes time to prepare and will come later.
    fn line_for(&self, message: Message) -> Option<String> {
        if self.relay.is_ready(&message) {
            return Some(message.into_line());
        }
        let Some(permit) = self.admission.try_admit(1) else { return Some(message.into_line()) };
        let preparing = self.relay.clone().outbound(message);
        let prepared = self.prepared.clone();
        self.tasks.spawn(async move {
            prepared.send(preparing.await.into_line()).await.ok();
            drop(permit);
        });
        None
    }
}
