//! What the other foldout crates need. It is internal: nothing here is promised to other programs.
//!
//! Each `_until` function looks at its deadline as it goes through the text, so one that has little to do
//! may finish even if the deadline has passed. It gives its whole answer or none.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::deadline::{Deadline, Stopped};

use crate::budget::Budget;
use crate::detect::{self, detector};
pub use crate::document::sentences::{has_requirement_word, sentence_ends};
pub use crate::formats::code::is_guessed_language;
pub use crate::formats::code::skim::likely_definitions;
pub use crate::formats::log::line_templates;
pub use crate::formats::table::remarks::{NonRow, are_tables, column_remarks, non_row};
pub use crate::salvage::{Flaws, damaged_json};
pub use crate::types::{ContentType, SearchUnit, Traits, content_type, content_types, plain, traits};
use crate::{Digest, Fallback, Label, Section, document, text};

/// As [`split`](crate::split), with at most `depth` levels.
///
/// Gives [`Fallback::TimedOut`] when `deadline` stops it for either reason, even for plain text.
pub fn split_until(
    source: &str,
    section: &Section,
    depth: usize,
    deadline: &Deadline,
) -> Result<Vec<Section>, Fallback> {
    let budget = Budget::until(deadline).with_depth(depth);
    let outcome = budget.run(|budget| detector(&section.format).split(source, section, budget));
    outcome.unwrap_or(Err(Fallback::TimedOut))
}

/// As [`label`](crate::label), unless `deadline` stops it.
pub fn label_until(source: &str, section: &Section, deadline: &Deadline) -> Result<Label, Stopped> {
    Budget::until(deadline).run(|budget| detect::label(source, section, budget))
}

/// As [`digest`](crate::digest), unless `deadline` stops it.
pub fn digest_until(
    source: &str,
    parent: &Section,
    children: &[Section],
    deadline: &Deadline,
) -> Result<Digest, Stopped> {
    Budget::until(deadline).run(|budget| detect::digest(source, parent, children, budget))
}

/// As [`describe_run`](crate::describe_run), unless `deadline` stops it.
pub fn describe_run_until(
    source: &str,
    parent: &Section,
    children: &[Section],
    runs: &[Range<usize>],
    deadline: &Deadline,
) -> Result<Vec<String>, Stopped> {
    let runs = text::runs::slices(children, runs);
    let detector = detector(&parent.format);
    Budget::until(deadline).run(|budget| detector.describe_runs(source, parent, children, &runs, budget))
}

/// As [`to_json`](crate::to_json), unless `deadline` stops it.
///
/// The TOML parser, and the check that a text is strict JSON, run to their end once they have started.
pub fn to_json_until<'a>(
    source: &'a str,
    section: &Section,
    deadline: &Deadline,
) -> Result<Option<Cow<'a, str>>, Stopped> {
    Budget::until(deadline).run(|budget| detector(&section.format).to_json(source, section, budget))
}

/// As [`requirements`](crate::requirements), unless `deadline` stops it.
pub fn requirements_until(
    source: &str,
    range: Range<usize>,
    deadline: &Deadline,
) -> Result<Vec<Range<usize>>, Stopped> {
    Budget::until(deadline).run(|budget| document::requirements(source, range, budget))
}
