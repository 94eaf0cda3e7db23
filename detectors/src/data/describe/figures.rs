//! The figures of a list: spreads, rare values, and the ranges of numbers and dates. Each counts every record.

use std::cmp::Reverse;

use super::Reader;
use super::census::{self, Count, Holders, Purpose, REMEMBERED_RECORDS, Tally};
use super::failures::{is_failed_state, is_telling_key};
use super::fields::Path;
use super::highlights::is_cursor;
use super::sample::{compact, sample};
use super::survey::{Column, Survey};
use super::title::has_word;
use crate::data::value::Value;
use crate::{Kind, Section, clip, detect, thousands};

const MAX_SPREADS: usize = 3;
const MAX_RANGES: usize = 3;
/// Of the fields with a rare value, and of those that are nearly always empty.
const MAX_RARITIES: usize = 2;
/// How many fields of other things are watched for a rare value.
const MAX_WATCHED: usize = 24;
/// With fewer records than this, their own lines say more than figures would.
const MIN_RECORDS: usize = 6;
/// A field with no more values than this is an enum. One that is named as a state may have more.
const MAX_ENUM_VALUES: usize = 8;
const MAX_STATE_VALUES: usize = 12;
/// How many values a spread shows: all of a few, else the commonest, and more of a list's kinds.
const FEW_VALUES: usize = 8;
const SHOWN_VALUES: usize = 5;
const SHOWN_KINDS: usize = 16;
/// A value is rare if one record in this many has it, or a single one among `MIN_RECORDS_FOR_RARITY`.
const RARE_SHARE: usize = 50;
const MIN_RECORDS_FOR_RARITY: usize = 20;
/// Beside a rare value, each of the others is that of one record in this many at least.
const COMMON_SHARE: usize = 10;
/// Nobody chooses by a measurement that has more digits.
const MAX_DECIMAL_BYTES: usize = 8;

const VALUE_BYTES: usize = 40;
const CELL_BYTES: usize = 100;
const TITLE_BYTES: usize = 40;

#[derive(Default)]
pub struct Figures {
    /// `state: open 911, closed 293`, the most telling first.
    pub spreads: Vec<String>,
    /// The fields that are nearly always empty, each with its note.
    pub sparse: Vec<(Path, String)>,
    /// `created 2025-01-02…2025-12-28; comments 0…399`.
    pub ranges: Option<String>,
}

/// The fields in `said` get no range, since other lines give theirs.
pub fn figures(reader: &dyn Reader<'_>, records: &[&Section], survey: &Survey, said: &[&Path]) -> Figures {
    let wanted = choose(survey, said);
    let tallies = (records.len() >= MIN_RECORDS).then(|| census::take(reader, records, &wanted)).flatten();
    let Some(tallies) = tallies else { return Figures::default() };
    let list = List { reader, records };
    let chosen = || wanted.iter().filter_map(|(path, _)| tallies.get_key_value(*path));
    let watched =
        || tallies.iter().filter(|(path, tally)| tally.purpose != Purpose::Spread && !path.0.is_empty());

    let mut spreads: Vec<_> = chosen().filter(|(_, tally)| tally.purpose == Purpose::Spread).collect();
    spreads.sort_by_key(|(_, tally)| list.is_dull(tally));
    let mut odd: Vec<_> = watched().filter(|(path, tally)| list.has_rare_value(path, tally)).collect();
    odd.sort_by_key(|(path, tally)| (!path.is_state(), path.distance(), tally.counts.len()));
    spreads.extend(odd.into_iter().take(MAX_RARITIES));

    let mut sparse: Vec<_> = watched().filter(|(path, tally)| list.is_sparse(path, tally)).collect();
    sparse.sort_by_key(|(path, tally)| (path.distance(), tally.filled.count));
    let cells = |(path, tally): (&Path, _)| Some((path.clone(), list.cells(path, tally)?));

    let ranges: Vec<_> = chosen()
        .filter_map(|(path, tally)| Some(format!("{} {}", name(path), tally.bounds.span(false)?)))
        .collect();
    Figures {
        spreads: spreads.into_iter().filter_map(|(path, tally)| list.spread(path, tally)).collect(),
        sparse: sparse.into_iter().filter_map(cells).take(MAX_RARITIES).collect(),
        ranges: (!ranges.is_empty()).then(|| ranges.join("; ")),
    }
}

