//! Calls to foldout's own tools.

use std::sync::Arc;

use anyhow::{Context, bail};
use async_trait::async_trait;
use foldout_mcp::{Caller, Kind, Message, json};
use foldout_stages::{Error, Query};
use serde_json::{Value, json};

use super::{Backend, Generation, Session, lock};
use crate::app::App;
use crate::platform::runtime::offload;
use crate::tools::read::READ_SECTION;
use crate::tools::{CallContext, SessionAccess, ToolReply, Toolset, ToolsetName};

/// Goes before the name of a tool of ours where a server has taken that name.
pub const PREFIX: &str = "foldout_";

#[derive(Clone)]
pub struct OwnTool {
    pub name: String,
    pub description: String,
    definition: String,
    toolset: Arc<dyn Toolset>,
}

impl OwnTool {
    pub fn all_of(toolset: ToolsetName, app: &Arc<App>) -> Vec<Self> {
        let toolset = toolset.build(app);
        let describe = |tool: Value| {
            let text = |key: &str| tool[key].as_str().unwrap_or_default().to_owned();
            Self {
                name: text("name"),
                description: text("description"),
                definition: tool.to_string(),
                toolset: toolset.clone(),
            }
        };
        toolset.tools().into_iter().map(describe).collect()
    }

    pub fn definition(&self, is_name_taken: bool) -> String {
        match is_name_taken {
            true => json::with(&self.definition, &["name"], &json::quote(&format!("{PREFIX}{}", self.name))),
            false => self.definition.clone(),
        }
    }

    /// Runs the tool, and folds its reply if that is too long.
    async fn run(self, arguments: String, context: CallContext) -> anyhow::Result<ToolReply> {
        if self.name == READ_SECTION {
            return self.toolset.call(&self.name, &arguments, &context).await;
        }
        let CallContext { app, owner, reply_limit, journal, .. } = &context;
        journal.flush(app).await;
        let mut reply = self.toolset.call(&self.name, &arguments, &context).await?;
        if reply.text.len() > *reply_limit && !reply.never_fold && app.engine.folds(&app.config.model)? {
            let handle = app.engine.put(owner, reply.text, Vec::new(), &app.config.model).await?;
            let query = Query { reply_limit: Some(*reply_limit), ..Query::default() };
            reply.text = app.engine.read(owner, &handle, &query).await?.to_string();
        }
        Ok(reply)
    }
}

impl Session {
    pub(super) fn toolsets<'a>(&self, app: &'a App) -> &'a [ToolsetName] {
        let usual =
            if matches!(self.backend, Backend::Merged(_)) { ToolsetName::ALL } else { &[ToolsetName::Read] };
        app.config.toolsets.as_deref().unwrap_or(usual)
    }

    pub(super) fn own_tools<'a>(
        &self,
        generation: &'a Generation,
    ) -> impl Iterator<Item = &'a OwnTool> + use<'a> {
        let wanted = self.toolsets(&generation.app);
        ToolsetName::ALL
            .iter()
            .filter(|name| wanted.contains(name))
            .flat_map(|&name| generation.tools_of(name))
    }

    /// The tool of ours that `request` calls as `name`, unless a server has that name.
    pub(super) async fn own_tool<'a>(
        &self,
        generation: &'a Generation,
        name: &str,
        request: &Message,
    ) -> Option<&'a OwnTool> {
        let plain_name = name.strip_prefix(PREFIX).unwrap_or(name);
        let tool = self.own_tools(generation).find(|tool| tool.name == plain_name)?;
        // A stored result must be readable while its server is down.
        let is_surely_ours = matches!(self.backend, Backend::Merged(_))
            || (plain_name == READ_SECTION && request.find(&["arguments", "result"]).is_some());
        if !is_surely_ours && !lock(&self.catalog).is_complete {
            self.load_catalog(generation, request).await;
        }
        (!self.is_taken(name)).then_some(tool)
    }

    pub(super) async fn call_own(
        self: &Arc<Self>,
        app: &Arc<App>,
        tool: &OwnTool,
        request: Message,
        caller: &Caller,
    ) -> Option<Message> {
        let arguments = request.find(&["arguments"]).filter(|arguments| *arguments != "null").unwrap_or("{}");
        let work = offload(tool.clone().run(arguments.to_owned(), self.context(app, &request, caller)));
        let outcome = tokio::select! {
            outcome = work => outcome.flatten(),
            () = caller.cancelled() => return None,
        };
        let is_unknown =
            |error: &anyhow::Error| matches!(error.downcast_ref(), Some(Error::UnknownResult(_)));
        let is_listed_behind =
            || lock(&self.catalog).tools.get(&tool.name).is_some_and(|facts| facts.is_ours);
        if outcome.as_ref().is_err_and(is_unknown) && is_listed_behind() {
            return self.backend.reply_to(app, request, caller).await;
        }
        Some(request.answer(&tool_result(outcome.unwrap_or_else(|error| tool_error(&format!("{error:#}"))))))
    }

    pub(super) fn context(
        self: &Arc<Self>,
        app: &Arc<App>,
        request: &Message,
        caller: &Caller,
    ) -> CallContext {
        let access = Access {
            session: self.clone(),
            app: app.clone(),
            relay: tokio::runtime::Handle::current(),
            origin: request.sibling("tools/call", "{}"),
            progress_token: request.find(&["_meta", "progressToken"]).map(str::to_owned),
            caller: caller.clone(),
        };
        CallContext {
            app: app.clone(),
            owner: self.owner.clone(),
            context_id: self.context_id.clone(),
            reply_limit: self.reply_limit(app, request),
            journal: self.hub.journal.clone(),
            session: Arc::new(access),
        }
    }
}

