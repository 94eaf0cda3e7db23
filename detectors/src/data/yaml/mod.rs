//! YAML. An entry's section has its key or dash and the comments above it, so it reads as YAML too.

mod block;
mod parse;
mod sniff;

use std::borrow::Cow;
use std::ops::Range;

pub use sniff::sniff;

use super::describe::{self, CONVERTED_BYTES, Reader, View};
use super::lines::{Line, lines};
use super::value::Value;
use super::{Clock, document_in, offset_in};
use crate::detector::Detector;
use crate::{Digest, Fallback, Format, Hints, Kind, Label, Limits, Section, Step, detect};
use block::{Block, Style, after_dash, has_content, split_key, without_properties};

/// One document of several.
const DOCUMENT: &str = "document";
const MEMBER: &str = "member";
const ITEM: &str = "item";
/// An item of a flow list, which has no dash.
const FLOW_ITEM: &str = "flow-item";
const FLOW_MEMBER: &str = "flow-member";

pub struct Yaml;

impl Detector for Yaml {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let mut clock = Clock::start(limits)?;
        let sections = |ranges: Vec<Range<usize>>, dialect| -> Vec<_> {
            ranges.into_iter().map(|range| Section::new(range, Format::new(Kind::Yaml, dialect))).collect()
        };
        if section.format.dialect.is_empty() {
            let documents = block::documents(source, section.range.clone());
            if documents.len() > 1 {
                return Ok(sections(documents, DOCUMENT));
            }
        }
        let Some(body) = body_of(source, section) else { return Ok(Vec::new()) };
        let column = if source[..body.start].ends_with('\n') { 0 } else { column_of(source, body.start) };
        let mut children = match block::entries(source, body.clone(), column, &mut clock)? {
            Some(Block { style: Style::Map, entries }) => sections(entries, MEMBER),
            Some(Block { style: Style::List, entries }) => sections(entries, ITEM),
            None => match flow(source, body.clone(), &mut clock) {
                Ok((dialect, entries)) => sections(entries, dialect),
                Err(Fallback::Syntax(_)) if !section.format.dialect.is_empty() => foreign(source, body),
                Err(fallback) => return Err(fallback),
            },
        };
        if let Some(first) = children.first_mut() {
            first.lead = first.range.start - section.range.start;
        }
        Ok(children)
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        let reader = YamlReader(source);
        let step = match reader.key(section) {
            Some(key) => Some(Step::Key(key.into_owned())),
            None => (!section.format.dialect.is_empty()).then_some(Step::Item),
        };
        describe::label(step, &reader.view(section))
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section]) -> Digest {
        match children.first().map(|first| &first.format) {
            Some(format) if format.kind != Kind::Yaml => Digest::default(),
            Some(format) if format.dialect == DOCUMENT => {
                describe::list(&YamlReader(source), &describe::data_of(children), Some("document"))
            }
            _ => describe::digest(&YamlReader(source), parent, children),
        }
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        describe::runs(&YamlReader(source), children, runs)
    }

    fn decode(&self, source: &str, section: &Section) -> Option<String> {
        let (_, value) = opening(source, section)?;
        value.starts_with(['|', '>', '"']).then(|| document_in(&to_json(source, section)?)).flatten()
    }

    fn to_json<'a>(&self, source: &'a str, section: &Section) -> Option<Cow<'a, str>> {
        to_json(source, section).map(Cow::Owned)
    }
}

/// An entry's first line with content, and what that has of its value.
fn opening<'a>(source: &'a str, section: &Section) -> Option<(Line<'a>, &'a str)> {
    let line = lines(source, section.range.clone()).find(has_content)?;
    let value = match section.format.dialect.as_str() {
        MEMBER | FLOW_MEMBER => split_key(line.text)?.1,
        ITEM => after_dash(line.text)?,
        FLOW_ITEM => line.text,
        _ => return None,
    };
    let opens_block = section.format.dialect == ITEM && block::style_of(value).is_some();
    Some((line, if opens_block { value } else { without_properties(value) }))
}

/// Where the entries of `section` would be. `None` for a scalar.
fn body_of(source: &str, section: &Section) -> Option<Range<usize>> {
    if matches!(section.format.dialect.as_str(), "" | DOCUMENT) {
        return Some(section.range.clone());
    }
    let (line, value) = opening(source, section)?;
    let start = if value.is_empty() || value.starts_with('#') {
        line.end
    } else if value.starts_with(['[', '{'])
        || section.format.dialect == ITEM && block::style_of(value).is_some()
    {
        offset_in(source, value)
    } else {
        return None;
    };
    Some(start..section.range.end)
}

