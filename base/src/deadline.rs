//! How long plain, blocking work may go on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cpu_time::ThreadTime;

/// A flag that tells work on another thread that nobody waits for it any more.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Raises the flag, for every clone.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the flag is raised. Cheap enough for an inner loop.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Why work was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    /// It used up its time.
    TimedOut,
    /// Nobody waits for it any more.
    Cancelled,
}

/// A limit on the CPU time of the current thread, and a way to stop earlier.
///
/// CPU time is counted, and not the time on the wall, so that the outcome of a piece of work does not
/// depend on what else the machine is doing.
#[derive(Clone, Debug)]
pub struct Deadline {
    started: ThreadTime,
    limit: Duration,
    cancellation: Cancellation,
}

impl Deadline {
    /// Starts to count now.
    pub fn after(limit: Duration, cancellation: &Cancellation) -> Self {
        Self { started: ThreadTime::now(), limit, cancellation: cancellation.clone() }
    }

    /// A deadline that never passes.
    pub fn never() -> Self {
        Self::after(Duration::MAX, &Cancellation::default())
    }

    /// Fails once the work must stop. It costs a system call, so call it about once a millisecond.
    pub fn check(&self) -> Result<(), Stopped> {
        if self.cancellation.is_cancelled() {
            Err(Stopped::Cancelled)
        } else if self.spent() > self.limit {
            Err(Stopped::TimedOut)
        } else {
            Ok(())
        }
    }

    /// The CPU time that this thread has used since the start.
    pub fn spent(&self) -> Duration {
        self.started.elapsed()
    }
}
