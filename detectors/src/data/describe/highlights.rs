//! What an agent needs for its next call: errors, warnings, cursors, totals, ids and versions.

use std::borrow::Cow;

use foldout_base::json::Stop;

use super::fields::plain;
use super::sample::{compact, sample};
use super::survey::Survey;
use super::{FEW_KEYS, Reader};
use crate::budget::Budget;
use crate::data::scan::{self, Entries};
use crate::data::value::{Value, ValueType};
use crate::text::offset_in;
use crate::{Highlight, Role, Section, clip};

const MAX_HIGHLIGHTS: usize = 12;
const MAX_DEPTH: usize = 12;
/// A value is shown whole up to this length.
const WHOLE_BYTES: usize = 2000;
const NAME_BYTES: usize = 80;
/// How much of a record is read for its keys.
const KEYS_SAMPLE_BYTES: usize = 4096;
/// A list whose first item is longer than this may be a mere wrapper.
const WRAPPED_ITEM_BYTES: usize = 64 * 1024;

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Error,
    Cursor,
    Warning,
    Total,
    Identity,
}

const CURSORS: &[&str] = &[
    "next",
    "nextpage",
    "nexturl",
    "nextlink",
    "nextpageurl",
    "odatanextlink",
    "nextrecordsurl",
    "nextoffset",
    "nextmarker",
    "marker",
    "continue",
    "after",
    "offset",
    "startat",
    "page",
    "scrollid",
    "lastevaluatedkey",
    "hasmore",
    "hasnext",
    "hasnextpage",
    "more",
    "islast",
    "istruncated",
    "truncated",
    "incompleteresults",
];
const CURSOR_ENDS: &[&str] = &["cursor", "pagetoken", "nexttoken", "continuationtoken", "synctoken"];
const TOTALS: &[&str] =
    &["count", "odatacount", "numfound", "rowcount", "resultcount", "pagecount", "resultsizeestimate"];
const IDENTITIES: &[&str] =
    &["id", "version", "revision", "rev", "etag", "sha", "resourceversion", "versionid"];

/// Below these, keys are names that somebody chose, and say nothing about the result.
const NAMESPACES: &[&str] =
    &["properties", "definitions", "$defs", "components", "paths", "shapes", "scripts", "labels", "env"];

