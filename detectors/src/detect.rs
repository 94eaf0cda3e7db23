//! Names the type of a text, and finds the detector that reads a type.
//!
//! A string, a fence or an element can hold a text of any type, so formats call this module too.

use std::ops::Range;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::detector::Detector;
use crate::formats::json;
use crate::text::{base_name, without_number};
use crate::types::{self, Clue, ContentType, Evidence, HintRule, content_types};
use crate::{Format, Kind, Label, Section};

/// What is known of a text besides its bytes. Hints outrank guesses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hints {
    /// A MIME type.
    pub mime: Option<String>,
    /// A file name, path or URI. For a fenced block, `.` and its info string will do.
    pub file_name: Option<String>,
}

/// The clues of all rows, in the order of their [`Evidence`].
static CLUES: LazyLock<Vec<Clue>> = LazyLock::new(|| {
    let mut clues: Vec<Clue> = content_types().iter().flat_map(|row| row.clues).copied().collect();
    clues.sort_by_key(|clue| clue.evidence);
    clues
});

/// The format of `source[range]`. Looks at a bounded sample, however long the text is.
pub fn detect(source: &str, range: Range<usize>, hints: &Hints) -> Format {
    let text = source.get(range).unwrap_or_default();
    by_clues(text, |evidence| evidence == Evidence::Markers)
        .or_else(|| by_mime_type(hints.mime.as_deref()?, text).filter(|format| fits_fence(format, text)))
        .or_else(|| by_file_name(hints.file_name.as_deref()?, text).filter(|format| fits_fence(format, text)))
        .or_else(|| by_clues(text, |evidence| evidence != Evidence::Markers))
        .unwrap_or_else(types::plain)
}

/// The format of `text`, if the layout of its lines is enough to tell.
pub fn by_layout(text: &str) -> Option<Format> {
    by_clues(text, |evidence| evidence == Evidence::Layout)
}

/// The detector that reads sections of `format`.
pub fn detector(format: &Format) -> &'static dyn Detector {
    types::content_type(format).detector
}

/// The label of a section of any type.
pub fn label(source: &str, section: &Section, budget: &Budget) -> Label {
    match section.known_label() {
        Some(label) => label.clone(),
        None => detector(&section.format).label(source, section, budget),
    }
}

fn by_clues(text: &str, counts: impl Fn(Evidence) -> bool) -> Option<Format> {
    CLUES.iter().filter(|clue| counts(clue.evidence)).find_map(|clue| (clue.test)(text))
}

/// A hint names what is inside a fence, and only a document can have the fence itself in it.
fn fits_fence(format: &Format, text: &str) -> bool {
    let is_fenced = text.trim_start_matches('\u{feff}').trim_start().starts_with("```");
    !is_fenced || types::traits(format).is_prose
}

fn by_mime_type(mime_type: &str, text: &str) -> Option<Format> {
    let essence = mime_type.split(';').next()?.trim().to_ascii_lowercase();
    // The `json` of `application/ld+json`, the `python` of `text/x-python`.
    let subtype = essence.rsplit(['/', '+']).next()?.trim_start_matches("x-");
    let listed = content_types().iter().find(|row| row.mime_types.contains(&essence.as_str()));
    listed
        .and_then(|row| confirmed(row, text).or_else(|| trusted(row)))
        .or_else(|| confirmed(row_with_extension(subtype)?, text))
        .or_else(|| by_custom_rule(&format!(".{subtype}"), text))
}

fn by_file_name(name: &str, text: &str) -> Option<Format> {
    let file = base_name(name).to_ascii_lowercase();

    let format = row_of_file(&file)
        .and_then(|row| confirmed(row, text))
        .or_else(|| by_custom_rule(name, text))
        .or_else(|| trusted(row_of_file(without_number(&file))?))?;
    let is_fence_tag = file.starts_with('.');
    if is_fence_tag || format.kind == Kind::Jsonl {
        return Some(format);
    }
    // A tool that is asked about a file often answers with JSON about it, and not with the file.
    Some(json::sniff_records(text).unwrap_or(format))
}

fn row_of_file(file: &str) -> Option<&'static ContentType> {
    let (_, extension) = file.rsplit_once('.')?;
    row_with_extension(extension)
}

fn row_with_extension(extension: &str) -> Option<&'static ContentType> {
    content_types().iter().find(|row| row.extensions.contains(&extension))
}

fn confirmed(row: &ContentType, text: &str) -> Option<Format> {
    let HintRule::Confirmed(confirm) = row.hints else { return None };
    confirm(text)
}

fn trusted(row: &ContentType) -> Option<Format> {
    row.format().filter(|_| matches!(row.hints, HintRule::Trusted))
}

fn by_custom_rule(name: &str, text: &str) -> Option<Format> {
    content_types().iter().find_map(|row| {
        let HintRule::Custom(by_name) = row.hints else { return None };
        by_name(name, text)
    })
}
