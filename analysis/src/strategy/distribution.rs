//! `distribution`: what the values of each field are like.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use super::input::Input;
use super::interface::{Finding, NoFinding, Strategy};
use super::statistics::{mean, median};
use crate::records::{Field, Tally};
use crate::wording::{clauses, count, list, number, rounded, short, thousands};

const MAX_DISTINCT: usize = 20;
const VALUES_SHOWN: usize = 5;
const FIELDS_SHOWN: usize = 10;

/// Spellings of numbers and dates that mean different things in different places, so are not guessed at.
static LOOKALIKE: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"[-+]?[$€£¥]? ?([0-9]{1,3}([,.' \u{a0}][0-9]{3})+|[0-9]+)([.,][0-9]+)? ?[%$€£]?$";
    let date = r"[0-9]{1,2}[/.-][0-9]{1,2}[/.-][0-9]{4}|[0-9]{1,4}/[0-9]{1,2}/[0-9]{2}";
    let named_month = r"([0-9]{1,2}[ -][A-Za-z]{3,9}|[A-Za-z]{3,9} [0-9]{1,2},)[ -][0-9]{4}";
    Regex::new(&format!("^({number}|{date}|{named_month})")).expect("a valid pattern")
});

pub(super) struct Distribution;

/// Fields of one sort: the figures of each, and a clause about it.
#[derive(Default)]
struct Group {
    figures: Map<String, Value>,
    clauses: Vec<String>,
}

impl Group {
    fn add(&mut self, field: Field<'_>, found: Option<(Value, String)>) {
        if let Some((figures, clause)) = found {
            self.figures.insert(field.name.to_owned(), figures);
            self.clauses.push(format!("{}: {clause}", short(field.name)));
        }
    }

    fn sentence(&self, about: &str) -> Option<String> {
        (!self.clauses.is_empty()).then(|| format!(" {about} {}.", clauses(&self.clauses, FIELDS_SHOWN)))
    }
}

impl Strategy for Distribution {
    fn name(&self) -> &str {
        "distribution"
    }

    fn description(&self) -> &str {
        "value counts, numeric statistics and date ranges for each field"
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        let [mut values, mut elements, mut numbers, mut dates, mut unread] = <[Group; 5]>::default();
        for field in input.data_fields() {
            if field.is_quantity() {
                numbers.add(field, statistics(field));
            } else if field.is_categorical() {
                let group = if field.is_many() { &mut elements } else { &mut values };
                group.add(field, counts(field, input.records.len()));
                dates.add(field, date_range(field));
                unread.add(field, lookalike(field));
            }
        }
        let sentences = [
            values.sentence("Counts of"),
            elements.sentence("List elements of"),
            numbers.sentence("Numbers in"),
            dates.sentence("Dates in"),
            unread.sentence("Taken as text, not being JSON numbers or YYYY-MM-DD dates, are"),
        ];
        let mut sentences: String = sentences.into_iter().flatten().collect();
        if sentences.is_empty() {
            sentences.push_str(" No field holds numbers, dates or a few repeated values.");
        }
        let mut metadata = json!({
            "distributions": values.figures,
            "listDistributions": elements.figures,
            "numericStats": numbers.figures,
            "dateRanges": dates.figures,
        });
        if !unread.figures.is_empty() {
            metadata["takenAsText"] = unread.figures.into();
        }
        Ok(Finding::new(format!("Distribution of {}.{sentences}", input.subject()), metadata))
    }
}

fn counts(field: Field<'_>, records: usize) -> Option<(Value, String)> {
    let mut tally: Tally<Cow<str>> = field.tally(MAX_DISTINCT)?;
    if !field.is_many() {
        tally.add("null".into(), records - tally.total());
    }
    if tally.len() == 0 || tally.len() > MAX_DISTINCT || tally.len() * 2 > tally.total() {
        return None;
    }
    let ranked = tally.ranked();
    let shown = ranked.iter().map(|(value, count)| format!("{} ({})", short(value), thousands(*count)));
    let figures = ranked.iter().map(|(value, count)| (value.to_string(), *count)).collect();
    Some((figures, list(shown, VALUES_SHOWN)))
}

fn statistics(field: Field<'_>) -> Option<(Value, String)> {
    let mut values: Vec<_> = field.numbers().map(|(_, value)| value).collect();
    let min = number(values.iter().copied().reduce(f64::min)?);
    let max = number(values.iter().copied().reduce(f64::max)?);
    let avg = rounded(mean(&values), 2);
    let median = median(&mut values);
    let mut clause = format!("{min} to {max}, average {avg}, median {}", rounded(median, 6));
    let mut others = field.cells().filter(|(_, cell)| !cell.is_empty_text() && cell.number().is_none());
    if values.len() < field.cells().len()
        && let Some((_, first)) = others.next()
    {
        clause +=
            &format!(", without {} such as {}", count(1 + others.count(), "other value"), short(first.text));
    }
    Some((
        json!({"min": min, "max": max, "avg": avg, "median": number(median), "count": values.len()}),
        clause,
    ))
}

fn date_range(field: Field<'_>) -> Option<(Value, String)> {
    let dates: Vec<_> = field.dates()?.filter_map(|(cell, moment)| Some((moment?, cell.text))).collect();
    let earliest = dates.iter().min()?.1;
    let latest = dates.iter().max()?.1;
    let clause = format!("{} to {}", short(earliest), short(latest));
    Some((json!({"earliest": earliest, "latest": latest, "count": dates.len()}), clause))
}

/// An example, if the first values all look like numbers or dates but are not read as such.
fn lookalike(field: Field<'_>) -> Option<(Value, String)> {
    let mut texts = field.cells().filter(|(_, cell)| !cell.is_empty_text()).take(MAX_DISTINCT).peekable();
    let &(_, example) = texts.peek().filter(|_| !field.is_reference())?;
    let is_lookalike = texts.all(|(_, cell)| LOOKALIKE.is_match(cell.text));
    is_lookalike.then(|| (example.text.into(), format!("\"{}\"", short(example.text))))
}
