//! Starts each job on a blocking thread when its turn comes, and cancels it when nobody waits for it.

use std::sync::Arc;
use std::time::Duration;

use foldout_base::deadline::Stopped;

use super::job::{Canceller, Job};
use super::slots::Slots;
use crate::error::Error;
use crate::settings::DEFAULT_SEARCH_TIME;

/// What a job mostly does. Each kind queues apart, so that endless jq delays no outline or search.
#[derive(Clone, Copy)]
pub(crate) enum Workload {
    /// Text or an outline. It starts at once, and only the parses in it have a deadline.
    Read,
    Search,
    Jq,
}

#[derive(Clone)]
pub(crate) struct Scheduler {
    searches: Arc<Slots>,
    jq_programs: Arc<Slots>,
    pub search_time: Duration,
}

impl Default for Scheduler {
    fn default() -> Self {
        Self { searches: Arc::default(), jq_programs: Arc::default(), search_time: DEFAULT_SEARCH_TIME }
    }
}

impl Scheduler {
    /// Runs `work` as a job of `owner`. Dropping the future cancels it.
    pub async fn run<T: Send + 'static>(
        &self,
        owner: &str,
        workload: Workload,
        work: impl FnOnce(&Job) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let slot = match workload {
            Workload::Read => None,
            Workload::Search => Some(self.searches.acquire(owner).await),
            Workload::Jq => Some(self.jq_programs.acquire(owner).await),
        };
        let time_limit = match workload {
            Workload::Search => self.search_time,
            // A jq program's own limit is kept by its worker.
            Workload::Read | Workload::Jq => Duration::MAX,
        };
        let guard = CancelOnDrop(Canceller::default());
        let canceller = guard.0.clone();
        let owner = owner.to_owned();
        let thread = tokio::task::spawn_blocking(move || {
            let _slot = slot;
            Job::run(owner, canceller, time_limit, work)
        });
        match thread.await {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(Stopped::TimedOut)) => Err(Error::search_timed_out(time_limit)),
            Ok(Err(Stopped::Cancelled)) => Err(Error::Failed("The read was cancelled.".into())),
            Err(panic) => Err(Error::Failed(format!(
                "foldout failed here ({panic}). The original is whole: use section=\"raw\"."
            ))),
        }
    }
}

struct CancelOnDrop(Canceller);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
