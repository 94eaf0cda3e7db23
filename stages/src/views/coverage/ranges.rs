//! A set of bytes.

use std::ops::Range;

/// In order. No two overlap or touch.
#[derive(Default)]
pub(crate) struct Ranges(Vec<Range<usize>>);

impl FromIterator<Range<usize>> for Ranges {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, last| {
            let joins = next.start <= last.end;
            if joins {
                last.end = last.end.max(next.end);
            }
            joins
        });
        Self(ranges)
    }
}

impl Ranges {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(Range::len).sum()
    }

    pub fn contains(&self, offset: usize) -> bool {
        self.within(offset..offset + 1).next().is_some()
    }

    /// The parts of `bounds` that are in the set.
    pub fn within(&self, bounds: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.0.partition_point(|range| range.end <= bounds.start);
        let overlapping = self.0[first..].iter().take_while(move |range| range.start < bounds.end);
        overlapping.map(move |range| range.start.max(bounds.start)..range.end.min(bounds.end))
    }

    /// The parts of `bounds` that are not. Some may be empty.
    pub fn gaps(&self, bounds: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let parts = self.within(bounds.clone()).chain(std::iter::once(bounds.end..bounds.end));
        parts.scan(bounds.start, |start, part| Some(std::mem::replace(start, part.end)..part.start))
    }
}
