//! The `section` parameter, with which a call is repeated for a part of its result.

use std::ops::ControlFlow;

use foldout_mcp::Message;
use foldout_mcp::json::{self, Object};
use foldout_stages::Error;

use super::call::Call;
use super::catalog::{SectionOwner, ToolFacts};
use super::content::tool_result;
use super::context::Context;
use super::policy;
use super::relay::Requester;
use super::schema::{SECTION, SPARE_SECTION};
use crate::folder::{Answer, Request};
use crate::platform::runtime::offload;
use crate::tools::arguments;

/// Whether `call` has an argument that may be our parameter.
pub fn is_named_in(call: &Call) -> bool {
    let arguments = call.arguments();
    [SECTION, SPARE_SECTION].iter().any(|name| json::find(arguments, &[name]).is_some())
}

/// Takes our parameter out of `call`. Breaks if the tool is then not to be run: with the reply, or with
/// none if the client has gone.
pub async fn apply(
    context: &Context,
    call: &mut Call,
    requester: &Requester,
) -> ControlFlow<Option<Message>> {
    if policy::for_tool(context, &call.tool, &call.asked).await.is_none() {
        return ControlFlow::Continue(());
    }
    let facts = context.session.catalog.get(&call.tool.listed).unwrap_or_default();
    take_parameter(context, call, facts);
    if call.section.is_none() {
        return ControlFlow::Continue(());
    }
    let Some(stored) = requester.unless_gone(read_latest(context, call)).await else {
        return ControlFlow::Break(None);
    };
    let answer = match stored {
        Some(answer) => answer,
        None if facts.is_read_only => return ControlFlow::Continue(()),
        None => not_run(context, call, facts),
    };
    ControlFlow::Break(Some(call.asked.answer(&tool_result(&answer))))
}

fn take_parameter(context: &Context, call: &mut Call, facts: ToolFacts) {
    let Some(mut arguments) = call.asked.find(&["arguments"]).and_then(Object::parse) else { return };
    let mut values = Vec::new();
    if !facts.has_spare_section {
        values.extend(arguments.remove(SPARE_SECTION));
    }
    let is_section_ours = match facts.section {
        SectionOwner::Foldout => true,
        SectionOwner::Tool => false,
        // The same call without it has been folded, so the agent is following that outline.
        SectionOwner::Unlisted => {
            let key = call.key_with(&json::without(&arguments.to_json(), &[SECTION]));
            context.session.latest.get(&key).is_some()
        }
    };
    if is_section_ours {
        values.extend(arguments.remove(SECTION));
    }
    call.section = values.iter().find_map(|value| arguments::as_text(&serde_json::from_str(value).ok()?));
    call.asked = call.asked.with(&["arguments"], &arguments.to_json());
}

/// The section of the latest result of `call`, unless none is stored.
async fn read_latest(context: &Context, call: &Call) -> Option<Answer> {
    let handle = context.session.latest.get(&call.key())?;
    let folder = context.folder();
    let reader = context.reader(&call.asked);
    let request = Request { section: call.section.clone(), ..Request::default() };
    match offload(async move { folder.read(&reader, &handle, &request).await }).await {
        Ok(Ok(reply)) => Some(reply.into()),
        Ok(Err(Error::UnknownResult(_))) => None,
        Ok(Err(problem)) => Some(error(context, call, &problem.to_string())),
        Err(problem) => Some(error(context, call, &format!("{problem:#}"))),
    }
}

fn not_run(context: &Context, call: &Call, facts: ToolFacts) -> Answer {
    let parameter = if facts.section == SectionOwner::Tool { SPARE_SECTION } else { SECTION };
    let advice = format!(
        "No result of this call is stored, and the tool was not run, since it may change things. \
        Call it without `{parameter}` to run it."
    );
    error(context, call, &advice)
}

fn error(context: &Context, call: &Call, text: &str) -> Answer {
    context.folder().error(&context.reader(&call.asked), text)
}
