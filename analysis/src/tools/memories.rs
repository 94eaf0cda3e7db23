//! Findings that are kept for later recall; `analysis_store` and `analysis_clear`.

use foldout_cache::Keep;
use serde::Deserialize;
use serde_json::json;

use super::arguments::at_most;
use super::shelves::{Part, Shelves, entry};
use super::{Call, digest};
use crate::domain::Edge;
use crate::error::{Result, error};
use crate::strategy::{Finding, Outcome};

const MAX_FINDINGS: usize = 25;

/// Which records a strategy ran over. A second run over the same ones replaces the first's memory.
#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    Whole,
    Page(usize),
    /// Those that these arguments picked.
    Part(&'a str),
}

impl Scope<'_> {
    fn key(self, model: &str, strategy: &str) -> String {
        match self {
            Self::Whole => format!("whole/{}/{strategy}", digest(model)),
            Self::Page(page) => format!("{}{strategy}/{page}", pages_of(model)),
            Self::Part(arguments) => format!("part/{}/{strategy}/{}", digest(model), digest(arguments)),
        }
    }
}

fn pages_of(model: &str) -> String {
    format!("page/{}/", digest(model))
}

/// Whether this is the key of a memory about a single page.
pub(super) fn is_of_a_page(key: &str) -> bool {
    key.starts_with("page/")
}

pub(super) async fn remember(
    shelves: Shelves<'_>,
    model: &str,
    scope: Scope<'_>,
    outcomes: &[Outcome],
) -> Result<()> {
    let memory =
        |outcome: &Outcome| Some(entry(&scope.key(model, &outcome.strategy), outcome.result.as_ref().ok()?));
    shelves.set(Part::Memories, outcomes.iter().filter_map(memory).collect(), Keep::Usual).await
}

/// Drops what is known of the pages of an earlier ingest, which may have been cut otherwise.
pub(super) async fn forget_pages(shelves: Shelves<'_>, model: &str) -> Result<()> {
    let (prefix, entries) = (pages_of(model), shelves.list(Part::Memories).await?);
    let keys: Vec<_> =
        entries.into_iter().map(|(key, _)| key).filter(|key| key.starts_with(&prefix)).collect();
    shelves.remove(Part::Memories, &keys).await
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct StoreArguments {
    findings: Vec<Finding>,
    persistent: bool,
}

pub(super) async fn store(call: &Call<'_>, arguments: StoreArguments) -> Result<String> {
    let StoreArguments { mut findings, persistent } = arguments;
    at_most("findings", findings.len(), MAX_FINDINGS)?;
    if findings.is_empty() || findings.iter().any(|found| found.finding.trim().is_empty()) {
        return Err(error!(
            "`findings` takes 1 to {MAX_FINDINGS} of {{finding, category, metadata}}, each with a text"
        ));
    }
    // A lasting finding has another id than its twin, so that storing that one cannot make it expire.
    let (prefix, keep) = if persistent { ("kept", Keep::Forever) } else { ("note", Keep::Usual) };
    let mut entries = Vec::new();
    for found in &mut findings {
        found.category.take_if(|category| category.trim().is_empty());
        entries.push(entry(&format!("{prefix}-{}", &digest(&json!(found).to_string())[..16]), found));
    }
    let reply = json!({"stored": entries.len(), "ids": entries.iter().map(|(id, _)| id).collect::<Vec<_>>()});
    call.shelves.announce().await?;
    call.shelves.set(Part::Memories, entries, keep).await?;
    Ok(reply.to_string())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClearArguments {}

pub(super) async fn clear(call: &Call<'_>, _: ClearArguments) -> Result<String> {
    let shelves = call.shelves;
    let (mut records, mut edges) = (0, 0);
    for model in shelves.models().await?.keys() {
        let links: Vec<(String, Vec<Edge>)> = shelves.values(Part::Edges(model)).await?;
        edges += links.iter().map(|(_, edges)| edges.len()).sum::<usize>();
        shelves.clear(Part::Edges(model)).await?;
        records += shelves.clear(Part::Records(model)).await?;
    }
    let memories = shelves.clear(Part::Memories).await?;
    shelves.clear(Part::Vectors).await?;
    // Last, so that a clear that is cut short can be done again.
    shelves.clear(Part::Models).await?;
    shelves.withdraw().await?;
    Ok(json!({"deleted": {"records": records, "edges": edges, "memories": memories}}).to_string())
}
