//! The signs by which a line among the rows is something else: a note, or the header of another table.

use super::cells::{Cell, filled};
use super::columns::{Columns, Cutter};
use super::header::is_usual_name;
use super::profile::{Column, Likeness, Profile};
use super::remarks::stated_rows;
use super::values::Class;
use super::wrapping::Record;

/// Real rows are odd in one way often enough, so it takes this many signs.
const MIN_SIGNS: usize = 2;
const NOTE_MARKS: [char; 4] = ['*', '†', '‡', '※'];
const MIN_NOTE_WORDS: usize = 3;
/// A legend explains keys of up to this many characters.
const MAX_KEY_CHARS: usize = 2;
/// What data frames and SQL shells print in place of the rows that they do not show.
const ELLIPSES: &[&str] = &["…", "...", "..", "·", "⋮"];
/// A column has few values if each is in this many rows, on average.
const ROWS_PER_VALUE: usize = 4;

/// A line, and how it stands to the rows above it.
pub struct Suspect<'r, 'a> {
    pub record: &'r Record<'a>,
    pub columns: &'r Columns,
    pub profile: &'r Profile,
    pub likeness: Likeness,
    /// Something parts it from the rows, as nothing parts those from each other.
    pub is_apart: bool,
    /// Its cells do not fit the columns.
    pub is_odd: bool,
}

impl<'a> Suspect<'_, 'a> {
    /// `below` is the next line, and `last_rows` gives some of the rows above.
    pub fn could_be_header(
        &self,
        below: &Record<'_>,
        last_rows: impl FnOnce() -> Vec<Vec<Cell<'a>>>,
    ) -> bool {
        let Self { record, likeness, is_apart, is_odd, .. } = *self;
        let is_markdown_rule = below.is_rule && below.text.starts_with('|') && !below.text.contains('+');
        let stands_out = is_apart || is_odd || likeness.unlike > 0 || is_markdown_rule;
        if !stands_out || likeness.alike > 0 || record.classes.iter().any(|class| class.is_figure()) {
            return false;
        }
        let cells = &record.cut.cells;
        let is_name = |cell: &Cell<'_>| {
            is_usual_name(cell) || !cell.is_empty() && self.columns.header.iter().any(|name| name == cell)
        };
        let has_new_figure = |(class, column): (&Class, &Column)| {
            class.is_figure() && !column.has_digits() && column.is_filled()
        };
        let is_unlike_too = self.profile.compare(&below.classes).unlike > 0
            && below.classes.iter().any(|class| class.is_figure());
        let signs = [
            is_apart,
            is_odd,
            likeness.unlike > 0,
            likeness.unlike > 1 && is_unlike_too && !cells.windows(2).any(|pair| pair[0] == pair[1]),
            below.is_rule && is_apart,
            cells.iter().any(is_name),
            below.classes.iter().zip(&self.profile.columns).any(has_new_figure),
        ];
        is_markdown_rule
            || !self.is_note()
                && (are_enough(&signs) || is_apart && are_new(cells, &below.cut.cells, &last_rows()))
    }

    pub fn is_text(&self) -> bool {
        let Self { record, likeness, is_apart, is_odd, .. } = *self;
        let cells = &record.cut.cells;
        let has_columns = self.columns.names.len() > 1;
        let may_be_count = cells.len() == 1 || matches!(self.columns.cutter, Cutter::Aligned(_));
        if cells.len() == 1 && is_odd || may_be_count && stated_rows(record.text).is_some() {
            return true;
        }
        if likeness.alike > 0 || !has_columns {
            return is_apart && is_odd && likeness.unlike > 0;
        }
        let is_lone = filled(cells) == 1 && !cells[0].is_empty() && cells.len() > 2;
        let is_sentence = || {
            cells[0].split(' ').count() >= MIN_NOTE_WORDS
                && (1..cells[0].len()).contains(&self.profile.columns[0].longest)
        };
        let is_elision = cells.iter().all(|cell| ELLIPSES.contains(&&**cell));
        is_elision
            || are_enough(&[
                is_apart,
                is_odd,
                likeness.unlike > 0,
                is_lone,
                self.is_note() || is_lone && is_sentence(),
            ])
    }

    /// Whether it starts as a footnote, a comment or a legend does.
    fn is_note(&self) -> bool {
        let text = self.record.text.trim_start_matches([' ', '"']);
        let first = text.split([' ', ',', ';', '\t']).next().unwrap_or_default();
        let is_key = (1..=MAX_KEY_CHARS).contains(&first.chars().count())
            && first.chars().all(char::is_uppercase)
            && !is_usual_name(first)
            && (self.is_odd || self.record.classes.contains(&Class::Empty));
        let is_label = first.ends_with(':') || first.eq_ignore_ascii_case("legend");
        first.starts_with(NOTE_MARKS) || text.starts_with("# ") || is_label || is_key && self.is_apart
    }
}

fn are_enough(signs: &[bool]) -> bool {
    signs.iter().filter(|&&sign| sign).count() >= MIN_SIGNS
}

/// Whether two lines have nothing in common, with each other or with the columns of `rows` that have few values.
fn are_new(cells: &[Cell<'_>], below: &[Cell<'_>], rows: &[Vec<Cell<'_>>]) -> bool {
    let mut has_few_values = false;
    for (at, (cell, below)) in cells.iter().zip(below).enumerate() {
        let values: foldhash::HashSet<_> =
            rows.iter().filter_map(|row| row.get(at)).map(|cell| &**cell).collect();
        let is_few = values.len() * ROWS_PER_VALUE <= rows.len();
        if cell == below || is_few && (values.contains(&**cell) || values.contains(&**below)) {
            return false;
        }
        has_few_values |= is_few;
    }
    has_few_values
}
