//! The ranges of a source that one hit shows, chosen one by one while they fit.

use std::ops::Range;
use std::sync::Arc;

use foldout_base::lines::lines;

use super::extent::Extents;
use super::row::{CUT_MARK, Row};
use super::seen::Seen;
use super::spot::Spot;
use crate::tree::{Place, Source};
use crate::views::snippet::around;

/// What a line's number and line end take.
pub(super) const ROW_OVERHEAD: usize = 8;
/// How much further than a hit can be long the text around it is looked at. So what the edge cuts never fits.
const REACH_BYTES: usize = 2_000;
/// The least and the most that is shown of a line that is cut.
const MIN_CUT_BYTES: usize = 24;
const MAX_CUT_BYTES: usize = 360;

pub(super) struct Excerpt<'a> {
    source: &'a Arc<Source>,
    /// Nothing outside of this is shown.
    scope: Range<usize>,
    /// The text near the match.
    pub extents: Extents<'a>,
    chosen: Seen,
    ranges: Vec<Range<usize>>,
    spent: usize,
    /// The unit that matches did not fit, so it is shown in part.
    pub is_cut: bool,
}

impl<'a> Excerpt<'a> {
    pub fn new(source: &'a Arc<Source>, scope: Range<usize>, spot: &Spot<'_>) -> Self {
        let text = source.text.as_str();
        let reach = spot.room.most + REACH_BYTES;
        let starts = || spot.others.iter().map(|place| place.start);
        let first = starts().fold(spot.focus.start, usize::min);
        let last = starts().fold(spot.focus.start, usize::max);
        let near =
            text.floor_char_boundary(first.saturating_sub(reach))..text.floor_char_boundary(last + reach);
        let extents = Extents { text, bounds: scope.clone() }.within(&near);
        Self { source, scope, extents, chosen: Seen::default(), ranges: Vec::new(), spent: 0, is_cut: false }
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    /// Adds all of `range` if the excerpt then takes at most `limit`, and says whether it did.
    pub fn add(&mut self, range: &Range<usize>, limit: usize) -> bool {
        let place = Place::new(self.source, range.start.max(self.scope.start)..range.end.min(self.scope.end));
        if place.range.is_empty() {
            return true;
        }
        if place.range.len() > limit {
            return false;
        }
        let parts = self.chosen.unseen(&place);
        let rows = parts.iter().flat_map(|part| lines(&self.source.text, part.clone()));
        let cost: usize =
            rows.filter(|line| !line.is_blank()).map(|line| line.text.len() + ROW_OVERHEAD).sum();
        if cost > 0 && self.spent + cost > limit {
            return false;
        }
        self.spent += cost;
        self.chosen.add(&place);
        self.ranges.extend(parts);
        true
    }

    /// Adds `ranges` in turn, up to the first that does not fit. Says whether all did.
    pub fn add_while(&mut self, ranges: impl IntoIterator<Item = Range<usize>>, limit: usize) -> bool {
        ranges.into_iter().all(|range| self.add(&range, limit))
    }

    /// Adds `whole`, which holds `focus`, or else as much of it as fits: sentences, lines, or a part of one.
    /// Only the first place of a hit is worth cutting.
    pub fn add_around(&mut self, whole: &Range<usize>, focus: &Range<usize>, limit: usize) {
        if self.add(whole, limit) || !self.is_empty() {
            return;
        }
        let extents = self.extents.clone();
        let own = extents.lines(focus);
        let inner = extents.within(whole);
        if self.add(&inner.sentences(focus), limit) {
            return;
        }
        self.is_cut = true;
        if self.add(&own, limit) {
            self.add_neighbours(&inner, &own, 1, limit);
            return;
        }
        let width =
            limit.saturating_sub(ROW_OVERHEAD).min(MAX_CUT_BYTES.max(2 * focus.len())).max(MIN_CUT_BYTES);
        let origin = extents.bounds.start;
        let focus = extents.clamp(focus);
        let snippet =
            around(&extents.text[extents.bounds.clone()], &(focus.start - origin..focus.end - origin), width);
        let snippet = origin + snippet.start..origin + snippet.end;
        let rows = lines(extents.text, snippet.clone()).count();
        self.add(&snippet, width + 2 * CUT_MARK.len() + rows * ROW_OVERHEAD);
    }

    /// Adds up to `count` lines of `extents` on each side of `range`, the nearest first.
    pub fn add_neighbours(
        &mut self,
        extents: &Extents<'_>,
        range: &Range<usize>,
        count: usize,
        limit: usize,
    ) {
        let mut after = extents.lines_after(range);
        let mut before = extents.lines_before(range);
        for _ in 0..count {
            if !self.add_while(
                [after.next(), before.next()].into_iter().flatten().map(|line| line.start..line.end),
                limit,
            ) {
                break;
            }
        }
    }

    /// Whether all that is chosen lies on the lines of `range`.
    pub fn is_within(&self, range: &Range<usize>) -> bool {
        self.ranges.iter().all(|chosen| {
            self.source.slice(chosen).trim().is_empty()
                || (chosen.start < range.end && range.start < chosen.end)
        })
    }

    /// Whether text of `range` after the last that is chosen is left out.
    pub fn ends_before(&self, range: &Range<usize>) -> bool {
        let end = self.ranges.iter().map(|chosen| chosen.end).max().unwrap_or(range.end);
        !self.source.slice(&(end..range.end)).trim_start().is_empty()
    }

    /// Its lines that are not `seen` yet, in order. Blank ones are left out.
    pub fn rows(mut self, seen: &Seen) -> Vec<Row> {
        self.ranges.sort_by_key(|range| range.start);
        self.ranges.dedup_by(|next, last| {
            let joins = last.end == next.start;
            if joins {
                last.end = next.end;
            }
            joins
        });
        let parts = self.ranges.iter().flat_map(|range| seen.unseen(&Place::new(self.source, range.clone())));
        let lines = parts.flat_map(|part| lines(&self.source.text, part)).filter(|line| !line.is_blank());
        let trimmed = |line: Range<usize>| line.start..line.start + self.source.slice(&line).trim_end().len();
        lines.map(|line| Row::quoting(self.source, trimmed(line.start..line.end))).collect()
    }
}
