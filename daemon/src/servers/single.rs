//! One server, to which every method is passed on.

use std::sync::Arc;

use anyhow::Context;
use async_trait::async_trait;
use foldout_mcp::{Caller, Kind, Message, Upstream, code};

use super::attachment::Attachment;
use super::backend::{Backend, Target};
use super::connections::{Connections, refuse_probe};
use super::list::{List, TOOLS};
use super::origin::Origin;
use crate::app::App;
use crate::config::Toolset;

const GONE: &str = "the config no longer has this server";

pub enum Single {
    /// The server of `foldout wrap`.
    Wrapped(Arc<Upstream>),
    /// The daemon's server of this name, which a reload may replace or remove.
    Pooled(Connections, String),
}

impl Single {
    async fn forward(&self, request: Message, caller: &Caller) -> Option<Message> {
        if let Self::Pooled(Connections::Attached(attachment), name) = self
            && matches!(request.method(), "initialize" | "server/discover")
        {
            return Box::pin(shake_hands(attachment, name, request, caller)).await;
        }
        match self.only_server() {
            Some(upstream) => upstream.reply_to(request, caller).await,
            None => Some(gone(&request)),
        }
    }
}

#[async_trait]
impl Backend for Single {
    fn default_toolsets(&self) -> &'static [Toolset] {
        &[Toolset::Read]
    }

    fn keeps_tool_names(&self) -> bool {
        true
    }

    fn only_server(&self) -> Option<Arc<Upstream>> {
        match self {
            Self::Wrapped(upstream) => Some(upstream.clone()),
            Self::Pooled(connections, name) => connections.get(name),
        }
    }

    fn origin(&self) -> Option<&Origin> {
        match self {
            Self::Wrapped(_) => None,
            Self::Pooled(connections, _) => connections.origin(),
        }
    }

    async fn tool(&self, _app: &App, name: &str, request: &Message) -> Result<Target, Box<Message>> {
        let upstream = self.only_server().ok_or_else(|| Box::new(gone(request)))?;
        Ok(Target { upstream, name: name.to_owned() })
    }

    async fn tools(&self, _app: &App, request: &Message) -> anyhow::Result<Vec<String>> {
        let upstream = self.only_server().context(GONE)?;
        TOOLS.fetch_all(&upstream, request.sibling(TOOLS.method, "{}")).await
    }

    async fn server_of(&self, _app: &App, _request: &Message) -> Option<Arc<Upstream>> {
        self.only_server()
    }

    async fn reply_to(&self, _app: &App, request: Message, caller: &Caller) -> Option<Message> {
        self.forward(request, caller).await
    }

    async fn reply_about_task(
        &self,
        request: Message,
        _began_on: Option<Arc<Upstream>>,
        caller: &Caller,
    ) -> Option<Message> {
        self.forward(request, caller).await
    }

    async fn notify(&self, notification: Message) {
        if let Some(upstream) = self.only_server() {
            upstream.notify(notification).await;
        }
    }

    fn reconfigure(&self) -> &'static [List] {
        if let Self::Pooled(connections, _) = self {
            connections.prune();
        }
        &[TOOLS]
    }
}

/// Passes on a handshake, by which a client that stays connected learns its server's own era.
async fn shake_hands(
    attachment: &Attachment,
    name: &str,
    request: Message,
    caller: &Caller,
) -> Option<Message> {
    let Some(held) = attachment.get(name) else { return Some(gone(&request)) };
    let is_probe = request.method() == "server/discover";
    // A shared connection would answer in any era.
    if is_probe && held.is_shared && !held.upstream.is_stateless(&request).await {
        return Some(refuse_probe(&request));
    }
    let reply = held.upstream.reply_to(request.clone(), caller).await?;
    if !is_probe && reply.kind() == Kind::Result {
        attachment.begin_session(&request);
    }
    Some(reply)
}

fn gone(request: &Message) -> Message {
    Message::error(request.id(), code::INTERNAL_ERROR, &format!("foldout: {GONE}"))
}
