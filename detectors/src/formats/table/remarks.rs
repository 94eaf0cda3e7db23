//! What stands beside the rows of a table, and what a reader of the rows should be told.

use std::ops::Range;

use foldout_base::lines::{head, non_blank_lines, single_spaced};

use super::columns::Columns;
use super::dialect::TableNode;
use super::layout::MAX_HEADER_BYTES;
use super::profile::ColumnType;
use super::ruled::BARS;
use super::values::Class;
use crate::data::stray::{SHORT_TEXT_BYTES, stray_text};
use crate::text::lines::leading_digits;
use crate::{Kind, Label, Role, Section, clip};

/// A footer is shown whole unless it has this many lines of words, or more than a border and two short texts.
const LONG_FOOTER_LINES: usize = 8;
const MAX_FOOTER_BYTES: usize = MAX_HEADER_BYTES + 2 * SHORT_TEXT_BYTES;
const NAMED_COLUMNS: usize = 3;
const QUOTED_BYTES: usize = 40;
/// A cell to quote is looked for in this many rows.
const EXAMPLE_ROWS: usize = 1000;

/// A line that has the cells of a row, and is none.
#[derive(Clone, Copy)]
pub(super) enum Aside {
    Total,
    Units,
}

impl Aside {
    fn title(self) -> &'static str {
        match self {
            Self::Total => "total row",
            Self::Units => "rest of the header",
        }
    }
}

pub(super) fn aside(source: &str, range: Range<usize>, aside: Aside) -> Section {
    let text = single_spaced(head(&source[range.clone()], MAX_FOOTER_BYTES));
    let label = Label::new(aside.title(), clip(&text, SHORT_TEXT_BYTES));
    Section::new(range, Kind::Prose).with_label(Label { role: Role::Value, ..label })
}

/// What follows the last row. A bottom border alone is not worth showing.
pub(super) fn footer(source: &str, range: Range<usize>) -> Section {
    let text = &source[range.clone()];
    let words: Vec<_> = non_blank_lines(head(text, MAX_FOOTER_BYTES))
        .filter(|line| line.contains(char::is_alphanumeric))
        .collect();
    if text.len() > MAX_FOOTER_BYTES || words.len() >= LONG_FOOTER_LINES {
        return stray_text(source, range);
    }
    let role = if words.is_empty() { Role::Boilerplate } else { Role::Value };
    let summary = if words.is_empty() { "end of the table".into() } else { single_spaced(&words.join(" ")) };
    Section::new(range, Kind::Prose).with_label(Label { role, ..Label::new("", summary) })
}

/// The number in `(20 rows)`, `20 rows in set` or `[20 rows x 3 columns]`.
pub(super) fn stated_rows(line: &str) -> Option<usize> {
    let text = line.trim_start_matches(|c| matches!(c, ' ' | '(' | '[') || BARS.contains(&c));
    let (number, rest) = text.split_at(leading_digits(text));
    let rest = rest.strip_prefix(" row")?.trim_start_matches('s');
    number.parse().ok().filter(|_| !rest.starts_with(char::is_alphabetic))
}

pub(super) fn is_table(section: &Section) -> bool {
    section.format.kind == Kind::Csv && section.is_whole()
}

/// Whether `sections`, the children of a table, are several tables and not the rows of one.
pub fn are_tables(sections: &[Section]) -> bool {
    !sections.is_empty() && sections.iter().all(is_table)
}

/// A child of a table that is left out of its rows.
pub struct NonRow {
    /// What it is, or how it starts.
    pub description: String,
    /// It may be rows, or stand for some.
    pub may_be_data: bool,
}

/// `None` if `children[index]` is a row, or only the table's header, border or count.
pub fn non_row(children: &[Section], index: usize) -> Option<NonRow> {
    let child = &children[index];
    let label = child.known_label().filter(|label| !matches!(label.role, Role::Lead | Role::Boilerplate))?;
    if is_table(child) {
        return Some(NonRow { description: "another table".into(), may_be_data: true });
    }
    if !label.title.is_empty() {
        return Some(NonRow { description: format!("the {}", label.title), may_be_data: false });
    }
    let is_row = |index: Option<usize>| children.get(index?).filter(|child| child.known.is_none());
    let is_among_rows = is_row(index.checked_sub(1)).and(is_row(Some(index + 1))).is_some();
    let description = format!("`{}`", clip(&label.summary, QUOTED_BYTES));
    let is_count = stated_rows(&label.summary).is_some() && label.summary.len() <= QUOTED_BYTES;
    (!is_count).then_some(NonRow { description, may_be_data: is_among_rows })
}

/// A sentence for each column of `rows` that `is_wanted`, and whose numbers are not all numbers in JSON.
pub fn column_remarks(source: &str, rows: &[Section], is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let Some(columns) = TableNode::columns(source, rows) else { return Vec::new() };
    let remark = |(at, (name, column_type)): (usize, (&String, &ColumnType))| {
        let says = match column_type {
            ColumnType::NumberLike => "is strings throughout, since not all of it is plain numbers",
            ColumnType::MostlyNumbers => "has a few strings among its numbers",
            _ => return None,
        };
        is_wanted(name).then(|| format!("The column {name} {says}{}.", example(source, rows, &columns, at)))
    };
    columns.names.iter().zip(&columns.types).enumerate().filter_map(remark).take(NAMED_COLUMNS).collect()
}

fn example(source: &str, rows: &[Section], columns: &Columns, at: usize) -> String {
    let rows = rows.iter().filter(|row| row.known.is_none()).take(EXAMPLE_ROWS);
    let mut cells = rows.filter_map(|row| columns.cut_row(row.text(source)).cells.into_iter().nth(at));
    let cell = cells.find(|cell| !matches!(Class::of(cell), Class::Number | Class::Empty | Class::Missing));
    cell.map(|cell| format!(": {:?}", clip(&cell, QUOTED_BYTES))).unwrap_or_default()
}