/// Why the value at the end of `path` is needed, going by its key.
fn need(path: &[Cow<'_, str>]) -> Option<Need> {
    let (key, parents) = path.split_last()?;
    if parents.iter().any(|key| NAMESPACES.contains(&&**key) || key.ends_with("ependencies")) {
        return None;
    }
    let key = plain(key);
    let parent = parents.last().map(|key| plain(key)).unwrap_or_default();
    match key.as_str() {
        "error" | "errors" | "errormessage" | "errormessages" | "errorcode" | "exception" | "failures" => {
            Some(Need::Error)
        }
        "warning" | "warnings" | "notice" | "deprecation" => Some(Need::Warning),
        "message" if path.len() == 1 => Some(Need::Warning),
        "href" | "url" if parent == "next" => Some(Need::Cursor),
        "value" if parent == "total" => Some(Need::Total),
        "number" if parent == "version" => Some(Need::Identity),
        key if CURSORS.contains(&key) || CURSOR_ENDS.iter().any(|end| key.ends_with(end)) => {
            Some(Need::Cursor)
        }
        key if TOTALS.contains(&key) || key.starts_with("total") || key.starts_with("remaining") => {
            Some(Need::Total)
        }
        key if IDENTITIES.contains(&key) => Some(Need::Identity),
        _ => None,
    }
}

/// Whether a record's `key` holds the place to go on from, and not something of the record's own.
pub fn is_cursor(key: &str) -> bool {
    let key = plain(key);
    CURSOR_ENDS.iter().any(|end| key.ends_with(end))
        || CURSORS.contains(&key.as_str()) && (key.starts_with("next") || key.starts_with("has"))
}

/// The cursor that the last of `records` carries, as the last row of a page may.
pub fn last_cursor(reader: &dyn Reader<'_>, records: &[&Section]) -> Option<Highlight> {
    let last = records.last()?;
    let view = reader.view(last);
    let is_set = |value: &Value<'_>| !value.is_empty() && !value.is_container();
    let (key, value) = view.value().whole_members().find(|(key, value)| is_cursor(key) && is_set(value))?;
    let text = format!("{}: {}", clip(&key, NAME_BYTES), compact(value, WHOLE_BYTES)?);
    Some(Highlight { range: last.range.clone(), text })
}

fn is_worth_showing(need: Need, key: &str, value: Value<'_>) -> bool {
    match (need, value.value_type()) {
        // An API's description has `error` and `errors` too, but with no message in them.
        (Need::Error | Need::Warning, ValueType::Map | ValueType::List) => {
            let first =
                if value.value_type() == ValueType::List { value.items().next() } else { Some(value) };
            let is_schema =
                |(key, _): (Cow<'_, str>, _)| matches!(&*key, "$ref" | "shape" | "properties" | "items");
            // The failed tests of a report are shown one by one, by name.
            let has_own_error =
                |(key, _): (Cow<'_, str>, _)| value.value_type() == ValueType::List && key == "err";
            first.is_some_and(|first| {
                !first.is_empty() && !first.members().any(is_schema) && !first.members().any(has_own_error)
            })
        }
        (Need::Error | Need::Warning, _) => !value.is_empty() && value.0 != "0",
        (Need::Cursor, ValueType::Map) => plain(key) == "lastevaluatedkey",
        (Need::Total, ValueType::Text) => value.text().parse::<f64>().is_ok(),
        (Need::Identity, ValueType::Null) | (_, ValueType::Map | ValueType::List) => false,
        _ => value.0.len() <= WHOLE_BYTES,
    }
}

/// The highlights in and below `members`, the children of a map.
pub fn among_members(reader: &dyn Reader<'_>, members: &[&Section]) -> Vec<Highlight> {
    let mut found = Vec::new();
    let is_collection = members.len() > FEW_KEYS;
    let bytes: usize = members.iter().map(|member| member.range.len()).sum();
    for (at, member) in members.iter().enumerate() {
        if at >= FEW_KEYS * 2 && at + FEW_KEYS * 2 < members.len() {
            continue;
        }
        let path = vec![reader.key(member).unwrap_or_default()];
        let is_main = member.range.len() * 2 > bytes;
        if !is_collection || is_main || need(&path).is_some() {
            found.extend(search(reader, member, path, is_main));
        }
    }
    most_urgent(found)
}

/// The highlights in a list: those of a wrapper, or of a first or last item that is no record.
pub fn at_the_ends(reader: &dyn Reader<'_>, records: &[&Section], survey: &Survey) -> Vec<Highlight> {
    let is_odd = |record: &&&Section| {
        let view = reader.view(record);
        records.len() <= 2
            || !view.value().head(KEYS_SAMPLE_BYTES).members().any(|(key, _)| survey.is_usual(&key))
    };
    let ends = records.first().into_iter().chain(records.iter().skip(1).next_back());
    most_urgent(
        ends.filter(is_odd)
            .flat_map(|record| search(reader, record, Vec::new(), records.len() == 1))
            .collect(),
    )
}

/// Short text after the data, which often says how to get more.
pub fn closing_text(source: &str, children: &[Section]) -> Option<Highlight> {
    let last = children.last()?;
    let label = last.known_label().filter(|label| label.role == Role::Value)?;
    let is_syntax = last.text(source).starts_with(['/', '"', '\'']);
    (!is_syntax).then(|| Highlight { range: last.range.clone(), text: label.summary.clone() })
}

fn most_urgent(mut found: Vec<(Need, Highlight)>) -> Vec<Highlight> {
    found.sort_by_key(|(need, _)| *need);
    found.dedup_by(|(_, next), (_, last)| next.text == last.text);
    found.into_iter().take(MAX_HIGHLIGHTS).map(|(_, highlight)| highlight).collect()
}

/// `is_main` says that `section` is most of what is being outlined.
fn search<'a>(
    reader: &dyn Reader<'a>,
    section: &Section,
    path: Vec<Cow<'a, str>>,
    is_main: bool,
) -> Vec<(Need, Highlight)> {
    if let Some(members) = section.known_children() {
        let below = |member: &Section| {
            let path = path.iter().cloned().chain(reader.key(member)).collect();
            search(reader, member, path, is_main && member.range.len() * 2 > section.range.len())
        };
        return members.iter().flat_map(below).collect();
    }
    let view = reader.view(section);
    let main_bytes = if is_main { view.json.len() / 2 } else { usize::MAX };
    let mut walk = Walk { text: &view.json, budget: reader.budget(), path, main_bytes, found: Vec::new() };
    if view.value().value_type() == ValueType::Map
        || view.json.len() <= WHOLE_BYTES
        || has_one_item(view.value())
    {
        walk.value(0);
    } else {
        walk.note(view.value());
    }
    let highlight = |found: NeededValue<'_>| {
        let range = match view.json {
            Cow::Borrowed(_) => {
                let start = offset_in(reader.source(), found.value.0);
                start..start + found.value.0.len()
            }
            Cow::Owned(_) => section.range.clone(),
        };
        let value = compact(found.value, WHOLE_BYTES).unwrap_or_else(|| match found.value.value_type() {
            ValueType::Text => clip(found.value.0, WHOLE_BYTES / 2).into_owned(),
            _ => first_items(found.value),
        });
        (found.need, Highlight { range, text: format!("{}: {value}", found.name) })
    };
    walk.found.into_iter().take(4 * MAX_HIGHLIGHTS).map(highlight).collect()
}

/// Whether a list's first item is so long that the list may be a mere wrapper.
fn has_one_item(value: Value<'_>) -> bool {
    value.value_type() == ValueType::List && value.head(WRAPPED_ITEM_BYTES).items().nth(1).is_none()
}

/// A long list of errors: the first in full, and the number of the rest.
fn first_items(value: Value<'_>) -> String {
    match value.items().next().filter(|_| value.value_type() == ValueType::List) {
        Some(first) => {
            let first = compact(first, WHOLE_BYTES / 4).unwrap_or_else(|| sample(first, WHOLE_BYTES / 4));
            format!("[{first}, +{} more]", crate::thousands(value.items().count() - 1))
        }
        None => sample(value, WHOLE_BYTES / 4),
    }
}

struct NeededValue<'a> {
    need: Need,
    name: String,
    value: Value<'a>,
}

