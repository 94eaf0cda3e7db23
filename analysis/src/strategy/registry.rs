//! The strategies that there are, and how they are run.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::custom::Custom;
use super::{
    Finding, Input, NoFinding, Requirement, Strategy, anomaly, concept_touch, coverage, distribution,
    entity_extraction, relationship_coverage, rule_violation, semantic_cluster, temporal,
};
use crate::error::{Result, error, unknown};

/// Every strategy, by name. By default, the nine that are built in.
#[derive(Clone)]
pub struct Strategies(Vec<Registered>);

#[derive(Clone)]
struct Registered {
    strategy: Arc<dyn Strategy>,
    owner: String,
}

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

impl Default for Strategies {
    fn default() -> Self {
        let built_in: [Arc<dyn Strategy>; 9] = [
            Arc::new(distribution::Distribution),
            Arc::new(coverage::Coverage),
            Arc::new(anomaly::Anomaly),
            Arc::new(temporal::Temporal),
            Arc::new(entity_extraction::EntityExtraction),
            Arc::new(relationship_coverage::RelationshipCoverage),
            Arc::new(concept_touch::ConceptTouch),
            Arc::new(rule_violation::RuleViolation),
            Arc::new(semantic_cluster::SemanticCluster),
        ];
        Self(built_in.map(|strategy| Registered { strategy, owner: "foldout itself".into() }).into())
    }
}

impl Strategies {
    /// Adds a strategy. `owner` says where it comes from, should its name clash.
    pub fn register(&mut self, strategy: Arc<dyn Strategy>, owner: &str) -> Result<()> {
        let name = strategy.name();
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        if !name.starts_with(|c: char| c.is_ascii_lowercase()) || !name.chars().all(is_allowed) {
            return Err(error!(
                "{owner}: the name `{name}` must be lower-case letters, digits and hyphens, starting with a letter"
            ));
        }
        if let Some(first) = self.0.iter().find(|other| other.strategy.name() == name) {
            return Err(error!(
                "the strategy `{name}` is defined twice, by {} and by {owner}; rename the second",
                first.owner
            ));
        }
        self.0.push(Registered { strategy, owner: owner.to_owned() });
        Ok(())
    }

    /// Adds the strategy in a YAML file, or those in every such file of a folder.
    pub fn load(&mut self, path: &Path) -> Result<()> {
        let unreadable =
            |cause: std::io::Error| error!("cannot read strategies from {}: {cause}", path.display());
        if !path.is_dir() {
            let owner = path.display().to_string();
            let custom = Custom::parse(&std::fs::read_to_string(path).map_err(unreadable)?);
            return self.register(Arc::new(custom.map_err(|cause| error!("{owner}: {cause}"))?), &owner);
        }
        let entries = std::fs::read_dir(path).map_err(unreadable)?;
        let mut files: Vec<_> = entries.filter_map(|entry| Some(entry.ok()?.path())).collect();
        files.retain(|file| {
            file.is_file() && file.extension().is_some_and(|end| end == "yaml" || end == "yml")
        });
        files.sort();
        files.iter().try_for_each(|file| self.load(file))
    }

    /// In the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Strategy> {
        self.0.iter().map(|entry| &*entry.strategy)
    }

    /// The named strategies, each once; the default one if there are no names.
    pub(crate) fn choose(&self, names: &[String]) -> Result<Chosen> {
        let mut chosen: Vec<Arc<dyn Strategy>> = Vec::new();
        for name in names {
            let entry = self.0.iter().find(|entry| entry.strategy.name() == name);
            let entry = entry.ok_or_else(|| unknown("strategy", name, self.iter().map(Strategy::name)))?;
            if chosen.iter().all(|other| other.name() != name) {
                chosen.push(entry.strategy.clone());
            }
        }
        if chosen.is_empty() {
            chosen.push(Arc::new(distribution::Distribution));
        }
        Ok(Chosen(chosen))
    }
}

/// The strategies that one call asked for.
pub(crate) struct Chosen(Vec<Arc<dyn Strategy>>);

impl Chosen {
    pub fn require(&self, requirement: Requirement) -> bool {
        self.0.iter().any(|strategy| strategy.requires().contains(&requirement))
    }

    /// Runs them side by side. One that fails, or panics, does not stop the others.
    pub async fn run(&self, input: Input) -> Vec<Outcome> {
        let input = Arc::new(input);
        let mut tasks = Vec::new();
        for strategy in &self.0 {
            let (name, strategy, input) = (strategy.name().to_owned(), strategy.clone(), input.clone());
            tasks.push((name, tokio::task::spawn_blocking(move || run(&*strategy, &input))));
        }
        let mut outcomes = Vec::new();
        for (strategy, task) in tasks {
            let result = task.await.unwrap_or_else(|cause| Err(NoFinding::Failed(cause.to_string())));
            outcomes.push(Outcome { strategy, result });
        }
        outcomes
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
    found.metadata = metadata;
    found.category.get_or_insert_with(|| format!("page_summary:{}", strategy.name()));
    Ok(found)
}
