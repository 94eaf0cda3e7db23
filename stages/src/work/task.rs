//! What a worker is asked to do, as plain data, and the doing of it.

use std::borrow::Cow;
use std::time::Duration;

use foldout_base::deadline::{Cancellation, Deadline};
use foldout_detectors::internal::split_until;
use foldout_detectors::{Fallback, Format, Section};
use serde::{Deserialize, Serialize};

use super::jq;
use super::pattern::Pattern;

#[derive(Serialize, Deserialize)]
pub(super) enum Task<'a> {
    Split {
        text: &'a str,
        format: Format,
        depth: usize,
        time: Duration,
    },
    Jq {
        program: &'a str,
        #[serde(borrow)]
        input: jq::Input<'a>,
    },
    ToJson(#[serde(borrow)] jq::Data<'a>),
    LineMatches {
        pattern: &'a str,
        flags: &'a str,
        text: &'a str,
        breaks: Cow<'a, [usize]>,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Outcome {
    Split {
        sections: Result<Vec<Section>, Fallback>,
        cpu_time: Duration,
    },
    Jq(Result<jq::Output, String>),
    ToJson(Result<(String, Option<String>), String>),
    LineMatches(Result<Vec<usize>, String>),
    /// The worker stopped itself.
    TimedOut,
}

impl Task<'_> {
    /// Gives the outcome to `deliver` as soon as it is known, which may be before the task has tidied up.
    ///
    /// Only a split heeds `cancellation`. The others are stopped by ending their process.
    pub fn run<T>(&self, cancellation: &Cancellation, deliver: impl FnOnce(Outcome) -> T) -> T {
        let outcome = match self {
            Self::Split { text, format, depth, time } => {
                let deadline = Deadline::after(*time, cancellation);
                let whole = Section::new(0..text.len(), format.clone());
                let sections = split_until(text, &whole, *depth, &deadline);
                Outcome::Split { sections, cpu_time: deadline.spent() }
            }
            Self::Jq { program, input } => {
                return jq::run(program, input, |output| deliver(Outcome::Jq(output)));
            }
            Self::ToJson(data) => Outcome::ToJson(data.read().map(jq::Json::into_parts)),
            Self::LineMatches { pattern, flags, text, breaks } => {
                let starts = Pattern::new(pattern, flags)
                    .map(|pattern| pattern.line_matches(text, breaks, &[text.len()], &Deadline::never()));
                match starts {
                    Ok(Ok(starts)) => Outcome::LineMatches(Ok(starts)),
                    Ok(Err(_)) => Outcome::TimedOut,
                    Err(message) => Outcome::LineMatches(Err(message)),
                }
            }
        };
        deliver(outcome)
    }
}
