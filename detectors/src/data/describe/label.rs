//! One line about one value.

use super::fields::{Path, fields, is_url, key_name};
use super::sample::{compact, sample};
use super::{FEW_KEYS, View, noun_for};
use crate::data::value::{Value, ValueType};
use crate::{Hints, Kind, Label, Role, Step, clip, count, detect};

/// A label looks no further into a value than this.
pub const WINDOW_BYTES: usize = 512 * 1024;
const WHOLE_SCALAR_BYTES: usize = 200;
const WHOLE_CONTAINER_BYTES: usize = 100;
const SUMMARY_BYTES: usize = 240;
const TITLE_BYTES: usize = 80;

// How much a summary shows of each thing in it.
const SHORT_FIELD_BYTES: usize = 48;
const NAME_FIELD_BYTES: usize = 70;
const LIST_FIELD_BYTES: usize = 40;
const ITEM_BYTES: usize = 60;
const BLOB_BYTES: usize = 32;
const DOCUMENT_OPENING_BYTES: usize = 80;

/// How much of a string is read for its first line, and for its type.
const FIRST_LINE_BYTES: usize = 1024;
const DETECTED_BYTES: usize = 4096;
/// A longer string may be a document.
const DOCUMENT_BYTES: usize = 1000;
/// How many items are read for a first line, and to see whether a list is mixed.
const FIRST_LINE_ITEMS: usize = 4;
const COMPARED_ITEMS: usize = 20;

/// A longer id is a hash or the like, and so is one of half this length in mixed case.
const MAX_READABLE_ID_BYTES: usize = 16;

/// Where a field comes in a summary.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FieldRank {
    State,
    Ordinary,
    List,
    Bookkeeping,
}

pub fn label(step: Option<Step>, view: &View<'_>) -> Label {
    let value = view.value().head(WINDOW_BYTES);
    let is_partial = view.is_abridged || value.0.len() < view.json.len();
    let mut label = Label::default();
    let fields = if value.value_type() == ValueType::Map { fields(value) } else { Vec::new() };
    let mut in_title = Vec::new();
    match &step {
        Some(Step::Key(key)) => label.title = if key.is_empty() { "\"\"".into() } else { key.clone() },
        Some(Step::Item) => {
            (in_title, label.names) = identity(&fields).into_iter().unzip();
            let parts: Vec<_> = label.names.iter().rev().map(|name| clip(name, TITLE_BYTES)).collect();
            label.title = parts.join(" ");
        }
        None => {}
    }
    let room = if value.is_container() { WHOLE_CONTAINER_BYTES } else { WHOLE_SCALAR_BYTES };
    match compact(value, room).filter(|_| !is_partial && in_title.is_empty()) {
        Some(whole) => {
            label.summary = whole;
            label.role = Role::Value;
        }
        None => {
            label.summary = match value.value_type() {
                ValueType::Map => map_summary(value, &fields, &in_title, is_partial),
                ValueType::List => list_summary(value, is_partial),
                ValueType::Text => text_summary(value),
                _ => clip(value.0, WHOLE_SCALAR_BYTES).into_owned(),
            };
        }
    }
    Label { step, ..label }
}

