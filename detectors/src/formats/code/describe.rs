//! What a run of sections holds, from their labels alone.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::dialect::Dialect;
use super::item::{self, GROUP};
use crate::text::runs::END_NAME_BYTES;
use crate::{Role, Section, clip, thousands};

const LIST_BYTES: usize = 150;
const SHOWN_LARGEST: usize = 8;
/// Names count as sorted if so many are in order.
const SORTED_PERCENT: usize = 90;

/// `3 classes, 12 functions`, if there are definitions and none can have been missed.
pub fn count_by_noun(sections: &[Section]) -> Option<String> {
    if sections.iter().any(|section| Dialect::of(&section.format).is_doubtful) {
        return None;
    }
    let mut counts = IndexMap::<&str, usize>::new();
    for noun in definitions(sections).filter_map(|(section, _)| noun(section)) {
        *counts.entry(noun).or_default() += 1;
    }
    counts.sort_by(|_, a, _, b| b.cmp(a));
    let counts: Vec<_> = counts.iter().map(|(noun, count)| counted(*count, noun)).collect();
    (!counts.is_empty()).then(|| counts.join(", "))
}

/// `6 methods, 2 fields: add, remove`, if there are definitions. Fields are named only if nothing else is.
pub fn members(sections: &[Section]) -> Option<String> {
    let is_value = |(section, _): &(&Section, &str)| noun(section).is_some_and(item::is_value);
    let (values, others): (Vec<_>, Vec<_>) = definitions(sections).partition(is_value);
    let names = name_list(if others.is_empty() { values } else { others });
    let counted = count_by_noun(sections).map(|count| format!("{count}: {names}"));
    counted.or(Some(names).filter(|names| !names.is_empty()))
}

/// The names in a run or, if it has none, its first and last titles.
pub fn span(sections: &[Section]) -> String {
    let named: Vec<_> = definitions(sections).collect();
    if named.is_empty() { titles(sections) } else { name_list(named) }
}

/// Every name if they fit; otherwise the two ends, which are all that a sorted run needs, and the largest.
fn name_list(mut named: Vec<(&Section, &str)>) -> String {
    named.dedup_by_key(|(_, name)| *name);
    let list =
        |names: &[(&Section, &str)]| names.iter().map(|(_, name)| *name).collect::<Vec<_>>().join(", ");
    if named.iter().map(|(_, name)| name.len() + 2).sum::<usize>() <= LIST_BYTES {
        return list(&named);
    }
    let in_order = named.windows(2).filter(|pair| pair[0].1 <= pair[1].1).count();
    let is_sorted = in_order * 100 >= named.len() * SORTED_PERCENT;
    let [(_, first), between @ .., (_, last)] = &mut named[..] else { return list(&named) };
    let ends = format!("{first} … {last}");
    if is_sorted || between.is_empty() {
        return ends;
    }
    between.sort_by_key(|(section, _)| Reverse(section.range.len()));
    let largest = list(&between[..between.len().min(SHOWN_LARGEST)]);
    clip(&format!("{ends}, with {largest}"), LIST_BYTES).into_owned()
}

fn titles(sections: &[Section]) -> String {
    let mut titles =
        sections.iter().filter_map(Section::known_label).map(|label| clip(&label.title, END_NAME_BYTES));
    match (titles.next(), titles.next_back()) {
        (Some(first), Some(last)) => format!("{first} … {last}"),
        (only, _) => only.unwrap_or_default().into_owned(),
    }
}

/// The named sections, those inside groups included, each with its bare name.
fn definitions(sections: &[Section]) -> impl Iterator<Item = (&Section, &str)> {
    fn ungrouped(section: &Section) -> &[Section] {
        let members = section.known_children();
        members.filter(|_| noun(section) == Some(GROUP)).unwrap_or(std::slice::from_ref(section))
    }
    sections.iter().flat_map(ungrouped).filter_map(|section| {
        let label = section.known_label().filter(|label| label.role == Role::Named)?;
        Some((section, label.names.first()?.as_str()))
    })
}

fn counted(count: usize, noun: &str) -> String {
    match noun {
        "class" | "index" if count != 1 => format!("{} {noun}es", thousands(count)),
        "policy" if count != 1 => format!("{} policies", thousands(count)),
        _ => crate::count(count, noun),
    }
}

fn noun(section: &Section) -> Option<&str> {
    Dialect::of(&section.format).noun
}
