//! `analysis_ingest`: brings records into an analysis, and summarises them.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::{at_most, check_name, one_or_several};
use super::definition::{OPTIONS_DESCRIPTION, Tool, list_strategies};
use crate::call::{Call, Services};
use crate::domain::{Domain, Follow};
use crate::error::{Result, error};
use crate::ingest::sources::{Source, Wanted};
use crate::ingest::{HopOptions, Intake, IntakeOptions};
use crate::schema;

pub(super) const NAME: &str = "analysis_ingest";
const DESCRIPTION: &str = "Load a set of records once and get findings on it, in place of paging through it. \
                           Takes a folded result or a configured model.";
const STRATEGY_ARGUMENTS: [&str; 2] = ["summary_strategy", "summary_strategies"];

/// These two bound the number of upstream calls that one ingest makes.
const MAX_HOP_DEPTH: usize = 3;
const MAX_PARENT_IDS: usize = 25;
/// The model of records from a stored result, unless the agent names one.
const DEFAULT_MODEL: &str = "data";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Arguments {
    /// Handle of a folded result that holds an array of objects or a table
    result: Option<String>,
    /// Where in `result`; default its main table
    section: Option<String>,
    model: Option<String>,
    /// Arguments for the model's list tool. With `result`, conditions as in `where`
    filters: Map<String, Value>,
    /// From 1
    page: Option<usize>,
    /// Default 50
    per_page: Option<usize>,
    /// Follow the model's pages
    ingest_all: bool,
    /// Go on where the last ingest stopped
    resume: bool,
    /// Keep only these
    fields: Option<Vec<String>>,
    summary_strategy: Option<String>,
    /// Several, in place of one
    summary_strategies: Vec<String>,
    #[schemars(description = OPTIONS_DESCRIPTION)]
    options: Map<String, Value>,
    /// Default true
    embed_records: Option<bool>,
    /// The fields that carry a record's meaning
    embed_fields: Option<Vec<String>>,
    /// 0-3: levels of linked records to fetch
    hop_depth: usize,
    /// Edges from configured associations, or from any x_id field too
    hop_follow: Follow,
    /// Hop only to these
    hop_models: Option<Vec<String>>,
    /// Passed on to the model's tools
    #[schemars(with = "String")]
    user_id: Option<Value>,
    /// With child_resource
    parent_model: Option<String>,
    child_resource: Option<String>,
    /// At most 25; default all stored
    #[schemars(extend("items" = {"anyOf": [{"type": "string"}, {"type": "integer"}]}))]
    parent_ids: Option<Vec<Value>>,
}

pub(super) fn definition(services: &Services) -> Tool {
    let mut arguments = schema::derived::<Arguments>();
    list_strategies(&mut arguments, STRATEGY_ARGUMENTS, &services.strategies);
    arguments["properties"]["model"]["description"] = describe_models(&services.domain).into();
    arguments["properties"]["child_resource"]["description"] = describe_children(&services.domain).into();
    Tool::new(NAME, DESCRIPTION, &arguments)
}

fn describe_models(domain: &Domain) -> String {
    let listable = domain.models.iter().filter(|(_, model)| model.list.is_some());
    let names: Vec<_> = listable.map(|(name, _)| name.as_str()).collect();
    if names.is_empty() {
        "A name for the records of `result`".to_owned()
    } else {
        format!("To fetch: {}. With `result`, a name for its records", names.join(", "))
    }
}

fn describe_children(domain: &Domain) -> String {
    let mut description = "Records to fetch under each parent".to_owned();
    for (name, model) in &domain.models {
        for child in model.children.keys() {
            description += &format!("; {child} (of {name})");
        }
    }
    description
}

impl Arguments {
    /// Where the records come from, and their model.
    fn source(&self) -> Result<(Source, String)> {
        let model = self.model.clone();
        match (self.result.clone(), self.parent_model.clone(), self.child_resource.clone()) {
            (Some(handle), None, None) => {
                let model = model.unwrap_or_else(|| DEFAULT_MODEL.to_owned());
                Ok((Source::Stored { handle, section: self.section.clone() }, model))
            }
            (Some(_), ..) => Err(error!("give `result`, or `parent_model` and `child_resource`, not both")),
            (None, ..) if self.section.is_some() => Err(error!("`section` needs `result`")),
            (None, Some(parent), Some(resource)) => {
                let model = model.unwrap_or_else(|| resource.clone());
                Ok((Source::Nested { parent, resource, ids: self.parent_ids.clone() }, model))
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

pub(super) async fn run(call: &mut Call<'_>, arguments: Arguments) -> Result<String> {
    let names =
        one_or_several(STRATEGY_ARGUMENTS, &arguments.summary_strategy, &arguments.summary_strategies)?;
    let strategies = call.services.strategies.choose(names)?;
    at_most("hop_depth", arguments.hop_depth, MAX_HOP_DEPTH)?;
    at_most("parent_ids", arguments.parent_ids.as_ref().map_or(0, Vec::len), MAX_PARENT_IDS)?;
    let (source, model) = arguments.source()?;
    check_name("model", &model)?;

    let options = IntakeOptions {
        fields: arguments.fields,
        strategies,
        strategy_options: arguments.options,
        may_embed: arguments.embed_records.unwrap_or(true),
        embed_fields: arguments.embed_fields,
        hops: HopOptions {
            follow: arguments.hop_follow,
            depth: arguments.hop_depth,
            models: arguments.hop_models,
            user_id: arguments.user_id.clone(),
        },
    };
    let wanted = Wanted {
        filters: arguments.filters,
        user_id: arguments.user_id,
        page: arguments.page,
        per_page: arguments.per_page,
        all_pages: arguments.ingest_all,
        resume: arguments.resume,
    };
    let mut intake = Intake::start(call, &model, &options).await?;
    source.read(call, &mut intake, &wanted).await?;
    intake.finish(call).await
}
