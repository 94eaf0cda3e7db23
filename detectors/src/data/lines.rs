//! Lines with their places in the source.

use std::ops::Range;

use memchr::memchr;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub start: usize,
    /// After its line ending.
    pub end: usize,
    /// In bytes, not counting a byte-order mark.
    pub indent: usize,
    /// Without its line ending.
    pub raw: &'a str,
    /// Without white space at either end.
    pub text: &'a str,
}

pub fn lines(source: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> + Clone {
    let mut rest = source.get(range.clone()).unwrap_or_default();
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let start = range.end - rest.len();
        let whole;
        (whole, rest) = rest.split_at(memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |at| at + 1));
        let raw = whole.strip_prefix('\u{feff}').unwrap_or(whole).trim_end_matches(['\n', '\r']);
        let text = raw.trim_ascii_start();
        Some(Line {
            start,
            end: start + whole.len(),
            indent: raw.len() - text.len(),
            raw,
            text: text.trim_ascii_end(),
        })
    })
}

/// The whole lines among the first `max_bytes` of `source[range]`.
pub fn first_lines(
    source: &str,
    range: Range<usize>,
    max_bytes: usize,
) -> impl Iterator<Item = Line<'_>> + Clone {
    let end = source.floor_char_boundary(range.end.min(range.start + max_bytes));
    lines(source, range.start..end).filter(move |line| line.end < end || end == range.end)
}
