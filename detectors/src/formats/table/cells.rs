//! Cells, and how a row with a separator is cut into them.
//!
//! A CSV library takes a stray quote, as in `5" disk`, to open a cell that swallows the rows after it,
//! and is costly to set up for a single row. Here a quote counts only if it is properly closed.

use std::borrow::Cow;

use foldout_base::lines::LineEnding;
use memchr::{memchr, memchr2, memchr3};

use crate::budget::Budget;

pub type Cell<'a> = Cow<'a, str>;

/// The cells of a line or a row.
pub struct Cut<'a> {
    pub cells: Vec<Cell<'a>>,
    /// It has a cell for each column, and no text crosses from one to the next.
    pub is_neat: bool,
}

pub fn count(line: &str, separator: u8) -> usize {
    memchr::memchr_iter(separator, line.as_bytes()).count()
}

pub fn filled(cells: &[Cell<'_>]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// The length of the row that starts `text`, with its line ending. Quoted cells may span lines.
pub fn row_length(text: &str, separator: u8, ending: LineEnding, budget: &Budget) -> usize {
    let bytes = text.as_bytes();
    let mut at = 0;
    let next_mark = |rest: &[u8]| match ending {
        LineEnding::Lf => memchr2(b'"', b'\n', rest),
        LineEnding::Cr => memchr3(b'"', b'\n', b'\r', rest),
    };
    while let Some(distance) = next_mark(&bytes[at..]) {
        at += distance;
        if bytes[at] != b'"' || budget.spend(distance).is_err() {
            return at + 1 + usize::from(bytes[at..].starts_with(b"\r\n"));
        }
        let opens_cell = text[..at]
            .trim_end_matches([' ', '\u{feff}'])
            .bytes()
            .next_back()
            .is_none_or(|last| last == separator);
        at += opens_cell.then(|| quoted_length(&bytes[at..], separator)).flatten().unwrap_or(1);
    }
    text.len()
}

/// The length of the quoted cell that starts `text`, if a separator or the row's end follows it.
pub fn quoted_length(text: &[u8], separator: u8) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr(b'"', &text[at..])? + 1;
        match text[at..].iter().find(|&&byte| byte != b' ') {
            Some(b'"') if text[at] == b'"' => at += 1,
            None | Some(b'\r' | b'\n') => return Some(at),
            Some(&next) => return (next == separator).then_some(at),
        }
    }
}

pub fn delimited(row: &str, separator: u8) -> impl Iterator<Item = Cell<'_>> {
    let mut rest = Some(row.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']));
    std::iter::from_fn(move || {
        let text = rest?.trim_start_matches(' ');
        let quoted = text.starts_with('"').then(|| quoted_length(text.as_bytes(), separator)).flatten();
        let from = quoted.unwrap_or(0);
        let end = memchr(separator, &text.as_bytes()[from..]).map(|distance| from + distance);
        rest = end.map(|end| &text[end + 1..]);
        Some(match quoted.map(|length| &text[1..length - 1]) {
            Some(content) if content.contains('"') => Cow::Owned(content.replace("\"\"", "\"")),
            Some(content) => Cow::Borrowed(content),
            None => Cow::Borrowed(text[..end.unwrap_or(text.len())].trim_end_matches(' ')),
        })
    })
}
