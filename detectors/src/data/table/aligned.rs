//! Columns that are parted by nothing but spaces, as `kubectl get`, `docker ps` and `df` print them.

use std::borrow::Cow;

use super::cells::{self, is_rule};
use crate::data::describe::is_date;
use crate::data::lines::Line;

/// Whether the first of `lines` is a header of names, and the others are rows in its columns.
pub fn is_table(lines: &[Line<'_>]) -> bool {
    let [header, rows @ ..] = lines else { return false };
    if rows.len() < 3 || !could_be_header(header.text) {
        return false;
    }
    let starts = column_starts(lines);
    let names = cells::aligned(header.raw, &starts);
    let is_name = |name: &Cow<'_, str>| name.split(' ').count() <= 4 && !is_date(name);
    // A line that repeats a word of the first in the same place makes that one a row, not a header.
    let is_row = |row: &&Line<'_>| {
        let cells = cells::aligned(row.raw, &starts);
        let filled = || cells.iter().zip(&names).filter(|(cell, _)| !cell.is_empty());
        filled().count() * 2 > names.len() && filled().all(|(cell, name)| cell != name)
    };
    let is_clear_header = header.text == header.text.to_uppercase() || is_rule(rows[0].text);
    let fewest_columns = if is_clear_header { 2 } else { 3 };
    names.len() >= fewest_columns
        && names.iter().all(is_name)
        && rows.iter().filter(is_row).count() * 10 >= rows.len() * 9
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
    let header: Vec<_> = header.raw.trim_end().chars().take(MAX_WIDTH).map(|c| c != ' ').collect();
    let mut filled = vec![0; header.len()];
    for row in rows.iter().filter(|row| !is_rule(row.text)) {
        filled.iter_mut().zip(row.raw.chars()).for_each(|(rows, c)| *rows += usize::from(c != ' '));
    }
    // One row may be out of line: a footer, or one with a cell too wide.
    let strays = usize::from(rows.len() >= 10);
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
