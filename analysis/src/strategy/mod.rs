//! Strategies: pure, deterministic functions from a set of records to a finding.

mod anomaly;
mod clusters;
mod concept_touch;
mod coverage;
mod custom;
mod distribution;
mod entity_extraction;
mod input;
mod interface;
mod jq;
mod registry;
mod relationship_coverage;
mod rule_violation;
mod run;
mod semantic_cluster;
mod statistics;
mod temporal;

pub(crate) use clusters::{cluster_count, dot, themes};
pub use input::Input;
pub use interface::{Finding, NoFinding, Requirement, Strategy};
pub use registry::Strategies;
pub use run::Outcome;
pub(crate) use run::{Chosen, UNTRUSTED_KEY};
