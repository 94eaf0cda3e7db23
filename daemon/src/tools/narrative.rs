//! `summarize`, and the recording of the calls that it tells of.

use anyhow::Context;
use async_trait::async_trait;
use foldout_analysis::narrative::{Call, Caller, Environment, Mask, Narrator, Recorder, Request};
use foldout_llm::Secret;
use serde_json::{Map, Value, json};

use super::read::CLIENT_ARGUMENT;
use super::{CallContext, ToolReply, Toolset};
use crate::app::{App, LOCAL_OWNER};
use crate::config::{Config, Extra};
use crate::journal::{Event, FinishedCall, Outcome};

pub struct NarrativeTools;

#[async_trait]
impl Toolset for NarrativeTools {
    fn tools(&self) -> Vec<Value> {
        vec![json!({
            "name": "summarize",
            "description": "Tell the story of past tool calls and atrib records, with citations. \
                With no arguments: what has been done so far in this session.",
            "inputSchema": Request::schema(),
            "annotations": {"readOnlyHint": true},
        })]
    }

    async fn call(&self, _tool: &str, arguments: &str, context: &CallContext) -> anyhow::Result<ToolReply> {
        let mut arguments: Map<String, Value> =
            serde_json::from_str(arguments).context("the arguments must be a JSON object")?;
        arguments.remove(CLIENT_ARGUMENT);
        let request = Request::parse(&arguments)?;
        let caller = caller(&context.owner, Some(&context.context_id));
        let narrative = narrator(&context.app).summarize(caller, &request).await;
        Ok(ToolReply { never_fold: true, ..serde_json::to_string(&narrative)?.into() })
    }
}

pub fn narrator(app: &App) -> Narrator {
    let narrator = Narrator::new(app.store.clone(), app.config.llm.clone(), Environment::of_process());
    match app.config.lacking.get(&Extra::Llm) {
        Some(cause) => narrator.without_llm(format!("the LLM cannot be used: {cause}")),
        None => narrator,
    }
}

/// The mirror belongs to this machine's user, and not to the holders of configured tokens.
pub fn caller<'a>(owner: &'a str, session: Option<&'a str>) -> Caller<'a> {
    Caller { owner, session, reads_mirror: owner == LOCAL_OWNER }
}

/// Keeps the calls of sessions that have this toolset.
pub async fn record(app: &App, events: &[Event]) {
    let calls: Vec<Call> = events
        .iter()
        .filter_map(|event| match event {
            Event::Call(finished) if finished.for_narrative => Some(call(finished)),
            _ => None,
        })
        .collect();
    if calls.is_empty() {
        return;
    }
    let recorder = Recorder::new(app.store.clone(), Environment::of_process(), mask(&app.config));
    if let Err(error) = recorder.record(&calls).await {
        tracing::warn!("calls were not recorded for `summarize`: {error}");
    }
}

fn call(finished: &FinishedCall) -> Call<'_> {
    Call {
        owner: &finished.owner,
        session: &finished.context_id,
        server: &finished.server,
        tool: &finished.tool,
        arguments: &finished.arguments,
        outcome: match finished.outcome {
            Outcome::Succeeded => "ok",
            Outcome::ToolError => "tool error",
            Outcome::Failed => "failed",
            Outcome::Cancelled => "cancelled",
        },
        shown: &finished.shown,
        handle: finished.handle.as_deref(),
        started: finished.started,
    }
}

/// Hides secrets in arguments and results, those of the config and the environment among them.
pub fn mask(config: &Config) -> Mask {
    let servers = || config.servers.values();
    let variables = servers().flat_map(|server| &server.env).map(|(name, value)| (&**name, &**value));
    let headers = servers().flat_map(|server| server.headers.values());
    let key = config.llm.api_key.as_ref().map(Secret::expose);
    let secrets = headers.chain(config.tokens.values()).map(String::as_str).chain(key);
    Mask::new(&Environment::of_process(), variables.chain(secrets.map(|secret| ("secret", secret))))
}
