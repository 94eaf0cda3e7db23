//! Turns the text of records into columns.

use std::ops::Range;

use foldout_base::deadline::Cancellation;
use foldout_base::json::{Standard, push_unescaped};
use serde_json::value::RawValue;

use super::field::{Column, Slot, ValueKind};
use super::json;
use super::ordered_map::OrderedMap;
use crate::blocking::check;
use crate::error::{Result, error};

/// Values nested deeper than this stay inside their parent's cell.
const MAX_DEPTH: usize = 3;
/// An object used as a map would otherwise give a field for each of its keys.
const MAX_NESTED_FIELDS: usize = 500;
/// Slots are 32 bits wide, and unescaped strings may come to several times the text.
const MAX_BYTES: usize = 1 << 30;

/// Where each object lies in a JSON array or in JSON Lines. All that reads them later relies on this check.
pub(super) fn rows(text: &str) -> Result<Vec<Range<usize>>> {
    if text.len() > MAX_BYTES {
        return Err(error!("the records are over 1 GiB; analyse a part of them"));
    }
    let json = text.trim_start_matches('\u{feff}');
    let values = if json.trim_start().starts_with('[') {
        serde_json::from_str::<Vec<&RawValue>>(json)
    } else {
        serde_json::Deserializer::from_str(json).into_iter().collect()
    };
    let values = values.map_err(|cause| error!("the records are not valid JSON: {cause}"))?;
    if let Some(at) = values.iter().position(|value| !value.get().starts_with('{')) {
        let value = crate::wording::short(values[at].get());
        return Err(error!("records must be objects, but item {} is {value}", at + 1));
    }
    Ok(values.into_iter().map(|value| span(text, value.get())).collect())
}

fn span(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

pub(super) fn columns(
    text: &str,
    rows: &[Range<usize>],
    cancellation: &Cancellation,
) -> Result<OrderedMap<String, Column>> {
    let mut builder = Builder { text, ..Builder::default() };
    for row in rows {
        check(cancellation)?;
        for (key, value) in json::members(&text[row.clone()]) {
            builder.add(&key, value, 0, false);
        }
        builder.row += 1;
    }
    Ok(builder.columns)
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    row: u32,
    columns: OrderedMap<String, Column>,
    nested_fields: usize,
}

impl Builder<'_> {
    fn add(&mut self, name: &str, value: &str, depth: usize, many: bool) {
        let Some(index) = self.column(name, depth, many) else { return };
        let Some(kind) = ValueKind::of(value) else { return };
        let column = &mut self.columns[index];
        let Range { start, end } =
            if kind.is_scalar() { push_scalar(&mut column.text, value) } else { span(self.text, value) };
        if !column.many {
            // Of a repeated key, the last counts.
            column.slots.pop_if(|slot| slot.row == self.row);
        }
        column.slots.push(Slot { row: self.row, kind, start: start as u32, end: end as u32 });
        match kind {
            ValueKind::Object if depth < MAX_DEPTH => {
                for (key, member) in json::members(value) {
                    self.add(&[name, &key].join("."), member, depth + 1, many);
                }
            }
            ValueKind::List if depth < MAX_DEPTH => {
                let name = [name, "[]"].concat();
                for element in json::items(value) {
                    self.add(&name, element, depth + 1, true);
                }
            }
            _ => {}
        }
    }

    fn column(&mut self, name: &str, depth: usize, many: bool) -> Option<usize> {
        if let Some(index) = self.columns.get_index_of(name) {
            return Some(index);
        }
        if depth > 0 {
            if self.nested_fields == MAX_NESTED_FIELDS {
                return None;
            }
            self.nested_fields += 1;
        }
        let mut column = Column::default();
        column.many = many;
        Some(self.columns.insert_full(name.to_owned(), column).0)
    }
}

/// Appends a string's content, or any other scalar's JSON, and says where it lies.
fn push_scalar(text: &mut String, value: &str) -> Range<usize> {
    let start = text.len();
    match value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(content) if content.contains('\\') => push_unescaped::<Standard>(content, text),
        content => text.push_str(content.unwrap_or(value)),
    }
    start..text.len()
}
