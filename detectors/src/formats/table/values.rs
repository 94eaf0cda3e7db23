//! What a cell holds, going by its text alone.

use crate::data::write::is_number;
use crate::text::dates::is_date;

/// A longer cell is words, unless it is a number.
const MAX_CODE_BYTES: usize = 64;
const MAX_MISSING_BYTES: usize = "<unknown>".len();
/// How programs and people write that there is no value.
const MISSING: &[&str] = &[
    "-",
    "--",
    "–",
    "—",
    ".",
    "?",
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "nan",
    "null",
    "(null)",
    "[null]",
    "nil",
    "none",
    "<none>",
    "<unknown>",
    "\\n",
];
const GROUP_DIGITS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Empty,
    /// `NA`, `-`, `NULL`.
    Missing,
    Boolean,
    Number,
    /// A number with commas that can only part thousands: `1,234.5`, `1,234,567`.
    Grouped,
    /// `1,234`, which is a fraction in much of the world.
    MaybeGrouped,
    /// A number as JSON would not write it: `$5`, `1,5`, `40%`, `007`.
    Amount,
    /// A date, a time or an address: digits in several parts.
    Stamp,
    /// Letters and digits: a hash, a postcode, `4.0K`.
    Code,
    Words,
}

impl Class {
    pub const COUNT: usize = Self::Words as usize + 1;

    pub fn of(cell: &str) -> Self {
        if cell.is_empty() {
            return Self::Empty;
        }
        if cell.bytes().all(|byte| byte.is_ascii_digit()) {
            return if cell.len() > 1 && cell.starts_with('0') { Self::Amount } else { Self::Number };
        }
        if cell.len() > MAX_CODE_BYTES {
            return if is_number(cell) { Self::Number } else { Self::Words };
        }
        if cell.bytes().any(|byte| byte.is_ascii_digit()) {
            return with_digits(cell);
        }
        match cell {
            "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Self::Boolean,
            _ if cell.len() <= MAX_MISSING_BYTES
                && MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(cell)) =>
            {
                Self::Missing
            }
            _ => Self::Words,
        }
    }

    pub fn is_value(self) -> bool {
        !matches!(self, Self::Empty | Self::Missing)
    }

    pub fn is_quantity(self) -> bool {
        matches!(self, Self::Number | Self::Grouped | Self::MaybeGrouped | Self::Amount)
    }

    /// Whether it is a quantity or a date, as the name of a column seldom is.
    pub fn is_figure(self) -> bool {
        self.is_quantity() || self == Self::Stamp
    }
}

fn with_digits(cell: &str) -> Class {
    if is_date(cell) {
        return Class::Stamp;
    }
    if cell.bytes().any(|byte| byte.is_ascii_alphabetic()) {
        // `12e4` is more likely a hash.
        if is_number(cell) && cell[1..].contains(['.', '+', '-']) {
            return Class::Number;
        }
        let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b" -._".contains(&byte);
        let is_phrase = cell.contains(' ') && cell.bytes().any(|byte| byte.is_ascii_lowercase());
        return if cell.bytes().all(is_part) && !is_phrase { Class::Code } else { Class::Words };
    }
    if is_number(cell) {
        return Class::Number;
    }
    if cell.contains(char::is_alphabetic) {
        return Class::Words;
    }
    let digits = cell.trim_matches(|c: char| !c.is_ascii_digit());
    if digits.contains(['/', ':', '-']) || digits.matches('.').count() > 1 && !digits.contains(',') {
        return Class::Stamp;
    }
    grouped(cell).unwrap_or(Class::Amount)
}

fn grouped(cell: &str) -> Option<Class> {
    let whole = cell.split('.').next()?.trim_start_matches('-');
    let (first, rest) = whole.split_once(',')?;
    let fits = (1..=GROUP_DIGITS).contains(&first.len())
        && rest.split(',').all(|group| group.len() == GROUP_DIGITS)
        && !cell[cell.find('.').unwrap_or(cell.len())..].contains(',')
        && is_number(&cell.replace(',', ""));
    let is_sure = rest.contains(',') || cell.contains('.');
    fits.then_some(if is_sure { Class::Grouped } else { Class::MaybeGrouped })
}
