//! Reads the arguments of a tool as models really write them.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Result, error};

const MAX_NAME_BYTES: usize = 200;

/// Takes out `analysis_id`, and drops the blanks that models in strict mode write for "absent".
pub(super) fn split(mut arguments: Map<String, Value>) -> Result<(String, Map<String, Value>)> {
    arguments.retain(|key, value| match value {
        Value::Null => false,
        Value::String(text) => !text.trim().is_empty(),
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::Array(items) => !items.is_empty(),
        // An empty `where` matches every record, which is not the same as having none.
        Value::Object(members) => key == "where" || !members.is_empty(),
        Value::Bool(_) => true,
    });
    let id = match arguments.shift_remove("analysis_id") {
        Some(Value::String(id)) => id,
        Some(Value::Number(id)) => id.to_string(),
        _ => return Err(error!("`analysis_id` is required: a name of your choice, the same in every call")),
    };
    check_name("analysis_id", &id)?;
    Ok((id, arguments))
}

/// A name that becomes part of a shelf's.
pub(super) fn check_name(argument: &str, name: &str) -> Result<()> {
    match name.len() {
        ..=MAX_NAME_BYTES => Ok(()),
        _ => Err(error!("`{argument}` must be at most {MAX_NAME_BYTES} bytes long")),
    }
}

/// Every field of `T` has a default, so that an argument can be tried alone to find the one at fault.
pub(super) fn parse<T: DeserializeOwned>(mut arguments: Map<String, Value>) -> Result<T> {
    let alone = |key: &str, value: &Value| T::deserialize(Map::from_iter([(key.to_owned(), value.clone())]));
    for (key, value) in &mut arguments {
        if let Err(cause) = alone(key, value) {
            let respelled = respell(value).filter(|value| alone(key, value).is_ok());
            *value = respelled.ok_or_else(|| error!("the argument `{key}` is wrong: {cause}"))?;
        }
    }
    T::deserialize(arguments).map_err(|cause| error!("the arguments are wrong: {cause}"))
}

/// What a value of the wrong type likely stands for: `"5"` and `5.0` for 5, `"a"` for `["a"]`.
fn respell(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) => {
            Some(serde_json::from_str(text).unwrap_or_else(|_| vec![text.as_str()].into()))
        }
        Value::Number(number) if number.is_f64() => number.as_f64().map(crate::words::number),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

/// The strategies that either of two arguments names, such as `strategy` and `strategies`.
pub(super) fn one_or_several(
    names: [&str; 2],
    one: Option<String>,
    several: Vec<String>,
) -> Result<Vec<String>> {
    match one {
        Some(_) if !several.is_empty() => Err(error!("give `{}` or `{}`, not both", names[0], names[1])),
        Some(one) => Ok(vec![one]),
        None => Ok(several),
    }
}

pub(super) fn at_most(argument: &str, given: usize, most: usize) -> Result<()> {
    if given <= most { Ok(()) } else { Err(error!("`{argument}` takes at most {most}, not {given}")) }
}
