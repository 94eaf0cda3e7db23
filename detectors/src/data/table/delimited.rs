//! Whether a separator fits a text, and whether its first row is a header.

use std::borrow::Cow;

use super::cells;
use super::layout::{MAX_HEADER_BYTES, Proof, SAMPLE_BYTES, SAMPLE_ROWS};
use crate::data::describe::is_date;
use crate::data::head;
use crate::data::value::is_number;

pub struct Fit {
    pub separator: u8,
    pub columns: usize,
    pub has_header: bool,
}

/// How `separator` fits the rows that start `text`, if they have a steady number of cells.
pub fn fit(text: &str, separator: u8, proof: Proof) -> Option<Fit> {
    let mut rows = sample_rows(text, separator);
    let first_row = rows.next().filter(|row| row.len() <= MAX_HEADER_BYTES)?;
    let first: Vec<_> = cells::delimited(first_row, separator).collect();
    let filled = first.iter().filter(|cell| !cell.is_empty()).count();
    let is_spaced = separator != b'\t' && first_row.contains(&format!("{} ", char::from(separator)));
    let is_like_prose = is_spaced && first.len() == 2;
    if filled < 2 || filled * 2 <= first.len() || is_like_prose {
        return None;
    }
    // Some writers leave out the empty cells at the end of a row.
    let fewest = if first.len() >= 5 && !is_spaced { first.len() / 2 + 1 } else { first.len() };
    let is_steady = |row: &&&str| (fewest..=first.len()).contains(&cells::delimited(row, separator).count());
    let rows: Vec<_> = rows.filter(|row| !row.trim().is_empty()).take(SAMPLE_ROWS).collect();
    let steady = rows.iter().filter(is_steady).count();
    if !is_steady(&rows.first()?) || steady * 10 < rows.len() * 8 {
        return None;
    }
    let has_header = is_header(&first);
    let is_indentation = first[0].is_empty() && rows[0].as_bytes()[0] == separator;
    let is_name =
        |cell: &Cow<'_, str>| cell.len() <= 120 && (cell.split(' ').count() <= 8 || first.len() > 4);
    let is_likely = steady >= 3
        && !is_indentation
        && !is_code(&first)
        && if has_header { first.iter().all(is_name) } else { first.len() >= 3 };
    (is_likely || proof == Proof::None).then_some(Fit { separator, columns: first.len(), has_header })
}

/// The whole rows at the start of `text`.
fn sample_rows(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = head(text, SAMPLE_BYTES);
    let is_cut = rest.len() < text.len();
    std::iter::from_fn(move || {
        let row;
        (row, rest) = rest.split_at(cells::row_length(rest, separator));
        let is_whole = !(is_cut && rest.is_empty());
        (is_whole && !row.is_empty()).then_some(row)
    })
}

/// A header has next to no numbers or dates, years aside.
fn is_header(cells: &[Cow<'_, str>]) -> bool {
    let is_year = |cell: &str| cell.len() == 4 && cell.starts_with(['1', '2']);
    let is_data = |cell: &str| is_number(cell) && !is_year(cell) || is_date(cell);
    !is_data(&cells[0]) && cells.iter().filter(|cell| is_data(cell)).count() <= cells.len() / 8
}

fn is_code(cells: &[Cow<'_, str>]) -> bool {
    cells
        .iter()
        .any(|cell| cell.contains(['{', '}', '=', '\t', '`']) || cell.starts_with(['[', '(', '\'', '<']))
        || cells.last().is_some_and(|last| last.ends_with(';'))
}
