//! The headings and blocks of Markdown.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::blocks::{EMBEDDED, MAX_DETECTIONS, enclosed};
use super::headings::{Heading, Headings};
use super::{Parts, SUMMARY_BYTES, Syntax, extract, markdown_text, part};
use crate::text::lines::{
    Fences, excerpt, filled_lines, first_line, head, head_lines, indent, leading_digits, lines, lines_of,
    list_item, starts_with_any, without_bom,
};
use crate::text::sentences::Passage;
use crate::text::tiles::{Clock, LARGE, Tiles, format};
use crate::text::tree;
use crate::{Fallback, Format, Hints, Kind, Label, Section, detect};

/// The parser takes five times its input in memory and cannot be stopped, so it gets this much at a time.
const WINDOW: usize = 128 * 1_024;

const LIST: &str = "list";
/// An item of a list so long that it stands for a section.
const ITEM: &str = "item";
const FRONT_MATTER: &str = "front-matter";

pub(in crate::text) struct Markdown;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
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
    shape: Shape,
}

impl Syntax for Markdown {
    fn kind(&self) -> Kind {
        Kind::Markdown
    }

    fn headings(&self, source: &str, range: Range<usize>, clock: &mut Clock) -> Result<Headings, Fallback> {
        let mut headings = Headings::default();
        let mut release_level = None;
        scan(source, range, clock, &mut |block| {
            let Shape::Heading(mut level) = block.shape else { return };
            // Changelogs give patch releases smaller headings, though they are no part of the release above.
            if is_release(&source[block.range.clone()]) && level <= 2 {
                level = *release_level.get_or_insert(level);
            }
            headings.list.push(Heading { start: block.range.start, level });
        })?;
        Ok(headings)
    }

    fn blocks(&self, source: &str, range: Range<usize>, clock: &mut Clock) -> Parts {
        let own = |dialect| format(Kind::Markdown, dialect);
        let mut tiles = Tiles::new(range.clone());
        let (mut done, mut tables) = (range.start, 0);
        if let Some(matter) = front_matter(source, range.clone()) {
            tiles.cut(range.start, own(FRONT_MATTER));
            done = matter.end;
        }
        // Link definitions are in no block.
        let cut_gap = |tiles: &mut Tiles, gap: Range<usize>| {
            if let Some(line) = lines(source, gap).find(|line| !line.is_blank()) {
                tiles.cut(line.start, own(part::BLOCK));
            }
        };
        scan(source, range.clone(), clock, &mut |Block { range, shape }| {
            cut_gap(&mut tiles, done..range.start);
            done = range.end;
            let follows_short_text = tiles.last().is_some_and(|last| {
                let is_text = last.format == own(part::BLOCK) || last.format == own(LIST);
                is_text && range.start.saturating_sub(last.range.start) < EMBEDDED
            });
            match shape {
                Shape::Fence if range.len() >= EMBEDDED => {
                    let (content, inner) = fenced(source, range.clone());
                    if !follows_short_text {
                        tiles.cut(range.start, own(part::DELIMITER));
                    }
                    tiles.cut(content.start, inner);
                    tiles.cut(content.end, own(part::DELIMITER));
                }
                Shape::Fence | Shape::Rule if follows_short_text => {}
                Shape::Table if tables < MAX_DETECTIONS => {
                    tables += 1;
                    tiles.cut(range.start, table(source, range));
                }
                Shape::List if range.len() > LARGE => {
                    tiles.cut(range.start, own(LIST));
                    for item in items(source, range) {
                        tiles.cut(item.range.start, own(ITEM));
                    }
                }
                Shape::List => tiles.cut(range.start, own(LIST)),
                _ => tiles.cut(range.start, own(part::BLOCK)),
            }
        })?;
        cut_gap(&mut tiles, done..range.end);
        Ok(tiles.finish())
    }

    fn passages(&self, text: &str) -> Vec<Passage> {
        markdown_text::passages(&text[front_matter(text, 0..text.len()).map_or(0, |matter| matter.end)..])
    }

