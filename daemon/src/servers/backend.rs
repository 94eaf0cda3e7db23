//! What stands behind a session, whether that is one server or all of them merged.

use std::sync::Arc;

use async_trait::async_trait;
use foldout_mcp::{Caller, Message, Upstream};

use super::list::List;
use super::origin::Origin;
use crate::app::App;
use crate::config::Toolset;

/// A tool, prompt or resource, as its own server knows it.
#[derive(Clone)]
pub struct Target {
    pub upstream: Arc<Upstream>,
    pub name: String,
}

/// The servers of one session. Where a method gives no reply, the request was cancelled.
#[async_trait]
pub trait Backend: Send + Sync {
    /// The toolsets that foldout adds unless the config names others.
    fn default_toolsets(&self) -> &'static [Toolset];

    /// Whether tools are listed under their servers' own names, which may be those of foldout's tools.
    fn keeps_tool_names(&self) -> bool;

    /// The server, if there is exactly one.
    fn only_server(&self) -> Option<Arc<Upstream>>;

    /// The directory and environment of a client in another process, if it has passed them.
    fn origin(&self) -> Option<&Origin> {
        None
    }

    /// The error reply to `request`, if it cannot be served whatever its method.
    fn refusal(&self, _request: &Message) -> Option<Message> {
        None
    }

    /// The tool that the client calls `name` in `request`, or the error reply.
    async fn tool(&self, app: &App, name: &str, request: &Message) -> Result<Target, Box<Message>>;

    /// The definitions of all tools, asked for on behalf of the client of `request`.
    async fn tools(&self, app: &App, request: &Message) -> anyhow::Result<Vec<String>>;

    /// The server that has the resource or prompt which `request` asks for.
    async fn server_of(&self, app: &App, request: &Message) -> Option<Arc<Upstream>>;

    /// The reply to a request that needs nothing of foldout but to be routed.
    async fn reply_to(&self, app: &App, request: Message, caller: &Caller) -> Option<Message>;

    /// The reply to a request about a task. `began_on` is its server, if the session knows that.
    async fn reply_about_task(
        &self,
        request: Message,
        began_on: Option<Arc<Upstream>>,
        caller: &Caller,
    ) -> Option<Message>;

    async fn notify(&self, notification: Message);

    /// Lets go of the servers that have left the config, and gives the lists that may have changed.
    fn reconfigure(&self) -> &'static [List];
}
