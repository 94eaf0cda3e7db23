//! One worker process, as foldout holds it.

use std::io;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::job::{Job, POLL_INTERVAL};
use super::protocol::{receive, send};

/// A worker with nothing to do for this long is ended.
const IDLE_TIME: Duration = Duration::from_secs(30);

pub(super) enum Failure {
    NotStarted(io::Error),
    TimedOut,
    Died,
}

/// Dropping it ends the process.
pub(super) struct Worker {
    child: Arc<Mutex<Child>>,
    requests: SyncSender<Vec<u8>>,
    responses: Receiver<Vec<u8>>,
    last_used: Instant,
}

impl Worker {
    pub fn start(program: &Path, args: &[String]) -> io::Result<Self> {
        let mut child = Command::new(program)
            .args(args)
            .env_clear()
            // Windows cannot start a program without it.
            .envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let stdin = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (requests, request_receiver) = mpsc::sync_channel(1);
        let (response_sender, responses) = mpsc::sync_channel(1);
        let worker =
            Self { child: Arc::new(Mutex::new(child)), requests, responses, last_used: Instant::now() };

        // The pipes have a thread of their own, so that the caller can stop waiting.
        let child = worker.child.clone();
        std::thread::Builder::new().name("worker pipes".into()).spawn(move || {
            relay(request_receiver, stdin, stdout, response_sender);
            let mut child = child.lock();
            _ = child.kill();
            _ = child.wait();
        })?;
        Ok(worker)
    }

    /// Whether it is running, and in no danger of being ended as idle.
    pub fn is_usable(&self) -> bool {
        self.last_used.elapsed() < IDLE_TIME / 2 && matches!(self.child.lock().try_wait(), Ok(None))
    }

    /// Sends `request` and waits for the response. If `job` is cancelled meanwhile, unwinding drops this
    /// worker, which ends it.
    pub fn call(&mut self, job: &Job, request: Vec<u8>, timeout: Duration) -> Result<Vec<u8>, Failure> {
        let started = Instant::now();
        self.requests.send(request).map_err(|_| Failure::Died)?;
        while started.elapsed() < timeout {
            match self.responses.recv_timeout(POLL_INTERVAL) {
                Ok(response) => {
                    self.last_used = Instant::now();
                    return Ok(response);
                }
                Err(RecvTimeoutError::Timeout) => job.check(),
                Err(RecvTimeoutError::Disconnected) => return Err(Failure::Died),
            }
        }
        Err(Failure::TimedOut)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.lock().kill();
    }
}

/// Passes messages both ways until the worker is idle, dropped or dead.
fn relay(
    requests: Receiver<Vec<u8>>,
    mut stdin: ChildStdin,
    mut stdout: ChildStdout,
    responses: SyncSender<Vec<u8>>,
) {
    while let Ok(request) = requests.recv_timeout(IDLE_TIME) {
        let sent = send(&mut stdin, &request);
        drop(request);
        let Ok(response) = sent.and_then(|()| receive(&mut stdout)) else { return };
        _ = responses.send(response);
    }
}
