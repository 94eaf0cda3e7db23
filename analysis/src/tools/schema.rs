//! What agents are told about the tools. Every word here costs them tokens in each session.

use serde_json::{Value, json};

use super::Analyses;

pub(super) const INGEST: &str = "analysis_ingest";
pub(super) const SUMMARIZE: &str = "analysis_summarize";
pub(super) const QUERY: &str = "analysis_query";
pub(super) const STORE: &str = "analysis_store";
pub(super) const CLEAR: &str = "analysis_clear";

/// A tool as it is offered to an agent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tool {
    /// What it is called by.
    pub name: &'static str,
    /// What it is for.
    pub description: &'static str,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
    /// It changes no analysis.
    pub read_only: bool,
    /// It deletes an analysis. No tool changes upstream data.
    pub destructive: bool,
}

pub(super) fn tools(analyses: &Analyses) -> Vec<Tool> {
    vec![
        tool(
            INGEST,
            "Load a set of records once and get findings on it, in place of paging through it. \
             Takes a folded result or a configured model.",
            ingest(analyses),
            &[],
        ),
        tool(
            SUMMARIZE,
            "Run more strategies over ingested records, with no new fetch.",
            summarize(analyses),
            &[],
        ),
        Tool {
            read_only: true,
            ..tool(QUERY, "Ask about ingested records and stored findings.", query(), &["mode"])
        },
        tool(STORE, "Keep your own findings, to recall later with analysis_query.", store(), &["findings"]),
        Tool {
            destructive: true,
            ..tool(CLEAR, "Delete an analysis: its records, edges and findings.", json!({}), &[])
        },
    ]
}

