//! `analysis_summarize`: strategies over stored records.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::one_or_several;
use super::definition::{MODEL_DESCRIPTION, OPTIONS_DESCRIPTION, Tool, WHERE_DESCRIPTION, list_strategies};
use crate::call::{Call, Services};
use crate::error::{Error, Result};
use crate::query::Selection;
use crate::report::Report;
use crate::schema;
use crate::storage::memories::{self, Scope};
use crate::strategy::{NoFinding, Outcome, Requirement};
use crate::wording::{count, short, thousands};

pub(super) const NAME: &str = "analysis_summarize";
const DESCRIPTION: &str = "Run more strategies over ingested records, with no new fetch.";
const STRATEGY_ARGUMENTS: [&str; 2] = ["strategy", "strategies"];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Arguments {
    #[schemars(description = MODEL_DESCRIPTION)]
    model: Option<String>,
    strategy: Option<String>,
    /// Several, in place of one
    strategies: Vec<String>,
    #[schemars(description = WHERE_DESCRIPTION)]
    r#where: Map<String, Value>,
    /// Only the first so many; default all
    max_records: Option<usize>,
    #[schemars(description = OPTIONS_DESCRIPTION)]
    options: Map<String, Value>,
}

pub(super) fn definition(services: &Services) -> Tool {
    let mut arguments = schema::derived::<Arguments>();
    list_strategies(&mut arguments, STRATEGY_ARGUMENTS, &services.strategies);
    Tool::new(NAME, DESCRIPTION, &arguments)
}

pub(super) async fn run(call: &mut Call<'_>, arguments: Arguments) -> Result<String> {
    let Arguments { model, strategy, strategies, r#where, max_records, options } = arguments;
    let chosen =
        call.services.strategies.choose(one_or_several(STRATEGY_ARGUMENTS, &strategy, &strategies)?)?;
    let selection = Selection { model: model.as_deref(), conditions: Some(&r#where) };
    let (set, mut rows) = selection.load(call).await?;
    let stored = set.keys.len();
    let matched = rows.len();
    rows.truncate(max_records.unwrap_or(usize::MAX));
    let set = set.only(&rows).await?;

    let mut picked = Map::new();
    let mut opening = count(matched, &format!("`{}` record", short(&set.model)));
    if !r#where.is_empty() {
        opening += &format!(" of {} that match `where`", thousands(stored));
        picked.insert("where".into(), r#where.into());
    }
    if rows.len() < matched {
        opening = format!("the first {} of {opening}", thousands(rows.len()));
        picked.insert("max_records".into(), rows.len().into());
    }

    let mut input = call.input_of_set(&set, &chosen, &options).await?;
    if chosen.require(Requirement::Embeddings) {
        call.vectors.load_into(&mut input, set.state.embed_fields.as_deref()).await?;
    }
    let mut outcomes = call.run_strategies(&chosen, input).await;
    for found in outcomes.iter_mut().filter_map(|outcome| outcome.result.as_mut().ok()) {
        found.metadata.insert("source".into(), "analysis_summarize".into());
        found.metadata.extend(picked.clone());
    }
    let subset = json!(picked).to_string();
    let scope = if picked.is_empty() { Scope::Whole } else { Scope::Subset(&subset) };
    memories::save(call.shelves, &set.model, scope, &outcomes).await?;

    let mut report = Report::default();
    report.outcomes(&outcomes);
    let reply = report.finish(call, format!("Summarised {opening}. Each finding is stored.")).await;
    if outcomes.iter().all(has_failed) { Err(Error(reply)) } else { Ok(reply) }
}

fn has_failed(outcome: &Outcome) -> bool {
    matches!(outcome.result, Err(NoFinding::Failed(_)))
}
