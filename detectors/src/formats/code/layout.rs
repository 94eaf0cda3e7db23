//! Turns items into sections that cover the text: comments go with what they lead into, closing
//! brackets with what they close, and the statements between definitions become blocks.

use std::ops::Range;

use indexmap::IndexSet;

use super::bare_code::BareCode;
use super::dialect::Dialect;
use super::flaws::Flaws;
use super::item::{self, Definition, GROUP, Item, ItemKind};
use super::languages::Language;
use super::{blocks, describe, wording};
use crate::{Label, Role, Section, clip};

/// A block is about what an agent will read for one fact.
const BLOCK_BYTES: Range<usize> = 1_200..3_500;
/// This many one-line values in a row are listed as one.
const GROUP_SIZE: usize = 4;
/// What is left of a line goes with the definition on it, unless it is longer than this.
const TAIL_BYTES: usize = 200;
/// A licence is among this many first comments or imports.
const LICENCE_RUNS: usize = 3;
/// How much is shown of the comment above a group, and of the imported modules.
const GROUP_DOC_BYTES: usize = 60;
const IMPORTS_BYTES: usize = 120;

/// `code` is that of `bare`, perhaps with some of it blanked out.
pub fn sections(
    bare: &BareCode,
    code: &str,
    language: &Language,
    mut items: Vec<Item>,
    flaws: &Flaws,
) -> Vec<Section> {
    let layout = SectionBuilder { bare, language, code, flaws };
    layout.mark_licence(&mut items);
    let pieces = layout.pieces(0..layout.code.len(), items);
    match &pieces[..] {
        [Piece { content: Content::Statements, range, .. }] if range.len() <= BLOCK_BYTES.end => Vec::new(),
        _ => layout.render(layout.group_values(pieces), false),
    }
}

struct SectionBuilder<'a> {
    bare: &'a BareCode<'a>,
    language: &'a Language,
    code: &'a str,
    flaws: &'a Flaws,
}

/// What will become a section. Each ends where the next starts.
struct Piece {
    range: Range<usize>,
    /// The comment that leads into it.
    comment: Range<usize>,
    content: Content,
}

enum Content {
    Statements,
    Licence,
    Imports(Vec<Range<usize>>),
    Definition { own: Range<usize>, definition: Box<Definition> },
    Group(Vec<Piece>),
}

