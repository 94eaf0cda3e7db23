//! A tool's schema and its parser, both made from the type of its arguments.
//!
//! The parser is lenient, since models are: they send a number as a string and ids as an array, and in
//! strict mode they must fill in every argument, with `""`, `null`, `false` or `0` for those they do not want.

use std::marker::PhantomData;

use anyhow::{Context, bail};
use foldout_base::suggest::did_you_mean;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::clients;

/// The arguments of a call, from JSON text, without those that a client adds for its own use.
pub fn from_json(text: &str) -> anyhow::Result<Map<String, Value>> {
    let mut arguments: Map<String, Value> =
        serde_json::from_str(text).context("the arguments must be a JSON object")?;
    arguments.retain(|name, _| !clients::is_added_argument(name));
    Ok(arguments)
}

/// An argument as text, unless it means "absent". The items of an array are joined by commas.
pub fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::Bool(false) => None,
        Value::Number(number) if number.as_f64() == Some(0.0) => None,
        Value::String(text) if text.trim().is_empty() => None,
        Value::String(text) => Some(text.clone()),
        Value::Array(items) if items.is_empty() => None,
        Value::Array(items) => Some(items.iter().filter_map(as_text).collect::<Vec<_>>().join(",")),
        other => Some(other.to_string()),
    }
}

/// The parameters of a tool whose arguments are a `T`: a struct of strings, whole numbers and booleans.
pub struct Parameters<T> {
    list: Vec<Parameter>,
    arguments: PhantomData<fn() -> T>,
}

struct Parameter {
    name: String,
    /// Its type in JSON Schema.
    kind: String,
    /// Empty if the name says it all.
    description: String,
    is_required: bool,
}

impl<T: JsonSchema> Default for Parameters<T> {
    fn default() -> Self {
        let schema = schemars::schema_for!(T).to_value();
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        let properties = schema["properties"].as_object().into_iter().flatten();
        let list = properties.map(|(name, property)| Parameter {
            name: name.clone(),
            // An optional field has a list of types, with `null` last.
            kind: property["type"].as_str().or(property["type"][0].as_str()).unwrap_or_default().to_owned(),
            description: property["description"].as_str().unwrap_or_default().to_owned(),
            is_required: required.iter().any(|required| required == name),
        });
        Self { list: list.collect(), arguments: PhantomData }
    }
}

impl<T: DeserializeOwned> Parameters<T> {
    /// The JSON Schema, with only types and descriptions: an agent pays for it in every conversation.
    pub fn schema(&self) -> Value {
        let properties: Map<_, _> =
            self.list.iter().map(|parameter| (parameter.name.clone(), parameter.schema())).collect();
        let required = self.list.iter().filter(|parameter| parameter.is_required);
        let required: Vec<_> = required.map(|parameter| &parameter.name).collect();
        json!({"type": "object", "properties": properties, "required": required})
    }

    /// The arguments of a call to `tool`. One that it does not have is an error.
    pub fn parse(&self, tool: &str, arguments: &Map<String, Value>) -> anyhow::Result<T> {
        let names: Vec<_> = self.list.iter().map(|parameter| parameter.name.as_str()).collect();
        for (name, value) in arguments {
            if !names.contains(&name.as_str()) && as_text(value).is_some() {
                bail!("{tool} has no argument `{name}`{}", did_you_mean(name, names));
            }
        }
        self.parse_known(arguments)
    }

    /// Like [`parse`](Self::parse), but other arguments are ignored.
    pub fn parse_known(&self, arguments: &Map<String, Value>) -> anyhow::Result<T> {
        let mut typed = Map::new();
        for parameter in &self.list {
            let Parameter { name, description, is_required, .. } = parameter;
            match arguments.get(name).and_then(as_text) {
                Some(text) => {
                    typed.insert(name.clone(), parameter.value(text)?);
                }
                None if *is_required => bail!("`{name}` is required ({description})"),
                None => {}
            }
        }
        Ok(serde_json::from_value(typed.into())?)
    }
}

impl Parameter {
    fn schema(&self) -> Value {
        if self.description.is_empty() {
            json!({"type": self.kind})
        } else {
            json!({"type": self.kind, "description": self.description})
        }
    }

    /// `text` as a value of this parameter's type.
    fn value(&self, text: String) -> anyhow::Result<Value> {
        let name = &self.name;
        let word = text.trim();
        match self.kind.as_str() {
            "integer" => match word.strip_suffix(".0").unwrap_or(word).parse::<usize>() {
                Ok(number) => Ok(number.into()),
                Err(_) => bail!("`{name}` must be a positive whole number, not {text}"),
            },
            "boolean" => match word.parse::<bool>() {
                Ok(flag) => Ok(flag.into()),
                Err(_) => bail!("`{name}` must be true or false, not {text}"),
            },
            _ => Ok(text.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Example {
        /// What to look at
        name: String,
        count: Option<usize>,
        #[serde(default)]
        deep: bool,
    }

    fn parse(arguments: &str) -> Result<Example, String> {
        let arguments = from_json(arguments).unwrap();
        Parameters::default().parse("example", &arguments).map_err(|error| error.to_string())
    }

    #[test]
    fn the_schema_has_only_types_and_descriptions() {
        let properties = json!({
            "name": {"type": "string", "description": "What to look at"},
            "count": {"type": "integer"},
            "deep": {"type": "boolean"},
        });
        let expected = json!({"type": "object", "properties": properties, "required": ["name"]});
        assert_eq!(Parameters::<Example>::default().schema(), expected);
    }

    #[test]
    fn values_are_brought_to_their_types() {
        let expected = Example { name: "1,2.3".to_owned(), count: Some(4), deep: true };
        assert_eq!(parse(r#"{"name": [1, "2.3"], "count": "4.0", "deep": "true"}"#), Ok(expected));
    }

    #[test]
    fn fillers_mean_absent_even_for_an_unknown_argument() {
        for filler in [r#""""#, "null", "false", "0", "[]"] {
            let arguments =
                format!(r#"{{"name": "a", "count": {filler}, "deep": {filler}, "other": {filler}}}"#);
            assert_eq!(parse(&arguments), Ok(Example { name: "a".to_owned(), count: None, deep: false }));
        }
    }

    #[test]
    fn a_wrong_argument_is_named() {
        for (arguments, error) in [
            ("{}", "`name` is required (What to look at)"),
            (r#"{"name": "a", "cuont": 1}"#, "example has no argument `cuont`; did you mean `count`?"),
            (r#"{"name": "a", "count": -1}"#, "`count` must be a positive whole number, not -1"),
            (r#"{"name": "a", "deep": "very"}"#, "`deep` must be true or false, not very"),
        ] {
            assert_eq!(parse(arguments), Err(error.to_owned()));
        }
    }
}
