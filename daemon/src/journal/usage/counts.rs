//! The figures that are kept for each tool.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use foldout_detectors::clip;
use serde::{Deserialize, Serialize};

use crate::journal::event::{FinishedCall, Outcome};
use crate::journal::read::SectionRead;

const MAX_NAME_BYTES: usize = 128;
/// A client may call any name, so without a cap a tally could grow for ever.
const MAX_TOOLS: usize = 500;

/// A server's tool. With an empty name, the server's tool list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tool {
    pub server: String,
    #[serde(rename = "tool")]
    pub name: String,
}

impl Tool {
    pub fn new(server: &str, name: &str) -> Self {
        Self { server: clip(server, MAX_NAME_BYTES).into(), name: clip(name, MAX_NAME_BYTES).into() }
    }

    /// Stands for whatever cannot be charged to a tool.
    pub fn other() -> Self {
        Self::new("(other)", "(other)")
    }
}

/// Sums over calls and reads. Sizes are bytes of text.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Counts {
    pub calls: u64,
    pub errors: u64,
    pub folds: u64,
    pub reads: u64,
    /// What servers sent.
    pub result_bytes: u64,
    /// The part of that which was folded.
    pub folded_bytes: u64,
    /// What the agent got in its place: outlines, and results that were not folded.
    pub shown_bytes: u64,
    /// What the agent read from folded results afterwards.
    pub read_bytes: u64,
    /// What foldout added to tool lists.
    pub tool_list_bytes: u64,
    /// The calls that the next three cover. Older versions recorded none of the four, so their hours are
    /// on neither side of the comparison.
    pub compared_calls: u64,
    /// Those from a client whose limit is not known.
    pub assumed_calls: u64,
    /// What clients would have shown without foldout.
    pub without_bytes: u64,
    /// What they showed with it: replies as far as they cut them, reads and tool descriptions.
    pub with_bytes: u64,
}

impl Counts {
    pub fn of_call(call: &FinishedCall) -> Self {
        let errors = matches!(call.outcome, Outcome::ToolError | Outcome::Failed).into();
        // Without foldout there would have been no such call, so its result saves nothing a second time.
        if let Some(read) = call.delivered.read.as_ref().filter(|_| call.is_follow_up()) {
            return Self { calls: 1, compared_calls: 1, errors, ..Self::of_read(read) };
        }
        let folds = u64::from(call.delivered.handle.is_some());
        let result_bytes = call.delivered.result_bytes as u64;
        let cut = call.details.cut;
        let without_bytes = cut.apply(call.delivered.result_bytes) as u64;
        let shown_bytes = call.delivered.shown_bytes as u64;
        Self {
            calls: 1,
            errors,
            folds,
            result_bytes,
            folded_bytes: folds * result_bytes,
            shown_bytes,
            compared_calls: 1,
            assumed_calls: cut.is_assumed.into(),
            without_bytes,
            // The client cuts a result that is passed on just as it would have.
            with_bytes: if folds == 0 { without_bytes } else { shown_bytes },
            ..Self::default()
        }
    }

    pub fn of_read(read: &SectionRead) -> Self {
        // `--all` feeds a pipe, not the agent's context.
        let read_bytes = if read.request.all { 0 } else { read.shown_bytes as u64 };
        Self { reads: read.passed_to.is_none().into(), read_bytes, with_bytes: read_bytes, ..Self::default() }
    }

    pub fn of_tool_list(added_bytes: usize) -> Self {
        let bytes = added_bytes as u64;
        Self { tool_list_bytes: bytes, with_bytes: bytes, ..Self::default() }
    }

    /// All that reached the agent.
    pub fn delivered_bytes(&self) -> u64 {
        self.shown_bytes + self.read_bytes + self.tool_list_bytes
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.errors += more.errors;
        self.folds += more.folds;
        self.reads += more.reads;
        self.result_bytes += more.result_bytes;
        self.folded_bytes += more.folded_bytes;
        self.shown_bytes += more.shown_bytes;
        self.read_bytes += more.read_bytes;
        self.tool_list_bytes += more.tool_list_bytes;
        self.compared_calls += more.compared_calls;
        self.assumed_calls += more.assumed_calls;
        self.without_bytes += more.without_bytes;
        self.with_bytes += more.with_bytes;
    }
}

/// Counts by tool, of bounded size.
#[derive(Clone, Default)]
pub struct Tally(pub BTreeMap<Tool, Counts>);

impl Tally {
    pub fn add(&mut self, counts: &[(Tool, Counts)]) {
        for (tool, counts) in counts {
            let fits = self.0.len() < MAX_TOOLS || self.0.contains_key(tool);
            let tool = if fits { tool.clone() } else { Tool::other() };
            *self.0.entry(tool).or_default() += *counts;
        }
    }
}
