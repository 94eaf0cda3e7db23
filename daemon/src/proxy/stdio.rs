//! Serves one client on this process's stdin and stdout.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use foldout_mcp::{Caller, Client, Frame, Lines, Message, Upstream, code, json, write_line};
use futures_util::future::join_all;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::{Backend, Hub, Session};
use crate::app::{App, LOCAL_OWNER};
use crate::platform;

/// How many messages may wait for the client to read them. Past that, the server waits.
const QUEUE: usize = 16;
/// How many of the client's messages may be in hand at once. Past that, the client waits.
const MOST_IN_FLIGHT: usize = 4096;
/// How long it waits before the message is refused, since the answer that frees the rest may be behind it.
const ADMISSION_TIME: Duration = Duration::from_secs(10);
/// How long requests have to finish once stdin has closed, as in `echo … | foldout wrap`.
const LAST_REPLIES: Duration = Duration::from_secs(3);

/// Relays between the client and `upstream` until the client goes, and then ends the server.
pub async fn serve_stdio(
    app: Arc<App>,
    upstream: Arc<Upstream>,
    backend: impl FnOnce(Arc<Upstream>) -> Backend,
) -> anyhow::Result<()> {
    let stop_requested = platform::stop_requested().context("cannot listen for signals")?;
    let name = &upstream.server().name;
    upstream.start().with_context(|| format!("cannot start server `{name}`"))?;
    let (hub, cap) = (Hub::new(app.clone()), app.config.limits.message_bytes);
    let ((outlet, messages), (prepared, lines)) = (mpsc::channel(QUEUE), mpsc::channel(1));
    let front = Front {
        session: Session::new(hub.clone(), LOCAL_OWNER, backend(upstream.clone()), Arc::default()),
        client: Client::on_stream(outlet.clone()),
        outlet,
        prepared,
        tasks: TaskTracker::new(),
        room: Arc::new(Semaphore::new(MOST_IN_FLIGHT)),
    };
    upstream.join(&front.client);
    let (stdin, stdout) = platform::stdio();
    let finished = CancellationToken::new();
    let reader = tokio::spawn(front.clone().read(Lines::new(stdin, cap), cap));
    let writer = tokio::spawn(front.clone().write(stdout, messages, lines, finished.clone()));

    let is_stillborn = tokio::select! {
        _ = async { reader.await.ok(); front.settle().await } => false,
        () = front.outlet.closed() => false,
        () = stop_requested => false,
        () = platform::hung_up() => false,
        () = upstream.stillborn() => true,
    };
    front.room.close();
    let last_replies = async {
        upstream.stop().await;
        front.settle().await;
        finished.cancel();
        writer.await
    };
    // A client that has stopped reading must not keep the process alive.
    timeout(2 * LAST_REPLIES, last_replies).await.ok();
    timeout(LAST_REPLIES, hub.close()).await.ok();
    if is_stillborn {
        bail!(
            "server `{name}` never answered: {}",
            upstream.server().health().last_error.unwrap_or_default()
        );
    }
    Ok(())
}

#[derive(Clone)]
struct Front {
    session: Arc<Session>,
    client: Arc<Client>,
    outlet: Sender<Message>,
    /// Lines that are ready to be written as they are.
    prepared: Sender<String>,
    tasks: TaskTracker,
    room: Arc<Semaphore>,
}

impl Front {
    async fn read(self, mut lines: Lines<impl AsyncRead + Unpin>, cap: usize) {
        while let Some(line) = lines.next().await {
            if line.is_blank() {
                continue;
            }
            match line.into_frame().await {
                Frame::Single(message) => self.accept(message).await,
                Frame::Batch(messages) => self.accept_batch(messages).await,
                Frame::Invalid(text) => self.send(invalid(&text)).await,
                Frame::TooLong { id, has_method } => {
                    let text =
                        format!("foldout: the message is longer than limits.messageBytes ({cap} bytes)");
                    let error = Message::error(id.as_deref().unwrap_or("null"), code::INVALID_REQUEST, &text);
                    if has_method || id.is_none() {
                        self.send(error).await
                    } else {
                        self.client.answer(error).await
                    }
                }
            }
        }
    }

