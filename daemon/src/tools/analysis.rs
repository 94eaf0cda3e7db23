//! The analysis tools. The analysis crate has their schemas and parsers, which depend on the config.

use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{bail, ensure};
use async_trait::async_trait;
use foldout_analysis::Caller;
use foldout_base::suggest::did_you_mean;
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;

use super::tool::{Context, Output, ServerResult, Tool};

#[async_trait]
impl Tool for foldout_analysis::Tool {
    fn name(&self) -> &str {
        self.name
    }

    fn description(&self) -> &str {
        self.description
    }

    fn input_schema(&self) -> Value {
        self.parameters.clone()
    }

    fn annotations(&self) -> Value {
        json!({"readOnlyHint": self.read_only, "destructiveHint": self.destructive})
    }

    async fn call(&self, arguments: Map<String, Value>, context: &Context) -> anyhow::Result<Output> {
        let agent = Agent { context, steps: AtomicU32::new(0), server_tools: OnceCell::new() };
        let answer = context.app.analyses.answer(self.name, arguments, &agent).await?;
        Ok(Output::Foldable { text: answer.text, is_untrusted: answer.is_untrusted })
    }
}

/// The client that called, and the servers behind its session.
struct Agent<'a> {
    context: &'a Context,
    steps: AtomicU32,
    server_tools: OnceCell<Vec<String>>,
}

impl Agent<'_> {
    async fn fetch(
        &self,
        server: Option<&str>,
        tool: &str,
        arguments: &Value,
    ) -> anyhow::Result<Vec<String>> {
        let session = &self.context.session;
        let names = self.server_tools.get_or_try_init(|| session.server_tools()).await?;
        let name = listed_name(names, server, tool)?;
        json_candidates(session.call_server_tool(name, &arguments.to_string()).await?)
    }
}

#[async_trait]
impl Caller for Agent<'_> {
    fn owner(&self) -> &str {
        &self.context.reader.owner
    }

    /// Pages and batches of vectors are both steps, so their total is not known.
    fn progress(&self, message: &str) {
        let done = self.steps.fetch_add(1, Ordering::Relaxed) + 1;
        self.context.session.progress(done.into(), message);
    }

    async fn call_tool(
        &self,
        server: Option<&str>,
        tool: &str,
        arguments: Value,
    ) -> Result<Vec<String>, String> {
        self.fetch(server, tool, &arguments).await.map_err(|error| format!("{error:#}"))
    }
}

/// The one of `names` by which this session knows a configured tool.
fn listed_name<'a>(names: &'a [String], server: Option<&str>, tool: &str) -> anyhow::Result<&'a str> {
    let names = names.iter().map(String::as_str);
    if let Some(name) = names.clone().find(|name| *name == tool) {
        return Ok(name);
    }
    let merged: Vec<_> = names.clone().filter(|name| is_merged_name(name, server, tool)).collect();
    match merged.as_slice() {
        [name] => Ok(name),
        [] => bail!("no server of this session has that tool{}", did_you_mean(tool, names)),
        several => bail!("it could be {}; set the model's `server` in the config", several.join(" or ")),
    }
}

/// Whether `name` is `server__tool`, as on the merged endpoint. Without a `server`, any will do.
fn is_merged_name(name: &str, server: Option<&str>, tool: &str) -> bool {
    let prefix = name.strip_suffix(tool).and_then(|prefix| prefix.strip_suffix("__"));
    prefix.is_some_and(|prefix| server.is_none_or(|server| server == prefix))
}

/// Where a result may hold its JSON: in its blocks together, as structured content, or in one block.
fn json_candidates(result: ServerResult) -> anyhow::Result<Vec<String>> {
    let joined = result.texts.join("\n");
    ensure!(!result.is_error, "{joined}");
    let mut candidates = vec![joined];
    candidates.extend(result.structured);
    if result.texts.len() > 1 {
        candidates.extend(result.texts);
    }
    candidates.retain(|text| !text.trim().is_empty());
    Ok(candidates)
}
