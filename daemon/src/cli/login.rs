//! `foldout login`.

use std::convert::Infallible;
use std::process::Stdio;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use foldout_mcp::{Endpoint, Login, LoginOptions};
use http::{Request, Response, StatusCode};
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::time::timeout;
use url::Url;

use crate::app::App;
use crate::{platform, servers};

const CALLBACK: &str = "/callback";
/// How long the user has to log in.
const BROWSER_TIME: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Args {
    /// A name under `servers` in the config, or the URL given to `wrap --url`
    server: String,
    /// A scope to ask for [default: those that the server asks for]
    #[arg(long)]
    scope: Vec<String>,
    /// A client that you registered yourself, for a server that does not register clients
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// That client's secret
    #[arg(
        long,
        requires = "client_id",
        env = "FOLDOUT_CLIENT_SECRET",
        hide_env_values = true,
        value_name = "SECRET"
    )]
    client_secret: Option<String>,
    /// The https URL of a client ID metadata document that you host, in place of registering
    #[arg(long, value_name = "URL", conflicts_with = "client_id")]
    client_metadata_url: Option<String>,
    /// The port in the redirect URI, http://127.0.0.1:PORT/callback [default: any free one]
    #[arg(long)]
    port: Option<u16>,
    /// Accept an authorization server that has a private address
    #[arg(long)]
    private_issuer: bool,
    /// Print the login page's address, and open no browser
    #[arg(long)]
    no_browser: bool,
}

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    let url = server_url(&app, &args.server)?;
    let listener = TcpListener::bind(("127.0.0.1", args.port.unwrap_or(0))).await;
    let listener = listener.context("cannot listen for the browser's return")?;
    let redirect: Url = format!("http://{}{CALLBACK}", listener.local_addr()?).parse()?;
    let options = LoginOptions {
        redirect_uri: redirect.to_string(),
        client_id: args.client_id,
        client_secret: args.client_secret,
        scopes: args.scope,
        private_issuer: args.private_issuer,
    };
    let document = args.client_metadata_url.as_deref();
    let login = Login::start_with_document(&url, options, document).await;
    let login = login.map_err(|error| anyhow!("cannot begin the login: {error}"))?;
    if document.is_some() && !login.uses_document() {
        eprintln!(
            "The server takes no client ID metadata documents, so foldout registered a client with it."
        );
    }
    eprintln!("Log in at this address:");
    super::output::print(login.page.as_str())?;
    if !args.no_browser {
        let mut browser = tokio::process::Command::from(platform::browser(login.page.as_str()));
        browser.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
    }
    let target =
        timeout(BROWSER_TIME, browser_return(listener)).await.context("the browser did not come back")??;
    let file = servers::credentials_file(&app.paths, &url);
    platform::create_private_directory(file.parent().unwrap_or(&app.paths.state))?;
    login
        .finish(&redirect.join(&target)?, &file)
        .await
        .map_err(|error| anyhow!("the login failed: {error}"))?;
    eprintln!("Logged in. foldout keeps the token fresh from now on.");
    Ok(())
}

fn server_url(app: &App, server: &str) -> anyhow::Result<Url> {
    if server.contains("://") {
        return Url::parse(&crate::config::expand_value(server)?).context("the URL is not valid");
    }
    match servers::endpoint(app, server)? {
        Endpoint::Remote(remote) => Ok(remote.url),
        Endpoint::Program(_) => {
            bail!("`{server}` is a local program; only a server with a `url` has a login")
        }
    }
}

/// The path and query that the browser comes back to. It may open other connections, and ask for an icon.
async fn browser_return(listener: TcpListener) -> anyhow::Result<String> {
    let (sender, mut returns) = mpsc::channel(1);
    loop {
        let (stream, _) = tokio::select! {
            Some(target) = returns.recv() => return Ok(target),
            connection = listener.accept() => connection?,
        };
        tokio::spawn(answer_browser(stream, sender.clone()));
    }
}

/// Answers one request. If it is the callback, its path and query go to `returns` once the page is sent.
async fn answer_browser(stream: TcpStream, returns: mpsc::Sender<String>) {
    let callback = OnceLock::new();
    let service = hyper::service::service_fn(|request: Request<_>| {
        let mut response = Response::new("You can close this page and go back to the terminal.".to_owned());
        match request.uri().path_and_query().filter(|target| target.path() == CALLBACK) {
            Some(target) => _ = callback.set(target.to_string()),
            None => *response.status_mut() = StatusCode::NOT_FOUND,
        }
        std::future::ready(Ok::<_, Infallible>(response))
    });
    http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service).await.ok();
    if let Some(target) = callback.into_inner() {
        returns.send(target).await.ok();
    }
}
