//! foldout's two parameters, and how they are added to a tool's input schema.

use foldout_mcp::json::{self, Object};

use crate::config::Config;

/// An optional string that foldout adds to a tool, and takes out of its calls.
pub struct Parameter {
    pub name: &'static str,
    /// Its name where a tool has, or may have, an argument of the usual one. Accepted on every tool.
    pub spare_name: &'static str,
    /// Every tool pays for this, so both definitions together must stay within 35 tokens.
    description: &'static str,
}

pub const FIND: Parameter = Parameter {
    name: "find",
    spare_name: "_find",
    description: "Return only matches: words, /regex/, jq EXPR",
};
pub const SECTION: Parameter =
    Parameter { name: "section", spare_name: "_section", description: "Outline id" };
/// What an older foldout, behind this one, says of `section`.
const OLDER_SECTION_DESCRIPTION: &str = "Outline id to read, without running again";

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
/// Unless it is `false`, each of these lets in keys that the schema does not name.
const OPENING_KEYWORDS: [&str; 4] =
    ["additionalProperties", "unevaluatedProperties", "patternProperties", "propertyNames"];

/// Whose an argument with a parameter's usual name is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// We list it.
    Foldout,
    /// The tool has one of its own, or takes any keys.
    Tool,
    /// No one lists it.
    Nobody,
}

/// How one of our parameters stands on one tool.
#[derive(Clone, Copy)]
pub struct Standing {
    pub claim: Claim,
    /// The tool names even the spare name, as another foldout does.
    pub is_spare_taken: bool,
}

impl Parameter {
    pub fn standing(&self, schema: &str, config: &Config) -> Standing {
        let claim = if self.is_tools_own(schema) {
            Claim::Tool
        } else if self.listed_name(schema, config).is_some() {
            Claim::Foldout
        } else {
            Claim::Nobody
        };
        Standing { claim, is_spare_taken: mentions(schema, self.spare_name) }
    }

    /// The name under which it is added to `schema`, if it is.
    fn listed_name(&self, schema: &str, config: &Config) -> Option<&'static str> {
        let is_wanted = config.inject_section && (config.inject_find || self.name != FIND.name);
        let name = if self.is_tools_own(schema) { self.spare_name } else { self.name };
        (is_wanted && can_extend(schema) && !mentions(schema, name)).then_some(name)
    }

    fn is_tools_own(&self, schema: &str) -> bool {
        mentions(schema, self.name) || takes_any_keys(schema)
    }

    fn definition(&self) -> String {
        format!(r#"{{"type":"string","description":{}}}"#, json::quote(self.description))
    }
}

/// The input schema in a tool's definition.
pub fn of_tool(definition: &str) -> &str {
    json::find(definition, &["inputSchema"]).unwrap_or("{}")
}

/// `schema` with our parameters, unless it is to get none.
pub fn extended(schema: &str, config: &Config) -> Option<String> {
    let mut extended: Option<String> = None;
    for parameter in [FIND, SECTION] {
        let Some(name) = parameter.listed_name(schema, config) else { continue };
        let so_far = extended.as_deref().unwrap_or(schema);
        extended = Some(json::with(so_far, &["properties", name], &parameter.definition()));
    }
    extended
}

/// Whether `name` is, or may be, one of the arguments that `schema` names.
fn mentions(schema: &str, name: &str) -> bool {
    let quoted = json::quote(name);
    json::find(schema, &["properties", name]).is_some()
        || json::find(schema, &["required"]).is_some_and(|required| required.contains(&quoted))
        || (!is_plain(schema) && schema.contains(&quoted))
}

/// Whether `schema` says that it takes keys which it does not name. One that is silent on that does not.
fn takes_any_keys(schema: &str) -> bool {
    let is_open = |keyword: &&str| json::find(schema, &[keyword]).is_some_and(|value| value != "false");
    // In a composed schema, the keyword may be in any of its parts.
    let may_be_open = |keyword: &&str| {
        let key = json::quote(keyword);
        let mut values = schema.split(&key).skip(1).map(|rest| rest.trim_start_matches([':', ' ']));
        values.any(|value| !value.starts_with("false"))
    };
    if is_plain(schema) {
        OPENING_KEYWORDS.iter().any(is_open)
    } else {
        OPENING_KEYWORDS.iter().any(may_be_open)
    }
}

fn can_extend(schema: &str) -> bool {
    is_plain(schema) && schema != "{}" && !is_extended(schema)
}

/// Whether another foldout has extended `schema`. The parameters that it has then pass through.
fn is_extended(schema: &str) -> bool {
    [SECTION.name, SECTION.spare_name]
        .into_iter()
        .filter_map(|name| json::find_text(schema, &["properties", name, "description"]))
        .any(|description| [SECTION.description, OLDER_SECTION_DESCRIPTION].contains(&description.as_ref()))
}

fn is_plain(schema: &str) -> bool {
    Object::parse(schema).is_some_and(|root| {
        CLOSING_KEYWORDS.iter().all(|keyword| root.get(keyword).is_none())
            && root.get("properties").is_none_or(|properties| properties.starts_with('{'))
    })
}
