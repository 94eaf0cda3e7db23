//! The fields that tell the records of one list apart, so that their lines all have the same.
//!
//! A record is labelled alone, so the choice goes with it, in its dialect.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::fields::{Path, fields, is_url};
use super::label::{FieldRank, SHORT_FIELD_BYTES};
use super::survey::spread;
use super::title::{self, first_words, has_word, is_opaque};
use super::{CONVERTED_BYTES, Reader, View};
use crate::data::value::{Value, ValueType};
use crate::text::dates::is_date;
use crate::{Format, Kind, Section};

/// Comes between a record's own dialect and its columns.
const SEPARATOR: char = '\t';

/// A list with fewer records or bytes is read whole.
const MIN_RECORDS: usize = 4;
const MIN_LIST_BYTES: usize = 4096;
const SAMPLED_RECORDS: usize = 24;
const MAX_CANDIDATES: usize = 120;
const MAX_COLUMNS: usize = 6;
/// With fewer columns of their own, records show those of the things in them too.
const MIN_OWN_COLUMNS: usize = 3;
const MAX_TITLE_FIELDS: usize = 2;
const MAX_PATH_BYTES: usize = 100;
/// Titles tell records apart if this many of them differ.
const DISTINCT_PERCENT: usize = 80;

#[derive(Default, Serialize, Deserialize)]
pub struct Columns {
    /// The name that a record would go by is the same in all.
    pub is_nameless: bool,
    /// What a title needs besides that name.
    pub title: Vec<Path>,
    pub summary: Vec<Path>,
}

/// A field, and its value in each of the sampled records that has it.
type Candidates<'a> = IndexMap<Path, Vec<Option<Value<'a>>>>;

impl Columns {
    pub fn choose(reader: &dyn Reader<'_>, records: &[&Section]) -> Option<Self> {
        // To view a long record of YAML or TOML is to split it, which would come here again.
        let is_cheap = |record: &&Section| {
            record.range.len() <= CONVERTED_BYTES || !matches!(record.format.kind, Kind::Yaml | Kind::Toml)
        };
        let sampled = spread(records.len(), SAMPLED_RECORDS).map(|at| records[at]).filter(is_cheap);
        let views: Vec<View<'_>> = sampled.map(|record| reader.view(record)).collect();
        let maps = views.iter().map(|view| view.value().head(CONVERTED_BYTES));
        let maps: Vec<_> = maps.filter(|value| value.value_type() == ValueType::Map).map(fields).collect();
        if maps.len() < MIN_RECORDS || maps.len() * 2 <= views.len() {
            return None;
        }
        let mut candidates = Candidates::new();
        let mut in_titles: Vec<&Path> = Vec::new();
        let mut titles = Vec::new();
        for (at, fields) in maps.iter().enumerate() {
            let identity = title::identity(fields);
            in_titles.extend(identity.iter().map(|(field, _)| &fields[*field].0));
            titles.push(identity.into_iter().map(|(_, name)| name).collect::<Vec<_>>().join(" "));
            for (path, value) in fields.iter().filter(|(_, value)| value.value_type() != ValueType::Null) {
                let is_short = path.0.iter().map(String::len).sum::<usize>() <= MAX_PATH_BYTES;
                if is_short && (candidates.len() < MAX_CANDIDATES || candidates.contains_key(path)) {
                    candidates.entry(path.clone()).or_insert_with(|| vec![None; maps.len()])[at] =
                        Some(*value);
                }
            }
        }
        candidates.retain(|path, values| {
            let is_title = in_titles.iter().filter(|known| **known == path).count() * 2 > maps.len();
            let is_said = |(value, title): (&Option<Value<'_>>, &String)| {
                value.is_none_or(|value| value.0.len() <= title.len() && has_word(title, &value.text()))
            };
            values.iter().flatten().count() * 2 > maps.len()
                && !is_title
                && !values.iter().zip(&titles).all(is_said)
        });
        let mut columns = Self::for_titles(titles, &candidates);
        candidates.retain(|path, _| !columns.title.contains(path));
        columns.summary = summary_columns(&candidates);
        Some(columns)
    }

    /// Adds to `titles` the fields that tell most of them apart, until they differ.
    fn for_titles(mut titles: Vec<String>, candidates: &Candidates<'_>) -> Self {
        let mut columns = Self::default();
        let is_one_name = distinct(&titles) == 1;
        let enough = (titles.len() * DISTINCT_PERCENT).div_ceil(100);
        if titles.iter().all(String::is_empty) {
            return columns;
        }
        while distinct(&titles) < enough && columns.title.len() < MAX_TITLE_FIELDS {
            let extended = candidates.iter().filter_map(|(path, values)| {
                let rank = title_rank(path, values)?;
                let words = values.iter().map(|value| value.and_then(first_words).unwrap_or_default());
                let longer: Vec<_> =
                    titles.iter().zip(words).map(|(title, words)| format!("{title} {words}")).collect();
                // A field is worth its room if it does half of what is left to do.
                let told = distinct(&longer).min(enough);
                (told * 2 > distinct(&titles) + enough).then_some(((rank, enough - told), path, longer))
            });
            let Some((_, path, longer)) = extended.min_by_key(|(order, ..)| *order) else { break };
            columns.title.push(path.clone());
            titles = longer;
        }
        columns.is_nameless = is_one_name && !columns.title.is_empty();
        columns
    }

