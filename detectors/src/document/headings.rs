//! Builds the tree of a document from the places and levels of its headings.

use std::ops::Range;

use foldout_base::lines::without_bom;

use super::{DocumentNode, Syntax, blocks};
use crate::budget::Budget;
use crate::text::lines::leading_digits;
use crate::text::partition::Partition;
use crate::{Kind, Section};

#[derive(Clone, Copy)]
pub struct Heading {
    pub start: usize,
    /// Lower is more important. Only the order matters.
    pub level: u8,
}

#[derive(Default)]
pub struct Headings {
    pub list: Vec<Heading>,
    /// Where the last heading's text ends, if a footer follows it.
    pub end: Option<usize>,
}

/// The children of a whole document or of a branch, with all the branches below them.
pub fn split(syntax: &dyn Syntax, source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let Headings { mut list, end } = syntax.headings(source, range.clone(), budget);
    let Some(first) = list.first_mut() else { return blocks::split(syntax, source, range, false, budget) };
    if without_bom(source.get(range.start..first.start).unwrap_or_default()).trim().is_empty() {
        first.start = range.start;
    }
    let first = *first;
    let body = first.start..end.unwrap_or(range.end);

    let mut parts = Vec::new();
    if range.start < body.start {
        parts = syntax.margin(source, range.start..body.start, budget);
    }
    // A title that stands over everything would only make every id longer.
    let is_title = list[1..].iter().all(|heading| heading.level > first.level);
    if is_title && list.len() > 1 {
        parts.extend(under_heading(syntax.kind(), body.clone(), &list[1..], budget));
    } else if body == range && list.len() == 1 {
        return blocks::split(syntax, source, range, true, budget);
    } else {
        parts.extend(siblings(syntax.kind(), body.clone(), &list, budget));
    }
    if body.end < range.end {
        parts.extend(syntax.margin(source, body.end..range.end, budget));
    }
    parts
}

/// A heading with its lead-in, then a section for each of its sub-headings.
fn under_heading(kind: Kind, range: Range<usize>, below: &[Heading], budget: &Budget) -> Vec<Section> {
    let lead_end = below.first().map_or(range.end, |heading| heading.start);
    let mut parts = vec![Section::new(range.start..lead_end, DocumentNode::Lead.format(kind))];
    parts.extend(siblings(kind, lead_end..range.end, below, budget));
    parts
}

/// Recurses once for each level, and levels are few.
fn siblings(kind: Kind, range: Range<usize>, mut headings: &[Heading], budget: &Budget) -> Vec<Section> {
    let mut partition = Partition::new(range.clone());
    while let Some((heading, rest)) = headings.split_first()
        && budget.spend(0).is_ok()
    {
        let (below, later) = rest.split_at(rest.iter().take_while(|next| next.level > heading.level).count());
        let own = heading.start..later.first().map_or(range.end, |next| next.start);
        let node = if below.is_empty() { DocumentNode::Leaf } else { DocumentNode::Branch };
        partition.cut(own.start, node.format(kind));
        match partition.last() {
            Some(last) if last.range.start != own.start => {
                // Too many to keep apart: it has joined the one before, whose children no longer cover it.
                *last = Section::new(last.range.clone(), DocumentNode::Leaf.format(kind));
            }
            Some(last) if !below.is_empty() => {
                last.known.get_or_insert_default().children = Some(under_heading(kind, own, below, budget));
            }
            _ => {}
        }
        headings = later;
    }
    partition.finish()
}

/// What else an agent might call a heading: the name in a signature or after `Class:`, or its number.
pub fn other_names(title: &str) -> Vec<String> {
    let callee = title.split_once('(').and_then(|(before, _)| before.rsplit(' ').next());
    let labelled =
        title.split_once(' ').and_then(|(first, rest)| match first.trim_matches(['[', ']', '.']) {
            number if leading_digits(number.trim_start_matches('v')) > 0 => Some(number),
            _ => first.ends_with(':').then(|| rest.trim_matches('\'')),
        });
    callee.into_iter().chain(labelled).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
