//! One pass over all the records of a list, which counts what is in each field.

use indexmap::IndexMap;

use super::Reader;
use super::bounds::{Bounds, Scale};
use super::fields::{Path, is_envelope};
use crate::Section;
use crate::data::value::{Value, ValueType};
use crate::text::offset_in;

/// Keys of one map past this many are not counted.
const MAX_KEYS: usize = 200;
/// How many values are told apart: in a field that was chosen for its spread, and in any other.
const SPREAD_VALUES: usize = 64;
const WATCHED_VALUES: usize = 8;
/// A longer value is counted among the others.
const VALUE_BYTES: usize = 80;
/// How many records are remembered for each value and each field.
pub const REMEMBERED_RECORDS: usize = 3;

/// What is wanted of a field, besides a watch for rare values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Watch,
    Spread,
    Numbers,
    Dates,
}

pub struct Tally {
    pub purpose: Purpose,
    pub counts: Vec<Count>,
    /// How many records have a value that `counts` has no room for.
    pub others: usize,
    pub bounds: Bounds,
    /// The records in which it is not empty.
    pub filled: Holders,
}

pub struct Count {
    pub value: String,
    pub records: Holders,
}

/// How many records have something, and which are the first.
#[derive(Default)]
pub struct Holders {
    pub count: usize,
    pub first: Vec<usize>,
}

struct Field {
    tally: Tally,
    members: IndexMap<String, Field, foldhash::fast::RandomState>,
    /// Whether keys that nobody asked for are counted too.
    is_open: bool,
    last_record: Option<usize>,
    /// Some record has it twice, as XML may, so its values are not counts of records.
    is_repeated: bool,
}

/// The tallies of the `wanted` fields and of all the records' own. `None` unless every record was read.
pub fn take(
    reader: &dyn Reader<'_>,
    records: &[&Section],
    wanted: &[(&Path, Purpose)],
) -> Option<IndexMap<Path, Tally>> {
    if records.iter().map(|record| record.range.len()).sum::<usize>() > reader.exact_bytes() {
        return None;
    }
    let mut root = Field::new(true);
    for (path, purpose) in wanted {
        let field = path.0.iter().fold(&mut root, |field, key| field.member(key));
        field.tally = Tally::new(*purpose);
    }
    for (at, record) in reader.budget().sections(records.iter().copied()).enumerate() {
        root.add(Value(&reader.whole(record)?), at)?;
    }
    let mut tallies = IndexMap::new();
    root.flatten(&mut Vec::new(), &mut tallies);
    Some(tallies)
}

impl Field {
    fn new(is_open: bool) -> Self {
        let tally = Tally::new(Purpose::Watch);
        Self { tally, members: IndexMap::default(), is_open, last_record: None, is_repeated: false }
    }

    fn member(&mut self, key: &str) -> &mut Self {
        let is_open = self.is_open && is_envelope(key);
        self.members.entry(key.to_owned()).or_insert_with(|| Self::new(is_open))
    }

    /// `None` if a syntax error hides some of the value's members.
    fn add(&mut self, value: Value<'_>, record: usize) -> Option<()> {
        if self.last_record.replace(record) == Some(record) {
            self.is_repeated = true;
            return Some(());
        }
        self.tally.add(value, record);
        if value.value_type() != ValueType::Map || !self.is_open && self.members.is_empty() {
            return Some(());
        }
        // Keys nearly always come in the same order, and to compare one is quicker than to hash it.
        let mut next = 0;
        let mut read = 0;
        for (key, member) in value.whole_members() {
            read = offset_in(value.0, member.0) + member.0.len();
            let is_next = self.members.get_index(next).is_some_and(|(known, _)| *known == key);
            let index = match if is_next { Some(next) } else { self.members.get_index_of(&*key) } {
                Some(index) => index,
                None if self.is_open && self.members.len() < MAX_KEYS => {
                    self.members.insert_full(key.into_owned(), Self::new(false)).0
                }
                None => continue,
            };
            self.members[index].add(member, record)?;
            next = index + 1;
        }
        let rest = &value.0[read..];
        (!(rest.ends_with('}') && rest.contains("\":"))).then_some(())
    }

    fn flatten(self, path: &mut Vec<String>, tallies: &mut IndexMap<Path, Tally>) {
        if self.is_repeated {
            return;
        }
        tallies.insert(Path(path.clone()), self.tally);
        for (key, member) in self.members {
            path.push(key);
            member.flatten(path, tallies);
            path.pop();
        }
    }
}

impl Tally {
    fn new(purpose: Purpose) -> Self {
        let bounds = Bounds::new(if purpose == Purpose::Dates { Scale::Dates } else { Scale::Numbers });
        Self { purpose, counts: Vec::new(), others: 0, bounds, filled: Holders::default() }
    }

    fn add(&mut self, value: Value<'_>, record: usize) {
        if !value.is_blank() {
            self.filled.add(record);
        }
        let most = match self.purpose {
            Purpose::Numbers | Purpose::Dates => return self.bounds.add(value),
            // It has too many values for one to stand out.
            Purpose::Watch if self.others > 0 => return,
            Purpose::Watch => WATCHED_VALUES,
            Purpose::Spread => SPREAD_VALUES,
        };
        if value.is_container() || value.0.len() > VALUE_BYTES {
            self.others += 1;
            return;
        }
        let text = value.text();
        if let Some(count) = self.counts.iter_mut().find(|count| count.value == text) {
            count.records.add(record);
        } else if self.counts.len() < most {
            self.counts
                .push(Count { value: text.into_owned(), records: Holders { count: 1, first: vec![record] } });
        } else {
            self.others += 1;
        }
    }
}

impl Holders {
    fn add(&mut self, record: usize) {
        self.count += 1;
        if self.first.len() < REMEMBERED_RECORDS {
            self.first.push(record);
        }
    }
}
