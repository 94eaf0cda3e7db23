//! Tells the parts that keep records what the agent did. They hear of it in batches, on the workers, so
//! that no call waits for them.

pub mod usage;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use foldout_stages::{Query, Reply};

use crate::app::App;
use crate::platform::runtime::offload;

/// How long an event may wait for others to share its batch.
const GATHER: Duration = Duration::from_millis(200);
/// Past this many waiting events, new ones are dropped.
const MOST_WAITING: usize = 10_000;

/// Something that the agent did.
pub enum Event {
    Call(FinishedCall),
    Read(SectionRead),
    Tools(ToolsListed),
}

/// A reply to `tools/list`.
pub struct ToolsListed {
    pub owner: String,
    /// Empty for the merged endpoint.
    pub server: String,
    /// By how much its JSON is longer than the servers' own.
    pub added_bytes: usize,
}

/// A call to a server's tool that has ended.
pub struct FinishedCall {
    pub owner: String,
    /// The session, as 32 hex digits.
    pub context_id: String,
    pub server: String,
    /// The server's own name for the tool.
    pub tool: String,
    /// JSON text, as the server got it. It may hold secrets. Long values are cut.
    pub arguments: String,
    pub outcome: Outcome,
    pub started: SystemTime,
    pub elapsed: Duration,
    /// The size of the result's text.
    pub result_bytes: usize,
    /// The size of the text that the agent got.
    pub shown_bytes: usize,
    /// Set if the result was folded.
    pub handle: Option<String>,
    /// The outline, or the start of the unfolded text or of the error.
    pub shown: String,
    /// Its session has the `narrative` toolset on.
    pub for_narrative: bool,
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

/// A read of a stored result, by `read_section`, the `section` parameter or `foldout read`.
pub struct SectionRead {
    pub owner: String,
    pub handle: String,
    pub query: Query,
    /// The reply's header line.
    pub header: String,
    /// The ids of the sections whose text was shown.
    pub sections: Vec<String>,
    pub shown_bytes: usize,
    pub failed: bool,
}

impl SectionRead {
    /// A read that has just given `reply`, or has failed.
    pub fn new(owner: &str, handle: &str, query: &Query, reply: Option<&Reply>) -> Self {
        Self {
            owner: owner.to_owned(),
            handle: handle.to_owned(),
            query: query.clone(),
            header: reply.map(|reply| reply.header.clone()).unwrap_or_default(),
            sections: reply.map(|reply| reply.sections.clone()).unwrap_or_default(),
            shown_bytes: reply.map_or(0, |reply| reply.header.len() + 1 + reply.body.len()),
            failed: reply.is_none(),
        }
    }
}

/// Hands `events`, oldest first, to each part that keeps records. Those log their own failures.
pub async fn record(app: &App, events: &[Event]) {
    crate::tools::narrative::record(app, events).await;
    crate::journal::usage::record(app, events).await;
}

/// Events on their way to [`record`].
#[derive(Default)]
pub struct Journal {
    waiting: Mutex<Vec<Event>>,
    /// Held while a batch is recorded, so that batches stay in order.
    recording: tokio::sync::Mutex<()>,
}

impl Journal {
    pub fn push(self: &Arc<Self>, app: &Arc<App>, event: Event) {
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        // A list of tools waits for the first call or the end, so that an unused proxy opens no store.
        let is_due = |event: &Event| !matches!(event, Event::Tools(_));
        if (is_due(&event) || waiting.len() == MOST_WAITING / 2) && !waiting.iter().any(is_due) {
            let (journal, app) = (self.clone(), app.clone());
            tokio::spawn(async move {
                tokio::time::sleep(GATHER).await;
                journal.flush(&app).await;
            });
        }
        if waiting.len() < MOST_WAITING {
            waiting.push(event);
        }
    }

    /// Returns once all that was pushed so far is recorded.
    pub async fn flush(&self, app: &Arc<App>) {
        let _turn = self.recording.lock().await;
        let events = std::mem::take(&mut *self.waiting.lock().unwrap_or_else(PoisonError::into_inner));
        if events.is_empty() {
            return;
        }
        if events.len() == MOST_WAITING {
            tracing::warn!("calls come faster than the store records them; some are not recorded");
        }
        let app = app.clone();
        if let Err(error) = offload(async move { record(&app, &events).await }).await {
            tracing::warn!("calls were not recorded: {error:#}");
        }
    }
}
