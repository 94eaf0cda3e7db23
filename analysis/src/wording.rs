//! The wording of numbers and lists in findings.

use std::fmt::Display;

use foldout_detectors::{clip, one_line};
pub(crate) use foldout_detectors::{count, thousands};
use serde_json::Value;

/// Enough to recognise a value by.
const SHORT_BYTES: usize = 60;

/// A name or value from a record, made fit to stand in a sentence.
pub(crate) fn short(text: &str) -> String {
    if text.is_empty() { "\"\"".into() } else { one_line(&clip(text, SHORT_BYTES)).into_owned() }
}

/// The first `most` items with commas between, then how many more there are.
pub(crate) fn list<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    joined(items, most, ", ")
}

/// Like [`list`], for items that hold commas.
pub(crate) fn clauses<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    joined(items, most, "; ")
}

fn joined<T: Display>(items: impl IntoIterator<Item = T>, most: usize, separator: &str) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("+{} more", thousands(more))),
    }
    shown.join(separator)
}

/// Rounds half up to `places` decimal places.
pub(crate) fn round(value: f64, places: i32) -> f64 {
    let scale = 10f64.powi(places);
    let rounded = (value * scale + 0.5).floor() / scale;
    if rounded.is_finite() { rounded } else { value }
}

/// A JSON number, with no `.0` if it is whole.
pub(crate) fn number(value: f64) -> Value {
    const EXACT: f64 = (1u64 << 53) as f64;
    if value.fract() == 0.0 && value.abs() <= EXACT { (value as i64).into() } else { value.into() }
}

/// `value` rounded, as a JSON number.
pub(crate) fn rounded(value: f64, places: i32) -> Value {
    number(round(value, places))
}

/// `part / whole`, and 0 for an empty whole.
pub(crate) fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// `44.5%`.
pub(crate) fn percent(part: usize, whole: usize) -> String {
    format!("{}%", round(100.0 * share(part, whole), 1))
}

/// `text`, or if it has over `max_chars` characters, so many of them with `mark` as the last.
pub(crate) fn truncated(text: &str, max_chars: usize, mark: &str) -> String {
    match text.chars().nth(max_chars) {
        Some(_) => text.chars().take(max_chars - mark.chars().count()).chain(mark.chars()).collect(),
        None => text.to_owned(),
    }
}
