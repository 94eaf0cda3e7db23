//! One field across all records.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::moment::Moment;
use super::tally::Tally;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ValueKind {
    Text,
    Number,
    Bool,
    List,
    Object,
}

impl ValueKind {
    /// The kind of a JSON value, or `None` for null.
    pub fn of(json: &str) -> Option<Self> {
        match json.as_bytes().first()? {
            b'n' => None,
            b'"' => Some(Self::Text),
            b't' | b'f' => Some(Self::Bool),
            b'[' => Some(Self::List),
            b'{' => Some(Self::Object),
            _ => Some(Self::Number),
        }
    }

    pub fn is_scalar(self) -> bool {
        !matches!(self, Self::List | Self::Object)
    }
}

/// A value that is not null.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell<'a> {
    pub kind: ValueKind,
    /// A string's content, or any other value's JSON.
    pub text: &'a str,
}

impl<'a> Cell<'a> {
    pub fn number(self) -> Option<f64> {
        (self.kind == ValueKind::Number)
            .then(|| self.text.parse::<f64>().ok())?
            .filter(|value| value.is_finite())
    }

    pub fn is_empty_text(self) -> bool {
        self.text.is_empty()
    }

    /// The value as it is counted: `9.0` is `9`, and an integer keeps every digit.
    pub fn label(self) -> Cow<'a, str> {
        let is_float = self.kind == ValueKind::Number && self.text.contains(['.', 'e', 'E']);
        match is_float.then(|| self.number()).flatten() {
            Some(value) => crate::wording::number(value).to_string().into(),
            None => self.text.into(),
        }
    }

    /// The label among values where `null` stands for null, so the word itself is quoted.
    pub fn label_beside_null(self) -> Cow<'a, str> {
        if self.text == "null" { "\"null\"".into() } else { self.label() }
    }

    pub fn to_json(self) -> String {
        match self.kind {
            ValueKind::Text => serde_json::Value::from(self.text).to_string(),
            _ => self.text.to_owned(),
        }
    }
}

/// Where a cell lies: a scalar in its column's text, a list or object in that of the records.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub row: u32,
    pub kind: ValueKind,
    pub start: u32,
    pub end: u32,
}

/// The cells of one field in row order. Nulls are left out, so sparse fields cost little.
#[derive(Debug, Default)]
pub(super) struct Column {
    pub slots: Vec<Slot>,
    /// The scalars end to end. Read where they stand in the records, each would miss the cache.
    pub text: String,
    /// It holds the elements of arrays, so a row may have several cells.
    pub many: bool,
    kind: OnceLock<Option<ValueKind>>,
    moments: OnceLock<Option<Vec<Option<Moment>>>>,
}

/// A key of the records, a dotted path into them (`user.login`) or array elements (`tags[]`).
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub name: &'a str,
    pub(super) column: &'a Column,
    pub(super) text: &'a str,
}

