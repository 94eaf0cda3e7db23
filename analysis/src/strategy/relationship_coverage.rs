//! `relationship-coverage`: how many records have each kind of edge.

use serde_json::{Map, json};

use super::input::Input;
use super::interface::{Finding, NoFinding, Requirement, Strategy, needs_records};
use crate::records::{OrderedMap, Tally};
use crate::wording::{clauses, count, percent, rounded, share, short, thousands};

const TYPES_SHOWN: usize = 10;

pub(super) struct RelationshipCoverage;

/// The edges of one type.
#[derive(Default)]
struct Relationship<'a> {
    by_row: Tally<usize>,
    by_target: Tally<&'a str>,
}

impl Strategy for RelationshipCoverage {
    fn name(&self) -> &str {
        "relationship-coverage"
    }

    fn description(&self) -> &str {
        "the share of records that have each kind of link, and which lack it"
    }

    fn requires(&self) -> &[Requirement] {
        &[Requirement::Edges]
    }

    fn gate(&self, input: &Input) -> Result<(), NoFinding> {
        needs_records(input)
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        let total = input.records.len();
        let mut relationships = OrderedMap::<&str, Relationship>::default();
        for (row, edges) in input.edges.iter().enumerate() {
            for edge in edges {
                let relationship = relationships.entry(&edge.edge_type).or_default();
                relationship.by_row.add(row, 1);
                relationship.by_target.add(&edge.dst_model, 1);
            }
        }

        let mut edge_types = Map::new();
        let mut sentences = Vec::new();
        for (edge_type, Relationship { by_row, by_target }) in &relationships {
            let edges = by_row.total();
            let sources = by_row.len();
            let lacking = (0..total).filter(|row| !by_row.contains(row));
            let figures = json!({
                "total": edges,
                "unique_sources": sources,
                "coverage_pct": rounded(share(sources, total) * 100.0, 0),
                "mean_degree": rounded(share(edges, sources), 2),
                "max_degree": by_row.iter().map(|(_, degree)| degree).max(),
                "target_models": by_target,
                "gap_ids": input.first_ids(lacking),
            });
            edge_types.insert((*edge_type).to_owned(), figures);
            sentences.push(format!(
                "{} links {} by {}, missing in {}",
                short(edge_type),
                percent(sources, total),
                count(edges, "edge"),
                thousands(total - sources)
            ));
        }
        let body = match sentences.len() {
            0 => "no edges. They come from `associations` under `domain.models` in the config, \
                  or from fields such as customer_id with hop_follow \"declared+fk\""
                .into(),
            _ => clauses(sentences, TYPES_SHOWN),
        };
        let finding = format!("Relationships of {}: {body}.", input.subject());
        Ok(Finding::new(finding, json!({"edge_types": edge_types})))
    }
}
