//! Strategies: pure, deterministic functions from a set of records to a finding.

mod anomaly;
mod clusters;
mod concept_touch;
mod coverage;
mod custom;
mod distribution;
mod entity_extraction;
mod registry;
mod relationship_coverage;
mod rule_violation;
mod semantic_cluster;
mod temporal;

use std::sync::Arc;

pub(crate) use clusters::{cluster_count, dot, themes};
use foldout_stages::Engine;
pub(crate) use registry::Chosen;
pub use registry::{Outcome, Strategies};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::domain::{Domain, Edge};
use crate::records::Records;
use crate::words::{count, short};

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

fn skip_unless(applies: bool, reason: impl FnOnce() -> String) -> Result<(), NoFinding> {
    if applies { Ok(()) } else { Err(NoFinding::Skipped(reason())) }
}

/// One page of records, or a whole set as page 1 of 1.
#[non_exhaustive]
pub struct Input {
    /// The analysis that they belong to; empty for a file.
    pub analysis_id: String,
    /// What kind of record they are.
    pub model: String,
    /// From 1.
    pub page: usize,
    /// `None` if the source does not say.
    pub total_pages: Option<usize>,
    /// The records.
    pub records: Arc<Records>,
    /// The caller's settings, such as `k`.
    pub options: Map<String, Value>,
    /// The edges that leave each record, by row.
    pub edges: Vec<Vec<Edge>>,
    /// Each record's unit vector, by row, if it has one.
    pub vectors: Vec<Option<Vec<f32>>>,
    /// Why there are no vectors at all.
    pub(crate) no_vectors: Option<String>,
    pub(crate) domain: Arc<Domain>,
    engine: Engine,
}

impl Input {
    pub(crate) fn new(model: &str, records: Arc<Records>, domain: Arc<Domain>, engine: Engine) -> Self {
        Self {
            analysis_id: String::new(),
            model: model.to_owned(),
            page: 1,
            total_pages: Some(1),
            records,
            options: Map::new(),
            edges: Vec::new(),
            vectors: Vec::new(),
            no_vectors: None,
            domain,
            engine,
        }
    }

    /// The outputs of a jq program, which runs within the engine's limits.
    fn jq(&self, program: &str, json: String) -> Result<Vec<Value>, String> {
        let output = tokio::runtime::Handle::current().block_on(self.engine.jq(program, json));
        let output = output.map_err(|cause| cause.to_string())?;
        let values = serde_json::Deserializer::from_str(&output).into_iter();
        values
            .collect::<Result<_, _>>()
            .map_err(|cause| format!("jq gave something other than JSON: {cause}"))
    }

    /// How many records of which model, to open a finding with.
    fn subject(&self) -> String {
        count(self.records.len(), &format!("`{}` record", short(&self.model)))
    }

    fn needs_records(&self) -> Result<(), NoFinding> {
        skip_unless(!self.records.is_empty(), || "there are no records".into())
    }

    /// The ids of the first ten rows, as examples.
    fn first_ids(&self, rows: impl IntoIterator<Item = usize>) -> Vec<String> {
        rows.into_iter().take(10).map(|row| self.records.id(row).into_owned()).collect()
    }

    /// A record's id, and its title if it has one.
    fn mention(&self, row: usize) -> String {
        let mut id = short(&self.records.id(row));
        if id.starts_with(|c: char| c.is_ascii_digit()) {
            id.insert_str(0, "id ");
        }
        self.records.hint(row).map_or(id.clone(), |hint| format!("{id} ({})", short(&hint)))
    }
}

/// The middle value, or the mean of the middle two. Reorders `values`, which must not be empty.
fn median(values: &mut [f64]) -> f64 {
    let is_even = values.len().is_multiple_of(2);
    let (below, middle, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    let before = below.iter().copied().reduce(f64::max).filter(|_| is_even);
    before.map_or(*middle, |before| before.midpoint(*middle))
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}
