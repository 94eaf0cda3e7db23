//! Plain text and reStructuredText: paragraphs, parted by blank lines.

mod headings;
mod looks;
mod markup;
mod numbered;
mod runs;
mod sequence;
mod sniff;

use std::ops::Range;

use foldout_base::lines::{lines, lines_of};

use crate::budget::Budget;
use crate::document::blocks::EMBEDDED;
use crate::document::headings::Headings;
use crate::document::sentences::{Passage, PassageKind};
use crate::document::{DocumentNode, Syntax};
use crate::text::excerpt::collapse;
use crate::text::lines::{indent, list_item, starts_with_any};
use crate::text::partition::Partition;
use crate::{Kind, Section};
use headings::paragraph_starts;
use looks::heading_at;

pub use looks::{is_adornment, starts_with_underlined_heading};
pub use sniff::{by_file_name, sniff_markup, sniff_unknown_code};

pub const EXAMPLE: &str = "The shelf holds books.\n\nThey stand in the order of their titles.\n";

/// The syntax of plain text, or of reStructuredText.
pub struct Plain(pub Kind);

/// Its headings are marked up, underlined, numbered, centred or in capitals.
pub const PROSE: Plain = Plain(Kind::Prose);

impl Syntax for Plain {
    fn kind(&self) -> Kind {
        self.0
    }

    fn headings(&self, source: &str, range: Range<usize>, budget: &Budget) -> Headings {
        Headings { list: headings::find(source, range, self.0, budget), end: None }
    }

    fn title<'a>(&self, text: &'a str) -> Option<(String, &'a str)> {
        if self.0 == Kind::Rst {
            return None;
        }
        let matter = || {
            let line = lines_of(text).find(|line| !line.is_blank())?;
            sequence::matter_name(line.trimmed()).map(|_| (line.trimmed().to_owned(), line.end))
        };
        let (title, length) = markup::heading_at(text, true)
            .map(|marked| (marked.title(), marked.length))
            .or_else(|| numbered::at(text).map(|numbered| (collapse(numbered.text), numbered.length)))
            .or_else(matter)?;
        Some((title, &text[length..]))
    }

    fn blocks(&self, source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
        paragraphs(source, range, self.0, budget)
    }

    fn passages(&self, text: &str) -> Vec<Passage> {
        let mut passages = passages(text, self.0);
        for passage in
            passages.iter_mut().filter(|passage| self.0 == Kind::Rst && passage.kind != PassageKind::Verbatim)
        {
            passage.text = without_inline_markup(&passage.text);
        }
        passages
    }
}

/// An indented example or definition stays with the paragraph that introduces it.
fn paragraphs(source: &str, range: Range<usize>, kind: Kind, budget: &Budget) -> Vec<Section> {
    let mut partition = Partition::new(range.clone());
    let mut introduction: Option<(usize, usize)> = None;
    for (index, line) in paragraph_starts(budget.lines(source, range.clone())).enumerate() {
        let width = indent(line.text);
        if introduction.is_some_and(|(start, outer)| width > outer && line.start - start < 2 * EMBEDDED) {
            continue;
        }
        let is_heading = index == 0 && heading_at(&source[line.start..range.end], kind).is_some();
        introduction = (!is_heading).then_some((line.start, width));
        partition.cut(line.start, DocumentNode::Block.format(kind));
    }
    partition.finish()
}

fn passages(text: &str, kind: Kind) -> Vec<Passage> {
    let mut passages = Vec::new();
    // The indent of the paragraph that ended in `::`, while its literal block lasts.
    let mut literal_under = None;
    for first in paragraph_starts(lines_of(text)) {
        let end = lines(text, first.start..text.len())
            .find(|line| line.is_blank())
            .map_or(text.len(), |line| line.start);
        let mut paragraph = &text[first.start..end];
        literal_under = literal_under.filter(|&outer| indent(first.text) > outer);
        if literal_under.is_some() || is_verbatim(paragraph) {
            passages.push(Passage::new(PassageKind::Verbatim, paragraph));
            continue;
        }
        let heading = heading_at(&text[first.start..], kind);
        if let Some((title, length)) = marked_heading(paragraph).filter(|_| kind == Kind::Prose) {
            passages.push(Passage::new(PassageKind::Heading, &title));
            paragraph = &paragraph[length..];
        } else if let Some(heading) = heading.filter(|heading| passages.is_empty() || !heading.is_clause()) {
            passages.push(Passage::new(PassageKind::Heading, heading.title));
            paragraph = paragraph.get(heading.length..).unwrap_or_default();
        }
        if let Some(directive) = paragraph.trim_start().strip_prefix(".. ") {
            let (name, argument) = directive.split_once("::").unwrap_or_default();
            let is_object =
                starts_with_any(name, &["py:", "c:", "class", "function", "method", "data", "attribute"]);
            if is_object {
                passages.push(Passage::new(PassageKind::Verbatim, argument));
            } else if matches!(name, "note" | "warning" | "important" | "deprecated") {
                passages.push(Passage::new(PassageKind::Item, argument));
            } else {
                literal_under = Some(indent(first.text));
            }
            continue;
        }
        literal_under = paragraph.trim_end().ends_with("::").then(|| indent(first.text));
        read_paragraph(paragraph, &mut passages);
    }
    passages
}

/// The title and length of a heading that no list item could be taken for: it has markup, or a number such as 3.2.
fn marked_heading(paragraph: &str) -> Option<(String, usize)> {
    let marked = markup::heading_at(paragraph, false).map(|marked| (marked.title(), marked.length));
    marked.or_else(|| {
        let numbered = numbered::at(paragraph).filter(|numbered| numbered.number.len() > 1)?;
        Some((numbered.text.to_owned(), numbered.length))
    })
}

fn read_paragraph(paragraph: &str, passages: &mut Vec<Passage>) {
    let mut current = Passage::new(PassageKind::Paragraph, "");
    for line in lines_of(paragraph)
        .filter(|line| !is_adornment(line.text.trim()) && !markup::is_directive(line.trimmed()))
    {
        let item = list_item(line.text);
        if item.is_some() {
            current.flush_to(passages);
            current.kind = PassageKind::Item;
        }
        current.text.push_str(item.unwrap_or(line.text));
        current.text.push(' ');
    }
    current.flush_to(passages);
}

/// Whether a paragraph is a session, a drawing, a table or a list of fields.
fn is_verbatim(paragraph: &str) -> bool {
    let start = paragraph.trim_start();
    let is_field = start
        .strip_prefix(':')
        .and_then(|rest| rest.split_once(": "))
        .is_some_and(|(name, _)| !name.contains('`'));
    is_field || starts_with_any(start, &[">>>", "$ ", "+-", "+=", "{", "<"])
}

/// Drops roles, link targets and doubled backquotes.
fn without_inline_markup(text: &str) -> String {
    let text = text.replace("``", "`");
    let text = text.strip_suffix(':').filter(|rest| rest.ends_with(':')).unwrap_or(&text);
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, quoted)) = rest.split_once('`')
        && let Some((quoted, after)) = quoted.split_once('`')
    {
        let word = before.rfind([' ', '(']).map_or(0, |at| at + 1);
        let has_role = before[word..].starts_with(':') && before.ends_with(':');
        plain.push_str(if has_role { &before[..word] } else { before });
        if has_role || after.starts_with('_') {
            plain.push_str(quoted.split(" <").next().unwrap_or(quoted).trim_start_matches('~'));
        } else {
            plain.extend(["`", quoted, "`"]);
        }
        rest = after.trim_start_matches('_');
    }
    plain + rest
}