/// The fields to count, the most telling first.
fn choose<'s>(survey: &'s Survey, said: &[&Path]) -> Vec<(&'s Path, Purpose)> {
    let mut spreads: Vec<_> =
        survey.common_columns().filter(|(path, column)| is_enum(path, column)).collect();
    spreads.sort_by_key(|(path, column)| {
        let is_mixed_kinds = is_kind(path) && column.distinct() > 1;
        (!is_mixed_kinds, path.state_rank().unwrap_or(usize::MAX), path.distance(), column.distinct() <= 2)
    });
    let is_measurement = |value: &String| value.len() > MAX_DECIMAL_BYTES && value.contains('.');
    let mut ranges: Vec<_> = survey
        .common_columns()
        .filter(|(path, column)| path.distance() == 0 && !said.contains(path) && !is_enum(path, column))
        .filter(|(_, column)| {
            column.is_dates() || column.is_numeric() && !column.values.iter().any(is_measurement)
        })
        .filter(|(path, column)| column.distinct() > 1 && (!path.is_reference() || column.is_ordered(1)))
        .collect();
    // One date is worth more than another number, and a second date less.
    let first_date = ranges.iter().find(|(_, column)| column.is_dates()).map(|(path, _)| *path);
    ranges.sort_by_key(|(path, column)| (Some(*path) != first_date, column.is_dates()));
    let mut watched: Vec<_> =
        survey.common_columns().filter(|(path, column)| path.0.len() > 1 && column.distinct() <= 2).collect();
    watched.sort_by_key(|(path, _)| (!path.is_state(), path.distance()));

    let purpose = |column: &Column| if column.is_dates() { Purpose::Dates } else { Purpose::Numbers };
    let mut wanted: Vec<_> =
        spreads.into_iter().take(MAX_SPREADS).map(|(path, _)| (path, Purpose::Spread)).collect();
    wanted.extend(ranges.into_iter().take(MAX_RANGES).map(|(path, column)| (path, purpose(column))));
    watched.retain(|(path, _)| wanted.iter().all(|(known, _)| known != path));
    wanted.extend(watched.into_iter().take(MAX_WATCHED).map(|(path, _)| (path, Purpose::Watch)));
    wanted
}

fn is_enum(path: &Path, column: &Column) -> bool {
    let distinct = column.distinct();
    let is_small = distinct <= MAX_ENUM_VALUES && distinct * 2 <= column.values.len()
        || distinct <= MAX_STATE_VALUES && path.is_state()
        || is_kind(path) && distinct < column.values.len();
    let is_word = !column.is_dates() && !column.is_numeric() && distinct > 1 && !path.is_reference();
    is_small && !column.has_long_values && (path.is_state() || is_word && !path.is_bookkeeping(""))
}

/// Whether it is the field that tells the objects of a Kubernetes list apart.
fn is_kind(path: &Path) -> bool {
    path.0 == ["kind"]
}

fn name(path: &Path) -> String {
    if path.0.is_empty() { "values".into() } else { path.name() }
}

struct List<'r, 'a> {
    reader: &'r dyn Reader<'a>,
    records: &'r [&'r Section],
}

impl List<'_, '_> {
    fn is_rare(&self, holders: &Holders) -> bool {
        let records = self.records.len();
        holders.count * RARE_SHARE <= records || holders.count == 1 && records >= MIN_RECORDS_FOR_RARITY
    }

    /// Whether nearly all records have one value, and none has failed.
    fn is_dull(&self, tally: &Tally) -> bool {
        tally.counts.iter().any(|count| count.records.count * 20 >= self.records.len() * 19)
            && !tally.counts.iter().any(|count| is_failed_state(&count.value))
    }

    /// Whether a few records differ in a field that has only one or two values in the rest.
    fn has_rare_value(&self, path: &Path, tally: &Tally) -> bool {
        let records = self.records.len();
        let (rare, common): (Vec<_>, Vec<_>) =
            tally.counts.iter().partition(|count| self.is_rare(&count.records));
        tally.others == 0
            && tally.filled.count * 2 > records
            && !rare.is_empty()
            && (1..=2).contains(&common.len())
            && common.iter().all(|count| count.records.count * COMMON_SHARE >= records)
            && !path.is_bookkeeping("")
            && !path.0.last().is_some_and(|key| is_telling_key(key))
    }

