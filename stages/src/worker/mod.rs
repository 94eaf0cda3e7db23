//! Work that may never end, tree-sitter and jq, runs in processes that can be killed.

mod job;
mod process;
mod serve;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use foldout_detectors::{Fallback, Limits, Section};
use job::{Job, Outcome, Task};
use process::{Failure, Worker};
pub use serve::serve_worker;

use crate::{Error, Settings, jq, lock};

const MAX_BUSY: usize = 4;
const MAX_IDLE: usize = 1;
/// After a larger job a worker is not kept, since it would hold on to the memory.
const LARGE_JOB: usize = 2 << 20;
/// Time for a parser that watches its own deadline to say so, and for a new process to start.
const PARSE_GRACE: Duration = Duration::from_secs(1);

pub(crate) struct Workers {
    command: Option<(PathBuf, Vec<String>)>,
    jq_time: Duration,
    max_bytes: u64,
    idle: Mutex<Vec<Worker>>,
    busy: Mutex<usize>,
    freed: Condvar,
}

impl Workers {
    pub fn new(settings: &Settings) -> Self {
        let (idle, busy, freed) = Default::default();
        let command = settings.worker.clone();
        Self { command, jq_time: settings.jq_time, max_bytes: settings.jq_bytes, idle, busy, freed }
    }

    pub fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let task = || Task::Split {
            text: Cow::Borrowed(section.text(source)),
            format: section.format.clone(),
            limits: *limits,
        };
        let outcome = match self.run(task(), limits.time.saturating_add(PARSE_GRACE)) {
            // The parser's own deadline nearly always holds, which beats having no structure.
            Err(Failure::NotStarted(_)) => Ok(task().run()),
            outcome => outcome,
        };
        match outcome {
            Ok(Outcome::Split(Ok(mut sections))) => {
                shift(&mut sections, section.range.start);
                Ok(sections)
            }
            Ok(Outcome::Split(Err(fallback))) => Err(fallback),
            Err(Failure::TimedOut) => Err(Fallback::TimedOut),
            _ => Err(Fallback::Syntax("its parser crashed".into())),
        }
    }

    pub fn jq(&self, program: &str, input: jq::Input<'_>) -> Result<jq::Output, Error> {
        let advice = "Look for a loop, or narrow it with section.";
        let failure = match self.run(Task::Jq { program: Cow::Borrowed(program), input }, self.jq_time) {
            Ok(Outcome::Jq(output)) => return output.map_err(Error::BadQuery),
            Err(Failure::TimedOut) => {
                format!("jq was stopped after {} ms (limits.jqMs). {advice}", self.jq_time.as_millis())
            }
            Err(Failure::NotStarted(error)) => {
                format!("jq cannot start its worker process: {error}. Restart foldout.")
            }
            _ => format!("jq ran out of stack, or of its {} MiB of memory. {advice}", self.max_bytes >> 20),
        };
        Err(Error::Failed(failure))
    }

    fn run(&self, task: Task<'_>, time: Duration) -> Result<Outcome, Failure> {
        let Some((program, args)) = &self.command else { return Ok(task.run()) };
        let _turn = Turn::take(self);
        let request = Job { task, time, max_bytes: self.max_bytes }.encode();
        let is_large = request.len() > LARGE_JOB;
        let idle = lock(&self.idle).pop().filter(Worker::is_alive);
        let worker = idle.map_or_else(|| Worker::start(program, args), Ok).map_err(Failure::NotStarted)?;
        let response = worker.ask(request, time)?;
        let mut idle = lock(&self.idle);
        if !is_large && response.len() <= LARGE_JOB && idle.len() < MAX_IDLE {
            idle.push(worker);
        }
        drop(idle);
        Outcome::decode(&response).ok_or(Failure::Died)
    }
}

/// The right to keep one worker busy.
struct Turn<'a>(&'a Workers);

impl<'a> Turn<'a> {
    fn take(workers: &'a Workers) -> Self {
        let waited = workers.freed.wait_while(lock(&workers.busy), |busy| *busy >= MAX_BUSY);
        *waited.unwrap_or_else(PoisonError::into_inner) += 1;
        Self(workers)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *lock(&self.0.busy) -= 1;
        self.0.freed.notify_one();
    }
}

fn shift(sections: &mut [Section], by: usize) {
    for section in sections {
        section.range = section.range.start + by..section.range.end + by;
        if let Some(children) = section.known.as_mut().and_then(|known| known.children.as_mut()) {
            shift(children, by);
        }
    }
}
