//! The headings and blocks of Markdown.

mod passages;
mod sniff;

use std::ops::Range;

use foldout_base::lines::{head, head_lines, lines, lines_of, non_blank_lines, without_bom};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::tree;
use crate::budget::Budget;
use crate::dialect::dialects;
use crate::document::blocks::{EMBEDDED, MAX_DETECTIONS, enclosed};
use crate::document::candidates::Candidates;
use crate::document::headings::Headings;
use crate::document::sentences::Passage;
use crate::document::{DocumentNode, SUMMARY_BYTES, Syntax, extract};
use crate::text::excerpt::excerpt;
use crate::text::fences::Fences;
use crate::text::lines::{first_line, indent, leading_digits, list_item, starts_with_any};
use crate::text::partition::{LARGE, Partition};
use crate::{Format, Hints, Kind, Label, Section, detect};

pub use sniff::{Markup, explains, guess, sniff};

pub const EXAMPLE: &str = "# Shelf\n\nIt holds **books**.\n\n## Order\n\nBy title.\n";

/// The parser takes five times its input in memory and cannot be stopped, so it gets this much at a time.
const WINDOW: usize = 128 * 1_024;

/// Underlined text of more than this is a paragraph.
const MAX_UNDERLINED_BYTES: usize = 300;
const MAX_LEVEL: usize = 6;
/// Enough of a heading to see a version in it.
const VERSION_BYTES: usize = 40;
const MAX_TERM_BYTES: usize = 60;
const MAX_FRONT_MATTER_LINES: usize = 500;
const SHOWN_FRONT_MATTER_LINES: usize = 12;

dialects! {
    /// The sections that only Markdown has.
    enum MarkdownNode {
        List = "list",
        /// An item of a list so long that it stands for a section.
        Item = "item",
        FrontMatter = "front-matter",
    }
}

pub struct Markdown;

#[derive(Clone, Copy, PartialEq, Eq)]
enum BlockType {
    Heading(u8),
    Fence,
    Table,
    List,
    Html,
    Rule,
    Text,
}

struct Block {
    range: Range<usize>,
    block_type: BlockType,
}

impl Syntax for Markdown {
    fn kind(&self) -> Kind {
        Kind::Markdown
    }

    fn headings(&self, source: &str, range: Range<usize>, budget: &Budget) -> Headings {
        let mut candidates = Candidates::default();
        let mut release_level = None;
        scan(source, range, budget, &mut |block| {
            let BlockType::Heading(mut level) = block.block_type else { return };
            // Changelogs give patch releases smaller headings, though they are no part of the release above.
            if is_release(&source[block.range.clone()]) && level <= 2 {
                level = *release_level.get_or_insert(level);
            }
            candidates.add_range(source, block.range.clone(), level, &source[block.range]);
        });
        Headings { list: candidates.sift(), end: None }
    }

    fn blocks(&self, source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
        let mut partition = Partition::new(range.clone());
        let mut done = range.start;
        let mut tables = 0;
        if let Some(matter) = front_matter(source, range.clone()) {
            partition.cut(range.start, MarkdownNode::FrontMatter.format(Kind::Markdown));
            done = matter.end;
        }
        scan(source, range.clone(), budget, &mut |Block { range, block_type }| {
            cut_gap(&mut partition, source, done..range.start, budget);
            done = range.end;
            let follows_short_text = partition.last().is_some_and(|last| {
                let is_text = last.format == DocumentNode::Block.format(Kind::Markdown)
                    || last.format == MarkdownNode::List.format(Kind::Markdown);
                is_text && range.start.saturating_sub(last.range.start) < EMBEDDED
            });
            match block_type {
                BlockType::Fence if range.len() >= EMBEDDED => {
                    let (content, inner) = fenced(source, range.clone());
                    if !follows_short_text {
                        partition.cut(range.start, DocumentNode::Delimiter.format(Kind::Markdown));
                    }
                    partition.cut(content.start, inner);
                    partition.cut(content.end, DocumentNode::Delimiter.format(Kind::Markdown));
                }
                BlockType::Fence | BlockType::Rule if follows_short_text => {}
                BlockType::Table if tables < MAX_DETECTIONS => {
                    tables += 1;
                    partition.cut(range.start, table(source, range));
                }
                BlockType::List if range.len() > LARGE => {
                    partition.cut(range.start, MarkdownNode::List.format(Kind::Markdown));
                    for item in items(source, range, budget) {
                        partition.cut(item.range.start, MarkdownNode::Item.format(Kind::Markdown));
                    }
                }
                BlockType::List => partition.cut(range.start, MarkdownNode::List.format(Kind::Markdown)),
                _ => partition.cut(range.start, DocumentNode::Block.format(Kind::Markdown)),
            }
        });
        cut_gap(&mut partition, source, done..range.end, budget);
        partition.finish()
    }

