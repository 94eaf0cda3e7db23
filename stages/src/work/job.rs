//! The context of one read: its owner, its deadline and its cancellation.
//!
//! The tree is lazy, so almost any getter may have to parse. A job that must stop therefore unwinds to
//! [`Job::run`], as a cancelled query does in rust-analyzer, and no getter returns an error. Nothing that
//! is half built reaches a cache.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use foldout_base::deadline::{Cancellation, Deadline, Stopped};
use parking_lot::{Mutex, MutexGuard};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

/// Reading the clock is a system call, so only one in this many checks does.
const CHECKS_PER_CLOCK_READING: u32 = 1024;
/// How often a job that is blocked looks whether it was cancelled.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// In a program that aborts on a panic, unwinding would end the process. There, a job runs to its end.
const CAN_STOP: bool = cfg!(panic = "unwind");

/// Cancels a job, whether it is computing or waiting.
#[derive(Clone, Default)]
pub(super) struct Canceller {
    flag: Cancellation,
    token: CancellationToken,
}

impl Canceller {
    pub fn cancel(&self) {
        if CAN_STOP {
            self.flag.cancel();
            self.token.cancel();
        }
    }
}

pub(crate) struct Job {
    owner: String,
    canceller: Canceller,
    time_limit: Duration,
    deadline: Deadline,
    runtime: Handle,
    checks: Cell<u32>,
}

impl Job {
    /// Runs `work` on this thread, which must be a blocking thread of a runtime, for at most
    /// `time_limit` of CPU time.
    pub(super) fn run<T>(
        owner: String,
        canceller: Canceller,
        time_limit: Duration,
        work: impl FnOnce(&Self) -> T,
    ) -> Result<T, Stopped> {
        let enforced_limit = if CAN_STOP { time_limit } else { Duration::MAX };
        let deadline = Deadline::after(enforced_limit, &canceller.flag);
        let job =
            Self { owner, canceller, time_limit, deadline, runtime: Handle::current(), checks: Cell::new(0) };
        catch_unwind(AssertUnwindSafe(|| work(&job))).map_err(|payload| match payload.downcast() {
            Ok(stopped) => *stopped,
            Err(panic) => resume_unwind(panic),
        })
    }

    pub fn owner(&self) -> &str {
        &self.owner
    }

    /// The CPU time that the whole job may take.
    pub fn time_limit(&self) -> Duration {
        self.time_limit
    }

    /// Ends the job here if it was cancelled or is out of time. Call it in every loop over the text.
    #[inline]
    pub fn check(&self) {
        let checks = self.checks.get().wrapping_add(1);
        self.checks.set(checks);
        if self.canceller.flag.is_cancelled() || checks.is_multiple_of(CHECKS_PER_CLOCK_READING) {
            self.stoppable(Deadline::check);
        }
    }

    /// Runs `work` under the job's deadline, and ends the job if that stops it.
    pub fn stoppable<T>(&self, work: impl FnOnce(&Deadline) -> Result<T, Stopped>) -> T {
        work(&self.deadline).unwrap_or_else(|stopped| stop(stopped))
    }

    /// For a step that has a deadline of its own. Call [`Job::check`] after that step.
    pub fn cancellation(&self) -> &Cancellation {
        &self.canceller.flag
    }

    /// Runs `here`, and meanwhile `beside` on another thread, as a job with the same owner, cancellation and limit.
    pub fn join<A, B: Send>(&self, here: impl FnOnce() -> A, beside: impl Fn(&Self) -> B + Sync) -> (A, B) {
        let (owner, canceller, runtime) = (self.owner.clone(), self.canceller.clone(), self.runtime.clone());
        let (time_limit, beside) = (self.time_limit, &beside);
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().spawn_scoped(scope, move || {
                let _runtime = runtime.enter();
                Self::run(owner, canceller, time_limit, beside)
            });
            let first = here();
            let second = match thread.map(|thread| thread.join()) {
                Ok(Ok(outcome)) => outcome.unwrap_or_else(|stopped| stop(stopped)),
                Ok(Err(panic)) => resume_unwind(panic),
                // No thread could be started.
                Err(_) => beside(self),
            };
            (first, second)
        })
    }

    /// Blocks until `future` is ready, or ends the job if it is cancelled first.
    pub fn wait<T>(&self, future: impl Future<Output = T>) -> T {
        let outcome = self.runtime.block_on(self.canceller.token.run_until_cancelled(future));
        outcome.unwrap_or_else(|| stop(Stopped::Cancelled))
    }

    /// Takes a lock that another job may hold for long, or ends this job if it is cancelled first.
    pub fn lock<'a, T>(&self, mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
        loop {
            if let Some(guard) = mutex.try_lock_for(POLL_INTERVAL) {
                return guard;
            }
            self.check();
        }
    }
}

/// Unlike a panic, this prints nothing.
#[cold]
fn stop(reason: Stopped) -> ! {
    resume_unwind(Box::new(reason))
}

/// `None` if `work` panics. A job that is being stopped goes on unwinding, unlike in `catch_unwind`.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(value) => Some(value),
        Err(payload) if payload.is::<Stopped>() => resume_unwind(payload),
        Err(_) => None,
    }
}
