//! Runs a command with this process's stdin, and passes signals on to it.

use std::io::{self, IsTerminal};
use std::process::ExitStatus;
use std::time::Duration;

use tokio::process::Command;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use super::capture::Capture;
use crate::platform::{OutputPipes, Signals};

const CHUNKS_IN_FLIGHT: usize = 16;
/// A process that the command left running may keep its pipes open for ever.
const DRAIN_TIME: Duration = Duration::from_secs(1);
/// After this long, an unfinished line is taken for a question to the user.
const PROMPT_TIME: Duration = Duration::from_secs(1);

/// The command writes straight to this process's stdout and stderr.
pub async fn run_uncaptured(mut command: Command) -> io::Result<ExitStatus> {
    let mut signals = Signals::listen()?;
    let mut child = command.spawn()?;
    signals.pass_on_until_exit(&mut child).await
}

/// What the command prints goes to `capture`. A prompt is shown while that has at most `short_bytes`.
pub async fn run(mut command: Command, capture: &mut Capture, short_bytes: usize) -> io::Result<ExitStatus> {
    let mut signals = Signals::listen()?;
    let pipes = OutputPipes::of(command.as_std_mut())?;
    let mut child = command.spawn()?;
    // It holds the pipes' other ends, which would otherwise never close.
    drop(command);
    let (sender, mut chunks) = mpsc::channel(CHUNKS_IN_FLIGHT);
    std::thread::Builder::new().name("output".into()).spawn(move || {
        pipes.read(|stream, bytes| sender.blocking_send((stream, bytes.to_vec())).is_ok());
    })?;

    let has_user = io::stdin().is_terminal();
    let mut exit = std::pin::pin!(signals.pass_on_until_exit(&mut child));
    let status = loop {
        let may_be_asking = has_user && capture.bytes() <= short_bytes && capture.may_end_with_prompt();
        tokio::select! {
            status = &mut exit => break status?,
            Some((stream, bytes)) = chunks.recv() => capture.push(stream, &bytes),
            () = sleep(PROMPT_TIME), if may_be_asking => drop(capture.print()),
        }
    };
    let draining = async {
        while let Some((stream, bytes)) = chunks.recv().await {
            capture.push(stream, &bytes);
        }
    };
    timeout(DRAIN_TIME, draining).await.ok();
    Ok(status)
}
