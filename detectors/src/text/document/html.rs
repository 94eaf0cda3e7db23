//! The headings and blocks of HTML. Scripts, styles and navigation get a line each.

use std::ops::Range;

use super::blocks::{EMBEDDED, enclosed};
use super::headings::{Heading, Headings};
use super::html_text::{self, Furniture, Token, block_voice, heading_level, tokens};
use super::{Parts, Syntax, part};
use crate::text::lines::{excerpt, head};
use crate::text::sentences::Passage;
use crate::text::tiles::{Clock, Tiles, format};
use crate::{Fallback, Hints, Kind, Label, Role, Section, count, detect};

const SCRIPT: &str = "script";
const STYLE: &str = "style";
const NAVIGATION: &str = "navigation";
const FOOTER: &str = "footer";
const GRAPHIC: &str = "graphic";

pub(in crate::text) struct Html;

impl Syntax for Html {
    fn kind(&self) -> Kind {
        Kind::Html
    }

    fn headings(&self, source: &str, range: Range<usize>, clock: &mut Clock) -> Result<Headings, Fallback> {
        let mut headings = Headings::default();
        let mut wrappers = Wrappers::default();
        for token in tokens(source.get(range.clone()).unwrap_or_default()) {
            clock.tick()?;
            let start = range.start + wrappers.start_of(&token);
            match token {
                Token::Open { name, .. } => {
                    let is_new = headings.list.last().is_none_or(|last| last.start < start);
                    if let Some(level) = heading_level(&name).filter(|_| is_new) {
                        headings.list.push(Heading { start, level });
                        headings.end = None;
                    }
                }
                Token::Text(text) if !text.trim().is_empty() => headings.end = None,
                Token::Furniture(furniture, element) if furniture != Furniture::Graphic => {
                    headings.end.get_or_insert(range.start + element.start);
                }
                _ => {}
            }
        }
        Ok(headings)
    }

    /// Cuts between the outermost blocks that hold text, so a list or table is opened only by its own split.
    fn blocks(&self, source: &str, range: Range<usize>, clock: &mut Clock) -> Parts {
        let mut cuts: Vec<(usize, usize, &'static str)> = Vec::new();
        let mut wrappers = Wrappers::default();
        let mut depth = 0_usize;
        // Where the block starts that the next text will be the first of, and how deep that is.
        let mut pending = Some((0, 0));
        for token in tokens(source.get(range.clone()).unwrap_or_default()) {
            clock.tick()?;
            let start = wrappers.start_of(&token);
            match token {
                Token::Open { name, .. } => {
                    if block_voice(&name).is_some() && pending.is_none() {
                        pending = Some((start, depth));
                    }
                    depth += usize::from(holds_items(&name));
                }
                Token::Close { name } if holds_items(&name) => depth = depth.saturating_sub(1),
                Token::Text(text) if !text.trim().is_empty() => {
                    cuts.extend(pending.take().map(|(start, depth)| (start, depth, part::BLOCKS)));
                }
                Token::Furniture(Furniture::Graphic, element) if element.len() < EMBEDDED => {}
                Token::Furniture(furniture, element) => {
                    let dialect = dialect_of(furniture);
                    let joins = |last: &(usize, usize, &str)| {
                        last.2 == dialect && element.end - last.0 < 4 * EMBEDDED
                    };
                    if !cuts.last().is_some_and(joins) {
                        cuts.push((element.start, depth, dialect));
                    }
                    pending = Some((element.end, depth));
                }
                _ => {}
            }
        }
        let outermost = cuts.iter().skip(1).map(|&(_, depth, _)| depth).min();
        let mut tiles = Tiles::new(range.clone());
        for (index, &(start, depth, dialect)) in cuts.iter().enumerate() {
            if index == 0 || Some(depth) == outermost {
                tiles.cut(range.start + start, format(Kind::Html, dialect));
            }
        }
        if cuts.is_empty() {
            tiles.cut(range.start, format(Kind::Html, part::BLOCKS));
        }
        Ok(tiles.finish())
    }

    fn passages(&self, text: &str) -> Vec<Passage> {
        html_text::passages(text)
    }

    fn margin(&self, source: &str, range: Range<usize>, clock: &mut Clock) -> Parts {
        let mut parts = self.blocks(source, range, clock)?;
        parts.dedup_by(|next, last| {
            let joins = next.format.dialect == part::BLOCKS && last.format.dialect == part::BLOCKS;
            last.range.end = if joins { next.range.end } else { last.range.end };
            joins
        });
        Ok(parts)
    }

    /// Pages often carry their data in a script.
    fn split_own(&self, source: &str, section: &Section, _: &mut Clock) -> Parts {
        let content = script_content(section.text(source)).filter(|_| section.format.dialect == SCRIPT);
        let Some(content) = content.filter(|content| content.len() >= EMBEDDED) else {
            return Ok(Vec::new());
        };
        let content = section.range.start + content.start..section.range.start + content.end;
        let is_json = source[content.clone()].trim_start().starts_with(['{', '[']);
        let hints = Hints { file_name: (!is_json).then(|| ".js".to_owned()), mime: None };
        Ok(enclosed(section, content.clone(), detect(source, content, &hints)))
    }

    fn label_own(&self, source: &str, section: &Section) -> Option<Label> {
        let text = section.text(source);
        let dialect = section.format.dialect.as_str();
        let summary = match dialect {
            SCRIPT => match text.matches("<script").count() {
                0 => String::new(),
                1 => excerpt(text.find("<script").map_or(text, |at| &text[at..]), 80),
                scripts => count(scripts, "script"),
            },
            NAVIGATION | FOOTER => count(text.matches("<a ").count(), "link"),
            STYLE => count(text.matches('{').count(), "rule"),
            GRAPHIC => String::new(),
            _ => return None,
        };
        Some(Label { role: Role::Boilerplate, ..Label::new(dialect, summary) })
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

fn dialect_of(furniture: Furniture) -> &'static str {
    match furniture {
        Furniture::Script => SCRIPT,
        Furniture::Style => STYLE,
        Furniture::Navigation => NAVIGATION,
        Furniture::Footer => FOOTER,
        Furniture::Graphic => GRAPHIC,
    }
}

fn script_content(text: &str) -> Option<Range<usize>> {
    let open = head(text, EMBEDDED).find("<script")?;
    let start = open + text[open..].find('>')? + 1;
    Some(start..start + text[start..].find("</script")?)
}
