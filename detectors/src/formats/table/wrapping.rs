//! Puts together the lines of a row whose cells are wrapped.

use std::ops::Range;

use foldout_base::lines::{Line, LineEnding, first_lines};

use super::cells::{Cut, count, filled};
use super::columns::{Columns, Cutter, bare};
use super::layout::{Layout, SAMPLE_BYTES};
use super::profile::{Column, Profile, classes};
use super::ruled::{Bars, is_rule};
use super::values::Class;
use crate::budget::Budget;

const MAX_UNQUOTED_LINES: usize = 16;
const SKIMMED_ROWS: usize = 64;
const GRID_SAMPLE_LINES: usize = 200;
const MIN_GRID_ROWS: usize = 3;
/// In a grid, one in this many boxes may look like several rows.
const BOXES_PER_EXCEPTION: usize = 5;

/// A line of a table, or the lines of a wrapped row.
pub struct Record<'a> {
    pub range: Range<usize>,
    /// Without its ending.
    pub text: &'a str,
    pub cut: Cut<'a>,
    pub classes: Vec<Class>,
    pub is_rule: bool,
}

pub struct Records<'t, 'a> {
    source: &'a str,
    layout: &'t Layout,
    columns: &'t Columns,
    budget: &'t Budget<'t>,
    ending: LineEnding,
    /// A rule follows every row.
    is_grid: bool,
    /// Whether a line may be joined to the row above for no better reason than its empty cells.
    may_guess: bool,
    /// How many lines were.
    pub guesses: usize,
    next: Option<Record<'a>>,
}

impl<'t, 'a> Records<'t, 'a> {
    pub fn new(
        source: &'a str,
        layout: &'t Layout,
        columns: &'t Columns,
        may_guess: bool,
        budget: &'t Budget,
    ) -> Self {
        let ending = LineEnding::of_first_line(&source[layout.body.clone()]);
        let is_grid = matches!(columns.cutter, Cutter::Ruled(_)) && is_grid(source, layout, columns);
        let mut records =
            Self { source, layout, columns, budget, ending, is_grid, may_guess, guesses: 0, next: None };
        records.next = records.line_at(columns.header_end);
        records
    }

    /// The line after the record that was last given.
    pub fn peek(&self) -> Option<&Record<'a>> {
        self.next.as_ref()
    }

    /// `profile` is that of the rows so far.
    pub fn next(&mut self, profile: &Profile) -> Option<Record<'a>> {
        let first = self.advance()?;
        if matches!(self.columns.cutter, Cutter::Delimited(_))
            || first.is_rule
            || first.text.trim().is_empty()
        {
            return Some(first);
        }
        let mut last = None;
        while self.goes_on(&first, last.as_ref().unwrap_or(&first), profile) {
            last = self.advance();
        }
        let Some(last) = last else { return Some(first) };
        let range = first.range.start..last.range.end;
        let cut = self.columns.cut_row(&self.source[range.clone()]);
        Some(Record { range, classes: classes(&cut.cells), cut, ..first })
    }

    fn advance(&mut self) -> Option<Record<'a>> {
        let line = self.next.take()?;
        self.next = self.line_at(line.range.end);
        Some(line)
    }

    fn line_at(&self, start: usize) -> Option<Record<'a>> {
        let rest = self.source.get(start..self.layout.body.end).filter(|rest| !rest.is_empty())?;
        let line = &rest[..self.length_of_line(rest)];
        self.budget.spend(line.len()).ok()?;
        let text = bare(line);
        let cut = self.columns.cut_line(line);
        let is_rule =
            !matches!(self.columns.cutter, Cutter::Delimited(_)) && is_rule(text) && !text.contains(" - ");
        Some(Record { range: start..start + line.len(), text, classes: classes(&cut.cells), cut, is_rule })
    }

    /// Some SQL shells print a line break in a cell as it is, so a line goes on until it has all of its bars.
    fn length_of_line(&self, text: &str) -> usize {
        let first = self.layout.line_length(text, self.ending, self.budget);
        match &self.columns.cutter {
            Cutter::Delimited(b'|') if count(&text[..first], b'|') > 0 => {}
            Cutter::Ruled(bars) if bars.is_unclosed(&text[..first]) => {}
            _ => return first,
        }
        let has_border = matches!(self.columns.cutter, Cutter::Ruled(_));
        let wanted = self.columns.names.len() + 2 * usize::from(has_border) - 1;
        let (mut length, mut bars) = (first, count(&text[..first], b'|'));
        for _ in 0..MAX_UNQUOTED_LINES {
            if bars >= wanted {
                break;
            }
            let line = &text[length..length + self.ending.line_length(&text[length..])];
            length += line.len();
            bars += count(line, b'|');
        }
        if bars == wanted { length } else { first }
    }

    /// Passes over the next few lines without cutting them, as long as `take` takes them.
    pub fn skim(&mut self, mut take: impl FnMut(Range<usize>) -> bool) {
        let Some(first) = self.next.as_ref().map(|next| next.range.start) else { return };
        let mut start = first;
        for _ in 0..SKIMMED_ROWS {
            let length =
                self.layout.line_length(&self.source[start..self.layout.body.end], self.ending, self.budget);
            if length == 0 || self.budget.spend(length).is_err() || !take(start..start + length) {
                break;
            }
            start += length;
        }
        if start > first {
            self.next = self.line_at(start);
        }
    }

    /// Whether the next line belongs to the row that runs from `first` to `last`.
    fn goes_on(&mut self, first: &Record<'_>, last: &Record<'_>, profile: &Profile) -> bool {
        let is_part = |line: &&Record<'_>| line.cut.is_neat && !line.is_rule && !line.text.trim().is_empty();
        let Some(line) = self.next.as_ref().filter(is_part).filter(|_| first.cut.is_neat) else {
            return false;
        };
        if self.is_grid
            || matches!(&self.columns.cutter, Cutter::Ruled(bars) if is_marked(bars, last.text, line.text))
        {
            return true;
        }
        let is_guessed = self.may_guess && is_rest_of_row(first, last, line, profile);
        self.guesses += usize::from(is_guessed);
        is_guessed
    }
}

