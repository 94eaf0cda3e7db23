//! `semantic-cluster`: groups of records that mean much the same.

use serde_json::{Map, Value, json};

use super::clusters::{Members, assign, cluster_count, points, themes};
use super::input::Input;
use super::interface::{Finding, NoFinding, Requirement, Strategy, skip_unless};
use super::statistics::mean;
use crate::wording::{clauses, rounded, thousands};

pub(super) struct SemanticCluster;

impl Strategy for SemanticCluster {
    fn name(&self) -> &str {
        "semantic-cluster"
    }

    fn description(&self) -> &str {
        "themes: groups of records with similar meaning (options.k, 2-20); needs embeddings"
    }

    fn requires(&self) -> &[Requirement] {
        &[Requirement::Embeddings]
    }

    fn gate(&self, input: &Input) -> Result<(), NoFinding> {
        let k = cluster_count(input.options.get("k"));
        let embedded = input.vectors.iter().flatten().count();
        skip_unless(embedded >= k, || format!("it needs k = {k} embedded records, and there are {embedded}"))
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        let k = cluster_count(input.options.get("k"));
        let points = points(&input.vectors);
        let anchors: Vec<_> = points.iter().take(k).map(|(_, vector)| *vector).collect();
        let mut clusters = Map::new();
        for (at, members) in assign(&points, &anchors, &input.cancellation).iter().enumerate() {
            if !members.is_empty() {
                let mut figures = figures(input, members);
                figures["member_ids"] = members.iter().map(|(row, _)| input.records.id(*row)).collect();
                clusters.insert(format!("cluster_{}", at + 1), figures);
            }
        }

        // `clusters` depend on which records come first, so the finding speaks of themes.
        let mut themes = themes(&input.vectors, k, &input.cancellation);
        for members in &mut themes {
            members.sort_by(|a, b| {
                a.1.total_cmp(&b.1).then_with(|| input.records.id(a.0).cmp(&input.records.id(b.0)))
            });
        }
        let sizes = themes
            .iter()
            .map(|members| format!("{} like {}", thousands(members.len()), input.mention(members[0].0)));
        let partly = match input.records.len() - points.len() {
            0 => String::new(),
            left => format!(" ({} not embedded)", thousands(left)),
        };
        let finding = format!("Themes by meaning among {}{partly}: {}.", input.subject(), clauses(sizes, k));
        let themes = themes.iter().map(|members| {
            let mut figures = figures(input, members);
            figures["nearest_ids"] = input.first_ids(members.iter().map(|(row, _)| *row)).into();
            figures
        });
        let themes: Value = themes.collect();
        let metadata =
            json!({"embedded_count": points.len(), "k": k, "themes": themes, "clusters": clusters});
        Ok(Finding::new(finding, metadata))
    }
}

/// `members` is not empty.
fn figures(input: &Input, members: &Members) -> Value {
    let distances: Vec<_> = members.iter().map(|(_, distance)| *distance).collect();
    json!({
        "size": members.len(),
        "representative_id": input.records.id(members[0].0),
        "representative_hint": input.records.hint(members[0].0),
        "mean_distance": rounded(mean(&distances), 4),
    })
}