/// The name of a record and then its id, as far as it has them, each with its place among `fields`.
fn identity(fields: &[(Path, Value<'_>)]) -> Vec<(usize, String)> {
    let best = |rank: &dyn Fn(&Path, Value<'_>) -> Option<usize>| {
        let ranked = fields
            .iter()
            .enumerate()
            .filter_map(|(at, (path, value))| Some((rank(path, *value)?, at, first_words(*value)?)));
        ranked.min()
    };
    let id = best(&|path, value| path.id_rank().filter(|_| !value.is_container()));
    let own_text = best(&|path, value| (value.value_type() == ValueType::Text).then(|| path.distance()));
    // The name of some other thing, such as the author, is a last resort.
    let has_own = id.is_some() || own_text.as_ref().is_some_and(|(distance, ..)| *distance == 0);
    let name = best(&|path, value| {
        path.name_rank()
            .filter(|_| value.value_type() != ValueType::Number && !(has_own && path.distance() > 0))
    });
    let id = id.filter(|(_, _, id)| name.as_ref().is_none_or(|(_, _, name)| name != id && !is_opaque(id)));
    let found: Vec<_> = name.into_iter().chain(id).map(|(_, at, text)| (at, text)).collect();
    if !found.is_empty() {
        return found;
    }
    own_text.map(|(_, at, text)| (at, text)).into_iter().collect()
}

/// A UUID, a hash or random letters, which say nothing that a name does not.
fn is_opaque(id: &str) -> bool {
    let has_both_cases = id.contains(char::is_lowercase) && id.chars().skip(1).any(char::is_uppercase);
    id.len() > MAX_READABLE_ID_BYTES || id.len() >= MAX_READABLE_ID_BYTES / 2 && has_both_cases
}

/// The first line of a string, or of a list of lines, or a number.
fn first_words(value: Value<'_>) -> Option<String> {
    let line = |value: Value<'_>| {
        let text = value.head(FIRST_LINE_BYTES).text();
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let first = lines.next()?;
        Some(if lines.next().is_some() { format!("{first}…") } else { first.to_owned() })
    };
    match value.value_type() {
        ValueType::Text | ValueType::Number => line(value),
        ValueType::List => value
            .items()
            .take(FIRST_LINE_ITEMS)
            .filter(|item| item.value_type() == ValueType::Text)
            .find_map(line),
        _ => None,
    }
}

/// Short values first, states ahead of the rest; then the keys of what is too long to show.
fn map_summary(map: Value<'_>, fields: &[(Path, Value<'_>)], in_title: &[usize], is_partial: bool) -> String {
    let size = map.entries().count();
    if size > FEW_KEYS && in_title.is_empty() {
        let keys: Vec<_> =
            map.members().take(super::COLLECTION_KEYS_SHOWN).map(|(key, _)| key_name(&key)).collect();
        let size = if is_partial { "many keys".into() } else { count(size, "key") };
        return format!("{size}: {}, …", keys.join(", "));
    }
    let mut facts: Vec<(FieldRank, String)> = Vec::new();
    let mut shown_keys: Vec<_> = in_title.iter().map(|&at| fields[at].0.0.first()).collect();
    let mut other_keys = Vec::new();
    for (_, (path, value)) in fields.iter().enumerate().filter(|(at, _)| !in_title.contains(at)) {
        let is_own = path.distance() == 0;
        let is_name_of_other = path.distance() == 1 && path.is_name();
        let is_short = !value.is_container() && value.0.len() <= SHORT_FIELD_BYTES && !is_url(*value);
        let (rank, fact) = match value.value_type() {
            ValueType::Null => continue,
            _ if is_short && (is_own || is_name_of_other || path.is_state()) => {
                let text = if value.is_empty() { value.0.into() } else { value.text() };
                let is_dull = path.is_reference() || path.is_bookkeeping(&text);
                let rank = if path.is_state() {
                    FieldRank::State
                } else if is_dull {
                    FieldRank::Bookkeeping
                } else {
                    FieldRank::Ordinary
                };
                (rank, format!("{}: {text}", path.name()))
            }
            ValueType::Text
                if in_title.is_empty() && (is_own && path.name_rank().is_some() || is_name_of_other) =>
            {
                (FieldRank::Ordinary, format!("{}: {}", path.name(), sample(*value, NAME_FIELD_BYTES)))
            }
            ValueType::List if is_own && !is_partial => match compact(*value, LIST_FIELD_BYTES) {
                Some(whole) => (FieldRank::List, format!("{}: {whole}", path.name())),
                None => {
                    (FieldRank::List, format!("{}: {}", path.name(), count(value.items().count(), "item")))
                }
            },
            _ => {
                other_keys.push(path.0.first());
                continue;
            }
        };
        facts.push((rank, fact));
        shown_keys.push(path.0.first());
    }
    facts.sort_by_key(|(rank, _)| *rank);
    other_keys.dedup();
    let other_keys = other_keys.into_iter().filter(|key| !shown_keys.contains(key)).flatten();
    let facts: Vec<_> =
        facts.into_iter().map(|(_, fact)| fact).chain(other_keys.map(|key| key_name(key))).collect();
    if in_title.is_empty() && (facts.is_empty() || size == 1 && shown_keys.is_empty()) {
        // A wrapper's one key says less than the keys inside it.
        return sample(map, SUMMARY_BYTES / 2);
    }
    clip(&facts.join(", "), SUMMARY_BYTES).into_owned()
}

fn list_summary(list: Value<'_>, is_partial: bool) -> String {
    let value_type = list.items().next().map(Value::value_type);
    let is_mixed = list.items().take(COMPARED_ITEMS).any(|item| Some(item.value_type()) != value_type);
    let noun = noun_for(value_type.filter(|_| !is_mixed));
    let size = if is_partial { format!("a list of {noun}s") } else { count(list.items().count(), noun) };
    let mut shown: Vec<String> = Vec::new();
    let mut has_more = is_partial;
    for item in list.items() {
        if shown.iter().map(|name| name.len() + 2).sum::<usize>() > SUMMARY_BYTES / 2 {
            has_more = true;
            break;
        }
        let title = (item.value_type() == ValueType::Map)
            .then(|| identity(&fields(item)).into_iter().next())
            .flatten();
        shown.push(
            title
                .map_or_else(|| sample(item, ITEM_BYTES), |(_, title)| clip(&title, ITEM_BYTES).into_owned()),
        );
    }
    format!("{size}: {}{}", shown.join(", "), if has_more { ", …" } else { "" })
}

/// The start of a long string, and the type of the document in it if there is one.
fn text_summary(string: Value<'_>) -> String {
    let text = string.head(DETECTED_BYTES).text();
    let is_document = string.0.len() > DOCUMENT_BYTES;
    match is_document.then(|| detect(&text, 0..text.len(), &Hints::default()).kind) {
        None | Some(Kind::Prose) => sample(string, SUMMARY_BYTES / 2),
        Some(Kind::Blob) => format!("blob {}", sample(string, BLOB_BYTES)),
        Some(kind) => format!("{} text {}", kind.name(), sample(string, DOCUMENT_OPENING_BYTES)),
    }
}
