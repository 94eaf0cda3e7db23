//! Reads a JSON list as a log, if its items are the lines of one: strings, or records with a message.

use std::borrow::Cow;
use std::ops::Range;

use super::{Log, sniff};
use crate::budget::Budget;
use crate::data::value::{Value, ValueType};
use crate::detector::Detector;
use crate::text::offset_in;
use crate::{Digest, Highlight, Kind, Section};

const MESSAGE_KEYS: &[&str] = &["message", "Message", "msg", "line", "log", "text", "textPayload"];
/// How much of a map is read to find its long member, and of a list to see whether it is a log.
const OPENING_BYTES: usize = 8_000;
const MAX_DEPTH: usize = 6;
/// A member is looked into if it is more than one in this many bytes of its map.
const MIN_SHARE: usize = 8;

/// Adds the errors of a log that `children` are the lines of, or that is in one of them.
pub fn add_to(digest: &mut Digest, source: &str, children: &[Section], budget: &Budget) {
    let values = || children.iter().map(|child| Value(child.text(source)));
    let mut found = Vec::new();
    if children.first().is_some_and(|first| first.lead == 0) && is_log(values()) {
        let log = digest_of(source, values(), budget);
        // Records have figures of their own, from their other fields.
        if values().all(|value| value.value_type() == ValueType::Text) {
            digest
                .notes
                .extend(log.summary.as_deref().and_then(|facts| Some(facts.split_once("; ")?.1.to_owned())));
            digest.notes.extend(log.notes);
        }
        found = log.highlights;
    } else {
        let bytes: usize = values().map(|value| value.0.len()).sum();
        let lists = values().filter(|value| value.0.len() * MIN_SHARE > bytes).filter_map(long_list);
        for list in lists.filter(|list| is_log(list.head(OPENING_BYTES).items())) {
            found.extend(digest_of(source, list.items(), budget).highlights);
        }
    }
    let overlap = |a: &Range<usize>, b: &Range<usize>| a.start < b.end && b.start < a.end;
    digest.highlights.retain(|known| !found.iter().any(|new| overlap(&known.range, &new.range)));
    digest.highlights.extend(found);
}

/// `value` if it is a list, or else the list that its first long member leads to. Only openings are read, so
/// the list's text runs on to the end of `value`.
fn long_list(mut value: Value<'_>) -> Option<Value<'_>> {
    for _ in 0..MAX_DEPTH {
        let first_item = || value.head(OPENING_BYTES).items().next();
        if value.value_type() == ValueType::List && line(first_item()?).is_some() {
            return Some(value);
        }
        let (_, last) = value.head(OPENING_BYTES).entries().last()?;
        value = Value(&value.0[offset_in(value.0, last.0)..]);
    }
    None
}

/// The line that `item` holds. Loki sends each after its time, as a pair.
fn line(item: Value<'_>) -> Option<Cow<'_, str>> {
    let text = match item.value_type() {
        ValueType::Map => item.members().find(|(key, _)| MESSAGE_KEYS.contains(&&**key))?.1,
        ValueType::List => item.items().nth(1)?,
        _ => item,
    };
    (text.value_type() == ValueType::Text).then(|| text.text())
}

fn is_log<'a>(items: impl Iterator<Item = Value<'a>>) -> bool {
    let mut opening = String::new();
    let mut read = 0;
    for item in items {
        let Some(line) = line(item.head(OPENING_BYTES)).filter(|_| read < OPENING_BYTES) else { break };
        opening.extend([line.trim_end(), "\n"]);
        read += item.0.len();
    }
    sniff(&opening).is_some()
}

/// The digest of the lines in `items`, whose highlights point at those items.
fn digest_of<'a>(source: &str, items: impl Iterator<Item = Value<'a>>, budget: &Budget) -> Digest {
    let mut text = String::new();
    let mut places: Vec<(usize, Range<usize>)> = Vec::new();
    for item in budget.watch(items, |item| item.0.len()) {
        let Some(line) = line(item) else { continue };
        let start = offset_in(source, item.0);
        places.push((text.len(), start..start + item.0.len()));
        text.extend([line.trim_end(), "\n"]);
    }
    let whole = Section::new(0..text.len(), Kind::Log);
    let mut digest = Log.digest(&text, &whole, &Log.split(&text, &whole, budget).unwrap_or_default(), budget);
    for Highlight { range, .. } in &mut digest.highlights {
        let after = places.partition_point(|(start, _)| *start <= range.start);
        *range = places.get(after.saturating_sub(1)).map(|(_, item)| item.clone()).unwrap_or_default();
    }
    digest
}
