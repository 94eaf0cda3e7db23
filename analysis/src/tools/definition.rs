//! What agents are told about a tool.

use serde_json::{Map, Value, json};

use crate::schema;
use crate::strategy::{Strategies, Strategy};

pub(super) const MODEL_DESCRIPTION: &str = "Needed if several were ingested";
pub(super) const OPTIONS_DESCRIPTION: &str = r#"Settings for the strategies, such as {"k":8}"#;
pub(super) const WHERE_DESCRIPTION: &str =
    r#"All must hold: {"status":"open","user.age":{"$gte":18}}. Operators: $gt $gte $lt $lte $ne $in"#;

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

impl Tool {
    /// `arguments` is the schema of all that it takes besides `analysis_id`.
    pub(super) fn new(name: &'static str, description: &'static str, arguments: &Value) -> Self {
        let id = json!({"type": "string", "description": "A name of your choice for the analysis"});
        let mut properties = Map::from_iter([("analysis_id".to_owned(), id)]);
        properties.extend(arguments["properties"].as_object().cloned().unwrap_or_default());
        let mut required = vec![json!("analysis_id")];
        required.extend(arguments["required"].as_array().cloned().unwrap_or_default());
        let parameters =
            schema::trimmed(&json!({"type": "object", "properties": properties, "required": required}));
        Self { name, description, parameters, read_only: false, destructive: false }
    }
}

/// Lists `strategies` in the schemas of the two arguments that take one of them and several.
pub(super) fn list_strategies(arguments: &mut Value, [one, several]: [&str; 2], strategies: &Strategies) {
    let names: Value = strategies.iter().map(Strategy::name).collect();
    let mut description = "Default distribution.".to_owned();
    for strategy in strategies.iter() {
        description += &format!("\n{}: {}", strategy.name(), strategy.description());
    }
    let properties = &mut arguments["properties"];
    properties[one]["description"] = description.into();
    properties[one]["enum"] = names.clone();
    properties[several]["items"]["enum"] = names;
}
