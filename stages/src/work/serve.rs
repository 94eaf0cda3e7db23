//! The inside of a worker process.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};

use cpu_time::ProcessTime;
use foldout_base::deadline::Cancellation;

use super::job::POLL_INTERVAL;
use super::memory;
use super::protocol::{Request, decode, encode, receive, send};
use super::task::Outcome;

/// jq programs and syntax trees recurse.
const STACK_BYTES: usize = 256 << 20;

/// The body of a worker process: answers requests on stdin. Call it with no async runtime.
pub fn serve_worker() -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    let mut stdout = io::stdout().lock();
    while let Ok(message) = receive(&mut stdin) {
        let request: Request<'_> = decode(&message).ok_or(io::ErrorKind::InvalidData)?;
        memory::cap(memory_limit(&request));
        answer(&request, &mut stdout)?;
    }
    Ok(())
}

fn memory_limit(request: &Request<'_>) -> u64 {
    request.memory_bytes.saturating_add(STACK_BYTES as u64)
}

/// Runs the task on a thread, and watches its CPU time and memory from this one. A thread cannot be stopped,
/// so the process ends if either runs out. That also ends a worker whose foldout is gone.
fn answer(request: &Request<'_>, stdout: &mut impl Write) -> io::Result<()> {
    let started = ProcessTime::now();
    let (sender, receiver) = mpsc::sync_channel(1);
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
            _ = request.task.run(&Cancellation::default(), |outcome| sender.send(encode(&outcome)));
        })?;
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(response) => return send(stdout, &response),
                Err(_) if memory::uncapped_use().is_some_and(|used| used > memory_limit(request)) => {
                    std::process::exit(1)
                }
                Err(RecvTimeoutError::Timeout) if started.elapsed() <= request.cpu_time => {}
                Err(RecvTimeoutError::Timeout) => {
                    _ = send(stdout, &encode(&Outcome::TimedOut));
                    std::process::exit(1);
                }
                Err(RecvTimeoutError::Disconnected) => std::process::exit(1),
            }
        }
    })
}
