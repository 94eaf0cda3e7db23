//! `foldout hook`: a PostToolUse hook for Claude Code's built-in tools.
//!
//! To print nothing is to leave the output as it was, and that is the answer to every failure.

use std::io::IsTerminal;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use foldout_stages::{Block, Hints, Query};
use serde::Deserialize;
use serde_json::{Value, json};

use super::print;
use crate::app::{App, LOCAL_OWNER};
use crate::install::launch::{self, Launch};
use crate::journal::usage;
use crate::platform::runtime::block_on;

/// Past about 30,000 characters, Claude Code cuts a command's output and keeps the whole in this file.
const WHOLE_OUTPUT: &str = "persistedOutputPath";

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolUse {
    hook_event_name: Option<String>,
    tool_name: String,
    tool_input: Value,
    tool_response: Value,
}

pub fn run(app: impl FnOnce() -> anyhow::Result<Arc<App>>) -> anyhow::Result<()> {
    ensure!(
        !std::io::stdin().is_terminal(),
        "Claude Code runs this as a PostToolUse hook, with the event on stdin"
    );
    match answer(app) {
        Ok(Some(output)) => {
            let answer =
                json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": output}});
            print(&answer.to_string())?;
        }
        Ok(None) => {}
        Err(error) => tracing::warn!("the output is left as it is: {error:#}"),
    }
    Ok(())
}

fn answer(app: impl FnOnce() -> anyhow::Result<Arc<App>>) -> anyhow::Result<Option<Value>> {
    let call: ToolUse = serde_json::from_reader(std::io::stdin().lock()).context("stdin is no hook event")?;
    let is_after_use = call.hook_event_name.as_deref().is_none_or(|event| event == "PostToolUse");
    if !is_after_use || call.tool_response["isImage"] == true || call.is_unfolding() {
        return Ok(None);
    }
    let app = app()?;
    let mut texts = Vec::new();
    for &field in call.text_fields() {
        let text = call.text(field, app.config.limits.message_bytes)?;
        if text.len() > app.config.reply_bytes() && !foldout_stages::is_reply(&text) {
            texts.push((field, text));
        }
    }
    if texts.is_empty() || !app.engine.folds(call.model(&app))? {
        return Ok(None);
    }
    block_on(async {
        let mut output = call.tool_response.clone();
        for (field, text) in texts {
            output[field] = fold(&app, &call, text).await?.into();
            if let Some(output) = output.as_object_mut().filter(|_| field == "stdout") {
                output.retain(|key, _| key != WHOLE_OUTPUT && key != "persistedOutputSize");
            }
        }
        app.store.flush().await;
        Ok(Some(output))
    })
}

async fn fold(app: &App, call: &ToolUse, text: String) -> anyhow::Result<String> {
    let result_bytes = text.len();
    let hints = Hints { mime: None, file_name: call.file_shown().map(str::to_owned) };
    let block = Block { range: 0..result_bytes, title: None, hints };
    let handle = app.engine.put(LOCAL_OWNER, text, vec![block], call.model(app)).await?;
    // What is kept only in memory goes with this process, before anyone could read it.
    if let Some(fault) = app.store.status().await.fault {
        bail!("the store cannot keep it: {fault}");
    }
    let query = Query { shell: true, ..Query::default() };
    let mut shown = app.engine.read(LOCAL_OWNER, &handle, &query).await?.to_string();
    if launch::on_path().is_none() {
        shown += &format!("\nfoldout is not on PATH; it is {}", Launch::current(&app.paths)?.program);
    }
    usage::record_shell_fold(app, &call.tool_name, &handle, result_bytes, &shown).await;
    Ok(shown)
}

impl ToolUse {
    /// These tools have no server, so only the config's top-level rules apply.
    fn model<'a>(&self, app: &'a App) -> &'a str {
        app.config.model_for("", &self.tool_name)
    }

    /// The fields of the response that the model reads. `Read` has none here, since `Edit` relies on the
    /// model having seen the file; nor have MCP tools, which the proxy folds.
    fn text_fields(&self) -> &'static [&'static str] {
        match self.tool_name.as_str() {
            "Bash" | "PowerShell" => &["stdout", "stderr"],
            "Grep" => &["content"],
            "WebFetch" => &["result"],
            _ => &[],
        }
    }

    fn text(&self, field: &str, most_bytes: usize) -> anyhow::Result<String> {
        let Some(file) = self.tool_response[WHOLE_OUTPUT].as_str().filter(|_| field == "stdout") else {
            return Ok(self.tool_response[field].as_str().unwrap_or_default().to_owned());
        };
        let about = std::fs::metadata(file).with_context(|| format!("cannot read {file}"))?;
        ensure!(
            about.is_file() && about.len() <= most_bytes as u64,
            "{file} is no file within limits.messageBytes"
        );
        Ok(String::from_utf8_lossy(&std::fs::read(file)?).into_owned())
    }

    fn words(&self) -> Vec<&str> {
        self.tool_input["command"].as_str().unwrap_or_default().split_whitespace().collect()
    }

    /// Whether the agent asked for this much, of something already folded.
    fn is_unfolding(&self) -> bool {
        let is_foldout =
            |word: &str| word.trim_end_matches(['"', '\'']).trim_end_matches(".exe").ends_with("foldout");
        self.words().windows(2).any(|pair| is_foldout(pair[0]) && pair[1] == "read")
    }

    fn file_shown(&self) -> Option<&str> {
        if let ["cat", file] | ["cat", "-n", file] = self.words()[..] {
            Some(file.trim_matches(['"', '\'']))
        } else {
            None
        }
    }
}
