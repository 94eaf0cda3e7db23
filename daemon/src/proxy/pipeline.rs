//! The way of a tool call: resolve, arguments, send, fold, record.
//!
//! Steps that few calls take are boxed, so that the future of every other call stays small.

use std::ops::ControlFlow;
use std::sync::Arc;

use foldout_mcp::json::{self, Object};
use foldout_mcp::{Message, Upstream, code};

use super::call::{Call, ToolName};
use super::content::{Location, MAX_INSPECTED_BYTES, tool_result};
use super::context::Context;
use super::fold::{Folding, Outgoing};
use super::relay::Requester;
use super::{asking, own, parameters, policy, record, references};
use crate::journal::{OpenCall, Started};
use crate::tools::Tool;

/// Answers `tools/call`.
pub async fn call_tool(context: &Context, request: Message, requester: &Requester) -> Option<Message> {
    let caller = &requester.caller;
    let (tool, upstream) = match resolve(context, &request).await {
        Resolved::Server(tool, upstream) => (tool, upstream),
        Resolved::Own(tool) => return Box::pin(own::call(context, tool, request, requester)).await,
        Resolved::Nameless => return context.session.backend.reply_to(&context.app, request, caller).await,
        Resolved::Refused(error) => return Some(*error),
    };

    let started = Started::now();
    let mut call = Call::new(tool, request);
    if parameters::are_named_in(&call)
        && let ControlFlow::Break(reply) = Box::pin(asking::apply(context, &mut call, requester)).await
    {
        return reply;
    }

    let to_send = if references::may_be_in(context, &call) {
        match requester.unless_gone(Box::pin(references::replace(context, &call))).await? {
            Ok(replaced) => replaced,
            Err(refusal) => return Some(call.asked.answer(&tool_result(&refusal))),
        }
    } else {
        call.to_send()
    };

    let reply = upstream.reply_to(to_send, caller).await;
    let open = record::open(context, &call, started);
    let Some(reply) = reply else {
        record::cancelled(context, &open);
        return None;
    };

    match Progress::of(&reply) {
        Progress::Done => {
            let delivered =
                requester.unless_gone(deliver(context, &call, &open, reply, Location::Body)).await;
            if delivered.is_none() {
                record::abandoned(context, &call, &open);
            }
            delivered
        }
        Progress::Task(id) => {
            context.session.tasks.begin(id, call, open, upstream);
            Some(reply)
        }
        Progress::NeedsInput => Some(reply),
    }
}

/// The last steps, which a result that comes through a task takes too: fold, then record.
pub async fn deliver(
    context: &Context,
    call: &Call,
    open: &OpenCall,
    message: Message,
    location: Location,
) -> Message {
    let outgoing = match policy::for_result(context, call, &message).await {
        Some(model) => Box::pin(Folding::of_call(context, call, open, model, location).apply(message)).await,
        None => Outgoing { message, handle: None },
    };
    record::delivered(context, call, open, &outgoing, location);
    outgoing.message
}

/// Who answers a call.
enum Resolved {
    Server(ToolName, Arc<Upstream>),
    Own(Arc<dyn Tool>),
    /// The call names no tool, and it is for the server to say so.
    Nameless,
    /// No server can; this is the error reply.
    Refused(Box<Message>),
}

async fn resolve(context: &Context, request: &Message) -> Resolved {
    let Some(name) = request.find_text(&["name"]) else { return Resolved::Nameless };
    if let Some(tool) = own::find(context, &name, request).await {
        return Resolved::Own(tool);
    }
    match context.session.backend.tool(&context.app, &name, request).await {
        Ok(target) if context.app.config.is_hidden(&target.upstream.server().name, &target.name) => {
            let reason = format!("foldout: the tool `{name}` is hidden by foldout's config");
            Resolved::Refused(Box::new(Message::error(request.id(), code::INVALID_PARAMS, &reason)))
        }
        Ok(target) => Resolved::Server(ToolName::new(name.into_owned(), &target), target.upstream),
        Err(error) => Resolved::Refused(error),
    }
}

/// How far a reply to `tools/call` has taken the call.
enum Progress {
    Done,
    /// The result will come through the task with this id.
    Task(String),
    /// The client has to make the call again, with more input.
    NeedsInput,
}

impl Progress {
    fn of(reply: &Message) -> Self {
        // A long reply is taken for a final result. If it is not one, it has no text, and is passed on whole.
        if reply.body().len() > MAX_INSPECTED_BYTES {
            return Self::Done;
        }
        let Some(result) = Object::parse(reply.body()) else { return Self::Done };
        let task = match result.text("resultType").as_deref() {
            Some("task") => result.text("taskId"),
            Some("complete") => None,
            Some(_) => return Self::NeedsInput,
            None => result.get("task").and_then(|task| json::find_text(task, &["taskId"])),
        };
        task.map_or(Self::Done, |task| Self::Task(task.into_owned()))
    }
}
