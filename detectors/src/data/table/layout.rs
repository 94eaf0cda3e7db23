//! Works out where a table's header is and how its columns are parted.

use std::borrow::Cow;
use std::ops::Range;

use super::cells::{self, BARS, is_rule};
use crate::data::lines::{Line, first_lines};
use crate::data::value::is_number;

const SAMPLE_BYTES: usize = 128 * 1024;
const SAMPLE_ROWS: usize = 40;
/// How many lines may stand above the header.
const TITLE_LINES: usize = 12;
pub const MAX_HEADER_BYTES: usize = 16 * 1024;
const SEPARATORS: [u8; 4] = [b'\t', b',', b';', b'|'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Delimited(u8),
    /// Bars between cells and a rule under the header: Markdown and SQL shells.
    Ruled,
    Aligned,
}

/// How sure it must be that a text is a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    /// Steady columns under a header of names.
    Header,
    /// Steady columns.
    Columns,
    /// A hint says so.
    None,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Layout {
    pub style: Style,
    /// From the header, or the first row if there is none, to the end of the table.
    pub body: Range<usize>,
    pub has_header: bool,
}

impl Layout {
    pub fn find(source: &str, range: Range<usize>, proof: Proof) -> Option<Self> {
        let lines = first_lines(source, range.clone(), SAMPLE_BYTES).filter(|line| !line.text.is_empty());
        let lines: Vec<_> = lines.take(TITLE_LINES + SAMPLE_ROWS).collect();
        let layout =
            |style, line: &Line<'_>, has_header| Self { style, body: line.start..range.end, has_header };
        for (at, line) in lines.iter().enumerate().take(TITLE_LINES) {
            if line.text.starts_with("```") || line.text.contains('\x1b') || line.raw.len() > MAX_HEADER_BYTES
            {
                break;
            }
            let rest = &lines[at..];
            if is_ruled(rest) {
                return Some(layout(Style::Ruled, line, true));
            }
            let fits = SEPARATORS.iter().filter_map(|&separator| {
                Some((delimited_fit(&source[line.start..range.end], separator, proof)?, separator))
            });
            if let Some(((_, has_header), separator)) = fits.rev().max_by_key(|((columns, _), _)| *columns) {
                // What looks like a row, but has no header, is no title either.
                let is_proved = has_header || proof != Proof::Header && at == 0 || proof == Proof::None;
                return is_proved.then(|| layout(Style::Delimited(separator), line, has_header));
            }
            if is_aligned(rest) {
                return Some(layout(Style::Aligned, line, true));
            }
        }
        // A table of one column, or a ragged one.
        let first =
            lines.first().filter(|first| proof == Proof::None && first.raw.len() <= MAX_HEADER_BYTES)?;
        let separator = SEPARATORS.into_iter().find(|&separator| first.text.contains(char::from(separator)));
        Some(layout(Style::Delimited(separator.unwrap_or(b',')), first, true))
    }

    /// The length of the row that starts `text`.
    pub fn row_length(&self, text: &str) -> usize {
        match self.style {
            Style::Delimited(separator) => cells::row_length(text, separator),
            Style::Ruled | Style::Aligned => text.find('\n').map_or(text.len(), |at| at + 1),
        }
    }

    /// Whether the lines in the middle and near the end of the table are like its rows.
    pub fn holds_throughout(&self, source: &str) -> bool {
        let is_row = |line: &Line<'_>| match self.style {
            Style::Delimited(separator) => line.text.contains([char::from(separator), '"']),
            Style::Ruled => line.text.contains(BARS) || is_rule(line.text),
            Style::Aligned => line.text.contains("  "),
        };
        let mut sample = first_lines(source, self.body.clone(), SAMPLE_BYTES);
        if self.style == Style::Ruled
            && sample.any(|line| line.raw.starts_with("##") || line.raw.starts_with("# ") && !is_row(&line))
        {
            return false;
        }
        let may_span_lines = matches!(self.style, Style::Delimited(_))
            && crate::data::head(&source[self.body.clone()], 8192).contains('"');
        may_span_lines
            || (1..=3).all(|quarter| {
                let from = source.floor_char_boundary(self.body.start + self.body.len() * quarter / 4);
                let lines = first_lines(source, from..self.body.end, 8192)
                    .skip(1)
                    .filter(|line| !line.text.is_empty());
                let (rows, others): (Vec<_>, Vec<_>) = lines.take(12).partition(is_row);
                others.len() <= 2 || rows.len() > others.len() * 2
            })
    }
}

/// A table's column names, and how to cut its rows.
pub struct Columns {
    pub names: Vec<String>,
    style: Style,
    has_border: bool,
    starts: Vec<usize>,
}

impl Columns {
    pub fn of(source: &str, layout: &Layout) -> Option<Self> {
        let body = source.get(layout.body.clone())?;
        let header = &body[..layout.row_length(body)];
        let mut columns = Self {
            names: Vec::new(),
            style: layout.style,
            has_border: header.trim_start_matches(['\u{feff}', ' ']).starts_with(BARS),
            starts: Vec::new(),
        };
        if layout.style == Style::Aligned {
            let lines =
                first_lines(source, layout.body.clone(), SAMPLE_BYTES).filter(|line| !line.text.is_empty());
            columns.starts = column_starts(&lines.take(SAMPLE_ROWS).collect::<Vec<_>>());
        }
        let mut names = indexmap::IndexSet::<String, foldhash::fast::RandomState>::default();
        for (at, cell) in columns.cells(header).into_iter().enumerate() {
            let name =
                if cell.is_empty() || !layout.has_header { format!("column{}", at + 1) } else { cell.into() };
            if names.contains(&name) {
                names.insert(format!("{name}_{}", at + 1))
            } else {
                names.insert(name)
            };
        }
        columns.names = names.into_iter().collect();
        Some(columns)
    }

