//! Failures at any depth in records, each with the name of what failed.

mod signs;
mod skim;
mod walk;

use std::collections::HashSet;

use super::Reader;
use super::columns::Columns;
use super::sample::compact;
use crate::data::value::Value;
use crate::{Highlight, Kind, Section, clip, count, detect};
use skim::Skim;
use walk::{Failure, Found, Place, Walk};

pub use signs::{is_error_key, is_failed_state};

/// This many failures get a line each, and a few more if they fail in other ways.
const ALWAYS_SHOWN: usize = 3;
const MAX_SHOWN: usize = 5;
/// Failures are alike if their texts start alike for this long, digits aside.
const COMPARED_CHARS: usize = 80;
const NAME_BYTES: usize = 80;
const OTHER_NAMES_BYTES: usize = 200;
/// A log entry, which is named by its message, is shown whole up to this length.
const WHOLE_ENTRY_BYTES: usize = 320;

/// The failures in the items of a list.
pub fn in_records(reader: &dyn Reader<'_>, records: &[&Section]) -> Vec<Highlight> {
    search(reader, records, Place::Record)
}

/// The failures in and below the members of a map.
pub fn in_members(reader: &dyn Reader<'_>, members: &[&Section]) -> Vec<Highlight> {
    search(reader, members, Place::Outside)
}

fn search(reader: &dyn Reader<'_>, sections: &[&Section], place: Place) -> Vec<Highlight> {
    let Some(&first) = sections.first() else { return Vec::new() };
    let (source, budget) = (reader.source(), reader.budget());
    // A row has no keys in its text, so `137` or `false` in it shows only once it is read.
    let reads_all = first.format.kind == Kind::Csv
        && reader.view(first).value().members().any(|(key, _)| signs::is_telling_key(&key));
    let mut found = Found::default();
    let mut bytes_left = reader.exact_bytes();
    for section in budget.sections(sections.iter().copied()) {
        if bytes_left == 0 {
            break;
        }
        if !reads_all && !signs::is_suspect(section.text(source)) {
            continue;
        }
        let skim = Skim::of(reader, section, &mut bytes_left);
        let before = found.kept.len();
        let has_lists = section.format.kind != Kind::Xml;
        Walk { text: &skim.json, budget, has_lists, found: &mut found }
            .run(reader.key(section).as_deref(), place);
        for failure in &mut found.kept[before..] {
            quote_log_entry(failure, &skim.json);
            failure.range = skim.origin(source, failure.range.clone()).unwrap_or(section.range.clone());
            // Its list may tell a record from the others better than its own name does.
            if let Some(name) = failure.names.last_mut().filter(|_| Columns::retitle(section)) {
                *name = detect::label(source, section, budget).title;
            }
        }
    }
    let is_one_each = bytes_left > 0 && found.lists <= 1 && found.records == found.failures;
    lines(&found, is_one_each.then_some(found.records))
}

/// Of a short entry that has no name but its message, the time and the other fields matter as much.
fn quote_log_entry(failure: &mut Failure, json: &str) {
    let is_message = |name: &String| {
        let start = name.trim_end_matches('…');
        failure.sign.message.as_ref().is_some_and(|message| message.starts_with(start))
    };
    if !failure.names.first().is_some_and(is_message) {
        return;
    }
    failure.names.remove(0);
    if let Some(entry) = compact(Value(&json[failure.range.clone()]), WHOLE_ENTRY_BYTES) {
        failure.sign.text = entry;
        failure.sign.message = None;
    }
}

/// A line for each of the first failures and of those that differ from them, and one for the rest.
fn lines(found: &Found, records: Option<usize>) -> Vec<Highlight> {
    let mut lines: Vec<Highlight> = Vec::new();
    let mut others = Vec::new();
    let mut seen = HashSet::new();
    let mut repeats = 0;
    for failure in &found.kept {
        let (name, reason) = (name_of(failure), reason_of(failure));
        let text = if name.is_empty() { reason.clone() } else { format!("{name} — {reason}") };
        let is_new =
            seen.insert(reason.chars().filter(|c| !c.is_numeric()).take(COMPARED_CHARS).collect::<String>());
        // Some reports list a failed test twice.
        if found.lists > 1 && lines.iter().any(|line| line.text == text) {
            repeats += 1;
        } else if lines.len() < MAX_SHOWN && (is_new || found.failures <= ALWAYS_SHOWN) {
            lines.push(Highlight { range: failure.range.clone(), text });
        } else {
            others.push(failure);
        }
    }
    if let Some(next) = others.first() {
        let is_all = lines.len() + others.len() + repeats == found.failures;
        let text = others_text(&others, is_all, records);
        lines.push(Highlight { range: next.range.clone(), text });
    }
    lines
}

fn others_text(others: &[&Failure], is_all: bool, records: Option<usize>) -> String {
    let mut names: Vec<&str> = Vec::new();
    let mut has_more = !is_all;
    for failure in others {
        // Among outermost records their own names tell most, and among tests theirs.
        let name = if records.is_some() { failure.names.last() } else { failure.names.first() };
        match name.filter(|name| {
            names.iter().map(|name| name.len() + 2).sum::<usize>() + name.len() <= OTHER_NAMES_BYTES
        }) {
            Some(name) if !names.contains(&name.as_str()) => names.push(name),
            _ => has_more = true,
        }
    }
    let names = match (names.is_empty(), has_more) {
        (true, _) => String::new(),
        (false, true) => format!(": {}, …", names.join(", ")),
        (false, false) => format!(": {}", names.join(", ")),
    };
    let total = records.map(|records| format!(" ({} in all)", count(records, "failed record")));
    format!("more failures{names}{}", total.unwrap_or_default())
}

/// The record, and what failed in it.
fn name_of(failure: &Failure) -> String {
    let names = match failure.names.as_slice() {
        [inner, parent, .., outer] => vec![outer, parent, inner],
        names => names.iter().rev().collect(),
    };
    let mut names: Vec<_> = names.into_iter().map(|name| clip(name, NAME_BYTES)).collect();
    names.dedup();
    names.join(" › ")
}

fn reason_of(failure: &Failure) -> String {
    match &failure.sign.message {
        Some(message) => format!("{}; {message}", failure.sign.text),
        None => failure.sign.text.clone(),
    }
}
