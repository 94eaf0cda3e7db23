//! One worker process, as foldout holds it.

use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::job::{receive, send};
use crate::lock;

/// A worker with nothing to do for this long is ended.
const IDLE: Duration = Duration::from_secs(30);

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
    last_used: Mutex<Instant>,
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
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut stdin, mut stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let child = Arc::new(Mutex::new(child));
        let ((requests, pending), (answered, responses)) =
            (mpsc::sync_channel::<Vec<u8>>(1), mpsc::sync_channel(1));
        let reaped = child.clone();
        // The pipes have a thread of their own, so that the caller can stop waiting.
        std::thread::Builder::new().name("worker pipes".into()).spawn(move || {
            while let Ok(request) = pending.recv_timeout(IDLE) {
                let sent = send(&mut stdin, &request);
                drop(request);
                let Ok(response) = sent.and_then(|()| receive(&mut stdout)) else { break };
                _ = answered.send(response);
            }
            drop(answered);
            let mut child = lock(&reaped);
            _ = child.kill();
            _ = child.wait();
        })?;
        Ok(Self { child, requests, responses, last_used: Mutex::new(Instant::now()) })
    }

    /// Whether it is running, and in no danger of being ended as idle.
    pub fn is_alive(&self) -> bool {
        lock(&self.last_used).elapsed() < IDLE / 2 && matches!(lock(&self.child).try_wait(), Ok(None))
    }

    pub fn ask(&self, request: Vec<u8>, time: Duration) -> Result<Vec<u8>, Failure> {
        self.requests.send(request).map_err(|_| Failure::Died)?;
        let response = self.responses.recv_timeout(time).map_err(|error| match error {
            RecvTimeoutError::Timeout => Failure::TimedOut,
            RecvTimeoutError::Disconnected => Failure::Died,
        });
        *lock(&self.last_used) = Instant::now();
        response
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = lock(&self.child).kill();
    }
}
