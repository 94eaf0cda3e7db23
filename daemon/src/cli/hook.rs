//! `foldout hook`: folds the output of a client's built-in tools, after they have run.
//!
//! To print nothing is to leave the output as it was, and that is the answer to every failure.

use std::io::IsTerminal;
use std::sync::Arc;

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::output::print;
use crate::app::App;
use crate::clients::{self, Hook};
use crate::folder::{Folder, Reader, Source, shell_reader};
use crate::install::launch::{self, Launch};
use crate::platform::runtime::block_on;

/// The event that the client sends.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolUse {
    hook_event_name: Option<String>,
    tool_name: String,
    tool_input: Value,
    tool_response: Value,
}

pub fn run(load_app: impl FnOnce() -> anyhow::Result<Arc<App>>) -> anyhow::Result<()> {
    ensure!(
        !std::io::stdin().is_terminal(),
        "Claude Code runs this as a PostToolUse hook, with the event on stdin"
    );
    match answer(load_app) {
        Ok(Some(answer)) => print(&answer.to_string())?,
        Ok(None) => {}
        Err(error) => tracing::warn!("the output is left as it is: {error:#}"),
    }
    Ok(())
}

fn answer(load_app: impl FnOnce() -> anyhow::Result<Arc<App>>) -> anyhow::Result<Option<Value>> {
    let call: ToolUse = serde_json::from_reader(std::io::stdin().lock()).context("stdin is no hook event")?;
    let Some(hook) = clients::hook(call.hook_event_name.as_deref()) else { return Ok(None) };
    if call.tool_response["isImage"] == true || call.is_unfolding() {
        return Ok(None);
    }
    let app = load_app()?;
    let folder = Folder::for_command(app.clone());
    let reader = Reader { limit: app.config.reply_bytes_for("", &call.tool_name), ..shell_reader() };
    // Most output is short, and for that no worker is started.
    let mut long_fields = Vec::new();
    for &field in hook.text_fields(&call.tool_name) {
        let source = call.source(&app, hook, field)?;
        if folder.would_fold(&reader, &source)? {
            long_fields.push((field, Source { postscript: program_location(&app)?, ..source }));
        }
    }
    if long_fields.is_empty() {
        return Ok(None);
    }
    let output = block_on(fold_fields(&folder, &reader, hook, call.tool_response, long_fields))?;
    Ok(Some(json!({"hookSpecificOutput": {"hookEventName": hook.event, "updatedToolOutput": output}})))
}

/// `response`, with an outline in each of these fields.
async fn fold_fields(
    folder: &Folder,
    reader: &Reader,
    hook: &Hook,
    mut response: Value,
    fields: Vec<(&str, Source)>,
) -> anyhow::Result<Value> {
    let saved = &hook.saved_output;
    for (field, source) in fields {
        response[field] = folder.fold(reader, source).await?.into_text().into();
        if field == saved.text_field
            && let Some(response) = response.as_object_mut()
        {
            response.retain(|key, _| key != saved.path_field && key != saved.size_field);
        }
    }
    folder.close().await;
    Ok(response)
}

/// Says where this program is, if the agent's shell would not find it.
fn program_location(app: &App) -> anyhow::Result<Option<String>> {
    if launch::on_path().is_some() {
        return Ok(None);
    }
    Ok(Some(format!("foldout is not on PATH; it is {}", Launch::current(&app.paths)?.program)))
}

impl ToolUse {
    fn source(&self, app: &App, hook: &Hook, field: &str) -> anyhow::Result<Source> {
        let saved = &hook.saved_output;
        let text = match self.tool_response[saved.path_field].as_str() {
            Some(file) if field == saved.text_field => read_saved(file, app.config.limits.message_bytes)?,
            _ => self.tool_response[field].as_str().unwrap_or_default().to_owned(),
        };
        // These tools have no server, so only the config's top-level rules apply.
        let model = app.config.model_for("", &self.tool_name);
        Ok(Source::from_shell(
            &self.tool_name,
            &self.tool_input,
            text,
            self.file_shown().map(str::to_owned),
            model,
        ))
    }

    fn words(&self) -> Vec<&str> {
        self.tool_input["command"].as_str().unwrap_or_default().split_whitespace().collect()
    }

    /// Whether the command is `foldout read`, whose output is as long as the agent wanted it.
    fn is_unfolding(&self) -> bool {
        self.words().windows(2).any(|pair| is_foldout(pair[0]) && pair[1] == "read")
    }

    /// The file that the command prints, if it does no more than that.
    fn file_shown(&self) -> Option<&str> {
        match self.words()[..] {
            ["cat", file] | ["cat", "-n", file] => Some(file.trim_matches(['"', '\''])),
            _ => None,
        }
    }
}

fn is_foldout(program: &str) -> bool {
    program.trim_end_matches(['"', '\'']).trim_end_matches(".exe").ends_with("foldout")
}

/// The whole of an output that the client cut, and saved in `file`.
fn read_saved(file: &str, max_bytes: usize) -> anyhow::Result<String> {
    let metadata = std::fs::metadata(file).with_context(|| format!("cannot read {file}"))?;
    ensure!(
        metadata.is_file() && metadata.len() <= max_bytes as u64,
        "{file} is no file within limits.messageBytes"
    );
    Ok(String::from_utf8_lossy(&std::fs::read(file)?).into_owned())
}
