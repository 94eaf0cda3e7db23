//! JSON Lines, and indented values that simply follow each other.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memchr;

use super::{ITEM, JsonReader, scan, sniff, strict};
use crate::data::value::{Value, push_key};
use crate::data::{Clock, UNHURRIED, aside, describe, head};
use crate::detector::Detector;
use crate::{Digest, Fallback, Format, Kind, Label, Limits, Section};

pub struct JsonLines;

impl Detector for JsonLines {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let mut clock = Clock::start(limits)?;
        let text = source.get(..section.range.end).unwrap_or_default();
        let mut children = Vec::new();
        let mut stray_start = None;
        let (mut at, mut line_end) = (section.range.start, 0);
        loop {
            clock.tick()?;
            let rest = text.get(at..).unwrap_or_default();
            let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            let start = text.len() - rest.len();
            if start >= line_end {
                line_end = start + memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
            }
            let line = text[start..line_end].trim_end();
            let length = record_length(rest, line);
            if let Some(from) = stray_start.take_if(|_| length.is_some() || rest.is_empty()) {
                children.push(aside(source, from..at));
            }
            if rest.is_empty() {
                break;
            }
            at = start + length.unwrap_or(line.len());
            match length {
                Some(_) => children.push(Section::new(start..at, Format::new(Kind::Json, ITEM))),
                None => _ = stray_start.get_or_insert(start),
            }
        }
        if children.iter().all(|child| child.known.is_some()) {
            return Err(Fallback::Syntax("no line is a JSON value".into()));
        }
        Ok(children)
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        let first = head(section.text(source), 4096).trim_start().lines().next().unwrap_or_default();
        Label::new("", format!("JSON Lines, from {}", describe::sample(Value(first), 160)))
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section]) -> Digest {
        describe::digest(&JsonReader(source), parent, children)
    }

    fn describe_runs(
        &self,
        source: &str,
        _parent: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        describe::runs(&JsonReader(source), children, runs)
    }

    fn to_json<'a>(&self, source: &'a str, section: &Section) -> Option<Cow<'a, str>> {
        let mut json = String::with_capacity(section.range.len() + 2) + "[";
        for record in self.split(source, section, &UNHURRIED).ok()? {
            if record.known.is_none() {
                push_key(&mut json, None);
                json.push_str(&strict::to_strict(record.text(source))?);
            }
        }
        Some(Cow::Owned(json + "]"))
    }
}

/// The length of the record that starts `rest`, whose first line is `line`.
fn record_length(rest: &str, line: &str) -> Option<usize> {
    if !line.starts_with(['{', '[']) {
        let is_scalar = serde_json::from_str::<serde::de::IgnoredAny>(line).is_ok();
        return is_scalar.then_some(line.len());
    }
    match scan::value_end(line.as_bytes(), 0) {
        // A log line such as `[12] started` has its brackets too.
        Some(end) if line.starts_with('[') => {
            (end == line.len() && sniff::opens_container(line)).then_some(end)
        }
        Some(end) => Some(end),
        None if line.ends_with(['{', '[', ','])
            && rest[line.len()..].trim_start_matches(['\r', '\n']).starts_with([' ', '\t']) =>
        {
            Some(scan::value_end(rest.as_bytes(), 0).unwrap_or(rest.trim_end().len()))
        }
        // A line that is cut short must not swallow those after it.
        None => sniff::opens_container(line).then_some(line.len()),
    }
}
