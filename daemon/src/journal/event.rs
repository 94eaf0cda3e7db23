//! What the agent did.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use foldout_base::mask::Mask;
use parking_lot::Mutex;

use super::read::SectionRead;

use crate::clients::Cut;

/// The server that results from a shell are listed under.
pub const SHELL_SERVER: &str = "(shell)";
/// The server that foldout's own tools are listed under.
pub const OWN_SERVER: &str = "(foldout)";

/// Something that the agent did.
pub enum Event {
    Call(FinishedCall),
    Read(SectionRead),
    Tools(ToolsListed),
}

impl Event {
    pub fn owner(&self) -> &str {
        match self {
            Self::Call(call) => &call.details.owner,
            Self::Read(read) => &read.owner,
            Self::Tools(list) => &list.owner,
        }
    }

    /// The reply about a stored result that the agent got, if it got one.
    pub fn reply(&self) -> Option<&SectionRead> {
        match self {
            Self::Call(call) => call.delivered.read.as_deref(),
            Self::Read(read) => Some(read),
            Self::Tools(_) => None,
        }
    }

    /// Hides the secrets in what the agent wrote and was shown.
    pub(super) fn mask(&mut self, mask: &Mask) {
        match self {
            Self::Call(FinishedCall { details, delivered, .. }) => {
                details.arguments = mask.json(&details.arguments);
                delivered.text = mask.text(&delivered.text);
                delivered.read.iter_mut().for_each(|read| read.mask(mask));
            }
            Self::Read(read) => read.mask(mask),
            Self::Tools(_) => {}
        }
    }
}

/// A reply to `tools/list`.
pub struct ToolsListed {
    pub owner: String,
    /// Empty for the merged endpoint.
    pub server: String,
    /// By how much its JSON is longer than the servers' own, without output schemas.
    pub added_bytes: usize,
}

/// When a call began, by the calendar and by a clock that never jumps.
#[derive(Clone, Copy)]
pub struct Started {
    pub time: SystemTime,
    instant: Instant,
}

impl Started {
    pub fn now() -> Self {
        Self { time: SystemTime::now(), instant: Instant::now() }
    }
}

/// Who called what.
pub struct CallDetails {
    pub owner: String,
    pub server: String,
    /// The server's own name for the tool.
    pub tool: String,
    /// JSON text, without foldout's own parameters. It may hold secrets. Long values are cut.
    pub arguments: String,
    pub started: Started,
    /// The session, as 32 hex digits, if it has the `narrative` toolset on.
    pub narrative_context: Option<String>,
    /// What the client would have shown of the result without foldout.
    pub cut: Cut,
    /// If it asks for a part: the result that the same call gave before in this session.
    pub earlier_result: Option<String>,
}

impl CallDetails {
    /// A call that no server answers: one of [`SHELL_SERVER`] or [`OWN_SERVER`].
    pub fn local(owner: &str, server: &str, tool: &str) -> Self {
        Self {
            owner: owner.to_owned(),
            server: server.to_owned(),
            tool: tool.to_owned(),
            arguments: String::new(),
            started: Started::now(),
            narrative_context: None,
            // Without foldout there would be no such call.
            cut: Cut::at(0),
            earlier_result: None,
        }
    }
}

/// A call whose end is yet to be recorded. It ends once, however often its result is fetched.
#[derive(Clone)]
pub struct OpenCall(Arc<Mutex<Option<CallDetails>>>);

impl OpenCall {
    pub fn new(details: CallDetails) -> Self {
        Self(Arc::new(Mutex::new(Some(details))))
    }

    pub fn set_cut(&self, cut: Cut) {
        if let Some(details) = self.0.lock().as_mut() {
            details.cut = cut;
        }
    }

    pub fn has_ended(&self) -> bool {
        self.0.lock().is_none()
    }

    /// `None` once it has ended. The arguments may hold secrets.
    pub fn tool_and_arguments(&self) -> Option<(String, String)> {
        self.0.lock().as_ref().map(|details| (details.tool.clone(), details.arguments.clone()))
    }

    /// The record of the call, unless it has ended before.
    pub(super) fn end(&self, outcome: Outcome, delivered: Delivered) -> Option<FinishedCall> {
        let details = self.0.lock().take()?;
        let elapsed = details.started.instant.elapsed();
        Some(FinishedCall { details, outcome, elapsed, delivered })
    }
}

/// A call that has ended.
pub struct FinishedCall {
    pub details: CallDetails,
    pub outcome: Outcome,
    pub elapsed: Duration,
    pub delivered: Delivered,
}

impl FinishedCall {
    /// Whether it ran again only to give another part of a result that the agent had.
    pub fn is_follow_up(&self) -> bool {
        self.delivered.handle.is_some() && self.delivered.handle == self.details.earlier_result
    }
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Succeeded,
    /// A result with `isError`.
    ToolError,
    /// A JSON-RPC error, or no reply at all.
    Failed,
    Cancelled,
}

impl Outcome {
    /// The outcome of a call that gave a result.
    pub fn of_result(is_error: bool) -> Self {
        if is_error { Self::ToolError } else { Self::Succeeded }
    }
}

/// What the agent got from a call.
#[derive(Default)]
pub struct Delivered {
    /// The size of the result's text.
    pub result_bytes: usize,
    /// The size of the text that the agent got.
    pub shown_bytes: usize,
    /// The outline, or the start of the unfolded text or of the error.
    pub text: String,
    /// Set if the result was folded.
    pub handle: Option<String>,
    /// Likewise. The first reply is the first read.
    pub read: Option<Box<SectionRead>>,
}
