//! Finds TOML's headers and pairs without parsing their values, which takes many times longer.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::json::string_end;
use memchr::{memchr, memmem};

use crate::budget::Budget;
use crate::data::value::Value;

/// A multi-line string may end in two quotes of its own before its three closing ones.
const MAX_CLOSING_QUOTES: usize = 5;

/// A `[header]` or a `key = value`, with the comments above it, to the end of its last line.
pub struct Statement<'a> {
    pub range: Range<usize>,
    pub kind: StatementKind,
    /// Its dotted key, as it is written.
    key: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StatementKind {
    Table,
    ListItem,
    Pair {
        value_start: usize,
    },
    /// A line that is not TOML.
    Foreign,
}

impl<'a> Statement<'a> {
    pub fn is_header(&self) -> bool {
        matches!(self.kind, StatementKind::Table | StatementKind::ListItem)
    }

    /// The parts of its key.
    pub fn path(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        let mut rest = self.key;
        std::iter::from_fn(move || {
            rest = rest.trim_start_matches([' ', '\t', '.']);
            let (part, after) = rest.split_at(key_part_end(rest.as_bytes(), 0)?);
            rest = after;
            Some(if part.starts_with('\'') { part.trim_matches('\'').into() } else { Value(part).text() })
        })
    }
}

/// The statements of `source[range]`, until the work must stop.
pub fn statements<'a>(
    source: &'a str,
    range: Range<usize>,
    budget: &Budget,
) -> impl Iterator<Item = Statement<'a>> {
    let text = source.get(..range.end).unwrap_or_default();
    let mut at = range.start;
    std::iter::from_fn(move || {
        let mut rest =
            text.get(at..)?.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == '\u{feff}');
        let start = text.len() - rest.len();
        while rest.starts_with('#') {
            let comment_length = line_end(rest.as_bytes(), 0);
            budget.spend(comment_length).ok()?;
            rest = rest[comment_length..].trim_ascii_start();
        }
        if rest.is_empty() {
            return None;
        }
        let code_start = text.len() - rest.len();
        let (kind, key) = opening(text, code_start).unwrap_or((StatementKind::Foreign, ""));
        at = match kind {
            StatementKind::Pair { value_start } => pair_end(text.as_bytes(), value_start, budget)?,
            _ => line_end(text.as_bytes(), code_start),
        };
        budget.spend(at - code_start).ok()?;
        Some(Statement { range: start..at, kind, key })
    })
}

fn opening(text: &str, start: usize) -> Option<(StatementKind, &str)> {
    let bytes = text.as_bytes();
    let skip_spaces =
        |at: usize| at + bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let brackets = bytes[start..].iter().take(2).take_while(|&&byte| byte == b'[').count();
    let mut at = start + brackets;
    loop {
        at = skip_spaces(key_part_end(bytes, skip_spaces(at))?);
        if bytes.get(at) != Some(&b'.') {
            break;
        }
        at += 1;
    }
    let is_last_on_line = |at: usize| matches!(bytes.get(skip_spaces(at)), None | Some(b'\r' | b'\n' | b'#'));
    let kind = match (brackets, &bytes[at..]) {
        (0, [b'=', ..]) => StatementKind::Pair { value_start: skip_spaces(at + 1) },
        (1, [b']', ..]) if is_last_on_line(at + 1) => StatementKind::Table,
        (2, [b']', b']', ..]) if is_last_on_line(at + 2) => StatementKind::ListItem,
        _ => return None,
    };
    Some((kind, &text[start + brackets..at]))
}

fn key_part_end(text: &[u8], at: usize) -> Option<usize> {
    let is_bare = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..);
    match *text.get(at)? {
        b'"' | b'\'' => quoted_end(text, at),
        _ => Some(at + text[at..].iter().take_while(is_bare).count()).filter(|&end| end > at),
    }
}

/// The end of the string that opens at `at`.
fn quoted_end(text: &[u8], at: usize) -> Option<usize> {
    let quote = text[at];
    let triple = [quote; 3];
    if !text[at..].starts_with(&triple) {
        let end = if quote == b'"' {
            string_end(text, at + 1, quote)?
        } else {
            at + 2 + memchr(quote, &text[at + 1..])?
        };
        return memchr(b'\n', &text[at..end]).is_none().then_some(end);
    }
    let mut from = at + triple.len();
    loop {
        let close = from + memmem::find(text.get(from..)?, &triple)?;
        let backslashes = text[..close].iter().rev().take_while(|&&byte| byte == b'\\').count();
        if quote == b'\'' || backslashes.is_multiple_of(2) {
            return Some(
                close
                    + text[close..]
                        .iter()
                        .take(MAX_CLOSING_QUOTES)
                        .take_while(|&&byte| byte == quote)
                        .count(),
            );
        }
        from = close + 1;
    }
}

fn line_end(text: &[u8], at: usize) -> usize {
    memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length + 1)
}

/// The end of the line on which the value at `at` ends. `None` if the work must stop.
fn pair_end(text: &[u8], mut at: usize, budget: &Budget) -> Option<usize> {
    let mut depth = 0_usize;
    while let Some(byte) = text.get(at) {
        match byte {
            b'\n' | b'#' if depth == 0 => return Some(line_end(text, at)),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),

            _ => {}
        }
        at = token_end(text, at, budget)?;
    }
    Some(text.len())
}

/// The items of the array whose bracket is at `open`. `None` if it is not closed, or the work must stop.
pub fn array_items(text: &[u8], open: usize, budget: &Budget) -> Option<Vec<Range<usize>>> {
    let mut items = Vec::new();
    let mut item: Option<Range<usize>> = None;
    let mut depth = 0_usize;
    let mut end = open + 1;
    loop {
        let start = end;
        let byte = *text.get(start)?;
        end = token_end(text, start, budget)?;
        match byte {
            b']' if depth == 0 => break,
            b',' if depth == 0 => items.extend(item.take()),
            b'#' | b' ' | b'\t' | b'\r' | b'\n' => {}
            _ => item.get_or_insert(start..end).end = end,
        }
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.checked_sub(1)?,

            _ => {}
        }
    }
    items.extend(item);
    // What is not TOML after the array would be in no item.
    let rest = text[end..].trim_ascii();
    (rest.is_empty() || rest.starts_with(b"#")).then_some(items)
}

/// The end of the comment, string or single byte at `at`. A string left open runs to the end of the text.
///
/// `None` if the work must stop.
#[inline]
fn token_end(text: &[u8], at: usize, budget: &Budget) -> Option<usize> {
    let end = match text[at] {
        b'#' => line_end(text, at),
        b'"' | b'\'' => quoted_end(text, at).unwrap_or(text.len()),
        b',' | b'[' | b'{' => at + 1,
        // A long value has many of the above, so the bytes between them need not be counted.
        _ => return Some(at + 1),
    };
    budget.spend(end - at).ok()?;
    Some(end)
}