    fn passages(&self, text: &str) -> Vec<Passage> {
        passages::passages(&text[front_matter(text, 0..text.len()).map_or(0, |matter| matter.end)..])
    }

    fn margin(&self, source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
        let mut partition = Partition::new(range.clone());
        let mut rest = range.clone();
        if let Some(matter) = front_matter(source, range) {
            partition.cut(rest.start, MarkdownNode::FrontMatter.format(Kind::Markdown));
            rest.start = matter.end;
        }
        if let Some(line) = budget.lines(source, rest).find(|line| !line.is_blank()) {
            partition.cut(line.start, DocumentNode::Blocks.format(Kind::Markdown));
        }
        partition.finish()
    }

    fn split_own(&self, source: &str, section: &Section, budget: &Budget) -> Vec<Section> {
        match (MarkdownNode::of(section), front_matter(source, section.range.clone())) {
            (MarkdownNode::FrontMatter, Some(matter)) => {
                enclosed(section, matter.content, matter.kind.into())
            }
            (MarkdownNode::List | MarkdownNode::Item, _) => items(source, section.range.clone(), budget),
            _ => Vec::new(),
        }
    }

    fn label_own(&self, source: &str, section: &Section) -> Option<Label> {
        if MarkdownNode::of(section) == MarkdownNode::Item {
            let term = term(section.text(source))?;
            let summary = extract(self, source, section, SUMMARY_BYTES);
            let rest = summary.trim_start_matches('`').strip_prefix(term).unwrap_or(&summary);
            return Some(Label::new(term, rest.trim_start_matches(['`', ':', ' ', '-'])));
        }
        let matter = front_matter(source, section.range.clone())
            .filter(|_| MarkdownNode::of(section) == MarkdownNode::FrontMatter)?;
        let fields: Vec<&str> =
            non_blank_lines(&source[matter.content]).take(SHOWN_FRONT_MATTER_LINES).collect();
        Some(Label::new("front matter", excerpt(&fields.join("; "), SUMMARY_BYTES)))
    }
}

/// Starts a block for any text between two blocks: link definitions are in none.
fn cut_gap(partition: &mut Partition, source: &str, gap: Range<usize>, budget: &Budget) {
    if let Some(line) = budget.lines(source, gap).find(|line| !line.is_blank()) {
        partition.cut(line.start, DocumentNode::Block.format(Kind::Markdown));
    }
}

/// Visits the top-level blocks of `source[range]`, front matter aside.
fn scan(source: &str, range: Range<usize>, budget: &Budget, visit: &mut dyn FnMut(Block)) {
    let text = without_bom(source.get(range.clone()).unwrap_or_default());
    let mut at = front_matter(source, range.clone()).map_or(range.end - text.len(), |matter| matter.end);
    while at < range.end {
        let window = head_lines(&source[at..range.end], WINDOW);
        if budget.spend(window.len()).is_err() {
            return;
        }
        let mut blocks = parse(window, at);
        at += window.len();
        // The last block may go on beyond the window.
        if at < range.end
            && let Some(mut last) = blocks.pop()
        {
            if blocks.is_empty() {
                last.range.end = end_of_long_block(source, &last, at..range.end, budget);
                at = last.range.end;
                blocks.push(last);
            } else {
                at = last.range.start;
            }
        }
        for block in budget.watch(blocks, |block| block.range.len()) {
            match block.block_type {
                BlockType::Html => visit_html(source, block.range, budget, visit),
                _ => visit(block),
            }
        }
    }
}

