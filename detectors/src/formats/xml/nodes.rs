//! Finds the nodes of one level of XML. Entities are never expanded, and nothing is fetched.
//!
//! An element ends at the next closing tag of its name, whatever lies between. Servers put Markdown
//! and HTML inside tags without escaping it, and that must not spoil the structure around it.

use std::ops::Range;

use memchr::{memchr, memmem};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::budget::Budget;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    Element,
    Text,
    Comment,
    /// `<?xml …?>` and other processing instructions.
    Instruction,
    Doctype,
}

pub struct Node {
    pub kind: NodeKind,
    pub range: Range<usize>,
    /// An element that has no closing tag, and so runs to the end.
    pub is_unclosed: bool,
}

pub struct Tag<'a> {
    pub start: BytesStart<'a>,
    pub name: &'a str,
    pub length: usize,
    pub is_empty: bool,
}

/// The opening tag that starts `text`.
pub fn tag(text: &str) -> Option<Tag<'_>> {
    let name = name_of(text)?;
    let mut reader = Reader::from_str(text);
    let (start, is_empty) = match reader.read_event().ok()? {
        Event::Start(start) => (start, false),
        Event::Empty(start) => (start, true),
        _ => return None,
    };
    Some(Tag { start, name, length: usize::try_from(reader.buffer_position()).ok()?, is_empty })
}

/// The name in the opening tag that starts `text`.
pub fn name_of(text: &str) -> Option<&str> {
    let rest =
        text.strip_prefix('<').filter(|rest| rest.starts_with(|c: char| c.is_alphabetic() || c == '_'))?;
    let (name, after) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && !"_-.:".contains(c))?);
    (after.starts_with(['>', ' ', '\t', '\r', '\n']) || after.starts_with("/>")).then_some(name)
}

/// Where the content of the element `source[element]` is.
pub fn content(source: &str, element: Range<usize>) -> Option<Range<usize>> {
    let text = source.get(element.clone())?;
    let tag = tag(text)?;
    let inside = &text[tag.length..];
    let closed =
        inside.strip_suffix('>').and_then(|rest| rest.trim_end().strip_suffix(tag.name)?.strip_suffix("</"));
    let start = element.start + tag.length;
    Some(start..start + closed.unwrap_or(inside).len())
}

/// The nodes of `source[range]`, until the work must stop.
pub fn nodes(source: &str, range: Range<usize>, budget: &Budget) -> impl Iterator<Item = Node> {
    let mut rest = source.get(range.clone()).unwrap_or_default();
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let (kind, length) = match rest.as_bytes() {
            [] => return None,
            [b'<', b'!', b'-', b'-', ..] => (NodeKind::Comment, end_of(rest, "-->")),
            [b'<', b'?', ..] => (NodeKind::Instruction, end_of(rest, "?>")),
            [b'<', b'!', b'D' | b'd', ..] => (NodeKind::Doctype, doctype_length(rest)),
            _ if name_of(rest).is_some() => (NodeKind::Element, element_length(rest, budget)),
            _ => (NodeKind::Text, Some(text_length(rest, budget))),
        };
        let start = range.end - rest.len();
        let (node, after) = rest.split_at(length.unwrap_or(rest.len()));
        rest = after;
        budget.spend(node.len()).ok()?;
        Some(Node { kind, range: start..start + node.trim_end().len(), is_unclosed: length.is_none() })
    })
}

fn end_of(text: &str, close: &str) -> Option<usize> {
    memmem::find(text.as_bytes(), close.as_bytes()).map(|at| at + close.len())
}

fn doctype_length(text: &str) -> Option<usize> {
    let mut reader = Reader::from_str(text);
    reader.read_event().ok()?;
    usize::try_from(reader.buffer_position())
        .ok()
        .filter(|&length| length > 0 && text.is_char_boundary(length))
}

fn text_length(text: &str, budget: &Budget) -> usize {
    let mut at = 0;
    while let Some(distance) = memchr(b'<', &text.as_bytes()[at..])
        && budget.spend(distance).is_ok()
    {
        at += distance;
        let rest = &text[at..];
        if name_of(rest).is_some() || rest.starts_with("<!--") {
            return at;
        }
        at += if rest.starts_with("<![CDATA[") { end_of(rest, "]]>").unwrap_or(rest.len()) } else { 1 };
    }
    text.len()
}

fn element_length(text: &str, budget: &Budget) -> Option<usize> {
    let name = name_of(text)?;
    let mut at = 0;
    let mut depth = 0_usize;
    loop {
        let distance = memchr(b'<', &text.as_bytes()[at..])?;
        budget.spend(distance).ok()?;
        at += distance;
        let rest = &text[at..];
        at += match rest.as_bytes() {
            [_, b'!', b'-', b'-', ..] => end_of(rest, "-->")?,
            [_, b'!', b'[', b'C', ..] => end_of(rest, "]]>")?,
            [_, b'/', ..]
                if let Some(after) = rest[2..].strip_prefix(name)
                    && after.trim_start().starts_with('>') =>
            {
                depth -= 1;
                rest.len() - after.trim_start().len() + 1
            }
            _ if rest[1..].starts_with(name) && name_of(rest) == Some(name) => {
                let tag = tag(rest)?;
                depth += usize::from(!tag.is_empty);
                tag.length
            }
            _ => 1,
        };
        if depth == 0 {
            return Some(at);
        }
    }
}
