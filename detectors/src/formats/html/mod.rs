//! The headings and blocks of HTML. Scripts, styles and navigation get a line each.

mod headings;
mod reader;
mod sniff;
pub mod tokens;

use std::ops::Range;

use foldout_base::lines::head;

use crate::budget::Budget;
use crate::document::blocks::{EMBEDDED, enclosed};
use crate::document::headings::Headings;
use crate::document::sentences::Passage;
use crate::document::{DocumentNode, Syntax};
use crate::text::excerpt::excerpt;
use crate::text::partition::Partition;
use crate::{Hints, Kind, Label, Role, Section, count, detect};
use tokens::{Boilerplate, Token, passage_kind, tokens};

pub use sniff::{explains, sniff_fragment, sniff_page};

pub const EXAMPLE: &str =
    "<html><body><h1>Shelf</h1><p>It holds books.</p><h2>Order</h2><p>By title.</p></body></html>";

/// Boilerplate elements of one sort that follow each other are one section, up to this length.
const JOINED_BYTES: usize = 4 * EMBEDDED;
const SCRIPT_EXCERPT_BYTES: usize = 80;

/// What a reader sees of `html`, a block to a line, without its lists of links.
pub fn html_text(html: &str) -> String {
    let passages = tokens::passages(html).into_iter().filter(|passage| !passage.is_links());
    passages.map(|passage| passage.text).collect::<Vec<_>>().join("\n")
}

/// The blocks of `html` that have text, with that text. Together they cover all from the first on.
pub fn readable_blocks(html: &str) -> Vec<(Range<usize>, String)> {
    let mut starts = vec![0];
    let mut is_in_row = false;
    for token in tokens(html, &Budget::unlimited()) {
        match token {
            Token::Open { name, start, .. }
                if name == "tr" || (!is_in_row && passage_kind(&name).is_some()) =>
            {
                is_in_row = name == "tr";
                starts.push(start);
            }
            Token::Close { name } if name == "tr" || name == "table" => is_in_row = false,
            _ => {}
        }
    }
    starts.push(html.len());
    let mut blocks: Vec<(Range<usize>, String)> = Vec::new();
    for pair in starts.windows(2) {
        let passages = tokens::passages(html.get(pair[0]..pair[1]).unwrap_or_default());
        let texts: Vec<String> =
            passages.into_iter().map(|passage| passage.text).filter(|text| !text.is_empty()).collect();
        match blocks.last_mut() {
            _ if !texts.is_empty() => blocks.push((pair[0]..pair[1], texts.join(" "))),
            Some((last, _)) => last.end = pair[1],
            None => {}
        }
    }
    blocks
}

/// Where a block starts.
struct Cut {
    start: usize,
    /// How many lists and tables it is in.
    depth: usize,
    /// `None` for text.
    boilerplate: Option<Boilerplate>,
}

pub struct Html;

impl Syntax for Html {
    fn kind(&self) -> Kind {
        Kind::Html
    }

    fn headings(&self, source: &str, range: Range<usize>, budget: &Budget) -> Headings {
        headings::find(source, range, budget)
    }

