//! Works out where a table's header is and how its columns are parted.

use std::ops::Range;

use foldout_base::lines::{Line, LineEnding, first_lines, head};

use super::delimited::{self, LONG_ROWS_BYTES};
use super::ruled::{self, BARS, is_rule};
use super::{aligned, cells};
use crate::budget::Budget;

/// Types and figures go by every row up to this many bytes of them.
pub const EXACT_BYTES: usize = 4_000_000;
pub const SAMPLE_BYTES: usize = 128 * 1024;
pub const SAMPLE_ROWS: usize = 40;
/// How many lines may stand above the header.
const TITLE_LINES: usize = 12;
pub const MAX_HEADER_BYTES: usize = 16 * 1024;
/// A table is checked at each quarter of its length, for this many bytes and lines.
const PROBE_BYTES: usize = 8192;
const PROBE_LINES: usize = 12;
/// So many lines may be something other than rows.
const MAX_STRAY_LINES: usize = 2;
/// After this many lines with no blank one between them, a blank line may end the table.
const MIN_BLOCK_LINES: usize = 4;
const SEPARATORS: [u8; 4] = [b'\t', b',', b';', b'|'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableStyle {
    Delimited(u8),
    Ruled,
    Aligned,
}

/// How sure it must be that a text is a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    /// Steady columns under a header of names, or rows too regular to be anything else.
    Header,
    /// Steady columns.
    Columns,
    /// None is needed, since a hint says so.
    Hinted,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Layout {
    pub style: TableStyle,
    /// From the header, or the first row if there is none, to the end of the table's section.
    pub body: Range<usize>,
    pub has_header: bool,
}

impl Layout {
    pub fn find(source: &str, range: Range<usize>, proof: Proof) -> Option<Self> {
        let lines = sample(source, range.clone());
        for (at, line) in lines.iter().enumerate().take(TITLE_LINES) {
            if line.trimmed().starts_with("```") || line.text.contains('\x1b') {
                break;
            }
            // Rows without a header are no title either, so the search ends at them.
            if let Some((layout, is_firm)) = Self::at(source, &lines[at..], range.end, proof) {
                let is_proved = is_firm || proof == Proof::Hinted || proof == Proof::Columns && at == 0;
                return is_proved.then_some(layout);
            }
        }
        // A table of one column, or a ragged one.
        let first =
            lines.first().filter(|first| proof == Proof::Hinted && first.text.len() <= MAX_HEADER_BYTES)?;
        let separator =
            SEPARATORS.into_iter().find(|&separator| first.trimmed().contains(char::from(separator)));
        let style = TableStyle::Delimited(separator.unwrap_or(b','));
        Some(Self { style, body: first.start..range.end, has_header: true })
    }

    /// The table whose header is the first line of `range`.
    pub fn with_header_at(source: &str, range: Range<usize>) -> Option<Self> {
        let lines = sample(source, range.clone());
        let is_spaced = |layout: &Self| match layout.style {
            TableStyle::Delimited(separator) => {
                lines[0].text.contains(&format!("{} ", char::from(separator)))
            }
            TableStyle::Ruled | TableStyle::Aligned => false,
        };
        // Two sentences with as many commas are no table.
        let (layout, _) = Self::at(source, &lines, range.end, Proof::Hinted)
            .filter(|(layout, _)| !is_spaced(layout))
            .or_else(|| Self::at(source, &lines, range.end, Proof::Header))?;
        layout.has_header.then_some(layout)
    }

    /// The table that starts at the first of `lines`, and whether it is plainly one.
    fn at(source: &str, lines: &[Line<'_>], end: usize, proof: Proof) -> Option<(Self, bool)> {
        let first =
            lines.first().filter(|line| line.text.len() <= MAX_HEADER_BYTES && !is_rule(line.trimmed()))?;
        let layout = |style, has_header| Self { style, body: first.start..end, has_header };
        if ruled::is_table(lines) {
            return Some((layout(TableStyle::Ruled, true), true));
        }
        let body = &source[first.start..end];
        let fits = SEPARATORS.iter().rev().filter_map(|&separator| delimited::fit(body, separator, proof));
        if let Some(fit) = fits.max_by_key(|fit| fit.columns) {
            // An SQL shell may be told to leave out the rule.
            let is_padded = fit.separator == b'|' && first.text.matches(" | ").count() + 1 == fit.columns;
            let style = if is_padded { TableStyle::Ruled } else { TableStyle::Delimited(fit.separator) };
            return Some((layout(style, fit.has_header), fit.has_header || fit.is_firm));
        }
        aligned::is_table(lines, proof).then(|| (layout(TableStyle::Aligned, true), true))
    }

    /// The length of the line that starts `text`. Quoted cells may make one of several.
    pub fn line_length(&self, text: &str, ending: LineEnding, budget: &Budget) -> usize {
        match self.style {
            TableStyle::Delimited(separator) => cells::row_length(text, separator, ending, budget),
            TableStyle::Ruled | TableStyle::Aligned => ending.line_length(text),
        }
    }

    /// Whether the lines in the middle and near the end of the table are like its rows.
    pub fn holds_throughout(&self, source: &str) -> bool {
        let is_row = |line: &str| match self.style {
            TableStyle::Delimited(separator) => line.contains(char::from(separator)),
            TableStyle::Ruled => line.contains(BARS) || is_rule(line.trim()),
            TableStyle::Aligned => line.trim_end().contains("  ") || is_rule(line.trim()),
        };
        let mut sample = first_lines(source, self.body.clone(), SAMPLE_BYTES);
        if self.style == TableStyle::Ruled
            && sample
                .any(|line| line.text.starts_with("##") || line.text.starts_with("# ") && !is_row(line.text))
        {
            return false;
        }
        let body = &source[self.body.clone()];
        let ending = LineEnding::of_first_line(body);
        (1..=3).all(|quarter| {
            let from = self.after_quoted_cell(body, body.floor_char_boundary(body.len() * quarter / 4));
            let mut rest = head(&body[from..], LONG_ROWS_BYTES);
            let last_start = rest.len().saturating_sub(PROBE_BYTES);
            let lines = std::iter::from_fn(|| {
                let line;
                (line, rest) = (rest.len() > last_start)
                    .then(|| rest.split_at(self.line_length(rest, ending, &Budget::unlimited())))?;
                Some(line)
            });
            let lines = lines.skip(1).filter(|line| !line.trim().is_empty()).take(PROBE_LINES);
            let (rows, others): (Vec<_>, Vec<_>) = lines.partition(|line| is_row(line));
            others.len() <= MAX_STRAY_LINES || rows.len() > others.len() * 2
        })
    }

    /// Whether one of its first rows has a quoted cell of several lines.
    pub fn has_long_cells(&self, source: &str) -> bool {
        let mut rest = head(&source[self.body.clone()], LONG_ROWS_BYTES);
        let ending = LineEnding::of_first_line(rest);
        (0..SAMPLE_ROWS).any(|_| {
            let row;
            (row, rest) = rest.split_at(self.line_length(rest, ending, &Budget::unlimited()));
            row.len() > ending.line_length(row)
        })
    }

    /// The end of the quoted cell that `at` lies in, or else `at`.
    fn after_quoted_cell(&self, body: &str, at: usize) -> usize {
        let TableStyle::Delimited(separator) = self.style else { return at };
        let bytes = head(body, at + LONG_ROWS_BYTES).as_bytes();
        let from = at.saturating_sub(LONG_ROWS_BYTES);
        let opens_cell = |&quote: &usize| {
            let before = bytes[..quote].iter().rfind(|&&byte| byte != b' ');
            let quotes = bytes[quote..].iter().take_while(|&&byte| byte == b'"');
            before.is_none_or(|byte| [separator, b'\n', b'\r'].contains(byte)) && quotes.count() % 2 == 1
        };
        let start = memchr::memrchr_iter(b'"', &bytes[from..at]).map(|quote| from + quote).find(opens_cell);
        let end = start.and_then(|start| Some(start + cells::quoted_length(&bytes[start..], separator)?));
        end.map_or(at, |end| end.max(at))
    }
}

/// The lines at the start of `range` that are not blank.
pub fn sample(source: &str, range: Range<usize>) -> Vec<Line<'_>> {
    let lines = first_lines(source, range, SAMPLE_BYTES).filter(|line| !line.is_blank());
    lines.take(TITLE_LINES + SAMPLE_ROWS).collect()
}

/// Those of a [`sample`] that stand before a blank line which may end the table.
pub fn first_block<'l, 'a>(lines: &'l [Line<'a>]) -> &'l [Line<'a>] {
    let block = lines.chunk_by(|line, next| line.end == next.start).next().unwrap_or_default();
    let text_lines = block.iter().filter(|line| !is_rule(line.trimmed())).count();
    if text_lines >= MIN_BLOCK_LINES { block } else { lines }
}
