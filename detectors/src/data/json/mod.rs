//! JSON and its near relations: with comments, cut off partway, or as Python's `repr`.

mod lines;
pub mod scan;
mod sniff;
mod split;
mod strict;

use std::borrow::Cow;
use std::ops::Range;

pub use lines::JsonLines;
pub use sniff::{opens_container, sniff, sniff_records};

use super::Clock;
use super::describe::{self, Reader, View};
use super::value::{Shape, Value};
use crate::detector::Detector;
use crate::{Digest, Fallback, Highlight, Label, Limits, Role, Section, Step};

const MEMBER: &str = "member";
const ITEM: &str = "item";

pub struct Json;

impl Detector for Json {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let value = value_of(source, section);
        if !value.is_container() {
            let is_scalar = !section.format.dialect.is_empty() || value.shape() != Shape::Other;
            return if is_scalar { Ok(Vec::new()) } else { Err(Fallback::Syntax("it is not JSON".into())) };
        }
        let open = super::offset_in(source, value.0);
        let mut clock = Clock::start(limits)?;
        split::children(source, section.range.start, open..open + value.0.len(), limits.depth, &mut clock)
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        let reader = JsonReader(source);
        let step = match section.format.dialect.as_str() {
            MEMBER => reader.key(section).map(|key| Step::Key(key.into_owned())),
            ITEM => Some(Step::Item),
            _ => None,
        };
        let mut label = describe::label(step, &reader.view(section));
        if label.role == Role::Value && value_of(source, section).is_cut() {
            label.summary.push_str(" (cut off)");
        }
        label
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section]) -> Digest {
        let mut digest = describe::digest(&JsonReader(source), parent, children);
        if let Some(last) = children.last().filter(|last| is_cut_in(source, parent, last)) {
            let text = "the JSON is cut off here: it arrived incomplete".into();
            digest.highlights.insert(0, Highlight { range: last.range.clone(), text });
        }
        digest
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        describe::runs(&JsonReader(source), children, runs)
    }

    fn decode(&self, source: &str, section: &Section) -> Option<String> {
        let value = value_of(source, section);
        (value.shape() == Shape::Text).then(|| value.text().into_owned())
    }

    fn to_json<'a>(&self, source: &'a str, section: &Section) -> Option<Cow<'a, str>> {
        strict::to_strict(section.text(source))
    }
}

fn value_of<'a>(source: &'a str, section: &Section) -> Value<'a> {
    let text = section.text(source);
    Value(text[scan::skip_blank(text.as_bytes(), 0)..].trim_ascii_end())
}

/// Whether the whole document `parent` ends in its `last` child, with no closing bracket.
fn is_cut_in(source: &str, parent: &Section, last: &Section) -> bool {
    if !parent.format.dialect.is_empty() {
        return false;
    }
    if !matches!(last.format.dialect.as_str(), MEMBER | ITEM) {
        return value_of(source, parent).is_cut();
    }
    let after = source.get(last.range.end..parent.range.end).unwrap_or_default();
    after.bytes().all(|byte| byte == b',' || byte.is_ascii_whitespace())
}

struct JsonReader<'a>(&'a str);

impl<'a> Reader<'a> for JsonReader<'a> {
    fn source(&self) -> &'a str {
        self.0
    }

    fn exact_bytes(&self) -> usize {
        usize::MAX
    }

    fn key(&self, section: &Section) -> Option<Cow<'a, str>> {
        if section.format.dialect != MEMBER {
            return None;
        }
        let lead = self.0.get(section.outer_start()..section.range.start)?;
        let mut start = scan::skip_blank(lead.as_bytes(), 0);
        // Only after a comment does a lead take in the comma or the brace before its key.
        if lead[start..].starts_with([',', '{']) {
            start = scan::skip_blank(lead.as_bytes(), start + 1);
        }
        Some(Value(&lead[start..scan::value_end(lead.as_bytes(), start)?]).text())
    }

    fn view(&self, section: &Section) -> View<'a> {
        View { json: Cow::Borrowed(value_of(self.0, section).0), is_abridged: false }
    }
}
