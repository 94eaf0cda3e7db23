//! One line about one value.

use super::fields::{Path, fields, is_url, key_name};
use super::sample::{compact, sample};
use super::{FEW_KEYS, View, noun_for};
use crate::data::value::{Shape, Value};
use crate::{Hints, Kind, Label, Role, Step, clip, count, detect};

/// A label looks no further into a value than this.
pub const WINDOW_BYTES: usize = 512 * 1024;
const WHOLE_SCALAR_BYTES: usize = 200;
const WHOLE_CONTAINER_BYTES: usize = 100;
const SUMMARY_BYTES: usize = 240;
const TITLE_BYTES: usize = 80;

pub fn label(step: Option<Step>, view: &View<'_>) -> Label {
    let value = view.value().head(WINDOW_BYTES);
    let is_partial = view.is_abridged || value.0.len() < view.json.len();
    let mut label = Label::default();
    let fields = if value.shape() == Shape::Map { fields(value) } else { Vec::new() };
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
        Some(whole) => (label.summary, label.role) = (whole, Role::Value),
        None => {
            label.summary = match value.shape() {
                Shape::Map => map_summary(value, &fields, &in_title, is_partial),
                Shape::List => list_summary(value, is_partial),
                Shape::Text => text_summary(value),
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
    let own_text = best(&|path, value| (value.shape() == Shape::Text).then(|| path.distance()));
    // The name of some other thing, such as the author, is a last resort.
    let has_own = id.is_some() || own_text.as_ref().is_some_and(|(distance, ..)| *distance == 0);
    let name = best(&|path, value| {
        path.name_rank().filter(|_| value.shape() != Shape::Number && !(has_own && path.distance() > 0))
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
    id.len() > 16 || id.len() >= 8 && has_both_cases
}

/// The first line of a string, or of a list of lines, or a number.
fn first_words(value: Value<'_>) -> Option<String> {
    let line = |value: Value<'_>| {
        let text = value.head(1024).text();
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let first = lines.next()?;
        Some(if lines.next().is_some() { format!("{first}…") } else { first.to_owned() })
    };
    match value.shape() {
        Shape::Text | Shape::Number => line(value),
        Shape::List => value.items().take(4).filter(|item| item.shape() == Shape::Text).find_map(line),
        _ => None,
    }
}

/// Short values first, states ahead of the rest; then the keys of what is too long to show.
fn map_summary(map: Value<'_>, fields: &[(Path, Value<'_>)], in_title: &[usize], is_partial: bool) -> String {
    let size = map.entries().count();
    if size > FEW_KEYS && in_title.is_empty() {
        let keys: Vec<_> = map.members().take(3).map(|(key, _)| key_name(&key)).collect();
        let size = if is_partial { "many keys".into() } else { count(size, "key") };
        return format!("{size}: {}, …", keys.join(", "));
    }
    let mut facts: Vec<(usize, String)> = Vec::new();
    let mut shown_keys: Vec<_> = in_title.iter().map(|&at| fields[at].0.0.first()).collect();
    let mut other_keys = Vec::new();
    for (_, (path, value)) in fields.iter().enumerate().filter(|(at, _)| !in_title.contains(at)) {
        let is_own = path.distance() == 0;
        let is_name_of_other = path.distance() == 1 && path.is_name();
        let is_short = !value.is_container() && value.0.len() <= 48 && !is_url(*value);
        let (rank, fact) = match value.shape() {
            Shape::Null => continue,
            _ if is_short && (is_own || is_name_of_other || path.is_state()) => {
                let text = if value.is_empty() { value.0.into() } else { value.text() };
                let is_dull = path.is_reference() || path.is_bookkeeping(&text);
                let rank = if path.is_state() {
                    0
                } else if is_dull {
                    3
                } else {
                    1
                };
                (rank, format!("{}: {text}", path.name()))
            }
            Shape::Text
                if in_title.is_empty() && (is_own && path.name_rank().is_some() || is_name_of_other) =>
            {
                (1, format!("{}: {}", path.name(), sample(*value, 70)))
            }
            Shape::List if is_own && !is_partial => match compact(*value, 40) {
                Some(whole) => (2, format!("{}: {whole}", path.name())),
                None => (2, format!("{}: {}", path.name(), count(value.items().count(), "item"))),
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
    let shape = list.items().next().map(Value::shape);
    let is_mixed = list.items().take(20).any(|item| Some(item.shape()) != shape);
    let noun = noun_for(shape.filter(|_| !is_mixed));
    let size = if is_partial { format!("a list of {noun}s") } else { count(list.items().count(), noun) };
    let mut shown: Vec<String> = Vec::new();
    let mut has_more = is_partial;
    for item in list.items() {
        if shown.iter().map(|name| name.len() + 2).sum::<usize>() > SUMMARY_BYTES / 2 {
            has_more = true;
            break;
        }
        let title =
            (item.shape() == Shape::Map).then(|| identity(&fields(item)).into_iter().next()).flatten();
        shown.push(title.map_or_else(|| sample(item, 60), |(_, title)| clip(&title, 60).into_owned()));
    }
    format!("{size}: {}{}", shown.join(", "), if has_more { ", …" } else { "" })
}

/// The start of a long string, and the type of the document in it if there is one.
fn text_summary(string: Value<'_>) -> String {
    let text = string.head(4096).text();
    let is_document = string.0.len() > 1000;
    match is_document.then(|| detect(&text, 0..text.len(), &Hints::default()).kind) {
        None | Some(Kind::Prose) => sample(string, SUMMARY_BYTES / 2),
        Some(Kind::Blob) => format!("blob {}", sample(string, 32)),
        Some(kind) => format!("{} text {}", kind.name(), sample(string, 80)),
    }
}
