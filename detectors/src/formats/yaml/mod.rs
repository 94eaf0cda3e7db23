//! YAML. An entry's section has its key or dash and the comments above it, so it reads as YAML too.

mod block;
mod parse;
mod quick;
mod sniff;

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::json::array;
use foldout_base::lines::{Line, lines};

use crate::budget::Budget;
use crate::data::describe::{self, CONVERTED_BYTES, Columns, Reader, View, without_columns};
use crate::data::value::{Value, long_string};
use crate::detector::Detector;
use crate::dialect::dialects;
use crate::text::offset_in;
use crate::{Digest, Fallback, Hints, Kind, Label, Section, Step, detect};
use block::{Block, CollectionType, after_dash, has_content, split_key, without_properties};

pub use sniff::{confirm, explains, is_yaml, sniff};

pub const EXAMPLE: &str = "name: shelf\nbooks:\n  - title: One\n  - title: Two\n";

/// Figures count every record up to this many bytes of them.
const EXACT_BYTES: usize = 4_000_000;
/// No entry is indented further.
const MAX_COLUMN: usize = 1024;

dialects! {
    /// What a section of YAML is.
    enum YamlNode {
        /// All of a text, which may be several documents.
        Stream = "",
        /// One document of several.
        Document = "document",
        Member = "member",
        Item = "item",
        FlowMember = "flow-member",
        /// An item of a flow list, which has no dash.
        FlowItem = "flow-item",
    }
}

fn node_of(section: &Section) -> YamlNode {
    YamlNode::of(&without_columns(section))
}

pub struct Yaml;

impl Detector for Yaml {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        if section.is_whole() {
            let documents = block::documents(source, section.range.clone(), budget);
            if documents.len() > 1 {
                let mut documents = sections(documents, YamlNode::Document, budget);
                Columns::mark(&YamlReader { source, budget }, &mut documents);
                return Ok(documents);
            }
        }
        let Some(body) = body_of(source, section) else { return Ok(Vec::new()) };
        let column = if source[..body.start].ends_with('\n') { 0 } else { column_of(source, body.start) };
        let mut children = match block::entries(source, body.clone(), column, budget) {
            Some(Block { style: CollectionType::Map, entries }) => {
                sections(entries, YamlNode::Member, budget)
            }
            Some(Block { style: CollectionType::List, entries }) => sections(entries, YamlNode::Item, budget),
            None => match flow(source, body.clone(), budget) {
                Ok(entries) => entries,
                Err(Fallback::Syntax(_)) if !section.is_whole() => foreign(source, body),
                Err(fallback) => return Err(fallback),
            },
        };
        if let Some(first) = children.first_mut() {
            first.lead = first.range.start - section.range.start;
        }
        if children.first().is_some_and(|first| matches!(node_of(first), YamlNode::Item | YamlNode::FlowItem))
        {
            Columns::mark(&YamlReader { source, budget }, &mut children);
        }
        Ok(children)
    }

    fn label(&self, source: &str, section: &Section, budget: &Budget) -> Label {
        let reader = YamlReader { source, budget };
        let step = match reader.key(section) {
            Some(key) => Some(Step::Key(key.into_owned())),
            None => (!section.is_whole()).then_some(Step::Item),
        };
        describe::label_in_list(step, &reader.view(section), Columns::of(section).as_ref())
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        match children.first() {
            Some(first) if first.format.kind != Kind::Yaml => Digest::default(),
            Some(first) if node_of(first) == YamlNode::Document => {
                describe::list(&YamlReader { source, budget }, &describe::data_of(children), Some("document"))
            }
            _ => describe::digest(&YamlReader { source, budget }, parent, children),
        }
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        describe::runs(&YamlReader { source, budget }, children, runs)
    }

    fn decode(&self, source: &str, section: &Section) -> Option<String> {
        let (_, value) = opening(source, section)?;
        value
            .starts_with(['|', '>', '"'])
            .then(|| long_string(&to_json(source, section, &Budget::unlimited())?))?
    }

    fn to_json<'a>(&self, source: &'a str, section: &Section, budget: &Budget) -> Option<Cow<'a, str>> {
        to_json(source, section, budget).map(Cow::Owned)
    }
}

fn sections(ranges: Vec<Range<usize>>, node: YamlNode, budget: &Budget) -> Vec<Section> {
    budget.watch(ranges, Range::len).map(|range| Section::new(range, node.format(Kind::Yaml))).collect()
}

/// An entry's first line with content, and what that has of its value.
fn opening<'a>(source: &'a str, section: &Section) -> Option<(Line<'a>, &'a str)> {
    let line = lines(source, section.range.clone()).find(has_content)?;
    let node = node_of(section);
    let value = match node {
        YamlNode::Member | YamlNode::FlowMember => split_key(line.trimmed())?.1,
        YamlNode::Item => after_dash(line.trimmed())?,
        YamlNode::FlowItem => line.trimmed(),
        YamlNode::Stream | YamlNode::Document | YamlNode::Other => return None,
    };
    let opens_block = node == YamlNode::Item && block::style_of(value).is_some();
    Some((line, if opens_block { value } else { without_properties(value) }))
}