impl<'a> Field<'a> {
    fn cell(self, slot: &Slot) -> Cell<'a> {
        let text = if slot.kind.is_scalar() { &self.column.text } else { self.text };
        Cell { kind: slot.kind, text: &text[slot.start as usize..slot.end as usize] }
    }

    /// Each row that has a value, with that value.
    pub fn cells(self) -> impl ExactSizeIterator<Item = (usize, Cell<'a>)> {
        self.column.slots.iter().map(move |slot| (slot.row as usize, self.cell(slot)))
    }

    /// The values of one row.
    pub fn at(self, row: usize) -> impl Iterator<Item = Cell<'a>> {
        let first = self.column.slots.partition_point(|slot| (slot.row as usize) < row);
        let slots = self.column.slots[first..].iter().take_while(move |slot| slot.row as usize == row);
        slots.map(move |slot| self.cell(slot))
    }

    pub fn is_many(self) -> bool {
        self.column.many
    }

    /// The commonest kind among all values, or `None` if all are null. `""` is not counted.
    pub fn kind(self) -> Option<ValueKind> {
        *self.column.kind.get_or_init(|| {
            let mut kinds: Vec<(ValueKind, usize)> = Vec::new();
            for (_, cell) in self.cells() {
                let vote = usize::from(!cell.is_empty_text());
                match kinds.iter_mut().find(|(kind, _)| *kind == cell.kind) {
                    Some((_, votes)) => *votes += vote,
                    None => kinds.push((cell.kind, vote)),
                }
            }
            kinds.iter().rev().max_by_key(|(_, votes)| *votes).map(|(kind, _)| *kind)
        })
    }

    /// Whether it names other records: `agent_id`, `agentId`, `agent.id` or `tag_ids[]`.
    pub fn is_reference(self) -> bool {
        is_reference(self.name.trim_end_matches("[]")) && self.kind().is_none_or(ValueKind::is_scalar)
    }

    /// Whether it holds quantities. Numeric ids are names, and have no mean.
    pub fn is_quantity(self) -> bool {
        self.kind() == Some(ValueKind::Number) && !self.is_many() && !self.is_reference()
    }

    /// Whether its values are names of things, so that counting each makes sense.
    pub fn is_categorical(self) -> bool {
        matches!(self.kind(), None | Some(ValueKind::Text | ValueKind::Bool)) || self.is_reference()
    }

    pub fn numbers(self) -> impl Iterator<Item = (usize, f64)> {
        self.cells().filter_map(|(row, cell)| Some((row, cell.number()?)))
    }

    /// If most of its values are dates: each cell, with its instant if it has one.
    pub fn dates(self) -> Option<impl Iterator<Item = (Cell<'a>, Option<Moment>)>> {
        let moments = self.column.moments.get_or_init(|| self.parse_dates());
        Some(self.cells().map(|(_, cell)| cell).zip(moments.as_ref()?.iter().copied()))
    }

    fn parse_dates(self) -> Option<Vec<Option<Moment>>> {
        if self.kind() != Some(ValueKind::Text) || self.is_many() {
            return None;
        }
        let shaped = self.cells().filter(|(_, cell)| Moment::is_shaped(cell.text)).count();
        let filled = self.cells().filter(|(_, cell)| !cell.is_empty_text()).count();
        if shaped * 2 < filled {
            return None;
        }
        let moments: Vec<_> = self.cells().map(|(_, cell)| Moment::parse(cell.text)).collect();
        moments.iter().any(Option::is_some).then_some(moments)
    }

    /// The count of each value, or `None` if there are more than `most` different ones.
    pub fn tally(self, most: usize) -> Option<Tally<Cow<'a, str>>> {
        let mut tally = Tally::default();
        for (_, cell) in self.cells() {
            tally.add(cell.label_beside_null(), 1);
            if tally.len() > most {
                return None;
            }
        }
        Some(tally)
    }

    /// The name of its type, for people.
    pub fn type_name(self) -> &'static str {
        match self.kind() {
            None => "null",
            Some(ValueKind::Text) if self.dates().is_some() => "date",
            Some(ValueKind::Text) => "string",
            Some(ValueKind::Number) => "number",
            Some(ValueKind::Bool) => "boolean",
            Some(ValueKind::List) => "array",
            Some(ValueKind::Object) => "object",
        }
    }
}

pub(crate) fn is_reference(name: &str) -> bool {
    referent(name).is_some()
}

/// What a reference is to: `agent` for `agent_id`, `agentId`, `agent.id` and `agent_ids`.
pub(crate) fn referent(name: &str) -> Option<&str> {
    let name = name.strip_suffix('s').unwrap_or(name);
    let parted = ["_id", "_ID", ".id", " id", " ID", " Id"].iter().find_map(|end| name.strip_suffix(end));
    let camel = ["Id", "ID"].iter().find_map(|end| name.strip_suffix(end));
    parted.or(camel.filter(|stem| stem.ends_with(char::is_lowercase))).filter(|stem| !stem.is_empty())
}
