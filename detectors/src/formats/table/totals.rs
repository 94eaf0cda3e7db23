//! Rows that sum up the others.

use super::cells::Cell;
use super::profile::Profile;
use super::values::Class;

const TOTAL_WORDS: &[&str] = &[
    "total",
    "totals",
    "subtotal",
    "sub-total",
    "totale",
    "totaal",
    "gesamt",
    "summe",
    "итого",
    "合計",
    "合计",
    "总计",
    "합계",
];
/// These are common as data too, so they need more proof.
const SUMMARY_WORDS: &[&str] =
    &["sum", "all", "overall", "average", "avg", "mean", "median", "min", "max", "count"];
const MAX_LABEL_BYTES: usize = 40;
/// Sums of rounded numbers differ from a rounded sum by about this much of it.
const TOLERANCE: f64 = 1e-6;
/// Fewer numbers may add up by chance.
const MIN_TERMS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wording {
    /// `Total`, `Grand total:`.
    Total,
    /// `Total for March`, but also `Total Recall`.
    WithTotal,
    Summary,
    /// It has only numbers.
    Unlabelled,
}

/// A row that may be a total.
pub struct Candidate {
    wording: Wording,
    /// Beside its label it has no text, though the rows have.
    is_sparse: bool,
    /// It has text beside its label.
    has_text: bool,
}

impl Candidate {
    pub fn of(cells: &[Cell<'_>], classes: &[Class], profile: &Profile) -> Option<Self> {
        let is_text = |class: &Class| class.is_value() && !class.is_quantity();
        let label = classes.iter().position(is_text);
        let wording = match label {
            Some(at) => wording(&cells[at])?,
            None if classes.first()?.is_value() => return None,
            None => Wording::Unlabelled,
        };
        let has_text = classes.iter().filter(|class| is_text(class)).count() > 1;
        let mut gaps = classes.iter().zip(&profile.columns).filter(|(class, _)| !class.is_value());
        let takes_key =
            label.and_then(|at| profile.columns.get(at)).is_some_and(|column| column.has_digits());
        let is_sparse = !has_text && (takes_key || gaps.any(|(_, column)| column.is_filled()));
        classes.iter().any(|class| class.is_quantity()).then_some(Self { wording, is_sparse, has_text })
    }

    pub fn says_total(&self) -> bool {
        matches!(self.wording, Wording::Total | Wording::WithTotal)
    }

    /// Whether it is a total wherever it stands.
    pub fn is_plain(&self) -> bool {
        self.is_sparse && self.says_total()
    }

    /// Whether it is a total, given that it is the last row and the only one that says so.
    pub fn is_plain_at_end(&self) -> bool {
        match self.wording {
            Wording::Total => !self.has_text,
            Wording::WithTotal | Wording::Summary => self.is_sparse,
            Wording::Unlabelled => false,
        }
    }
}

fn wording(label: &str) -> Option<Wording> {
    if label.len() > MAX_LABEL_BYTES {
        return None;
    }
    let label = label.trim_matches(['*', '_', ':', ' ']);
    let is_among = |word: &str, words: &[&str]| {
        words.iter().any(|known| known.eq_ignore_ascii_case(word))
            || !word.is_ascii() && words.contains(&word.to_lowercase().as_str())
    };
    match label.split_once(' ') {
        None if is_among(label, TOTAL_WORDS) => Some(Wording::Total),
        None => is_among(label, SUMMARY_WORDS).then_some(Wording::Summary),
        Some((first, rest)) if is_among(rest, TOTAL_WORDS) && is_among(first, &["grand"]) => {
            Some(Wording::Total)
        }
        Some((first, _)) => {
            let last = label.rsplit(' ').next()?;
            (is_among(first, TOTAL_WORDS) || is_among(last, TOTAL_WORDS)).then_some(Wording::WithTotal)
        }
    }
}

/// Whether one of `cells` is the sum of its column in `rows`.
pub fn has_sum<'a>(cells: &[Cell<'_>], rows: impl Iterator<Item = Vec<Cell<'a>>>) -> bool {
    let mut sums = vec![(0.0, 0); cells.len()];
    for row in rows {
        for ((sum, terms), cell) in sums.iter_mut().zip(&row) {
            if let Some(number) = number(cell).filter(|&number| number != 0.0) {
                *sum += number;
                *terms += 1;
            }
        }
    }
    let is_sum = |(cell, (sum, terms)): (&Cell<'_>, (f64, usize))| {
        terms >= MIN_TERMS && number(cell).is_some_and(|total| (total - sum).abs() < total.abs() * TOLERANCE)
    };
    cells.iter().zip(sums).any(is_sum)
}

/// The digits of an amount, read the same way in every row.
fn number(cell: &str) -> Option<f64> {
    let is_kept = |c: &char| c.is_ascii_digit() || matches!(c, '.' | '-');
    Class::of(cell).is_quantity().then(|| cell.chars().filter(is_kept).collect::<String>().parse().ok())?
}
