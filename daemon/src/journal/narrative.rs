//! Keeps the calls that `summarize` tells of.

use async_trait::async_trait;
use foldout_analysis::narrative::{Call, Environment, Recorder};

use super::event::{Event, FinishedCall, Outcome};
use super::secrets;
use super::sink::Sink;
use crate::app::App;

/// The sink for the calls of sessions that have the `narrative` toolset.
pub struct Narrative;

#[async_trait]
impl Sink for Narrative {
    async fn record(&self, app: &App, events: &[Event]) {
        let calls: Vec<_> = events.iter().filter_map(narrated_call).collect();
        if calls.is_empty() {
            return;
        }
        let recorder =
            Recorder::new(app.store.clone(), Environment::of_process(), secrets::mask(&app.config));
        if let Err(error) = recorder.record(&calls).await {
            tracing::warn!("calls were not recorded for `summarize`: {error}");
        }
    }
}

fn narrated_call(event: &Event) -> Option<Call<'_>> {
    let Event::Call(FinishedCall { details, outcome, delivered, .. }) = event else { return None };
    Some(Call {
        owner: &details.owner,
        session: details.narrative_context.as_deref()?,
        server: &details.server,
        tool: &details.tool,
        arguments: &details.arguments,
        outcome: match outcome {
            Outcome::Succeeded => "ok",
            Outcome::ToolError => "tool error",
            Outcome::Failed => "failed",
            Outcome::Cancelled => "cancelled",
        },
        shown: &delivered.text,
        handle: delivered.handle.as_deref(),
        started: details.started.time,
    })
}
