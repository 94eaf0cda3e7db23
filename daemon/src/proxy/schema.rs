//! Adds foldout's `section` parameter to a tool's input schema.

use foldout_mcp::json::{self, Object};

pub const SECTION: &str = "section";
/// Our name for the parameter where a tool has a `section` of its own. Accepted on every tool.
pub const SPARE_SECTION: &str = "_section";
const PARAMETER: &str = r#"{"type":"string","description":"Outline id to read, without running again"}"#;
/// With one of these at its root, a schema may refuse a property that we add.
const CLOSING_KEYWORDS: [&str; 10] = [
    "$ref",
    "$dynamicRef",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "maxProperties",
    "propertyNames",
    "patternProperties",
];

/// The input schema in a tool's definition.
pub fn of_tool(definition: &str) -> &str {
    json::find(definition, &["inputSchema"]).unwrap_or("{}")
}

/// `schema` with our parameter, unless it cannot safely take it.
pub fn with_section(schema: &str) -> Option<String> {
    let name = if mentions(schema, SECTION) { SPARE_SECTION } else { SECTION };
    let can_add = can_extend(schema) && !mentions(schema, name);
    can_add.then(|| json::with(schema, &["properties", name], PARAMETER))
}

/// Whether `name` is, or may be, one of the arguments in `schema`.
pub fn mentions(schema: &str, name: &str) -> bool {
    let quoted = json::quote(name);
    json::find(schema, &["properties", name]).is_some()
        || json::find(schema, &["required"]).is_some_and(|required| required.contains(&quoted))
        || (!is_plain(schema) && schema.contains(&quoted))
}

/// Whether a parameter can be added. A schema that another foldout has extended needs none: the parameter
/// that it has passes through.
pub fn can_extend(schema: &str) -> bool {
    let our_description = json::find(PARAMETER, &["description"]);
    let is_extended = json::find(schema, &["properties", SECTION, "description"]) == our_description;
    is_plain(schema) && schema != "{}" && !is_extended
}

fn is_plain(schema: &str) -> bool {
    Object::parse(schema).is_some_and(|root| {
        CLOSING_KEYWORDS.iter().all(|keyword| root.get(keyword).is_none())
            && root.get("properties").is_none_or(|properties| properties.starts_with('{'))
    })
}
