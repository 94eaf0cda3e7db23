//! Chooses how much to quote around a place in a long text.

use std::ops::Range;

use foldout_base::lines::LineEnding;

/// What the marks take that a quote has where it is cut, at both ends.
const CUT_MARKS_BYTES: usize = 2 * "…".len();

/// About `width` bytes of the lines that `focus` is on, with `focus` in view.
pub(super) fn around(text: &str, focus: &Range<usize>, width: usize) -> Range<usize> {
    let line = line_around(text, focus.start).start
        ..line_around(text, focus.end.saturating_sub(1).max(focus.start)).end;
    let width = width.saturating_sub(CUT_MARKS_BYTES);
    let spare = width.saturating_sub(focus.len());
    let earliest = focus.start.saturating_sub(spare / 2).min(line.end.saturating_sub(width)).max(line.start);
    let mut start = text.ceil_char_boundary(earliest);
    if start > line.start {
        start += first_start(text.get(start..focus.start).unwrap_or_default());
    }
    let mut end = text.floor_char_boundary((start + width).min(line.end)).max(start);
    if end < line.end {
        let after = text.get(focus.end..end).unwrap_or_default();
        end -= after.rfind(' ').map_or(0, |at| after.len() - at);
    }
    start..end
}

/// Where the first new sentence of `text` starts, else its first new word.
fn first_start(text: &str) -> usize {
    [". ", " "].into_iter().find_map(|gap| Some(text.find(gap)? + gap.len())).unwrap_or(0)
}

/// The line that holds the byte at `offset`, without its line end.
pub(super) fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset.min(text.len()));
    let ending = LineEnding::of(text).byte();
    let start = memchr::memrchr2(b'\n', ending, before).map_or(0, |at| at + 1);
    let end = before.len() + memchr::memchr2(b'\n', ending, after).unwrap_or(after.len());
    start..end - usize::from(text[start..end].ends_with('\r'))
}