    /// Errors, and a cursor in the last record, have lines of their own.
    fn is_sparse(&self, path: &Path, tally: &Tally) -> bool {
        let key = path.0.last().map_or("", String::as_str);
        let is_last_cursor = tally.filled.first == [self.records.len() - 1] && is_cursor(key);
        tally.filled.count > 0
            && tally.filled.count * RARE_SHARE <= self.records.len()
            && !is_telling_key(key)
            && !is_last_cursor
    }

    fn spread(&self, path: &Path, tally: &Tally) -> Option<String> {
        let mut counts: Vec<_> = tally.counts.iter().collect();
        counts.sort_by_key(|count| Reverse(count.records.count));
        let value = |count: &Count| match count.value.trim() {
            "" => format!("{:?}", count.value),
            _ => clip(&count.value, VALUE_BYTES).into_owned(),
        };
        if counts.first()?.records.count == self.records.len() {
            return Some(format!("{}: all {}", name(path), value(counts[0])));
        }
        let most = match counts.len() {
            _ if is_kind(path) => SHOWN_KINDS,
            few @ ..=FEW_VALUES => few,
            _ => SHOWN_VALUES,
        };
        let (shown, rest) = counts.split_at(counts.len().min(most));
        // `ipv6 12` would read as one value.
        let ends_in_digit = |count: &&Count| count.value.ends_with(|c: char| c.is_ascii_digit());
        let times = if shown.iter().any(ends_in_digit) { "×" } else { "" };
        let has_few_rare = rest.is_empty()
            && shown.iter().filter(|count| self.is_rare(&count.records)).count() <= MAX_RARITIES;
        let mut parts: Vec<_> = shown
            .iter()
            .map(|count| {
                // A failed record is named on a line of its own.
                let is_named = has_few_rare && self.is_rare(&count.records) && !is_failed_state(&count.value);
                let titles = if is_named { self.titles(&count.records, &count.value) } else { String::new() };
                format!("{} {times}{}{titles}", value(count), thousands(count.records.count))
            })
            .collect();
        let others = tally.others + rest.iter().map(|count| count.records.count).sum::<usize>();
        parts.extend((others > 0).then(|| format!("{} with other values", thousands(others))));
        Some(format!("{}: {}", name(path), parts.join(", ")))
    }

    /// `note: only in 1 of 900: "call first" (kettle)`.
    fn cells(&self, path: &Path, tally: &Tally) -> Option<String> {
        let at = *tally.filled.first.first()?;
        let record = self.reader.whole(self.records[at])?;
        let value = path.find(Value(&record))?;
        if value.is_container() {
            return None;
        }
        let cell = compact(value, CELL_BYTES).unwrap_or_else(|| sample(value, CELL_BYTES));
        let title = self.titles(&Holders { count: 1, first: vec![at] }, &value.head(CELL_BYTES).text());
        let (filled, records) = (thousands(tally.filled.count), thousands(self.records.len()));
        let lead = if tally.filled.count == 1 { ":" } else { ", such as" };
        Some(format!("{}: only in {filled} of {records}{lead} {cell}{title}", path.name()))
    }

    /// ` (kettle, lamp)`, if all of `holders` are known and have titles that say more than `value`.
    fn titles(&self, holders: &Holders, value: &str) -> String {
        let title = |&at: &usize| {
            let label = detect::label(self.reader.source(), self.records[at], self.reader.budget());
            // An element's title starts with its tag, which they all have.
            let is_element = self.records[at].format.kind == Kind::Xml;
            let title = if is_element { label.title.split_once("> ")?.1 } else { &label.title };
            let is_telling =
                !title.is_empty() && !has_word(title, value) && holders.count <= REMEMBERED_RECORDS;
            is_telling.then(|| clip(title, TITLE_BYTES).into_owned())
        };
        let titles: Option<Vec<_>> = holders.first.iter().map(title).collect();
        titles.map(|titles| format!(" ({})", titles.join(", "))).unwrap_or_default()
    }
}
