//! JSON Lines, and indented values that simply follow each other.

use std::borrow::Cow;

use foldout_base::lines::head;
use memchr::memchr;

use super::json::{JsonNode, JsonReader, opens_container, sniff_records, starts_with_bracket, to_strict};
use crate::budget::Budget;
use crate::data::stray::stray_text;
use crate::data::value::Value;
use crate::data::write::push_key;
use crate::data::{describe, scan};
use crate::detector::Detector;
use crate::text::sample::{Sample, Share};
use crate::{Digest, Fallback, Format, Kind, Label, Section};

pub const EXAMPLE: &str = "{\"id\": 1}\n{\"id\": 2}\n";

/// How much of the first record is read for a label, and how much is shown.
const FIRST_RECORD_BYTES: usize = 4096;
const SAMPLE_BYTES: usize = 160;

pub fn explains(sample: &Sample) -> Share {
    sample.share(|line| line.starts_with(['{', '}', '[', ']', '"', ' ', '\t']))
}

/// The format of a text that is named as JSON Lines.
pub fn confirm(text: &str) -> Option<Format> {
    // Exports under such a name are often one array of the records.
    let array = sniff_records(text).filter(|_| scan::first_byte(text) == Some(b'['));
    array.or_else(|| starts_with_bracket(text).then(|| Kind::Jsonl.into()))
}

pub struct JsonLines;

impl Detector for JsonLines {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        let text = source.get(..section.range.end).unwrap_or_default();
        let mut children = Vec::new();
        let mut stray_start = None;
        let mut at = section.range.start;
        let mut line_end = 0;
        loop {
            let rest = text.get(at..).unwrap_or_default();
            let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            let start = text.len() - rest.len();
            if start >= line_end {
                line_end = start + memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
            }
            let line = text[start..line_end].trim_end();
            let length = record_length(rest, line, budget);
            if let Some(from) = stray_start.take_if(|_| length.is_some() || rest.is_empty()) {
                children.push(stray_text(source, from..at));
            }
            if rest.is_empty() {
                break;
            }
            at = start + length.unwrap_or(line.len());
            budget.spend(at - start)?;
            if length.is_some() {
                children.push(Section::new(start..at, JsonNode::Item.format(Kind::Json)));
            } else {
                stray_start.get_or_insert(start);
            }
        }
        if children.iter().all(|child| child.known.is_some()) {
            return Err(Fallback::Syntax("no line is a JSON value".into()));
        }
        describe::Columns::mark(&JsonReader { source, budget }, &mut children);
        Ok(children)
    }

    fn label(&self, source: &str, section: &Section, _: &Budget) -> Label {
        let first =
            head(section.text(source), FIRST_RECORD_BYTES).trim_start().lines().next().unwrap_or_default();
        Label::new("", format!("JSON Lines, from {}", describe::sample(Value(first), SAMPLE_BYTES)))
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        describe::digest(&JsonReader { source, budget }, parent, children)
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        describe::runs(&JsonReader { source, budget }, children, runs)
    }

    fn to_json<'a>(&self, source: &'a str, section: &Section, budget: &Budget) -> Option<Cow<'a, str>> {
        let mut json = String::with_capacity(section.range.len() + 2) + "[";
        let children = self.split(source, section, budget).ok()?;
        for record in budget.sections(&children) {
            if record.known.is_none() {
                push_key(&mut json, None);
                json.push_str(&to_strict(record.text(source), budget)?);
            }
        }
        Some(Cow::Owned(json + "]"))
    }

    fn skips_text(&self) -> bool {
        true
    }
}

/// The length of the record that starts `rest`, whose first line is `line`.
fn record_length(rest: &str, line: &str, budget: &Budget) -> Option<usize> {
    if !line.starts_with(['{', '[']) {
        let is_scalar = serde_json::from_str::<serde::de::IgnoredAny>(line).is_ok();
        return is_scalar.then_some(line.len());
    }
    match scan::entry_end_within(line, 0, budget) {
        // A log line such as `[12] started` has its brackets too.
        Some(end) if line.starts_with('[') => (end == line.len() && opens_container(line)).then_some(end),
        Some(end) => Some(end),
        None if line.ends_with(['{', '[', ','])
            && rest[line.len()..].trim_start_matches(['\r', '\n']).starts_with([' ', '\t']) =>
        {
            Some(scan::entry_end_within(rest, 0, budget).unwrap_or(rest.trim_end().len()))
        }
        // A line that is cut short must not swallow those after it.
        None => opens_container(line).then_some(line.len()),
    }
}
