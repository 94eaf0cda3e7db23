//! An element as JSON, to be described: attributes and child elements are its members.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::lines::head;

use super::nodes::{NodeKind, content, name_of, nodes, tag};
use crate::Section;
use crate::budget::Budget;
use crate::data::describe::{CONVERTED_BYTES, Reader, View};
use crate::data::write::{push_key, push_typed};

/// Figures count every record up to this many bytes of them.
const EXACT_BYTES: usize = 2_000_000;
const DEPTH: usize = 3;
const MAX_MEMBERS: usize = 60;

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
        write(&mut json, text, 0..text.len(), DEPTH);
        View { json: Cow::Owned(json), is_abridged: text.len() < section.range.len() }
    }
}

fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

fn write(json: &mut String, source: &str, element: Range<usize>, depth: usize) {
    let Some((tag, content)) = tag(&source[element.clone()]).zip(content(source, element)) else {
        return json.push_str("null");
    };
    let start = json.len();
    json.push('{');
    for attribute in tag.start.attributes().with_checks(false).map_while(Result::ok).take(MAX_MEMBERS) {
        if !attribute.key.0.starts_with("xmlns") {
            push_key(json, Some(local(attribute.key.0)));
            push_typed(json, &unescape(&attribute.value));
        }
    }
    // Of children with one name, the first stands for all.
    let mut names = Vec::new();
    let mut text = None;
    for node in nodes(source, content, &Budget::unlimited()) {
        match (node.kind, name_of(&source[node.range.clone()])) {
            (NodeKind::Text, _) if text.is_none() => text = Some(&source[node.range]),
            (NodeKind::Element, Some(name)) if !names.contains(&name) && names.len() < MAX_MEMBERS => {
                names.push(name);
                push_key(json, Some(local(name)));
                if depth == 0 { json.push_str("{}") } else { write(json, source, node.range, depth - 1) }
            }
            _ => {}
        }
    }
    let text = text.map(|text| match without_cdata(text) {
        Some(data) => Cow::Borrowed(data.trim()),
        None => unescape(text),
    });
    if json.len() == start + 1 {
        json.pop();
        return push_typed(json, &text.unwrap_or_default());
    }
    if let Some(text) = text {
        push_key(json, Some("text"));
        push_typed(json, &text);
    }
    json.push('}');
}

/// What is in `text`, if that is a single CDATA section.
pub fn without_cdata(text: &str) -> Option<&str> {
    text.trim().strip_prefix("<![CDATA[")?.strip_suffix("]]>").filter(|data| !data.contains("]]>"))
}

/// Resolves character references and XML's five entities, unless there are others.
fn unescape(text: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(text).unwrap_or(Cow::Borrowed(text))
}
