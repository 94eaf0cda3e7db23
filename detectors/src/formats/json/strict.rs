//! Turns what the scanner accepts into strict JSON, for jq.

use std::borrow::Cow;

use foldout_base::json::{Stop, push_quoted};
use serde::de::IgnoredAny;

use crate::budget::Budget;
use crate::data::scan::{self, Entries};
use crate::data::value::{Value, ValueType};
use crate::data::write::{is_number, push_key};

const MAX_DEPTH: usize = 128;

/// The first value in `text`, without comments and with what is cut off closed.
pub fn to_strict<'a>(text: &'a str, budget: &Budget) -> Option<Cow<'a, str>> {
    let text = &text[scan::skip_blank(text, 0)..];
    if serde_json::from_str::<IgnoredAny>(text).is_ok() {
        return Some(Cow::Borrowed(text.trim_end()));
    }
    let end = scan::value_end_within(text, 0, budget).unwrap_or(text.len());
    // A string that goes on after a quote has no sure reading.
    if text.starts_with('"') && scan::entry_end(text, 0).is_some_and(|mended| mended > end) {
        return None;
    }
    let mut json = String::with_capacity(end);
    write(&mut json, Value(&text[..end]), MAX_DEPTH, budget)?;
    Some(Cow::Owned(json))
}

fn write(json: &mut String, value: Value<'_>, depth: usize, budget: &Budget) -> Option<()> {
    budget.spend(value.0.len()).ok()?;
    match value.value_type() {
        ValueType::Map | ValueType::List => {
            let mut scanned = Entries::new(value.0.as_bytes(), 0);
            let part = |range| Value(&value.0[range]);
            let mut entries =
                scanned.by_ref().map(|entry| (entry.key.map(part), part(entry.value))).peekable();
            let is_map =
                value.value_type() == ValueType::Map && entries.peek().is_none_or(|(key, _)| key.is_some());
            json.push(if is_map { '{' } else { '[' });
            for (key, value) in entries.filter(|(key, _)| key.is_some() == is_map) {
                push_key(json, key.map(Value::text).as_deref());
                write(json, value, depth.checked_sub(1)?, budget)?;
            }
            // To go on without the rest would give wrong answers that look right.
            if scanned.stop == Some(Stop::Broken) {
                return None;
            }
            json.push(if is_map { '}' } else { ']' });
        }
        ValueType::Bool => json.push_str(if value.is_empty() { "false" } else { "true" }),
        ValueType::Null => json.push_str("null"),
        ValueType::Number if is_number(value.0) => json.push_str(value.0),
        ValueType::Text if value.is_cut() => push_quoted(&format!("{}…", value.text()), json),
        ValueType::Text | ValueType::Number | ValueType::Other => push_quoted(&value.text(), json),
    }
    Some(())
}
