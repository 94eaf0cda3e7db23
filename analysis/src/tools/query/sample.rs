//! The mode `sample`: a few records, spread over groups, the same ones for the same seed.

use serde::Deserialize;
use serde_json::json;

use super::{Arguments, listing};
use crate::domain::Edge;
use crate::error::{Result, error, unknown};
use crate::records::{OrderedMap, Tally};
use crate::strategy::{cluster_count, themes};
use crate::tools::arguments::at_most;
use crate::tools::shelves::Set;
use crate::tools::{Call, blocking, digest};

const DEFAULT_SIZE: usize = 5;
const MAX_SIZE: usize = 50;
const MAX_STRATIFIERS: usize = 3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stratifier {
    kind: Kind,
    concept: Option<String>,
    edge_type: Option<String>,
    bucket: Option<EdgeBucket>,
    k: Option<serde_json::Value>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Concept,
    Edge,
    Cluster,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum EdgeBucket {
    Present,
    Count,
}

pub(super) async fn run(call: &mut Call<'_>, arguments: &Arguments) -> Result<String> {
    at_most("stratifiers", arguments.stratifiers.len(), MAX_STRATIFIERS)?;
    let (set, rows) = arguments.select(call).await?;
    let places = match &arguments.proximity {
        Some(proximity) => proximity.near(&set.records, &rows)?,
        None => rows.iter().map(|&row| (row, 0)).collect(),
    };
    let field = arguments.stratify_by.as_deref().map(|name| set.records.named_field(name)).transpose()?;
    let mut strata = Vec::new();
    for stratifier in &arguments.stratifiers {
        strata.push(stratifier.strata(call, &set).await?);
    }

    let lot = |row: usize| digest(&format!("{} {}", arguments.seed, set.keys[row]));
    let mut groups = OrderedMap::<_, Vec<_>>::default();
    for &(row, bucket) in &places {
        let value = field.and_then(|field| field.at(row).next()).map(|cell| cell.label());
        let strata: Vec<_> = strata.iter().map(|of_row| of_row[row]).collect();
        groups.entry((bucket, value, strata)).or_default().push((lot(row), row));
    }
    let size = arguments.sample_size.unwrap_or(DEFAULT_SIZE).min(MAX_SIZE);
    let share = size.div_ceil(groups.len().max(1));
    // Every group's first draw comes before any group's second, so the cut loses no group needlessly.
    let mut drawn = Vec::new();
    for members in groups.values_mut() {
        members.sort_unstable();
        drawn.extend(members.drain(..).take(share).enumerate());
    }
    drawn.sort_unstable();
    drawn.truncate(size);

    let head = json!({
        "model": set.model,
        "matched": places.len(),
        "groups": groups.len(),
        "seed": arguments.seed,
        "shown": drawn.len(),
    });
    Ok(listing(call, head, "records", drawn.iter().map(|(_, (_, row))| set.records.json(*row))))
}

impl Stratifier {
    /// The number of each record's stratum.
    async fn strata(&self, call: &mut Call<'_>, set: &Set) -> Result<Vec<usize>> {
        match self.kind {
            Kind::Concept => self.by_concept(call, set).await,
            Kind::Edge => self.by_edge(&call.shelves.edges(set).await?),
            Kind::Cluster => self.by_cluster(call, set).await,
        }
    }

    async fn by_concept(&self, call: &Call<'_>, set: &Set) -> Result<Vec<usize>> {
        let name = self
            .concept
            .as_ref()
            .ok_or_else(|| error!("a `concept` stratifier needs `concept`, its name"))?;
        let concepts = &call.analyses.domain.concepts;
        let concept = concepts.iter().find(|concept| concept.name == *name);
        let concept =
            concept.ok_or_else(|| unknown("concept", name, concepts.iter().map(|concept| &*concept.name)))?;
        let targets = concept.targets(&set.model);
        let touches = |edges: &Vec<Edge>| edges.iter().any(|edge| targets.contains(&&*edge.dst_model));
        Ok(call.shelves.edges(set).await?.iter().map(|edges| usize::from(touches(edges))).collect())
    }

    fn by_edge(&self, edges: &[Vec<Edge>]) -> Result<Vec<usize>> {
        let wanted =
            self.edge_type.as_deref().ok_or_else(|| error!("an `edge` stratifier needs `edge_type`"))?;
        let types: Tally<_> = edges.iter().flatten().map(|edge| edge.edge_type.as_str()).collect();
        if !types.contains(&wanted) {
            return Err(unknown("edge type", wanted, types.iter().map(|(name, _)| *name)));
        }
        let stratum = |edges: &Vec<Edge>| match edges.iter().filter(|edge| edge.edge_type == wanted).count() {
            0 => 0,
            2..=5 if self.bucket == Some(EdgeBucket::Count) => 2,
            6.. if self.bucket == Some(EdgeBucket::Count) => 3,
            _ => 1,
        };
        Ok(edges.iter().map(stratum).collect())
    }

    /// Records that are not embedded make a stratum of their own.
    async fn by_cluster(&self, call: &mut Call<'_>, set: &Set) -> Result<Vec<usize>> {
        let mut input = call.analyses.input(&set.model, set.records.clone(), &serde_json::Map::new());
        call.vectors.load_into(&mut input, set.state.embed_fields.as_deref()).await?;
        if let Some(reason) = input.no_vectors {
            return Err(error!("a `cluster` stratifier needs embeddings, but {reason}"));
        }
        let (vectors, k) = (input.vectors, cluster_count(self.k.as_ref()));
        let mut strata = vec![0; set.records.len()];
        for (at, members) in blocking(move || Ok(themes(&vectors, k))).await?.iter().enumerate() {
            members.iter().for_each(|(row, _)| strata[*row] = at + 1);
        }
        Ok(strata)
    }
}