fn parse(window: &str, offset: usize) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut depth = 0_usize;
    for (event, span) in Parser::new_ext(window, Options::ENABLE_TABLES).into_offset_iter() {
        let block_type = match event {
            Event::Start(tag) => {
                depth += 1;
                if depth > 1 {
                    continue;
                }
                type_of(&tag, window.get(span.clone()).unwrap_or_default())
            }
            Event::End(_) => {
                depth = depth.saturating_sub(1);
                continue;
            }
            Event::Rule if depth == 0 => BlockType::Rule,
            _ => continue,
        };
        let start = offset + window.get(..span.start).unwrap_or_default().trim_end_matches([' ', '\t']).len();
        if blocks.last().is_none_or(|last| last.range.start < start) {
            blocks.push(Block { range: start..offset + span.end, block_type });
        }
    }
    blocks
}

fn type_of(tag: &Tag, text: &str) -> BlockType {
    match tag {
        // A paragraph that a row of dashes happens to follow is not meant as a heading.
        Tag::Heading { .. }
            if !text.starts_with('#') && (text.len() > MAX_UNDERLINED_BYTES || text.lines().count() > 2) =>
        {
            BlockType::Text
        }
        Tag::Heading { level, .. } => BlockType::Heading(*level as u8),
        Tag::CodeBlock(CodeBlockKind::Fenced(_)) => BlockType::Fence,
        Tag::Table(_) => BlockType::Table,
        Tag::List(_) => BlockType::List,
        Tag::HtmlBlock => match text.trim_ascii_start().as_bytes() {
            [b'<', b'h', level @ b'1'..=b'6', b' ' | b'>', ..] => BlockType::Heading(level - b'0'),
            _ if starts_with_any(text.trim_ascii_start(), &["<!--", "<pre", "<script", "<style"]) => {
                BlockType::Text
            }
            _ => BlockType::Html,
        },
        _ => BlockType::Text,
    }
}

/// Where a block that fills a whole window ends. `rest` is what follows the window.
fn end_of_long_block(source: &str, block: &Block, rest: Range<usize>, budget: &Budget) -> usize {
    let mut lines = budget.lines(source, block.range.start..rest.end);
    if block.block_type == BlockType::Fence {
        let mut fences = Fences::default();
        let closing = lines.find(|line| !fences.covers(line.text) || !fences.is_open());
        return closing.map_or(rest.end, |line| line.end);
    }
    let interrupts = |text: &str| atx_level(text).is_some() || text.starts_with("```");
    let ends = |text: &str| match block.block_type {
        BlockType::List => indent(text) == 0 && !text.is_empty() && list_item(text).is_none(),
        _ => text.trim_ascii().is_empty() || interrupts(text),
    };
    lines.find(|line| line.start >= rest.start && ends(line.text)).map_or(rest.end, |line| line.start)
}

/// Strictly, a tag hides all up to the next blank line. But servers wrap whole pages in tags, with none.
fn visit_html(source: &str, range: Range<usize>, budget: &Budget, visit: &mut dyn FnMut(Block)) {
    let mut fences = Fences::default();
    let mut start = range.start;
    for line in budget.lines(source, range.clone()).filter(|line| !fences.covers(line.text)) {
        let Some(level) = atx_level(line.text) else { continue };
        if start < line.start {
            visit(Block { range: start..line.start, block_type: BlockType::Text });
        }
        visit(Block { range: line.start..line.end, block_type: BlockType::Heading(level) });
        start = line.end;
    }
    if start < range.end {
        visit(Block { range: start..range.end, block_type: BlockType::Text });
    }
}

