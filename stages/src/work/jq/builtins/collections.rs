//! Builtins that look into strings, arrays and objects.

use jaq_core::ValT;

use super::{Builtin, builtin};
use crate::work::jq::value::{Error, Outcome, Value};

pub(super) fn builtins() -> Vec<Builtin> {
    vec![
        builtin!("length", |input| length(input)),
        builtin!("has", |input, key| has(&input, &key).map(Value::from)),
        builtin!("contains", |input, part| {
            // To jq, true and false are of different kinds.
            let is_boolean = matches!(input, Value::Bool(_));
            if input.type_name() != part.type_name() || is_boolean && input != part {
                return Err(
                    input.error(&format!("and {} cannot have their containment checked", part.described()))
                );
            }
            Ok(contains(&input, &part).into())
        }),
        builtin!("indices", |input, part| indices(&input, part)),
        builtin!("bsearch", |input, wanted| {
            let items = input.as_array().ok_or_else(|| input.error("cannot be searched from"))?;
            Ok(items.binary_search(&wanted).map_or_else(|at| -1 - at as isize, |at| at as isize).into())
        }),
        builtin!("join", |input, separator| join(input, &separator)),
    ]
}

fn length(value: Value) -> Outcome {
    Ok(match &value {
        Value::Null => 0_usize.into(),
        Value::Bool(_) => return Err(value.error("has no length")),
        Value::Number(_) if value.as_f64().is_some_and(f64::is_sign_negative) => return -value,
        Value::Number(_) => value,
        Value::String(text) => text.chars().count().into(),
        Value::Array(items) => items.len().into(),
        Value::Object(members) => members.len().into(),
    })
}

fn has(value: &Value, key: &Value) -> Outcome<bool> {
    match (value, key, key.as_f64()) {
        (Value::Null, ..) => Ok(false),
        (Value::Object(members), Value::String(key), _) => Ok(members.contains_key(key.as_str())),
        (Value::Array(items), _, Some(index)) => Ok((0.0..items.len() as f64).contains(&index.trunc())),
        _ => Err(Error::str(format!(
            "Cannot check whether {} has a {} key",
            value.type_name(),
            key.type_name()
        ))),
    }
}

fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::String(text), Value::String(part)) => text.contains(part.as_str()),
        (Value::Array(items), Value::Array(parts)) => {
            parts.iter().all(|part| items.iter().any(|item| contains(item, part)))
        }
        (Value::Object(members), Value::Object(parts)) => {
            parts.iter().all(|(key, part)| members.get(key).is_some_and(|member| contains(member, part)))
        }
        _ => whole == part,
    }
}

fn indices(whole: &Value, part: Value) -> Outcome {
    match (whole, &part) {
        (Value::String(text), Value::String(part)) => {
            let starts_here = |at: usize| !part.is_empty() && text[at..].starts_with(part.as_str());
            let places = text.char_indices().enumerate();
            Ok(places.filter(|&(_, (at, _))| starts_here(at)).map(|(index, _)| index.into()).collect())
        }
        (Value::Array(_), item) if item.as_array().is_none() => whole.get(&Value::from_iter([part])),
        _ => whole.get(&part),
    }
}

/// Null is empty. Adding up the parts gives jq's errors for what is no string.
fn join(items: Value, separator: &Value) -> Outcome {
    let mut joined = Value::from("");
    for (index, item) in items.values().enumerate() {
        let item = match item? {
            scalar @ (Value::Bool(_) | Value::Number(_)) => scalar.into_string(),
            other => other,
        };
        if index > 0 {
            joined = (joined + separator.clone())?;
        }
        joined = (joined + item)?;
    }
    Ok(joined)
}
