//! Quotes a place in a long text, exactly, with its cuts marked.

use std::fmt;
use std::ops::Range;

const CUT_MARK: &str = "…";

/// A part of one line. Its `Display` marks where the line goes on.
pub(super) struct Snippet<'a> {
    text: &'a str,
    line: Range<usize>,
    /// The part of the text that is quoted.
    pub range: Range<usize>,
}

impl fmt::Display for Snippet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let before = if self.range.start > self.line.start { CUT_MARK } else { "" };
        let after = if self.range.end < self.line.end { CUT_MARK } else { "" };
        write!(f, "{before}{}{after}", &self.text[self.range.clone()])
    }
}

/// About `width` bytes of the line on which `focus` starts, with `focus` in view.
pub(super) fn around<'a>(text: &'a str, focus: &Range<usize>, width: usize) -> Snippet<'a> {
    let line = line_around(text, focus.start);
    let width = width.saturating_sub(2 * CUT_MARK.len());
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
    Snippet { text, line, range: start..end }
}

/// Where the first new sentence of `text` starts, else its first new word.
fn first_start(text: &str) -> usize {
    [". ", " "].into_iter().find_map(|gap| Some(text.find(gap)? + gap.len())).unwrap_or(0)
}

/// The line that holds the byte at `offset`, without its line end.
pub(super) fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset.min(text.len()));
    let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    let end = before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len());
    start..end - usize::from(text[start..end].ends_with('\r'))
}
