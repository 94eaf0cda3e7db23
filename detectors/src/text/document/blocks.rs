//! Splits text that has no sub-headings, and gives what is embedded in it a type of its own.

use std::ops::Range;

use super::{Parts, Syntax, part};
use crate::text::lines::{excerpt, lines};
use crate::text::sentences::sentence_ends;
use crate::text::sniff;
use crate::text::tiles::{Clock, LARGE, Tiles, format};
use crate::{Format, Hints, Kind, Label, Role, Section, detect};

/// Embedded content under this size stays with the text around it.
pub(super) const EMBEDDED: usize = 1_000;

/// One long line is cut at the first sentence end after this many bytes.
const SENTENCE_RUN: usize = 2_000;

/// Text around data is shown whole up to this size.
const SHORT: usize = 500;

/// Detection is quick, but a text may have a million paragraphs.
pub(super) const MAX_DETECTIONS: usize = 200;

pub(super) fn split(
    syntax: &dyn Syntax,
    source: &str,
    range: Range<usize>,
    has_heading: bool,
    clock: &mut Clock,
) -> Parts {
    let kind = syntax.kind();
    let mut parts = syntax.blocks(source, range.clone(), clock)?;
    if let [only] = parts.as_slice() {
        return match only.format.dialect.as_str() {
            _ if only.format.kind != kind => Ok(parts),
            part::BLOCKS => Ok(Vec::new()),
            _ => super::split(syntax, source, only, clock),
        };
    }
    if has_heading && kind != Kind::Html {
        join_output(source, &mut parts);
    }
    detect_embedded(source, kind, &mut parts);
    if has_heading {
        mark_opening(kind, &mut parts);
    }
    show_text_around_data(source, kind, range.len(), &mut parts);
    Ok(if parts.len() > 1 { parts } else { Vec::new() })
}

/// The lines of a long block or, if it is all one line, runs of its sentences.
pub(super) fn split_lines(source: &str, section: &Section) -> Vec<Section> {
    let kind = section.format.kind;
    let mut tiles = Tiles::new(section.range.clone());
    if section.range.len() > LARGE {
        for line in lines(source, section.range.clone()).filter(|line| !line.is_blank()) {
            tiles.cut(line.start, format(kind, part::LINE));
        }
    }
    let mut parts = tiles.several();
    if parts.is_empty() && section.range.len() > LARGE {
        return split_sentences(source, section);
    }
    detect_embedded(source, kind, &mut parts);
    parts
}

fn split_sentences(source: &str, section: &Section) -> Vec<Section> {
    let run = format(section.format.kind, part::LINE);
    let text = section.text(source).trim_end();
    let mut tiles = Tiles::new(section.range.clone());
    tiles.cut(section.range.start, run.clone());
    let mut start = 0;
    for end in sentence_ends(text) {
        if end - start >= SENTENCE_RUN && end < text.len() {
            start = end;
            tiles.cut(section.range.start + end, run.clone());
        }
    }
    tiles.several()
}

/// `content` in its own format, between the delimiters that make up the rest of `section`.
pub(super) fn enclosed(section: &Section, content: Range<usize>, inner: Format) -> Vec<Section> {
    let delimiter = format(section.format.kind, part::DELIMITER);
    let mut tiles = Tiles::new(section.range.clone());
    tiles.cut(section.range.start, delimiter.clone());
    tiles.cut(content.start, inner);
    tiles.cut(content.end, delimiter);
    tiles.several()
}

/// A log or a diff pasted under a heading has blank lines, but is one thing.
fn join_output(source: &str, parts: &mut Vec<Section>) {
    let [heading, first, .., last] = parts.as_slice() else { return };
    let body = first.range.start..last.range.end;
    if body.len() > LARGE
        && parts.iter().all(|part| part.format.kind == heading.format.kind)
        && let Some(found) = sniff(&source[body.clone()]).filter(|found| !found.kind.is_prose())
    {
        parts.truncate(1);
        parts.push(Section::new(body, found));
    }
}

fn detect_embedded(source: &str, kind: Kind, parts: &mut [Section]) {
    let could_be_data = |section: &&mut Section| {
        section.range.len() >= EMBEDDED
            && section.format.kind == kind
            && matches!(section.format.dialect.as_str(), part::BLOCK | part::LINE)
            && (section.range.len() > LARGE || !section.text(source).trim_end().ends_with('.'))
    };
    for section in parts.iter_mut().filter(could_be_data).take(MAX_DETECTIONS) {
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
            && matches!(section.format.dialect.as_str(), part::BLOCK | part::BLOCKS)
            && section.range.len() < EMBEDDED
    };
    if parts.len() > 1 && is_paragraph(&parts[0]) && is_paragraph(&parts[1]) {
        parts[0].range.end = parts.remove(1).range.end;
    }
    if let Some(first) = parts.first_mut().filter(|first| first.format.kind == kind) {
        first.format = format(kind, part::OPENING);
    }
}

/// A few words beside a large piece of data say what it is, or whether the call worked.
fn show_text_around_data(source: &str, kind: Kind, total: usize, parts: &mut [Section]) {
    let is_data = |section: &Section| section.format.kind != kind && section.range.len() * 5 > total * 4;
    if kind == Kind::Html || total <= LARGE || parts.len() > 8 || !parts.iter().any(is_data) {
        return;
    }
    for section in
        parts.iter_mut().filter(|section| section.format.kind == kind && section.range.len() <= SHORT)
    {
        let text = section.text(source);
        let is_bare_heading = section.format.dialect == part::OPENING
            && text.lines().skip(1).all(|line| line.trim().is_empty() || line.starts_with("```"));
        if section.format.dialect != part::DELIMITER && !is_bare_heading {
            let words = text.rsplit_once("\n```").map_or(text, |(words, _)| words);
            let label = Label { role: Role::Value, ..Label::new("", excerpt(words, SHORT)) };
            section.known.get_or_insert_default().label = Some(label);
        }
    }
}
