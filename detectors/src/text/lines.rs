//! Lines of text with their places, and short clean forms of them.

use std::borrow::Cow;
use std::ops::Range;

use crate::clip;

const BOM: char = '\u{feff}';
const ESCAPE: char = '\x1b';

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub start: usize,
    /// Where the next line starts.
    pub end: usize,
    /// Without the line end or a byte-order mark.
    pub text: &'a str,
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.trim_ascii_start().is_empty()
    }
}

/// The lines of `source[range]`, with their places in `source`.
pub(super) fn lines(source: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> + Clone {
    let mut start = range.start;
    let mut rest = source.get(range).unwrap_or_default();
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let length = memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |at| at + 1);
        let (whole, after) = rest.split_at(length);
        let mut kept = length;
        while kept > 0 && matches!(whole.as_bytes()[kept - 1], b'\n' | b'\r') {
            kept -= 1;
        }
        let line = Line { start, end: start + length, text: without_bom(&whole[..kept]) };
        (start, rest) = (line.end, after);
        Some(line)
    })
}

pub(super) fn lines_of(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    lines(text, 0..text.len())
}

/// The lines of `text` that are not blank.
pub(super) fn filled_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    lines_of(text).filter(|line| !line.is_blank()).map(|line| line.text)
}

/// The first line that is not blank, or as much of it as anyone would show.
pub(super) fn first_line(text: &str) -> &str {
    filled_lines(head(text, 4_096)).next().unwrap_or_default()
}

pub(super) fn line_count(text: &str) -> usize {
    let text = text.trim_ascii();
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + usize::from(!text.is_empty())
}

pub(super) fn without_bom(text: &str) -> &str {
    if text.as_bytes().first() == Some(&0xef) { text.strip_prefix(BOM).unwrap_or(text) } else { text }
}

pub(super) fn head(text: &str, max_bytes: usize) -> &str {
    if text.len() <= max_bytes { text } else { &text[..text.floor_char_boundary(max_bytes)] }
}

/// Like [`head`], but ends at a line end if there is one.
pub(super) fn head_lines(text: &str, max_bytes: usize) -> &str {
    let start = head(text, max_bytes);
    match start.rfind('\n') {
        Some(at) if start.len() < text.len() => &start[..=at],
        _ => start,
    }
}

/// The last whole lines of `text` that fit in `max_bytes`.
pub(super) fn tail_lines(text: &str, max_bytes: usize) -> &str {
    if text.len() <= max_bytes {
        return text;
    }
    text[text.ceil_char_boundary(text.len() - max_bytes)..].split_once('\n').map_or("", |(_, rest)| rest)
}

/// The width of the white space that starts `line`. A tab counts as four.
pub(super) fn indent(line: &str) -> usize {
    let mut width = 0;
    for byte in line.as_bytes() {
        match byte {
            b' ' => width += 1,
            b'\t' => width += 4,
            _ => break,
        }
    }
    width
}

pub(super) fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    let first = text.as_bytes().first();
    prefixes.iter().any(|prefix| prefix.as_bytes().first() == first && text.starts_with(prefix))
}

/// The number of ASCII digits that start `text`.
pub(super) fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// What follows the bullet or number of a list item.
pub(super) fn list_item(line: &str) -> Option<&str> {
    let line = line.trim_ascii_start();
    let rest = match leading_digits(line) {
        0 => line.strip_prefix(['-', '*', '+', '•'])?,
        digits @ 1..=9 => line[digits..].strip_prefix(['.', ')'])?,
        _ => return None,
    };
    rest.strip_prefix([' ', '\t'])
}

/// `text` without terminal colours and links.
pub(super) fn without_ansi(text: &str) -> Cow<'_, str> {
    if memchr::memchr(ESCAPE as u8, text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let mut pieces = text.split(ESCAPE);
    let mut plain = String::with_capacity(text.len());
    plain.extend(pieces.next());
    for piece in pieces {
        let after = match piece.as_bytes().first() {
            Some(b'[') => piece[1..].split_once(|c| ('@'..='~').contains(&c)).map(|(_, after)| after),
            Some(b']') => piece.split_once('\x07').map(|(_, after)| after),
            Some(b'(') => piece.get(2..),
            _ => piece.get(1..),
        };
        plain.extend(after);
    }
    Cow::Owned(plain)
}

/// The words of `text` with one space between them.
pub(super) fn collapse(text: &str) -> String {
    let text = text.trim();
    // With no early exit, this check is vectorised.
    let pairs = text.as_bytes().iter().zip(text.as_bytes().get(1..).unwrap_or_default());
    if !pairs.fold(false, |found, (&byte, &next)| found | (byte < b' ') | ((byte == b' ') & (next == b' '))) {
        return text.to_owned();
    }
    let mut collapsed = String::with_capacity(text.len());
    for word in text.split_ascii_whitespace() {
        if !collapsed.is_empty() {
            collapsed.push(' ');
        }
        collapsed.push_str(word);
    }
    collapsed
}

/// The start of `text` on one line without colours, in at most `max_bytes`. A cut is marked.
pub(super) fn excerpt(text: &str, max_bytes: usize) -> String {
    let text = without_bom(text).trim_ascii();
    let start = head(text, max_bytes.saturating_mul(4));
    let mut line = collapse(&without_ansi(start));
    if start.len() < text.len() {
        line.push('…');
    }
    clip(&line, max_bytes).into_owned()
}

/// Follows Markdown's code fences, a line at a time.
#[derive(Default)]
pub(super) struct Fences {
    open: Option<(u8, usize)>,
}

impl Fences {
    /// Whether `line` is a fence or lies between two.
    pub fn covers(&mut self, line: &str) -> bool {
        let line = line.trim_ascii_start();
        let Some(mark @ (b'`' | b'~')) = line.bytes().next() else { return self.is_open() };
        let length = line.bytes().take_while(|&byte| byte == mark).count();
        let info = line[length..].trim_ascii();
        match self.open {
            Some((open, least)) if open == mark && length >= least && info.is_empty() => self.open = None,
            Some(_) => {}
            // A long row of tildes underlines a heading.
            None if length < 3 || info.contains('`') || (mark == b'~' && length > 4 && info.is_empty()) => {
                return false;
            }
            None => self.open = Some((mark, length)),
        }
        true
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }
}
