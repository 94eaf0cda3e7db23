//! The inside of a worker process.

use std::io;
use std::sync::mpsc;
use std::time::Duration;

use super::job::{Job, receive, send};

const STACK_BYTES: usize = 256 << 20;
/// foldout ends a late worker itself. This is for when foldout is gone.
const ORPHAN_GRACE: Duration = Duration::from_secs(2);

/// The body of a worker process: answers requests on stdin. Call it with no async runtime.
pub fn serve_worker() -> io::Result<()> {
    let (mut stdin, mut stdout) = (io::stdin().lock(), io::stdout().lock());
    while let Ok(request) = receive(&mut stdin) {
        let job = Job::decode(&request).ok_or(io::ErrorKind::InvalidData)?;
        cap_memory(job.max_bytes.saturating_add(STACK_BYTES as u64));
        let (done, outcome) = mpsc::sync_channel(1);
        std::thread::scope(|scope| {
            let work = move || _ = done.send(job.task.run().encode());
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
            match outcome.recv_timeout(job.time.saturating_add(ORPHAN_GRACE)) {
                Ok(response) => send(&mut stdout, &response),
                Err(_) => std::process::exit(1),
            }
        })?;
    }
    Ok(())
}

#[cfg(unix)]
fn cap_memory(bytes: u64) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    for (resource, limit) in [(Resource::Data, bytes), (Resource::Core, 0)] {
        let maximum = getrlimit(resource).maximum;
        _ = setrlimit(resource, Rlimit { current: Some(limit.min(maximum.unwrap_or(u64::MAX))), maximum });
    }
}

/// Only the time limit holds here.
#[cfg(not(unix))]
fn cap_memory(_bytes: u64) {}
