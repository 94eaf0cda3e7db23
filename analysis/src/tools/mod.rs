//! The five analysis tools, one file each. A tool's `Arguments` gives both its schema and its parser, and
//! the comments on its fields are what agents read.

mod arguments;
mod clear;
mod definition;
mod ingest;
mod query;
mod store;
mod summarize;

pub(crate) use arguments::split as split_arguments;
pub use definition::Tool;
use serde_json::{Map, Value};

use crate::call::{Call, Services};
use crate::error::{Result, unknown};

pub(crate) fn definitions(services: &Services) -> Vec<Tool> {
    vec![
        ingest::definition(services),
        summarize::definition(services),
        query::definition(),
        store::definition(),
        clear::definition(),
    ]
}

/// Runs the tool called `name`. `given` is its arguments without `analysis_id`.
pub(crate) async fn run(name: &str, call: &mut Call<'_>, given: Map<String, Value>) -> Result<String> {
    match name {
        ingest::NAME => ingest::run(call, arguments::parse(given)?).await,
        summarize::NAME => summarize::run(call, arguments::parse(given)?).await,
        query::NAME => query::run(call, arguments::parse(given)?).await,
        store::NAME => store::run(call, arguments::parse(given)?).await,
        clear::NAME => clear::run(call, arguments::parse(given)?).await,
        _ => Err(unknown("tool", name, definitions(call.services).iter().map(|tool| tool.name))),
    }
}
