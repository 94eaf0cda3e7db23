//! Whether the first row of a table names its columns, or is data like the rest.

use super::cells::Cell;
use super::profile::{Column, Profile, classes};
use super::values::Class;

/// Common as the names of columns, and rare as values.
const USUAL_NAMES: &[&str] = &[
    "amount",
    "category",
    "city",
    "code",
    "count",
    "country",
    "date",
    "description",
    "email",
    "id",
    "key",
    "label",
    "name",
    "path",
    "price",
    "state",
    "status",
    "title",
    "type",
    "url",
    "value",
    "version",
];
const YEARS: std::ops::RangeInclusive<u16> = 1900..=2100;
/// A column holds years if one in this many of its values could be one.
const VALUES_PER_YEAR: usize = 5;

pub fn is_usual_name(cell: &str) -> bool {
    USUAL_NAMES.iter().any(|name| name.eq_ignore_ascii_case(cell))
}

/// Whether `first` is a header. Where nothing speaks for or against it, a row of words is.
pub fn is_header(first: &[Cell<'_>], rows: &[Vec<Cell<'_>>]) -> bool {
    let votes = votes(first, rows);
    votes > 0 || votes == 0 && !first.iter().any(|cell| Class::of(cell).is_figure() && !is_year(cell))
}

/// How many more cells of `first` stand out from their columns than are like them.
pub fn votes(first: &[Cell<'_>], rows: &[Vec<Cell<'_>>]) -> isize {
    // A long listing may repeat its header.
    let rows: Vec<_> = rows.iter().filter(|row| *row != first).collect();
    let mut profile = Profile::new(first.len());
    for row in &rows {
        profile.add(row, &classes(row));
    }
    let has_years = first.iter().filter(|cell| is_year(cell)).count() > 1;
    let vote = |(at, (cell, column)): (usize, (&Cell<'_>, &Column))| {
        let below: Vec<&str> = rows.iter().filter_map(|row| row.get(at)).map(|cell| &**cell).collect();
        let years_below = || below.iter().filter(|value| is_year(value)).count();
        if at > 0 && is_year(cell) && years_below() * VALUES_PER_YEAR < below.len() {
            return isize::from(has_years);
        }
        vote(cell, column, &below)
    };
    first.iter().zip(&profile.columns).enumerate().map(vote).sum()
}

fn vote(cell: &str, column: &Column, below: &[&str]) -> isize {
    let most =
        |test: &dyn Fn(&str) -> bool| below.iter().filter(|value| test(value)).count() * 2 > below.len();
    match Class::of(cell) {
        Class::Empty | Class::Missing => 0,
        Class::Stamp if column.has_quantities() => 1,
        class if class.is_figure() => -1,
        _ if is_usual_name(cell) => 1,
        _ if below.contains(&cell) => -1,
        // `md5` is a name above hashes, and `web-1` is none above `web-2`.
        Class::Code if column.has_codes() => {
            if below.iter().any(|value| value.len().abs_diff(cell.len()) <= 1) { -1 } else { 1 }
        }
        _ if column.has_digits() => 1,
        _ if ['/', '@'].iter().any(|&mark| cell.contains(mark) && most(&|value| value.contains(mark))) => -1,
        _ => 0,
    }
}

fn is_year(cell: &str) -> bool {
    cell.len() == "2026".len() && cell.parse().is_ok_and(|year| YEARS.contains(&year))
}
