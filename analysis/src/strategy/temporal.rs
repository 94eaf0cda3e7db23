//! `temporal`: how records spread over time.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::civil::Date;
use serde_json::{Map, Value, json};

use super::input::Input;
use super::interface::{Finding, NoFinding, Strategy, skip_unless};
use crate::records::{Field, Moment, Tally};
use crate::wording::{clauses, count, list, short, thousands};

const GAPS_KEPT: usize = 10;
const GAPS_SHOWN: usize = 3;
const FIELDS_SHOWN: usize = 6;

pub(super) struct Temporal;

impl Strategy for Temporal {
    fn name(&self) -> &str {
        "temporal"
    }

    fn description(&self) -> &str {
        "records per day, week or month for each date field, with peaks and gaps"
    }

    fn gate(&self, input: &Input) -> Result<(), NoFinding> {
        let has_dates = input.data_fields().any(|field| field.dates().is_some());
        skip_unless(has_dates, || "no field holds dates that start YYYY-MM-DD".into())
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        let mut fields = Map::new();
        let mut sentences = Vec::new();
        for field in input.data_fields() {
            if let Some(timeline) = Timeline::of(field) {
                fields.insert(field.name.to_owned(), timeline.figures());
                sentences.push(format!("{} {}", short(field.name), timeline.clause()));
            }
        }
        let finding =
            format!("Activity over time in {}: {}.", input.subject(), clauses(sentences, FIELDS_SHOWN));
        Ok(Finding::new(finding, json!({"fields": fields})))
    }
}

/// Buckets are numbered so that neighbours differ by one.
#[derive(Clone, Copy)]
enum Bucket {
    Day,
    Week,
    Month,
}

impl Bucket {
    /// Day 0 is a Thursday.
    const SINCE_MONDAY: i64 = 3;

    fn for_span(days: i64) -> Self {
        match days {
            ..=14 => Self::Day,
            15..=90 => Self::Week,
            _ => Self::Month,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
        }
    }

    fn number(self, day: i64) -> i64 {
        match self {
            Self::Day => day,
            Self::Week => (day + Self::SINCE_MONDAY).div_euclid(7),
            Self::Month => {
                let date = Moment::date_of(day);
                i64::from(date.year()) * 12 + i64::from(date.month()) - 1
            }
        }
    }

    fn key(self, number: i64) -> String {
        match self {
            Self::Day => Moment::date_of(number).to_string(),
            Self::Week => Moment::date_of(number * 7 - Self::SINCE_MONDAY).to_string(),
            Self::Month => format!("{:04}-{:02}", number.div_euclid(12), number.rem_euclid(12) + 1),
        }
    }
}

struct Timeline {
    earliest: Date,
    latest: Date,
    span_days: i64,
    bucket: Bucket,
    counts: BTreeMap<i64, usize>,
    /// The first and last bucket of each empty run, the longest first.
    gaps: Vec<(i64, i64)>,
    /// Values that are neither dates nor empty.
    invalid: usize,
}

impl Timeline {
    fn of(field: Field<'_>) -> Option<Self> {
        let mut days = Tally::default();
        let mut invalid = 0;
        for (cell, moment) in field.dates()? {
            match moment {
                Some(moment) => days.add(moment.day(), 1),
                None => invalid += usize::from(!cell.is_empty_text()),
            }
        }
        let first = *days.iter().min()?.0;
        let last = *days.iter().max()?.0;
        let span_days = (last - first).max(1);
        let bucket = Bucket::for_span(span_days);
        let mut counts = BTreeMap::new();
        for (day, count) in days.iter() {
            *counts.entry(bucket.number(*day)).or_default() += count;
        }
        let neighbours = counts.keys().zip(counts.keys().skip(1));
        let mut gaps: Vec<_> =
            neighbours.map(|(a, b)| (a + 1, b - 1)).filter(|(from, to)| from <= to).collect();
        gaps.sort_by_key(|(from, to)| Reverse(to - from));
        let earliest = Moment::date_of(first);
        let latest = Moment::date_of(last);
        Some(Self { earliest, latest, span_days, bucket, counts, gaps, invalid })
    }

    fn figures(&self) -> Value {
        json!({
            "earliest": self.earliest.to_string(),
            "latest": self.latest.to_string(),
            "span_days": self.span_days,
            "bucket": self.bucket.name(),
            "per_bucket": self.counts.iter().map(|(number, count)| (self.bucket.key(*number), *count)).collect::<Value>(),
            "empty_buckets": self.gaps.iter().map(|(from, to)| to - from + 1).sum::<i64>(),
            "gaps": self.gaps.iter().take(GAPS_KEPT).map(|&gap| self.gap_figures(gap)).collect::<Value>(),
            "invalid_dates": self.invalid,
        })
    }

    fn gap_figures(&self, (from, to): (i64, i64)) -> Value {
        json!({"from": self.bucket.key(from), "to": self.bucket.key(to), "buckets": to - from + 1})
    }

    fn gap_name(&self, (from, to): (i64, i64)) -> String {
        let first = self.bucket.key(from);
        if from == to { first } else { format!("{first} to {}", self.bucket.key(to)) }
    }

    fn clause(&self) -> String {
        let unit = self.bucket.name();
        let mut clause = format!("runs from {} to {}", self.earliest, self.latest);
        if let Some((busiest, most)) = self.counts.iter().rev().max_by_key(|(_, count)| **count) {
            clause += &format!(", busiest {unit} {} with {}", self.bucket.key(*busiest), thousands(*most));
        }
        clause += &match self.gaps.as_slice() {
            [] => format!(", no empty {unit}"),
            gaps => format!(
                ", gaps with no records in {unit} {}",
                list(gaps.iter().map(|&gap| self.gap_name(gap)), GAPS_SHOWN)
            ),
        };
        if self.invalid > 0 {
            clause += &format!(", {}", count(self.invalid, "invalid date"));
        }
        clause
    }
}
