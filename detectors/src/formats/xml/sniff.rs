//! Tells XML from HTML, and from text with a few tags in it.

use foldout_base::lines::head;

use super::nodes::{Node, NodeKind, name_of, nodes};
use crate::budget::Budget;
use crate::data::scan;
use crate::{Format, Kind};

const SAMPLE_BYTES: usize = 32 * 1024;
/// A text with this many closing tags is XML even if it is cut off.
const MANY_CLOSING_TAGS: usize = 20;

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

/// The format of a text that is named as XML.
pub fn confirm(text: &str) -> Option<Format> {
    (scan::first_byte(text) == Some(b'<')).then(|| Kind::Xml.into())
}

pub fn sniff(text: &str) -> Option<Format> {
    is_xml(text).then(|| Kind::Xml.into())
}

/// Whether `text` starts with a declaration or a tag that is not HTML's, and is not plain text after it.
pub fn is_xml(text: &str) -> bool {
    let sample = head(text, SAMPLE_BYTES);
    let budget = Budget::unlimited();
    let top_level = || nodes(sample, 0..sample.len(), &budget);
    let Some(first) = top_level().find(|node| matches!(node.kind, NodeKind::Element | NodeKind::Text)) else {
        return sample.trim_start_matches('\u{feff}').starts_with("<?xml");
    };
    let Some(name) = name_of(&sample[first.range.clone()]).map(str::to_ascii_lowercase) else { return false };
    let prolog = &sample[..first.range.start];
    if prolog.contains("<?xml") {
        return name != "html";
    }
    // Confluence stores its pages as HTML with `ac:` tags.
    if top_level().any(|node| is_html(sample, node)) || name.starts_with("ac:") || prolog.contains("<?php") {
        return false;
    }
    let markup_bytes: usize =
        top_level().filter(|node| node.kind != NodeKind::Text).map(|node| node.range.len()).sum();
    let looks_closed = text.trim_end().ends_with('>') || sample.matches("</").count() >= MANY_CLOSING_TAGS;
    markup_bytes * 2 > sample.len() && looks_closed
}

fn is_html(source: &str, node: Node) -> bool {
    name_of(&source[node.range])
        .is_some_and(|name| HTML_TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(name)))
}
