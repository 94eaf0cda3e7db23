//! Bridges a client on stdio to the daemon, which runs its servers and does the folding.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use async_trait::async_trait;
use foldout_mcp::{Endpoint, Failure, Message, Server, Sharing, Upstream};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use url::Url;

use crate::app::App;
use crate::config::ServerConfig;
use crate::http::address::Found;
use crate::http::upgrade::{self, Ticket};
use crate::http::{Embedded, access, startup};
use crate::proxy::{Handler, Requester};
use crate::servers::{self, Origin};
use crate::stdio;

/// What the daemon is called in errors.
const NAME: &str = "daemon";
/// How long a refusal is taken to be passing: the daemon may be stopping, or yet to read a new config.
const RETRY_TIME: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_millis(100);
const OUTDATED: &str = "the daemon is of an older version; stop it, and `connect` will start this one";

/// Relays to the daemon's `server`, or to all of its servers merged, until the client goes.
pub async fn run(app: Arc<App>, server: Option<&str>) -> anyhow::Result<()> {
    let token = access::client_token(&app)?;
    let found = startup::find_or_start(&app, None)?;
    let is_local_owner = found.is_local && !access::acts_as_token(&app);
    let origin = is_local_owner.then(Origin::of_process).transpose()?;
    let daemon =
        Arc::new(Daemon { app, address: found.address, token, server: server.map(str::to_owned), origin });
    if found.takes_streams {
        if !is_local_owner {
            tracing::warn!(
                "servers run in the daemon's directory and environment: only its own user, with no FOLDOUT_TOKEN, passes this client's"
            );
        }
        daemon.bridge_by_stream().await
    } else if is_local_owner && daemon.can_be_replaced() {
        tracing::warn!("{OUTDATED}. Until then this process runs the servers itself");
        daemon.replace().await
    } else {
        tracing::warn!("{OUTDATED}. Until then servers run in its directory and environment");
        daemon.bridge_by_http().await
    }
}

/// The daemon, and what this client asks of it.
struct Daemon {
    app: Arc<App>,
    address: SocketAddr,
    token: String,
    /// `None` is all of them, merged.
    server: Option<String>,
    /// Set for the local owner.
    origin: Option<Origin>,
}

impl Daemon {
    async fn bridge_by_stream(self: Arc<Self>) -> anyhow::Result<()> {
        let daemon = self.clone();
        let dial = move || daemon.clone().dial_patiently();
        self.bridge(Server::over_stream(NAME, dial, self.message_bytes()), None).await
    }

    /// Streamable HTTP is all that the first release speaks.
    async fn bridge_by_http(self: Arc<Self>) -> anyhow::Result<()> {
        let mut url = Url::parse(&format!("http://{}/mcp", self.address))?;
        url.path_segments_mut().map_err(|()| anyhow!("the daemon's address is no URL"))?.extend(&self.server);
        let config = ServerConfig {
            url: Some(url.into()),
            headers: [("Authorization".to_owned(), format!("Bearer {}", self.token))].into(),
            ..ServerConfig::default()
        };
        let mut remote = servers::remote(&self.app.paths, &config, "")?;
        remote.login_hint = upgrade::UNKNOWN_TOKEN.to_owned();
        let server = Server::new(NAME, Ok(Endpoint::Remote(remote)), self.message_bytes());
        self.bridge(server, Some(self.clone())).await
    }

    /// Whether this process can do without the daemon, which has the shared processes, and may have
    /// variables that this one lacks.
    fn can_be_replaced(&self) -> bool {
        let config = &self.app.config;
        let is_usable = |name: &String| config.server(name).is_ok();
        match &self.server {
            Some(name) => is_usable(name) && config.servers.get(name).is_some_and(|server| !server.shared),
            None => config.servers.iter().all(|(name, server)| !server.is_enabled() || is_usable(name)),
        }
    }

    /// Does the daemon's work in this process. Stopping an old daemon would disturb its other clients.
    async fn replace(&self) -> anyhow::Result<()> {
        let embedded = Arc::new(Embedded::new(self.app.clone(), &self.token, self.server.as_deref())?);
        let dialled = embedded.clone();
        let dial = move || std::future::ready(Ok(dialled.open()));
        let outcome = self.bridge(Server::over_stream(NAME, dial, self.message_bytes()), None).await;
        embedded.stop().await;
        outcome
    }

    async fn bridge(&self, server: Arc<Server>, restarts: Option<Arc<Self>>) -> anyhow::Result<()> {
        let upstream = Upstream::new(server, Sharing::Direct);
        let bridge = Bridge { upstream: upstream.clone(), restarts };
        stdio::serve(Arc::new(bridge), &upstream, self.message_bytes()).await
    }

    async fn dial_patiently(self: Arc<Self>) -> Result<TokioIo<Upgraded>, String> {
        let mut first_failure = None;
        loop {
            match self.dial().await {
                Ok(stream) => return Ok(stream),
                Err(error) if first_failure.get_or_insert_with(Instant::now).elapsed() > RETRY_TIME => {
                    return Err(format!("{error:#}"));
                }
                Err(_) => tokio::time::sleep(RETRY_PAUSE).await,
            }
        }
    }

    async fn dial(&self) -> anyhow::Result<TokioIo<Upgraded>> {
        let found = self.find_or_start().await?;
        ensure!(found.takes_streams, OUTDATED);
        let local = found.secret.as_deref().zip(self.origin.as_ref());
        // Its servers would go on in another directory, unnoticed.
        ensure!(local.is_some() || self.origin.is_none(), "another user's daemon has taken its place");
        upgrade::dial(found.address, Ticket { token: &self.token, server: self.server.as_deref(), local })
            .await
    }

    /// Starts the daemon again at its address if it has stopped, unless another client has.
    async fn find_or_start(&self) -> anyhow::Result<Found> {
        let app = self.app.clone();
        let earlier = Some(self.address);
        tokio::task::spawn_blocking(move || startup::find_or_start(&app, earlier)).await?
    }

    fn message_bytes(&self) -> usize {
        self.app.config.limits.message_bytes
    }
}

struct Bridge {
    upstream: Arc<Upstream>,
    /// Set if the transport does not start the daemon by itself.
    restarts: Option<Arc<Daemon>>,
}

#[async_trait]
impl Handler for Bridge {
    async fn respond(&self, request: Message, requester: &Requester) -> Option<Message> {
        let Some(daemon) = &self.restarts else {
            return self.upstream.reply_to(request, &requester.caller).await;
        };
        match self.upstream.request(request.clone(), &requester.caller).await {
            Ok(reply) => Some(reply),
            // The daemon never saw the request, so it is safe to send again.
            Err(Failure::Unavailable(_)) => {
                if let Err(error) = daemon.find_or_start().await {
                    tracing::warn!("{error:#}");
                }
                Box::pin(self.upstream.reply_to(request, &requester.caller)).await
            }
            Err(failure) => self.upstream.explain(&failure, request.id()),
        }
    }

    async fn notify(&self, notification: Message) {
        self.upstream.notify(notification).await;
    }
}
