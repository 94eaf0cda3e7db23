//! The arguments of `summarize`.

use std::ops::RangeInclusive;

use serde_json::{Map, Value, json};

use super::environment::is_context_id;

const FOCUS_CHARS: RangeInclusive<usize> = 1..=2_000;
const MODEL_CHARS: RangeInclusive<usize> = 1..=200;
const MAX_RECORDS: RangeInclusive<usize> = 1..=200;
const DEFAULT_MAX_RECORDS: usize = 50;

/// An argument that is wrong, and what would be right.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadRequest(String);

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
        let most = |range: RangeInclusive<usize>| *range.end();
        json!({
            "type": "object",
            "properties": {
                "context_id": {"type": "string", "description": "32 hex digits; default: this session"},
                "record_hashes": {"type": "array", "items": {"type": "string"}, "description": "sha256:…"},
                "focus": {"type": "string", "maxLength": most(FOCUS_CHARS), "description": "The question to answer"},
                "max_records": {
                    "type": "integer",
                    "minimum": 1,
                    "maximum": most(MAX_RECORDS),
                    "description": format!("The oldest are kept; default {DEFAULT_MAX_RECORDS}"),
                },
                "model": {"type": "string", "maxLength": most(MODEL_CHARS)},
            },
        })
    }

    /// Checks a tool call's arguments. A null one is absent.
    pub fn parse(arguments: &Map<String, Value>) -> Result<Self, BadRequest> {
        let mut request = Self::default();
        for (name, value) in arguments.iter().filter(|(_, value)| !value.is_null()) {
            let wrong = |wanted: &str| BadRequest(format!("`{name}` must be {wanted}, or be left out"));
            let text = |chars: RangeInclusive<usize>| {
                let text = value.as_str().filter(|text| chars.contains(&text.chars().count()));
                text.map(str::to_owned).ok_or_else(|| wrong(&format!("1 to {} characters", chars.end())))
            };
            match name.as_str() {
                "context_id" => {
                    let id = value.as_str().filter(|id| is_context_id(id));
                    request.context_id = Some(id.ok_or_else(|| wrong("32 lowercase hex digits"))?.into());
                }
                "record_hashes" => {
                    let hashes = serde_json::from_value(value.clone());
                    request.record_hashes = hashes.map_err(|_| wrong("a list of strings"))?;
                }
                "max_records" => {
                    let number = value.as_f64().filter(|number| number.fract() == 0.0).map(|n| n as usize);
                    let wanted = format!("a whole number from 1 to {}", MAX_RECORDS.end());
                    let number = number.filter(|number| MAX_RECORDS.contains(number));
                    request.max_records = Some(number.ok_or_else(|| wrong(&wanted))?);
                }
                "focus" => request.focus = Some(text(FOCUS_CHARS)?),
                "model" => request.model = Some(text(MODEL_CHARS)?),
                _ => {
                    let known = "context_id, record_hashes, focus, max_records and model";
                    return Err(BadRequest(format!("there is no argument `{name}`; there are {known}")));
                }
            }
        }
        Ok(request)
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
