//! XML, by element. A document with nothing beside its root element has the root's children.

mod nodes;
mod view;

use std::ops::Range;

use indexmap::IndexMap;

use super::describe::{self, Reader};
use super::value::Shape;
use super::{Clock, head, offset_in};
use crate::detector::{Detector, first_to_last};
use crate::{
    Digest, Fallback, Format, Hints, Kind, Label, Limits, Role, Section, Step, clip, detect, thousands,
};
use nodes::{Node, NodeKind, content, name_of, nodes};
use view::XmlReader;

const ELEMENT: &str = "element";
/// Text, a comment or a declaration between elements.
const LEAF: &str = "leaf";
/// An element with less text than this in it is not searched for a document.
const DOCUMENT_BYTES: usize = 200;
/// With this many children of one name, an element is a list of them.
const REPEATS: usize = 4;
const NAMED_IN_A_RUN: usize = 8;

const HTML_TAGS: &[&str] = &[
    "html",
    "head",
    "body",
    "div",
    "p",
    "span",
    "a",
    "img",
    "h1",
    "h2",
    "h3",
    "h4",
    "ul",
    "ol",
    "li",
    "table",
    "tr",
    "br",
    "hr",
    "script",
    "style",
    "meta",
    "link",
    "section",
    "article",
    "main",
    "nav",
    "header",
    "form",
    "details",
    "picture",
    "center",
    "pre",
    "blockquote",
    "b",
    "i",
    "em",
    "strong",
    "template",
];

pub struct Xml;

/// Whether `text` starts with a declaration or a tag that is not HTML's, and is not plain text after it.
pub fn sniff(text: &str) -> bool {
    let sample = head(text, 32 * 1024);
    let Some(first) =
        nodes(sample, 0..sample.len()).find(|node| matches!(node.kind, NodeKind::Element | NodeKind::Text))
    else {
        return sample.trim_start_matches('\u{feff}').starts_with("<?xml");
    };
    let Some(name) = name_of(&sample[first.range.clone()]).map(str::to_ascii_lowercase) else { return false };
    if sample[..first.range.start].contains("<?xml") {
        return name != "html";
    }
    let prolog = &sample[..first.range.start];
    let is_html = |node: Node| {
        name_of(&sample[node.range]).is_some_and(|name| HTML_TAGS.contains(&&*name.to_ascii_lowercase()))
    };
    if nodes(sample, 0..sample.len()).any(is_html) || name.starts_with("ac:") || prolog.contains("<?php") {
        return false;
    }
    let is_markup = |node: &Node| node.kind != NodeKind::Text;
    let markup: usize = nodes(sample, 0..sample.len()).filter(is_markup).map(|node| node.range.len()).sum();
    let looks_closed = text.trim_end().ends_with('>') || sample.matches("</").count() >= 20;
    markup * 2 > sample.len() && looks_closed
}

impl Detector for Xml {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let mut clock = Clock::start(limits)?;
        let element = match section.format.dialect.as_str() {
            LEAF => return Ok(Vec::new()),
            ELEMENT => section.range.clone(),
            _ => {
                let top = collect(source, section.range.clone(), &mut clock)?;
                if !top.iter().any(|node| node.kind == NodeKind::Element) {
                    return Err(Fallback::Syntax("it has no element".into()));
                }
                match top.iter().filter(|node| node.kind != NodeKind::Instruction).collect::<Vec<_>>()[..] {
                    [root] => root.range.clone(),
                    _ => return Ok(sections(top)),
                }
            }
        };
        let Some(content) = content(source, element.clone()) else { return Ok(Vec::new()) };
        let inner = collect(source, content.clone(), &mut clock)?;
        let text_bytes: usize =
            inner.iter().filter(|node| node.kind == NodeKind::Text).map(|node| node.range.len()).sum();
        // A `<br>` is left open, though the element around it is closed.
        let is_loose = content.end < element.end && inner.last().is_some_and(|last| last.is_unclosed);
        if is_loose || text_bytes * 3 > content.len() {
            return Ok(document(source, content).into_iter().collect());
        }
        Ok(sections(inner))
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        let text = section.text(source);
        match section.format.dialect.as_str() {
            LEAF => leaf_label(text),
            ELEMENT => element_label(source, section),
            _ => Label::new(root_tag(text).unwrap_or_default(), ""),
        }
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section]) -> Digest {
        let mut by_name = by_name(source, children);
        by_name.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
        let mut digest = Digest::default();
        if let Some((name, repeated)) = by_name.first().filter(|(_, elements)| elements.len() >= REPEATS) {
            digest = describe::list(
                &XmlReader { source, is_keyed: false },
                repeated,
                Some(&format!("<{name}> element")),
            );
            digest.sample = Some(sample(repeated[0].text(source)));
            digest.uniform &= repeated.len() * 10 >= children.len() * 7;
        }
        let is_listed = usize::from(digest.summary.is_some());
        let others = by_name.iter().skip(is_listed).map(|(name, elements)| match elements.len() {
            1 => format!("<{name}>"),
            many => format!("{} <{name}>", thousands(many)),
        });
        let others = clip(&others.take(40).collect::<Vec<_>>().join(", "), 200).into_owned();
        match &digest.summary {
            _ if others.is_empty() => {}
            Some(_) => digest.notes.insert(0, format!("also {others}")),
            None => digest.summary = Some(others),
        }
        // The root's own tag is in none of its children.
        let before = children.first().and_then(|first| source.get(parent.range.start..first.range.start));
        let root =
            before.filter(|_| parent.range.start == 0 && parent.format.dialect.is_empty()).and_then(root_tag);
        digest.notes.extend(root.map(|tag| format!("in {tag}")));
        let singles: Vec<_> =
            by_name.values().filter(|elements| elements.len() == 1).map(|elements| elements[0]).collect();
        digest
            .highlights
            .splice(..0, describe::among_members(&XmlReader { source, is_keyed: true }, &singles));
        digest
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        let is_uniform =
            by_name(source, children).values().any(|elements| elements.len() * 10 >= children.len() * 9);
        if is_uniform {
            return describe::runs(&XmlReader { source, is_keyed: false }, children, runs);
        }
        let name = |node: &Section| Some(clip(crate::label(source, node).names.first()?, 32).into_owned());
        let describe = |run: &[Section]| match run.len() {
            2..=NAMED_IN_A_RUN => run.iter().filter_map(name).collect::<Vec<_>>().join(", "),
            _ => first_to_last(source, run),
        };
        runs.iter().map(|run| describe(children.get(run.clone()).unwrap_or_default())).collect()
    }
}

