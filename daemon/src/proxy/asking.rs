//! A call with `find` or `section`: whether its tool is run, or the reply comes from a stored result.

use std::ops::ControlFlow;

use foldout_mcp::Message;
use foldout_stages::Error;
use foldout_stages::internal::is_tied_to_result;

use super::call::Call;
use super::catalog::ToolFacts;
use super::content::tool_result;
use super::context::Context;
use super::relay::Requester;
use super::schema::SECTION;
use super::{parameters, policy};
use crate::folder::{Answer, Request};
use crate::platform::runtime::offload;

/// Takes our parameters out of `call`. Breaks if the tool is then not to be run: with the reply, or with
/// none if the client has gone.
pub async fn apply(
    context: &Context,
    call: &mut Call,
    requester: &Requester,
) -> ControlFlow<Option<Message>> {
    match requester.unless_gone(answer_without_running(context, call)).await {
        Some(None) => ControlFlow::Continue(()),
        Some(Some(answer)) => ControlFlow::Break(Some(call.asked.answer(&tool_result(&answer)))),
        None => ControlFlow::Break(None),
    }
}

/// `None` if the tool is to be run.
async fn answer_without_running(context: &Context, call: &mut Call) -> Option<Answer> {
    policy::configured_model(context, &call.tool)?;
    let Some(facts) = context.tool_facts(&call.tool.listed, &call.asked).await else {
        return refusal_of_unknown_tool(context, call);
    };
    if facts.has_ui {
        return None;
    }
    parameters::take(context, call, facts);
    let section = call.section.as_deref()?;
    // What a name stands for may have changed, and a read-only tool costs nothing but time.
    if facts.is_read_only && !is_tied_to_result(section) {
        return None;
    }
    let stored = read_latest(context, call).await;
    stored.or_else(|| (!facts.is_read_only).then(|| nothing_stored(context, call, facts)))
}

/// The section of the latest result of `call`, unless none is stored.
async fn read_latest(context: &Context, call: &Call) -> Option<Answer> {
    let latest = context.session.latest.get(&call.key())?;
    let folder = context.folder();
    let reader = context.reader_of(call);
    let request = Request { age: Some(latest.age()), ..call.request() };
    match offload(async move { folder.read(&reader, &latest.handle, &request).await }).await {
        Ok(Ok(reply)) => Some(reply.into()),
        Ok(Err(Error::UnknownResult(_))) => None,
        Ok(Err(problem)) => Some(error(context, call, &problem.to_string())),
        Err(problem) => Some(error(context, call, &format!("{problem:#}"))),
    }
}

fn nothing_stored(context: &Context, call: &Call, facts: ToolFacts) -> Answer {
    let parameter = facts.renamed_section().unwrap_or(SECTION.name);
    let advice = format!(
        "No result of this call is stored, and the tool was not run, since it may change things. \
        Call it without `{parameter}` to run it."
    );
    error(context, call, &advice)
}

/// Without the tool's definition, an argument could be ours or its own, and either guess can do harm.
fn refusal_of_unknown_tool(context: &Context, call: &Call) -> Option<Answer> {
    let parameter = parameters::first_given(call).filter(|_| !policy::opts_out(&call.asked))?;
    let advice = format!(
        "The tool was not run: its server did not list it within {} ms (limits.listMs), so foldout cannot tell \
        whose argument `{parameter}` is. Try again, or call it without `{parameter}`.",
        context.app.config.limits.list_ms
    );
    Some(error(context, call, &advice))
}

fn error(context: &Context, call: &Call, text: &str) -> Answer {
    context.folder().error(&context.reader_of(call), text)
}
