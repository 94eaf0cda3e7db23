//! Reads data as JSON even if it has a flaw, and tells what had to be left out.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::lines::lines;

use crate::budget::Budget;
use crate::data::scan;
use crate::data::write::push_key;
use crate::detect::detector;
use crate::detector::HiddenFlaw;
use crate::section::{Kind, Section, Step};

/// A flaw is looked for this many levels down. Below that, the whole section is left out.
const MAX_DEPTH: usize = 16;
/// Damaged JSON is looked for after at most this many lines of text.
const PREAMBLE_LINES: usize = 5;

/// How the JSON that was read differs from the text.
#[derive(Clone, Debug, Default)]
pub struct Flaws {
    /// The parts that are no data, or have a syntax error.
    pub left_out: Vec<Range<usize>>,
    /// A value ends before its closing bracket or quote.
    pub is_cut: bool,
}

impl Flaws {
    /// The value of `section`, or as much of it as can be read.
    pub fn read<'a>(&mut self, source: &'a str, section: &Section) -> Option<Cow<'a, str>> {
        self.value(source, section, MAX_DEPTH)
    }

    /// An array of those of `sections` that can be read.
    pub fn read_items(&mut self, source: &str, sections: &[Section]) -> String {
        self.container(source, sections.iter().map(|section| (None, section)), false, MAX_DEPTH)
    }

    fn value<'a>(&mut self, source: &'a str, section: &Section, depth: usize) -> Option<Cow<'a, str>> {
        let (detector, budget) = (detector(&section.format), Budget::unlimited());
        if !detector.skips_text()
            && let Some(json) = detector.to_json(source, section, &budget)
        {
            // What is borrowed was sound as it stood.
            match matches!(json, Cow::Owned(_)).then(|| detector.hidden_flaw(source, section)).flatten() {
                Some(HiddenFlaw::Cut) => self.is_cut = true,
                Some(HiddenFlaw::Rest(start)) => self.left_out.push(start..section.range.end),
                None => {}
            }
            return Some(json);
        }
        let may_split = depth > 0 && section.format.kind.is_data();
        let children = may_split.then(|| detector.split(source, section, &budget).ok()).flatten();
        let Some(children) = children.filter(|children| !children.is_empty()) else {
            self.left_out.push(section.range.clone());
            return None;
        };
        let is_map = !detector.skips_text() && key(source, &children[0]).is_some();
        let entries = children.iter().map(|child| (is_map.then(|| key(source, child)).flatten(), child));
        Some(self.container(source, entries, is_map, depth - 1).into())
    }

    fn container<'s>(
        &mut self,
        source: &str,
        entries: impl Iterator<Item = (Option<String>, &'s Section)>,
        is_map: bool,
        depth: usize,
    ) -> String {
        let mut json = String::from(if is_map { '{' } else { '[' });
        for (key, section) in entries {
            if is_map && key.is_none() {
                self.left_out.push(section.range.clone());
            } else if let Some(value) = self.value(source, section, depth) {
                push_key(&mut json, key.as_deref());
                json.push_str(&value);
            }
        }
        json.push(if is_map { '}' } else { ']' });
        json
    }
}

/// The JSON that makes up nearly all of `range`, where a flaw near its start has made it pass for text.
pub fn damaged_json(source: &str, range: Range<usize>) -> Option<Section> {
    let is_opening = |start: &usize| {
        let text = &source[*start..range.end];
        let inside = text.strip_prefix('[').map_or(text, str::trim_start).strip_prefix('{');
        inside.is_some_and(|inside| inside.trim_start().starts_with('"'))
    };
    let start = lines(source, range.clone()).take(PREAMBLE_LINES).map(|line| line.start).find(is_opening)?;
    let closing = if source[start..].starts_with('[') { ']' } else { '}' };
    let text = &source[start..=start + source[start..range.end].rfind(closing)?];
    // In a log whose first line is JSON, that value soon ends.
    let length = scan::value_end(text, 0).unwrap_or(text.len());
    (length >= range.len() / 10 * 9).then(|| Section::new(start..start + text.len(), Kind::Json))
}

fn key(source: &str, section: &Section) -> Option<String> {
    match detector(&section.format).bare_label(source, section, &Budget::unlimited()).step {
        Some(Step::Key(key)) => Some(key),
        _ => None,
    }
}
