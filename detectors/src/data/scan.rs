//! The JSON scanner as the formats use it: lenient, and within a budget.

use foldout_base::json::{self, Lenient};
use foldout_base::lines::head;

use crate::budget::Budget;

/// The scanner is quickest in one go, and gets through this much in a small part of a second.
const MAX_UNWATCHED_BYTES: usize = 64 << 20;
/// In a longer text, it is given this much at a time.
const WINDOW_BYTES: usize = 256 << 10;

/// How far comments are followed to see what a text starts with.
const OPENING_BYTES: usize = 64 << 10;

pub type Entries<'a> = json::Entries<'a, Lenient>;

/// The first position from `at` that is not white space, a byte-order mark or a comment.
pub fn skip_blank(text: &str, at: usize) -> usize {
    json::skip_blank::<Lenient>(text.as_bytes(), at)
}

/// The first byte of `text` that [`skip_blank`] does not skip.
pub fn first_byte(text: &str) -> Option<u8> {
    let opening = head(text, OPENING_BYTES);
    opening.as_bytes().get(skip_blank(opening, 0)).copied()
}

/// The end of the value that starts at `start`, or `None` if the text ends first.
#[inline]
pub fn value_end(text: &str, start: usize) -> Option<usize> {
    json::value_end::<Lenient>(text.as_bytes(), start)
}

/// As [`value_end`], for a value that may be most of a huge text. Also `None` once the work must stop.
#[inline]
pub fn value_end_within(text: &str, start: usize, budget: &Budget) -> Option<usize> {
    if text.len() <= start + MAX_UNWATCHED_BYTES || !matches!(text.as_bytes()[start], b'[' | b'{') {
        return value_end(text, start);
    }
    end_in_window(text, start).or_else(|| long_container_end(text, start, budget))
}

/// As [`value_end`], for an entry of a container, in which a string may have a quote that is not escaped.
#[inline]
pub fn entry_end(text: &str, start: usize) -> Option<usize> {
    mended(text, start, value_end(text, start), &Budget::unlimited())
}

/// As [`entry_end`], for one that may be most of a huge text.
#[inline]
pub fn entry_end_within(text: &str, start: usize, budget: &Budget) -> Option<usize> {
    mended(text, start, value_end_within(text, start, budget), budget)
}

/// `end`, unless it is so unlikely that a stray quote must have misled the scanner.
#[inline]
fn mended(text: &str, start: usize, end: Option<usize>, budget: &Budget) -> Option<usize> {
    let is_likely = match end {
        Some(end) => may_end_at(text, end),
        None => !text.trim_ascii_end().ends_with([']', '}']),
    };
    if is_likely { end } else { end_despite_quotes(text, start, budget).or(end) }
}

/// Whether what follows `end` may follow a key or a value.
#[inline]
fn may_end_at(text: &str, end: usize) -> bool {
    let next = text.as_bytes()[end..].iter().find(|byte| !matches!(byte, b' ' | b'\t'));
    matches!(next, None | Some(b',' | b':' | b']' | b'}' | b')' | b'/' | b'\r' | b'\n'))
}

/// The end of the value at `start`, taking a quote to close its string only if syntax follows it.
#[cold]
pub fn end_despite_quotes(text: &str, start: usize, budget: &Budget) -> Option<usize> {
    let bytes = text.as_bytes();
    if !matches!(bytes.get(start)?, b'[' | b'{' | b'"') {
        return None;
    }
    let mut at = start;
    let mut depth = 0_usize;
    loop {
        at = match *bytes.get(at)? {
            b'[' | b'{' => {
                budget.spend(0).ok()?;
                depth += 1;
                at + 1
            }
            b']' | b'}' => {
                depth -= 1;
                at + 1
            }
            b'"' => loose_string_end(text, at)?,
            b'\'' => value_end(text, at)?,
            b'/' => skip_blank(text, at).max(at + 1),
            _ => at + 1,
        };
        if depth == 0 {
            return Some(at);
        }
    }
}

fn loose_string_end(text: &str, start: usize) -> Option<usize> {
    let mut end = value_end(text, start)?;
    while !may_end_at(text, end) {
        let next = json::string_end(text.as_bytes(), end, b'"')?;
        // No string goes past its line, so its closing quote is missing.
        if let Some(length) = text[end..next].find('\n') {
            return Some(end + text[end..end + length].trim_end_matches([',', '\r']).len());
        }
        end = next;
    }
    Some(end)
}

fn end_in_window(text: &str, start: usize) -> Option<usize> {
    value_end(head(text, start + WINDOW_BYTES), start)
}

/// Counts the brackets of the containers that are longer than a window, and lets the scanner skip the rest.
fn long_container_end(text: &str, start: usize, budget: &Budget) -> Option<usize> {
    let mut at = start;
    let mut depth = 0_usize;
    let mut next_check = start;
    // A window that was scanned in vain is not scanned again, or deep nesting would take quadratic time.
    let mut next_window = start + WINDOW_BYTES;
    loop {
        at = match *text.as_bytes().get(at)? {
            b'[' | b'{' if at < next_window => {
                depth += 1;
                at + 1
            }
            b'[' | b'{' => end_in_window(text, at).unwrap_or_else(|| {
                next_window = at + WINDOW_BYTES;
                at
            }),
            b']' | b'}' if depth == 1 => return Some(at + 1),
            b']' | b'}' => {
                depth -= 1;
                at + 1
            }
            b'"' | b'\'' => value_end(text, at)?,
            b'/' => skip_blank(text, at).max(at + 1),
            _ => at + 1,
        };
        if at >= next_check {
            budget.check().ok()?;
            next_check = at + WINDOW_BYTES;
        }
    }
}
