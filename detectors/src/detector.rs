//! What every content type implements. The functions at the crate's root document each method.

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::{Digest, Label, Section, clip, label};

/// Bounds on one split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// How many more levels may be built below the section.
    pub depth: usize,
    /// How long the split may take.
    pub time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { depth: 128, time: Duration::from_secs(2) }
    }
}

impl Limits {
    /// When a split that starts now must give up.
    pub fn deadline(&self) -> Instant {
        let now = Instant::now();
        now.checked_add(self.time).unwrap_or(now + Duration::from_secs(86_400))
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

pub(crate) trait Detector: Sync {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback>;

    fn label(&self, source: &str, section: &Section) -> Label;

    fn bare_label(&self, source: &str, section: &Section) -> Label {
        self.label(source, section)
    }

    fn digest(&self, _source: &str, _parent: &Section, _children: &[Section]) -> Digest {
        Digest::default()
    }

    fn describe_runs(
        &self,
        source: &str,
        _parent: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        runs.iter().map(|run| first_to_last(source, children.get(run.clone()).unwrap_or_default())).collect()
    }

    fn decode(&self, _source: &str, _section: &Section) -> Option<String> {
        None
    }

    fn to_json<'a>(&self, _source: &'a str, _section: &Section) -> Option<Cow<'a, str>> {
        None
    }
}

/// Names a run by its two ends.
pub(crate) fn first_to_last(source: &str, run: &[Section]) -> String {
    let name = |section: &Section| {
        let Label { title, summary, names, .. } = label(source, section);
        let name = names.into_iter().next().unwrap_or(if title.is_empty() { summary } else { title });
        clip(&name, 48).into_owned()
    };
    match run {
        [] => String::new(),
        [only] => name(only),
        [first, .., last] => format!("{} … {}", name(first), name(last)),
    }
}
