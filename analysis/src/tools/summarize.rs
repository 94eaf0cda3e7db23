//! `analysis_summarize`: strategies over stored records.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Call;
use super::arguments::one_or_several;
use super::memories::{Scope, remember};
use super::report::Report;
use super::shelves::Set;
use crate::error::{Error, Result};
use crate::filter::Filter;
use crate::strategy::{Chosen, Input, NoFinding, Outcome, Requirement};
use crate::words::{count, short, thousands};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Arguments {
    model: Option<String>,
    strategy: Option<String>,
    strategies: Vec<String>,
    r#where: Map<String, Value>,
    max_records: Option<usize>,
    options: Map<String, Value>,
}

pub(super) async fn run(call: &mut Call<'_>, arguments: Arguments) -> Result<String> {
    let Arguments { model, strategy, strategies, r#where, max_records, options } = arguments;
    let chosen = call.analyses.strategies.choose(&one_or_several(
        ["strategy", "strategies"],
        strategy,
        strategies,
    )?)?;
    let filter = Filter::parse(&r#where)?;
    let set = call.open(model.as_deref()).await?;
    let stored = set.keys.len();
    let mut rows = filter.rows(&set.records)?;
    let matched = rows.len();
    rows.truncate(max_records.unwrap_or(usize::MAX));
    let set = set.only(&rows);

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

    let mut input = input_for(call, &set, &chosen, &options).await?;
    if chosen.require(Requirement::Embeddings) {
        call.vectors.load_into(&mut input, set.state.embed_fields.as_deref()).await?;
    }
    let mut outcomes = chosen.run(input).await;
    for found in outcomes.iter_mut().filter_map(|outcome| outcome.result.as_mut().ok()) {
        found.metadata.insert("source".into(), "analysis_summarize".into());
        found.metadata.extend(picked.clone());
    }
    let part = json!(picked).to_string();
    let scope = if picked.is_empty() { Scope::Whole } else { Scope::Part(&part) };
    remember(call.shelves, &set.model, scope, &outcomes).await?;

    let mut report = Report::default();
    report.outcomes(&outcomes);
    let reply = report.finish(call, format!("Summarised {opening}. Each finding is stored.")).await;
    let failed = |outcome: &Outcome| matches!(outcome.result, Err(NoFinding::Failed(_)));
    if outcomes.iter().all(failed) { Err(Error(reply)) } else { Ok(reply) }
}

/// A stored set as page 1 of 1, with its edges if they are required.
pub(super) async fn input_for(
    call: &Call<'_>,
    set: &Set,
    chosen: &Chosen,
    options: &Map<String, Value>,
) -> Result<Input> {
    let mut input = call.analyses.input(&set.model, set.records.clone(), options);
    input.analysis_id = call.shelves.id.to_owned();
    if chosen.require(Requirement::Edges) {
        input.edges = call.shelves.edges(set).await?;
    }
    Ok(input)
}
