//! Works out where a table's header is and how its columns are parted.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::lines::{Line, first_lines, head};

use super::cells::{self, BARS, is_rule};
use super::{aligned, delimited};
use crate::budget::Budget;

pub const SAMPLE_BYTES: usize = 128 * 1024;
pub const SAMPLE_ROWS: usize = 40;
/// How many lines may stand above the header.
const TITLE_LINES: usize = 12;
pub const MAX_HEADER_BYTES: usize = 16 * 1024;
/// No header can name more.
const MAX_CELLS: usize = MAX_HEADER_BYTES;
/// A table is checked at each quarter of its length, for this many bytes and lines.
const PROBE_BYTES: usize = 8192;
const PROBE_LINES: usize = 12;
/// So many lines may be something other than rows.
const MAX_STRAY_LINES: usize = 2;
/// The rule is among this many first lines: DuckDB has a line of types between it and the header.
const RULE_LINES: usize = 3;
const SEPARATORS: [u8; 4] = [b'\t', b',', b';', b'|'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableStyle {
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
    /// None is needed, since a hint says so.
    Hinted,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Layout {
    pub style: TableStyle,
    /// From the header, or the first row if there is none, to the end of the table.
    pub body: Range<usize>,
    pub has_header: bool,
}

impl Layout {
    pub fn find(source: &str, range: Range<usize>, proof: Proof) -> Option<Self> {
        let lines = first_lines(source, range.clone(), SAMPLE_BYTES).filter(|line| !line.is_blank());
        let lines: Vec<_> = lines.take(TITLE_LINES + SAMPLE_ROWS).collect();
        let layout =
            |style, line: &Line<'_>, has_header| Self { style, body: line.start..range.end, has_header };
        for (at, line) in lines.iter().enumerate().take(TITLE_LINES) {
            if line.trimmed().starts_with("```")
                || line.trimmed().contains('\x1b')
                || line.text.len() > MAX_HEADER_BYTES
            {
                break;
            }
            let rest = &lines[at..];
            if is_ruled(rest) {
                return Some(layout(TableStyle::Ruled, line, true));
            }
            let body = &source[line.start..range.end];
            let fits =
                SEPARATORS.iter().rev().filter_map(|&separator| delimited::fit(body, separator, proof));
            if let Some(fit) = fits.max_by_key(|fit| fit.columns) {
                // Rows without a header are no title either, so the search ends here.
                let is_proved =
                    fit.has_header || proof == Proof::Hinted || proof == Proof::Columns && at == 0;
                return is_proved.then(|| layout(TableStyle::Delimited(fit.separator), line, fit.has_header));
            }
            if aligned::is_table(&rest[..rest.len().min(SAMPLE_ROWS)]) {
                return Some(layout(TableStyle::Aligned, line, true));
            }
        }
        // A table of one column, or a ragged one.
        let first =
            lines.first().filter(|first| proof == Proof::Hinted && first.text.len() <= MAX_HEADER_BYTES)?;
        let separator =
            SEPARATORS.into_iter().find(|&separator| first.trimmed().contains(char::from(separator)));
        Some(layout(TableStyle::Delimited(separator.unwrap_or(b',')), first, true))
    }

    /// The length of the row that starts `text`.
    pub fn row_length(&self, text: &str, budget: &Budget) -> usize {
        match self.style {
            TableStyle::Delimited(separator) => cells::row_length(text, separator, budget),
            TableStyle::Ruled | TableStyle::Aligned => text.find('\n').map_or(text.len(), |at| at + 1),
        }
    }

    /// Whether the lines in the middle and near the end of the table are like its rows.
    pub fn holds_throughout(&self, source: &str) -> bool {
        let is_row = |line: &Line<'_>| match self.style {
            TableStyle::Delimited(separator) => line.trimmed().contains([char::from(separator), '"']),
            TableStyle::Ruled => line.trimmed().contains(BARS) || is_rule(line.trimmed()),
            TableStyle::Aligned => line.trimmed().contains("  "),
        };
        let mut sample = first_lines(source, self.body.clone(), SAMPLE_BYTES);
        if self.style == TableStyle::Ruled
            && sample.any(|line| line.text.starts_with("##") || line.text.starts_with("# ") && !is_row(&line))
        {
            return false;
        }
        let may_span_lines = matches!(self.style, TableStyle::Delimited(_))
            && head(&source[self.body.clone()], PROBE_BYTES).contains('"');
        may_span_lines
            || (1..=3).all(|quarter| {
                let from = source.floor_char_boundary(self.body.start + self.body.len() * quarter / 4);
                let lines = first_lines(source, from..self.body.end, PROBE_BYTES)
                    .skip(1)
                    .filter(|line| !line.is_blank());
                let (rows, others): (Vec<_>, Vec<_>) = lines.take(PROBE_LINES).partition(is_row);
                others.len() <= MAX_STRAY_LINES || rows.len() > others.len() * 2
            })
    }
}

/// A table's column names, and how to cut its rows.
pub struct Columns {
    pub names: Vec<String>,
    style: TableStyle,
    has_border: bool,
    starts: Vec<usize>,
}

impl Columns {
    pub fn of(source: &str, layout: &Layout) -> Option<Self> {
        let body = source.get(layout.body.clone())?;
        let header = &body[..layout.row_length(body, &Budget::unlimited())];
        let mut columns = Self {
            names: Vec::new(),
            style: layout.style,
            has_border: header.trim_start_matches(['\u{feff}', ' ']).starts_with(BARS),
            starts: Vec::new(),
        };
        if layout.style == TableStyle::Aligned {
            let lines =
                first_lines(source, layout.body.clone(), SAMPLE_BYTES).filter(|line| !line.is_blank());
            columns.starts = aligned::column_starts(&lines.take(SAMPLE_ROWS).collect::<Vec<_>>());
        }
        let mut names = indexmap::IndexSet::<String, foldhash::fast::RandomState>::default();
        for (at, cell) in columns.cells(header).into_iter().enumerate() {
            let name =
                if cell.is_empty() || !layout.has_header { format!("column{}", at + 1) } else { cell.into() };
            let name = if names.contains(&name) { format!("{name}_{}", at + 1) } else { name };
            names.insert(name);
        }
        columns.names = names.into_iter().collect();
        Some(columns)
    }

    pub fn cells<'a>(&self, row: &'a str) -> Vec<Cow<'a, str>> {
        match self.style {
            TableStyle::Delimited(separator) => cells::delimited(row, separator).take(MAX_CELLS).collect(),
            TableStyle::Ruled => cells::ruled(row, self.has_border).take(MAX_CELLS).collect(),
            TableStyle::Aligned => cells::aligned(row, &self.starts),
        }
    }
}

fn is_ruled(lines: &[Line<'_>]) -> bool {
    let has_bar = |line: &Line<'_>| line.trimmed().contains(BARS) && !is_rule(line.trimmed());

    let Some(rule) = lines.iter().take(RULE_LINES).position(|line| is_rule(line.trimmed())) else {
        return false;
    };
    let rows = &lines[rule + 1..];
    let others =
        rows.iter().filter(|line| !line.trimmed().contains(BARS) && !is_rule(line.trimmed())).count();
    rule > 0
        && lines[..rule].iter().all(has_bar)
        && rows.first().is_some_and(has_bar)
        && others <= MAX_STRAY_LINES
}
