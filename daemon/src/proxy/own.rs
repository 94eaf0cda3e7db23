//! Calls to foldout's own tools.

use std::sync::Arc;

use foldout_mcp::Message;
use foldout_stages::Error;

use super::access::Access;
use super::catalog::PREFIX;
use super::content::tool_result;
use super::context::Context;
use super::policy;
use super::relay::Requester;
use crate::folder::{Answer, Source};
use crate::journal::{CallDetails, OWN_SERVER, OpenCall};
use crate::platform::runtime::offload;
use crate::tools::{self, Output, Tool, arguments};

/// The tool of ours that `request` calls as `name`, unless a server has that name.
pub async fn find(context: &Context, name: &str, request: &Message) -> Option<Arc<dyn Tool>> {
    let session = &context.session;
    let plain_name = name.strip_prefix(PREFIX).unwrap_or(name);
    let tool = context.own_tools().into_iter().find(|tool| tool.name() == plain_name)?;
    let may_be_taken = session.backend.keeps_tool_names() && !tool.recognizes(arguments_of(request));
    if may_be_taken && !session.catalog.is_complete() {
        Box::pin(context.load_catalog(request)).await;
    }
    (!session.catalog.is_taken(name)).then_some(tool)
}

/// Answers `request`, a call to `tool`.
pub async fn call(
    context: &Context,
    tool: Arc<dyn Tool>,
    request: Message,
    requester: &Requester,
) -> Option<Message> {
    let Context { session, app } = context;
    let model = policy::for_own_tool(context, &request).map(str::to_owned);
    let tool_context = tools::Context {
        app: app.clone(),
        folder: context.folder(),
        journal: session.journal.clone(),
        reader: context.reader(&request),
        context_id: session.context_id.clone(),
        session: Box::new(Access::new(context, &request, &requester.caller)),
    };
    let work = offload(run(tool.clone(), arguments_of(&request).to_owned(), model, tool_context));
    let answer = match requester.unless_gone(work).await?.flatten() {
        Ok(answer) => answer,
        // The handle may be that of another foldout behind this one.
        Err(error) if is_unknown_result(&error) && session.catalog.is_ours_behind(tool.name()) => {
            return session.backend.reply_to(app, request, &requester.caller).await;
        }
        Err(error) => context.folder().error(&context.reader(&request), &format!("{error:#}")),
    };
    Some(request.answer(&tool_result(&answer)))
}

/// Runs `tool`, and folds its output with `model` if there is one.
async fn run(
    tool: Arc<dyn Tool>,
    arguments: String,
    model: Option<String>,
    context: tools::Context,
) -> anyhow::Result<Answer> {
    let details = CallDetails::local(&context.reader.owner, OWN_SERVER, tool.name());
    let (text, is_untrusted) = match tool.call(arguments::from_json(&arguments)?, &context).await? {
        Output::Final(answer) => return Ok(answer),
        Output::Foldable { text, is_untrusted } => (text, is_untrusted),
    };
    let Some(model) = model else { return Ok(text.into()) };
    let source =
        Source { text, model, is_untrusted, call: Some(OpenCall::new(details)), ..Source::default() };
    Ok(context.folder.fold(&context.reader, source).await?.into_text().into())
}

fn arguments_of(request: &Message) -> &str {
    request.find(&["arguments"]).filter(|arguments| *arguments != "null").unwrap_or("{}")
}

fn is_unknown_result(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::UnknownResult(_)))
}
