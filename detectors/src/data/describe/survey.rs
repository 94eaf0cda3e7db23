//! A look at a few records from all over a list, to learn which fields are worth reporting.

use std::cmp::Ordering;

use indexmap::{IndexMap, IndexSet};

use super::Reader;
use super::bounds::compare_numbers;
use super::fields::{Path, fields, first_keys};
use crate::Section;
use crate::data::value::{Value, ValueType};
use crate::text::dates::is_date;

const RECORDS: usize = 48;
const RECORD_BYTES: usize = 64 * 1024;
const MAX_COLUMNS: usize = 400;
const VALUE_BYTES: usize = 80;
/// A SHA-1 hash in quotes. A longer value is no word, id or date.
const SHORT_VALUE_BYTES: usize = 42;
const OTHER_KEYS_BYTES: usize = 100;
/// A column is in order if it has this many steps one way for each step the other way.
const STEPS_PER_EXCEPTION: usize = 30;
/// Fewer steps may be in order by chance.
const MIN_STEPS: usize = 4;

pub struct Survey {
    /// How many records were looked at.
    pub size: usize,
    /// The type that nearly all of them have.
    pub value_type: Option<ValueType>,
    /// The index of an early record with the most keys.
    pub fullest: usize,
    pub columns: IndexMap<Path, Column>,
    /// The records' own keys, each with the number of records that have it.
    keys: IndexMap<String, usize>,
    keys_of_fullest: Vec<String>,
}

/// The scalars found at one path, in order. Nulls are left out.
#[derive(Default)]
pub struct Column {
    pub values: Vec<String>,
    numbers: usize,
    dates: usize,
    pub has_long_values: bool,
}

impl Survey {
    pub fn of(reader: &dyn Reader<'_>, records: &[&Section]) -> Self {
        let mut survey = Self {
            size: 0,
            value_type: None,
            fullest: 0,
            columns: IndexMap::new(),
            keys: IndexMap::new(),
            keys_of_fullest: Vec::new(),
        };
        let mut value_types = Vec::new();
        let mut keys_by_record = Vec::new();
        for at in spread(records.len(), RECORDS) {
            let view = reader.view(records[at]);
            let record = view.value().head(RECORD_BYTES);
            value_types.push(record.value_type());
            let keys: IndexSet<_> =
                record.members().take(MAX_COLUMNS).map(|(key, _)| key.into_owned()).collect();
            for key in &keys {
                *survey.keys.entry(key.clone()).or_default() += 1;
            }
            keys_by_record.push((at, keys));
            survey.add(record);
        }
        survey.size = value_types.len();
        let is_usual = |value_type: &ValueType| {
            value_types.iter().filter(|other| *other == value_type).count() * 10 >= value_types.len() * 9
        };
        survey.value_type = value_types.iter().copied().find(is_usual);
        // Keys that only a few records have do not make one a better example.
        let usual_keys =
            |keys: &IndexSet<String>| keys.iter().filter(|key| survey.keys[*key] * 4 >= survey.size).count();
        if let Some((at, keys)) = keys_by_record.into_iter().rev().max_by_key(|(_, keys)| usual_keys(keys)) {
            survey.fullest = at;
            survey.keys_of_fullest = keys.into_iter().collect();
        }
        survey
    }

    fn add(&mut self, record: Value<'_>) {
        for (path, value) in fields(record) {
            let is_full = self.columns.len() >= MAX_COLUMNS && !self.columns.contains_key(&path);
            if is_full || value.is_container() || value.value_type() == ValueType::Null {
                continue;
            }
            let column = self.columns.entry(path).or_default();
            let text = value.head(VALUE_BYTES).text();
            column.numbers += usize::from(value.value_type() == ValueType::Number);
            column.dates += usize::from(is_date(&text));
            column.has_long_values |= value.0.len() > SHORT_VALUE_BYTES;
            column.values.push(text.into_owned());
        }
    }

    /// Whether one record can stand for the others.
    pub fn is_alike(&self) -> bool {
        match self.value_type {
            Some(ValueType::Map) => self.keys.values().any(|records| records * 2 >= self.size),
            value_type => value_type.is_some(),
        }
    }

    /// Whether most records have this key.
    pub fn is_usual(&self, key: &str) -> bool {
        self.keys.get(key).is_some_and(|records| records * 2 > self.size)
    }

    /// The columns that at least half of the records have.
    pub fn common_columns(&self) -> impl Iterator<Item = (&Path, &Column)> {
        self.columns.iter().filter(|(_, column)| column.values.len() * 2 >= self.size)
    }

    /// A note on the keys that the fullest record lacks, but for those in `said`.
    pub fn other_keys(&self, said: &[&Path]) -> Option<String> {
        let is_said = |key: &String| said.iter().any(|path| path.0.first() == Some(key));
        let others = self.keys.keys().filter(|key| !self.keys_of_fullest.contains(key) && !is_said(key));
        let others = first_keys(others.map(Into::into), OTHER_KEYS_BYTES);
        (!others.is_empty()).then(|| format!("some also have {others}"))
    }
}

impl Column {
    pub fn is_numeric(&self) -> bool {
        self.numbers * 10 >= self.values.len() * 9
    }

    pub fn is_dates(&self) -> bool {
        self.dates * 10 >= self.values.len() * 9
    }

    pub fn distinct(&self) -> usize {
        self.values.iter().collect::<IndexSet<_>>().len()
    }

    /// Whether values `gap` records apart all rise or all fall, bar the odd one, and are not all equal.
    pub fn is_ordered(&self, gap: usize) -> bool {
        let (rises, falls) = self.steps(gap);
        rises.max(falls) > rises.min(falls) * STEPS_PER_EXCEPTION && self.values.len() >= gap + MIN_STEPS
    }

    pub fn is_falling(&self, gap: usize) -> bool {
        let (rises, falls) = self.steps(gap);
        falls > rises
    }

    /// How many values are greater than the one `gap` records before, and how many are less.
    fn steps(&self, gap: usize) -> (usize, usize) {
        let compare = if self.is_numeric() { compare_numbers } else { compare_words };
        let orders = self.values.iter().zip(self.values.iter().skip(gap)).map(|(a, b)| compare(a, b));
        orders.fold((0, 0), |(rises, falls), order| {
            (rises + usize::from(order.is_lt()), falls + usize::from(order.is_gt()))
        })
    }
}

fn compare_words(a: &str, b: &str) -> Ordering {
    a.to_lowercase().cmp(&b.to_lowercase())
}

/// Up to `most` rising indices below `len`, from 0. Their steps vary, so that they do not
/// follow a pattern in the data.
pub fn spread(len: usize, most: usize) -> impl Iterator<Item = usize> {
    let size = len.min(most);
    (0..size).map(move |n| {
        if size == len {
            return n;
        }
        let from = n * len / size;
        let to = (n + 1) * len / size;
        from + scrambled(n) % (to - from)
    })
}

/// Fibonacci hashing, whose high bits are the well mixed ones.
fn scrambled(number: usize) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    const LOW_BITS: u32 = 40;
    ((number as u64).wrapping_mul(GOLDEN_RATIO) >> LOW_BITS) as usize
}
