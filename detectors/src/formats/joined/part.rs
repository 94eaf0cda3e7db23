//! One of several joined files or pages: its banner, its content, and the lines that close it.

use std::ops::Range;

use foldout_base::lines::lines;

use super::DIALECT;
use super::banner::{Banner, Layout};
use crate::budget::Budget;
use crate::detect::detector;
use crate::document::{DocumentNode, SUMMARY_BYTES};
use crate::formats::plain::is_adornment;
use crate::text::excerpt::{excerpt, join_facts};
use crate::text::fences::Fences;
use crate::text::offset_in;
use crate::{Format, Hints, Kind, Label, Role, Section, detect, language, types};

/// The most lines that a tool puts after a file.
const MAX_CLOSING_LINES: usize = 3;
/// Tavily lists the images of all pages after the last one.
const IMAGES: &str = "\n\nImages:\n\n[1] URL: ";
/// A file is also found by this many ends of its path.
const MAX_PATH_ENDS: usize = 6;

/// The section from `banner` to `end`. Its title leaves out `directory`.
pub fn section(source: &str, banner: &Banner, end: usize, directory: &str, budget: &Budget) -> Section {
    let range = banner.range.start..end;
    let title = banner.name.strip_prefix(directory).unwrap_or(banner.name);
    let mut label = Label { names: names(banner, title), role: Role::Named, ..Label::new(title, "") };
    let childless =
        |label| Section::new(range.clone(), super::WHOLE).with_label(label).with_children(Vec::new());
    if let Some(error) = banner.error {
        return childless(Label { summary: excerpt(error, SUMMARY_BYTES), role: Role::Value, ..label });
    }
    let content = content(source, banner, end, budget);
    if source[content.clone()].trim_ascii().is_empty() {
        return childless(Label { summary: summary(banner, title, None), ..label });
    }

    let hints = Hints { file_name: banner.is_file().then(|| banner.name.to_owned()), mime: None };
    let content = Section::new(content.clone(), detect(source, content, &hints));
    label.summary = summary(banner, title, Some(detect::label(source, &content, budget)));
    let format = match content.format.kind {
        // The dialect of code is its language.
        Kind::Code => content.format.clone(),
        Kind::Blob => super::WHOLE,
        kind => Format::constant(kind, DIALECT),
    };
    let delimiter = |range| Section::new(range, DocumentNode::Delimiter.format(Kind::Prose));
    let closing = content.range.end..end;
    let mut children = vec![delimiter(range.start..content.range.start)];
    children.extend(opened(source, content, budget));
    if !source[closing.clone()].trim().is_empty() {
        children.push(delimiter(closing));
    }
    Section::new(range, format).with_label(label).with_children(children)
}

/// What the title of a file leaves out of its path.
pub fn omitted_directory(label: &Label) -> Option<&str> {
    label.names.iter().filter_map(|name| name.strip_suffix(&label.title)).find(|rest| !rest.is_empty())
}

/// A document's sections stand right under its banner. Those of other types need their parent to be read.
fn opened(source: &str, content: Section, budget: &Budget) -> Vec<Section> {
    let is_document = types::is_plain(&content.format)
        || (content.is_whole() && types::traits(&content.format).has_headings);
    let parts = is_document.then(|| detector(&content.format).split(source, &content, budget).ok()).flatten();
    match parts {
        Some(parts) if !parts.is_empty() => parts,
        _ if content.format.kind.is_prose() => vec![content],
        // The line of the part already says what the content's own label would.
        _ => {
            let label = Label::new(language(&content.format).unwrap_or(content.format.kind.name()), "");
            vec![content.with_label(label)]
        }
    }
}

/// What lies between `banner` and `end`, without the lines that close it and a fence around it.
fn content(source: &str, banner: &Banner, end: usize, budget: &Budget) -> Range<usize> {
    let closes = |line: &str| match banner.layout {
        Layout::Files(layout) => layout.closes(line),
        Layout::Pages(_) => is_adornment(line) && line.starts_with(['-', '=']),
    };
    let mut text = source[banner.range.end..end].trim_start_matches(['\r', '\n']).trim_ascii_end();
    if !banner.is_file() {
        text = text.split(IMAGES).next().unwrap_or(text).trim_ascii_end();
    }
    for _ in 0..MAX_CLOSING_LINES {
        match text.rsplit_once('\n').unwrap_or((&text[..0], text)) {
            (before, last) if closes(last) => text = before.trim_ascii_end(),
            _ => break,
        }
    }
    let start = offset_in(source, text);
    let line_end = lines(source, start + text.len()..end).next().filter(|_| !text.is_empty());
    let range = start..line_end.map_or(start + text.len(), |line| line.end);
    if banner.is_file() { inside_fence(source, range.clone(), budget).unwrap_or(range) } else { range }
}

/// The content of the fenced block that is all of `range`.
fn inside_fence(source: &str, range: Range<usize>, budget: &Budget) -> Option<Range<usize>> {
    let mut fences = Fences::default();
    let mut lines = budget.lines(source, range.clone());
    let opening = lines.next().filter(|line| fences.covers(line.text))?;
    let closing = lines.find(|line| fences.covers(line.text) && !fences.is_open())?;
    (closing.end == range.end).then_some(opening.end..closing.start)
}

fn names(banner: &Banner, title: &str) -> Vec<String> {
    if !banner.is_file() {
        return banner.url.into_iter().map(str::to_owned).collect();
    }
    let path = banner.name;
    let ends = path.rmatch_indices(['/', '\\']).map(|(at, _)| &path[at + 1..]).take(MAX_PATH_ENDS);
    let others = std::iter::once(path).chain(ends).filter(|name| *name != title && !name.is_empty());
    std::iter::once(title).chain(others).map(str::to_owned).collect()
}

/// A page's site, then its description or what the label of its content says.
fn summary(banner: &Banner, title: &str, content: Option<Label>) -> String {
    let site = banner.url.filter(|url| *url != title).and_then(|url| url.split('/').nth(2));
    let about = match (banner.description.filter(|text| !text.is_empty()), content) {
        (Some(description), _) => excerpt(description, SUMMARY_BYTES),
        (None, Some(label)) if label.title == title => label.summary,
        (None, Some(label)) => join_facts([label.title, label.summary], ": "),
        (None, None) if banner.is_file() => "empty".to_owned(),
        (None, None) => String::new(),
    };
    join_facts([site.unwrap_or_default().to_owned(), about], ": ")
}
