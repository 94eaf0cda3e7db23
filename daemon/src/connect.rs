//! Bridges a client on stdio to the daemon, which does the folding.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::anyhow;
use async_trait::async_trait;
use foldout_mcp::{Endpoint, Failure, Message, Remote, Server, Sharing, Upstream};
use url::Url;

use crate::app::App;
use crate::config::ServerConfig;
use crate::http::{access, address};
use crate::proxy::{Handler, Requester};
use crate::{servers, stdio};

/// Relays to the daemon's `server`, or to all of its servers merged, until the client goes.
pub async fn run(app: Arc<App>, server: Option<&str>) -> anyhow::Result<()> {
    let token = access::client_token(&app)?;
    let address = address::find_or_start(&app)?;
    let endpoint = Endpoint::Remote(remote(&app, address, server, &token)?);
    let message_bytes = app.config.limits.message_bytes;
    let daemon = Upstream::new(Server::new("daemon", Ok(endpoint), message_bytes), Sharing::Direct);
    let bridge = Bridge { app, daemon: daemon.clone(), address };
    stdio::serve(Arc::new(bridge), &daemon, message_bytes).await
}

fn remote(app: &App, address: SocketAddr, server: Option<&str>, token: &str) -> anyhow::Result<Remote> {
    let mut url = Url::parse(&format!("http://{address}/mcp"))?;
    url.path_segments_mut().map_err(|()| anyhow!("the daemon's address is no URL"))?.extend(server);
    let config = ServerConfig {
        url: Some(url.into()),
        headers: [("Authorization".to_owned(), format!("Bearer {token}"))].into(),
        ..ServerConfig::default()
    };
    let mut remote = servers::remote(&app.paths, &config, "")?;
    remote.login_hint = "it does not know this token; set FOLDOUT_TOKEN to one that it does".to_owned();
    Ok(remote)
}

struct Bridge {
    app: Arc<App>,
    daemon: Arc<Upstream>,
    address: SocketAddr,
}

impl Bridge {
    /// Starts the daemon again at its address, unless another client has.
    async fn restart_daemon(&self) {
        let app = self.app.clone();
        let earlier = Some(self.address);
        let started = tokio::task::spawn_blocking(move || address::find_or_start_at(&app, earlier)).await;
        if let Ok(Err(error)) = started {
            tracing::warn!("{error:#}");
        }
    }
}

#[async_trait]
impl Handler for Bridge {
    async fn respond(&self, request: Message, requester: &Requester) -> Option<Message> {
        match self.daemon.request(request.clone(), &requester.caller).await {
            Ok(reply) => Some(reply),
            // The daemon never saw the request, so it is safe to send again.
            Err(Failure::Unavailable(_)) => {
                self.restart_daemon().await;
                Box::pin(self.daemon.reply_to(request, &requester.caller)).await
            }
            Err(failure) => self.daemon.explain(&failure, request.id()),
        }
    }

    async fn notify(&self, notification: Message) {
        self.daemon.notify(notification).await;
    }
}
