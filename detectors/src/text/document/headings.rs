//! Builds the tree of a document from the places and levels of its headings.

use std::ops::Range;

use super::{Parts, Syntax, blocks, part};
use crate::text::lines::{leading_digits, without_bom};
use crate::text::tiles::{Clock, Tiles, format};
use crate::{Kind, Section};

#[derive(Clone, Copy)]
pub(in crate::text) struct Heading {
    pub start: usize,
    /// Lower is more important. Only the order matters.
    pub level: u8,
}

#[derive(Default)]
pub(in crate::text) struct Headings {
    pub list: Vec<Heading>,
    /// Where the last heading's text ends, if a footer follows it.
    pub end: Option<usize>,
}

/// The children of a whole document or of a branch, with all the branches below them.
pub(super) fn split(syntax: &dyn Syntax, source: &str, range: Range<usize>, clock: &mut Clock) -> Parts {
    let Headings { mut list, end } = syntax.headings(source, range.clone(), clock)?;
    let Some(first) = list.first_mut() else { return blocks::split(syntax, source, range, false, clock) };
    if without_bom(source.get(range.start..first.start).unwrap_or_default()).trim().is_empty() {
        first.start = range.start;
    }
    let first = *first;
    let body = first.start..end.unwrap_or(range.end);

    let mut parts = Vec::new();
    if range.start < body.start {
        parts = syntax.margin(source, range.start..body.start, clock)?;
    }
    // A title that stands over everything would only make every id longer.
    let is_title = list[1..].iter().all(|heading| heading.level > first.level);
    if is_title && list.len() > 1 {
        parts.extend(under_heading(syntax.kind(), body.clone(), &list[1..]));
    } else if body == range && list.len() == 1 {
        return blocks::split(syntax, source, range, true, clock);
    } else {
        parts.extend(siblings(syntax.kind(), body.clone(), &list));
    }
    if body.end < range.end {
        parts.extend(syntax.margin(source, body.end..range.end, clock)?);
    }
    Ok(parts)
}

/// A heading with its lead-in, then a section for each of its sub-headings.
fn under_heading(kind: Kind, range: Range<usize>, below: &[Heading]) -> Vec<Section> {
    let lead_end = below.first().map_or(range.end, |heading| heading.start);
    let mut parts = vec![Section::new(range.start..lead_end, format(kind, part::LEAD))];
    parts.extend(siblings(kind, lead_end..range.end, below));
    parts
}

/// Recurses once for each level, and levels are few.
fn siblings(kind: Kind, range: Range<usize>, mut headings: &[Heading]) -> Vec<Section> {
    let mut tiles = Tiles::new(range.clone());
    while let Some((heading, rest)) = headings.split_first() {
        let (below, later) = rest.split_at(rest.iter().take_while(|next| next.level > heading.level).count());
        let own = heading.start..later.first().map_or(range.end, |next| next.start);
        tiles.cut(own.start, format(kind, if below.is_empty() { part::LEAF } else { part::BRANCH }));
        match tiles.last() {
            Some(last) if last.range.start != own.start => {
                // Too many to keep apart: it has joined the one before, whose children no longer cover it.
                *last = Section::new(last.range.clone(), format(kind, part::LEAF));
            }
            Some(last) if !below.is_empty() => {
                last.known.get_or_insert_default().children = Some(under_heading(kind, own, below));
            }
            _ => {}
        }
        headings = later;
    }
    tiles.finish()
}

/// What else an agent might call a heading: the name in a signature or after `Class:`, or its number.
pub(super) fn other_names(title: &str) -> Vec<String> {
    let callee = title.split_once('(').and_then(|(before, _)| before.rsplit(' ').next());
    let labelled =
        title.split_once(' ').and_then(|(first, rest)| match first.trim_matches(['[', ']', '.']) {
            number if leading_digits(number.trim_start_matches('v')) > 0 => Some(number),
            _ => first.ends_with(':').then(|| rest.trim_matches('\'')),
        });
    callee.into_iter().chain(labelled).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
