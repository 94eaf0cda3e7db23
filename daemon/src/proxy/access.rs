//! Lets a tool of foldout's, which runs on the workers, reach its client and the session's servers.

use anyhow::{Context as _, anyhow, bail};
use async_trait::async_trait;
use foldout_mcp::{Caller, Kind, Message, json};
use serde_json::json;
use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;

use super::content::{Content, Shape};
use super::context::Context;
use crate::tools::{ServerResult, SessionAccess};

#[derive(Clone)]
pub struct Access {
    context: Context,
    /// Servers are spoken to from the relay's thread only.
    relay: Handle,
    /// An empty call that carries the client's era and trace.
    template: Message,
    progress_token: Option<String>,
    caller: Caller,
}

impl Access {
    /// For the tool that `request` calls. Make it on the relay's thread.
    pub fn new(context: &Context, request: &Message, caller: &Caller) -> Self {
        Self {
            context: context.clone(),
            relay: Handle::current(),
            template: request.sibling("tools/call", "{}"),
            progress_token: request.find(&["_meta", "progressToken"]).map(str::to_owned),
            caller: caller.clone(),
        }
    }

    async fn on_relay<T: Send + 'static>(
        &self,
        work: impl Future<Output = anyhow::Result<T>> + Send + 'static,
    ) -> anyhow::Result<T> {
        AbortOnDropHandle::new(self.relay.spawn(work)).await?
    }

    async fn list(self) -> anyhow::Result<Vec<String>> {
        self.context.session.backend.tools(&self.context.app, &self.template).await
    }

    async fn send(self, tool: String, arguments: String) -> anyhow::Result<Message> {
        let target = self.context.session.backend.tool(&self.context.app, &tool, &self.template).await;
        let target = target.map_err(|error| anyhow!(error_text(&error)))?;
        let request =
            self.template.with(&["name"], &json::quote(&target.name)).with(&["arguments"], &arguments);
        target.upstream.reply_to(request, &self.caller).await.context("the call was cancelled")
    }
}

#[async_trait]
impl SessionAccess for Access {
    fn progress(&self, done: f64, message: &str) {
        let Some(token) = &self.progress_token else { return };
        let params = json!({"progress": done, "message": message});
        let notice = Message::notification("notifications/progress", &params.to_string());
        self.caller.outlet().try_send(notice.with(&["progressToken"], token)).ok();
    }

    async fn server_tools(&self) -> anyhow::Result<Vec<String>> {
        let definitions = self.on_relay(self.clone().list()).await?;
        Ok(definitions.iter().filter_map(|tool| json::find_text(tool, &["name"])).map(String::from).collect())
    }

    async fn call_server_tool(&self, tool: &str, arguments: &str) -> anyhow::Result<ServerResult> {
        let reply = self.on_relay(self.clone().send(tool.to_owned(), arguments.to_owned())).await?;
        if reply.kind() == Kind::Error {
            bail!("`{tool}` failed: {}", error_text(&reply));
        }
        if reply.find_text(&["resultType"]).is_some_and(|kind| kind != "complete") {
            bail!("`{tool}` needs more from the client than one call; call it directly");
        }
        let content = Content::parse(Shape::Tool, reply.body()).context("its result is malformed")?;
        Ok(ServerResult {
            texts: content.text(None).texts().map(str::to_owned).collect(),
            structured: content.structured().map(str::to_owned),
            is_error: content.is_error(),
        })
    }
}

fn error_text(error: &Message) -> String {
    error.find_text(&["message"]).unwrap_or_default().into_owned()
}
