//! Edits JSON with comments in place.

use anyhow::Context;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::addition::Addition;
use super::diff::{self, Object, Splice};

pub fn parse(text: &str) -> anyhow::Result<CstRootNode> {
    CstRootNode::parse(text, &ParseOptions::default()).context("it is not valid JSON")
}

pub(super) fn object_at(root: &CstRootNode, keys: &[String]) -> Option<CstObject> {
    keys.iter().try_fold(root.object_value()?, |object, key| object.object_value(key))
}

/// Changes `object`, which holds `old`, to hold `new`.
pub(super) fn update(object: &CstObject, old: &Object, new: &Object) {
    for (key, value) in diff::changed(old, new) {
        let Some(property) = object.get(key) else {
            object.append(key, from_value(value));
            continue;
        };
        match (old.get(key), value) {
            (Some(Value::Array(old)), Value::Array(new)) if let Some(array) = property.array_value() => {
                splice(&array, &Splice::between(old, new));
            }
            (Some(Value::Object(old)), Value::Object(new)) if let Some(inner) = property.object_value() => {
                update(&inner, old, new);
            }
            _ => property.set_value(from_value(value)),
        }
    }
    for property in diff::removed(old, new).filter_map(|key| object.get(key)) {
        property.remove();
    }
}

fn splice(array: &CstArray, splice: &Splice) {
    for element in array.elements().into_iter().take(splice.removed) {
        element.remove();
    }
    for (index, item) in splice.added.iter().enumerate() {
        array.insert(index, from_value(item));
    }
}

pub fn from_value(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(from_value).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, value)| (key.clone(), from_value(value))).collect())
        }
    }
}

/// `None` if the list or map is not there.
pub(super) fn add(root: &CstRootNode, addition: &Addition) -> Option<()> {
    let value = from_value(&addition.value);
    match &addition.key {
        Some(key) => drop(object_at(root, &addition.path)?.append(key, value)),
        None => drop(array_at(root, &addition.path)?.append(value)),
    }
    Some(())
}

/// Takes out `addition`, which is at `position` in its list or map.
pub(super) fn remove(root: &CstRootNode, addition: &Addition, position: usize) -> Option<()> {
    match &addition.key {
        Some(key) => object_at(root, &addition.path)?.get(key)?.remove(),
        None => array_at(root, &addition.path)?.elements().into_iter().nth(position)?.remove(),
    }
    Some(())
}

/// A value of another type is left as it is.
pub(super) fn make_parents(root: &CstRootNode, addition: &Addition) -> Option<()> {
    let (last, parents) = addition.path.split_last()?;
    let parent = parents
        .iter()
        .try_fold(root.object_value_or_create()?, |object, key| object.object_value_or_create(key))?;
    match addition.key {
        Some(_) => parent.object_value_or_create(last).map(drop),
        None => parent.array_value_or_create(last).map(drop),
    }
}

/// Takes out the list or map that `keys` lead to if it is empty, and then its parent likewise.
pub(super) fn remove_empty(root: &CstRootNode, keys: &[String]) -> Option<()> {
    let (last, parents) = keys.split_last()?;
    let property = object_at(root, parents)?.get(last)?;
    // By its text, so that one with a comment in it stays.
    let is_empty = property.value()?.to_string().chars().all(|c| c.is_whitespace() || "[]{}".contains(c));
    is_empty.then(|| property.remove())?;
    remove_empty(root, parents)
}

fn array_at(root: &CstRootNode, keys: &[String]) -> Option<CstArray> {
    let (last, parents) = keys.split_last()?;
    object_at(root, parents)?.array_value(last)
}