/// Whether psql marked cells of `above` as going on, and `line` has no others.
fn is_marked(bars: &Bars, above: &str, line: &str) -> bool {
    if !above.contains(['+', '↵', '…']) && !above.contains(".|") && !above.ends_with('.') {
        return false;
    }
    let pairs: Vec<_> = bars.pieces(above).into_iter().zip(bars.pieces(line)).collect();
    let has_mark = |(piece, below): &(&str, &str)| bars.joint(piece, below).is_some();
    pairs.iter().any(has_mark) && pairs.iter().all(|pair| has_mark(pair) || pair.1.trim().is_empty())
}

/// Whether `line` has only more words for some cells of the row above, and is no row with gaps.
fn is_rest_of_row(first: &Record<'_>, last: &Record<'_>, line: &Record<'_>, profile: &Profile) -> bool {
    let emptied = filled(&first.cut.cells).saturating_sub(filled(&line.cut.cells));
    if emptied == 0 || has_own_values(&first.classes, &line.classes) {
        return false;
    }
    let is_full = || {
        let cells = last.cut.cells.iter().zip(&line.cut.cells).zip(&profile.columns);
        cells.filter(|((_, more), _)| !more.is_empty()).all(|((above, more), column)| {
            let word = more.split(' ').next().unwrap_or_default();
            above.contains(' ') && above.len() + " ".len() + word.len() > column.longest
        })
    };
    let has_no_key =
        line.classes[0] == Class::Empty && first.classes[0] != Class::Empty && !profile.columns[0].has_gaps();
    let lacks_more = emptied > 1;
    // A list may name each group only in its first row, and a row may have only its name.
    if has_no_key {
        lacks_more || first.classes[0].is_figure() || is_full()
    } else {
        let lacks_usual = |(class, column): (&Class, &Column)| *class == Class::Empty && !column.has_gaps();
        lacks_more && is_full() && line.classes.iter().zip(&profile.columns).any(lacks_usual)
    }
}

/// Whether `below` has a cell where `above` has none, or a figure under a figure.
fn has_own_values(above: &[Class], below: &[Class]) -> bool {
    above.iter().zip(below).any(|(above, below)| {
        *above == Class::Empty && *below != Class::Empty
            || above.is_figure() && (below.is_figure() || *below == Class::Missing)
    })
}

/// Whether the boxes between the first rules each hold one row.
fn is_grid(source: &str, layout: &Layout, columns: &Columns) -> bool {
    let lines = first_lines(source, columns.header_end..layout.body.end, SAMPLE_BYTES);
    let lines: Vec<_> = lines.take_while(|line| !line.is_blank()).take(GRID_SAMPLE_LINES).collect();
    let boxes: Vec<_> = lines.split(|line| is_rule(line.text)).filter(|lines| !lines.is_empty()).collect();
    let has_several_rows = |lines: &&&[Line<'_>]| {
        let lines: Vec<_> = lines.iter().map(|line| classes(&columns.cut_line(line.text).cells)).collect();
        let full = lines[1..].iter().filter(|line| !line.contains(&Class::Empty)).count();
        full * 2 >= lines.len() || lines[1..].iter().any(|line| has_own_values(&lines[0], line))
    };
    boxes.len() >= MIN_GRID_ROWS
        && boxes.iter().filter(has_several_rows).count() * BOXES_PER_EXCEPTION <= boxes.len()
}
