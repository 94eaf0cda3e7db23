//! Failures at any depth in records, each with the name of what failed.

mod signs;
mod skim;
mod walk;

use std::collections::HashSet;

use foldout_base::lines::head;

use super::Reader;
use super::columns::Columns;
use crate::text::excerpt::join_facts;
use crate::{Highlight, Kind, Section, clip, count, detect};
use skim::Skim;
use walk::{Failure, Found, Place, Walk};

pub use signs::{is_failed_state, is_telling_key};

/// Up to this many failures get a line each. Of more, the first of each kind does.
const ALWAYS_SHOWN: usize = 3;
const MAX_SHOWN: usize = 5;
/// Failures are alike if their texts start alike for this long, digits aside.
const COMPARED_CHARS: usize = 80;
const NAME_BYTES: usize = 80;
const OTHER_NAMES_BYTES: usize = 140;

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

/// A line for each of the first failures and of those that differ from them, and one for the rest.
fn lines(found: &Found, records: Option<usize>) -> Vec<Highlight> {
    let mut failures: Vec<_> = found.kept.iter().map(|failure| (failure, text_of(failure))).collect();
    if found.lists > 1 {
        // Some reports list a failed test twice.
        let mut texts = HashSet::new();
        failures.retain(|(_, text)| texts.insert(text.clone()));
    }
    let are_few = failures.len() <= ALWAYS_SHOWN;
    let mut lines = Vec::new();
    let mut others = Vec::new();
    let mut kinds = HashSet::new();
    for (failure, text) in failures {
        let kind: String =
            reason_of(failure).chars().filter(|c| !c.is_numeric()).take(COMPARED_CHARS).collect();
        if lines.len() < MAX_SHOWN && (kinds.insert(kind) || are_few) {
            lines.push(Highlight { range: failure.range.clone(), text });
        } else {
            others.push(failure);
        }
    }
    if let Some(next) = others.first() {
        let text = others_text(&others, found.kept.len() == found.failures, records);
        lines.push(Highlight { range: next.range.clone(), text });
    }
    lines
}

/// The names of `others`, and their sign if they share one. `is_all` says that none went unseen.
fn others_text(others: &[&Failure], is_all: bool, records: Option<usize>) -> String {
    let mut names: Vec<&str> = Vec::new();
    let mut has_more = !is_all;
    for failure in others {
        // Among outermost records their own names tell most, and among tests theirs.
        let name = if records.is_some() { failure.names.last() } else { failure.names.first() };
        match name.filter(|name| !is_message(failure, name)).filter(|name| {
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
    let sign = others.first().map_or("", |first| first.sign.text.as_str());
    let is_one_sign =
        is_all && sign.len() <= NAME_BYTES && others.iter().all(|other| other.sign.text == sign);
    let sign = if is_one_sign { format!(" like `{sign}`") } else { String::new() };
    format!("more failures{sign}{names}{}", total.unwrap_or_default())
}

/// Whether `name` only repeats the message, as that of a log entry does.
fn is_message(failure: &Failure, name: &str) -> bool {
    let message = failure.sign.message.as_deref().map(|message| head(message, COMPARED_CHARS / 2));
    message.is_some_and(|message| name.contains(message))
}

/// The record, what failed in it, and how.
fn text_of(failure: &Failure) -> String {
    let mut names = match failure.names.as_slice() {
        [inner, parent, .., outer] => vec![outer, parent, inner],
        names => names.iter().rev().collect(),
    };
    if let Some(whole) = failure.whole.as_ref().filter(|_| names.len() <= 1) {
        return whole.clone();
    }
    names.retain(|name| !is_message(failure, name));
    names.dedup();
    let names: Vec<_> = names.into_iter().map(|name| clip(name, NAME_BYTES)).collect();
    join_facts([names.join(" › "), reason_of(failure)], " — ")
}

fn reason_of(failure: &Failure) -> String {
    match &failure.sign.message {
        Some(message) => format!("{}; {message}", failure.sign.text),
        None => failure.sign.text.clone(),
    }
}
