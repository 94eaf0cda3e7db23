//! Tries servers out. Each is probed from a process of its own, so that what it writes to stderr can be
//! masked and put beside its fault.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use foldout_base::ansi;
use foldout_detectors::{clip, count};
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::OwnedMutexGuard;

use super::probe::{Answer, Probe, QUIET, Tools};
use super::redaction::Redaction;
use super::target::Target;

/// Half of what the least patient clients wait.
const SLOW: Duration = Duration::from_secs(5);
/// How much of the end of a server's stderr is read. It is masked before it is cut any further.
const TAIL_BYTES: u64 = 64 << 10;
const QUOTED_LINES: usize = 3;
const QUOTED_LINE_BYTES: usize = 200;

pub struct Trials {
    timeout: Duration,
    message_bytes: usize,
    turns: Mutex<HashMap<Vec<String>, Arc<tokio::sync::Mutex<()>>>>,
}

/// The tools of a server that answered.
pub struct Listed {
    pub tools: Tools,
    took: Duration,
}

impl Listed {
    pub fn summary(&self) -> String {
        count(self.tools.len(), "tool")
    }

    /// Empty unless it was slow.
    pub fn note_on_speed(&self) -> String {
        if self.took < SLOW {
            return String::new();
        }
        format!("; slow to start ({} s), so a client may need a longer timeout", self.took.as_secs())
    }
}

impl Trials {
    pub fn new(timeout: Duration, message_bytes: usize) -> Self {
        Self { timeout, message_bytes, turns: Mutex::default() }
    }

    /// Waits until no other trial runs `server`, which several clients may list, and which may hold a
    /// port or a lock file.
    pub async fn turn_of(&self, server: &Target) -> OwnedMutexGuard<()> {
        let identity = match server {
            Target::Program(program) => program.args.clone(),
            Target::Remote(remote) => vec![remote.url.clone()],
        };
        let turn = self.turns.lock().entry(identity).or_default().clone();
        turn.lock_owned().await
    }

    /// The error says why the server did not answer, with no secret in it.
    pub async fn run(
        &self,
        target: &Target,
        client_name: &str,
        secrets: &Redaction,
    ) -> Result<Listed, String> {
        let probe = Probe {
            target,
            client_name: client_name.to_owned(),
            timeout: self.timeout,
            message_bytes: self.message_bytes,
        };
        let start = Instant::now();
        let (answer, stderr) = in_own_process(&probe).await.map_err(|error| format!("{error:#}"))?;
        match answer {
            Ok(tools) => Ok(Listed { tools, took: start.elapsed() }),
            Err(reason) => Err(secrets.apply(&reason) + &quotation(&secrets.apply(&ansi::strip(&stderr)))),
        }
    }
}

/// The answer, and the end of the server's stderr.
async fn in_own_process(probe: &Probe<&Target>) -> anyhow::Result<(Answer, String)> {
    // Not a pipe, which a process that the server leaves behind would hold open.
    let mut stderr = tempfile::tempfile().context("cannot make a temporary file")?;
    let mut command = Command::new(std::env::current_exe().context("cannot tell where this program is")?);
    command.args(["doctor", "--probe"]).env(QUIET.0, QUIET.1);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
    let mut prober = command.spawn().context("cannot start another foldout")?;
    if let Some(mut stdin) = prober.stdin.take() {
        stdin.write_all(&serde_json::to_vec(probe)?).await?;
    }
    let output = prober.wait_with_output().await?;
    let no_answer = |_| Err(format!("the foldout that tried it ended ({})", output.status));
    let answer = serde_json::from_slice(&output.stdout).unwrap_or_else(no_answer);
    Ok((answer, tail(&mut stderr)?))
}

fn tail(file: &mut std::fs::File) -> std::io::Result<String> {
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    // A line that is cut may begin with half a secret, which no mask would know.
    let cut_lines = usize::from(start > 0);
    Ok(text.split_inclusive('\n').skip(cut_lines).collect())
}

/// The last lines of `stderr` that name an error, or else just its last lines.
fn quotation(stderr: &str) -> String {
    let all: Vec<_> = stderr.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let errors: Vec<_> = all.iter().copied().filter(|line| line.to_lowercase().contains("error")).collect();
    let lines = if errors.is_empty() { all } else { errors };
    let last = &lines[lines.len().saturating_sub(QUOTED_LINES)..];
    if last.is_empty() {
        return String::new();
    }
    let clipped: Vec<_> = last.iter().map(|line| clip(line, QUOTED_LINE_BYTES)).collect();
    format!("; it printed: {}", clipped.join(" | "))
}
