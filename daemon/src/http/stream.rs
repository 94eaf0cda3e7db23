//! A client whose connection is a stream of lines. Its session and its servers last as long as that does.

use std::sync::Arc;
use std::time::Duration;

use foldout_mcp::{Message, Server};
use http::{Request, StatusCode};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::daemon::Daemon;
use super::response::{Refusal, Response, refuse};
use super::sessions::{OpenSession, Route, too_many_sessions};
use super::upgrade;
use crate::servers::{Attachment, Launches, Origin};
use crate::stdio::{Conversation, Outbox};

/// How many messages may wait for the client. Past that its own servers wait, and a shared one's are dropped.
const QUEUE: usize = 256;
/// How long the last messages of a client that has gone have to reach their servers. `connect` has already
/// waited for its requests.
const LAST_MESSAGES_TIMEOUT: Duration = Duration::from_millis(200);
/// How long a client has to stop sending when the daemon stops. One that is suspended never does.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(2);

/// Answers a request for a stream, and serves that.
pub fn respond(daemon: &Arc<Daemon>, route: Route, request: Request<Incoming>) -> Result<Response, Refusal> {
    let is_local = upgrade::is_local(request.headers())?;
    if daemon.stopping.is_cancelled() {
        return Err(refuse(StatusCode::SERVICE_UNAVAILABLE, "the daemon is stopping"));
    }
    if !daemon.sessions.has_room_for(&route.owner) {
        return Err(too_many_sessions());
    }
    let serving = serve_upgraded(daemon.clone(), route, request, is_local);
    daemon.calls.spawn(async move {
        if let Err(error) = serving.await {
            tracing::warn!("a client of `connect` was not served: {error:#}");
        }
    });
    Ok(upgrade::acceptance(is_local))
}

async fn serve_upgraded(
    daemon: Arc<Daemon>,
    route: Route,
    request: Request<Incoming>,
    is_local: bool,
) -> anyhow::Result<()> {
    let mut stream = TokioIo::new(hyper::upgrade::on(request).await?);
    let mut origin = None;
    if is_local {
        let sent = origin.insert(upgrade::read_origin(&mut stream).await?);
        sent.falls_back = !daemon.is_on_demand;
    }
    serve(&daemon, &route, origin, stream).await
}

/// Serves the client on `stream` until it goes, its token is removed or the daemon stops.
pub async fn serve(
    daemon: &Daemon,
    route: &Route,
    origin: Option<Origin>,
    stream: impl AsyncRead + AsyncWrite + Send + 'static,
) -> anyhow::Result<()> {
    let outbox = Outbox::new(QUEUE);
    let attachment = Attachment::new(daemon.pool.clone(), outbox.client.clone(), origin.map(Arc::new));
    let Some((id, session)) = daemon.sessions.attach(route, attachment.clone()) else {
        anyhow::bail!("its token has as many sessions in use as limits.sessions allows");
    };
    let client = StreamClient { daemon, route, attachment, session };
    let reloads = daemon.reloads.subscribe();
    client.configure().await;

    let (input, output) = tokio::io::split(stream);
    let message_bytes = daemon.app.get().config.limits.message_bytes;
    let conversation =
        Conversation::start(client.session.relay.clone(), outbox, input, output, message_bytes);
    tokio::select! {
        () = client.converse(&conversation) => {}
        () = client.follow(reloads) => {}
        () = client.session.ended.cancelled() => {}
        () = conversation.end_of_output() => {}
    }
    let leaving = async {
        client.attachment.stop().await;
        // This cancels its requests to shared servers.
        daemon.sessions.close(route, &id);
    };
    conversation.finish(leaving).await;
    daemon.sessions.close(route, &id);
    Ok(())
}

struct StreamClient<'a> {
    daemon: &'a Daemon,
    route: &'a Route,
    attachment: Arc<Attachment>,
    session: Arc<OpenSession>,
}

impl StreamClient<'_> {
    /// Ends when the client has gone, or when the daemon stops and the client's calls have finished.
    async fn converse(&self, conversation: &Conversation) {
        if self.daemon.stopping.run_until_cancelled(conversation.end_of_input()).await.is_some() {
            return conversation.drain(LAST_MESSAGES_TIMEOUT).await;
        }
        let closing = async {
            conversation.send(Message::notification(Server::CLOSING, "{}")).await;
            conversation.end_of_input().await;
        };
        timeout(CLOSING_TIMEOUT, closing).await.ok();
        conversation.drain(Duration::from_millis(self.daemon.app.get().config.limits.drain_ms)).await;
    }

    /// Takes on each new config.
    async fn follow(&self, mut reloads: watch::Receiver<()>) {
        while reloads.changed().await.is_ok() {
            self.configure().await;
            self.session.reconfigure(self.attachment.session_client());
        }
    }

    /// Works out how this client's servers are started.
    async fn configure(&self) {
        let app = self.daemon.app.get();
        let origin = self.attachment.origin().cloned();
        let only = self.route.server.clone();
        let reading = spawn_blocking(move || Launches::read_for(&app, origin.as_deref(), only.as_deref()));
        if let Ok(launches) = reading.await {
            self.attachment.configure(launches);
        }
    }
}
