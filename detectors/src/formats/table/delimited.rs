//! Whether a separator fits a text.

use foldout_base::lines::{LineEnding, head};

use super::cells::{self, Cell, filled};
use super::header;
use super::layout::{MAX_HEADER_BYTES, Proof, SAMPLE_BYTES, SAMPLE_ROWS};
use super::values::Class;
use crate::budget::Budget;

/// A table this wide may have rows that leave out their last cells, and long names.
const WIDE_COLUMNS: usize = 5;
/// So many of the rows must have the right number of cells.
const STEADY_PERCENT: usize = 80;
const MIN_STEADY_ROWS: usize = 3;
/// With fewer rows than this, steady columns may be chance.
const MIN_FIRM_ROWS: usize = 10;
const MIN_COLUMNS_WITHOUT_HEADER: usize = 3;
const MAX_NAME_BYTES: usize = 120;
const MAX_NAME_WORDS: usize = 8;
/// The sample grows up to this length if that is what it takes to see a few rows.
pub const LONG_ROWS_BYTES: usize = 1 << 20;

pub struct Fit {
    pub separator: u8,
    pub columns: usize,
    pub has_header: bool,
    /// Its rows are too regular to be anything else, header or not.
    pub is_firm: bool,
}

/// How `separator` fits the rows that start `text`, if they have a steady number of cells.
pub fn fit(text: &str, separator: u8, proof: Proof) -> Option<Fit> {
    let mut sample = sample_rows(text, separator);
    let first_row = sample.next().filter(|row| row.len() <= MAX_HEADER_BYTES)?;
    let first: Vec<_> = cells::delimited(first_row, separator).collect();
    let is_spaced = separator != b'\t' && first_row.contains(&format!("{} ", char::from(separator)));
    let is_like_prose = is_spaced && first.len() == 2;
    if filled(&first) < 2 || filled(&first) * 2 <= first.len() || is_like_prose {
        return None;
    }
    // Some writers leave out the empty cells at the end of a row.
    let fewest = if first.len() >= WIDE_COLUMNS && !is_spaced { first.len() / 2 + 1 } else { first.len() };
    let is_steady = |row: &Vec<Cell<'_>>| (fewest..=first.len()).contains(&row.len());
    let mut rows = Vec::new();
    let mut is_after_blank = false;
    for row in sample {
        let row: Vec<_> = cells::delimited(row, separator).take(first.len() + 1).collect();
        if std::mem::replace(&mut is_after_blank, filled(&row) == 0)
            && !is_after_blank
            && row.len() != first.len()
            && rows.len() >= MIN_FIRM_ROWS
        {
            break;
        }
        rows.extend((!is_after_blank).then_some(row));
        if rows.len() == SAMPLE_ROWS {
            break;
        }
    }
    let sampled = rows.len();
    if !is_steady(rows.first()?) {
        return None;
    }
    rows.retain(is_steady);
    if rows.len() * 100 < sampled * STEADY_PERCENT || names_groups(&first, &rows) {
        return None;
    }
    let has_header = header::is_header(&first, &rows);
    let is_indentation = first[0].is_empty() && rows[0][0].is_empty();
    let is_name = |cell: &Cell<'_>| {
        cell.len() <= MAX_NAME_BYTES
            && (cell.split(' ').count() <= MAX_NAME_WORDS || first.len() >= WIDE_COLUMNS)
    };
    let is_firm = is_regular(&rows)
        && !starts_log_or_hit(&first)
        && (separator == b'|' || rows.len() == sampled && !is_spaced);
    let has_columns = match has_header {
        true => first.iter().all(is_name),
        false => first.len() >= MIN_COLUMNS_WITHOUT_HEADER || is_firm && are_words(&rows),
    };
    let is_likely = rows.len() >= MIN_STEADY_ROWS
        && !is_indentation
        && !is_code(if is_firm && !has_header { &first[..1] } else { &first })
        && has_columns;
    // Logs and listings have tabs and bars too.
    let may_be_log = first.len() < MIN_COLUMNS_WITHOUT_HEADER || first.iter().any(|cell| cell.contains(':'));
    let is_firm = is_firm && (matches!(separator, b',' | b';') || !may_be_log);
    (is_likely || proof == Proof::Hinted).then_some(Fit {
        separator,
        columns: first.len(),
        has_header,
        is_firm,
    })
}

/// The whole rows at the start of `text`.
fn sample_rows(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let ending = LineEnding::of_first_line(text);
    let sample = head(text, LONG_ROWS_BYTES);
    let (mut read, mut rows) = (0, 0);
    std::iter::from_fn(move || {
        if read == sample.len() || read > SAMPLE_BYTES && rows > MIN_STEADY_ROWS {
            return None;
        }
        let rest = &sample[read..];
        let row = &rest[..cells::row_length(rest, separator, ending, &Budget::unlimited())];
        read += row.len();
        rows += 1;
        (read < sample.len() || read == text.len()).then_some(row)
    })
}

/// Whether `first` only names groups of the columns that the next row names.
fn names_groups(first: &[Cell<'_>], rows: &[Vec<Cell<'_>>]) -> bool {
    let [second, rows @ ..] = rows else { return false };
    let has_spans = first.windows(2).any(|pair| pair[1].is_empty() || pair[0] == pair[1]);
    has_spans
        && filled(second) == first.len()
        && !second.iter().any(|cell| Class::of(cell).is_figure())
        && header::votes(second, rows) > 1
}

/// Whether there are many rows, all of one length, with a column of numbers or dates.
fn is_regular(rows: &[Vec<Cell<'_>>]) -> bool {
    let has_figures = |at: usize| {
        let mut values = rows.iter().map(|row| &row[at]).filter(|cell| Class::of(cell).is_value()).peekable();
        values.peek().is_some() && values.all(|cell| Class::of(cell).is_figure() || is_size(cell))
    };
    rows.len() >= MIN_FIRM_ROWS
        && rows.iter().all(|row| row.len() == rows[0].len())
        && (0..rows[0].len()).any(has_figures)
}

/// `4.0K`, `12G`.
fn is_size(cell: &str) -> bool {
    cell.strip_suffix(['K', 'M', 'G', 'T']).is_some_and(|number| Class::of(number).is_quantity())
}

/// Two columns may be numbered lines of text, unless most rows have only words and paths.
fn are_words(rows: &[Vec<Cell<'_>>]) -> bool {
    let is_path = |cell: &str| {
        cell.trim_start_matches('.').starts_with('/') && !cell.starts_with("//") && !cell.starts_with("/*")
    };
    let is_words = |row: &&Vec<Cell<'_>>| {
        row.iter().all(|cell| !cell.is_empty() && (!cell.contains(' ') || is_path(cell)))
    };
    rows.iter().filter(is_words).count() * 100 >= rows.len() * STEADY_PERCENT
}

/// Whether the row starts as `10:00:01,123 INFO` or `a.csv:12:` do.
fn starts_log_or_hit(cells: &[Cell<'_>]) -> bool {
    let has_milliseconds = cells[1].split_once(' ').is_some_and(|(start, _)| start.parse::<u16>().is_ok());
    cells[0].contains(':') && (Class::of(&cells[0]) != Class::Stamp || has_milliseconds)
}

fn is_code(cells: &[Cell<'_>]) -> bool {
    cells
        .iter()
        .any(|cell| cell.contains(['{', '}', '=', '\t', '`']) || cell.starts_with(['[', '(', '\'', '<']))
        || cells.last().is_some_and(|last| last.ends_with(';'))
}
