//! Tells JSON from other text that starts with a bracket.

use foldout_base::json::Stop;
use foldout_base::lines::head;
use memchr::memchr;

use crate::data::scan::{self, Entries};
use crate::data::value::{Value, ValueType};
use crate::data::write::is_number;
use crate::{Format, Kind};

/// How much of a container is checked, and how deep.
const SAMPLE_BYTES: usize = 4096;
const SAMPLE_DEPTH: usize = 8;
/// How far the first value, or the comments before it, are followed.
const FIRST_VALUE_BYTES: usize = 64 * 1024;
/// The first key of a record comes within this many bytes.
const FIRST_KEY_BYTES: usize = 256;
const SAMPLE_LINES: usize = 20;

/// The format of a text that is named as JSON.
pub fn confirm(text: &str) -> Option<Format> {
    starts_with_bracket(text).then(|| sniff(text).unwrap_or(Kind::Json.into()))
}

/// Whether `text` opens a map or a list, after any comments.
pub fn starts_with_bracket(text: &str) -> bool {
    matches!(scan::first_byte(text), Some(b'{' | b'['))
}

/// JSON or JSON Lines, if `text` starts as one of them and is mostly that.
pub fn sniff(text: &str) -> Option<Format> {
    kind_of(text).map(Format::from)
}

fn kind_of(text: &str) -> Option<Kind> {
    let text = &text[scan::skip_blank(head(text, FIRST_VALUE_BYTES), 0)..];
    if text.starts_with('"') {
        return is_one_string(text.trim_end()).then_some(Kind::Json);
    }
    if !opens_container(text) {
        return None;
    }
    let Some(end) = scan::entry_end(head(text, FIRST_VALUE_BYTES), 0) else {
        return Some(if second_line_is_a_record(text) { Kind::Jsonl } else { Kind::Json });
    };
    let rest = &text[scan::skip_blank(text, end)..];
    // Footnote marks such as `[1] [2]` are JSON too.
    let is_apart = text.starts_with('{') || text[end..text.len() - rest.len()].contains('\n');
    if is_apart && rest.starts_with(&text[..1]) && opens_container(rest) || are_most_lines_records(text) {
        Some(Kind::Jsonl)
    } else {
        (rest.len() <= end).then_some(Kind::Json)
    }
}

/// As [`sniff`], but only for a map with a quoted key or a list of such maps, which nothing else is.
pub fn sniff_records(text: &str) -> Option<Format> {
    let start = head(text, FIRST_KEY_BYTES)
        .trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '[');
    start.strip_prefix('{')?.trim_start().starts_with('"').then(|| sniff(text)).flatten()
}

/// Whether a map or a list starts `text`, going by its first few thousand bytes.
pub fn opens_container(text: &str) -> bool {
    text.starts_with(['{', '[']) && is_well_formed(Value(head(text, SAMPLE_BYTES)), SAMPLE_DEPTH)
}

fn is_well_formed(value: Value<'_>, depth: usize) -> bool {
    let text = value.0;
    let mut entries = Entries::new(text.as_bytes(), 0);
    // Only under a key is a string with a stray quote surely meant for one.
    let end = |key: Option<_>, start| {
        if key.is_some() { scan::entry_end(text, start) } else { scan::value_end(text, start) }
    };
    let is_sound = std::iter::from_fn(|| entries.next_with(end)).all(|entry| {
        let is_at_the_cut = entry.value.end >= text.trim_end().len();
        let child = Value(&text[entry.value]);
        let has_fit_key = entry.key.is_none_or(|key| Value(&text[key]).value_type() != ValueType::Other);
        has_fit_key
            && match child.value_type() {
                ValueType::Map | ValueType::List => depth == 0 || is_well_formed(child, depth - 1),
                ValueType::Number => is_at_the_cut || is_number(child.0),
                ValueType::Other => is_at_the_cut || is_python_object(child.0),
                ValueType::Text | ValueType::Bool | ValueType::Null => true,
            }
    });
    is_sound && entries.stop != Some(Stop::Broken)
}

fn is_python_object(word: &str) -> bool {
    word.ends_with([')', '>', '\''])
        || matches!(word.trim_start_matches('-'), "NaN" | "nan" | "Infinity" | "inf" | "...")
}

fn is_one_string(text: &str) -> bool {
    let sample = head(text, SAMPLE_BYTES);
    !sample.contains('\n') && scan::value_end(sample, 0).is_none_or(|end| end == text.len())
}

/// For a first record too long to scan.
fn second_line_is_a_record(text: &str) -> bool {
    memchr(b'\n', text.as_bytes()).is_some_and(|end| {
        text[..end].trim_end().ends_with(['}', ']']) && opens_container(text[end..].trim_start())
    })
}

fn are_most_lines_records(text: &str) -> bool {
    let lines: Vec<_> = head(text, FIRST_VALUE_BYTES)
        .lines()
        .filter(|line| !line.trim().is_empty())
        .take(SAMPLE_LINES)
        .collect();
    let records =
        lines.iter().filter(|line| line.starts_with("{\"") && line.trim_end().ends_with('}')).count();
    records >= 2 && records * 3 >= lines.len() * 2
}
