//! Lines with their places in a text, and the start or end of a text within a number of bytes.
//!
//! ```
//! use foldout_base::lines::{head_lines, lines_of};
//!
//! let text = "one\r\n  two \nthree";
//! let second = lines_of(text).nth(1).unwrap();
//! assert_eq!((second.start, second.end), (5, 12));
//! assert_eq!((second.text, second.trimmed(), second.indent()), ("  two ", "two", 2));
//! assert_eq!(head_lines(text, 10), "one\r\n");
//! ```

use std::ops::Range;

use memchr::memchr;

/// One line of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    /// Where it starts.
    pub start: usize,
    /// Where the next line starts.
    pub end: usize,
    /// Without its line ending or a byte-order mark.
    pub text: &'a str,
}

impl<'a> Line<'a> {
    /// Whether it has only white space.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.text.trim_ascii_start().is_empty()
    }

    /// Its text without white space at either end.
    #[inline]
    pub fn trimmed(&self) -> &'a str {
        self.text.trim_ascii()
    }

    /// The number of bytes of white space that its text starts with.
    #[inline]
    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_ascii_start().len()
    }
}

/// The lines of `source[range]`, with their places in `source`. A range that is not in `source` has none.
#[inline]
pub fn lines(source: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> + Clone {
    let mut start = range.start;
    let mut rest = source.get(range).unwrap_or_default();
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let length = memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |at| at + 1);
        let (whole, after) = rest.split_at(length);
        let line = Line { start, end: start + length, text: without_bom(without_line_ending(whole)) };
        start = line.end;
        rest = after;
        Some(line)
    })
}

/// The lines of all of `text`.
#[inline]
pub fn lines_of(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    lines(text, 0..text.len())
}

/// The text of each line that is not blank.
#[inline]
pub fn non_blank_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    lines_of(text).filter(|line| !line.is_blank()).map(|line| line.text)
}

/// The lines that end within the first `max_bytes` of `source[range]`.
#[inline]
pub fn first_lines(
    source: &str,
    range: Range<usize>,
    max_bytes: usize,
) -> impl Iterator<Item = Line<'_>> + Clone {
    let end = source.floor_char_boundary(range.end.min(range.start.saturating_add(max_bytes)));
    lines(source, range.start..end).filter(move |line| line.end < end || end == range.end)
}

#[inline]
fn without_line_ending(line: &str) -> &str {
    let mut length = line.len();
    while length > 0 && matches!(line.as_bytes()[length - 1], b'\n' | b'\r') {
        length -= 1;
    }
    &line[..length]
}

/// Whether a line of `text` starts at `offset`.
#[inline]
pub fn starts_line(text: &str, offset: usize) -> bool {
    offset.checked_sub(1).is_none_or(|before| text.as_bytes().get(before) == Some(&b'\n'))
}

/// `text` without a byte-order mark at its start.
#[inline]
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The words of `text` on one line, with one space between them.
pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The whole characters among the first `max_bytes` of `text`.
#[inline]
pub fn head(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// Like [`head`], but a cut is made after a line ending if there is one.
pub fn head_lines(text: &str, max_bytes: usize) -> &str {
    if text.len() <= max_bytes {
        return text;
    }
    let start = head(text, max_bytes);
    start.rfind('\n').map_or(start, |at| &start[..=at])
}

/// The last whole lines of `text` that fit in `max_bytes`.
pub fn tail_lines(text: &str, max_bytes: usize) -> &str {
    if text.len() <= max_bytes {
        return text;
    }
    let tail = &text[text.ceil_char_boundary(text.len() - max_bytes)..];
    tail.split_once('\n').map_or("", |(_, whole_lines)| whole_lines)
}
