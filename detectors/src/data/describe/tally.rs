//! One pass over the records: the spread of small enums, number and date ranges, and failures.

use std::cmp::Reverse;

use super::Reader;
use super::bounds::Bounds;
use super::fields::Path;
use super::sample::sample;
use super::survey::{Column, Survey, spread};
use crate::data::value::{Value, ValueType};
use crate::{Highlight, Section, clip, count, thousands};

const MAX_ENUMS: usize = 3;
const MAX_RANGES: usize = 5;
/// Values past this many are counted together.
const COUNTED_VALUES: usize = 24;
const SHOWN_VALUES: usize = 7;
const SHOWN_FAILURES: usize = 3;
/// With fewer records than this, their own lines say more than figures would.
const MIN_RECORDS: usize = 6;
/// A field with no more values than this is an enum. One that is named as a state may have more.
const MAX_ENUM_VALUES: usize = 8;
const MAX_STATE_VALUES: usize = 12;
/// How much of a value is compared, and how much is shown.
const COMPARED_VALUE_BYTES: usize = 200;
const SHOWN_VALUE_BYTES: usize = 40;

/// A failed record is shown whole up to this length. Of a longer one, its reason and its summary are.
const WHOLE_FAILURE_BYTES: usize = 320;
const REASON_BYTES: usize = 240;
const FAILURE_SUMMARY_BYTES: usize = 100;
/// How much of a failed record is read for its label.
const LABELLED_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub struct Facts {
    /// `state: open 911, closed 293`, the most telling first.
    pub spreads: Vec<String>,
    /// `comments 0…399; created 2025-01-02…2025-12-28`.
    pub ranges: Option<String>,
    pub failures: Vec<Highlight>,
}

pub fn facts(reader: &dyn Reader<'_>, records: &[&Section], survey: &Survey) -> Facts {
    let mut tallies = if records.len() < MIN_RECORDS { Vec::new() } else { choose(survey) };
    let bytes: usize = records.iter().map(|record| record.range.len()).sum();
    let size = if bytes <= reader.exact_bytes() {
        records.len()
    } else {
        (reader.exact_bytes() / 2 / bytes.div_ceil(records.len())).max(survey.size)
    };
    let mut failed = 0;
    let mut failures = Vec::<Highlight>::new();
    let all_tallies = (1 << tallies.len()) - 1;
    for record in reader.budget().sections(spread(records.len(), size).map(|at| records[at])) {
        let view = reader.view(record);
        if visit(view.value(), 0, all_tallies, &mut tallies) {
            failed += 1;
            if failures.len() < SHOWN_FAILURES {
                failures.push(Highlight { range: record.range.clone(), text: failure_text(view.value()) });
            }
        }
    }
    let basis =
        if size < records.len() { format!(" (in a sample of {})", thousands(size)) } else { String::new() };
    if let Some(last) = failures.last_mut().filter(|_| failed > SHOWN_FAILURES) {
        last.text.push_str(&format!(", and {}{basis}", count(failed - SHOWN_FAILURES, "more failure")));
    }
    let (mut enums, ranges): (Vec<_>, Vec<_>) =
        tallies.iter().partition(|tally| matches!(tally.figures, Figures::Enum { .. }));
    enums.sort_by_key(|tally| tally.is_dull(size));
    let ranges: Vec<_> = ranges.iter().filter_map(|tally| tally.report(size)).collect();
    Facts {
        spreads: enums.iter().filter_map(|tally| Some(tally.report(size)? + &basis)).collect(),
        ranges: (!ranges.is_empty()).then(|| ranges.join("; ") + &basis),
        failures,
    }
}

fn failure_text(record: Value<'_>) -> String {
    super::sample::compact(record, WHOLE_FAILURE_BYTES).unwrap_or_else(|| {
        let is_reason =
            |key: &str| matches!(key, "error" | "err" | "exception" | "message" | "msg" | "reason");
        let label =
            super::label(Some(crate::Step::Item), &super::View::whole(record.head(LABELLED_BYTES).0.into()));
        let reason = record.members().find(|(key, value)| is_reason(key) && !value.is_empty());
        let reason = reason
            .map(|(key, value)| format!("{key}: {}, ", sample(value, REASON_BYTES)))
            .unwrap_or_default();
        format!("{} — {reason}{}", label.title, clip(&label.summary, FAILURE_SUMMARY_BYTES))
    })
}

