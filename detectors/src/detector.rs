//! What every content type implements, and how a split can fail.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::text::runs::first_to_last;
use crate::{Digest, Label, Section};

/// Stands for a limit so long that the clock cannot count to it.
const ONE_DAY: Duration = Duration::from_secs(86_400);

/// Bounds on one split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// How many more levels may be built below the section.
    pub depth: usize,
    /// How much CPU time the split may take.
    pub time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { depth: 128, time: Duration::from_secs(2) }
    }
}

impl Limits {
    /// The moment that is [`time`](Self::time) from now.
    pub fn deadline(&self) -> Instant {
        let now = Instant::now();
        now.checked_add(self.time).unwrap_or(now + ONE_DAY)
    }
}

/// Why a section is treated as plain text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Fallback {
    /// Nested deeper than the limit.
    #[error("it is nested deeper than limits.depth")]
    TooDeep,
    /// The parse overran its time.
    #[error("parsing took longer than limits.parseMs")]
    TimedOut,
    /// It is not what it seemed to be.
    #[error("it does not parse: {0}")]
    Syntax(String),
}

/// Splits and describes the sections of one content type.
///
/// The functions of the same names at the crate's root say what each method gives. Whatever grows with the
/// input must be counted against `budget`.
pub(crate) trait Detector: Sync {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback>;

    fn label(&self, source: &str, section: &Section, budget: &Budget) -> Label;

    fn bare_label(&self, source: &str, section: &Section, budget: &Budget) -> Label {
        self.label(source, section, budget)
    }

    fn digest(&self, _source: &str, _parent: &Section, _children: &[Section], _budget: &Budget) -> Digest {
        Digest::default()
    }

    /// Each of `runs` is a slice of `children`.
    fn describe_runs(
        &self,
        source: &str,
        _parent: &Section,
        _children: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        runs.iter().map(|run| first_to_last(source, run, budget)).collect()
    }

    fn decode(&self, _source: &str, _section: &Section) -> Option<String> {
        None
    }

    fn to_json<'a>(&self, _source: &'a str, _section: &Section, _budget: &Budget) -> Option<Cow<'a, str>> {
        None
    }

    /// Whether `to_json` passes over children that are text.
    fn skips_text(&self) -> bool {
        false
    }

    /// The flaw that `to_json` makes up for without saying so.
    fn hidden_flaw(&self, _source: &str, _section: &Section) -> Option<HiddenFlaw> {
        None
    }

    /// `None` if the type has no markup of its own, so that its sentences are read as plain text.
    fn extract(&self, _source: &str, _section: &Section, _max_bytes: usize) -> Option<String> {
        None
    }
}

/// What is wrong with data that can be turned into JSON all the same.
pub(crate) enum HiddenFlaw {
    /// It ends before its closing bracket or quote.
    Cut,
    /// More than a remark follows the value, from this position on.
    Rest(usize),
}