/// The opening tag of the first element in `text`.
fn root_tag(text: &str) -> Option<String> {
    let sample = head(text, 64 * 1024);
    let root = nodes(sample, 0..sample.len()).find(|node| node.kind == NodeKind::Element)?;
    let root = &sample[root.range];
    Some(words(&root[..nodes::tag(root)?.length], 160))
}

/// The start of `text`, with single spaces.
fn words(text: &str, max_bytes: usize) -> String {
    let words = head(text, 4096).split_whitespace().collect::<Vec<_>>().join(" ");
    clip(&words, max_bytes).into_owned()
}

fn collect(source: &str, range: Range<usize>, clock: &mut Clock) -> Result<Vec<Node>, Fallback> {
    nodes(source, range).map(|node| clock.tick().map(|()| node)).collect()
}

fn sections(mut nodes: Vec<Node>) -> Vec<Section> {
    nodes.dedup_by(|next, last| {
        let is_one_comment = last.kind == NodeKind::Comment && next.kind == NodeKind::Comment;
        if is_one_comment {
            last.range.end = next.range.end;
        }
        is_one_comment
    });
    let dialect = |node: &Node| if node.kind == NodeKind::Element { ELEMENT } else { LEAF };
    nodes.iter().map(|node| Section::new(node.range.clone(), Format::new(Kind::Xml, dialect(node)))).collect()
}

/// The text in an element, as a document with a type of its own.
fn document(source: &str, content: Range<usize>) -> Option<Section> {
    let text = source[content].trim();
    let text = view::without_cdata(text).unwrap_or(text);
    let range = offset_in(source, text)..offset_in(source, text) + text.len();
    let format = detect(source, range.clone(), &Hints::default());
    if text.len() < DOCUMENT_BYTES && !format.kind.is_data() {
        return None;
    }
    // What starts with a tag was no XML a moment ago, and so is Markdown with tags in it.
    let is_loose_markup = format.kind == Kind::Xml && !text.starts_with("<?xml");
    Some(Section::new(range, if is_loose_markup { Kind::Markdown.into() } else { format }))
}

fn by_name<'a>(
    source: &'a str,
    children: &'a [Section],
) -> IndexMap<&'a str, Vec<&'a Section>, foldhash::fast::RandomState> {
    let mut by_name = IndexMap::<_, Vec<_>, _>::default();
    for child in children.iter().filter(|child| child.format.dialect == ELEMENT) {
        by_name.entry(name_of(child.text(source)).unwrap_or_default()).or_default().push(child);
    }
    by_name
}

fn element_label(source: &str, section: &Section) -> Label {
    let name = name_of(section.text(source)).unwrap_or_default();
    let view = XmlReader { source, is_keyed: false }.view(section);
    let mut label = describe::label(Some(Step::Item), &view);
    match view.value().shape() {
        Shape::Null => label.summary.clear(),
        Shape::Text if label.role == Role::Value => label.summary = view.value().text().into_owned(),
        // The view leaves out repeats, so it is never the whole of an element that has children.
        Shape::Map if label.role == Role::Value => label.summary = sample(section.text(source)),
        _ => {}
    }
    if view.value().is_container() {
        label.role = Role::Content;
    }
    label.title = format!("<{}> {}", clip(name, 80), label.title).trim_end().to_owned();
    label.names.push(name.to_owned());
    Label { step: None, ..label }
}

fn leaf_label(text: &str) -> Label {
    let role =
        if text.starts_with("<?") || text.starts_with("<!D") { Role::Boilerplate } else { Role::Content };
    Label { role, ..Label::new("", words(text, 120)) }
}

/// An element on one line, with long texts cut.
fn sample(element: &str) -> String {
    let mut sample = String::new();
    for piece in head(element, 8192).split_inclusive('>') {
        let (text, tag) = piece.split_at(piece.find('<').unwrap_or(piece.len()));
        sample.extend([words(text, 32), words(tag, 160)]);
    }
    if element.len() > 8192 {
        sample.push('…');
    }
    clip(&sample, 400).into_owned()
}
