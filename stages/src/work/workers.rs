//! Work that may never end, or take any amount of memory, runs in processes that can be killed.

use std::convert::identity;
use std::path::PathBuf;
use std::time::Duration;

use foldout_detectors::{Fallback, Section};
use parking_lot::Mutex;

use super::job::Job;
use super::jq;
use super::pattern::Pattern;
use super::process::{Failure, Worker};
use super::protocol::{Request, decode, encode};
use super::slots::Slots;
use super::task::{Outcome, Task};
use crate::error::Error;
use crate::settings::Settings;

/// After a larger request or response a worker is not kept, since it would hold on to the memory.
const LARGE_MESSAGE_BYTES: usize = 2 << 20;
/// Time for a parser that watches its own deadline to say so.
const PARSE_GRACE: Duration = Duration::from_secs(1);
/// Converting data takes linear time, so this is only for a parser gone wrong.
const CONVERSION_TIME: Duration = Duration::from_secs(120);
/// A worker keeps its own limit, in CPU time. It is given up on by the clock only if it seems to be frozen:
/// after this long, plus many times that limit.
const FROZEN_AFTER: Duration = Duration::from_secs(30);
const FROZEN_AFTER_LIMITS: u32 = 20;

/// Why a section has no parts of its own type.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ParseFailure {
    #[error(transparent)]
    GaveUp(#[from] Fallback),
    #[error("its parser crashed")]
    Crashed,
}

impl ParseFailure {
    /// Whether another try might go better.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::GaveUp(Fallback::TimedOut) | Self::Crashed)
    }
}

pub(crate) struct Parse {
    pub sections: Result<Vec<Section>, ParseFailure>,
    /// Waiting for a worker is not counted.
    pub cpu_time: Duration,
}

pub(crate) struct Workers {
    /// `None` runs every task in this process.
    command: Option<(PathBuf, Vec<String>)>,
    jq_time: Duration,
    memory_bytes: u64,
    /// A parse can be part of any job. Searches and jq programs take their slots before they start.
    parses: Slots,
    idle: Mutex<Option<Worker>>,
}

impl Workers {
    pub fn new(settings: &Settings) -> Self {
        Self {
            command: settings.worker.clone(),
            jq_time: settings.jq_time,
            memory_bytes: settings.jq_bytes,
            parses: Slots::default(),
            idle: Mutex::default(),
        }
    }

    /// The children of `section`, with at most `depth` levels, found within `time`.
    pub fn split(&self, job: &Job, source: &str, section: &Section, depth: usize, time: Duration) -> Parse {
        let task = || Task::Split { text: section.text(source), format: section.format.clone(), depth, time };
        let _slot = job.wait(self.parses.acquire(job.owner()));
        let outcome = match self.run(job, task(), time.saturating_add(PARSE_GRACE)) {
            // The parser's own deadline nearly always holds, which beats having no structure.
            Err(Failure::NotStarted(_)) => Ok(run_here(job, &task())),
            outcome => outcome,
        };
        match outcome {
            Ok(Outcome::Split { mut sections, cpu_time }) => {
                if let Ok(sections) = &mut sections {
                    shift(sections, section.range.start);
                }
                Parse { sections: sections.map_err(ParseFailure::from), cpu_time }
            }
            Err(Failure::TimedOut) => Parse { sections: Err(Fallback::TimedOut.into()), cpu_time: time },
            // How long it ran is lost with the worker, so the worst is assumed.
            _ => Parse { sections: Err(ParseFailure::Crashed), cpu_time: time },
        }
    }

    pub fn jq(&self, job: &Job, program: &str, input: jq::Input<'_>) -> Result<jq::Output, Error> {
        let advice = "Look for a loop, or narrow it with section.";
        let message = match self.run(job, Task::Jq { program, input }, self.jq_time) {
            Ok(Outcome::Jq(output)) => return output.map_err(Error::BadQuery),
            Err(Failure::TimedOut) => {
                format!("jq was stopped after {} ms (limits.jqMs). {advice}", self.jq_time.as_millis())
            }
            Err(Failure::NotStarted(error)) => {
                format!("jq cannot start its worker process: {error}. Restart foldout.")
            }
            _ => format!("jq ran out of stack, or of {}. {advice}", self.memory_limit()),
        };
        Err(Error::Failed(message))
    }