fn tool(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> Tool {
    let mut all = serde_json::Map::from_iter([(
        "analysis_id".to_owned(),
        text("A name of your choice for the analysis"),
    )]);
    all.extend(properties.as_object().cloned().unwrap_or_default());
    let required = [&["analysis_id"], required].concat();
    let parameters = json!({"type": "object", "properties": all, "required": required});
    Tool { name, description, parameters, read_only: false, destructive: false }
}

fn typed(kind: &str, description: &str) -> Value {
    json!({"type": kind, "description": description})
}

fn text(description: &str) -> Value {
    typed("string", description)
}

fn integer(description: &str) -> Value {
    typed("integer", description)
}

fn texts(description: &str) -> Value {
    json!({"type": "array", "items": {"type": "string"}, "description": description})
}

fn one_of(values: &[&str], description: &str) -> Value {
    json!({"type": "string", "enum": values, "description": description})
}

fn conditions() -> Value {
    typed(
        "object",
        "All must hold: {\"status\":\"open\",\"user.age\":{\"$gte\":18}}. Operators: $gt $gte $lt $lte $ne $in",
    )
}

fn options() -> Value {
    typed("object", "Settings for the strategies, such as {\"k\":8}")
}

/// The schemas of one strategy's name, and of several.
fn strategies(analyses: &Analyses) -> (Value, Value) {
    let all = || analyses.strategies.iter();
    let names: Vec<_> = all().map(|strategy| strategy.name()).collect();
    let lines: Vec<_> =
        all().map(|strategy| format!("{}: {}", strategy.name(), strategy.description())).collect();
    let several = json!({"type": "array", "items": {"type": "string", "enum": names}, "description": "Several, in place of one"});
    (one_of(&names, &format!("Default distribution.\n{}", lines.join("\n"))), several)
}

fn ingest(analyses: &Analyses) -> Value {
    let models = &analyses.domain.models;
    let listable: Vec<_> =
        models.iter().filter(|(_, model)| model.list.is_some()).map(|(name, _)| &**name).collect();
    let model = match listable.as_slice() {
        [] => "A name for the records of `result`".to_owned(),
        names => format!("To fetch: {}. With `result`, a name for its records", names.join(", ")),
    };
    let children = models
        .iter()
        .flat_map(|(name, model)| model.children.keys().map(move |child| format!("{child} (of {name})")));
    let children: Vec<_> =
        ["Records to fetch under each parent".to_owned()].into_iter().chain(children).collect();
    let (one, several) = strategies(analyses);
    json!({
        "result": text("Handle of a folded result that holds an array of objects or a table"),
        "section": text("Where in `result`; default its main table"),
        "model": text(&model),
        "filters": typed("object", "Arguments for the model's list tool. With `result`, conditions as in `where`"),
        "page": integer("From 1"),
        "per_page": integer("Default 50"),
        "ingest_all": typed("boolean", "Follow the model's pages"),
        "resume": typed("boolean", "Go on where the last ingest stopped"),
        "fields": texts("Keep only these"),
        "summary_strategy": one,
        "summary_strategies": several,
        "options": options(),
        "embed_records": typed("boolean", "Default true"),
        "embed_fields": texts("The fields that carry a record's meaning"),
        "hop_depth": integer("0-3: levels of linked records to fetch"),
        "hop_follow": one_of(&["declared", "declared+fk", "none"], "Edges from configured associations, or from any x_id field too"),
        "hop_models": texts("Hop only to these"),
        "user_id": text("Passed on to the model's tools"),
        "parent_model": text("With child_resource"),
        "child_resource": text(&children.join("; ")),
        "parent_ids": json!({"type": "array", "items": {"anyOf": [{"type": "string"}, {"type": "integer"}]}, "description": "At most 25; default all stored"}),
    })
}

fn summarize(analyses: &Analyses) -> Value {
    let (one, several) = strategies(analyses);
    json!({
        "model": text("Needed if several were ingested"),
        "strategy": one,
        "strategies": several,
        "where": conditions(),
        "max_records": integer("Only the first so many; default all"),
        "options": options(),
    })
}

fn query() -> Value {
    let modes = "describe: models, fields and types. semantic: recall by query or category. \
                 aggregate: counts by group_by. filter: records that match where. sample: a few records";
    json!({
        "mode": one_of(&["describe", "semantic", "aggregate", "filter", "sample"], modes),
        "model": text("Needed if several were ingested"),
        "where": conditions(),
        "query": text("What to recall, in words"),
        "category": text("Such as page_summary:anomaly"),
        "within": one_of(&["findings", "records"], "What `query` searches; default findings"),
        "top_k": integer("Default 50"),
        "group_by": text("A field"),
        "limit": integer("Records or groups, at most 200"),
        "offset": integer("Records or groups to skip"),
        "sample_size": integer("Default 5, at most 50"),
        "sample_model": text("Same as model"),
        "seed": integer("Another seed gives another sample"),
        "stratify_by": text("Spread the sample over this field's values"),
        "proximity": {
            "type": "object",
            "description": "Sample within origin ± window",
            "properties": {
                "field": text("A date field"),
                "origin": text("A date"),
                "window": text("Such as \"7 days\""),
                "bucket": text("Spread over periods of this length"),
            },
            "required": ["field", "origin", "window"],
        },
        "stratifiers": {"type": "array", "maxItems": 3, "items": stratifier()},
    })
}

fn stratifier() -> Value {
    json!({
        "type": "object",
        "properties": {
            "kind": one_of(&["concept", "edge", "cluster"], "What to spread the sample over"),
            "concept": {"type": "string"},
            "edge_type": {"type": "string"},
            "bucket": {"type": "string", "enum": ["present", "count"]},
            "k": integer("Clusters, 2-20"),
        },
        "required": ["kind"],
    })
}

fn store() -> Value {
    let finding = json!({
        "type": "object",
        "properties": {"finding": text("A few sentences"), "category": {"type": "string"}, "metadata": {"type": "object"}},
        "required": ["finding"],
    });
    json!({
        "findings": {"type": "array", "minItems": 1, "maxItems": 25, "items": finding},
        "persistent": typed("boolean", "Never expire"),
    })
}
