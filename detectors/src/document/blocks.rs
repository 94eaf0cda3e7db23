//! Splits text that has no sub-headings, and gives what is embedded in it a type of its own.

use std::ops::Range;

use super::candidates::{has_callout_word, is_callout};
use super::{DocumentNode, Syntax};
use crate::budget::Budget;
use crate::document::sentences::sentence_ends;
use crate::text::excerpt::excerpt;
use crate::text::partition::{LARGE, Partition};
use crate::{Format, Hints, Kind, Label, Role, Section, detect};

/// Embedded content under this size stays with the text around it.
pub const EMBEDDED: usize = 1_000;

/// One long line is cut at the first sentence end after this many bytes.
const SENTENCE_RUN: usize = 2_000;

/// The title of a box, with the tags around it, is no longer than this.
const CALLOUT_BYTES: usize = 160;

/// Text around data is shown whole up to this size.
const SHORT: usize = 500;
/// That is done where one of a few parts is data, and makes up more than this much of them.
const MAX_PARTS_AROUND_DATA: usize = 8;
const DATA_PERCENT: usize = 80;

/// Detection is quick, but a text may have a million paragraphs.
pub const MAX_DETECTIONS: usize = 200;

pub fn split(
    syntax: &dyn Syntax,
    source: &str,
    range: Range<usize>,
    has_heading: bool,
    budget: &Budget,
) -> Vec<Section> {
    let kind = syntax.kind();
    let mut parts = syntax.blocks(source, range.clone(), budget);
    if let [only] = parts.as_slice() {
        return match DocumentNode::of(only) {
            _ if only.format.kind != kind => parts,
            DocumentNode::Blocks => Vec::new(),
            _ => super::split(syntax, source, only, budget),
        };
    }
    join_callouts(syntax, source, &mut parts, budget);
    if has_heading && kind != Kind::Html {
        join_output(source, &mut parts);
    }
    detect_embedded(source, kind, &mut parts, budget);
    if has_heading {
        mark_opening(kind, &mut parts);
    }
    show_text_around_data(source, kind, range.len(), &mut parts);
    if parts.len() > 1 { parts } else { Vec::new() }
}

/// The lines of a long block or, if it is all one line, runs of its sentences.
pub fn split_lines(source: &str, section: &Section, budget: &Budget) -> Vec<Section> {
    let kind = section.format.kind;
    let mut partition = Partition::new(section.range.clone());
    if section.range.len() > LARGE {
        for line in budget.lines(source, section.range.clone()).filter(|line| !line.is_blank()) {
            partition.cut(line.start, DocumentNode::Line.format(kind));
        }
    }
    let mut parts = partition.finish_if_several();
    if parts.is_empty() && section.range.len() > LARGE {
        return split_sentences(source, section, budget);
    }
    detect_embedded(source, kind, &mut parts, budget);
    parts
}

fn split_sentences(source: &str, section: &Section, budget: &Budget) -> Vec<Section> {
    let run = DocumentNode::Line.format(section.format.kind);
    let text = section.text(source).trim_end();
    let mut partition = Partition::new(section.range.clone());
    partition.cut(section.range.start, run.clone());
    let mut start = 0;
    for end in budget.watch(sentence_ends(text), |_| 0) {
        if end - start >= SENTENCE_RUN && end < text.len() {
            start = end;
            partition.cut(section.range.start + end, run.clone());
        }
    }
    partition.finish_if_several()
}

/// `content` in its own format, between the delimiters that make up the rest of `section`.
pub fn enclosed(section: &Section, content: Range<usize>, inner: Format) -> Vec<Section> {
    let delimiter = DocumentNode::Delimiter.format(section.format.kind);
    let mut partition = Partition::new(section.range.clone());
    partition.cut(section.range.start, delimiter.clone());
    partition.cut(content.start, inner);
    partition.cut(content.end, delimiter);
    partition.finish_if_several()
}

/// The title of a note's box goes with the text in the box.
fn join_callouts(syntax: &dyn Syntax, source: &str, parts: &mut Vec<Section>, budget: &Budget) {
    let is_title = |section: &Section| {
        section.range.len() <= CALLOUT_BYTES
            && has_callout_word(section.text(source))
            && budget.spend(CALLOUT_BYTES).is_ok()
            && matches!(&syntax.passages(section.text(source))[..], [only] if is_callout(&only.text))
    };
    parts.dedup_by(|next, last| {
        let joins = next.format == last.format && is_title(last);
        if joins {
            last.range.end = next.range.end;
        }
        joins
    });
}

/// A log or a diff pasted under a heading has blank lines, but is one thing.
fn join_output(source: &str, parts: &mut Vec<Section>) {
    let [heading, first, .., last] = parts.as_slice() else { return };
    let body = first.range.start..last.range.end;
    if body.len() > LARGE
        && parts.iter().all(|part| part.format.kind == heading.format.kind)
        && let Some(found) = detect::by_layout(&source[body.clone()]).filter(|found| !found.kind.is_prose())
    {
        parts.truncate(1);
        parts.push(Section::new(body, found));
    }
}

fn detect_embedded(source: &str, kind: Kind, parts: &mut [Section], budget: &Budget) {
    let could_be_data = |section: &&mut Section| {
        section.range.len() >= EMBEDDED
            && section.format.kind == kind
            && matches!(DocumentNode::of(section), DocumentNode::Block | DocumentNode::Line)
            && (section.range.len() > LARGE || !section.text(source).trim_end().ends_with('.'))
    };
    let candidates = parts.iter_mut().filter(could_be_data).take(MAX_DETECTIONS);
    for section in candidates.take_while(|_| budget.check().is_ok()) {
        let found = detect(source, section.range.clone(), &Hints::default());
        if !found.kind.is_prose() || (found.kind == Kind::Html && kind != Kind::Html) {
            section.format = found;
        }
    }
}

/// Makes the first child the heading with its first paragraph.
fn mark_opening(kind: Kind, parts: &mut Vec<Section>) {
    let is_paragraph = |section: &Section| {
        section.format.kind == kind
            && matches!(DocumentNode::of(section), DocumentNode::Block | DocumentNode::Blocks)
            && section.range.len() < EMBEDDED
    };
    if parts.len() > 1 && is_paragraph(&parts[0]) && is_paragraph(&parts[1]) {
        parts[0].range.end = parts.remove(1).range.end;
    }
    if let Some(first) = parts.first_mut().filter(|first| first.format.kind == kind) {
        first.format = DocumentNode::Opening.format(kind);
    }
}

/// A few words beside a large piece of data say what it is, or whether the call worked.
fn show_text_around_data(source: &str, kind: Kind, total: usize, parts: &mut [Section]) {
    let is_data =
        |section: &Section| section.format.kind != kind && section.range.len() * 100 > total * DATA_PERCENT;
    if kind == Kind::Html
        || total <= LARGE
        || parts.len() > MAX_PARTS_AROUND_DATA
        || !parts.iter().any(is_data)
    {
        return;
    }
    for section in
        parts.iter_mut().filter(|section| section.format.kind == kind && section.range.len() <= SHORT)
    {
        let text = section.text(source);
        let is_bare_heading = DocumentNode::of(section) == DocumentNode::Opening
            && text.lines().skip(1).all(|line| line.trim().is_empty() || line.starts_with("```"));
        if DocumentNode::of(section) != DocumentNode::Delimiter && !is_bare_heading {
            let words = text.rsplit_once("\n```").map_or(text, |(words, _)| words);
            let label = Label { role: Role::Value, ..Label::new("", excerpt(words, SHORT)) };
            section.known.get_or_insert_default().label = Some(label);
        }
    }
}
