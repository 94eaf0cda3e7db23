//! The JSON Schema of a tool's argument type. The comments on its fields are the descriptions.
//!
//! Every word of a schema costs an agent tokens in each session, so only what guides it is kept.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

/// The keywords that are kept, in the order in which they are written.
const KEYWORDS: [&str; 12] = [
    "type",
    "enum",
    "anyOf",
    "minimum",
    "maximum",
    "maxLength",
    "minItems",
    "maxItems",
    "items",
    "description",
    "properties",
    "required",
];

/// The schema of `T` in full, with no references.
pub(crate) fn derived<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// The names of the fields of `T`.
pub(crate) fn property_names<T: JsonSchema>() -> Vec<String> {
    let schema = derived::<T>();
    schema["properties"].as_object().into_iter().flat_map(Map::keys).cloned().collect()
}

/// `schema` with only the [`KEYWORDS`], and without the `null` that optional fields allow.
pub(crate) fn trimmed(schema: &Value) -> Value {
    let mut kept = Map::new();
    for keyword in KEYWORDS {
        let Some(value) = schema.get(keyword) else { continue };
        let value = match (keyword, value) {
            ("type", Value::Array(types)) => types.iter().find(|name| *name != "null").cloned().into(),
            ("enum", Value::Array(values)) => {
                values.iter().filter(|value| !value.is_null()).cloned().collect()
            }
            // Every unsigned integer has this one.
            ("minimum", _) if *value == 0 => continue,
            ("items", _) => trimmed(value),
            ("properties", Value::Object(properties)) => {
                properties.iter().map(|(name, property)| (name.clone(), trimmed(property))).collect()
            }
            _ => value.clone(),
        };
        kept.insert(keyword.to_owned(), value);
    }
    kept.into()
}
