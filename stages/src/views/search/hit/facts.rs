//! The fields of a large record that did not match, but tell it apart from the others.

use std::ops::Range;

use foldout_base::lines::head;
use foldout_base::words::parts;
use foldout_detectors::{Step, clip, count, one_line};

use super::json::{as_text, step, whole};
use super::markup::AS_TEXT;
use super::quote::{places_in, quote};
use super::room::Room;
use super::row::Row;
use super::trail::NAME_BYTES;
use crate::tree::{Node, Place};

const SHORT_VALUE_BYTES: usize = 80;
const MAX_FIELDS: usize = 80;
/// A record is compared with this many others, spread over its list, that are no longer than this.
const COMPARED_RECORDS: usize = 8;
const MAX_COMPARED_BYTES: usize = 32_000;
/// The `, ` before a field in a list.
const SEPARATOR_BYTES: usize = 2;
/// Kept for the count of fields that are left out.
const COUNT_BYTES: usize = 20;
/// The opening of a long text is shown only if the least of this is left for it.
const OPENING_BYTES: Range<usize> = 120..480;
/// The last words of keys whose values are there for programs.
const BOOKKEEPING: [&str; 7] = ["id", "url", "uri", "href", "etag", "integrity", "hash"];
/// The keys that name a thing which a record refers to.
const NAMES: [&str; 7] = [".login", ".name", ".title", ".username", ".displayName", ".key", ".ref"];
const NOTHING: [&str; 5] = ["null", "false", "\"\"", "[]", "{}"];

/// The order in which facts get room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Differs,
    /// The other records have the same.
    Common,
    /// What a long list or map holds, an id, and an empty value.
    Contents,
    Bookkeeping,
}

struct Fact {
    /// Which field of the record it is, or is in.
    field: usize,
    worth: Worth,
    text: String,
    shows: Option<Place>,
}

/// Those that are not `shown` yet, in about `room` bytes. With `is_named`, a long text gives its opening.
pub(super) fn rows(node: &Node<'_>, shown: &[Row], room: usize, is_named: bool) -> Vec<Row> {
    let is_shown = |name: &str| {
        shown.iter().any(|row| row.text.strip_prefix(name).is_some_and(|rest| rest.starts_with(':')))
    };
    let fields: Vec<usize> =
        node.all_children().take(MAX_FIELDS).filter(|&field| !is_shown(&step(node, field))).collect();
    let others = others(node);
    let mut facts: Vec<Fact> =
        fields.iter().filter_map(|&field| fact(node, field, &others, room / 2)).collect();
    facts.retain(|fact| !fact.text.split_once(": ").is_some_and(|(name, _)| is_shown(name)));
    let is_opened = |field| {
        let name = step(node, field);
        shown.iter().any(|row| row.text.strip_prefix(&name).is_some_and(|rest| rest.starts_with(['.', '['])))
    };
    facts.retain(|fact| fact.worth == Worth::Differs || !is_opened(fact.field));
    let in_title = facts.extract_if(.., |fact| is_in_title(node, &fact.text)).count();
    facts.sort_by_key(|fact| fact.worth);
    let mut spare = room.saturating_sub(COUNT_BYTES);
    facts.retain(|fact| {
        let is_wanted =
            fact.worth != Worth::Bookkeeping || (is_named && fact.text.len() <= SHORT_VALUE_BYTES);
        let left = spare.checked_sub(fact.text.len() + SEPARATOR_BYTES).filter(|_| is_wanted);
        spare = left.unwrap_or(spare);
        left.is_some()
    });
    facts.sort_by_key(|fact| fact.field);

    let is_long_text = |field: &&usize| {
        node.child(**field).is_string()
            && node.child(**field).text().contains(' ')
            && facts.iter().all(|fact| fact.field != **field)
    };
    let opening =
        fields.iter().find(is_long_text).filter(|_| is_named && spare >= OPENING_BYTES.start).map(|&field| {
            let name = step(node, field);
            let value = node.child(field);
            let text = head(value.text(), MAX_COMPARED_BYTES);
            let readable = as_text(text);
            let mark = if readable.is_some() { format!(" {AS_TEXT}") } else { String::new() };
            let room = Room { wish: spare.min(OPENING_BYTES.end), most: spare }.less(name.len() + mark.len());
            let (opening, ranges) = quote(readable.as_deref().unwrap_or(text), &[], room);
            let shows = if readable.is_some() { Vec::new() } else { places_in(&value, &ranges) };
            Row::unnumbered(format!("{name}: \"{}\"{mark}", one_line(&opening)), shows)
        });
    let unseen = fields.len() + node.children().len().saturating_sub(MAX_FIELDS);
    let left_out = unseen - in_title - facts.len() - usize::from(opening.is_some());
    let shows = facts.iter().filter_map(|fact| fact.shows.clone()).collect();
    let noun = if node.children().len() > 0 && node.children().label(0).step == Some(Step::Item) {
        "more item"
    } else {
        "more field"
    };
    let rest = (left_out > 0).then(|| format!("+{}", count(left_out, noun)));
    let listed: Vec<String> = facts.into_iter().map(|fact| fact.text).chain(rest).collect();
    opening
        .into_iter()
        .chain((!listed.is_empty()).then(|| Row::unnumbered(listed.join(", "), shows)))
        .collect()
}

