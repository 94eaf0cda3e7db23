//! `anomaly`: numbers far from the rest, and values that hardly occur.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::input::Input;
use super::interface::{Finding, NoFinding, Strategy};
use super::statistics::{mean, median};
use crate::records::Field;
use crate::wording::{clauses, count, number, round, rounded, share, short, thousands};

const MIN_RECORDS: usize = 4;
const Z_THRESHOLD: f64 = 2.0;
/// For scores from the median, which an outlier cannot drag along as it does the mean.
const ROBUST_THRESHOLD: f64 = 3.5;
/// What turn the median and the mean of absolute deviations into the standard deviation of normal data.
const MEDIAN_DEVIATION_SCALE: f64 = 1.4826;
const MEAN_DEVIATION_SCALE: f64 = 1.2533;
const RARE_RATE: f64 = 0.05;
const MAX_DISTINCT: usize = 20;
const SHOWN: usize = 5;

pub(super) struct Anomaly;

struct Outlier<'a> {
    field: &'a str,
    row: usize,
    value: f64,
    z: f64,
}

struct Rare<'a> {
    field: &'a str,
    value: Cow<'a, str>,
    count: usize,
}

impl Strategy for Anomaly {
    fn name(&self) -> &str {
        "anomaly"
    }

    fn description(&self) -> &str {
        "numeric outliers and rare values"
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        let total = input.records.len();
        let mut metadata = json!({"z_threshold": number(Z_THRESHOLD), "rare_value_rate": RARE_RATE});
        if total < MIN_RECORDS {
            metadata["insufficient_data"] = true.into();
            let finding =
                format!("Too few to judge anomalies: {}, of {MIN_RECORDS} needed.", input.subject());
            return Ok(Finding::new(finding, metadata));
        }

        let mut outliers = Vec::new();
        let mut robust = Vec::new();
        let mut rare = Vec::new();
        for field in input.data_fields().filter(|field| !field.is_many()) {
            if field.is_quantity() {
                let (rows, values): (Vec<_>, Vec<_>) = field.numbers().unzip();
                outliers.extend(beyond(field, &rows, &values, mean_and_deviation(&values), Z_THRESHOLD));
                robust.extend(beyond(field, &rows, &values, median_and_deviation(&values), ROBUST_THRESHOLD));
            } else if field.is_categorical() {
                rare.extend(rare_values(field, total));
            }
        }
        for found in [&mut outliers, &mut robust] {
            found.sort_by(|a, b| b.z.abs().total_cmp(&a.z.abs()));
        }
        rare.sort_by_key(|rare| rare.count);

        metadata["numeric_outliers"] =
            outliers.iter().take(SHOWN).map(|found| found.figures(input)).collect();
        metadata["numeric_outlier_count"] = outliers.len().into();
        metadata["robust_threshold"] = ROBUST_THRESHOLD.into();
        metadata["robust_outliers"] = robust.iter().take(SHOWN).map(|found| found.figures(input)).collect();
        metadata["robust_outlier_count"] = robust.len().into();
        metadata["rare_values"] = rare.iter().take(SHOWN).map(|rare| rare.figures(total)).collect();
        metadata["rare_value_count"] = rare.len().into();
        let finding = format!(
            "Anomalies in {}. {} {}",
            input.subject(),
            about_outliers(input, &outliers, &robust),
            about_rare_values(&rare)
        );
        Ok(Finding::new(finding, metadata))
    }
}

impl Outlier<'_> {
    fn figures(&self, input: &Input) -> Value {
        let id = input.records.id(self.row);
        json!({"field": self.field, "id": id, "value": number(self.value), "z": number(self.z)})
    }
}

impl Rare<'_> {
    fn figures(&self, total: usize) -> Value {
        let rate = rounded(share(self.count, total), 3);
        json!({"field": self.field, "value": self.value, "count": self.count, "rate": rate})
    }
}

/// The mean and the population's standard deviation.
fn mean_and_deviation(values: &[f64]) -> Option<(f64, f64)> {
    let centre = mean(values);
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    // Equal values can leave a deviation of rounding error alone.
    values.iter().any(|value| *value != values[0]).then(|| (centre, (squares / values.len() as f64).sqrt()))
}

/// The median, and the spread about it, scaled to equal the standard deviation of normal data.
fn median_and_deviation(values: &[f64]) -> Option<(f64, f64)> {
    if values.len() < MIN_RECORDS {
        return None;
    }
    let mut distances = values.to_vec();
    let centre = median(&mut distances);
    for value in &mut distances {
        *value = (*value - centre).abs();
    }
    // If most values are equal, their median distance is 0, and the mean distance stands in.
    let spreads = [median(&mut distances) * MEDIAN_DEVIATION_SCALE, mean(&distances) * MEAN_DEVIATION_SCALE];
    Some((centre, spreads.into_iter().find(|spread| *spread > 0.0)?))
}

fn beyond<'a>(
    field: Field<'a>,
    rows: &[usize],
    values: &[f64],
    centre_and_spread: Option<(f64, f64)>,
    threshold: f64,
) -> Vec<Outlier<'a>> {
    let Some((centre, spread)) = centre_and_spread else { return Vec::new() };
    let mut outliers = Vec::new();
    for (&row, &value) in rows.iter().zip(values) {
        let z = (value - centre) / spread;
        if z.is_finite() && z.abs() > threshold {
            outliers.push(Outlier { field: field.name, row, value, z: round(z, 2) });
        }
    }
    outliers
}

fn rare_values(field: Field<'_>, total: usize) -> Vec<Rare<'_>> {
    let Some(tally) = field.tally(MAX_DISTINCT).filter(|tally| tally.len() >= 2) else { return Vec::new() };
    let rare = tally.iter().filter(|(_, count)| share(*count, total) < RARE_RATE);
    rare.map(|(value, count)| Rare { field: field.name, value: value.clone(), count }).collect()
}

fn about_outliers(input: &Input, outliers: &[Outlier<'_>], robust: &[Outlier<'_>]) -> String {
    match (outliers.len(), robust.len()) {
        (0, 0) => "No numeric outliers.".into(),
        (0, extreme) => {
            format!("{} far from the median: {}.", count(extreme, "unusual number"), worst(input, robust))
        }
        (all, extreme) => format!(
            "{} beyond 2 standard deviations (as 5% of normal data is), and {} extreme by the median. Most unusual: {}.",
            count(all, "numeric outlier"),
            thousands(extreme),
            worst(input, outliers)
        ),
    }
}

fn worst(input: &Input, outliers: &[Outlier<'_>]) -> String {
    let named = outliers.iter().take(SHOWN).map(|found| {
        let record = input.mention(found.row);
        format!("{} {} in {record}, z {}", short(found.field), number(found.value), number(found.z))
    });
    clauses(named, SHOWN)
}

fn about_rare_values(rare: &[Rare<'_>]) -> String {
    let named = rare
        .iter()
        .map(|rare| format!("{} {} ({})", short(rare.field), short(&rare.value), thousands(rare.count)));
    match rare {
        [] => "No rare values.".into(),
        _ => format!("Rare values: {}.", clauses(named, SHOWN)),
    }
}
