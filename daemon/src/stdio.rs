//! Serves one client on this process's stdin and stdout.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use foldout_mcp::{Caller, Client, Frame, Kind, Lines, Message, Upstream, json, write_line};
use futures_util::future::{Either, join_all, ready};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::app::{App, CurrentApp, LOCAL_OWNER};
use crate::journal::Journal;
use crate::platform;
use crate::proxy::{Admission, Handler, Relay, Requester, Session, invalid, too_long};
use crate::servers::Single;

/// How many messages may wait for the client to read them. Past that, the server waits.
const QUEUE: usize = 16;
/// How many of the client's messages may be in hand at once. Past that, the client waits.
const MAX_IN_FLIGHT: usize = 4096;
/// How long it waits before the message is refused, since the answer that frees the rest may be behind it.
const ADMISSION_TIMEOUT: Duration = Duration::from_secs(10);
/// How long requests have to finish once stdin has closed, as in `echo … | foldout wrap`.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(3);
/// How long the server has to stop, and the client to read the last replies.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(6);
/// How long the last records have to reach the store.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(3);

/// Folds between the client and `upstream` until the client goes.
pub async fn wrap(app: Arc<App>, upstream: Arc<Upstream>) -> anyhow::Result<()> {
    let journal = Journal::default();
    let backend = Box::new(Single::Wrapped(upstream.clone()));
    let session =
        Session::new(CurrentApp::new(app.clone()), journal.clone(), LOCAL_OWNER, backend, Arc::default());
    let outcome = serve(session, &upstream, app.config.limits.message_bytes).await;
    timeout(CLOSE_TIMEOUT, journal.close(&app)).await.ok();
    outcome
}

/// Starts `upstream`, has `handler` answer the client until that goes, and then stops `upstream`.
pub async fn serve(
    handler: Arc<dyn Handler>,
    upstream: &Upstream,
    message_bytes: usize,
) -> anyhow::Result<()> {
    let stop_requested = platform::stop_requested().context("cannot listen for signals")?;
    let name = &upstream.server().name;
    upstream.start().with_context(|| format!("cannot start server `{name}`"))?;

    let (outlet, messages) = mpsc::channel(QUEUE);
    let (prepared, lines) = mpsc::channel(1);
    let connection = Connection {
        relay: Relay::new(handler),
        client: Client::on_stream(outlet.clone()),
        outlet,
        prepared,
        tasks: TaskTracker::new(),
        admission: Admission::new(MAX_IN_FLIGHT),
        finished: CancellationToken::new(),
    };
    upstream.join(&connection.client);
    let (stdin, stdout) = platform::stdio();
    let reader = tokio::spawn(connection.clone().read(stdin, message_bytes));
    let writer = tokio::spawn(connection.clone().write(stdout, messages, lines));

    let never_answered = tokio::select! {
        () = connection.end_of_input(reader) => false,
        () = connection.outlet.closed() => false,
        () = stop_requested => false,
        () = platform::hung_up() => false,
        () = upstream.stillborn() => true,
    };
    // A client that has stopped reading must not keep the process alive.
    timeout(SHUTDOWN_TIMEOUT, connection.shut_down(upstream, writer)).await.ok();
    connection.relay.cancel_all();
    if never_answered {
        let cause = upstream.server().health().last_error.unwrap_or_default();
        bail!("server `{name}` never answered: {cause}");
    }
    Ok(())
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
    async fn read(self, stdin: impl AsyncRead + Unpin, message_bytes: usize) {
        let mut lines = Lines::new(stdin, message_bytes);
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
        let replying = self.relay.accept(message, self.requester());
        let outlet = self.outlet.clone();
        self.tasks.spawn(async move {
            if let Some(reply) = replying.await {
                outlet.send(reply).await.ok();
            }
            drop(permit);
        });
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
        mut stdout: impl AsyncWrite + Unpin,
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
                && write_line(&mut stdout, line).await.is_err()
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

    /// Ends when stdin has closed, and the requests in flight have had their time.
    async fn end_of_input(&self, reader: JoinHandle<()>) {
        reader.await.ok();
        self.drain().await;
    }

    /// Gives the requests in flight a little time to finish.
    async fn drain(&self) {
        self.tasks.close();
        timeout(DRAIN_TIMEOUT, self.tasks.wait()).await.ok();
    }

    /// Stops the server, and writes the replies that this brings.
    async fn shut_down(&self, upstream: &Upstream, writer: JoinHandle<()>) {
        self.admission.close();
        upstream.stop().await;
        self.drain().await;
        self.finished.cancel();
        writer.await.ok();
    }
}
