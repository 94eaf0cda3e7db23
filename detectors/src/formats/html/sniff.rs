//! Recognises whole pages and fragments of HTML.

use foldout_base::lines::head;

use crate::text::lines::{first_line, sample_of, starts_with_any};
use crate::text::sample::{Sample, Share};
use crate::{Format, Kind};

/// A page's first tag comes within this many bytes.
const OPENING_BYTES: usize = 1_000;
const SAMPLE_TAGS: usize = 200;

/// Text between tags can run for pages. But a page that was turned into text no longer opens with a tag.
pub fn explains(sample: &Sample) -> Share {
    if first_line(sample.text).trim_start().starts_with('<') {
        return Share::ALL;
    }
    sample.share(|line| line.contains("</") || line.trim_start().starts_with('<') || !line.contains(' '))
}

pub fn sniff_page(text: &str) -> Option<Format> {
    is_page(sample_of(text)).then(|| Kind::Html.into())
}

pub fn sniff_fragment(text: &str) -> Option<Format> {
    is_fragment(sample_of(text)).then(|| Kind::Html.into())
}

fn is_page(sample: &str) -> bool {
    let start = head(sample.trim_start(), OPENING_BYTES).to_ascii_lowercase();
    start.starts_with('<')
        && !start.starts_with("<?php")
        && start.split('<').skip(1).find(|tag| !starts_with_any(tag, &["?", "!--"])).is_some_and(|tag| {
            starts_with_any(tag, &["!doctype html", "html>", "html ", "html\n", "head>", "body>", "body "])
        })
}

/// Whether `sample` starts with a tag, and most of its tags are those of HTML.
fn is_fragment(sample: &str) -> bool {
    const TAGS: &[&str] = &[
        "p", "div", "span", "a", "h1", "h2", "h3", "h4", "ul", "ol", "li", "table", "tr", "td", "th", "br",
        "img", "code", "pre", "strong", "em", "b", "i", "section", "script", "style", "meta", "nav", "tbody",
    ];
    if !first_line(sample).trim_start().starts_with('<') || sample.contains("<?") {
        return false;
    }
    let names = sample.split('<').skip(1).filter_map(|tag| tag.split(['>', ' ', '\n']).next());
    let opening: Vec<&str> =
        names.filter(|name| name.starts_with(char::is_alphabetic)).take(SAMPLE_TAGS).collect();
    let known = || opening.iter().filter(|name| TAGS.contains(name));
    known().count() * 2 > opening.len() && known().any(|name| name.len() > 1 || *name == "p")
}