/// The level of a `## Heading` line.
pub fn atx_level(line: &str) -> Option<u8> {
    let level = line.bytes().take(MAX_LEVEL + 1).take_while(|&byte| byte == b'#').count();
    let is_heading = (1..=MAX_LEVEL).contains(&level) && line[level..].starts_with([' ', '\t']);
    is_heading.then_some(level as u8)
}

/// Whether a heading starts with a version such as `1.2.3`.
fn is_release(heading: &str) -> bool {
    let mut numbers = head(heading, VERSION_BYTES).trim_start_matches(['#', ' ', '[', 'v']).splitn(3, '.');
    let is_number = |text: &str| !text.is_empty() && leading_digits(text) == text.len();
    numbers.by_ref().take(2).all(is_number) && numbers.next().is_some_and(|patch| leading_digits(patch) > 0)
}

/// Where the content of a fenced block is, and its format.
fn fenced(source: &str, range: Range<usize>) -> (Range<usize>, Format) {
    let text = &source[range.clone()];
    let start = range.start + lines_of(text).next().map_or(0, |line| line.end);
    let last_line = text.trim_ascii_end().rfind('\n').map_or(0, |at| at + 1);
    let is_closed = last_line > 0 && starts_with_any(text[last_line..].trim_ascii_start(), &["```", "~~~"]);
    let content = start..if is_closed { range.start + last_line } else { range.end };

    let info = first_line(text).trim_start_matches([' ', '`', '~']).split([' ', ',', '{']).next();
    let hints =
        Hints { file_name: info.filter(|info| !info.is_empty()).map(|info| format!(".{info}")), mime: None };
    // Browser snapshots are fenced as YAML, which they barely are.
    let tree = tree::sniff(source.get(content.clone()).unwrap_or_default());
    let format = tree.unwrap_or_else(|| detect(source, content.clone(), &hints));
    (content, format)
}

fn table(source: &str, range: Range<usize>) -> Format {
    let found = detect(source, range, &Hints::default());
    if found.kind == Kind::Csv { found } else { DocumentNode::Block.format(Kind::Markdown) }
}

/// The items of a list, or an item's own text and the items under it.
fn items(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let starts = || {
        let mut fences = Fences::default();
        let outside = budget.lines(source, range.clone()).filter(move |line| !fences.covers(line.text));
        outside.filter(|line| list_item(line.text).is_some()).skip(1)
    };
    let outermost = starts().map(|line| indent(line.text)).min();
    let mut partition = Partition::new(range.clone());
    partition.cut(range.start, MarkdownNode::List.format(Kind::Markdown));
    for line in starts().filter(|line| Some(indent(line.text)) == outermost) {
        partition.cut(line.start, MarkdownNode::List.format(Kind::Markdown));
    }
    partition.finish_if_several()
}

/// The code or bold words that an item starts with: the option or the like that it defines.
fn term(item: &str) -> Option<&str> {
    let text = list_item(first_line(item))?.trim_start();
    let mark = ["`", "**"].into_iter().find(|mark| text.starts_with(mark))?;
    let (term, _) = text[mark.len()..].split_once(mark)?;
    Some(term.trim_matches(['`', ':'])).filter(|term| (1..=MAX_TERM_BYTES).contains(&term.len()))
}

struct FrontMatter {
    content: Range<usize>,
    kind: Kind,
    end: usize,
}

fn front_matter(source: &str, range: Range<usize>) -> Option<FrontMatter> {
    let (mark, kind, separator) = match without_bom(source.get(range.clone())?).trim_ascii_start().get(..3)? {
        "---" => ("---", Kind::Yaml, ':'),
        "+++" => ("+++", Kind::Toml, '='),
        _ => return None,
    };
    let mut lines = lines(source, range).take(MAX_FRONT_MATTER_LINES);
    let open = lines.find(|line| !line.is_blank()).filter(|line| line.text.trim_end() == mark)?;
    lines.next().filter(|line| line.text.contains(separator))?;
    let close = lines.find(|line| line.text.trim_end() == mark)?;
    Some(FrontMatter { content: open.end..close.start, kind, end: close.end })
}
