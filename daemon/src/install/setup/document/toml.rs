//! Edits TOML in place.

use anyhow::anyhow;
use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, TableLike, TomlError};

use super::addition::Addition;
use super::diff::{self, Object, Splice};

pub fn parse(text: &str) -> anyhow::Result<DocumentMut> {
    // The error's own text quotes the line, which may hold a secret.
    text.parse().map_err(|error| anyhow!("it is not valid TOML at line {}", line_of(&error, text)))
}

fn line_of(error: &TomlError, text: &str) -> usize {
    let offset = error.span().map_or(0, |span| span.start);
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

pub fn table_at<'a>(root: &'a mut DocumentMut, keys: &[String]) -> Option<&'a mut dyn TableLike> {
    item_at(root, keys)?.as_table_like_mut()
}

/// Changes `table`, which holds `old`, to hold `new`.
pub fn update(table: &mut dyn TableLike, old: &Object, new: &Object) {
    for (key, value) in diff::changed(old, new) {
        let Some(item) = table.get_mut(key) else {
            table.insert(key, Item::Value(from_value(value)));
            continue;
        };
        match (old.get(key), value) {
            (Some(Value::Array(old)), Value::Array(new)) if let Some(array) = item.as_array_mut() => {
                splice(array, &Splice::between(old, new));
            }
            (Some(Value::Object(old)), Value::Object(new)) if let Some(inner) = item.as_table_like_mut() => {
                update(inner, old, new);
            }
            _ => replace(item, value),
        }
    }
    for key in diff::removed(old, new) {
        table.remove(key);
    }
}

fn splice(array: &mut Array, splice: &Splice) {
    for _ in 0..splice.removed {
        array.remove(0);
    }
    for (index, item) in splice.added.iter().enumerate() {
        array.insert(index, from_value(item));
    }
    // An array on several lines may have a layout or comments to keep.
    if !array.to_string().contains('\n') {
        array.fmt();
    }
}

/// Keeps the spaces and comments around the old value.
fn replace(item: &mut Item, value: &Value) {
    let mut replacement = from_value(value);
    *replacement.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
    *item = Item::Value(replacement);
}

fn from_value(value: &Value) -> toml_edit::Value {
    match value {
        // JSON's escapes are TOML's too, and keep the value on one line.
        Value::String(text) if text.contains('\n') => {
            value.to_string().parse().unwrap_or_else(|_| text.into())
        }
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(from_value).collect(),
        Value::Object(map) => map.iter().map(|(key, value)| (key.as_str(), from_value(value))).collect(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) if let Some(integer) = number.as_i64() => integer.into(),
        other => other.to_string().into(),
    }
}

/// A date or a fraction is null, since setup never reads or changes one.
pub fn to_value(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        return table.iter().map(|(key, item)| (key, to_value(item))).collect();
    }
    if let Some(tables) = item.as_array_of_tables() {
        return tables.iter().map(|table| to_value(&Item::Table(table.clone()))).collect();
    }
    match item.as_value() {
        Some(toml_edit::Value::String(text)) => text.value().as_str().into(),
        Some(toml_edit::Value::Boolean(flag)) => (*flag.value()).into(),
        Some(toml_edit::Value::Integer(number)) => (*number.value()).into(),
        Some(toml_edit::Value::Array(items)) => {
            items.iter().map(|value| to_value(&Item::Value(value.clone()))).collect()
        }
        _ => Value::Null,
    }
}

/// `None` if the list or map is not there.
pub fn add(root: &mut DocumentMut, addition: &Addition) -> Option<()> {
    let value = from_value(&addition.value);
    match (item_at(root, &addition.path)?, &addition.key) {
        // Beside `[a.b]`, a map is written as `[a.c]`.
        (Item::Table(parent), Some(key)) if value.is_inline_table() && parent.get_values().is_empty() => {
            parent.insert(key, Item::Table(Item::Value(value).into_table().ok()?));
        }
        (parent, Some(key)) => _ = parent.as_table_like_mut()?.insert(key, Item::Value(value)),
        (Item::ArrayOfTables(tables), None) => tables.push(Item::Value(value).into_table().ok()?),
        (list, None) => list.as_array_mut()?.push(value),
    }
    Some(())
}

/// Takes out `addition`, which is at `position` in its list or map.
pub fn remove(root: &mut DocumentMut, addition: &Addition, position: usize) -> Option<()> {
    match (item_at(root, &addition.path)?, &addition.key) {
        (parent, Some(key)) => _ = parent.as_table_like_mut()?.remove(key),
        (Item::ArrayOfTables(tables), None) => _ = tables.remove(position),
        (list, None) => _ = list.as_array_mut()?.remove(position),
    }
    Some(())
}

fn item_at<'a>(root: &'a mut DocumentMut, keys: &[String]) -> Option<&'a mut Item> {
    keys.iter().try_fold(root.as_item_mut(), |item, key| item.as_table_like_mut()?.get_mut(key))
}
