//! XML, by element. A document with nothing beside its root element has the root's children.

mod nodes;
mod sniff;
mod view;

use std::ops::Range;

use foldout_base::lines::{head, single_spaced};
use indexmap::IndexMap;

use crate::budget::Budget;
use crate::data::describe::{self, Columns, Reader, without_columns};
use crate::data::value::ValueType;
use crate::detector::Detector;
use crate::dialect::dialects;
use crate::text::offset_in;
use crate::text::runs::first_to_last;
use crate::{Digest, Fallback, Hints, Kind, Label, Role, Section, Step, clip, detect, thousands};
use nodes::{Node, NodeKind, content, name_of, nodes};
use view::XmlReader;

pub use sniff::{confirm, is_xml, sniff};

pub const EXAMPLE: &str = "<?xml version=\"1.0\"?>\n<shelf><book>One</book><book>Two</book></shelf>\n";

dialects! {
    /// What a section of XML is, unless it is a whole document.
    enum XmlNode {
        Element = "element",
        /// Text, a comment or a declaration between elements.
        Leaf = "leaf",
    }
}

/// An element with less text than this in it is not searched for a document.
const DOCUMENT_BYTES: usize = 200;
/// With this many children of one name, an element is a list of them.
const REPEATS: usize = 4;
/// A list is uniform if this many of the children are its elements.
const UNIFORM_PERCENT: usize = 70;
/// Runs are described by their records' fields if this many of the children have one name.
const RECORDS_PERCENT: usize = 90;
/// A run of up to this many elements has all their names.
const NAMED_IN_A_RUN: usize = 8;
const MAX_LISTED_NAMES: usize = 40;

// How much is read to find the root's tag, the words of a text, and a sample.
const ROOT_WINDOW_BYTES: usize = 64 * 1024;
const WORDS_WINDOW_BYTES: usize = 4096;
const SAMPLE_WINDOW_BYTES: usize = 8192;

// How much is shown of each thing.
const NAME_LIST_BYTES: usize = 200;
const TITLE_NAME_BYTES: usize = 80;
const TAG_BYTES: usize = 160;
const LEAF_BYTES: usize = 120;
const SHORT_FORM_BYTES: usize = 32;
const SAMPLE_BYTES: usize = 300;

fn node_of(section: &Section) -> XmlNode {
    XmlNode::of(&without_columns(section))
}

pub struct Xml;

impl Detector for Xml {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        let element = match node_of(section) {
            XmlNode::Leaf => return Ok(Vec::new()),
            XmlNode::Element => section.range.clone(),
            XmlNode::Other => {
                let top: Vec<Node> = nodes(source, section.range.clone(), budget).collect();
                if !top.iter().any(|node| node.kind == NodeKind::Element) {
                    return Err(Fallback::Syntax("it has no element".into()));
                }
                match top.iter().filter(|node| node.kind != NodeKind::Instruction).collect::<Vec<_>>()[..] {
                    [root] => root.range.clone(),
                    _ => return Ok(sections(top, budget)),
                }
            }
        };
        let Some(content) = content(source, element.clone()) else { return Ok(Vec::new()) };
        let inner: Vec<Node> = nodes(source, content.clone(), budget).collect();
        let text_bytes: usize =
            inner.iter().filter(|node| node.kind == NodeKind::Text).map(|node| node.range.len()).sum();
        // A `<br>` is left open, though the element around it is closed.
        let is_loose = content.end < element.end && inner.last().is_some_and(|last| last.is_unclosed);
        if is_loose || text_bytes * 3 > content.len() {
            return Ok(document(source, content).into_iter().collect());
        }
        let mut children = sections(inner, budget);
        mark_records(source, &mut children, budget);
        Ok(children)
    }

    fn label(&self, source: &str, section: &Section, budget: &Budget) -> Label {
        let text = section.text(source);
        match node_of(section) {
            XmlNode::Leaf => leaf_label(text),
            XmlNode::Element => element_label(source, section, budget),
            XmlNode::Other => Label::new(root_tag(text).unwrap_or_default(), ""),
        }
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        let mut by_name = by_name(source, children, budget);
        by_name.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
        let mut digest = Digest::default();
        let elements: usize = by_name.values().map(Vec::len).sum();
        let is_list = |repeated: &[&Section]| repeated.len() >= REPEATS && repeated.len() * 2 >= elements;
        if let Some((name, repeated)) = by_name.first().filter(|(_, repeated)| is_list(repeated)) {
            let reader = XmlReader { source, budget, is_keyed: false };
            digest = describe::list_without_failures(&reader, repeated, Some(&format!("<{name}> element")));
            digest.sample = Some(sample(repeated[0].text(source)));
            digest.uniform &= repeated.len() * 100 >= children.len() * UNIFORM_PERCENT;
        }
        let is_listed = usize::from(digest.summary.is_some());
        let others = by_name.iter().skip(is_listed).map(|(name, elements)| match elements.len() {
            1 => format!("<{name}>"),
            many => format!("{} <{name}>", thousands(many)),
        });
        let others =
            clip(&others.take(MAX_LISTED_NAMES).collect::<Vec<_>>().join(", "), NAME_LIST_BYTES).into_owned();
        match &digest.summary {
            _ if others.is_empty() => {}
            Some(_) => digest.notes.insert(0, format!("also {others}")),
            None => digest.summary = Some(others),
        }
        // The root's own tag is in none of its children.
        let before = children.first().and_then(|first| source.get(parent.range.start..first.range.start));
        let root = before.filter(|_| parent.range.start == 0 && parent.is_whole()).and_then(root_tag);
        digest.notes.extend(root.map(|tag| format!("in {tag}")));
        let singles: Vec<_> =
            by_name.values().filter(|elements| elements.len() == 1).map(|elements| elements[0]).collect();
        let reader = XmlReader { source, budget, is_keyed: true };
        digest.highlights.splice(..0, describe::among_members(&reader, &singles));
        let elements: Vec<_> = children.iter().filter(|child| node_of(child) == XmlNode::Element).collect();
        digest.highlights.extend(describe::failures_in_members(&reader, &elements));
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
        let by_name = by_name(source, children, budget);
        if by_name.values().any(|elements| elements.len() * 100 >= children.len() * RECORDS_PERCENT) {
            return describe::runs(&XmlReader { source, budget, is_keyed: false }, children, runs);
        }
        runs.iter().map(|run| names_in_run(source, run, budget)).collect()
    }
}

