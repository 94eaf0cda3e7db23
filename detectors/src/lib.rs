//! Text -> content type -> sections with titles and facts.
//!
//! [`detect`] names the type of a text, [`split`] gives one level of its [`Section`]s, and [`label`],
//! [`digest`] and [`describe_run`] say what they hold.
//!
//! Invariants:
//! - No I/O and no async. The same bytes give the same answer.
//! - A section is a byte range of its *source*: the original text or, below a string that had to be
//!   unescaped, what [`decode`] gave. Every function takes the whole source, with absolute ranges.
//! - Children lie in order inside their parent. They leave out only white space and, in data formats,
//!   brackets, commas, keys and tags.

mod blob;
mod clip;
mod code;
mod data;
mod detect;
mod detector;
#[doc(hidden)]
pub mod internal;
mod section;
mod text;
mod types;

use std::ops::Range;

pub use blob::image_type;
pub use clip::{clip, count, one_line, size, thousands};
pub use detect::{Hints, detect};
pub use detector::{Fallback, Limits};
pub use section::{Digest, Format, Highlight, Kind, Known, Label, Role, Section, Step};
pub use text::{extract, html_text, requirements};

use detector::Detector;

fn detector(format: &Format) -> &'static dyn Detector {
    let kind = format.kind;
    match kind {
        _ if format.dialect == data::wrapped::DIALECT => &data::wrapped::Wrapped,
        Kind::Json | Kind::Jsonl | Kind::Yaml | Kind::Xml | Kind::Toml | Kind::Csv => data::detector(kind),
        Kind::Code => &code::Code,
        Kind::Blob => &blob::Blob,
        Kind::Markdown | Kind::Rst | Kind::Html | Kind::Log | Kind::Diff | Kind::Tree | Kind::Prose => {
            text::detector(format)
        }
    }
}

/// The direct children of `section`. None at all means that it has no parts.
///
/// On `Err` the caller treats the section as [`Kind::Prose`], whose split never fails.
pub fn split(source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
    detector(&section.format).split(source, section, limits)
}

/// What one outline line says of `section`, without splitting it. Quick, however long the section is.
pub fn label(source: &str, section: &Section) -> Label {
    match section.known.as_ref().and_then(|known| known.label.as_ref()) {
        Some(label) => label.clone(),
        None => detector(&section.format).label(source, section),
    }
}

/// As [`label`], for a caller that wants the titles of thousands of sections: it may lack its summary,
/// and may not know boilerplate from content.
pub fn bare_label(source: &str, section: &Section) -> Label {
    match section.known.as_ref().and_then(|known| known.label.as_ref()) {
        Some(label) => label.clone(),
        None => detector(&section.format).bare_label(source, section),
    }
}

/// Facts that take all of `children`, a run of the children of `parent`, into account.
pub fn digest(source: &str, parent: &Section, children: &[Section]) -> Digest {
    detector(&parent.format).digest(source, parent, children)
}

/// What each of `runs`, which index into `children`, spans: `number 5512…5113, created 2026-11-02…`.
pub fn describe_run(
    source: &str,
    parent: &Section,
    children: &[Section],
    runs: &[Range<usize>],
) -> Vec<String> {
    detector(&parent.format).describe_runs(source, parent, children, runs)
}

/// The content of a section that is an escaped string, which is then a source of its own.
pub fn decode(source: &str, section: &Section) -> Option<String> {
    detector(&section.format).decode(source, section)
}

/// The data in `section` as JSON text, or `None` if it is not data.
pub fn to_json<'a>(source: &'a str, section: &Section) -> Option<std::borrow::Cow<'a, str>> {
    detector(&section.format).to_json(source, section)
}

/// The name of the programming language, for [`Kind::Code`].
pub fn language(format: &Format) -> Option<&str> {
    (format.kind == Kind::Code).then(|| code::language(format))
}
