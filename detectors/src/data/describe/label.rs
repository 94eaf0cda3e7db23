//! One line about one value.

use super::columns::Columns;
use super::fields::{Path, fields, first_keys, is_url, key_name};
use super::sample::{compact, sample};
use super::title::{self, Title};
use super::{FEW_KEYS, View, noun_for};
use crate::data::value::{Value, ValueType};
use crate::{Hints, Kind, Label, Role, Step, clip, count, detect};

/// A label looks no further into a value than this.
pub const WINDOW_BYTES: usize = 512 * 1024;
const WHOLE_SCALAR_BYTES: usize = 200;
const WHOLE_CONTAINER_BYTES: usize = 100;
const SUMMARY_BYTES: usize = 200;

// How much a summary shows of each thing in it.
pub const SHORT_FIELD_BYTES: usize = 48;
const NAME_FIELD_BYTES: usize = 70;
const LIST_FIELD_BYTES: usize = 40;
const ITEM_BYTES: usize = 60;
const BLOB_BYTES: usize = 32;
const DOCUMENT_OPENING_BYTES: usize = 80;

/// How much of a string is read for its type.
const DETECTED_BYTES: usize = 4096;
/// A longer string may be a document.
const DOCUMENT_BYTES: usize = 1000;
/// How many items are read to see whether a list is mixed.
const COMPARED_ITEMS: usize = 20;

/// Where a field comes in a summary.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FieldRank {
    State,
    Ordinary,
    List,
    LongText,
    Bookkeeping,
}

impl FieldRank {
    /// That of a field with the short value `text`.
    pub fn of(path: &Path, text: &str) -> Self {
        if path.is_state() {
            Self::State
        } else if path.is_reference() || path.is_bookkeeping(text) {
            Self::Bookkeeping
        } else {
            Self::Ordinary
        }
    }
}

pub fn label(step: Option<Step>, view: &View<'_>) -> Label {
    label_in_list(step, view, None)
}

/// The label of a value that may be one of a list with `columns`.
pub fn label_in_list(step: Option<Step>, view: &View<'_>, columns: Option<&Columns>) -> Label {
    let value = view.value().head(WINDOW_BYTES);
    let is_partial = view.is_abridged || value.0.len() < view.json.len();
    let mut label = Label::default();
    let fields = if value.value_type() == ValueType::Map { fields(value) } else { Vec::new() };
    let mut in_title = Vec::new();
    match &step {
        Some(Step::Key(key)) => label.title = if key.is_empty() { "\"\"".into() } else { key.clone() },
        Some(Step::Item) => {
            let title = Title::of(&fields, columns);
            (label.title, label.names, in_title) = (title.text, title.names, title.fields);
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
            let row = columns.map(|columns| row(value, &columns.summary, is_partial)).unwrap_or_default();
            label.summary = match value.value_type() {
                ValueType::Map if !row.is_empty() => row,
                ValueType::Map => map_summary(value, &fields, &in_title, is_partial),
                ValueType::List => list_summary(value, is_partial),
                ValueType::Text => text_summary(value),
                _ => clip(value.0, WHOLE_SCALAR_BYTES).into_owned(),
            };
        }
    }
    Label { step, ..label }
}

/// The same fields for each record of a list, as far as it has them.
fn row(record: Value<'_>, columns: &[Path], is_partial: bool) -> String {
    let cells = columns.iter().filter_map(|path| {
        let value = path.find(record)?;
        let cell = match value.value_type() {
            ValueType::List if is_partial => return None,
            ValueType::List => list_field(value),
            ValueType::Text if !value.is_empty() && value.0.len() <= SHORT_FIELD_BYTES => {
                value.text().into_owned()
            }
            _ => sample(value, SHORT_FIELD_BYTES),
        };
        Some(format!("{}: {cell}", path.name()))
    });
    clip(&cells.collect::<Vec<_>>().join(", "), SUMMARY_BYTES).into_owned()
}

fn list_field(list: Value<'_>) -> String {
    compact(list, LIST_FIELD_BYTES).unwrap_or_else(|| count(list.items().count(), "item"))
}

/// Short values first, states ahead of the rest; then the keys of what is too long to show.
fn map_summary(map: Value<'_>, fields: &[(Path, Value<'_>)], in_title: &[usize], is_partial: bool) -> String {
    let size = map.entries().count();
    if size > FEW_KEYS && in_title.is_empty() {
        let size = if is_partial { "many keys".into() } else { count(size, "key") };
        return format!(
            "{size}: {}",
            first_keys(map.members().map(|(key, _)| key), super::COLLECTION_KEYS_BYTES)
        );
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
                (FieldRank::of(path, &text), format!("{}: {text}", path.name()))
            }
            ValueType::Text
                if in_title.is_empty() && (is_own && path.name_rank().is_some() || is_name_of_other) =>
            {
                (FieldRank::Ordinary, format!("{}: {}", path.name(), sample(*value, NAME_FIELD_BYTES)))
            }
            ValueType::List if is_own && !is_partial => {
                (FieldRank::List, format!("{}: {}", path.name(), list_field(*value)))
            }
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
        let title = (item.value_type() == ValueType::Map).then(|| title::name(item)).flatten();
        shown.push(
            title.map_or_else(|| sample(item, ITEM_BYTES), |title| clip(&title, ITEM_BYTES).into_owned()),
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
