//! Text -> content type -> sections with titles and facts.
//!
//! [`detect`] names the type of a text, [`split`] gives one level of its [`Section`]s, and [`label`],
//! [`digest`] and [`describe_run`] say what they hold.
//!
//! Invariants:
//! - No I/O and no async. The same bytes give the same answer, however busy the machine is.
//! - A section is a byte range of its *source*: the original text or, below a string that had to be
//!   unescaped, what [`decode`] gave. Every function takes the whole source, with absolute ranges.
//! - Children lie in order inside their parent. They leave out only white space and, in data formats,
//!   brackets, commas, keys and tags.
//!
//! Each content type is a row of the table in `types` and a module of `formats`. What formats share is in
//! `data`, `document` and `text`. One format can hold another, so all of these may call `detect`, which
//! is their only way back to the table.

mod budget;
mod clip;
mod data;
mod detect;
mod detector;
mod dialect;
mod document;
mod formats;
#[doc(hidden)]
pub mod internal;
mod salvage;
mod section;
mod text;
mod types;

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::deadline::{Cancellation, Deadline};

pub use clip::{clip, count, one_line, size, thousands};
pub use detect::{Hints, detect};
pub use detector::{Fallback, Limits};
pub use formats::blob::image_type;
pub use formats::html::html_text;
pub use section::{Digest, Format, Highlight, Kind, Known, Label, Role, Section, Step};

use budget::Budget;
use detect::detector;

/// The direct children of `section`. None at all means that it has no parts.
///
/// On `Err` the caller treats the section as [`Kind::Prose`], whose split never fails.
pub fn split(source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
    // Nothing could take over from plain text, so it has no limit.
    let deadline = if types::is_plain(&section.format) {
        Deadline::never()
    } else {
        Deadline::after(limits.time, &Cancellation::default())
    };
    internal::split_until(source, section, limits.depth, &deadline)
}

/// What one outline line says of `section`, without splitting it. Quick, however long the section is.
pub fn label(source: &str, section: &Section) -> Label {
    detect::label(source, section, &Budget::unlimited())
}

/// As [`label`], for a caller that wants the titles of thousands of sections: it may lack its summary,
/// and may not know boilerplate from content.
pub fn bare_label(source: &str, section: &Section) -> Label {
    match section.known_label() {
        Some(label) => label.clone(),
        None => detector(&section.format).bare_label(source, section, &Budget::unlimited()),
    }
}

/// Facts that take all of `children`, a run of the children of `parent`, into account.
pub fn digest(source: &str, parent: &Section, children: &[Section]) -> Digest {
    detect::digest(source, parent, children, &Budget::unlimited())
}

/// What each of `runs`, which index into `children`, spans: `number 5512…5113, created 2026-11-02…`.
pub fn describe_run(
    source: &str,
    parent: &Section,
    children: &[Section],
    runs: &[Range<usize>],
) -> Vec<String> {
    let runs = text::runs::slices(children, runs);
    detector(&parent.format).describe_runs(source, parent, children, &runs, &Budget::unlimited())
}

/// The content of a section that is an escaped string, which is then a source of its own.
pub fn decode(source: &str, section: &Section) -> Option<String> {
    detector(&section.format).decode(source, section)
}

/// The data in `section` as JSON text, or `None` if it is not data.
pub fn to_json<'a>(source: &'a str, section: &Section) -> Option<Cow<'a, str>> {
    detector(&section.format).to_json(source, section, &Budget::unlimited())
}

/// The sentences that tell most about a prose section, word for word, in at most `max_bytes`.
///
/// Markup is left out, and `…` stands for sentences that were passed over. Only the start of a long
/// section is read.
pub fn extract(source: &str, section: &Section, max_bytes: usize) -> String {
    let by_own_markup = types::of_content(&section.format).detector.extract(source, section, max_bytes);
    by_own_markup.unwrap_or_else(|| document::extract(&formats::plain::PROSE, source, section, max_bytes))
}

/// Where the normative sentences (MUST, SHALL NOT, REQUIRED and the like) of `source[range]` are.
pub fn requirements(source: &str, range: Range<usize>) -> Vec<Range<usize>> {
    document::requirements(source, range, &Budget::unlimited())
}

/// The name of the programming language, for [`Kind::Code`] in a language that is known.
pub fn language(format: &Format) -> Option<&str> {
    formats::code::language(format)
}
