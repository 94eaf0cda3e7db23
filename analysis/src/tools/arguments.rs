//! Reads the arguments of a tool as models really write them.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Result, error};

const MAX_NAME_BYTES: usize = 200;

/// Takes out `analysis_id`, and drops the blanks that models in strict mode write for "absent".
pub(crate) fn split(mut arguments: Map<String, Value>) -> Result<(String, Map<String, Value>)> {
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

/// Checks a name that becomes part of the name of a shelf.
pub(super) fn check_name(argument: &str, name: &str) -> Result<()> {
    match name.len() {
        ..=MAX_NAME_BYTES => Ok(()),
        _ => Err(error!("`{argument}` must be at most {MAX_NAME_BYTES} bytes long")),
    }
}

/// Every field of `T` has a default, so that an argument can be tried alone to find the one at fault.
pub(super) fn parse<T: DeserializeOwned>(mut arguments: Map<String, Value>) -> Result<T> {
    for (key, value) in &mut arguments {
        if let Err(cause) = parse_alone::<T>(key, value) {
            let respelled = respell(value).filter(|value| parse_alone::<T>(key, value).is_ok());
            *value = respelled.ok_or_else(|| error!("the argument `{key}` is wrong: {cause}"))?;
        }
    }
    T::deserialize(arguments).map_err(|cause| error!("the arguments are wrong: {cause}"))
}

fn parse_alone<T: DeserializeOwned>(key: &str, value: &Value) -> serde_json::Result<T> {
    T::deserialize(Map::from_iter([(key.to_owned(), value.clone())]))
}

/// What a value of the wrong type likely stands for: `"5"` and `5.0` for 5, `"a"` for `["a"]`.
fn respell(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) => {
            Some(serde_json::from_str(text).unwrap_or_else(|_| vec![text.as_str()].into()))
        }
        Value::Number(number) if number.is_f64() => number.as_f64().map(crate::wording::number),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

/// The strategies that either of two arguments names, such as `strategy` and `strategies`.
pub(super) fn one_or_several<'a>(
    names: [&str; 2],
    one: &'a Option<String>,
    several: &'a [String],
) -> Result<&'a [String]> {
    match one {
        Some(_) if !several.is_empty() => Err(error!("give `{}` or `{}`, not both", names[0], names[1])),
        Some(_) => Ok(one.as_slice()),
        None => Ok(several),
    }
}

pub(super) fn at_most(argument: &str, given: usize, most: usize) -> Result<()> {
    if given <= most { Ok(()) } else { Err(error!("`{argument}` takes at most {most}, not {given}")) }
}
