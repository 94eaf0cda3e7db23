//! Finds the headings of plain text: by their markup, by their numbers, or by the layout around them.

use std::ops::Range;

use foldhash::HashMap;
use foldout_base::lines::Line;

use super::looks::{APPENDIX, HeadingMatch, HeadingStyle, heading_at, is_at_page_edge};
use super::markup::Language;
use super::numbered::has_body;
use super::sequence;
use crate::Kind;
use crate::budget::Budget;
use crate::document::candidates::{Candidates, MAJOR_LEVEL};
use crate::document::headings::Heading;
use crate::text::lines::indent;

/// Markup counts unless the layout shows this many times as many headings.
const LAYOUT_OVER_MARKUP: usize = 5;
/// The layout counts if it misses no more than one in this many of the numbered headings.
const MISSED_SHARE: usize = 10;
/// A few numbered headings may have been missed.
const MAX_NUMBER_STEP: u32 = 3;
/// Underlined headings take the levels from 1, in the order that their styles first appear.
const CHAPTER_LEVEL: u8 = 100;
const TOP_LEVEL: u8 = 101;

/// Headings that come closer than this on average are the items of a list.
const MIN_MEAN_SECTION: usize = 120;

/// The first line of each paragraph.
pub fn paragraph_starts<'a>(lines: impl Iterator<Item = Line<'a>>) -> impl Iterator<Item = Line<'a>> {
    let mut follows_blank = true;
    lines.filter(move |line| {
        let is_blank = line.is_blank();
        std::mem::replace(&mut follows_blank, is_blank) && !is_blank
    })
}

pub fn find(source: &str, range: Range<usize>, kind: Kind, budget: &Budget) -> Vec<Heading> {
    if kind == Kind::Rst {
        return by_layout(source, range, kind, budget);
    }
    let language = Language::of(source.get(range.clone()).unwrap_or_default());
    let marked =
        language.map(|language| language.headings(source, range.clone(), budget)).unwrap_or_default();
    let unmarked = without_markup(source, range, budget);
    if !marked.is_empty() && marked.len() * LAYOUT_OVER_MARKUP >= unmarked.len() { marked } else { unmarked }
}

fn without_markup(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Heading> {
    let laid_out = by_layout(source, range.clone(), Kind::Prose, budget);
    // The layout also shows headings that have no number, so it is better wherever it has been kept.
    let numbered = sequence::find(source, range, budget);
    let is_missed =
        |heading: &&Heading| laid_out.binary_search_by_key(&heading.start, |known| known.start).is_err();
    let underlined = laid_out.iter().filter(|heading| heading.level < CHAPTER_LEVEL).count();
    let is_layout_lost = numbered.iter().filter(is_missed).count() * MISSED_SHARE > numbered.len()
        && numbered.len() > underlined
        && numbered.len() * 2 > laid_out.len();
    if is_layout_lost { numbered } else { laid_out }
}

/// The paragraphs that start as a heading does, but for running heads, boxes and a table of contents.
fn matches<'a>(
    source: &'a str,
    range: Range<usize>,
    kind: Kind,
    budget: &Budget,
) -> Vec<(Line<'a>, HeadingMatch<'a>)> {
    let mut found: Vec<(Line, HeadingMatch)> = paragraph_starts(budget.lines(source, range.clone()))
        .filter_map(|line| Some((line, heading_at(&source[line.start..range.end], kind)?)))
        .collect();
    let has_pages = source.get(range.clone()).is_some_and(|text| text.contains('\x0c'));
    drop_running_heads(source, has_pages, &mut found);

    let mut candidates = Candidates::default();
    let mut end = range.start;
    for (line, heading) in budget.watch(&found, |_| 0).filter(|(_, heading)| !heading.is_clause()) {
        let follows_text = has_body(source.get(end..line.start).unwrap_or_default());
        let at = |level| Heading { start: line.start, level };
        end = line.start + heading.length;
        match &heading.style {
            HeadingStyle::Underlined { .. } => candidates.add(at(MAJOR_LEVEL), heading.title, follows_text),
            HeadingStyle::Numbered(number) => {
                candidates.add_guess(at(MAJOR_LEVEL + number.len() as u8), heading.title, follows_text);
            }
            HeadingStyle::Minor => candidates.add_guess(at(u8::MAX), heading.title, follows_text),
            _ => candidates.add_guess(at(MAJOR_LEVEL), heading.title, follows_text),
        }
    }
    let kept = candidates.sift();
    found.retain(|(line, heading)| {
        heading.is_clause() || kept.binary_search_by_key(&line.start, |kept| kept.start).is_ok()
    });
    found
}

