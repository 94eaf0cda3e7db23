//! Windows, where pipes cannot be polled, and a console sends Ctrl+C to every process on it.

use std::io::{self, PipeReader, Read};
use std::process::{Command, ExitCode, ExitStatus};

use tokio::process::Child;
use tokio::signal::windows::{CtrlBreak, CtrlC, ctrl_break, ctrl_c};

use super::{CHUNK_BYTES, Stream};

/// Where a command's output is read: both streams in one pipe.
pub struct OutputPipes(PipeReader);

impl OutputPipes {
    pub fn of(command: &mut Command) -> io::Result<Self> {
        let (output, to_output) = io::pipe()?;
        command.stdout(to_output.try_clone()?).stderr(to_output);
        Ok(Self(output))
    }

    /// Gives each chunk to `take`, until that gives false or the pipe closes. This blocks.
    pub fn read(mut self, mut take: impl FnMut(Stream, &[u8]) -> bool) {
        let mut chunk = vec![0; CHUNK_BYTES];
        while let Ok(length @ 1..) = self.0.read(&mut chunk)
            && take(Stream::Out, &chunk[..length])
        {}
    }
}

/// Keeps Ctrl+C and Ctrl+Break from ending this process before the command.
pub struct Signals {
    _listeners: (CtrlC, CtrlBreak),
}

impl Signals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self { _listeners: (ctrl_c()?, ctrl_break()?) })
    }

    pub async fn pass_on_until_exit(&mut self, child: &mut Child) -> io::Result<ExitStatus> {
        child.wait().await
    }
}

/// Ends this process with a command's exit code, which here may not fit in an [`ExitCode`].
pub fn exit_like(status: ExitStatus) -> ExitCode {
    std::process::exit(status.code().unwrap_or(1))
}
