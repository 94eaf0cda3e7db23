//! Tells where a pattern cannot match, from the text as it is stored.
//!
//! Cutting a large text into units takes many times longer than matching it. So a pattern is first matched
//! against the stored text, and only the sections with a match, or with an escape that could hide one, are cut.

use std::ops::Range;

use foldout_base::lines::starts_line;
use memchr::{memchr, memchr2_iter, memrchr};

use crate::tree::Source;
use crate::work::{Job, Pattern};

/// A shorter text is quick to cut whole.
const MIN_BYTES: usize = 1 << 20;
/// With more than one place in this many bytes, few sections would be left out.
const BYTES_PER_PLACE: usize = 2_000;
const ESCAPE: u8 = 0x1b;

pub(super) struct Sieve<'a> {
    pub source: &'a Source,
    /// Where a match may be, by their starts.
    places: Vec<Range<usize>>,
    /// A character that no match can hold, other than a line end.
    barrier: Option<char>,
    crosses_lines: bool,
    /// The pattern can tell where a line starts or ends, so only whole lines may be left out.
    needs_whole_lines: bool,
}

impl<'a> Sieve<'a> {
    /// `None` if it would save little, or if `pattern` could take too long to be matched here.
    pub fn new(job: &Job, source: &'a Source, scope: Range<usize>, pattern: &Pattern) -> Option<Self> {
        let text = Some(source.slice(&scope)).filter(|text| text.len() >= MIN_BYTES)?;
        let limit = text.len() / BYTES_PER_PLACE;
        let mut places = job.stoppable(|deadline| pattern.few_matches(text, limit, deadline))?;
        places.extend(escapes(job, text, pattern).take(limit + 1).map(|at| at..at + 1));
        if places.len() > limit {
            return None;
        }
        places.sort_unstable_by_key(|place| place.start);
        // An empty match is in the section that it starts. Joining those that overlap keeps their ends in order.
        let mut end = 0;
        for place in &mut places {
            end = end.max(place.end).max(place.start + 1);
            *place = scope.start + place.start..scope.start + end;
        }
        let barrier = (0..b' ').find(|&byte| byte != b'\n' && !pattern.may_hold(byte)).map(char::from);
        let crosses_lines = pattern.may_hold(b'\n');
        let needs_whole_lines = crosses_lines || pattern.sees_line_ends();
        Some(Self { source, places, barrier, crosses_lines, needs_whole_lines })
    }

    /// Where the first place is that ends after `offset`, if there is any.
    pub fn next_place(&self, offset: usize) -> Option<usize> {
        self.places.get(self.places.partition_point(|place| place.end <= offset)).map(|place| place.start)
    }

    /// The lines of `range` within `margin` of its first place. With no place, the empty range at its end.
    pub fn next_lines(&self, range: &Range<usize>, margin: usize) -> Range<usize> {
        let Some(place) = self.next_place(range.start).filter(|&place| place < range.end) else {
            return range.end..range.end;
        };
        let bytes = self.source.text.as_bytes();
        let start = place.saturating_sub(margin).max(range.start);
        let end = (place.max(range.start) + margin).min(range.end);
        let line_start =
            memrchr(b'\n', &bytes[range.start..start]).map_or(range.start, |at| range.start + at + 1);
        line_start..memchr(b'\n', &bytes[end..range.end]).map_or(range.end, |at| end + at + 1)
    }

    /// What can stand in for `range`, which has no place, so that no match crosses it and lines stay apart.
    pub fn joint(&self, range: &Range<usize>) -> Option<String> {
        let text = &self.source.text;
        if self.needs_whole_lines && !(starts_line(text, range.start) && starts_line(text, range.end)) {
            return None;
        }
        match self.source.slice(range).contains('\n') {
            true if self.crosses_lines => Some(format!("{}\n", self.barrier?)),
            true => Some("\n".into()),
            false => self.barrier.map(String::from),
        }
    }
}

/// Where `text` has a colour code or an escape that, once decoded, could be part of a match or border on one.
fn escapes(job: &Job, text: &str, pattern: &Pattern) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let matters = |&at: &usize| {
        job.check();
        let decoded = match bytes[at..] {
            [b'\\', b'n', ..] => b'\n',
            [b'\\', b'r', ..] => b'\r',
            [b'\\', b't', ..] => b'\t',
            [b'\\', plain @ (b'"' | b'/'), ..] => plain,
            _ => return true,
        };
        pattern.may_hold(decoded) || pattern.sees_neighbours()
    };
    memchr2_iter(b'\\', ESCAPE, bytes).filter(matters)
}
