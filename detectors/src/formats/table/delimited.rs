//! Whether a separator fits a text, and whether its first row is a header.

use std::borrow::Cow;

use foldout_base::lines::head;

use super::cells;
use super::layout::{MAX_HEADER_BYTES, Proof, SAMPLE_BYTES, SAMPLE_ROWS};
use crate::budget::Budget;
use crate::data::write::is_number;
use crate::text::dates::is_date;

/// A table this wide may have rows that leave out their last cells, and long names.
const WIDE_COLUMNS: usize = 5;
/// So many of the rows must have the right number of cells.
const STEADY_PERCENT: usize = 80;
const MIN_STEADY_ROWS: usize = 3;
const MIN_COLUMNS_WITHOUT_HEADER: usize = 3;
const MAX_NAME_BYTES: usize = 120;
const MAX_NAME_WORDS: usize = 8;
/// One cell in this many of a header may be a number or a date.
const CELLS_PER_NUMBER: usize = 8;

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
    let fewest = if first.len() >= WIDE_COLUMNS && !is_spaced { first.len() / 2 + 1 } else { first.len() };
    let is_steady = |row: &&&str| (fewest..=first.len()).contains(&cells::delimited(row, separator).count());
    let rows: Vec<_> = rows.filter(|row| !row.trim().is_empty()).take(SAMPLE_ROWS).collect();
    let steady = rows.iter().filter(is_steady).count();
    if !is_steady(&rows.first()?) || steady * 100 < rows.len() * STEADY_PERCENT {
        return None;
    }
    let has_header = is_header(&first);
    let is_indentation = first[0].is_empty() && rows[0].as_bytes()[0] == separator;
    let is_name = |cell: &Cow<'_, str>| {
        cell.len() <= MAX_NAME_BYTES
            && (cell.split(' ').count() <= MAX_NAME_WORDS || first.len() >= WIDE_COLUMNS)
    };
    let is_likely = steady >= MIN_STEADY_ROWS
        && !is_indentation
        && !is_code(&first)
        && if has_header { first.iter().all(is_name) } else { first.len() >= MIN_COLUMNS_WITHOUT_HEADER };
    (is_likely || proof == Proof::Hinted).then_some(Fit { separator, columns: first.len(), has_header })
}

/// The whole rows at the start of `text`.
fn sample_rows(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = head(text, SAMPLE_BYTES);
    let is_cut = rest.len() < text.len();
    std::iter::from_fn(move || {
        let (row, after) = rest.split_at(cells::row_length(rest, separator, &Budget::unlimited()));
        rest = after;
        let is_whole = !(is_cut && rest.is_empty());
        (is_whole && !row.is_empty()).then_some(row)
    })
}

/// A header has next to no numbers or dates, years aside.
fn is_header(cells: &[Cow<'_, str>]) -> bool {
    let is_year = |cell: &str| cell.len() == "2026".len() && cell.starts_with(['1', '2']);
    let is_data = |cell: &str| is_number(cell) && !is_year(cell) || is_date(cell);
    !is_data(&cells[0]) && cells.iter().filter(|cell| is_data(cell)).count() <= cells.len() / CELLS_PER_NUMBER
}

fn is_code(cells: &[Cow<'_, str>]) -> bool {
    cells
        .iter()
        .any(|cell| cell.contains(['{', '}', '=', '\t', '`']) || cell.starts_with(['[', '(', '\'', '<']))
        || cells.last().is_some_and(|last| last.ends_with(';'))
}
