//! `analysis_query`: questions about what an analysis holds.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::at_most;
use super::definition::{MODEL_DESCRIPTION, Tool, WHERE_DESCRIPTION};
use crate::call::Call;
use crate::error::{Result, error};
use crate::query::sample::{self, Stratifier};
use crate::query::{Proximity, Selection, Window, aggregate, describe, matching, recall};
use crate::schema;

pub(super) const NAME: &str = "analysis_query";
const DESCRIPTION: &str = "Ask about ingested records and stored findings.";
const MODE_DESCRIPTION: &str = "describe: models, fields and types. semantic: recall by query or category. \
                                aggregate: counts by group_by. filter: records that match where. sample: a few records";

/// Each one multiplies the number of groups, and a sample is small.
const MAX_STRATIFIERS: usize = 3;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["mode"]))]
pub(super) struct Arguments {
    #[schemars(description = MODE_DESCRIPTION)]
    mode: Option<Mode>,
    #[schemars(description = MODEL_DESCRIPTION)]
    model: Option<String>,
    #[schemars(description = WHERE_DESCRIPTION)]
    r#where: Option<Map<String, Value>>,
    /// What to recall, in words
    query: Option<String>,
    /// Such as page_summary:anomaly
    category: Option<String>,
    /// What `query` searches; default findings
    within: Within,
    /// Default 50
    top_k: Option<usize>,
    /// A field
    group_by: Option<String>,
    /// Records or groups, at most 200
    limit: Option<usize>,
    /// Records or groups to skip
    offset: usize,
    /// Default 5, at most 50
    sample_size: Option<usize>,
    /// Same as model
    sample_model: Option<String>,
    /// Another seed gives another sample
    seed: u64,
    /// Spread the sample over this field's values
    stratify_by: Option<String>,
    /// Sample within origin ± window
    proximity: Option<Proximity>,
    #[schemars(length(max = MAX_STRATIFIERS))]
    stratifiers: Vec<Stratifier>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Describe,
    Semantic,
    Aggregate,
    Filter,
    Sample,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Within {
    #[default]
    Findings,
    Records,
}

pub(super) fn definition() -> Tool {
    Tool { read_only: true, ..Tool::new(NAME, DESCRIPTION, &schema::derived::<Arguments>()) }
}

impl Arguments {
    fn selection(&self) -> Selection<'_> {
        Selection {
            model: self.model.as_deref().or(self.sample_model.as_deref()),
            conditions: self.r#where.as_ref(),
        }
    }

    fn window(&self) -> Window {
        Window { offset: self.offset, limit: self.limit }
    }

    fn sample_design(&self) -> Result<sample::Design<'_>> {
        at_most("stratifiers", self.stratifiers.len(), MAX_STRATIFIERS)?;
        Ok(sample::Design {
            size: self.sample_size,
            seed: self.seed,
            stratify_by: self.stratify_by.as_deref(),
            proximity: self.proximity.as_ref(),
            stratifiers: &self.stratifiers,
        })
    }
}

pub(super) async fn run(call: &mut Call<'_>, arguments: Arguments) -> Result<String> {
    let selection = arguments.selection();
    match arguments.mode {
        Some(Mode::Describe) => describe::run(call, arguments.model.as_deref()).await,
        Some(Mode::Semantic) => semantic(call, &arguments).await,
        Some(Mode::Aggregate) => match &arguments.group_by {
            Some(field) => aggregate::run(call, selection, field, arguments.window()).await,
            None => Err(error!("the mode `aggregate` needs `group_by`, a field")),
        },
        Some(Mode::Filter) if selection.conditions.is_none() => {
            Err(error!(r#"the mode `filter` needs `where`, such as {{"hours": {{"$gt": 8}}}}"#))
        }
        Some(Mode::Filter) => matching::run(call, selection, arguments.window()).await,
        Some(Mode::Sample) => sample::run(call, selection, arguments.sample_design()?).await,
        None => Err(error!("`mode` is required: describe, semantic, aggregate, filter or sample")),
    }
}

async fn semantic(call: &mut Call<'_>, arguments: &Arguments) -> Result<String> {
    let top_k = arguments.top_k;
    match (arguments.within, arguments.query.as_deref(), arguments.category.as_deref()) {
        (Within::Records, Some(query), _) => recall::records(call, arguments.selection(), query, top_k).await,
        (Within::Records, None, _) => Err(error!("a search within records needs `query`")),
        (Within::Findings, None, None) => {
            Err(error!("the mode `semantic` needs `query`, `category` or both"))
        }
        (Within::Findings, query, category) => {
            let model = arguments.model.as_deref();
            recall::findings(call, recall::Wanted { query, category, model, top_k }).await
        }
    }
}