/// Where the entries of `section` would be. `None` for a scalar.
fn body_of(source: &str, section: &Section) -> Option<Range<usize>> {
    if matches!(node_of(section), YamlNode::Stream | YamlNode::Document) {
        return Some(section.range.clone());
    }
    let (line, value) = opening(source, section)?;
    let start = if value.is_empty() || value.starts_with('#') {
        line.end
    } else if value.starts_with(['[', '{'])
        || node_of(section) == YamlNode::Item && block::style_of(value).is_some()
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
        .take(MAX_COLUMN)
        .take_while(|byte| matches!(byte, b' ' | b'-' | b'\t'))
        .count()
}

/// The entries of the flow collection that `body` starts with.
fn flow(source: &str, body: Range<usize>, budget: &Budget) -> Result<Vec<Section>, Fallback> {
    let first = budget.lines(source, body.clone()).find(has_content).map_or("", |line| line.trimmed());
    let node = match first.as_bytes().first() {
        Some(b'{') => YamlNode::FlowMember,
        Some(b'[') => YamlNode::FlowItem,
        _ => return Err(Fallback::Syntax("it starts with neither a key nor an item".into())),
    };
    let start = offset_in(source, first);
    let entries = parse::flow_entries(&source[start..body.end], budget)?;
    let entries = entries.into_iter().map(|entry| start + entry.start..start + entry.end).collect();
    Ok(sections(entries, node, budget))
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

fn to_json(source: &str, section: &Section, budget: &Budget) -> Option<String> {
    if section.is_whole() {
        let documents = block::documents(source, section.range.clone(), budget);
        if documents.len() > 1 {
            let values = documents.into_iter().map(|range| parse::documents(&source[range], budget));
            return Some(array(values.collect::<Option<Vec<_>>>()?.concat()));
        }
    }
    convert(source, section, |text| parse::to_json(text, budget))
}

/// The value of `section`, from `to_json` of a document that is just that section.
fn convert(source: &str, section: &Section, to_json: impl Fn(&str) -> Option<String>) -> Option<String> {
    let text = section.text(source);
    let entry = match node_of(section) {
        YamlNode::Member | YamlNode::Item => " ".repeat(column_of(source, section.range.start)) + text,
        YamlNode::FlowMember => format!("{{{text}\n}}"),
        YamlNode::FlowItem => format!("[{text}\n]"),
        YamlNode::Stream | YamlNode::Document | YamlNode::Other => return to_json(text),
    };
    let json = to_json(&entry)?;
    if split_key(text.trim_start()).is_some_and(|(key, _)| key == "<<") {
        return Some(json);
    }
    Some(Value(&json).items().next()?.0.to_owned())
}

struct YamlReader<'a> {
    source: &'a str,
    budget: &'a Budget<'a>,
}

impl<'a> Reader<'a> for YamlReader<'a> {
    fn source(&self) -> &'a str {
        self.source
    }

    fn budget(&self) -> &Budget<'_> {
        self.budget
    }

    fn exact_bytes(&self) -> usize {
        EXACT_BYTES
    }

    fn key(&self, section: &Section) -> Option<Cow<'a, str>> {
        if !matches!(node_of(section), YamlNode::Member | YamlNode::FlowMember) {
            return None;
        }
        let line = lines(self.source, section.range.clone()).find(has_content)?;
        let key = split_key(line.trimmed()).map_or(line.trimmed(), |(key, _)| key);
        Some(match key.strip_prefix('\'').and_then(|key| key.strip_suffix('\'')) {
            Some(content) => Cow::Owned(content.replace("''", "'")),
            None => Value(key).text(),
        })
    }

    fn needs_parser(&self, section: &Section) -> bool {
        let first = body_of(self.source, section).and_then(|body| lines(self.source, body).find(has_content));
        first.is_some_and(|line| line.trimmed().starts_with(['[', '{']))
    }

    fn whole(&self, section: &Section) -> Option<Cow<'a, str>> {
        convert(self.source, section, |text| quick::to_json(text, self.budget)).map(Cow::Owned)
    }

    fn view(&self, section: &Section) -> View<'a> {
        let is_short = section.range.len() <= CONVERTED_BYTES;
        if let Some(json) = is_short.then(|| self.whole(section)).flatten() {
            return View::whole(json.into_owned());
        }
        View::abridged(self, section).unwrap_or_else(|| {
            // A long string, or what does not parse: its start, as it is written.
            let start = match opening(self.source, section) {
                Some((line, value)) if value.is_empty() || value.starts_with(['|', '>']) => line.end,
                Some((_, value)) => offset_in(self.source, value),
                None => section.range.start,
            };
            View::of_text(self.source.get(start..section.range.end).unwrap_or_default())
        })
    }
}
