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
use crate::clients::{self, Cut, Frame, Hook, Replacement};
use crate::folder::{Folder, Reader, Source, shell_reader};
use crate::install::launch;
use crate::platform::runtime::block_on;

/// The model must not take a denial for a failure, and run the command again.
const NO_ERROR: &str = "This is no error: the command ran, and foldout folded its long output.";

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
        "a client runs this, with its event on stdin; `foldout setup --hooks` installs it"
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
    let Some((client, hook)) = clients::hook(call.hook_event_name.as_deref()) else { return Ok(None) };
    // The client may have to act on an error, as by asking to widen its sandbox.
    let has_error = !call.tool_response["error"].is_null();
    if call.tool_response["isImage"] == true || has_error || call.is_unfolding() {
        return Ok(None);
    }
    let app = load_app()?;
    let folder = Folder::for_command(app.clone());
    let reader = Reader { limit: app.config.reply_bytes_for("", &call.tool_name), ..shell_reader() };
    // Most output is short, and for that no worker is started.
    let mut long_fields = Vec::new();
    for &field in hook.text_fields(&call.tool_name) {
        let source = call.source(&app, hook, field, client.quirks.command_cut(false))?;
        if folder.would_fold(&reader, &source)? {
            long_fields.push((field, Source { postscript: launch::location_note(), ..source }));
        }
    }
    if long_fields.is_empty() {
        return Ok(None);
    }
    let outlines = block_on(async {
        let mut outlines = Vec::new();
        for (field, source) in long_fields {
            outlines.push((field, folder.fold(&reader, source).await?.into_text()));
        }
        folder.close().await;
        Ok(outlines)
    })?;
    Ok(match &hook.replacement {
        Replacement::Response => Some(with_outlines(hook, call.tool_response, outlines)),
        Replacement::Denial(frame) => denial(frame, &call.tool_response, &outlines[0]),
    })
}

/// The answer that replaces `response`, and in it each of these fields.
fn with_outlines(hook: &Hook, mut response: Value, outlines: Vec<(&str, String)>) -> Value {
    for (field, outline) in outlines {
        response[field] = outline.into();
        if let Some(saved) = hook.saved_output.as_ref().filter(|saved| saved.text_field == field)
            && let Some(response) = response.as_object_mut()
        {
            response.retain(|key, _| key != saved.path_field && Some(key.as_str()) != saved.size_field);
        }
    }
    json!({"hookSpecificOutput": {"hookEventName": hook.event, "updatedToolOutput": response}})
}

fn denial(frame: &Frame, response: &Value, (field, outline): &(&str, String)) -> Option<Value> {
    let mut text = response[field].as_str()?.to_owned();
    text.replace_range(frame.output_in(&text)?, &outline.replace(frame.escape.0, frame.escape.1));
    Some(json!({"decision": "deny", "reason": format!("{NO_ERROR}\n{text}")}))
}

impl ToolUse {
    fn source(&self, app: &App, hook: &Hook, field: &str, cut: Cut) -> anyhow::Result<Source> {
        let saved = hook.saved_output.as_ref().filter(|saved| saved.text_field == field);
        let shown = self.tool_response[field].as_str().unwrap_or_default();
        let file = saved.and_then(|saved| self.tool_response[saved.path_field].as_str());
        let text = match (file, &hook.replacement) {
            (Some(file), _) => read_saved(file, app.config.limits.message_bytes)?,
            (None, Replacement::Denial(frame)) => {
                shown[frame.output_in(shown).unwrap_or_default()].to_owned()
            }
            (None, Replacement::Response) => shown.to_owned(),
        };
        // The client has cut this one already, which it may do by lines too.
        let cut = match file {
            Some(_) => Cut { whole_bytes: 0, kept_bytes: cut.kept_bytes.min(shown.len()), ..cut },
            None => cut,
        };
        // These tools have no server, so only the config's top-level rules apply.
        let model = app.config.model_for("", &self.tool_name);
        let file_name = self.file_shown().map(str::to_owned);
        Ok(Source::from_shell(&self.tool_name, &self.tool_input, text, file_name, model).cut_by(cut))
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
