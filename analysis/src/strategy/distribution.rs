//! `distribution`: what the values of each field are like.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

use super::{Finding, Input, NoFinding, Strategy, mean, median};
use crate::records::{Field, Tally};
use crate::words::{clauses, list, number, rounded, short, thousands};

const MAX_DISTINCT: usize = 20;
const VALUES_SHOWN: usize = 5;
const FIELDS_SHOWN: usize = 10;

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
        let [mut values, mut elements, mut numbers, mut dates] = <[Group; 4]>::default();
        for field in input.records.data_fields() {
            if field.is_quantity() {
                numbers.add(field, statistics(field));
            } else if field.is_categorical() {
                let group = if field.is_many() { &mut elements } else { &mut values };
                group.add(field, counts(field, input.records.len()));
                dates.add(field, date_range(field));
            }
        }
        let sentences = [
            values.sentence("Counts of"),
            elements.sentence("List elements of"),
            numbers.sentence("Numbers in"),
            dates.sentence("Dates in"),
        ];
        let mut sentences: String = sentences.into_iter().flatten().collect();
        if sentences.is_empty() {
            sentences.push_str(" No field holds numbers, dates or a few repeated values.");
        }
        let metadata = json!({
            "distributions": values.figures,
            "listDistributions": elements.figures,
            "numericStats": numbers.figures,
            "dateRanges": dates.figures,
        });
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
    let shown = ranked.iter().map(|(value, count)| format!("{} {}", short(value), thousands(*count)));
    let figures = ranked.iter().map(|(value, count)| (value.to_string(), *count)).collect();
    Some((figures, list(shown, VALUES_SHOWN)))
}

fn statistics(field: Field<'_>) -> Option<(Value, String)> {
    let mut values: Vec<_> = field.numbers().map(|(_, value)| value).collect();
    let min = number(values.iter().copied().reduce(f64::min)?);
    let max = number(values.iter().copied().reduce(f64::max)?);
    let (avg, median) = (rounded(mean(&values), 2), median(&mut values));
    let clause = format!("{min} to {max}, average {avg}, median {}", rounded(median, 6));
    Some((
        json!({"min": min, "max": max, "avg": avg, "median": number(median), "count": values.len()}),
        clause,
    ))
}

fn date_range(field: Field<'_>) -> Option<(Value, String)> {
    let dates: Vec<_> = field.dates()?.filter_map(|(cell, moment)| Some((moment?, cell.text))).collect();
    let (earliest, latest) = (dates.iter().min()?.1, dates.iter().max()?.1);
    let clause = format!("{} to {}", short(earliest), short(latest));
    Some((json!({"earliest": earliest, "latest": latest, "count": dates.len()}), clause))
}
