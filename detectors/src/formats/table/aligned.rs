//! Columns that are parted by nothing but spaces, as `kubectl get`, `docker ps` and `df` print them.

use std::borrow::Cow;

use foldout_base::lines::Line;

use super::cells::{self, is_rule};
use crate::text::dates::is_date;

const MIN_ROWS: usize = 3;
const MAX_NAME_WORDS: usize = 4;
/// So many of the lines must be rows.
const ROWS_PERCENT: usize = 90;
/// Among this many rows, one may be out of line: a footer, or one with a cell too wide.
const ROWS_PER_STRAY: usize = 10;

/// Whether the first of `lines` is a header of names, and the others are rows in its columns.
pub fn is_table(lines: &[Line<'_>]) -> bool {
    let [header, rows @ ..] = lines else { return false };
    if rows.len() < MIN_ROWS || !could_be_header(header.trimmed()) {
        return false;
    }
    let starts = column_starts(lines);
    let names = cells::aligned(header.text, &starts);
    let is_name = |name: &Cow<'_, str>| name.split(' ').count() <= MAX_NAME_WORDS && !is_date(name);
    // A line that repeats a word of the first in the same place makes that one a row, not a header.
    let is_row = |row: &&Line<'_>| {
        let cells = cells::aligned(row.text, &starts);
        let filled = || cells.iter().zip(&names).filter(|(cell, _)| !cell.is_empty());
        filled().count() * 2 > names.len() && filled().all(|(cell, name)| cell != name)
    };
    let is_clear_header = header.trimmed() == header.trimmed().to_uppercase() || is_rule(rows[0].trimmed());
    let fewest_columns = if is_clear_header { 2 } else { 3 };
    names.len() >= fewest_columns
        && names.iter().all(is_name)
        && rows.iter().filter(is_row).count() * 100 >= rows.len() * ROWS_PERCENT
}

fn could_be_header(text: &str) -> bool {
    text.contains("  ")
        && !text.ends_with(['.', ':'])
        && text.chars().all(|c| c.is_alphanumeric() || " _-%#()/.:$+".contains(c))
        && text.split_whitespace().all(|word| word == "#" || word.contains(char::is_alphabetic))
}

/// The characters at which the second and later columns start: after each gap that runs down all of
/// `lines`, unless it is a space inside a name or a cell.
pub fn column_starts(lines: &[Line<'_>]) -> Vec<usize> {
    const MAX_WIDTH: usize = 2000;
    let Some((header, rows)) = lines.split_first() else { return Vec::new() };
    let header: Vec<_> = header.text.trim_end().chars().take(MAX_WIDTH).map(|c| c != ' ').collect();
    let mut filled = vec![0; header.len()];
    for row in rows.iter().filter(|row| !is_rule(row.trimmed())) {
        for (rows, c) in filled.iter_mut().zip(row.text.chars()) {
            *rows += usize::from(c != ' ');
        }
    }

    let strays = usize::from(rows.len() >= ROWS_PER_STRAY);
    let is_gap = |at: usize| !header[at] && filled[at] <= strays;
    let mut starts = Vec::new();
    let mut at = 0;
    while let Some(start) = (at..header.len()).find(|&at| !is_gap(at)) {
        let end = (start..header.len()).find(|&at| is_gap(at)).unwrap_or(header.len());
        let is_named = header[start..end].contains(&true);
        let is_rest_of_name = start == at + 1
            && header[start]
            && at > 0
            && header[at - 1]
            && filled[start..end].iter().all(|&rows| rows <= strays);
        if at > 0 && is_named && !is_rest_of_name {
            starts.push(start);
        }
        at = end;
    }
    starts
}
