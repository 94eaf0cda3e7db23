//! `analysis_store`: keeps the agent's own findings.

use foldout_cache::Keep;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::at_most;
use super::definition::Tool;
use crate::call::Call;
use crate::error::{Result, error};
use crate::schema;
use crate::storage::{Collection, digest, entry};
use crate::strategy::Finding;

pub(super) const NAME: &str = "analysis_store";
const DESCRIPTION: &str = "Keep your own findings, to recall later with analysis_query.";

const MAX_FINDINGS: usize = 25;
/// The hexadecimal digits of a finding's id, which the reply shows.
const ID_DIGITS: usize = 16;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["findings"]))]
pub(super) struct Arguments {
    #[schemars(length(min = 1, max = MAX_FINDINGS))]
    findings: Vec<NewFinding>,
    /// Never expire
    persistent: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewFinding {
    /// A few sentences
    finding: String,
    category: Option<String>,
    metadata: Option<Map<String, Value>>,
}

pub(super) fn definition() -> Tool {
    Tool::new(NAME, DESCRIPTION, &schema::derived::<Arguments>())
}

pub(super) async fn run(call: &Call<'_>, arguments: Arguments) -> Result<String> {
    let Arguments { findings, persistent } = arguments;
    at_most("findings", findings.len(), MAX_FINDINGS)?;
    if findings.is_empty() || findings.iter().any(|found| found.finding.trim().is_empty()) {
        return Err(error!(
            "`findings` takes 1 to {MAX_FINDINGS} of {{finding, category, metadata}}, each with a text"
        ));
    }
    // The ids differ, so that storing the same finding without `persistent` cannot make it expire.
    let prefix = if persistent { "kept" } else { "note" };
    let mut entries = Vec::new();
    for new in findings {
        let found = Finding {
            finding: new.finding,
            metadata: new.metadata.unwrap_or_default(),
            category: new.category.filter(|category| !category.trim().is_empty()),
        };
        let hash = digest(&json!(found).to_string());
        entries.push(entry(&format!("{prefix}-{}", &hash[..ID_DIGITS]), &found));
    }
    let ids: Vec<_> = entries.iter().map(|(id, _)| id).collect();
    let reply = json!({"stored": entries.len(), "ids": ids});
    let keep = if persistent { Keep::Forever } else { Keep::Usual };
    call.shelves.register().await?;
    call.shelves.set(Collection::Memories, entries, keep).await?;
    Ok(reply.to_string())
}
