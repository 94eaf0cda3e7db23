//! JSON, YAML, TOML, XML and tables, bare or with text around them.
//!
//! Each format finds its own byte ranges. To be described, it shows its values as JSON text
//! ([`describe::Reader`]), so that a record gets the same title and figures in any of them.

mod describe;
pub(crate) mod json;
mod value;

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::detector::Detector;
use crate::{Fallback, Hints, Kind, Label, Limits, Role, Section};

/// Text beside data is shown whole up to this length.
const SHORT_TEXT_BYTES: usize = 600;

/// For the splits behind `to_json` and labels, whose answers must not depend on the clock.
const UNHURRIED: Limits = Limits { depth: usize::MAX, time: Duration::MAX };

pub(crate) fn detector(kind: Kind) -> &'static dyn Detector {
    match kind {
        Kind::Jsonl => &json::JsonLines,
        _ => &json::Json,
    }
}

/// The first `max_bytes` of `text`.
fn head(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// Where `part`, a slice of `text`, starts in it.
fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr().saturating_sub(text.as_ptr().addr())
}

/// Text that stands among data without being data. It is labelled here, which is how it is told apart.
fn aside(source: &str, range: Range<usize>) -> Section {
    let text = source.get(range.clone()).unwrap_or_default();
    if text.len() <= SHORT_TEXT_BYTES {
        let words: Vec<_> = text.trim_start_matches('\u{feff}').split_whitespace().collect();
        let label = Label { role: Role::Value, ..Label::new("", words.join(" ")) };
        return Section::new(range, Kind::Prose).with_label(label);
    }
    let format = crate::detect(source, range.clone(), &Hints::default());
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    Section::new(range, format).with_label(Label::new("", format!("{}…", head(first_line, 160))))
}

/// Holds a split to its limits.
struct Clock {
    deadline: Instant,
    ticks: u32,
}

impl Clock {
    fn start(limits: &Limits) -> Result<Self, Fallback> {
        if limits.depth == 0 {
            return Err(Fallback::TooDeep);
        }
        Ok(Self { deadline: limits.deadline(), ticks: 0 })
    }

    /// To be called for each child. Looks at the time only now and then.
    fn tick(&mut self) -> Result<(), Fallback> {
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(1024) && Instant::now() >= self.deadline {
            return Err(Fallback::TimedOut);
        }
        Ok(())
    }
}
