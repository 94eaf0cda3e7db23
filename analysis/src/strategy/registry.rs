//! The strategies that there are.

use std::path::Path;
use std::sync::Arc;

use super::custom::Custom;
use super::interface::Strategy;
use super::run::Chosen;
use super::{
    anomaly, concept_touch, coverage, distribution, entity_extraction, relationship_coverage, rule_violation,
    semantic_cluster, temporal,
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
        if !is_valid_name(name) {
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

fn is_valid_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
}