impl SectionBuilder<'_> {
    fn mark_licence(&self, items: &mut Vec<Item>) {
        let is_comment = |item: &Item| matches!(item.kind, ItemKind::Comment);
        let is_one_comment = |a: &Item, b: &Item| {
            let is_block = self.code[a.range.clone()].starts_with("/*");
            is_comment(a)
                && is_comment(b)
                && !is_block
                && self.newlines(a.range.end..b.range.start) <= Some(1)
        };
        let mut first = 0;
        for run in items.chunk_by(is_one_comment).take(LICENCE_RUNS).take_while(|run| !run[0].is_definition())
        {
            let indices = first..first + run.len();
            let range = run[0].range.start..run[run.len() - 1].range.end;
            if is_comment(&run[0]) && wording::is_licence(&self.code[range.clone()]) {
                items.splice(indices, [Item { range, kind: ItemKind::Licence }]);
                return;
            }
            first = indices.end;
        }
    }

    /// Covers `range` with pieces.
    fn pieces(&self, range: Range<usize>, items: Vec<Item>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut lead_ins = Vec::new();
        let mut done = range.start;
        for item in
            items.into_iter().filter(|item| item.range.start >= range.start && item.range.end <= range.end)
        {
            let own = item.range.clone();
            let content = match item.kind {
                _ if own.start < done => continue,
                ItemKind::Comment | ItemKind::Attribute => {
                    lead_ins.push(item);
                    continue;
                }
                ItemKind::Licence => Content::Licence,
                ItemKind::Import => Content::Imports(vec![own.clone()]),
                ItemKind::Definition(definition) => Content::Definition { own: own.clone(), definition },
            };
            let (start, comment) = self.lead_in(done, own.start, &lead_ins);
            let start = self.fill(&mut pieces, done..start, true);
            match (pieces.last_mut(), content) {
                (Some(Piece { content: Content::Imports(all), range, .. }), Content::Imports(more)) => {
                    all.extend(more);
                    range.end = own.end;
                }
                (_, content) => pieces.push(Piece { range: start..own.end, comment, content }),
            }
            done = own.end;
            lead_ins.clear();
        }
        self.fill(&mut pieces, done..range.end, false);
        pieces
    }

    /// Where the item at `at` starts once its comments and attributes are counted, and its comment.
    fn lead_in(&self, floor: usize, at: usize, lead_ins: &[Item]) -> (usize, Range<usize>) {
        let after = |index: usize| index.checked_sub(1).map_or(floor, |before| lead_ins[before].range.end);
        let mut start = item::statement_start(self.code, after(lead_ins.len()), at);
        let mut comment = at..at;
        for (index, item) in lead_ins.iter().enumerate().rev() {
            let from = item::statement_start(self.code, after(index), item.range.start);
            let is_comment = matches!(item.kind, ItemKind::Comment);
            let starts_line = from == 0 || self.code.as_bytes()[from - 1] == b'\n';
            let text = &self.code[item.range.clone()];
            let is_banner =
                || from == 0 || ["---", "===", "MARK:", "//!"].iter().any(|mark| text.contains(mark));
            let belongs = match self.newlines(item.range.end..start) {
                Some(0) => true,
                Some(1) => starts_line || !is_comment,
                Some(2) => starts_line && comment.is_empty() && !is_banner(),
                _ => false,
            };
            if !belongs {
                break;
            }
            start = from;
            if is_comment {
                comment = item.range.start..if comment.is_empty() { item.range.end } else { comment.end };
            }
        }
        (start, comment)
    }

    /// How many lines end in `range`, if there is nothing else in it.
    fn newlines(&self, range: Range<usize>) -> Option<usize> {
        let text = self.code.get(range)?;
        text.trim_start().is_empty().then(|| text.matches('\n').count())
    }

    /// Shares out the text between two items, and says where the second starts.
    fn fill(&self, pieces: &mut Vec<Piece>, gap: Range<usize>, has_next: bool) -> usize {
        let Range { mut start, mut end } = gap;
        if let Some(previous) = pieces.last_mut() {
            for (index, line) in self.code[start..end].split_inclusive('\n').enumerate() {
                let is_tail = index == 0 && line.len() <= TAIL_BYTES && (line.ends_with('\n') || !has_next);
                if !is_tail && !blocks::is_closer(line) {
                    break;
                }
                start += line.len();
            }
            previous.range.end = start;
        }
        if has_next {
            let lines = self.code[start..end].split_inclusive('\n').rev();
            let is_inline = |line: &str| !line.ends_with('\n') && line.len() <= TAIL_BYTES;
            end -= lines
                .take_while(|line| is_inline(line) || blocks::is_opener(line))
                .map(str::len)
                .sum::<usize>();
        }
        if start < end {
            pieces.push(Piece { range: start..end, comment: start..start, content: Content::Statements });
        }
        end
    }

    /// Gathers runs of constants, so that they do not crowd the functions out of an outline.
    fn group_values(&self, pieces: Vec<Piece>) -> Vec<Piece> {
        let is_short_value = |piece: &Piece| match &piece.content {
            Content::Definition { own, definition } => {
                item::is_value(definition.noun)
                    && own.len() <= TAIL_BYTES
                    && definition.members.iter().all(Item::is_lead_in)
            }
            _ => false,
        };
        let mut grouped = Vec::new();
        let mut pieces = pieces.into_iter().peekable();
        while let Some(first) = pieces.next() {
            let mut run = vec![first];
            if is_short_value(&run[0]) {
                // A long comment starts a new topic.
                let continues = |piece: &Piece| match piece.content {
                    Content::Statements => piece.range.len() <= TAIL_BYTES / 2,
                    _ => is_short_value(piece) && piece.comment.len() <= TAIL_BYTES / 2,
                };
                run.extend(std::iter::from_fn(|| pieces.next_if(continues)));
            }
            if run.iter().filter(|piece| is_short_value(piece)).count() < GROUP_SIZE {
                grouped.extend(run);
            } else {
                let range = run[0].range.start..run[run.len() - 1].range.end;
                let comment = run[0].comment.clone();
                grouped.push(Piece { range, comment, content: Content::Group(run) });
            }
        }
        grouped
    }

    fn render(&self, pieces: Vec<Piece>, in_class: bool) -> Vec<Section> {
        let mut sections = Vec::with_capacity(pieces.len());
        let whole = pieces.first().zip(pieces.last()).map(|(first, last)| first.range.start..last.range.end);
        let is_doubtful = whole.is_some_and(|whole| self.flaws.spoil(&whole));
        for Piece { range, comment, content } in pieces {
            let comment = wording::doc_line(&self.code[comment]);
            match content {
                Content::Statements => sections.extend(self.blocks(range)),
                Content::Licence => sections.extend(self.boilerplate(range, "licence header", "")),
                Content::Imports(imports) => {
                    let modules =
                        imports.into_iter().flat_map(|import| wording::imported(&self.code[import]));
                    let modules = Vec::from_iter(modules.collect::<IndexSet<_>>()).join(", ");
                    sections.extend(self.boilerplate(range, "imports", &modules));
                }
                Content::Group(members) => {
                    sections.extend(self.group(range, comment, self.render(members, false)))
                }
                Content::Definition { own, mut definition } => {
                    definition.doc = definition.doc.or(comment);
                    if in_class {
                        definition.noun = member_noun(definition.noun);
                    }
                    sections.extend(self.definition(range, own, *definition));
                }
            }
        }
        for section in sections.iter_mut().filter(|_| is_doubtful) {
            let dialect = Dialect::of(&section.format);
            section.format = Dialect { is_doubtful: dialect.noun.is_some(), ..dialect }.format();
        }
        sections
    }

    fn definition(&self, range: Range<usize>, own: Range<usize>, definition: Definition) -> Option<Section> {
        let Definition { noun, names, title, doc, head_end, members } = definition;
        let children = if members.iter().any(Item::is_definition) || range.len() > BLOCK_BYTES.end {
            self.members(range.clone(), own.start, head_end, noun, &title, members)
        } else {
            Vec::new()
        };
        if noun == GROUP && !children.is_empty() {
            return self.group(range, doc, children);
        }
        let summary = match (doc, describe::members(&children)) {
            (Some(doc), Some(members)) => format!("{doc} ({members})"),
            (doc, members) => doc.or(members).unwrap_or_default(),
        };
        let role = if names.is_empty() { Role::Content } else { Role::Named };
        self.section(range, Some(noun), Label { names, role, ..Label::new(title, summary) }, children)
    }

    /// The children of a definition: its head, then its members and the statements between them.
    fn members(
        &self,
        range: Range<usize>,
        own_start: usize,
        head_end: usize,
        noun: &str,
        title: &str,
        members: Vec<Item>,
    ) -> Vec<Section> {
        let first_member =
            members.iter().find(|item| !item.is_lead_in()).map_or(range.end, |item| item.range.start);
        let head_end = head_end.min(first_member).max(own_start);
        let tail = &self.code[head_end..first_member.max(head_end)];
        let mut body_start = head_end + tail.find('\n').filter(|at| *at <= TAIL_BYTES).map_or(0, |at| at + 1);
        let mut pieces = self.pieces(body_start..range.end, members);
        if let Some(Piece { content: Content::Statements, range: first, .. }) = pieces.first()
            && first.len() <= BLOCK_BYTES.start
        {
            body_start = first.end;
            pieces.remove(0);
        }
        if pieces.is_empty() {
            return self.parts(range);
        }
        let head = range.start..body_start;
        let label = Label { role: Role::Lead, ..Label::new(title, "") };
        let lead = self.section(head.clone(), None, label, self.parts(head));
        let in_class = matches!(noun, "class" | "interface" | "impl" | "trait");
        lead.into_iter().chain(self.render(pieces, in_class)).collect()
    }

    fn group(&self, range: Range<usize>, doc: Option<String>, members: Vec<Section>) -> Option<Section> {
        let title = describe::count_by_noun(&members).unwrap_or_else(|| "values".to_owned());
        let names = describe::span(&members);
        let summary =
            doc.map_or_else(|| names.clone(), |doc| format!("{} ({names})", clip(&doc, GROUP_DOC_BYTES)));
        self.section(range, Some(GROUP), Label::new(title, summary), members)
    }

    fn boilerplate(&self, range: Range<usize>, title: &str, summary: &str) -> Option<Section> {
        let label = Label { role: Role::Boilerplate, ..Label::new(title, clip(summary, IMPORTS_BYTES)) };
        self.section(range.clone(), None, label, self.parts(range))
    }

    /// The blocks of `range`, if it is too long to be one.
    fn parts(&self, range: Range<usize>) -> Vec<Section> {
        if range.len() > BLOCK_BYTES.end { self.blocks(range) } else { Vec::new() }
    }

    fn blocks(&self, range: Range<usize>) -> Vec<Section> {
        let block = |range: Range<usize>| {
            let label = Label::new(wording::first_line(&self.code[range.clone()]), "");
            self.section(range, None, label, Vec::new())
        };
        blocks::cut(self.code, range, BLOCK_BYTES).filter_map(block).collect()
    }

    fn section(
        &self,
        range: Range<usize>,
        noun: Option<&str>,
        label: Label,
        children: Vec<Section>,
    ) -> Option<Section> {
        let section = Section::new(
            self.bare.source_range(range)?,
            Dialect { noun, ..Dialect::plain(self.language.name) }.format(),
        );
        Some(section.with_label(label).with_children(children))
    }
}

fn member_noun(noun: &'static str) -> &'static str {
    match noun {
        "function" => "method",
        "variable" => "field",
        other => other,
    }
}
