//! `concept-touch`: how many records reach the other models of each concept.

use serde_json::{Map, json};

use super::input::Input;
use super::interface::{Finding, NoFinding, Requirement, Strategy, needs_records, skip_unless};
use crate::records::Tally;
use crate::wording::{clauses, percent, short, thousands};

const CONCEPTS_SHOWN: usize = 10;

pub(super) struct ConceptTouch;

impl Strategy for ConceptTouch {
    fn name(&self) -> &str {
        "concept-touch"
    }

    fn description(&self) -> &str {
        "the share of records linked to each configured concept, and which are not"
    }

    fn requires(&self) -> &[Requirement] {
        &[Requirement::Edges, Requirement::Domain]
    }

    fn gate(&self, input: &Input) -> Result<(), NoFinding> {
        needs_records(input)?;
        skip_unless(input.domain.concepts_of(&input.model).next().is_some(), || {
            format!("no entry of `domain.concepts` in the config lists the model `{}`", short(&input.model))
        })
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        let total = input.records.len();
        let mut concepts = Map::new();
        let mut sentences = Vec::new();
        for concept in input.domain.concepts_of(&input.model) {
            let targets = concept.targets(&input.model);
            if targets.is_empty() {
                continue;
            }
            let mut by_target = Tally::default();
            for target in &targets {
                by_target.add(*target, (0..total).filter(|&row| reaches(input, row, target)).count());
            }
            let missing: Vec<_> =
                (0..total).filter(|&row| !targets.iter().any(|to| reaches(input, row, to))).collect();
            let touched = total - missing.len();
            sentences.push(format!(
                "{} ({}) is touched by {}, missing in {}",
                concept.title.as_ref().unwrap_or(&concept.name),
                targets.join(", "),
                percent(touched, total),
                thousands(missing.len())
            ));
            let figures = json!({
                "touched": touched,
                "total": total,
                "target_models": targets,
                "touched_by_target": by_target,
                "missing_ids": input.first_ids(missing),
            });
            concepts.insert(concept.name.clone(), figures);
        }
        if sentences.is_empty() {
            sentences.push("none lists another model to link to".into());
        }
        let finding = format!("Concepts of {}: {}.", input.subject(), clauses(sentences, CONCEPTS_SHOWN));
        Ok(Finding::new(finding, json!({"concepts": concepts})))
    }
}

/// Whether an edge leads from `row` to the model `target`.
fn reaches(input: &Input, row: usize, target: &str) -> bool {
    input.edges[row].iter().any(|edge| edge.dst_model == target)
}