    fn margin(&self, source: &str, range: Range<usize>, _: &mut Clock) -> Parts {
        let mut tiles = Tiles::new(range.clone());
        let mut rest = range.clone();
        if let Some(matter) = front_matter(source, range) {
            tiles.cut(rest.start, format(Kind::Markdown, FRONT_MATTER));
            rest.start = matter.end;
        }
        if let Some(line) = lines(source, rest).find(|line| !line.is_blank()) {
            tiles.cut(line.start, format(Kind::Markdown, part::BLOCKS));
        }
        Ok(tiles.finish())
    }

    fn split_own(&self, source: &str, section: &Section, _: &mut Clock) -> Parts {
        Ok(match (section.format.dialect.as_str(), front_matter(source, section.range.clone())) {
            (FRONT_MATTER, Some(matter)) => enclosed(section, matter.content, matter.kind.into()),
            (LIST | ITEM, _) => items(source, section.range.clone()),
            _ => Vec::new(),
        })
    }

    fn label_own(&self, source: &str, section: &Section) -> Option<Label> {
        if section.format.dialect == ITEM {
            let term = term(section.text(source))?;
            let summary = extract(source, section, SUMMARY_BYTES);
            let rest = summary.trim_start_matches('`').strip_prefix(term).unwrap_or(&summary);
            return Some(Label::new(term, rest.trim_start_matches(['`', ':', ' ', '-'])));
        }
        let matter =
            front_matter(source, section.range.clone()).filter(|_| section.format.dialect == FRONT_MATTER)?;
        let fields: Vec<&str> = filled_lines(&source[matter.content]).take(12).collect();
        Some(Label::new("front matter", excerpt(&fields.join("; "), SUMMARY_BYTES)))
    }
}

/// Visits the top-level blocks of `source[range]`, front matter aside.
fn scan(
    source: &str,
    range: Range<usize>,
    clock: &mut Clock,
    visit: &mut dyn FnMut(Block),
) -> Result<(), Fallback> {
    let text = without_bom(source.get(range.clone()).unwrap_or_default());
    let mut at = front_matter(source, range.clone()).map_or(range.end - text.len(), |matter| matter.end);
    while at < range.end {
        let window = head_lines(&source[at..range.end], WINDOW);
        let mut blocks = parse(window, at, clock)?;
        at += window.len();
        // The last block may go on beyond the window.
        if at < range.end
            && let Some(mut last) = blocks.pop()
        {
            if blocks.is_empty() {
                last.range.end = end_of_long_block(source, &last, at..range.end);
                at = last.range.end;
                blocks.push(last);
            } else {
                at = last.range.start;
            }
        }
        for block in blocks {
            match block.shape {
                Shape::Html => visit_html(source, block.range, visit),
                _ => visit(block),
            }
        }
    }
    Ok(())
}

fn parse(window: &str, offset: usize, clock: &mut Clock) -> Result<Vec<Block>, Fallback> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut depth = 0_usize;
    for (event, span) in Parser::new_ext(window, Options::ENABLE_TABLES).into_offset_iter() {
        let shape = match event {
            Event::Start(tag) => {
                clock.tick()?;
                depth += 1;
                if depth > 1 {
                    continue;
                }
                shape_of(&tag, window.get(span.clone()).unwrap_or_default())
            }
            Event::End(_) => {
                depth = depth.saturating_sub(1);
                continue;
            }
            Event::Rule if depth == 0 => Shape::Rule,
            _ => continue,
        };
        let start = offset + window.get(..span.start).unwrap_or_default().trim_end_matches([' ', '\t']).len();
        if blocks.last().is_none_or(|last| last.range.start < start) {
            blocks.push(Block { range: start..offset + span.end, shape });
        }
    }
    Ok(blocks)
}

fn shape_of(tag: &Tag, text: &str) -> Shape {
    match tag {
        // A paragraph that a row of dashes happens to follow is not meant as a heading.
        Tag::Heading { .. } if !text.starts_with('#') && (text.len() > 300 || text.lines().count() > 2) => {
            Shape::Text
        }
        Tag::Heading { level, .. } => Shape::Heading(*level as u8),
        Tag::CodeBlock(CodeBlockKind::Fenced(_)) => Shape::Fence,
        Tag::Table(_) => Shape::Table,
        Tag::List(_) => Shape::List,
        Tag::HtmlBlock => match text.trim_ascii_start().as_bytes() {
            [b'<', b'h', level @ b'1'..=b'6', b' ' | b'>', ..] => Shape::Heading(level - b'0'),
            _ if starts_with_any(text.trim_ascii_start(), &["<!--", "<pre", "<script", "<style"]) => {
                Shape::Text
            }
            _ => Shape::Html,
        },
        _ => Shape::Text,
    }
}

