//! The tool list, as the client is to see it.

use foldout_mcp::json::{self, Object};
use foldout_mcp::{Caller, Kind, Message, code};
use futures_util::future::join_all;

use super::call::ToolName;
use super::context::Context;
use super::{policy, schema};
use crate::config::Config;
use crate::journal::{Event, ToolsListed};

/// Whether the client needs our tools even from a server that has none.
pub fn is_always_needed(config: &Config) -> bool {
    config.fold_resources || config.fold_prompts
}

/// Answers `tools/list`.
pub async fn respond(context: &Context, request: Message, caller: &Caller) -> Option<Message> {
    let Context { session, app } = context;
    let mut page = session.backend.reply_to(app, request.clone(), caller).await?;
    if page.error_code() == Some(code::METHOD_NOT_FOUND) && is_always_needed(&app.config) {
        page = request.answer(r#"{"tools":[]}"#);
    }
    let listed = page.find(&["tools"]).and_then(json::items);
    let Some(listed) = listed.filter(|_| page.kind() == Kind::Result) else { return Some(page) };

    let own_tools = context.own_tools();
    session.catalog.learn(&listed, &app.config, &own_tools);
    let is_first_page = session.catalog.is_first_page(request.find_text(&["cursor"]).as_deref());
    session.catalog.note_next_cursor(page.find_text(&["nextCursor"]).as_deref());
    let servers_bytes: usize = listed.iter().map(|definition| bytes_for_model(definition)).sum();
    let adapted = join_all(listed.into_iter().map(|definition| adapt(context, definition, &request))).await;
    let mut definitions: Vec<_> = adapted.into_iter().flatten().collect();
    // Ours go on the first page, since some clients read no other.
    if is_first_page {
        for tool in own_tools {
            definitions.push(tool.definition(&session.catalog.listed_name(tool.name())).to_string());
        }
    }
    let bytes: usize = definitions.iter().map(|definition| bytes_for_model(definition)).sum();
    record(context, bytes.saturating_sub(servers_bytes));
    Some(page.with(&["tools"], &json::array(definitions)))
}

/// An output schema is for the client and not its model, so taking it out saves no tokens.
fn bytes_for_model(definition: &str) -> usize {
    let Some(mut tool) = Object::parse(definition) else { return definition.len() };
    tool.remove("outputSchema");
    tool.to_json().len()
}

/// The definition that the client is to see for a server's tool, if any.
async fn adapt(context: &Context, definition: &str, request: &Message) -> Option<String> {
    let Some(mut tool) = Object::parse(definition) else { return Some(definition.to_owned()) };
    let Some(name) = json::find_text(definition, &["name"]) else { return Some(definition.to_owned()) };
    if context.session.catalog.is_ours_behind(&name) {
        return None;
    }
    let config = &context.app.config;
    let Ok(target) = context.session.backend.tool(&context.app, &name, request).await else {
        return Some(definition.to_owned());
    };
    let name = ToolName::new(name.into_owned(), &target);
    if config.is_hidden(&name.server, &name.own) {
        return None;
    }
    if policy::for_tool(context, &name, request).await.is_none() {
        return Some(definition.to_owned());
    }
    // Strict clients would refuse a folded result, which lacks what this promises. Scripts are written by it.
    if context.quirks(request).scripts.is_none() {
        tool.remove("outputSchema");
    }
    if let Some(extended) = schema::extended(schema::of_tool(definition), config) {
        tool.set("inputSchema", extended);
    }
    Some(tool.to_json())
}

fn record(context: &Context, added_bytes: usize) {
    let Context { session, app } = context;
    let server = session.backend.only_server().map(|upstream| context.server_label(&upstream.server().name));
    let listed =
        ToolsListed { owner: session.owner.clone(), server: server.unwrap_or_default(), added_bytes };
    session.journal.push(app, Event::Tools(listed));
}
