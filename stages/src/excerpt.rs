//! Quotes a place in a long text, exactly, with its cuts marked.

use std::ops::Range;

/// About `width` bytes of the line on which `focus` starts, with `focus` in view.
pub(crate) fn around(text: &str, focus: &Range<usize>, width: usize) -> String {
    let line = line_around(text, focus.start);
    let width = width.saturating_sub(2 * '…'.len_utf8());
    let spare = width.saturating_sub(focus.len());
    let earliest = focus.start.saturating_sub(spare / 2).min(line.end.saturating_sub(width)).max(line.start);
    let mut start = text.ceil_char_boundary(earliest);
    if start > line.start {
        let before = text.get(start..focus.start).unwrap_or_default();
        start += before.find(". ").map(|at| at + 2).or(before.find(' ').map(|at| at + 1)).unwrap_or(0);
    }
    let mut end = text.floor_char_boundary((start + width).min(line.end)).max(start);
    if end < line.end {
        let after = text.get(focus.end..end).unwrap_or_default();
        end -= after.rfind(' ').map_or(0, |at| after.len() - at);
    }
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(start > line.start), &text[start..end], mark(end < line.end))
}

/// The line that holds the byte at `offset`, without its line end.
pub(crate) fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset.min(text.len()));
    let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    let end = before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len());
    start..end - usize::from(text[start..end].ends_with('\r'))
}
