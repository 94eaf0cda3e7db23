//! The fields in which two values differ: `status.phase: Running → Failed`.

use foldout_base::lines::single_spaced;
use foldout_detectors::clip;
use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::words;

/// Deeper values are compared as text.
const MAX_DEPTH: usize = 12;
/// A value up to this length is shown whole. Of a longer one, only the words that differ are.
const SHORT_VALUE_BYTES: usize = 60;
const KEY_BYTES: usize = 40;

/// `None` unless both are JSON.
pub(super) fn differences(old: &str, new: &str) -> Option<Vec<String>> {
    let mut found = Vec::new();
    compare(serde_json::from_str(old).ok()?, serde_json::from_str(new).ok()?, "", 0, &mut found);
    Some(found)
}

fn compare(old: &RawValue, new: &RawValue, path: &str, depth: usize, found: &mut Vec<String>) {
    if old.get() == new.get() {
        return;
    }
    let is_opened = depth < MAX_DEPTH;
    if is_opened && let (Some(old), Some(new)) = (members(old), members(new)) {
        let dot = if path.is_empty() { "" } else { "." };
        let path_of = |key: &str| format!("{path}{dot}{}", clip(key, KEY_BYTES));
        for (key, value) in &new {
            match old.get(key) {
                Some(earlier) => compare(earlier, value, &path_of(key), depth + 1, found),
                None => found.push(named(&path_of(key), &format!("added {}", short(value)))),
            }
        }
        let removed = old.iter().filter(|(key, _)| !new.contains_key(*key));
        found.extend(removed.map(|(key, value)| named(&path_of(key), &format!("removed {}", short(value)))));
    } else if is_opened
        && let (Some(old), Some(new)) = (items(old), items(new))
        && old.len() == new.len()
    {
        for (index, (old, new)) in old.into_iter().zip(new).enumerate() {
            compare(old, new, &format!("{path}[{index}]"), depth + 1, found);
        }
    } else {
        found.extend(value_differences(old, new).iter().map(|difference| named(path, difference)));
    }
}

fn value_differences(old: &RawValue, new: &RawValue) -> Vec<String> {
    let texts = string(old).zip(string(new)).filter(|(old, new)| !old.is_empty() && !new.is_empty());
    // Beside another type, a string keeps its quotes.
    let (old, new) = texts.unwrap_or_else(|| (old.get().to_owned(), new.get().to_owned()));
    if old == new {
        Vec::new()
    } else if old.len().max(new.len()) <= SHORT_VALUE_BYTES && !old.contains('\n') && !new.contains('\n') {
        vec![format!("{old} → {new}")]
    } else {
        words::differences(&old, &new)
    }
}

fn members(value: &RawValue) -> Option<IndexMap<String, &RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn items(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn string(value: &RawValue) -> Option<String> {
    serde_json::from_str(value.get()).ok()
}

fn short(value: &RawValue) -> String {
    clip(&single_spaced(value.get()), SHORT_VALUE_BYTES).into_owned()
}

fn named(path: &str, difference: &str) -> String {
    if path.is_empty() { difference.to_owned() } else { format!("{path}: {difference}") }
}