/// The fields to count, the most telling first.
fn choose(survey: &Survey) -> Vec<Tally<'_>> {
    let is_enum = |path: &Path, column: &Column| {
        let distinct = column.distinct();
        let is_small = distinct <= MAX_ENUM_VALUES && distinct * 2 <= column.values.len()
            || distinct <= MAX_STATE_VALUES && path.is_state();
        let is_word = !column.has_long_values && !column.is_dates() && !column.is_numeric();
        is_small
            && (path.is_state() && !column.has_long_values || is_word && distinct > 1 && !path.is_reference())
    };
    let mut enums: Vec<_> = survey.common_columns().filter(|(path, column)| is_enum(path, column)).collect();
    enums.sort_by_key(|(path, column)| {
        (path.state_rank().unwrap_or(usize::MAX), path.distance(), column.distinct() <= 2)
    });
    enums.truncate(MAX_ENUMS);
    let mut ranges: Vec<_> = survey
        .common_columns()
        .filter(|(path, column)| (column.is_numeric() || column.is_dates()) && !is_enum(path, column))
        .filter(|(path, column)| column.distinct() > 1 && (!path.is_reference() || column.is_ordered(1)))
        .collect();
    // One date is worth more than a sixth number.
    let first_date = ranges.iter().find(|(_, column)| column.is_dates()).map(|(path, _)| *path);
    ranges.sort_by_key(|(path, _)| (Some(*path) != first_date, path.distance()));
    ranges.truncate(MAX_RANGES);
    let enums = enums.into_iter().map(|(path, _)| Tally {
        path,
        figures: Figures::Enum { counts: Vec::new(), others: 0, is_state: path.is_state() },
    });
    let ranges = ranges
        .into_iter()
        .map(|(path, column)| Tally { path, figures: Figures::Range(Bounds::new(column.is_numeric())) });
    enums.chain(ranges).collect()
}

/// Feeds `value` to the tallies whose bits are set in `wanted`, which share their first `depth` keys.
/// Says whether the record reports a failure.
fn visit(value: Value<'_>, depth: usize, wanted: u32, tallies: &mut [Tally<'_>]) -> bool {
    let mut has_failed = false;
    if value.value_type() != ValueType::Map {
        for (at, tally) in tallies.iter_mut().enumerate() {
            if wanted & (1 << at) != 0 && tally.path.0.len() == depth {
                has_failed |= tally.add(value);
            }
        }
        return has_failed;
    }
    for (key, member) in value.members() {
        let mut below = 0;
        for (at, tally) in tallies.iter().enumerate() {
            below |= u32::from(tally.path.0.get(depth).is_some_and(|step| *step == key)) << at;
        }
        if below & wanted != 0 {
            has_failed |= visit(member, depth + 1, below & wanted, tallies);
        }
        has_failed |=
            depth == 0 && key == "error" && member.value_type() != ValueType::Number && !member.is_empty();
    }
    has_failed
}

struct Tally<'a> {
    path: &'a Path,
    figures: Figures,
}

enum Figures {
    Enum { counts: Vec<Count>, others: usize, is_state: bool },
    Range(Bounds),
}

struct Count {
    value: String,
    records: usize,
    is_failure: bool,
}

impl Tally<'_> {
    /// Says whether `value` is a state of failure.
    fn add(&mut self, value: Value<'_>) -> bool {
        match &mut self.figures {
            _ if value.is_container() => {}
            Figures::Range(bounds) => bounds.add(value),
            Figures::Enum { counts, others, is_state } => {
                let text = value.head(COMPARED_VALUE_BYTES).text();
                if let Some(count) = counts.iter_mut().find(|count| count.value == text) {
                    count.records += 1;
                    return count.is_failure;
                }
                let is_failure = *is_state && is_failure(&text);
                if counts.len() < COUNTED_VALUES {
                    counts.push(Count { value: text.into_owned(), records: 1, is_failure });
                } else {
                    *others += 1;
                }
                return is_failure;
            }
        }
        false
    }

    /// Whether nearly all records have one value, and none has failed.
    fn is_dull(&self, records: usize) -> bool {
        let Figures::Enum { counts, .. } = &self.figures else { return false };
        counts.iter().any(|count| count.records * 20 >= records * 19)
            && !counts.iter().any(|count| count.is_failure)
    }

    fn report(&self, records: usize) -> Option<String> {
        let name = if self.path.0.is_empty() { "values".into() } else { self.path.name() };
        let (counts, others) = match &self.figures {
            Figures::Range(bounds) => return Some(format!("{name} {}", bounds.span()?)),
            Figures::Enum { counts, others, .. } => (counts, *others),
        };
        let mut counts: Vec<_> = counts.iter().collect();
        counts.sort_by_key(|count| Reverse(count.records));
        let value = |count: &Count| {
            if count.value.is_empty() {
                "\"\"".into()
            } else {
                clip(&count.value, SHOWN_VALUE_BYTES).into_owned()
            }
        };
        if counts.first()?.records == records {
            return Some(format!("{name}: all {}", value(counts[0])));
        }
        let (shown, rest) = counts.split_at(counts.len().min(SHOWN_VALUES));
        // `ipv6 12` would read as one value.
        let times = if shown.iter().any(|count| count.value.ends_with(|c: char| c.is_ascii_digit())) {
            "×"
        } else {
            ""
        };
        let mut parts: Vec<_> = shown
            .iter()
            .map(|count| format!("{} {times}{}", value(count), thousands(count.records)))
            .collect();
        let others = others + rest.iter().map(|count| count.records).sum::<usize>();
        parts.extend((others > 0).then(|| format!("{} with other values", thousands(others))));
        Some(format!("{name}: {}", parts.join(", ")))
    }
}

fn is_failure(state: &str) -> bool {
    let state = state.to_ascii_lowercase();
    ["err", "fail", "fatal", "crit", "panic", "crash"].iter().any(|start| state.starts_with(start))
        || ["error", "failed", "backoff"].iter().any(|end| state.ends_with(end))
}
