//! What a strategy is, and what it gives.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::input::Input;

/// A lens on a set of records. It runs on a thread that may block.
pub trait Strategy: Send + Sync {
    /// Lower-case letters, digits and hyphens, starting with a letter.
    fn name(&self) -> &str;

    /// One line, which agents see in the tools' schemas.
    fn description(&self) -> &str;

    /// What must be loaded into the [`Input`] besides the records.
    fn requires(&self) -> &[Requirement] {
        &[]
    }

    /// Whether it has anything to say about this input.
    fn gate(&self, _input: &Input) -> Result<(), NoFinding> {
        Ok(())
    }

    /// Runs once the gate has passed.
    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding>;
}

/// Something that is loaded only for the strategies that ask for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Requirement {
    /// [`Input::edges`].
    Edges,
    /// [`Input::vectors`].
    Embeddings,
    /// The concepts and rules of the config.
    Domain,
}

/// What a strategy found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    /// A few sentences, by which it is recalled.
    pub finding: String,
    /// The figures behind them.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub metadata: Map<String, Value>,
    /// Unless a strategy names one, `page_summary:<name>`.
    #[serde(default)]
    pub category: Option<String>,
}

fn null_as_empty<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Map<String, Value>, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

impl Finding {
    /// `metadata` is a JSON object; any other value is kept under the key `value`.
    pub fn new(finding: String, metadata: Value) -> Self {
        let metadata = match metadata {
            Value::Object(members) => members,
            other => Map::from_iter([("value".to_owned(), other)]),
        };
        Self { finding, metadata, category: None }
    }
}

/// Why a strategy found nothing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NoFinding {
    /// It does not apply, which is no error. Says what it needs.
    Skipped(String),
    /// It broke.
    Failed(String),
}

pub(super) fn skip_unless(applies: bool, reason: impl FnOnce() -> String) -> Result<(), NoFinding> {
    if applies { Ok(()) } else { Err(NoFinding::Skipped(reason())) }
}

pub(super) fn needs_records(input: &Input) -> Result<(), NoFinding> {
    skip_unless(!input.records.is_empty(), || "there are no records".into())
}
