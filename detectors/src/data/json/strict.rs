//! Turns what the scanner accepts into strict JSON, for jq.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::scan::{self, Entries, Stop};
use crate::data::value::{Shape, Value, is_number, push_key, push_string};

const MAX_DEPTH: usize = 128;

/// The first value in `text`, without comments and with what is cut off closed.
pub fn to_strict(text: &str) -> Option<Cow<'_, str>> {
    let text = &text[scan::skip_blank(text.as_bytes(), 0)..];
    if serde_json::from_str::<IgnoredAny>(text).is_ok() {
        return Some(Cow::Borrowed(text.trim_end()));
    }
    let end = scan::value_end(text.as_bytes(), 0).unwrap_or(text.len());
    let mut json = String::with_capacity(end);
    write(&mut json, Value(&text[..end]), MAX_DEPTH)?;
    Some(Cow::Owned(json))
}

fn write(json: &mut String, value: Value<'_>, depth: usize) -> Option<()> {
    match value.shape() {
        Shape::Map | Shape::List => {
            let mut scanned = Entries::new(value.0.as_bytes(), 0);
            let part = |range| Value(&value.0[range]);
            let mut entries =
                scanned.by_ref().map(|entry| (entry.key.map(part), part(entry.value))).peekable();
            let is_map = value.shape() == Shape::Map && entries.peek().is_none_or(|(key, _)| key.is_some());
            json.push(if is_map { '{' } else { '[' });
            for (key, value) in entries.filter(|(key, _)| key.is_some() == is_map) {
                push_key(json, key.map(Value::text).as_deref());
                write(json, value, depth.checked_sub(1)?)?;
            }
            // To go on without the rest would give wrong answers that look right.
            if scanned.stop == Some(Stop::Broken) {
                return None;
            }
            json.push(if is_map { '}' } else { ']' });
        }
        Shape::Bool => json.push_str(if value.is_empty() { "false" } else { "true" }),
        Shape::Null => json.push_str("null"),
        Shape::Number if is_number(value.0) => json.push_str(value.0),
        Shape::Text if value.is_cut() => push_string(json, &format!("{}…", value.text())),
        Shape::Text | Shape::Number | Shape::Other => push_string(json, &value.text()),
    }
    Some(())
}