/// A running head comes again at the edges of pages. One with a number repeats a heading, which is kept.
fn drop_running_heads(source: &str, has_pages: bool, found: &mut Vec<(Line, HeadingMatch)>) {
    let is_at_edge = |line: &Line| has_pages && is_at_page_edge(source, line.start..line.end);
    let mut at_edges: HashMap<&str, usize> = HashMap::default();
    for (_, heading) in found.iter().filter(|(line, _)| is_at_edge(line)) {
        *at_edges.entry(heading.title).or_default() += 1;
    }
    let mut chapter = "";
    found.retain(|(line, heading)| match heading.style {
        HeadingStyle::Chapter => std::mem::replace(&mut chapter, heading.title) != heading.title,
        HeadingStyle::SetApart => {
            at_edges.get(heading.title).is_none_or(|&pages| pages == 1 || !is_at_edge(line))
        }
        _ => true,
    });
}

fn by_layout(source: &str, range: Range<usize>, kind: Kind, budget: &Budget) -> Vec<Heading> {
    let mut levels = Levels::default();
    let mut list = Vec::new();
    let mut set_apart = Vec::new();
    let mut clauses: Vec<(u32, usize)> = Vec::new();
    for (line, HeadingMatch { style, .. }) in matches(source, range.clone(), kind, budget) {
        if let HeadingStyle::Clause(number) = style
            && clauses.last().map_or(number <= 1, |&(last, _)| (last + 1..=last + 2).contains(&number))
        {
            clauses.push((number, line.start));
        }
        let Some(level) = levels.of(&style, indent(line.text), list.is_empty()) else { continue };
        match style {
            HeadingStyle::SetApart => set_apart.push(list.len()),
            // Between 4.1 and 4.2, a heading with no number is a part of 4.1.
            HeadingStyle::Numbered(number) if number.len() > 1 => {
                for index in set_apart.drain(..).filter(|&index| index > 0) {
                    list[index] = Heading { level: u8::MAX - 1, ..list[index] };
                }
            }
            HeadingStyle::Minor => {}
            _ => set_apart.clear(),
        }
        list.push(Heading { start: line.start, level });
    }
    if let [(_, first), _, _, _, .., (_, last)] = clauses[..]
        && (last - first) * 3 > range.len()
        && clauses.len() > list.len()
    {
        list.extend(clauses.iter().map(|&(_, start)| Heading { start, level: TOP_LEVEL }));
        list.sort_by_key(|heading| heading.start);
    }
    let is_doubtful = list.len() < 2 || list.len() * MIN_MEAN_SECTION > range.len();
    if is_doubtful {
        list.retain(|heading| heading.level < CHAPTER_LEVEL);
    }
    list
}

#[derive(Default)]
struct Levels {
    underlines: Vec<(u8, bool)>,
    /// The last numbered heading, and the indent of the last one with a single number.
    number: Vec<u32>,
    indent: Option<usize>,
    may_restart: bool,
}

impl Levels {
    /// The level of the next heading, or `None` if its number shows it to be an item of a list.
    fn of(&mut self, style: &HeadingStyle, indent: usize, is_first: bool) -> Option<u8> {
        let level = match style {
            HeadingStyle::Underlined { mark, has_overline } => {
                let style = (*mark, *has_overline);
                if !self.underlines.contains(&style) {
                    self.underlines.push(style);
                }
                self.number.clear();
                self.underlines.iter().position(|known| *known == style)? as u8 + 1
            }
            HeadingStyle::Clause(_) => return None,
            HeadingStyle::Chapter => CHAPTER_LEVEL,
            HeadingStyle::SetApart => TOP_LEVEL,
            HeadingStyle::Minor => return Some(u8::MAX),
            HeadingStyle::Numbered(number) => return self.numbered(number, indent, is_first),
        };
        self.may_restart = true;
        Some(level)
    }

    fn numbered(&mut self, number: &[u32], indent: usize, is_first: bool) -> Option<u8> {
        let (&major, minors) = number.split_first()?;
        let is_aligned = !minors.is_empty() || self.indent.is_none_or(|known| indent <= known + 1);
        let follows = match self.number.first() {
            Some(&last) => {
                number > self.number.as_slice() && (major <= last + MAX_NUMBER_STEP || major >= APPENDIX)
            }
            None => is_first || major <= 1 || !minors.is_empty(),
        };
        if !is_aligned || !(follows || (self.may_restart && major <= 1)) {
            return None;
        }
        self.indent = if minors.is_empty() { Some(indent) } else { self.indent };
        self.number = number.to_vec();
        self.may_restart = false;
        Some(TOP_LEVEL + minors.len() as u8)
    }
}
