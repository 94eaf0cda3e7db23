//! A hit in HTML, as the text that a person would read.

use std::ops::Range;
use std::sync::Arc;

use foldout_detectors::html_text;

use super::excerpt::ROW_OVERHEAD;
use super::quote::quote;
use super::row::Row;
use super::seen::Seen;
use super::spot::Spot;
use crate::tree::{Place, Source};
use crate::views::search::matcher::Matcher;

pub(super) const AS_TEXT: &str = "(HTML as text)";
/// A block this short is a heading or a term, and brings at least so much of what follows it.
const LABEL_BYTES: usize = 60;
const UNDER_LABEL_BYTES: usize = 240;

/// `blocks` are those of the hit's unit. `None` if the match is in the markup, where their text lacks it.
pub(super) fn rows(
    source: &Arc<Source>,
    blocks: &[(Range<usize>, String)],
    spot: &Spot<'_>,
    matcher: &Matcher,
    seen: &Seen,
) -> Option<Vec<Row>> {
    let room = spot.room;
    let place = |at: usize| {
        Place::new(source, spot.unit.start + blocks[at].0.start..spot.unit.start + blocks[at].0.end)
    };
    let block_with = |found: &Range<usize>| {
        let at = (0..blocks.len()).find(|&at| place(at).range.contains(&found.start))?;
        let is_whole = found.end <= place(at).range.end;
        (is_whole && matcher.terms_in(&blocks[at].1) != 0).then_some(at)
    };
    let matching: Vec<usize> = [&spot.focus].into_iter().chain(&spot.others).filter_map(block_with).collect();
    let best = *matching.first()?;
    let cost = |at: usize| blocks[at].1.len() + ROW_OVERHEAD;
    if cost(best) > room.at_least(2 * UNDER_LABEL_BYTES) {
        let (text, _) =
            quote(&blocks[best].1, &matcher.telling_places(&blocks[best].1), room.less(ROW_OVERHEAD));
        let line = place(best).range.start;
        return Some(vec![Row::numbered(&text, Place::new(source, line..spot.focus.end.max(line)))]);
    }
    let mut chosen = vec![best];
    let mut spent = cost(best);
    let mut add = |at: usize, limit: usize| {
        let fits = chosen.contains(&at) || spent + cost(at) <= limit;
        if fits && !chosen.contains(&at) {
            spent += cost(at);
            chosen.push(at);
        }
        fits
    };
    for &at in &matching {
        add(at, room.at_least(UNDER_LABEL_BYTES));
    }
    let limit = if blocks[best].1.len() <= LABEL_BYTES && !room.is_brief() {
        room.at_least(UNDER_LABEL_BYTES)
    } else {
        room.context()
    };
    _ = (best + 1..blocks.len()).all(|at| add(at, limit));
    _ = (0..best).rev().all(|at| add(at, room.context()));
    chosen.sort_unstable();
    chosen.retain(|&at| !seen.has(&place(at)));
    Some(chosen.into_iter().map(|at| Row::numbered(&blocks[at].1, place(at))).collect())
}

/// Where the text of one of those [`rows`] is in its HTML.
pub(super) fn text_places(row: &Row) -> Vec<Place> {
    let mut places = Vec::new();
    // From the end, where the match is in a row that was cut. A sentence of the row stands for only one.
    let mut rest = row.text.as_str();
    for place in row.shows.iter().flat_map(pieces_outside_tags).rev() {
        if let Some(at) = rest.rfind(html_text(place.source.slice(&place.range)).trim()) {
            rest = &rest[..at];
            places.push(place);
        }
    }
    places
}

/// Each ends at a tag or a full stop.
fn pieces_outside_tags(Place { source, range }: &Place) -> Vec<Place> {
    let mut pieces = Vec::new();
    let mut start = range.start;
    let mut is_in_tag = false;
    for piece in source.slice(range).split_inclusive(['<', '>', '.']) {
        let text = piece.trim_end_matches('<');
        if !is_in_tag && !text.trim().is_empty() {
            pieces.push(Place::new(source, start..start + text.len()));
        }
        is_in_tag = piece.ends_with('<') || (is_in_tag && !piece.ends_with('>'));
        start += piece.len();
    }
    pieces
}
