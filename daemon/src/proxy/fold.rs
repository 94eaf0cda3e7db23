//! Folds the result in one message. Whatever goes wrong here, the result can still be passed on whole.

use std::sync::Arc;

use foldout_mcp::Message;

use super::call::Call;
use super::content::{Content, Location, Shape};
use super::context::Context;
use super::hints;
use crate::folder::{Baseline, Fold, Folder, Reader, Request, Source};
use crate::journal::OpenCall;
use crate::platform::runtime::offload;

/// A message for the client.
pub struct Outgoing {
    pub message: Message,
    /// Set if the result in it was folded.
    pub handle: Option<String>,
}

/// How to fold a result.
pub struct Folding {
    folder: Folder,
    reader: Reader,
    model: String,
    shape: Shape,
    location: Location,
    file_name: Option<String>,
    request: Request,
    call: Option<OpenCall>,
}

impl Folding {
    /// For the reply to `request`, which is no tool call.
    pub fn of_reply(context: &Context, request: &Message, model: &str, shape: Shape) -> Self {
        Self {
            folder: context.folder(),
            reader: context.reader(request),
            model: model.to_owned(),
            shape,
            location: Location::Body,
            file_name: None,
            request: Request::default(),
            call: None,
        }
    }

    /// For the result of `call`.
    pub fn of_call(context: &Context, call: &Call, open: &OpenCall, model: &str, location: Location) -> Self {
        // Changes are marked only in an outline, and a task's result is not compared with itself.
        let marks_changes = !call.asks_for_part() && !open.has_ended();
        let (since, baseline) = marks_changes.then(|| earlier_result(context, call)).flatten().unzip();
        Self {
            reader: context.reader_of(call),
            location,
            file_name: hints::file_name(call.arguments()),
            request: Request { since, baseline: baseline.unwrap_or_default(), ..call.request() },
            call: Some(open.clone()),
            ..Self::of_reply(context, &call.asked, model, Shape::Tool)
        }
    }

    /// `message`, with its result folded if the folder says so. Dropping the future stops the work.
    pub async fn apply(self, message: Message) -> Outgoing {
        let original = Arc::new(message);
        match offload(self.fold(original.clone())).await.flatten() {
            Ok(Some(folded)) => return folded,
            Ok(None) => {}
            Err(error) => tracing::warn!("a result is passed on whole, since folding it failed: {error:#}"),
        }
        Outgoing { message: Arc::unwrap_or_clone(original), handle: None }
    }

    async fn fold(self, message: Arc<Message>) -> anyhow::Result<Option<Outgoing>> {
        let result = self.location.find(&message).unwrap_or_default();
        let Some(content) = Content::parse(self.shape, result) else { return Ok(None) };
        let joined = content.foldable_text(self.file_name.as_deref());
        let source = Source {
            text: joined.text,
            blocks: joined.blocks,
            model: self.model,
            request: self.request,
            is_error: content.is_error(),
            call: self.call,
            ..Source::default()
        };
        let Fold::Folded(folded) = self.folder.fold(&self.reader, source).await? else { return Ok(None) };
        let message = self.location.replace(&message, &content.replaced_by(&folded.answer));
        Ok(Some(Outgoing { message, handle: Some(folded.handle) }))
    }
}

/// The handle to compare the result of `call` with: that of the same call, or else the tool's last.
fn earlier_result(context: &Context, call: &Call) -> Option<(String, Baseline)> {
    let handle = |key| context.session.latest.get(&key).map(|latest| latest.handle);
    match (handle(call.key()), handle(call.tool_key())) {
        (Some(own), Some(last)) if own == last => Some((own, Baseline::LastCall)),
        (Some(own), _) => Some((own, Baseline::SameArguments)),
        (None, last) => Some((last?, Baseline::OtherArguments)),
    }
}
