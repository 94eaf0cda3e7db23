//! The bytes that a reply shows so far, so that none is shown twice.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::tree::Place;

/// The end of each range by its source and start. No two ranges overlap.
#[derive(Clone, Default)]
pub(crate) struct Seen(BTreeMap<(usize, usize), usize>);

impl Seen {
    pub fn add(&mut self, place: &Place) {
        for range in self.unseen(place) {
            self.0.insert((key(place), range.start), range.end);
        }
    }

    pub(super) fn has(&self, place: &Place) -> bool {
        !place.range.is_empty()
            && self.unseen(place).iter().all(|range| place.source.slice(range).trim().is_empty())
    }

    /// The parts of `place` that are not shown yet, in order.
    pub(super) fn unseen(&self, place: &Place) -> Vec<Range<usize>> {
        let source = key(place);
        let earlier = self.0.range((source, 0)..(source, place.range.end)).rev();
        let mut parts = Vec::new();
        let mut end = place.range.end;
        for (&(_, seen_start), &seen_end) in earlier.take_while(|(_, end)| **end > place.range.start) {
            parts.push(seen_end..end);
            end = seen_start;
        }
        parts.push(place.range.start..end);
        parts.retain(|part| !part.is_empty());
        parts.reverse();
        parts
    }
}

fn key(place: &Place) -> usize {
    Arc::as_ptr(&place.source).addr()
}
