//! Groups the errors or warnings of a log that say the same thing.

use foldout_base::lines::non_blank_lines;

use super::headline::headline;
use super::line::LogLine;
use super::templates::Templates;
use crate::{Highlight, Section, thousands};

/// Entries of one template are kept apart up to this many different ones, as failed tests should be.
const MAX_VARIANTS: usize = 12;
/// How much of an entry of several lines is compared.
const COMPARED_BYTES: usize = 240;

/// Entries that differ only in their numbers, or in too many ways to list.
pub struct Group<'a> {
    pub first: &'a Section,
    pub last: &'a Section,
    pub count: usize,
    /// How many groups of its template come before it.
    pub rank: usize,
}

impl Group<'_> {
    /// `text` is what to quote of its first entry.
    pub fn highlight(&self, mut text: String) -> Highlight {
        if self.count > 1 {
            text += &format!(" (and {} like it)", thousands(self.count - 1));
        }
        Highlight { range: self.first.range.clone(), text }
    }
}

/// The groups of one template, each with its text less the digits.
#[derive(Default)]
struct Family<'a> {
    variants: Vec<(String, Group<'a>)>,
    is_varied: bool,
}

/// The groups of `entries`. Where there are too many kinds to tell apart, the last entry stands for the rest.
pub fn groups<'a>(source: &str, entries: impl Iterator<Item = &'a Section>) -> Vec<Group<'a>> {
    let mut templates = Templates::default();
    let mut families: Vec<Family> = Vec::new();
    let mut last_ungrouped = None;
    for entry in entries {
        let text = entry.text(source);
        let several_lines = non_blank_lines(text).nth(1).map(|_| headline(text, COMPARED_BYTES));
        let line = LogLine::first_of(several_lines.as_deref().unwrap_or(text));
        let Some(index) = templates.add(line.after_time(), 0) else {
            last_ungrouped = Some(Group { first: entry, last: entry, count: 1, rank: 0 });
            continue;
        };
        families.resize_with(templates.list.len(), Family::default);
        families[index].add(entry, line.after_time());
    }
    let grouped = families.into_iter().flat_map(|family| family.variants).map(|(_, group)| group);
    grouped.chain(last_ungrouped).collect()
}

impl<'a> Family<'a> {
    fn add(&mut self, entry: &'a Section, text: &str) {
        let key = if self.is_varied { String::new() } else { text.replace(|c: char| c.is_ascii_digit(), "") };
        let rank = self.variants.len();
        let known = self.variants.iter().position(|(known, _)| self.is_varied || *known == key);
        if known.is_none() && rank < MAX_VARIANTS {
            return self.variants.push((key, Group { first: entry, last: entry, count: 1, rank }));
        }
        if known.is_none() {
            self.is_varied = true;
            let others: usize = self.variants.drain(1..).map(|(_, group)| group.count).sum();
            self.variants[0].1.count += others;
        }
        let (_, group) = &mut self.variants[known.unwrap_or(0)];
        group.count += 1;
        group.last = entry;
    }
}
