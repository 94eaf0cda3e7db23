//! The mode `sample`: a few records, spread over groups, the same ones for the same seed.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::listing::listing;
use super::proximity::Proximity;
use super::selection::Selection;
use crate::blocking::blocking;
use crate::call::Call;
use crate::domain::Edge;
use crate::error::{Result, error, unknown};
use crate::records::{OrderedMap, Tally};
use crate::storage::{RecordSet, digest};
use crate::strategy::{cluster_count, themes};

const DEFAULT_SIZE: usize = 5;
const MAX_SIZE: usize = 50;
/// The fewest edges of a record in each stratum after the first, by `bucket`.
const PRESENT_STRATA: &[usize] = &[1];
const COUNT_STRATA: &[usize] = &[1, 2, 6];

/// How to draw a sample.
pub(crate) struct Design<'a> {
    pub size: Option<usize>,
    pub seed: u64,
    pub stratify_by: Option<&'a str>,
    pub proximity: Option<&'a Proximity>,
    pub stratifiers: &'a [Stratifier],
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stratifier {
    /// What to spread the sample over
    kind: StratifierKind,
    concept: Option<String>,
    edge_type: Option<String>,
    bucket: Option<EdgeBucket>,
    /// Clusters, 2-20
    #[schemars(with = "Option<usize>")]
    k: Option<Value>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum StratifierKind {
    Concept,
    Edge,
    Cluster,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum EdgeBucket {
    Present,
    Count,
}

pub(crate) async fn run(call: &mut Call<'_>, selection: Selection<'_>, design: Design<'_>) -> Result<String> {
    let (set, rows) = selection.load(call).await?;
    let places = match design.proximity {
        Some(proximity) => proximity.near(&set.records, &rows)?,
        None => rows.iter().map(|&row| (row, 0)).collect(),
    };
    let field = design.stratify_by.map(|name| set.records.named_field(name)).transpose()?;
    let mut strata = Vec::new();
    for stratifier in design.stratifiers {
        strata.push(stratifier.strata(call, &set).await?);
    }

    let mut groups = OrderedMap::<_, Vec<_>>::default();
    for &(row, bucket) in &places {
        let value = field.and_then(|field| field.at(row).next()).map(|cell| cell.label());
        let strata: Vec<_> = strata.iter().map(|of_row| of_row[row]).collect();
        let random_key = digest(&format!("{} {}", design.seed, set.keys[row]));
        groups.entry((bucket, value, strata)).or_default().push((random_key, row));
    }
    let size = design.size.unwrap_or(DEFAULT_SIZE).min(MAX_SIZE);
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
        "seed": design.seed,
        "shown": drawn.len(),
    });
    Ok(listing(call, head, "records", drawn.iter().map(|(_, (_, row))| set.records.json(*row))))
}

impl Stratifier {
    /// The number of each record's stratum.
    async fn strata(&self, call: &mut Call<'_>, set: &RecordSet) -> Result<Vec<usize>> {
        match self.kind {
            StratifierKind::Concept => self.by_concept(call, set).await,
            StratifierKind::Edge => self.by_edge(&set.edges(call.shelves).await?),
            StratifierKind::Cluster => self.by_cluster(call, set).await,
        }
    }

    async fn by_concept(&self, call: &Call<'_>, set: &RecordSet) -> Result<Vec<usize>> {
        let name = self
            .concept
            .as_ref()
            .ok_or_else(|| error!("a `concept` stratifier needs `concept`, its name"))?;
        let concepts = &call.services.domain.concepts;
        let concept = concepts.iter().find(|concept| concept.name == *name);
        let concept =
            concept.ok_or_else(|| unknown("concept", name, concepts.iter().map(|concept| &*concept.name)))?;
        let targets = concept.targets(&set.model);
        let edges = set.edges(call.shelves).await?;
        let touches = edges.iter().map(|edges| edges.iter().any(|edge| targets.contains(&&*edge.dst_model)));
        Ok(touches.map(usize::from).collect())
    }

    fn by_edge(&self, edges: &[Vec<Edge>]) -> Result<Vec<usize>> {
        let wanted =
            self.edge_type.as_deref().ok_or_else(|| error!("an `edge` stratifier needs `edge_type`"))?;
        let types: Tally<_> = edges.iter().flatten().map(|edge| edge.edge_type.as_str()).collect();
        if !types.contains(&wanted) {
            return Err(unknown("edge type", wanted, types.iter().map(|(name, _)| *name)));
        }
        let bounds = if self.bucket == Some(EdgeBucket::Count) { COUNT_STRATA } else { PRESENT_STRATA };
        let counts = edges.iter().map(|edges| edges.iter().filter(|edge| edge.edge_type == wanted).count());
        Ok(counts.map(|count| bounds.partition_point(|&fewest| fewest <= count)).collect())
    }

    /// Records that are not embedded make a stratum of their own.
    async fn by_cluster(&self, call: &mut Call<'_>, set: &RecordSet) -> Result<Vec<usize>> {
        let mut input = call.input(&set.model, set.records.clone(), &Map::new());
        call.vectors.load_into(&mut input, set.state.embed_fields.as_deref()).await?;
        if let Some(reason) = input.no_vectors {
            return Err(error!("a `cluster` stratifier needs embeddings, but {reason}"));
        }
        let vectors = input.vectors;
        let k = cluster_count(self.k.as_ref());
        let clusters = blocking(move |cancellation| Ok(themes(&vectors, k, cancellation))).await?;
        let mut strata = vec![0; set.records.len()];
        for (at, members) in clusters.iter().enumerate() {
            for (row, _) in members {
                strata[*row] = at + 1;
            }
        }
        Ok(strata)
    }
}
