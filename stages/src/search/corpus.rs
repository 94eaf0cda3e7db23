//! Every byte of what is searched, decoded and cut into the units that can be hits.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldout_detectors::{Kind, Role, Section, bare_label};

use super::clean::cleaned;
use super::index::Index;
use crate::tree::{Document, Id, Level, Node, Source, Span};

/// A longer section is searched by its parts.
const MAX_UNIT: usize = 6000;
/// A record stays whole for longer, so that words in different fields count together.
const MAX_RECORD: usize = 32_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// A line of a log, tree or table.
    Line,
    /// A definition, a heading's text, a paragraph.
    Text,
    /// An element of a JSON array.
    Record,
    /// A member of a JSON object.
    Member,
    /// What lies between sections: the key of a large value, a tag.
    Gap,
}

pub(super) struct Unit {
    /// Where it is in its source.
    pub range: Range<usize>,
    /// Where it starts in the corpus's text. It runs up to the next.
    pub start: usize,
    title_start: usize,
    source: u32,
    /// The same for units of one section.
    pub section: u32,
    pub shape: Shape,
}

#[derive(Default)]
pub(super) struct Corpus {
    pub text: String,
    pub units: Vec<Unit>,
    titles: String,
    /// Each source, with the section whose content it is.
    sources: Vec<(Arc<Source>, Id)>,
    sections: u32,
    index: OnceLock<Index>,
}

impl Corpus {
    pub fn of(spans: &[Span<'_>]) -> Self {
        let mut corpus = Self::default();
        corpus.text.reserve(spans.iter().map(|span| span.text().len() + 64).sum());
        for span in spans {
            let (source, range) = span.place();
            let source = corpus.source_number(span.node(), source);
            match span {
                Span::Node(node) => corpus.add_node(node, source),
                Span::Run(parent, run) => corpus.add_children(parent, run.clone(), range, source),
                Span::Text { within, name, .. } if name == "raw" && !within.is_string() => {
                    corpus.add_node(within, source)
                }
                Span::Text { .. } => corpus.add_lines(range, source),
            }
            corpus.end_line();
        }
        corpus
    }

    /// Built on the first search for words; phrases and patterns need none.
    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(self))
    }

    pub fn range_of(&self, unit: usize) -> Range<usize> {
        self.units[unit].start..self.units.get(unit + 1).map_or(self.text.len(), |next| next.start)
    }

    pub fn text_of(&self, unit: usize) -> &str {
        &self.text[self.range_of(unit)]
    }

    /// Its name, if it is a definition, heading or key.
    pub fn title_of(&self, unit: usize) -> &str {
        &self.titles[self.units[unit].title_start
            ..self.units.get(unit + 1).map_or(self.titles.len(), |next| next.title_start)]
    }

    pub fn source_of(&self, unit: usize) -> &Arc<Source> {
        &self.sources[self.units[unit].source as usize].0
    }

    /// The unit that holds `offset` of the text.
    pub fn unit_at(&self, offset: usize) -> usize {
        self.units.partition_point(|unit| unit.start <= offset).saturating_sub(1)
    }

    /// The smallest section that holds a unit.
    pub fn node_of<'d>(&self, document: &'d Document, unit: usize) -> Node<'d> {
        let ((source, id), range) =
            (&self.sources[self.units[unit].source as usize], &self.units[unit].range);
        let text = source.slice(range);
        let trimmed = range.end - text.trim_start().len()..range.start + text.trim_end().len();
        let anchor = document.root().descendant(id.steps()).unwrap_or_else(|| document.root());
        let node = anchor.locate(source, if trimmed.is_empty() { range } else { &trimmed });
        // A line is best read with the entry or paragraph that it is in, which `locate` may have passed.
        let is_part = |node: &&Node<'d>| {
            node.parent()
                .is_some_and(|parent| parent.depth() > 0 && parent.text().trim() == node.text().trim())
        };
        node.lineage().find(|node| !is_part(node)).unwrap_or(&node).clone()
    }

    fn source_number(&mut self, inside: &Node<'_>, source: &Arc<Source>) -> u32 {
        let holder = inside.lineage().find(|node| source.is_decoded && node.is_string());
        self.sources.push((source.clone(), holder.map(|node| node.id().clone()).unwrap_or_default()));
        self.sources.len() as u32 - 1
    }

    /// `source` is the number of the source that the node's content is in.
    fn add_node(&mut self, node: &Node<'_>, source: u32) {
        let content = node.content().1;
        match node.children().len() {
            0 => self.add_leaf(content, source, ""),
            count => self.add_children(node, 0..count, content.range.clone(), source),
        }
    }

    fn add_children(&mut self, parent: &Node<'_>, run: Range<usize>, whole: Range<usize>, source: u32) {
        let (level, mut end) = (parent.children(), whole.start);
        for index in run {
            let section = &level.sections[index];
            self.add_gap(end..section.outer_start(), source, false);
            end = section.range.end;
            let Some(child) = searched_by_parts(parent, index) else {
                self.add_leaf(section, source, &title(parent, level, index));
                continue;
            };
            self.add_gap(section.outer_start()..section.range.start, source, true);
            if child.is_string() {
                let decoded = self.source_number(&child, child.content().0);
                self.end_line();
                self.add_node(&child, decoded);
                self.end_line();
            } else {
                self.add_node(&child, source);
            }
        }
        self.add_gap(end..whole.end, source, false);
    }

    fn add_leaf(&mut self, section: &Section, source: u32, title: &str) {
        let range = section.outer_start()..section.range.end;
        self.sections += 1;
        match section.format.kind {
            Kind::Log | Kind::Tree | Kind::Csv => self.add_lines(range, source),
            Kind::Json | Kind::Jsonl if range.len() <= 2 * MAX_RECORD => {
                self.add_unit(
                    range,
                    source,
                    if section.lead > 0 { Shape::Member } else { Shape::Record },
                    title,
                );
            }
            _ => self.add_pieces(range, source, Shape::Text, title),
        }
    }

    fn add_lines(&mut self, range: Range<usize>, source: u32) {
        let (text, mut start) = (self.sources[source as usize].0.clone(), range.start);
        for line in text.slice(&range).split_inclusive('\n') {
            self.add_pieces(start..start + line.len(), source, Shape::Line, "");
            start += line.len();
        }
    }

    /// Cuts what is too long for one unit at a line end, else between words.
    fn add_pieces(&mut self, mut range: Range<usize>, source: u32, shape: Shape, mut title: &str) {
        while range.len() > MAX_UNIT {
            let text = self.sources[source as usize].0.slice(&range);
            let head = &text[..text.floor_char_boundary(MAX_UNIT / 2)];
            let gap = head.rfind('\n').or_else(|| head.rfind([' ', ',']));
            let end = range.start + gap.filter(|&at| at > MAX_UNIT / 16).map_or(head.len(), |at| at + 1);
            self.add_unit(range.start..end, source, shape, std::mem::take(&mut title));
            range.start = end;
        }
        self.add_unit(range, source, shape, title);
    }

    fn add_gap(&mut self, range: Range<usize>, source: u32, is_key: bool) {
        let text = self.sources[source as usize].0.slice(&range);
        if !text.contains(char::is_alphanumeric) && (!self.units.is_empty() || text.trim().is_empty()) {
            self.text.push_str(text);
            return;
        }
        let title = if is_key { cleaned(text, true).into_owned() } else { String::new() };
        self.sections += 1;
        self.add_pieces(range, source, Shape::Gap, &title);
    }

    fn add_unit(&mut self, range: Range<usize>, source: u32, shape: Shape, title: &str) {
        let (start, title_start) = (self.text.len(), self.titles.len());
        let is_json = matches!(shape, Shape::Record | Shape::Member);
        self.text.push_str(&cleaned(self.sources[source as usize].0.slice(&range), is_json));
        self.titles.push_str(title);
        self.units.push(Unit { range, start, title_start, source, section: self.sections, shape });
    }

    fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }
}