/// Whether `field`, written as `.key: value`, is the name of the record, which its trail shows.
pub(super) fn is_in_title(record: &Node<'_>, field: &str) -> bool {
    let label = record.label();
    let value = field.split_once(": ").and_then(|(_, value)| value.strip_prefix('"')?.strip_suffix('"'));
    let is_whole_in_trail = label.step == Some(Step::Item) && label.title.len() <= NAME_BYTES;
    is_whole_in_trail
        && label.names.first().is_some_and(|name| Some(name.as_str()) == value && label.title.contains(name))
}

/// `None` for a long text, and for an empty value that the other records share.
fn fact(record: &Node<'_>, field: usize, others: &[Node<'_>], max_bytes: usize) -> Option<Fact> {
    let name = step(record, field);
    let value = record.child(field);
    let Some(json) = whole(&value, SHORT_VALUE_BYTES) else {
        return (!value.is_string()).then(|| contents(field, &name, &value, max_bytes));
    };
    // The member is compared as it is written, key and all.
    let written = record.source().slice(&record.children().range_of(&(field..field + 1)));
    let is_common = !others.is_empty() && others.iter().all(|other| other.text().contains(written));
    let last_word = parts(name.trim_start_matches('.')).pop().unwrap_or_default().to_ascii_lowercase();
    let worth = match is_common {
        true if NOTHING.contains(&json.as_str()) => return None,
        _ if json.starts_with("\"http") || (BOOKKEEPING.contains(&last_word.as_str()) && name != ".id") => {
            Worth::Bookkeeping
        }
        true => Worth::Common,
        false if name == ".id" || (NOTHING.contains(&json.as_str()) && json != "false") => Worth::Contents,
        false => Worth::Differs,
    };
    Some(Fact { field, worth, text: format!("{name}: {json}"), shows: Some(value.place()) })
}

/// Of a map or list that is not short: the name of the thing that it is, all of it, or its keys or items.
fn contents(field: usize, name: &str, value: &Node<'_>, max_bytes: usize) -> Fact {
    let inner = || value.all_children().take(MAX_FIELDS);
    let own_name = NAMES.iter().find_map(|key| {
        let child = value.child(inner().find(|&index| step(value, index) == *key)?);
        Some((key, whole(&child, SHORT_VALUE_BYTES).filter(|_| child.is_string())?, child.place()))
    });
    if let Some((key, json, place)) = own_name {
        return Fact {
            field,
            worth: Worth::Differs,
            text: format!("{name}{key}: {json}"),
            shows: Some(place),
        };
    }
    let is_map = value.children().len() > 0 && matches!(value.children().label(0).step, Some(Step::Key(_)));
    let has_records =
        !is_map && inner().next().is_some_and(|first| !value.children().label(first).names.is_empty());
    if let Some(json) = whole(value, max_bytes).filter(|_| !has_records) {
        let worth = if json.contains("\"http") { Worth::Bookkeeping } else { Worth::Contents };
        return Fact { field, worth, text: format!("{name}: {json}"), shows: Some(value.place()) };
    }
    let summary = if is_map {
        let keys: Vec<String> = inner().map(|index| value.children().label(index).title).collect();
        let more = if value.children().len() > keys.len() { ", …" } else { "" };
        format!("{}: {}{more}", count(value.children().len(), "key"), keys.join(", "))
    } else {
        value.label().summary.clone()
    };
    let worth = if has_records { Worth::Common } else { Worth::Contents };
    Fact { field, worth, text: format!("{name}: ({})", one_line(&clip(&summary, max_bytes))), shows: None }
}

/// Some of the records beside `node`.
fn others<'d>(node: &Node<'d>) -> Vec<Node<'d>> {
    let Some(parent) = node.parent() else { return Vec::new() };
    let spread = parent.all_children().step_by(parent.children().len().div_ceil(COMPARED_RECORDS).max(1));
    spread
        .map(|index| parent.child(index))
        .filter(|other| other.id() != node.id() && other.bytes() <= MAX_COMPARED_BYTES)
        .collect()
}
