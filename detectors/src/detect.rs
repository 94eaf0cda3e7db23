//! Names the type of a text, and finds the detector that reads a type.
//!
//! A string, a fence or an element can hold a text of any type, so formats call this module too.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::detector::Detector;
use crate::formats::{json, log};
use crate::text::partition::LARGE;
use crate::text::runs::range_of;
use crate::text::sample::{Sample, Share};
use crate::text::{base_name, without_number};
use crate::types::{self, Clue, ContentType, Evidence, HintRule, content_types};
use crate::{Digest, Format, Highlight, Kind, Label, Section};

/// What is known of a text besides its bytes. A hint counts as long as the text bears it out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hints {
    /// A MIME type.
    pub mime: Option<String>,
    /// A file name, path or URI. For a fenced block, `.` and its info string will do.
    pub file_name: Option<String>,
}

/// A less sure clue must score this much more, so that a few stray lines do not turn the choice.
const MARGIN_PERCENT: usize = 10;

/// The clues of all rows, in the order of their [`Evidence`].
static CLUES: LazyLock<Vec<Clue>> = LazyLock::new(|| {
    let mut clues: Vec<Clue> = content_types().iter().flat_map(|row| row.clues).copied().collect();
    clues.sort_by_key(|clue| clue.evidence);
    clues
});

/// The format that best explains `source[range]`, or plain text if none explains most of it. Looks at a
/// bounded sample, however long the text is.
pub fn detect(source: &str, range: Range<usize>, hints: &Hints) -> Format {
    let text = source.get(range).unwrap_or_default();
    let marked =
        CLUES.iter().filter(|clue| clue.evidence == Evidence::Markers).find_map(|clue| (clue.test)(text));
    marked
        .or_else(|| best(text, by_hints(hints, text), |evidence| evidence != Evidence::Markers))
        .unwrap_or_else(types::plain)
}

/// The format of `text`, if the layout of its lines is enough to tell.
pub fn by_layout(text: &str) -> Option<Format> {
    best(text, None, |evidence| evidence == Evidence::Layout)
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

/// The digest of a run of `children` of any type. What is no log may still have one in it, or a tool's errors.
pub fn digest(source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
    let mut digest = detector(&parent.format).digest(source, parent, children, budget);
    if matches!(parent.format.kind, Kind::Json | Kind::Jsonl) {
        log::in_json::add_to(&mut digest, source, children, budget);
    } else if types::traits(&parent.format).may_quote_errors {
        let range = range_of(children).unwrap_or_default();
        // A part of another type is asked for its own.
        let is_own = |error: &Highlight| {
            let holder = children.get(children.partition_point(|child| child.range.end <= error.range.start));
            holder.is_none_or(|holder| holder.format.kind != Kind::Log || holder.range.len() < LARGE)
        };
        digest.highlights.extend(log::errors_in(source, range, budget).into_iter().filter(is_own));
    }
    digest
}

/// Scores `hinted` and the formats that clues put forward, all on the same sample.
fn best(text: &str, hinted: Option<Format>, counts: impl Fn(Evidence) -> bool) -> Option<Format> {
    let sample = LazyCell::new(|| Sample::of(text));
    let scored = |evidence: Evidence, format: Format| {
        let share = (types::of_content(&format).explains)(&sample);
        share.is_most().then(|| (evidence.weight() * share.percent, format))
    };
    let mut best = hinted.and_then(|format| scored(Evidence::Hint, format));
    for clue in CLUES.iter().filter(|clue| counts(clue.evidence)) {
        let to_beat = best.as_ref().map_or(0, |(score, _)| score + score * MARGIN_PERCENT / 100);
        if clue.evidence.weight() * Share::ALL.percent <= to_beat {
            break;
        }
        let rival = (clue.test)(text).and_then(|format| scored(clue.evidence, format));
        best = rival.filter(|(score, _)| *score > to_beat).or(best);
    }
    best.map(|(_, format)| format)
}

fn by_hints(hints: &Hints, text: &str) -> Option<Format> {
    let fits = |format: &Format| fits_fence(format, text);
    let by_mime_type = hints.mime.as_deref().and_then(|mime_type| by_mime_type(mime_type, text)).filter(fits);
    by_mime_type.or_else(|| by_file_name(hints.file_name.as_deref()?, text).filter(fits))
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
