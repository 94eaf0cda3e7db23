//! `analysis_ingest`: brings records into an analysis, a page at a time.

mod hops;
mod intake;
mod pager;
mod sources;
mod upstream;

use intake::Intake;
pub(super) use pager::Bookmark;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Call;
use super::arguments::{at_most, check_name, one_or_several};
use crate::domain::Follow;
use crate::error::{Result, error};

const MAX_HOP_DEPTH: usize = 3;
const MAX_PARENT_IDS: usize = 25;
/// The model of records from a stored result, unless the agent names one.
const DEFAULT_MODEL: &str = "data";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Arguments {
    result: Option<String>,
    section: Option<String>,
    model: Option<String>,
    filters: Map<String, Value>,
    page: Option<usize>,
    per_page: Option<usize>,
    fields: Option<Vec<String>>,
    ingest_all: bool,
    resume: bool,
    summary_strategy: Option<String>,
    summary_strategies: Vec<String>,
    options: Map<String, Value>,
    embed_records: Option<bool>,
    embed_fields: Option<Vec<String>>,
    hop_depth: usize,
    hop_follow: Follow,
    hop_models: Option<Vec<String>>,
    user_id: Option<Value>,
    parent_model: Option<String>,
    child_resource: Option<String>,
    parent_ids: Option<Vec<Value>>,
}

enum Source<'a> {
    Stored { handle: &'a str },
    Listed,
    Nested { parent: &'a str, resource: &'a str },
}

impl Arguments {
    /// Where the records come from, and their model.
    fn source(&self) -> Result<(Source<'_>, &str)> {
        let model = self.model.as_deref();
        match (self.result.as_deref(), self.parent_model.as_deref(), self.child_resource.as_deref()) {
            (Some(handle), None, None) => Ok((Source::Stored { handle }, model.unwrap_or(DEFAULT_MODEL))),
            (Some(_), ..) => Err(error!("give `result`, or `parent_model` and `child_resource`, not both")),
            (None, ..) if self.section.is_some() => Err(error!("`section` needs `result`")),
            (None, Some(parent), Some(resource)) => {
                Ok((Source::Nested { parent, resource }, model.unwrap_or(resource)))
            }
            (None, None, None) if self.parent_ids.is_none() => {
                model.map(|model| (Source::Listed, model)).ok_or_else(|| {
                    error!("give `result`, the handle of a folded result, or `model`, one of `domain.models`")
                })
            }
            (None, ..) => Err(error!("nested records need both `parent_model` and `child_resource`")),
        }
    }
}

pub(super) async fn run(call: &mut Call<'_>, mut arguments: Arguments) -> Result<String> {
    let (one, several) =
        (arguments.summary_strategy.take(), std::mem::take(&mut arguments.summary_strategies));
    let names = one_or_several(["summary_strategy", "summary_strategies"], one, several)?;
    let chosen = call.analyses.strategies.choose(&names)?;
    at_most("hop_depth", arguments.hop_depth, MAX_HOP_DEPTH)?;
    at_most("parent_ids", arguments.parent_ids.as_ref().map_or(0, Vec::len), MAX_PARENT_IDS)?;
    let (source, model) = arguments.source()?;
    check_name("model", model)?;

    let mut intake = Intake::start(call, &arguments, model, chosen).await?;
    match source {
        Source::Stored { handle } => sources::stored(call, &mut intake, handle).await?,
        Source::Listed => sources::listed(call, &mut intake).await?,
        Source::Nested { parent, resource } => sources::nested(call, &mut intake, parent, resource).await?,
    }
    intake.finish(call).await
}
