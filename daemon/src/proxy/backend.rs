//! What stands behind a session: one server, or all of them merged.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, bail};
use foldout_mcp::{Caller, Failure, Kind, Message, Server, Sharing, Upstream, code, json};
use futures_util::future::join_all;

use super::{Members, Merged, endpoint};
use crate::app::App;
use crate::http::address;

/// A list with more pages than this is taken to be endless.
const MOST_PAGES: usize = 1000;

pub enum Backend {
    /// The server of `foldout wrap`.
    Wrapped(Arc<Upstream>),
    /// The daemon, for `foldout connect`. It does the folding.
    Daemon(Arc<Upstream>, SocketAddr),
    /// The daemon's server of this name.
    One(Members, String),
    Merged(Merged),
}

/// A tool, as its own server knows it.
#[derive(Clone)]
pub struct Target {
    pub upstream: Arc<Upstream>,
    pub name: String,
}

impl Backend {
    /// The only server, or the error reply to `request` if it has left the config.
    fn single(&self, request: &Message) -> Result<Arc<Upstream>, Box<Message>> {
        let gone = || {
            Message::error(
                request.id(),
                code::INTERNAL_ERROR,
                "foldout: the config no longer has this server",
            )
        };
        self.only_server().ok_or_else(|| Box::new(gone()))
    }

    pub fn only_server(&self) -> Option<Arc<Upstream>> {
        match self {
            Self::Wrapped(upstream) | Self::Daemon(upstream, _) => Some(upstream.clone()),
            Self::One(members, name) => members.get(name),
            Self::Merged(_) => None,
        }
    }

    /// The tool that the client calls `name` in `request`, or the error reply.
    pub async fn tool(&self, app: &App, name: &str, request: &Message) -> Result<Target, Box<Message>> {
        match self {
            Self::Merged(merged) => Box::pin(merged.tool(app, name, request)).await,
            _ => Ok(Target { upstream: self.single(request)?, name: name.to_owned() }),
        }
    }

    /// The reply to any request but `tools/call`; `None` if it was cancelled.
    pub async fn reply_to(&self, app: &App, request: Message, caller: &Caller) -> Option<Message> {
        if let Self::Merged(merged) = self {
            return Box::pin(merged.reply_to(app, request, caller)).await;
        }
        match self.single(&request) {
            Ok(upstream) => upstream.reply_to(request, caller).await,
            Err(error) => Some(*error),
        }
    }

    pub async fn notify(&self, notification: Message) {
        let upstreams = match self {
            Self::Merged(merged) => merged.members.all(),
            _ => self.only_server().into_iter().collect(),
        };
        join_all(upstreams.iter().map(|upstream| upstream.notify(notification.clone()))).await;
    }

    /// The definitions of all tools, asked for on behalf of the client of `request`.
    pub async fn tools(&self, app: &App, request: &Message) -> anyhow::Result<Vec<String>> {
        match self {
            Self::Merged(merged) => Ok(merged.tools(app, request).await),
            _ => {
                let upstream = self.only_server().context("the config no longer has this server")?;
                list_all(&upstream, request.sibling("tools/list", "{}"), "tools").await
            }
        }
    }

    /// Lets go of the servers that have left the config.
    pub fn prune(&self) {
        if let Self::One(members, _) | Self::Merged(Merged { members, .. }) = self {
            members.prune();
        }
    }
}

/// The items under `key` on every page of a list. A server without such a list has none.
pub async fn list_all(upstream: &Upstream, mut request: Message, key: &str) -> anyhow::Result<Vec<String>> {
    let mut items = Vec::new();
    for _ in 0..MOST_PAGES {
        let page = upstream.request(request.clone(), &Caller::nobody()).await?;
        if page.kind() == Kind::Error && page.error_code() != Some(code::METHOD_NOT_FOUND) {
            bail!("{} failed: {}", request.method(), page.find_text(&["message"]).unwrap_or_default());
        }
        items.extend(page.find(&[key]).and_then(json::items).into_iter().flatten().map(str::to_owned));
        let is_new =
            |cursor: &&str| !matches!(*cursor, "null" | r#""""#) && request.find(&["cursor"]) != Some(cursor);
        match page.find(&["nextCursor"]).filter(is_new) {
            Some(cursor) => request = request.with(&["cursor"], cursor),
            None => break,
        }
    }
    Ok(items)
}

/// Starts the configured server of this name, counts its tools, and stops it.
pub async fn probe(app: &App, name: &str) -> anyhow::Result<usize> {
    let server = Server::new(name, Ok(endpoint(app, name)?), app.config.limits.message_bytes);
    let upstream = Upstream::new(server, Sharing::Dedicated);
    let tools = list_all(&upstream, Message::request("tools/list", "{}"), "tools").await;
    upstream.stop().await;
    Ok(tools?.len())
}

/// Passes `request` to the daemon, which is started again if it has gone.
pub async fn ask_daemon(
    app: &Arc<App>,
    daemon: &Upstream,
    known_at: SocketAddr,
    request: Message,
    caller: &Caller,
) -> Option<Message> {
    match daemon.request(request.clone(), caller).await {
        Ok(reply) => Some(reply),
        Err(Failure::Unavailable(_)) => {
            let app = app.clone();
            if let Ok(Err(error)) =
                tokio::task::spawn_blocking(move || address::find_or_start_at(&app, Some(known_at))).await
            {
                tracing::warn!("{error:#}");
            }
            daemon.reply_to(request, caller).await
        }
        Err(failure) => daemon.explain(&failure, request.id()),
    }
}
