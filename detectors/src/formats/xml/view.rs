//! An element as JSON, to be described: attributes and child elements are its members.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::lines::head;
use indexmap::IndexMap;

use super::nodes::{Node, NodeKind, Tag, content, name_of, nodes, tag};
use crate::Section;
use crate::budget::Budget;
use crate::data::describe::{CONVERTED_BYTES, Reader, View};
use crate::data::write::{push_key, push_typed};

/// Figures count every record up to this many bytes of them.
const EXACT_BYTES: usize = 4_000_000;
const MAX_MEMBERS: usize = 60;

/// How much of an element is written.
#[derive(Clone, Copy)]
struct Extent {
    depth: usize,
    /// Whether children with one name are all written, under the same key. Else they are a list
    /// of the right length, in which all but the first are null.
    has_repeats: bool,
}

const VIEW: Extent = Extent { depth: 3, has_repeats: false };
const WHOLE: Extent = Extent { depth: 16, has_repeats: true };

pub struct XmlReader<'a> {
    pub source: &'a str,
    pub budget: &'a Budget<'a>,
    /// Whether elements are members of their parent, keyed by name, or items of a list.
    pub is_keyed: bool,
}

impl<'a> Reader<'a> for XmlReader<'a> {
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
        name_of(section.text(self.source)).filter(|_| self.is_keyed).map(|name| local(name).into())
    }

    fn view(&self, section: &Section) -> View<'a> {
        let text = head(section.text(self.source), CONVERTED_BYTES);
        let mut json = String::new();
        write(&mut json, text, 0..text.len(), VIEW);
        View { json: Cow::Owned(json), is_abridged: text.len() < section.range.len() }
    }

    fn whole(&self, section: &Section) -> Option<Cow<'a, str>> {
        let mut json = String::new();
        write(&mut json, self.source, section.range.clone(), WHOLE);
        Some(Cow::Owned(json))
    }

    fn attributes(&self, section: &Section) -> String {
        let mut json = String::from("{");
        tag(section.text(self.source)).iter().for_each(|tag| write_attributes(&mut json, tag));
        json.split_off("{".len())
    }
}

fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

fn write_attributes(json: &mut String, tag: &Tag<'_>) {
    for attribute in tag.start.attributes().with_checks(false).map_while(Result::ok).take(MAX_MEMBERS) {
        if !attribute.key.0.starts_with("xmlns") {
            push_key(json, Some(local(attribute.key.0)));
            push_typed(json, &unescape(&attribute.value));
        }
    }
}

fn write(json: &mut String, source: &str, element: Range<usize>, extent: Extent) {
    let Some((tag, content)) = tag(&source[element.clone()]).zip(content(source, element)) else {
        return json.push_str("null");
    };
    let start = json.len();
    json.push('{');
    write_attributes(json, &tag);
    let children: Vec<Node> = nodes(source, content, &Budget::unlimited()).collect();
    write_children(json, source, &children, extent);
    let text =
        children.iter().find(|node| node.kind == NodeKind::Text).map(|node| &source[node.range.clone()]);
    let text = text.map(|text| match without_cdata(text) {
        Some(data) => Cow::Borrowed(data.trim()),
        None => unescape(text),
    });
    if json.len() == start + 1 {
        json.pop();
        // In a test report, `<failure/>` says so by being there.
        return push_typed(json, text.as_deref().unwrap_or(if tag.name == "failure" { "true" } else { "" }));
    }
    if let Some(text) = text {
        push_key(json, Some("text"));
        push_typed(json, &text);
    }
    json.push('}');
}

fn write_children(json: &mut String, source: &str, children: &[Node], extent: Extent) {
    let write_child = |json: &mut String, child: &Node| match extent.depth.checked_sub(1) {
        Some(depth) => write(json, source, child.range.clone(), Extent { depth, ..extent }),
        None => json.push_str("{}"),
    };
    let elements = children.iter().filter(|node| node.kind == NodeKind::Element);
    let named = elements.filter_map(|node| Some((name_of(&source[node.range.clone()])?, node)));
    if extent.has_repeats {
        for (name, child) in named {
            push_key(json, Some(local(name)));
            write_child(json, child);
        }
        return;
    }
    let mut by_name = IndexMap::<_, _, foldhash::fast::RandomState>::default();
    for (name, child) in named {
        by_name.entry(name).and_modify(|(_, repeats)| *repeats += 1).or_insert((child, 0));
    }
    for (name, (first, repeats)) in by_name.into_iter().take(MAX_MEMBERS) {
        push_key(json, Some(local(name)));
        json.extend((repeats > 0).then_some('['));
        write_child(json, first);
        json.extend(std::iter::repeat_n(",null", repeats).chain((repeats > 0).then_some("]")));
    }
}

/// What is in `text`, if that is a single CDATA section.
pub fn without_cdata(text: &str) -> Option<&str> {
    text.trim().strip_prefix("<![CDATA[")?.strip_suffix("]]>").filter(|data| !data.contains("]]>"))
}

/// Resolves character references and XML's five entities, unless there are others.
fn unescape(text: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(text).unwrap_or(Cow::Borrowed(text))
}