    /// `data` as JSON text, with a caveat if it has a flaw.
    pub fn to_json(&self, job: &Job, data: &jq::Data<'_>) -> Result<(String, Option<String>), Error> {
        let advice = "Give a smaller section.";
        match self.run(job, Task::ToJson(data.clone()), CONVERSION_TIME) {
            Ok(Outcome::ToJson(json)) => json.map_err(Error::BadQuery),
            Err(Failure::NotStarted(_)) => data.read().map(jq::Json::into_parts).map_err(Error::BadQuery),
            Err(Failure::TimedOut) => Err(Error::Failed(format!(
                "Reading the data was stopped after {} s. {advice}",
                CONVERSION_TIME.as_secs()
            ))),
            _ => Err(Error::Failed(format!("Reading the data ran out of {}. {advice}", self.memory_limit()))),
        }
    }

    /// Where the first match on each line of `text` starts. A line also ends at each of the sorted `breaks`.
    ///
    /// A worker is used only if the search could not be stopped in this process, since it needs a copy of the text.
    pub fn line_matches(
        &self,
        job: &Job,
        pattern: &Pattern,
        text: &str,
        breaks: &[usize],
    ) -> Result<Vec<usize>, Error> {
        let search_here = |window_ends: &[usize]| {
            job.stoppable(|deadline| pattern.line_matches(text, breaks, window_ends, deadline))
        };
        if let Some(window_ends) = pattern.window_ends(text) {
            return Ok(search_here(&window_ends));
        }
        let task = Task::LineMatches {
            pattern: &pattern.source,
            flags: &pattern.flags,
            text,
            breaks: breaks.into(),
        };
        match self.run(job, task, job.time_limit()) {
            Ok(Outcome::LineMatches(starts)) => starts.map_err(Error::BadQuery),
            Err(Failure::TimedOut) => Err(Error::search_timed_out(job.time_limit())),
            // Without a worker, or with one whose memory does not hold the text, a search is still answered.
            _ => Ok(search_here(&[text.len()])),
        }
    }

    fn run(&self, job: &Job, task: Task<'_>, cpu_time: Duration) -> Result<Outcome, Failure> {
        let Some((program, args)) = &self.command else { return Ok(run_here(job, &task)) };
        let idle = self.idle.lock().take().filter(Worker::is_usable);
        let mut worker = match idle {
            Some(worker) => worker,
            None => Worker::start(program, args).map_err(Failure::NotStarted)?,
        };
        let request = encode(&Request { task, cpu_time, memory_bytes: self.memory_bytes });
        let request_bytes = request.len();
        let timeout = cpu_time.saturating_mul(FROZEN_AFTER_LIMITS).saturating_add(FROZEN_AFTER);
        let response = worker.call(job, request, timeout)?;
        let outcome = match decode(&response) {
            Some(Outcome::TimedOut) => return Err(Failure::TimedOut),
            Some(outcome) => outcome,
            None => return Err(Failure::Died),
        };
        if request_bytes.max(response.len()) <= LARGE_MESSAGE_BYTES {
            self.idle.lock().get_or_insert(worker);
        }
        Ok(outcome)
    }

    fn memory_limit(&self) -> String {
        format!("its {} MiB of memory (limits.jqBytes)", self.memory_bytes >> 20)
    }
}

fn run_here(job: &Job, task: &Task<'_>) -> Outcome {
    let outcome = task.run(job.cancellation(), identity);
    // A parse that was cancelled says that it timed out, which must not be believed.
    job.check();
    outcome
}

/// A worker sees only a section's own text, so the ranges that it gives start from 0.
fn shift(sections: &mut [Section], by: usize) {
    for section in sections {
        section.range = section.range.start + by..section.range.end + by;
        if let Some(children) = section.known.as_mut().and_then(|known| known.children.as_mut()) {
            shift(children, by);
        }
    }
}
