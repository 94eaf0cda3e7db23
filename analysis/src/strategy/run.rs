//! Runs strategies side by side.

use std::fmt;
use std::pin::pin;
use std::sync::Arc;

use foldout_stages::Engine;
use futures_util::future::{Either, join_all, select};
use serde_json::{Map, Value};

use super::input::Input;
use super::interface::{Finding, NoFinding, Requirement, Strategy};
use super::jq::JqClient;
use crate::blocking::CancelOnDrop;

/// The key that is `true` in a reply, or in a finding's metadata, that rests on untrusted records.
pub(crate) const UNTRUSTED_KEY: &str = "untrusted";

/// What came of one strategy.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Its name.
    pub strategy: String,
    /// Its finding, or why there is none.
    pub result: Result<Finding, NoFinding>,
}

/// The finding's sentences, or why there are none.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.result {
            Ok(found) => f.write_str(&found.finding),
            Err(NoFinding::Skipped(reason)) => write!(f, "Skipped: {}.", reason.trim_end_matches('.')),
            Err(NoFinding::Failed(cause)) => write!(f, "Failed: {cause}"),
        }
    }
}

/// The strategies that one call asked for.
pub(crate) struct Chosen(pub(super) Vec<Arc<dyn Strategy>>);

impl Chosen {
    pub fn require(&self, requirement: Requirement) -> bool {
        self.0.iter().any(|strategy| strategy.requires().contains(&requirement))
    }

    /// One that fails, or panics, does not stop the others. Dropping the future stops those that are built in.
    pub async fn run(&self, mut input: Input, engine: &Engine, owner: &str) -> Vec<Outcome> {
        let (client, jq_server) = JqClient::connect(engine, owner);
        input.jq = client;
        let _guard = CancelOnDrop(input.cancellation.clone());
        let input = Arc::new(input);
        let outcomes = join_all(self.0.iter().map(|strategy| outcome(strategy.clone(), input.clone())));
        match select(outcomes, pin!(jq_server)).await {
            Either::Left((outcomes, _)) => outcomes,
            Either::Right(((), outcomes)) => outcomes.await,
        }
    }
}

async fn outcome(strategy: Arc<dyn Strategy>, input: Arc<Input>) -> Outcome {
    let name = strategy.name().to_owned();
    let result = tokio::task::spawn_blocking(move || run(&*strategy, &input)).await;
    Outcome {
        strategy: name,
        result: result.unwrap_or_else(|cause| Err(NoFinding::Failed(cause.to_string()))),
    }
}

fn run(strategy: &dyn Strategy, input: &Input) -> Result<Finding, NoFinding> {
    if let Some(reason) = &input.no_vectors
        && strategy.requires().contains(&Requirement::Embeddings)
    {
        return Err(NoFinding::Skipped(format!("it needs embeddings, but {reason}")));
    }
    strategy.gate(input)?;
    let mut found = strategy.summarize(input)?;
    let common: [(&str, Value); 4] = [
        ("strategy", strategy.name().into()),
        ("page", input.page.into()),
        ("model", input.model.as_str().into()),
        ("record_count", input.records.len().into()),
    ];
    let mut metadata: Map<_, _> = common.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    for (key, value) in found.metadata {
        metadata.entry(key).or_insert(value);
    }
    if input.is_untrusted {
        metadata.insert(UNTRUSTED_KEY.into(), true.into());
    }
    found.metadata = metadata;
    found.category.get_or_insert_with(|| format!("page_summary:{}", strategy.name()));
    Ok(found)
}