/// The column of an entry that follows a dash on its line. 0 for any other.
fn column_of(source: &str, at: usize) -> usize {
    source.as_bytes()[..at]
        .iter()
        .rev()
        .take(1024)
        .take_while(|byte| matches!(byte, b' ' | b'-' | b'\t'))
        .count()
}

fn flow(
    source: &str,
    body: Range<usize>,
    clock: &mut Clock,
) -> Result<(&'static str, Vec<Range<usize>>), Fallback> {
    let first =
        lines(source, body.clone()).find(has_content).filter(|line| line.text.starts_with(['[', '{']));
    let first = first.ok_or_else(|| Fallback::Syntax("it starts with neither a key nor an item".into()))?;
    let start = offset_in(source, first.text);
    let entries = parse::flow_entries(&source[start..body.end], clock)?;
    let entries = entries.into_iter().map(|entry| start + entry.start..start + entry.end).collect();
    Ok((if first.text.starts_with('{') { FLOW_MEMBER } else { FLOW_ITEM }, entries))
}

/// Lines under a key that are not YAML, but have a structure of their own.
fn foreign(source: &str, body: Range<usize>) -> Vec<Section> {
    let format = detect(source, body.clone(), &Hints::default());
    if matches!(format.kind, Kind::Yaml | Kind::Prose) {
        Vec::new()
    } else {
        vec![Section::new(body, format)]
    }
}

fn to_json(source: &str, section: &Section) -> Option<String> {
    let dialect = section.format.dialect.as_str();
    if dialect.is_empty() {
        let documents = block::documents(source, section.range.clone());
        if documents.len() > 1 {
            let documents: Option<Vec<_>> =
                documents.into_iter().map(|range| parse::to_json(&source[range])).collect();
            return Some(format!("[{}]", documents?.join(",")));
        }
    }
    let text = section.text(source);
    let entry = match dialect {
        MEMBER | ITEM => " ".repeat(column_of(source, section.range.start)) + text,
        FLOW_MEMBER => format!("{{{text}\n}}"),
        FLOW_ITEM => format!("[{text}\n]"),
        _ => return parse::to_json(text),
    };
    let json = parse::to_json(&entry)?;
    if split_key(text.trim_start()).is_some_and(|(key, _)| key == "<<") {
        return Some(json);
    }
    Some(Value(&json).items().next()?.0.to_owned())
}

struct YamlReader<'a>(&'a str);

impl<'a> Reader<'a> for YamlReader<'a> {
    fn source(&self) -> &'a str {
        self.0
    }

    fn exact_bytes(&self) -> usize {
        400_000
    }

    fn key(&self, section: &Section) -> Option<Cow<'a, str>> {
        if !matches!(section.format.dialect.as_str(), MEMBER | FLOW_MEMBER) {
            return None;
        }
        let line = lines(self.0, section.range.clone()).find(has_content)?;
        let key = split_key(line.text).map_or(line.text, |(key, _)| key);
        Some(match key.strip_prefix('\'').and_then(|key| key.strip_suffix('\'')) {
            Some(content) => Cow::Owned(content.replace("''", "'")),
            None => Value(key).text(),
        })
    }

    fn needs_parser(&self, section: &Section) -> bool {
        let first = body_of(self.0, section).and_then(|body| lines(self.0, body).find(has_content));
        first.is_some_and(|line| line.text.starts_with(['[', '{']))
    }

    fn view(&self, section: &Section) -> View<'a> {
        let is_short = section.range.len() <= CONVERTED_BYTES;
        if let Some(json) = is_short.then(|| to_json(self.0, section)).flatten() {
            return View::whole(json);
        }
        View::abridged(self, section).unwrap_or_else(|| {
            // A long string, or what does not parse: its start, as it is written.
            let start = match opening(self.0, section) {
                Some((line, value)) if value.is_empty() || value.starts_with(['|', '>']) => line.end,
                Some((_, value)) => offset_in(self.0, value),
                None => section.range.start,
            };
            View::of_text(self.0.get(start..section.range.end).unwrap_or_default())
        })
    }
}