    /// Notes the columns of a list in the dialect of each of its `records`.
    pub fn mark<'s>(reader: &dyn Reader<'_>, records: impl IntoIterator<Item = &'s mut Section>) {
        let mut records: Vec<_> =
            records.into_iter().filter(|record| record.known_label().is_none()).collect();
        let (Some(first), Some(last)) = (records.first(), records.last()) else { return };
        if records.len() < MIN_RECORDS || last.range.end - first.range.start < MIN_LIST_BYTES {
            return;
        }
        let columns = Self::choose(reader, &records.iter().map(|record| &**record).collect::<Vec<_>>());
        let columns = columns.filter(|columns| !columns.title.is_empty() || !columns.summary.is_empty());
        let Some(note) = columns.and_then(|columns| serde_json::to_string(&columns).ok()) else { return };
        let format = Format::new(first.format.kind, format!("{}{SEPARATOR}{note}", first.format.dialect));
        records.iter_mut().for_each(|record| record.format = format.clone());
    }

    /// The columns that were noted in the dialect of `record`.
    pub fn of(record: &Section) -> Option<Self> {
        serde_json::from_str(record.format.dialect.split_once(SEPARATOR)?.1).ok()
    }

    /// Whether the title of `record` is more than its own name.
    pub fn retitle(record: &Section) -> bool {
        Self::of(record).is_some_and(|columns| !columns.title.is_empty())
    }
}

/// A section with the dialect that `section` had before its columns were noted.
pub fn without_columns(section: &Section) -> Section {
    let dialect = section.format.dialect.split(SEPARATOR).next().unwrap_or_default();
    Section::new(section.range.clone(), Format::new(section.format.kind, dialect))
}

fn distinct<T: Eq + std::hash::Hash>(values: impl IntoIterator<Item = T>) -> usize {
    values.into_iter().collect::<HashSet<_>>().len()
}

/// How well a field reads in a title, if it does. Lower is better.
fn title_rank(path: &Path, values: &[Option<Value<'_>>]) -> Option<usize> {
    let value = values.iter().flatten().next()?;
    let words = first_words(*value)?;
    let is_token =
        !words.contains([' ', '.', '/', ':', '-', '_']) && words.contains(|c: char| c.is_ascii_digit());
    match value.value_type() {
        ValueType::Number => path.id_rank().map(|_| 2),
        _ if is_date(&words) => Some(3),
        _ if is_url(*value) => Some(4),
        _ if path.is_state() && !path.is_type()
            || path.is_bookkeeping(&words)
            || is_token && is_opaque(&words) =>
        {
            None
        }
        _ => Some(usize::from(path.name_rank().is_none())),
    }
}

/// States first, then the short fields in which the records differ.
fn summary_columns(candidates: &Candidates<'_>) -> Vec<Path> {
    let mut ranked: Vec<_> = candidates
        .iter()
        .filter_map(|(path, values)| {
            let values: Vec<Value<'_>> = values.iter().flatten().copied().collect();
            let first = *values.first()?;
            let is_varied = distinct(values.iter().map(|value| value.0)) > 1;
            let short = values.iter().filter(|value| value.0.len() <= SHORT_FIELD_BYTES && !is_url(**value));
            let rank = match first.value_type() {
                ValueType::Map => return None,
                ValueType::List => FieldRank::List,
                _ if short.count() * 2 > values.len() => FieldRank::of(path, &first.text()),
                _ if is_url(first) || path.name_rank().is_none() => return None,
                _ => FieldRank::LongText,
            };
            let is_outcome = rank == FieldRank::State && !path.is_type();
            let is_own = path.distance() == 0 || path.is_state() || path.distance() == 1 && path.is_name();
            (is_outcome || is_varied && rank != FieldRank::Bookkeeping)
                .then_some((!is_own, rank, !is_varied, path))
        })
        .collect();
    ranked.sort_by_key(|(is_foreign, rank, is_constant, _)| (*is_foreign, *rank, *is_constant));
    let own = ranked.iter().filter(|(is_foreign, ..)| !is_foreign).count();
    ranked.into_iter().take(own.clamp(MIN_OWN_COLUMNS, MAX_COLUMNS)).map(|(.., path)| path.clone()).collect()
}