    async fn accept(&self, message: Message) {
        let room = match self.room.clone().try_acquire_owned() {
            Ok(room) => Some(room),
            Err(_) => {
                timeout(ADMISSION_TIME, self.room.clone().acquire_owned()).await.ok().and_then(Result::ok)
            }
        };
        if room.is_none() && message.kind() == foldout_mcp::Kind::Request {
            let text = format!("foldout: no room for another request; {MOST_IN_FLIGHT} may be in flight");
            return self.send(Message::error(message.id(), code::INTERNAL_ERROR, &text)).await;
        }
        // Boxed, since each layer around so large a future would copy it.
        let (reply, outlet) = (Box::pin(self.session.accept(message, self.caller())), self.outlet.clone());
        let work = async move {
            if let Some(reply) = reply.await {
                outlet.send(reply).await.ok();
            }
        };
        match room {
            Some(room) => drop(self.tasks.spawn(async move { (work.await, room) })),
            None => work.await,
        }
    }

    async fn accept_batch(&self, messages: Vec<Option<Message>>) {
        let Ok(room) = self.room.clone().acquire_owned().await else { return };
        let accept = |message: Option<Message>| {
            let reply = message.map(|message| self.session.accept(message, self.caller()));
            async { if let Some(reply) = reply { reply.await } else { Some(invalid("{}")) } }
        };
        let (replies, prepared) = (join_all(messages.into_iter().map(accept)), self.prepared.clone());
        self.tasks.spawn(async move {
            let replies: Vec<_> = replies.await.into_iter().flatten().map(Message::into_line).collect();
            if !replies.is_empty() {
                prepared.send(json::array(replies)).await.ok();
            }
            drop(room);
        });
    }

    fn caller(&self) -> Caller {
        Caller::new(self.client.clone(), self.outlet.clone())
    }

    async fn send(&self, message: Message) {
        self.outlet.send(message).await.ok();
    }

    async fn write(
        self,
        mut stdout: impl AsyncWrite + Unpin,
        mut messages: Receiver<Message>,
        mut prepared: Receiver<String>,
        finished: CancellationToken,
    ) {
        loop {
            let line = tokio::select! {
                biased;
                Some(message) = messages.recv() => match self.prepare(message) {
                    Some(line) => line,
                    None => continue,
                },
                Some(line) = prepared.recv() => line,
                () = finished.cancelled() => return,
            };
            if write_line(&mut stdout, line).await.is_err() {
                return;
            }
        }
    }

    /// The line for `message`, unless it has to be folded first and will come later.
    fn prepare(&self, message: Message) -> Option<String> {
        if !Session::may_hold_result(&message) {
            return Some(message.into_line());
        }
        let Ok(room) = self.room.clone().try_acquire_owned() else { return Some(message.into_line()) };
        let Self { session, prepared, .. } = self.clone();
        self.tasks.spawn(async move {
            (prepared.send(session.fold_notice(message).await.into_line()).await.ok(), room)
        });
        None
    }

    /// Gives the requests in flight a little time to finish.
    async fn settle(&self) {
        self.tasks.close();
        timeout(LAST_REPLIES, self.tasks.wait()).await.ok();
    }
}

/// The error reply to `text`, which is no message.
pub fn invalid(text: &str) -> Message {
    match serde_json::from_str::<serde::de::IgnoredAny>(text) {
        Ok(_) => Message::error(
            json::find(text, &["id"]).unwrap_or("null"),
            code::INVALID_REQUEST,
            "this is no JSON-RPC message",
        ),
        Err(error) => Message::error("null", code::PARSE_ERROR, &format!("this is not JSON: {error}")),
    }
}
