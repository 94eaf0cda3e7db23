//! The records themselves: their text, their columns and their ids.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::deadline::Cancellation;

use super::field::{Cell, Column, Field, ValueKind};
use super::ordered_map::OrderedMap;
use super::parse;
use crate::blocking::blocking;
use crate::error::{Result, unknown};
use crate::wording::truncated;

/// The usual names of a record's id, the likeliest first.
const ID_FIELDS: [&str; 5] = ["id", "ID", "Id", "_id", "uuid"];
const HINT_FIELDS: [&str; 3] = ["title", "name", "subject"];
const HINT_CHARS: usize = 60;

/// JSON objects that are analysed together.
#[derive(Debug)]
pub struct Records {
    text: String,
    rows: Vec<Range<usize>>,
    columns: OrderedMap<String, Column>,
    id_field: Option<String>,
    /// With no `id_field`, a first field such as `order_id` whose values all differ. It names records
    /// in findings but never in the store, since the next page may repeat a value.
    label_field: Option<String>,
    /// For a subset, each row's place in the whole.
    places: Option<Vec<usize>>,
}

impl Records {
    /// Reads a JSON array of objects, or JSON Lines.
    pub fn parse(text: String) -> Result<Self> {
        Self::parse_until(text, &Cancellation::default())
    }

    /// Like [`Self::parse`], on a blocking thread. Dropping the future stops it.
    pub(crate) async fn parse_async(text: String) -> Result<Self> {
        blocking(move |cancellation| Self::parse_until(text, cancellation)).await
    }

    fn parse_until(text: String, cancellation: &Cancellation) -> Result<Self> {
        let rows = parse::rows(&text)?;
        Self::from_rows(text, rows, cancellation)
    }

    fn from_rows(text: String, rows: Vec<Range<usize>>, cancellation: &Cancellation) -> Result<Self> {
        let columns = parse::columns(&text, &rows, cancellation)?;
        let id_field = ID_FIELDS.into_iter().find(|name| columns.contains_key(*name)).map(str::to_owned);
        let mut records = Self { text, rows, columns, id_field, label_field: None, places: None };
        if records.id_field.is_none() {
            records.label_field = records.unique_first_field().map(str::to_owned);
        }
        Ok(records)
    }

    fn unique_first_field(&self) -> Option<&str> {
        let first = self.fields().next()?;
        let is_like_an_id = first.is_reference() || ["key", "number"].contains(&&*first.name.to_lowercase());
        (is_like_an_id && first.tally(self.len())?.len() == self.len()).then_some(first.name)
    }

    /// Takes ids from this field in place of the usual ones.
    pub(crate) fn with_id(mut self, field: Option<&str>) -> Self {
        self.id_field = field.map(str::to_owned).or(self.id_field);
        self
    }

    /// These rows only, under the ids that they have here.
    pub(crate) async fn subset(&self, rows: &[usize]) -> Result<Self> {
        let mut text = String::new();
        let mut ranges = Vec::with_capacity(rows.len());
        for &row in rows {
            let start = text.len();
            text.push_str(self.json(row));
            ranges.push(start..text.len());
        }
        let subset = blocking(move |cancellation| Self::from_rows(text, ranges, cancellation)).await?;
        Ok(Self {
            id_field: self.id_field.clone(),
            label_field: self.label_field.clone(),
            places: Some(rows.iter().map(|&row| self.place(row)).collect()),
            ..subset
        })
    }

    /// The number of records.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The text of a record. Panics if there is no such row.
    pub fn json(&self, row: usize) -> &str {
        &self.text[self.rows[row].clone()]
    }

    /// A record's id; for one without, `#` and its place in the set, from 1.
    pub fn id(&self, row: usize) -> Cow<'_, str> {
        match self.own_id(row).or_else(|| self.label(row)) {
            Some(cell) => cell.label(),
            None => format!("#{}", self.place(row) + 1).into(),
        }
    }

    fn label(&self, row: usize) -> Option<Cell<'_>> {
        self.field(self.label_field.as_ref()?)?.at(row).next()
    }

    pub(crate) fn own_id(&self, row: usize) -> Option<Cell<'_>> {
        let cell = self.field(self.id_field()?)?.at(row).next()?;
        (!cell.is_empty_text()).then_some(cell)
    }

    pub(crate) fn id_field(&self) -> Option<&str> {
        self.id_field.as_deref()
    }

    fn place(&self, row: usize) -> usize {
        self.places.as_ref().map_or(row, |places| places[row])
    }

    pub(crate) fn all_json(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|row| self.json(row))
    }

    /// A few words that say which record this is.
    pub(crate) fn hint(&self, row: usize) -> Option<String> {
        let mut cells = HINT_FIELDS.into_iter().filter_map(|name| self.field(name)?.at(row).next());
        let text = cells.find(|cell| cell.kind == ValueKind::Text && !cell.is_empty_text())?.text;
        Some(truncated(text, HINT_CHARS, "..."))
    }

    pub(crate) fn field(&self, name: &str) -> Option<Field<'_>> {
        let (name, column) = self.columns.get_key_value(name)?;
        Some(Field { name, column, text: &self.text })
    }

    /// The field that an agent asked for, or an error that lists the nearest.
    pub(crate) fn named_field(&self, name: &str) -> Result<Field<'_>> {
        self.field(name).ok_or_else(|| unknown("field", name, self.columns.keys().map(String::as_str)))
    }

    /// Every field, in the order in which they were first seen.
    pub(crate) fn fields(&self) -> impl Iterator<Item = Field<'_>> {
        self.columns.iter().map(|(name, column)| Field { name, column, text: &self.text })
    }

    /// Every field but the id.
    pub(crate) fn data_fields(&self) -> impl Iterator<Item = Field<'_>> {
        self.fields().filter(|field| Some(field.name) != self.id_field())
    }
}
