//! The arguments of `summarize`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::environment::is_context_id;
use crate::schema;

const MAX_FOCUS_CHARS: usize = 2_000;
const MAX_MODEL_CHARS: usize = 200;
const MAX_RECORDS: usize = 200;
const DEFAULT_MAX_RECORDS: usize = 50;

/// An argument that is wrong, and what would be right.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadRequest(String);

// Each field's error says what the argument must be.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Arguments {
    /// 32 hex digits; default: this session
    #[schemars(with = "String")]
    context_id: Option<ContextId>,
    /// sha256:…
    #[schemars(with = "Vec<String>")]
    record_hashes: Option<Hashes>,
    /// The question to answer
    #[schemars(with = "String", length(max = MAX_FOCUS_CHARS))]
    focus: Option<Text<MAX_FOCUS_CHARS>>,
    #[schemars(with = "usize", range(min = 1, max = MAX_RECORDS))]
    #[schemars(description = format!("The oldest are kept; default {DEFAULT_MAX_RECORDS}"))]
    max_records: Option<RecordCount>,
    #[schemars(with = "String", length(max = MAX_MODEL_CHARS))]
    model: Option<Text<MAX_MODEL_CHARS>>,
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct ContextId(String);

impl TryFrom<Value> for ContextId {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(id) if is_context_id(&id) => Ok(Self(id)),
            _ => Err("32 lowercase hex digits"),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Hashes(Vec<String>);

impl TryFrom<Value> for Hashes {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        serde_json::from_value(value).map(Self).map_err(|_| "a list of strings")
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Text<const MAX_CHARS: usize>(String);

impl<const MAX_CHARS: usize> TryFrom<Value> for Text<MAX_CHARS> {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(text) if (1..=MAX_CHARS).contains(&text.chars().count()) => Ok(Self(text)),
            _ => Err(format!("1 to {MAX_CHARS} characters")),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct RecordCount(usize);

impl TryFrom<Value> for RecordCount {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value.as_f64().filter(|number| number.fract() == 0.0).map(|whole| whole as usize) {
            Some(count @ 1..=MAX_RECORDS) => Ok(Self(count)),
            _ => Err(format!("a whole number from 1 to {MAX_RECORDS}")),
        }
    }
}

/// Checks one argument alone, so that the error can name it.
fn check(name: &str, value: &Value, known: &[String]) -> Result<(), BadRequest> {
    if !known.iter().any(|other| other == name) {
        return Err(BadRequest(format!("there is no argument `{name}`; there are {}", known.join(", "))));
    }
    match Arguments::deserialize(Map::from_iter([(name.to_owned(), value.clone())])) {
        Ok(_) => Ok(()),
        Err(wanted) => Err(BadRequest(format!("`{name}` must be {wanted}, or be left out"))),
    }
}

/// Checked arguments.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub(super) context_id: Option<String>,
    pub(super) record_hashes: Vec<String>,
    pub(super) focus: Option<String>,
    max_records: Option<usize>,
    pub(super) model: Option<String>,
}

impl Request {
    /// The JSON Schema of what [`parse`](Self::parse) takes.
    pub fn schema() -> Value {
        schema::trimmed(&schema::derived::<Arguments>())
    }

    /// Checks a tool call's arguments. A null one is absent.
    pub fn parse(arguments: &Map<String, Value>) -> Result<Self, BadRequest> {
        let known = schema::property_names::<Arguments>();
        for (name, value) in arguments.iter().filter(|(_, value)| !value.is_null()) {
            check(name, value, &known)?;
        }
        let arguments = Arguments::deserialize(arguments).map_err(|cause| BadRequest(cause.to_string()))?;
        Ok(Self {
            context_id: arguments.context_id.map(|id| id.0),
            record_hashes: arguments.record_hashes.map(|hashes| hashes.0).unwrap_or_default(),
            focus: arguments.focus.map(|text| text.0),
            max_records: arguments.max_records.map(|count| count.0),
            model: arguments.model.map(|text| text.0),
        })
    }

    pub(super) fn max_records(&self) -> usize {
        self.max_records.unwrap_or(DEFAULT_MAX_RECORDS)
    }

    /// The names of the arguments that were given, sorted.
    pub(super) fn shape(&self) -> Vec<&'static str> {
        let given = [
            ("context_id", self.context_id.is_some()),
            ("focus", self.focus.is_some()),
            ("max_records", self.max_records.is_some()),
            ("model", self.model.is_some()),
            ("record_hashes", !self.record_hashes.is_empty()),
        ];
        given.into_iter().filter_map(|(name, is_given)| is_given.then_some(name)).collect()
    }
}
