//! `summarize`. Its arguments are the narrative's [`Request`], which has their schema and parser.

use async_trait::async_trait;
use foldout_analysis::narrative::{Caller, Environment, Narrator, Request};
use serde_json::{Map, Value, json};

use super::tool::{Context, Output, Tool};
use crate::app::{App, LOCAL_OWNER};
use crate::config::Feature;

pub struct Summarize;

#[async_trait]
impl Tool for Summarize {
    fn name(&self) -> &str {
        "summarize"
    }

    fn description(&self) -> &str {
        "Tell the story of past tool calls and atrib records, with citations. \
        With no arguments: what has been done so far in this session."
    }

    fn input_schema(&self) -> Value {
        Request::schema()
    }

    fn annotations(&self) -> Value {
        json!({"readOnlyHint": true})
    }

    async fn call(&self, arguments: Map<String, Value>, context: &Context) -> anyhow::Result<Output> {
        let request = Request::parse(&arguments)?;
        // The story must include the call just before this one.
        context.journal.flush().await;
        let caller = caller(&context.reader.owner, Some(&context.context_id));
        let narrative = narrator(&context.app).summarize(caller, &request).await;
        // Programs parse this reply, so it is never folded.
        Ok(Output::Final(serde_json::to_string(&narrative)?.into()))
    }
}

pub fn narrator(app: &App) -> Narrator {
    let narrator = Narrator::new(app.store.clone(), app.config.llm.clone(), Environment::of_process());
    match app.config.disabled.get(&Feature::Llm) {
        Some(cause) => narrator.without_llm(format!("the LLM cannot be used: {cause}")),
        None => narrator,
    }
}

/// The mirror belongs to this machine's user, and not to the holders of configured tokens.
pub fn caller<'a>(owner: &'a str, session: Option<&'a str>) -> Caller<'a> {
    Caller { owner, session, reads_mirror: owner == LOCAL_OWNER }
}
