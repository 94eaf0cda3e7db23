//! Linux, macOS and the BSDs.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, ExitStatus};

use futures_util::stream::{self, BoxStream, SelectAll, StreamExt};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Resource, Rlimit, Signal, getpgrp, kill_process, setrlimit};
use tokio::process::Child;
use tokio::signal::unix::{SignalKind, signal};

use super::{CHUNK_BYTES, Stream};
use crate::platform::unix::{is_ignored, is_stderr};

const PASSED_ON: [Signal; 6] =
    [Signal::TERM, Signal::HUP, Signal::INT, Signal::QUIT, Signal::USR1, Signal::USR2];
/// A shell gives this plus the number of the signal that ended a command.
const SIGNALLED: i32 = 128;

/// Where a command's output is read. The one that was read last comes last.
pub struct OutputPipes(Vec<(Stream, PipeReader)>);

impl OutputPipes {
    /// Only one pipe keeps the exact order, and only two keep the streams apart. So there is one if this
    /// process's own two streams go to the same place.
    pub fn of(command: &mut Command) -> io::Result<Self> {
        let (out, to_out) = io::pipe()?;
        if is_stderr(io::stdout()) {
            command.stdout(to_out.try_clone()?).stderr(to_out);
            return Ok(Self(vec![(Stream::Out, out)]));
        }
        let (err, to_err) = io::pipe()?;
        command.stdout(to_out).stderr(to_err);
        Ok(Self(vec![(Stream::Err, err), (Stream::Out, out)]))
    }

    /// Gives each chunk to `take`, until that gives false or the pipes close. This blocks.
    pub fn read(mut self, mut take: impl FnMut(Stream, &[u8]) -> bool) {
        let mut chunk = vec![0; CHUNK_BYTES];
        while !self.0.is_empty() {
            let Ok(ready) = self.ready() else { return };
            // Where both have something, the stream that was being written to has most likely not yet
            // given way to the other.
            for stream in ready.into_iter().rev() {
                let Some(at) = self.0.iter().position(|(known, _)| *known == stream) else { continue };
                let (_, mut pipe) = self.0.remove(at);
                match pipe.read(&mut chunk) {
                    Ok(0) | Err(_) => {}
                    Ok(length) if take(stream, &chunk[..length]) => self.0.push((stream, pipe)),
                    Ok(_) => return,
                }
            }
        }
    }

    fn ready(&self) -> io::Result<Vec<Stream>> {
        let mut polled: Vec<_> = self.0.iter().map(|(_, pipe)| PollFd::new(pipe, PollFlags::IN)).collect();
        rustix::io::retry_on_intr(|| poll(&mut polled, None))?;
        let pipes = self.0.iter().zip(&polled);
        Ok(pipes.filter(|(_, polled)| !polled.revents().is_empty()).map(|((stream, _), _)| *stream).collect())
    }
}

/// The signals that are meant for a command, and that would end this process before it.
pub struct Signals(SelectAll<BoxStream<'static, Signal>>);

impl Signals {
    /// Call it before the command starts. One that is ignored stays so, for the command too.
    pub fn listen() -> io::Result<Self> {
        let listeners = PASSED_ON.into_iter().filter(|kind| !is_ignored(kind.as_raw())).map(|kind| {
            let mut listener = signal(SignalKind::from_raw(kind.as_raw()))?;
            Ok(stream::poll_fn(move |context| listener.poll_recv(context)).map(move |()| kind).boxed())
        });
        Ok(Self(listeners.collect::<io::Result<_>>()?))
    }

    pub async fn pass_on_until_exit(&mut self, child: &mut Child) -> io::Result<ExitStatus> {
        let pid = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        loop {
            let kind = tokio::select! {
                status = child.wait() => return status,
                Some(kind) = self.0.next() => kind,
            };
            // The terminal has sent these to the command too, and a second one often means "stop at once".
            let is_typed = (kind == Signal::INT || kind == Signal::QUIT) && is_in_foreground();
            if let Some(pid) = pid.filter(|_| !is_typed) {
                kill_process(pid, kind).ok();
            }
        }
    }
}

fn is_in_foreground() -> bool {
    File::open("/dev/tty").is_ok_and(|terminal| rustix::termios::tcgetpgrp(terminal) == Ok(getpgrp()))
}

/// Ends this process by the signal that ended a command, or gives the command's exit code.
pub fn exit_like(status: ExitStatus) -> ExitCode {
    if let Some(signal) = status.signal() {
        // A core dump would be of the wrong program.
        setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) }).ok();
        #[allow(unsafe_code)]
        // SAFETY: neither call touches memory, and the default action needs no handler.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    ExitCode::from(status.code().unwrap_or(SIGNALLED + status.signal().unwrap_or(0)) as u8)
}
