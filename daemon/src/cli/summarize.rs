//! `foldout summarize`.

use std::sync::Arc;

use anyhow::Context;
use foldout_analysis::narrative::Request;
use serde_json::{Map, json};

use super::output::print;
use crate::app::{App, LOCAL_OWNER};
use crate::tools::summarize::{caller, narrator};

#[derive(clap::Args)]
pub struct Args {
    /// The context to tell of, as 32 hex digits [default: the environment's]
    #[arg(long, value_name = "ID")]
    context_id: Option<String>,
    /// Tell of the session that made the latest recorded call
    #[arg(long, conflicts_with = "context_id")]
    last: bool,
    /// Records to tell of, as sha256:…
    #[arg(long, alias = "record-hash", value_name = "HASH", num_args = 1.., value_delimiter = ',')]
    record_hashes: Vec<String>,
    /// The question to answer [default: what was done, and why]
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
    /// How many records to keep, the oldest first, 1 to 200 [default: 50]
    #[arg(long, value_name = "N")]
    max_records: Option<usize>,
    /// The LLM to ask for, in place of the configured one
    #[arg(long)]
    model: Option<String>,
}

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    let narrator = narrator(&app);
    let context_id = if args.last {
        let latest = narrator.latest_context(LOCAL_OWNER).await;
        Some(latest.context("no call is recorded; calls are recorded while the `narrative` toolset is on")?)
    } else {
        args.context_id
    };
    let request = Request::parse(&Map::from_iter([
        ("context_id".into(), json!(context_id)),
        ("record_hashes".into(), json!(args.record_hashes)),
        ("focus".into(), json!(args.focus)),
        ("max_records".into(), json!(args.max_records)),
        ("model".into(), json!(args.model)),
    ]))?;
    let narrative = narrator.summarize(caller(LOCAL_OWNER, None), &request).await;
    Ok(print(&serde_json::to_string_pretty(&narrative)?)?)
}
