//! The `command` stage: a user's program splits a section. `docs/extending.md` has the protocol.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::{Excerpt, Part, Stage, StageError};

const MAX_OUTPUT: u64 = 64 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct CommandStage {
    command: String,
    #[serde(default)]
    args: Vec<String>,
    /// How many levels it is asked about; 1 is the top alone.
    #[serde(default = "one")]
    levels: usize,
    #[serde(default = "two_seconds")]
    timeout_ms: u64,
}

fn one() -> usize {
    1
}

fn two_seconds() -> u64 {
    2000
}

#[derive(Deserialize)]
struct GivenPart {
    start: usize,
    end: usize,
    #[serde(default)]
    title: String,
    #[serde(default)]
    summary: String,
}

impl Stage for CommandStage {
    fn split(&self, section: &Excerpt<'_>) -> Result<Option<Vec<Part>>, StageError> {
        if section.depth() >= self.levels {
            return Ok(None);
        }
        let mut child = Command::new(&self.command)
            .args(&self.args)
            .env("FOLDOUT_TYPE", section.content_type())
            .env("FOLDOUT_DEPTH", section.depth().to_string())
            .env("FOLDOUT_FILE_NAME", section.file_name().unwrap_or_default().replace('\0', ""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot start `{}`: {error}", self.command))?;
        let output = self.converse(&mut child, section.text().to_owned());
        _ = child.kill();
        _ = child.wait();
        let parts: Option<Vec<GivenPart>> = serde_json::from_slice(&output?)
            .map_err(|error| format!("`{}` did not print a JSON list of parts: {error}", self.command))?;
        let part = |part: GivenPart| Part::new(part.start..part.end, part.title, part.summary);
        Ok(parts.filter(|parts| !parts.is_empty()).map(|parts| parts.into_iter().map(part).collect()))
    }
}

impl CommandStage {
    /// Each pipe has a thread, so that neither a full nor a silent one outlasts the deadline.
    fn converse(&self, child: &mut Child, text: String) -> Result<Vec<u8>, StageError> {
        let (started, timeout) = (Instant::now(), Duration::from_millis(self.timeout_ms));
        let late = || format!("`{}` took longer than its timeoutMs of {}", self.command, self.timeout_ms);
        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or("it has no pipes")?;
        let (sender, receiver) = mpsc::sync_channel(1);
        std::thread::Builder::new().spawn(move || stdin.write_all(text.as_bytes()))?;
        std::thread::Builder::new().spawn(move || {
            let mut output = Vec::new();
            _ = sender.send(stdout.take(MAX_OUTPUT).read_to_end(&mut output).map(|_| output));
        })?;
        let output = receiver.recv_timeout(timeout).map_err(|_| late())??;
        loop {
            match child.try_wait()? {
                Some(status) if status.success() => return Ok(output),
                Some(status) => return Err(format!("`{}` failed ({status})", self.command).into()),
                None if started.elapsed() > timeout => return Err(late().into()),
                None => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}
