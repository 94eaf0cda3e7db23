//! The sections that are searched may overlap, and no byte may count twice.

use std::ops::Range;

use crate::tree::Span;

/// Each of `spans` that adds something, with the part of its range that no earlier one has.
pub(super) fn without_overlaps<'a, 'd>(spans: &'a [Span<'d>]) -> Vec<(&'a Span<'d>, Range<usize>)> {
    let mut kept: Vec<(&Span<'d>, Range<usize>)> = Vec::new();
    for (at, span) in spans.iter().enumerate() {
        let is_in_earlier = spans[..at].iter().any(|earlier| contains(earlier, span));
        let is_in_later = spans[at + 1..].iter().any(|later| contains(later, span) && !contains(span, later));
        if is_in_earlier || is_in_later {
            continue;
        }
        // What is left can only overlap it at an end.
        let whole = span.range();
        let mut own = whole.clone();
        for taken in kept.iter().filter_map(|(earlier, _)| earlier.range_in(span.source())) {
            if taken.contains(&whole.start) {
                own.start = own.start.max(taken.end);
            } else if whole.contains(&taken.start) {
                own.end = own.end.min(taken.start);
            }
        }
        if own.start < own.end {
            kept.push((span, own));
        }
    }
    kept
}

fn contains(outer: &Span<'_>, inner: &Span<'_>) -> bool {
    let range = outer.range();
    inner.range_in(outer.source()).is_some_and(|inner| range.start <= inner.start && inner.end <= range.end)
}
