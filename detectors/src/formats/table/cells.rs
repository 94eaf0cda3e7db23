//! Cuts one row into cells.
//!
//! A CSV library takes a stray quote, as in `5" disk`, to open a cell that swallows the rows after it,
//! and is costly to set up for a single row. Here a quote counts only if it is properly closed.

use std::borrow::Cow;

use memchr::{memchr, memchr2};

use crate::budget::Budget;

/// The length of the row that starts `text`, with its line ending. Quoted cells may span lines.
pub fn row_length(text: &str, separator: u8, budget: &Budget) -> usize {
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(distance) = memchr2(b'"', b'\n', &bytes[at..]) {
        at += distance;
        if bytes[at] == b'\n' || budget.spend(distance).is_err() {
            return at + 1;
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
fn quoted_length(text: &[u8], separator: u8) -> Option<usize> {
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

pub fn delimited(row: &str, separator: u8) -> impl Iterator<Item = Cow<'_, str>> {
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

pub const BARS: [char; 4] = ['|', '│', '┃', '┆'];

/// The cells between the bars of a Markdown or SQL-shell row. `\|` is a bar inside a cell.
pub fn ruled(row: &str, has_border: bool) -> impl Iterator<Item = Cow<'_, str>> {
    let mut row = row.trim_start_matches('\u{feff}').trim();
    if has_border {
        row = row.strip_prefix(BARS).unwrap_or(row);
        row = row.strip_suffix(BARS).unwrap_or(row);
    }
    let mut previous = ' ';
    let cells = row.split(move |c: char| std::mem::replace(&mut previous, c) != '\\' && BARS.contains(&c));
    cells
        .map(str::trim)
        .map(|cell| if cell.contains("\\|") { cell.replace("\\|", "|").into() } else { cell.into() })
}

/// Whether `line` is only a rule, such as `+---+---+` or `|:--|--:|`.
pub fn is_rule(line: &str) -> bool {
    let is_stroke = |c: char| matches!(c, '-' | '=' | '─' | '━' | '═' | '╌');
    let is_joint = |c: char| matches!(c, '+' | '|' | ':' | ' ' | '\t' | '\u{2500}'..='\u{257f}');
    line.chars().all(|c| is_stroke(c) || is_joint(c)) && line.chars().filter(|&c| is_stroke(c)).count() >= 2
}

/// The cells of a row whose second and later columns start at the characters `starts`.
pub fn aligned<'a>(row: &'a str, starts: &[usize]) -> Vec<Cow<'a, str>> {
    let row = row.trim_start_matches('\u{feff}').trim_end();
    let mut places = row.char_indices().map(|(at, _)| at).enumerate();
    let mut cells = Vec::with_capacity(starts.len() + 1);
    let mut from = 0;
    for &start in starts {
        let mut to = places.find(|(column, _)| *column == start).map_or(row.len(), |(_, at)| at);
        // A number aligned to the right may be wider than any that was looked at.
        if !row[to..].is_empty() && !row[to..].starts_with(' ') {
            to = row[from..to].rfind(' ').map_or(to, |space| from + space);
        }
        cells.push(row[from..to].trim().into());
        from = to;
    }
    cells.push(row[from..].trim().into());
    cells
}