/// Where a block that fills a whole window ends. `rest` is what follows the window.
fn end_of_long_block(source: &str, block: &Block, rest: Range<usize>) -> usize {
    let mut lines = lines(source, block.range.start..rest.end);
    if block.shape == Shape::Fence {
        let mut fences = Fences::default();
        let closing = lines.find(|line| !fences.covers(line.text) || !fences.is_open());
        return closing.map_or(rest.end, |line| line.end);
    }
    let interrupts = |text: &str| atx_level(text).is_some() || text.starts_with("```");
    let ends = |text: &str| match block.shape {
        Shape::List => indent(text) == 0 && !text.is_empty() && list_item(text).is_none(),
        _ => text.trim_ascii().is_empty() || interrupts(text),
    };
    lines.find(|line| line.start >= rest.start && ends(line.text)).map_or(rest.end, |line| line.start)
}

/// Strictly, a tag hides all up to the next blank line. But servers wrap whole pages in tags, with none.
fn visit_html(source: &str, range: Range<usize>, visit: &mut dyn FnMut(Block)) {
    let mut fences = Fences::default();
    let mut start = range.start;
    for line in lines(source, range.clone()).filter(|line| !fences.covers(line.text)) {
        let Some(level) = atx_level(line.text) else { continue };
        if start < line.start {
            visit(Block { range: start..line.start, shape: Shape::Text });
        }
        visit(Block { range: line.start..line.end, shape: Shape::Heading(level) });
        start = line.end;
    }
    if start < range.end {
        visit(Block { range: start..range.end, shape: Shape::Text });
    }
}

/// The level of a `## Heading` line.
pub(in crate::text) fn atx_level(line: &str) -> Option<u8> {
    let level = line.bytes().take(7).take_while(|&byte| byte == b'#').count();
    let is_heading = (1..=6).contains(&level) && line[level..].starts_with([' ', '\t']);
    is_heading.then_some(level as u8)
}

/// Whether a heading starts with a version such as `1.2.3`.
fn is_release(heading: &str) -> bool {
    let mut numbers = head(heading, 40).trim_start_matches(['#', ' ', '[', 'v']).splitn(3, '.');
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
    if found.kind == Kind::Csv { found } else { format(Kind::Markdown, part::BLOCK) }
}

/// The items of a list, or an item's own text and the items under it.
fn items(source: &str, range: Range<usize>) -> Vec<Section> {
    let starts = || {
        let mut fences = Fences::default();
        let outside = lines(source, range.clone()).filter(move |line| !fences.covers(line.text));
        outside.filter(|line| list_item(line.text).is_some()).skip(1)
    };
    let outermost = starts().map(|line| indent(line.text)).min();
    let mut tiles = Tiles::new(range.clone());
    tiles.cut(range.start, format(Kind::Markdown, LIST));
    for line in starts().filter(|line| Some(indent(line.text)) == outermost) {
        tiles.cut(line.start, format(Kind::Markdown, LIST));
    }
    tiles.several()
}

/// The code or bold words that an item starts with: the option or the like that it defines.
fn term(item: &str) -> Option<&str> {
    let text = list_item(first_line(item))?.trim_start();
    let mark = ["`", "**"].into_iter().find(|mark| text.starts_with(mark))?;
    let (term, _) = text[mark.len()..].split_once(mark)?;
    Some(term.trim_matches(['`', ':'])).filter(|term| (1..=60).contains(&term.len()))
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
    let mut lines = lines(source, range).take(500);
    let open = lines.find(|line| !line.is_blank()).filter(|line| line.text.trim_end() == mark)?;
    lines.next().filter(|line| line.text.contains(separator))?;
    let close = lines.find(|line| line.text.trim_end() == mark)?;
    Some(FrontMatter { content: open.end..close.start, kind, end: close.end })
}
