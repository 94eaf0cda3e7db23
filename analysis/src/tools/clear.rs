//! `analysis_clear`: deletes an analysis.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::definition::Tool;
use crate::call::Call;
use crate::domain::Edge;
use crate::error::Result;
use crate::schema;
use crate::storage::{Collection, models};

pub(super) const NAME: &str = "analysis_clear";
const DESCRIPTION: &str = "Delete an analysis: its records, edges and findings.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {}

pub(super) fn definition() -> Tool {
    Tool { destructive: true, ..Tool::new(NAME, DESCRIPTION, &schema::derived::<Arguments>()) }
}

pub(super) async fn run(call: &Call<'_>, _: Arguments) -> Result<String> {
    let shelves = call.shelves;
    let memories = shelves.clear(Collection::Memories).await?;
    shelves.clear(Collection::Vectors).await?;
    let mut records = 0;
    let mut edges = 0;
    for model in models::load(shelves).await?.keys() {
        let links: Vec<(String, Vec<Edge>)> = shelves.values(Collection::Edges(model)).await?;
        edges += links.iter().map(|(_, edges)| edges.len()).sum::<usize>();
        shelves.clear(Collection::Edges(model)).await?;
        records += shelves.clear(Collection::Records(model)).await?;
        shelves.remove(Collection::Untrusted, std::slice::from_ref(model)).await?;
        // Last, and by name, so that a clear that is cut short or misses a model can be done again.
        models::remove(shelves, model).await?;
    }
    let mut reply = json!({"deleted": {"records": records, "edges": edges, "memories": memories}});
    match shelves.outage() {
        Some(cause) => {
            reply["notes"] = json!([format!("Stored records may remain ({cause}). Call again later.")])
        }
        None => shelves.unregister().await?,
    }
    Ok(reply.to_string())
}
