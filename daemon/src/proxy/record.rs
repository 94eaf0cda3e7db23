//! Records how a call ended: in the journal, and for the `section` of a repeat.

use foldout_detectors::clip;
use foldout_mcp::Kind;

use super::call::{Call, RECORDED_BYTES};
use super::content::{Content, Location, MAX_INSPECTED_BYTES, Shape};
use super::context::{Context, LatestResult};
use super::fold::Outgoing;
use crate::config::Toolset;
use crate::journal::{CallDetails, Delivered, OpenCall, Outcome, Started};

/// The record of `call`, whose end is yet to be added.
pub fn open(context: &Context, call: &Call, started: Started) -> OpenCall {
    let session = &context.session;
    let earlier = call.asks_for_part().then(|| session.latest.get(&call.key())).flatten();
    OpenCall::new(CallDetails {
        owner: session.owner.clone(),
        server: context.server_label(&call.tool.server),
        tool: call.tool.own.clone(),
        arguments: call.short_arguments(),
        started,
        narrative_context: context.has_toolset(Toolset::Narrative).then(|| session.context_id.clone()),
        cut: context.quirks(&call.asked).cut(&call.asked),
        earlier_result: earlier.map(|earlier| earlier.handle),
    })
}

/// The client cancelled before the server replied.
pub fn cancelled(context: &Context, open: &OpenCall) {
    context.session.journal.end_call(&context.app, open, Outcome::Cancelled, Delivered::default());
}

/// The server replied, but the client went while the result was being folded.
pub fn abandoned(context: &Context, call: &Call, open: &OpenCall) {
    forget_older_result(context, call);
    cancelled(context, open);
}

/// The client gets `outgoing`, with the result or its outline at `location`.
pub fn delivered(context: &Context, call: &Call, open: &OpenCall, outgoing: &Outgoing, location: Location) {
    let Outgoing { message, handle } = outgoing;
    if let Some(handle) = handle {
        // The folder has told the journal.
        for key in [call.key(), call.tool_key()] {
            context.session.latest.insert(key, LatestResult::new(handle.clone()));
        }
        return;
    }
    let (outcome, delivered) = match message.kind() {
        Kind::Error => (Outcome::Failed, of_text(&message.find_text(&["message"]).unwrap_or_default())),
        _ => of_result(location.find(message).unwrap_or_default()),
    };
    // A tool error is a result too, such as that of a test run with one failure left.
    if message.kind() != Kind::Error {
        forget_older_result(context, call);
    }
    context.session.journal.end_call(&context.app, open, outcome, delivered);
}

/// An older result must not be read as if it were the latest.
fn forget_older_result(context: &Context, call: &Call) {
    let latest = &context.session.latest;
    // Most sessions have folded nothing, and need not hash every call.
    if !latest.is_empty() {
        latest.remove(&call.key());
        latest.remove(&call.tool_key());
    }
}

/// Of a result that was not folded. A long one is recorded by its size alone.
fn of_result(result: &str) -> (Outcome, Delivered) {
    if result.len() <= MAX_INSPECTED_BYTES
        && let Some(content) = Content::parse(Shape::Tool, result)
    {
        return (Outcome::of_result(content.is_error()), of_text(&content.text(None).text));
    }
    let bytes = result.len();
    (Outcome::Succeeded, Delivered { result_bytes: bytes, shown_bytes: bytes, ..Delivered::default() })
}

fn of_text(text: &str) -> Delivered {
    let start = clip(text, RECORDED_BYTES).into_owned();
    Delivered { result_bytes: text.len(), shown_bytes: text.len(), text: start, ..Delivered::default() }
}
