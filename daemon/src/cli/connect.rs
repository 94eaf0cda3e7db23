//! `foldout connect`.

use std::sync::Arc;

use anyhow::anyhow;
use foldout_mcp::{Endpoint, Server, Sharing, Upstream};

use crate::app::App;
use crate::config::{ServerConfig, suggest};
use crate::http::{access, address};
use crate::proxy::{self, Backend};

#[derive(clap::Args)]
pub struct Args {
    /// A name under `servers` in the config [default: all of them, merged]
    server: Option<String>,
}

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    if let Some(name) = args.server.as_ref().filter(|name| !app.config.servers.contains_key(*name)) {
        let hint = suggest(name, app.config.servers.keys().map(String::as_str));
        return Err(anyhow!("there is no server `{name}` in {}{hint}", app.paths.config.display()));
    }
    let token = access::client_token(&app)?;
    let address = address::find_or_start(&app)?;
    let mut url = url::Url::parse(&format!("http://{address}/mcp"))?;
    url.path_segments_mut().map_err(|()| anyhow!("the daemon's address is no URL"))?.extend(&args.server);
    let daemon = ServerConfig {
        url: Some(url.into()),
        headers: [("Authorization".to_owned(), format!("Bearer {token}"))].into(),
        ..ServerConfig::default()
    };
    let mut remote = proxy::remote(&app.paths, &daemon, "")?;
    remote.login_hint = "it does not know this token; set FOLDOUT_TOKEN to one that it does".to_owned();
    let server = Server::new("daemon", Ok(Endpoint::Remote(remote)), app.config.limits.message_bytes);
    proxy::serve_stdio(app, Upstream::new(server, Sharing::Direct), |daemon| Backend::Daemon(daemon, address))
        .await
}
