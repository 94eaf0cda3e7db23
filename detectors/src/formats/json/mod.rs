//! JSON and its near relations: with comments, cut off partway, or as Python's `repr`.

mod sniff;
mod split;
mod strict;

use std::borrow::Cow;

use crate::budget::Budget;
use crate::data::describe::{self, Columns, Reader, View, without_columns};
use crate::data::scan;
use crate::data::stray::SHORT_TEXT_BYTES;
use crate::data::value::{Value, ValueType};
use crate::detector::{Detector, HiddenFlaw};
use crate::dialect::dialects;
use crate::text::offset_in;
use crate::{Digest, Fallback, Highlight, Label, Role, Section, Step};

pub use sniff::{confirm, opens_container, sniff, sniff_records, starts_with_bracket};
pub use strict::to_strict;

pub const EXAMPLE: &str = r#"{"total": 2, "items": [{"id": 1}, {"id": 2}]}"#;

dialects! {
    /// Where a JSON value stands.
    pub enum JsonNode {
        Member = "member",
        Item = "item",
    }
}

pub struct Json;

impl Detector for Json {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        let value = value_of(source, section);
        if !value.is_container() {
            let is_scalar = !section.is_whole() || value.value_type() != ValueType::Other;
            return if is_scalar { Ok(Vec::new()) } else { Err(Fallback::Syntax("it is not JSON".into())) };
        }
        budget.check_depth()?;
        let open = offset_in(source, value.0);
        split::children(source, section.range.start, open..open + value.0.len(), budget)
    }

    fn label(&self, source: &str, section: &Section, budget: &Budget) -> Label {
        let reader = JsonReader { source, budget };
        let step = match JsonNode::of(&without_columns(section)) {
            JsonNode::Member => reader.key(section).map(|key| Step::Key(key.into_owned())),
            JsonNode::Item => Some(Step::Item),
            JsonNode::Other => None,
        };
        let mut label = describe::label_in_list(step, &reader.view(section), Columns::of(section).as_ref());
        if label.role == Role::Value && value_of(source, section).is_cut() {
            label.summary.push_str(" (cut off)");
        }
        label
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        let mut digest = describe::digest(&JsonReader { source, budget }, parent, children);
        digest.highlights.splice(..0, flaw(source, parent, children));
        digest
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

    fn decode(&self, source: &str, section: &Section) -> Option<String> {
        let value = value_of(source, section);
        (value.value_type() == ValueType::Text).then(|| value.text().into_owned())
    }

    fn to_json<'a>(&self, source: &'a str, section: &Section, budget: &Budget) -> Option<Cow<'a, str>> {
        to_strict(section.text(source), budget)
    }

    fn hidden_flaw(&self, source: &str, section: &Section) -> Option<HiddenFlaw> {
        let value = value_of(source, section);
        let Some(end) = scan::value_end(value.0, 0) else { return value.is_cut().then_some(HiddenFlaw::Cut) };
        let rest = &value.0[scan::skip_blank(value.0, end)..];
        (rest.len() > SHORT_TEXT_BYTES).then(|| HiddenFlaw::Rest(offset_in(source, rest)))
    }
}

fn value_of<'a>(source: &'a str, section: &Section) -> Value<'a> {
    let text = section.text(source);
    Value(text[scan::skip_blank(text, 0)..].trim_ascii_end())
}

/// Where the data ends before it should.
fn flaw(source: &str, parent: &Section, children: &[Section]) -> Option<Highlight> {
    let (last, others) = children.split_last()?;
    let text = if is_cut_in(source, parent, last) {
        "the JSON is cut off here: it arrived incomplete"
    } else if is_broken_at(source, others.last()?, last) {
        "the JSON has a syntax error here, and the rest is neither split nor counted"
    } else {
        return None;
    };
    Some(Highlight { range: last.range.clone(), text: text.into() })
}

/// Whether `last` is text, and no comment, with no closing bracket between it and the entry `before` it.
fn is_broken_at(source: &str, before: &Section, last: &Section) -> bool {
    let gap = source.get(before.range.end..last.range.start).unwrap_or_default();
    last.known_label().is_some() && !gap.contains([']', '}', ')']) && !last.text(source).starts_with('/')
}

/// Whether the whole document `parent` ends in its `last` child, with no closing bracket.
fn is_cut_in(source: &str, parent: &Section, last: &Section) -> bool {
    if !parent.is_whole() {
        return false;
    }
    if last.known_label().is_some() {
        return value_of(source, parent).is_cut();
    }
    let after = source.get(last.range.end..parent.range.end).unwrap_or_default();
    after.bytes().all(|byte| byte == b',' || byte.is_ascii_whitespace())
}

pub struct JsonReader<'a> {
    pub source: &'a str,
    pub budget: &'a Budget<'a>,
}

impl<'a> Reader<'a> for JsonReader<'a> {
    fn source(&self) -> &'a str {
        self.source
    }

    fn budget(&self) -> &Budget<'_> {
        self.budget
    }

    fn exact_bytes(&self) -> usize {
        usize::MAX
    }

    fn key(&self, section: &Section) -> Option<Cow<'a, str>> {
        if JsonNode::of(section) != JsonNode::Member {
            return None;
        }
        let lead = self.source.get(section.outer_start()..section.range.start)?;
        let mut start = scan::skip_blank(lead, 0);
        // Only after a comment does a lead take in the comma or the brace before its key.
        if lead[start..].starts_with([',', '{']) {
            start = scan::skip_blank(lead, start + 1);
        }
        Some(Value(&lead[start..scan::value_end(lead, start)?]).text())
    }

    fn view(&self, section: &Section) -> View<'a> {
        View { json: Cow::Borrowed(value_of(self.source, section).0), is_abridged: false }
    }

    fn whole(&self, section: &Section) -> Option<Cow<'a, str>> {
        Some(self.view(section).json)
    }
}