/// A tool error. It may quote what the agent sent, so it is cut to a bearable length.
pub fn tool_error(text: &str) -> ToolReply {
    ToolReply {
        text: foldout_detectors::clip(text, 4000).into_owned(),
        is_error: true,
        ..ToolReply::default()
    }
}

/// `reply` as the result of `tools/call`.
pub fn tool_result(reply: ToolReply) -> String {
    let mut content = vec![json!({"type": "text", "text": reply.text})];
    content.extend(reply.image.map(|(mime, data)| json!({"type": "image", "mimeType": mime, "data": data})));
    let result = if reply.is_error {
        json!({"content": content, "isError": true})
    } else {
        json!({"content": content})
    };
    result.to_string()
}

#[derive(Clone)]
struct Access {
    session: Arc<Session>,
    app: Arc<App>,
    /// Servers are spoken to from the relay's thread only.
    relay: tokio::runtime::Handle,
    /// A request that carries the caller's era and trace.
    origin: Message,
    progress_token: Option<String>,
    caller: Caller,
}

impl Access {
    async fn on_relay<T: Send + 'static>(
        &self,
        work: impl Future<Output = anyhow::Result<T>> + Send + 'static,
    ) -> anyhow::Result<T> {
        tokio_util::task::AbortOnDropHandle::new(self.relay.spawn(work)).await?
    }

    async fn call(self, tool: String, arguments: String) -> anyhow::Result<String> {
        let explain = |error: &Message| error.find_text(&["message"]).unwrap_or_default().into_owned();
        let target = self.session.backend.tool(&self.app, &tool, &self.origin).await;
        let target = target.map_err(|error| anyhow::Error::msg(explain(&error)))?;
        let request =
            self.origin.with(&["name"], &json::quote(&target.name)).with(&["arguments"], &arguments);
        let reply =
            target.upstream.reply_to(request, &self.caller).await.context("the call was cancelled")?;
        if reply.kind() == Kind::Error {
            bail!("`{tool}` failed: {}", explain(&reply));
        }
        if reply.find_text(&["resultType"]).is_some_and(|kind| kind != "complete") {
            bail!("`{tool}` needs more from the client than one call; call it directly");
        }
        Ok(reply.body().to_owned())
    }
}

#[async_trait]
impl SessionAccess for Access {
    fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        let Some(token) = &self.progress_token else { return };
        let mut params = json!({"progress": done, "message": message});
        if let Some(total) = total {
            params["total"] = json!(total);
        }
        let notice = Message::notification("notifications/progress", &params.to_string())
            .with(&["progressToken"], token);
        self.caller.outlet().try_send(notice).ok();
    }

    async fn upstream_tools(&self) -> anyhow::Result<Vec<Value>> {
        let access = self.clone();
        let tools = self
            .on_relay(async move { access.session.backend.tools(&access.app, &access.origin).await })
            .await?;
        Ok(tools.iter().filter_map(|tool| serde_json::from_str(tool).ok()).collect())
    }

    async fn call_upstream(&self, tool: &str, arguments: &str) -> anyhow::Result<String> {
        self.on_relay(self.clone().call(tool.to_owned(), arguments.to_owned())).await
    }
}