    pub fn cells<'a>(&self, row: &'a str) -> Vec<Cow<'a, str>> {
        match self.style {
            Style::Delimited(separator) => cells::delimited(row, separator).collect(),
            Style::Ruled => cells::ruled(row, self.has_border),
            Style::Aligned => cells::aligned(row, &self.starts),
        }
    }
}

fn is_ruled(lines: &[Line<'_>]) -> bool {
    let has_bar = |line: &Line<'_>| line.text.contains(BARS) && !is_rule(line.text);
    // DuckDB has a line of types between the header and the rule.
    let Some(rule) = lines.iter().take(3).position(|line| is_rule(line.text)) else { return false };
    let rows = &lines[rule + 1..];
    let others = rows.iter().filter(|line| !line.text.contains(BARS) && !is_rule(line.text)).count();
    rule > 0 && lines[..rule].iter().all(has_bar) && rows.first().is_some_and(has_bar) && others <= 2
}

/// If the rows that start `text` have a steady number of cells: that number, and whether the first is a
/// header.
fn delimited_fit(text: &str, separator: u8, proof: Proof) -> Option<(usize, bool)> {
    let mut rest = crate::data::head(text, SAMPLE_BYTES);
    let is_cut = rest.len() < text.len();
    let mut rows = std::iter::from_fn(|| {
        let row;
        (row, rest) = rest.split_at(cells::row_length(rest, separator));
        (!row.is_empty() && !(is_cut && rest.is_empty())).then_some(row)
    });
    let first_row = rows.next().filter(|row| row.len() <= MAX_HEADER_BYTES)?;
    let first: Vec<_> = cells::delimited(first_row, separator).collect();
    let filled = first.iter().filter(|cell| !cell.is_empty()).count();
    if filled < 2 || filled * 2 <= first.len() {
        return None;
    }
    let rows: Vec<_> = rows.filter(|row| !row.trim().is_empty()).take(SAMPLE_ROWS).collect();
    let is_steady = |row: &&&str| cells::delimited(row, separator).count() == first.len();
    let steady = rows.iter().filter(is_steady).count();
    let is_spaced = |row: &&&str| separator != b'\t' && row.contains(&format!("{} ", char::from(separator)));
    let is_like_prose = first.len() == 2 && is_spaced(&&first_row);
    let least = if proof == Proof::None { 1 } else { 3 };
    if steady < least || steady * 10 < rows.len() * 8 || !rows.first().iter().all(is_steady) || is_like_prose
    {
        return None;
    }
    let is_year = |cell: &str| cell.len() == 4 && cell.starts_with(['1', '2']);
    let is_data = |cell: &str| is_number(cell) && !is_year(cell) || crate::data::describe::is_date(cell);
    let has_header =
        !is_data(&first[0]) && first.iter().filter(|cell| is_data(cell)).count() <= first.len() / 8;
    let is_code = |cell: &Cow<'_, str>| {
        cell.contains(['{', '}', '=', '\t', '`']) || cell.starts_with(['[', '(', '\'', '<'])
    };
    let is_name =
        |cell: &Cow<'_, str>| cell.len() <= 120 && (cell.split(' ').count() <= 8 || first.len() > 4);
    let is_proved = match has_header {
        _ if proof == Proof::None => true,
        _ if first.iter().any(is_code) || first.last().is_some_and(|last| last.ends_with(';')) => false,
        true => first.iter().all(is_name),
        false => first.len() >= 3,
    };
    is_proved.then_some((first.len(), has_header))
}

fn is_aligned(lines: &[Line<'_>]) -> bool {
    let lines = &lines[..lines.len().min(SAMPLE_ROWS)];
    let header = lines[0].text;
    let is_in_name = |c: char| c.is_alphanumeric() || " _-%#()/.:$".contains(c);
    let is_name = |word: &str| word.chars().any(char::is_alphabetic) || word == "#";
    if lines.len() < 4
        || !header.contains("  ")
        || !header.chars().all(is_in_name)
        || header.ends_with(['.', ':'])
    {
        return false;
    }
    let starts = column_starts(lines);
    let names = cells::aligned(lines[0].raw, &starts);
    let is_label =
        |name: &Cow<'_, str>| name.split(' ').count() <= 4 && !name.starts_with(|c: char| c.is_ascii_digit());
    let is_like_header = |line: &Line<'_>| {
        cells::aligned(line.raw, &starts).iter().zip(&names).any(|(a, b)| a == b && !a.is_empty())
    };
    let is_filled = |line: &Line<'_>| {
        cells::aligned(line.raw, &starts).iter().filter(|cell| !cell.is_empty()).count() * 2 > names.len()
    };
    let has_few_columns = starts.len() < if header == header.to_uppercase() { 1 } else { 2 };
    !has_few_columns
        && header.split_whitespace().all(is_name)
        && names.iter().all(is_label)
        && lines[1..].iter().filter(|line| is_like_header(line) || !is_filled(line)).count() * 10
            <= lines.len()
}

/// The characters at which the second and later columns start: after each gap that runs down all of
/// `lines`, unless it is a space inside a name or a cell.
fn column_starts(lines: &[Line<'_>]) -> Vec<usize> {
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