    /// Cuts between the outermost blocks that hold text, so a list or table is opened only by its own split.
    fn blocks(&self, source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
        let mut cuts: Vec<Cut> = Vec::new();
        let mut wrappers = Wrappers::default();
        let mut depth = 0_usize;
        // The block that the next text will open.
        let mut pending = Some(Cut { start: 0, depth: 0, boilerplate: None });
        for token in tokens(source.get(range.clone()).unwrap_or_default(), budget) {
            let start = wrappers.start_of(&token);
            match token {
                Token::Open { name, .. } => {
                    if passage_kind(&name).is_some() && pending.is_none() {
                        pending = Some(Cut { start, depth, boilerplate: None });
                    }
                    depth += usize::from(holds_items(&name));
                }
                Token::Close { name } if holds_items(&name) => depth = depth.saturating_sub(1),
                Token::Text(text) if !text.trim().is_empty() => {
                    cuts.extend(pending.take());
                }
                Token::Boilerplate(Boilerplate::Graphic, element) if element.len() < EMBEDDED => {}
                Token::Boilerplate(boilerplate, element) => {
                    let joins_last = cuts.last().is_some_and(|last| {
                        last.boilerplate == Some(boilerplate) && element.end - last.start < JOINED_BYTES
                    });
                    if !joins_last {
                        cuts.push(Cut { start: element.start, depth, boilerplate: Some(boilerplate) });
                    }
                    pending = Some(Cut { start: element.end, depth, boilerplate: None });
                }
                _ => {}
            }
        }
        let outermost = cuts.iter().skip(1).map(|cut| cut.depth).min();
        let mut partition = Partition::new(range.clone());
        for (index, cut) in budget.watch(&cuts, |_| 0).enumerate() {
            if index == 0 || Some(cut.depth) == outermost {
                let format =
                    cut.boilerplate.map_or(DocumentNode::Blocks.format(Kind::Html), Boilerplate::format);
                partition.cut(range.start + cut.start, format);
            }
        }
        if cuts.is_empty() {
            partition.cut(range.start, DocumentNode::Blocks.format(Kind::Html));
        }
        partition.finish()
    }

    fn passages(&self, text: &str) -> Vec<Passage> {
        tokens::passages(text)
    }

    fn margin(&self, source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
        let mut parts = self.blocks(source, range, budget);
        parts.dedup_by(|next, last| {
            let joins = DocumentNode::of(next) == DocumentNode::Blocks
                && DocumentNode::of(last) == DocumentNode::Blocks;
            if joins {
                last.range.end = next.range.end;
            }
            joins
        });
        parts
    }

    /// Pages often carry their data in a script.
    fn split_own(&self, source: &str, section: &Section, _: &Budget) -> Vec<Section> {
        let content = script_content(section.text(source))
            .filter(|_| Boilerplate::of(section) == Some(Boilerplate::Script));
        let Some(content) = content.filter(|content| content.len() >= EMBEDDED) else {
            return Vec::new();
        };
        let content = section.range.start + content.start..section.range.start + content.end;
        let is_json = source[content.clone()].trim_start().starts_with(['{', '[']);
        let hints = Hints { file_name: (!is_json).then(|| ".js".to_owned()), mime: None };
        enclosed(section, content.clone(), detect(source, content, &hints))
    }

    fn label_own(&self, source: &str, section: &Section) -> Option<Label> {
        let text = section.text(source);
        let boilerplate = Boilerplate::of(section)?;
        let summary = match boilerplate {
            Boilerplate::Script => match text.matches("<script").count() {
                0 => String::new(),
                1 => excerpt(text.find("<script").map_or(text, |at| &text[at..]), SCRIPT_EXCERPT_BYTES),
                scripts => count(scripts, "script"),
            },
            Boilerplate::Navigation | Boilerplate::Footer => count(text.matches("<a ").count(), "link"),
            Boilerplate::Style => count(text.matches('{').count(), "rule"),
            Boilerplate::Graphic => String::new(),
        };
        Some(Label { role: Role::Boilerplate, ..Label::new(boilerplate.name(), summary) })
    }
}

/// Tracks runs of start tags, so that `<section><div><h2>` is cut before `<section>`.
#[derive(Default)]
struct Wrappers {
    start: Option<usize>,
}

impl Wrappers {
    /// Where the run that `token` belongs to starts.
    fn start_of(&mut self, token: &Token) -> usize {
        match token {
            Token::Open { start, .. } => return *self.start.get_or_insert(*start),
            Token::Text(text) if text.trim().is_empty() => {}
            _ => self.start = None,
        }
        0
    }
}

fn holds_items(name: &str) -> bool {
    matches!(name, "ul" | "ol" | "dl" | "table")
}

fn script_content(text: &str) -> Option<Range<usize>> {
    let open = head(text, EMBEDDED).find("<script")?;
    let start = open + text[open..].find('>')? + 1;
    Some(start..start + text[start..].find("</script")?)
}