/// Goes through the maps in a value in a single pass, however long the lists among them are.
struct Walk<'a> {
    text: &'a str,
    budget: &'a Budget<'a>,
    path: Vec<Cow<'a, str>>,
    /// A map longer than this holds the result. A shorter one is about some other thing.
    main_bytes: usize,
    found: Vec<NeededValue<'a>>,
}

impl<'a> Walk<'a> {
    /// Looks at the value that starts at `start`, and gives its end.
    fn value(&mut self, start: usize) -> Option<usize> {
        let before = self.found.len();
        let rest = Value(self.text.get(start..)?);
        let is_open = self.path.len() < MAX_DEPTH
            && (rest.value_type() == ValueType::Map || start == 0 && rest.is_container());
        let end =
            if is_open { self.entries(start) } else { scan::entry_end_within(self.text, start, self.budget) };
        if self.note(Value(&self.text[start..end.unwrap_or(self.text.len())])) {
            // It is shown whole, so its parts need not be.
            self.found.drain(before..self.found.len() - 1);
        }
        end
    }

    fn entries(&mut self, open: usize) -> Option<usize> {
        let text = self.text;
        let before = self.found.len();
        let depth = self.path.len();
        let mut entries = Entries::new(text.as_bytes(), open);
        let most = if text[open..].starts_with('{') { FEW_KEYS } else { 1 };
        let mut seen = 0;
        while entries.stop.is_none() {
            let entry = entries.next_with(|key, start| {
                if seen >= most {
                    return scan::entry_end_within(text, start, self.budget);
                }
                self.path.extend(key.map(|key| Value(&text[key]).text()));
                let end = self.value(start);
                self.path.truncate(depth);
                end
            });
            if let Some(entry) = entry {
                seen += 1;
                self.budget.spend(entry.value.len()).ok()?;
            }
        }
        if seen > most {
            // It is a collection, and what its first entries say is about them alone.
            self.found.truncate(before);
        }
        let is_about_its_parent = self.path.last().is_some_and(|key| key == "version" || key == "metadata");
        if entries.at - open < self.main_bytes && !is_about_its_parent {
            self.found.extract_if(before.., |found| found.need == Need::Identity).for_each(drop);
        }
        match entries.stop {
            Some(Stop::Closed(end)) => Some(end),
            _ => None,
        }
    }

    /// Keeps `value`, the one at the current path, if it is needed.
    fn note(&mut self, value: Value<'a>) -> bool {
        let Some((need, key)) = need(&self.path).zip(self.path.last()) else { return false };
        let is_needed = is_worth_showing(need, key, value);
        if is_needed {
            let name = self.path[self.path.len().saturating_sub(2)..].join(".");
            self.found.push(NeededValue { need, name: clip(&name, NAME_BYTES).into_owned(), value });
        }
        is_needed
    }
}
