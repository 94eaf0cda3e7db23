//! The `command` stage: a user's program splits a section. `docs/extending.md` has the protocol.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::stage::{Excerpt, Part, Stage, StageError};
use crate::work::{Job, POLL_INTERVAL};

const MAX_OUTPUT_BYTES: u64 = 64 << 20;
/// A program that has closed its output is about to exit, so it is asked often.
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(1);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct CommandStage {
    command: String,
    #[serde(default)]
    args: Vec<String>,
    /// How many levels it is asked about; 1 is the top alone.
    #[serde(default = "default_levels")]
    levels: usize,
    #[serde(default = "default_timeout_ms")]
    timeout_ms: u64,
}

fn default_levels() -> usize {
    1
}

fn default_timeout_ms() -> u64 {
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
        let child = Command::new(self.executable())
            .args(&self.args)
            .env("FOLDOUT_TYPE", section.content_type())
            .env("FOLDOUT_DEPTH", section.depth().to_string())
            .env("FOLDOUT_FILE_NAME", section.file_name().unwrap_or_default().replace('\0', ""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot start `{}`: {error}", self.command))?;
        let output =
            self.output_of(section.span.node().job(), KillOnDrop(child), section.text().to_owned())?;
        let parts: Option<Vec<GivenPart>> = serde_json::from_slice(&output)
            .map_err(|error| format!("`{}` did not print a JSON list of parts: {error}", self.command))?;
        let part = |part: GivenPart| Part::new(part.start..part.end, part.title, part.summary);
        Ok(parts.filter(|parts| !parts.is_empty()).map(|parts| parts.into_iter().map(part).collect()))
    }
}

impl CommandStage {
    /// Windows does not find `npx.cmd` under the name `npx` by itself.
    fn executable(&self) -> PathBuf {
        #[cfg(windows)]
        if let Ok(found) = which::which(&self.command) {
            return found;
        }
        self.command.clone().into()
    }

    /// Each pipe has a thread, so that neither a full nor a silent one outlasts the deadline or the job.
    fn output_of(&self, job: &Job, mut child: KillOnDrop, input: String) -> Result<Vec<u8>, StageError> {
        let started = Instant::now();
        let mut stdin = child.0.stdin.take().ok_or("it has no stdin")?;
        let stdout = child.0.stdout.take().ok_or("it has no stdout")?;
        let (sender, receiver) = mpsc::sync_channel(1);
        std::thread::Builder::new().spawn(move || stdin.write_all(input.as_bytes()))?;
        std::thread::Builder::new().spawn(move || {
            let mut output = Vec::new();
            let read = stdout.take(MAX_OUTPUT_BYTES).read_to_end(&mut output);
            _ = sender.send(read.map(|_| output));
        })?;
        let output = loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => self.check_time(job, started)?,
                received => break received??,
            }
        };
        loop {
            match child.0.try_wait()? {
                Some(status) if status.success() => return Ok(output),
                Some(status) => return Err(format!("`{}` failed ({status})", self.command).into()),
                None => self.check_time(job, started)?,
            }
            std::thread::sleep(EXIT_POLL_INTERVAL);
        }
    }

    fn check_time(&self, job: &Job, started: Instant) -> Result<(), StageError> {
        job.check();
        if started.elapsed() <= Duration::from_millis(self.timeout_ms) {
            return Ok(());
        }
        Err(format!("`{}` took longer than its timeoutMs of {}", self.command, self.timeout_ms).into())
    }
}

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
