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

use memchr::{memchr, memchr_iter, memchr2};

/// How the lines of a text end is told from this much of its start and of its end.
const ENDING_SAMPLE_BYTES: usize = 16 * 1024;

/// What ends the lines of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnding {
    /// LF or CRLF. A lone CR is part of its line, as in a progress bar.
    Lf,
    /// A lone CR too, as old Macs and some spreadsheets write.
    Cr,
}

impl LineEnding {
    /// That of the first line of `text`.
    #[inline]
    pub fn of_first_line(text: &str) -> Self {
        let start = &text.as_bytes()[..text.len().min(ENDING_SAMPLE_BYTES)];
        let after = memchr2(b'\r', b'\n', start).filter(|&at| start[at] == b'\r');
        let is_lone =
            after.is_some_and(|at| !matches!(text.as_bytes()[at + 1..], [b'\n', ..] | [b'\r', b'\n', ..]));
        if is_lone { Self::Cr } else { Self::Lf }
    }

    /// That of all of `text`, which may start with a progress bar and go on as any other.
    #[inline]
    pub fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let is_mostly_cr =
            |sample: &[u8]| memchr_iter(b'\r', sample).count() >= 2 * memchr_iter(b'\n', sample).count();
        let holds = || match bytes.len().checked_sub(ENDING_SAMPLE_BYTES) {
            Some(tail) => is_mostly_cr(&bytes[..ENDING_SAMPLE_BYTES]) && is_mostly_cr(&bytes[tail..]),
            None => !text.ends_with('\n') && is_mostly_cr(bytes),
        };
        if Self::of_first_line(text) == Self::Cr && holds() { Self::Cr } else { Self::Lf }
    }

    /// The length of the line that starts `text`, with its ending.
    #[inline]
    pub fn line_length(self, text: &str) -> usize {
        let bytes = text.as_bytes();
        let last = match self {
            Self::Lf => memchr(b'\n', bytes),
            Self::Cr => {
                memchr2(b'\r', b'\n', bytes).map(|at| at + usize::from(bytes[at..].starts_with(b"\r\n")))
            }
        };
        last.map_or(text.len(), |at| at + 1)
    }

    /// The byte that ends most lines. LF ends one in any text.
    pub fn byte(self) -> u8 {
        match self {
            Self::Lf => b'\n',
            Self::Cr => b'\r',
        }
    }

    fn characters(self) -> &'static [char] {
        match self {
            Self::Lf => &['\n'],
            Self::Cr => &['\n', '\r'],
        }
    }
}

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
    let ending = LineEnding::of(rest);
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let length = ending.line_length(rest);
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
    offset.checked_sub(1).is_none_or(|before| match text.as_bytes().get(before..).unwrap_or_default() {
        [b'\n', ..] => true,
        [b'\r', b'\n', ..] => false,
        [b'\r', ..] => LineEnding::of(text) == LineEnding::Cr,
        _ => false,
    })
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
    start.rfind(LineEnding::of(text).characters()).map_or(start, |at| &start[..=at])
}

/// The last whole lines of `text` that fit in `max_bytes`.
pub fn tail_lines(text: &str, max_bytes: usize) -> &str {
    if text.len() <= max_bytes {
        return text;
    }
    let tail = &text[text.ceil_char_boundary(text.len() - max_bytes)..];
    tail.split_once(LineEnding::of(text).characters()).map_or("", |(_, whole_lines)| whole_lines)
}