/// Gives the elements that are repeated most the columns of a list.
fn mark_records(source: &str, children: &mut [Section], budget: &Budget) {
    let by_name = by_name(source, children, budget);
    let Some((&name, _)) = by_name.iter().rev().max_by_key(|(_, elements)| elements.len()) else { return };
    let records = children.iter_mut().filter(|child| name_of(child.text(source)) == Some(name));
    Columns::mark(&XmlReader { source, budget, is_keyed: false }, records);
}

fn names_in_run(source: &str, run: &[Section], budget: &Budget) -> String {
    if !(2..=NAMED_IN_A_RUN).contains(&run.len()) {
        return first_to_last(source, run, budget);
    }
    let names = run.iter().filter_map(|node| detect::label(source, node, budget).names.into_iter().next());
    names.map(|name| clip(&name, SHORT_FORM_BYTES).into_owned()).collect::<Vec<_>>().join(", ")
}

/// The opening tag of the first element in `text`.
fn root_tag(text: &str) -> Option<String> {
    let sample = head(text, ROOT_WINDOW_BYTES);
    let root =
        nodes(sample, 0..sample.len(), &Budget::unlimited()).find(|node| node.kind == NodeKind::Element)?;
    let root = &sample[root.range];
    Some(words(&root[..nodes::tag(root)?.length], TAG_BYTES))
}

/// The start of `text`, with single spaces.
fn words(text: &str, max_bytes: usize) -> String {
    let words = single_spaced(head(text, WORDS_WINDOW_BYTES));
    clip(&words, max_bytes).into_owned()
}

fn sections(mut nodes: Vec<Node>, budget: &Budget) -> Vec<Section> {
    nodes.dedup_by(|next, last| {
        let is_one_comment = last.kind == NodeKind::Comment && next.kind == NodeKind::Comment;
        if is_one_comment {
            last.range.end = next.range.end;
        }
        is_one_comment
    });
    budget.watch(nodes, |node| node.range.len()).map(section_of).collect()
}

fn section_of(node: Node) -> Section {
    let dialect = if node.kind == NodeKind::Element { XmlNode::Element } else { XmlNode::Leaf };
    Section::new(node.range, dialect.format(Kind::Xml))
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
    // The caller found these tags too loose for XML, so they are tags in Markdown.
    let is_loose_markup = format.kind == Kind::Xml && !text.starts_with("<?xml");
    Some(Section::new(range, if is_loose_markup { Kind::Markdown.into() } else { format }))
}

fn by_name<'a, 's>(
    source: &'a str,
    children: &'s [Section],
    budget: &Budget,
) -> IndexMap<&'a str, Vec<&'s Section>, foldhash::fast::RandomState> {
    let mut by_name = IndexMap::<_, Vec<_>, _>::default();
    for child in budget.sections(children).filter(|child| node_of(child) == XmlNode::Element) {
        by_name.entry(name_of(child.text(source)).unwrap_or_default()).or_default().push(child);
    }
    by_name
}

fn element_label(source: &str, section: &Section, budget: &Budget) -> Label {
    let name = name_of(section.text(source)).unwrap_or_default();
    let view = XmlReader { source, budget, is_keyed: false }.view(section);
    let mut label = describe::label_in_list(Some(Step::Item), &view, Columns::of(section).as_ref());
    match view.value().value_type() {
        ValueType::Null => label.summary.clear(),
        ValueType::Text if label.role == Role::Value => label.summary = view.value().text().into_owned(),
        // The view leaves out repeats, so it is never the whole of an element that has children.
        ValueType::Map if label.role == Role::Value => label.summary = sample(section.text(source)),
        _ => {}
    }
    if view.value().is_container() {
        label.role = Role::Content;
    }
    label.title = format!("<{}> {}", clip(name, TITLE_NAME_BYTES), label.title).trim_end().to_owned();
    label.names.push(name.to_owned());
    Label { step: None, ..label }
}

fn leaf_label(text: &str) -> Label {
    let role =
        if text.starts_with("<?") || text.starts_with("<!D") { Role::Boilerplate } else { Role::Content };
    Label { role, ..Label::new("", words(text, LEAF_BYTES)) }
}

/// An element on one line, with long texts cut.
fn sample(element: &str) -> String {
    let mut sample = String::new();
    for piece in head(element, SAMPLE_WINDOW_BYTES).split_inclusive('>') {
        let (text, tag) = piece.split_at(piece.find('<').unwrap_or(piece.len()));
        sample.extend([words(text, SHORT_FORM_BYTES), words(tag, TAG_BYTES)]);
    }
    if element.len() > SAMPLE_WINDOW_BYTES {
        sample.push('…');
    }
    clip(&sample, SAMPLE_BYTES).into_owned()
}
