//! Which results may be folded. Each function gives the proxy model, or `None` for what is left as it is.
//!
//! Whether a text then does fold, by its length and content, is for the folder to say.

use foldout_mcp::{Kind, Message};

use super::call::{Call, ToolName};
use super::context::Context;
use crate::config::{FoldMode, Toolset};

/// For the results of `tool`, as far as the config goes.
pub fn configured_model<'a>(context: &'a Context, tool: &ToolName) -> Option<&'a str> {
    folding(context, context.app.config.model_for(&tool.server, &tool.own))
}

/// For the results of `tool` in general. `request` is any from the client.
pub async fn for_tool<'a>(context: &'a Context, tool: &ToolName, request: &Message) -> Option<&'a str> {
    let model = configured_model(context, tool)?;
    let has_ui = context.tool_facts(&tool.listed, request).await.is_some_and(|facts| facts.has_ui);
    (!has_ui).then_some(model)
}

/// For the result of `call` that `message` carries.
pub async fn for_result<'a>(context: &'a Context, call: &Call, message: &Message) -> Option<&'a str> {
    let mut limit = context.reply_limits(&call.asked, Some(&call.tool)).usual;
    if call.asks_for_part() {
        limit = limit.min(context.app.config.max_outline_bytes);
    }
    if !is_candidate(&call.asked, message, limit) || (must_ask(context, call) && !call.asks_for_part()) {
        return None;
    }
    for_tool(context, &call.tool, &call.asked).await
}

/// For `reply`, which carries the resource or prompt that `request` asked for.
pub async fn for_resource_or_prompt<'a>(
    context: &'a Context,
    request: &Message,
    reply: &Message,
) -> Option<&'a str> {
    let config = &context.app.config;
    // An application draws a `ui:` resource; no model reads it.
    let is_page = request.find_text(&["uri"]).is_some_and(|uri| uri.starts_with("ui://"));
    let limit = context.reply_limits(request, None).usual;
    if is_page || !has_reader(context) || !is_candidate(request, reply, limit) {
        return None;
    }
    let upstream = context.session.backend.server_of(&context.app, request).await;
    let server = upstream.and_then(|upstream| config.servers.get(&upstream.server().name));
    folding(context, server.and_then(|server| server.model.as_deref()).unwrap_or(&config.model))
}

/// For the replies of foldout's own tools.
pub fn for_own_tool<'a>(context: &'a Context, request: &Message) -> Option<&'a str> {
    if !has_reader(context) || opts_out(request) || context.quirks(request).may_be_script(request) {
        return None;
    }
    folding(context, &context.app.config.model)
}

/// Whether `read_section` is listed. Without it, only a tool that has `section` can be read further.
fn has_reader(context: &Context) -> bool {
    context.has_toolset(Toolset::Read)
}

/// Whether the result of `call` is folded only if it has `find` or `section`.
fn must_ask(context: &Context, call: &Call) -> bool {
    context.app.config.fold_mode_for(&call.tool.server, &call.tool.own) == FoldMode::Asked
        || context.quirks(&call.asked).may_be_script(&call.asked)
}

/// A text is no longer than the JSON that holds it, so a short message needs no closer look.
fn is_candidate(request: &Message, message: &Message, limit: usize) -> bool {
    message.body().len() > limit && message.kind() != Kind::Error && !opts_out(request)
}

/// Whether `request` asks for its whole result.
pub fn opts_out(request: &Message) -> bool {
    request.find(&["_meta", "foldout/fold"]) == Some("false")
}

/// `model`, unless it is one that does not fold.
fn folding<'a>(context: &Context, model: &'a str) -> Option<&'a str> {
    context.app.engine.folds(model).unwrap_or(false).then_some(model)
}