/// The child at `index`, if it is too long for one unit or has definitions or headings of its own.
fn searched_by_parts<'d>(parent: &Node<'d>, index: usize) -> Option<Node<'d>> {
    let section = &parent.children().sections[index];
    let is_record = matches!(section.format.kind, Kind::Json | Kind::Jsonl)
        && section.lead == 0
        && parent.children().len() > 8;
    let is_long = section.range.len() > if is_record { MAX_RECORD } else { MAX_UNIT };
    let is_parsed = section
        .known
        .as_ref()
        .is_some_and(|known| known.children.as_ref().is_some_and(|children| !children.is_empty()));
    let may_have_names = is_parsed || matches!(section.format.kind, Kind::Markdown | Kind::Rst | Kind::Html);
    let child = (is_long || may_have_names).then(|| parent.child(index))?;
    let has_names = || {
        let level = child.children();
        let is_named = |section: &Section| {
            let known = section.known.as_ref();
            known.is_some_and(|known| {
                known.children.is_some()
                    || known.label.as_ref().is_some_and(|label| label.role == Role::Named)
            })
        };
        level.sections.iter().any(is_named)
            || (level.len() > 1
                && bare_label(&level.source.text, &level.sections[level.len() - 1]).role == Role::Named)
    };
    (is_long || has_names()).then_some(child)
}

/// Records come by the thousand, so theirs are looked at only when they rank high.
fn title(parent: &Node<'_>, level: &Level, index: usize) -> String {
    let section = &level.sections[index];
    let kind = section.format.kind;
    if section.lead > 0 {
        return cleaned(level.source.slice(&(section.outer_start()..section.range.start)), true).into_owned();
    }
    if kind != Kind::Code && !kind.is_prose() && kind != Kind::Diff {
        return String::new();
    }
    let label = bare_label(&level.source.text, section);
    match label.role {
        Role::Named => label.names.into_iter().find(|_| kind == Kind::Code).unwrap_or(label.title),
        Role::Lead if parent.depth() > 0 => parent.name().into(),
        _ => String::new(),
    }
}
