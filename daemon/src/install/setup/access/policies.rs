//! `[[rule]]` tables in a policy file.

use serde_json::{Map, Value, json};

use super::super::document::Addition;
use super::{Finding, READER, Subject, strings};
use crate::clients::Naming;

/// The keys that say when a rule applies, whatever its tool. The added rule copies them.
const CONDITIONS: [&str; 3] = ["modes", "interactive", "subagent"];

pub fn examine(settings: &Value, naming: &Naming, subject: &Subject) -> Finding {
    let mut rules: Vec<_> = settings["rule"].as_array().into_iter().flatten().collect();
    // Of rules with the same conditions, the first is copied. It is the one that outranks the most.
    rules.sort_by_key(|rule| std::cmp::Reverse(rule["priority"].as_i64()));
    let reader = naming.full_name(subject.name, READER);
    let (own, others): (Vec<&Value>, Vec<&Value>) =
        rules.into_iter().partition(|rule| tools(rule, naming, subject).contains(&reader));
    if own.iter().any(|rule| rule["decision"] == "deny") {
        return Finding::Denied;
    }
    if own.iter().any(|rule| rule["decision"] != "allow") {
        return Finding::Settled;
    }
    let mut covered: Vec<_> = own.into_iter().map(conditions).collect();
    let mut additions = Vec::new();
    for rule in others {
        let is_single = |tool: &String| subject.owns(tool, naming) && !tool.ends_with('*');
        let allows_one = rule["decision"] == "allow" && tools(rule, naming, subject).iter().any(is_single);
        if allows_one && rule["mcpName"] != "*" && !covered.contains(&conditions(rule)) {
            covered.push(conditions(rule));
            additions.push(Addition::item(&["rule"], allowing_reader(rule, subject)));
        }
    }
    Finding::Needs(additions)
}

/// The full names of the tools that `rule` names, unless it is for another server.
fn tools(rule: &Value, naming: &Naming, subject: &Subject) -> Vec<String> {
    let server = rule["mcpName"].as_str();
    if server.is_some_and(|server| server != subject.name && server != "*") {
        return Vec::new();
    }
    let full_name = |tool: &str| match server {
        Some(_) if !tool.starts_with(naming.prefix) => naming.full_name(subject.name, tool),
        _ => tool.replacen(
            &format!("{}*{}", naming.prefix, naming.separator),
            &naming.full_name(subject.name, ""),
            1,
        ),
    };
    strings(&rule["toolName"]).map(full_name).collect()
}

fn conditions(rule: &Value) -> Map<String, Value> {
    CONDITIONS.iter().filter_map(|&key| Some((key.to_owned(), rule.get(key)?.clone()))).collect()
}

fn allowing_reader(model: &Value, subject: &Subject) -> Value {
    let priority = model["priority"].as_i64().unwrap_or_default();
    let mut rule =
        json!({"mcpName": subject.name, "toolName": READER, "decision": "allow", "priority": priority});
    for (key, value) in conditions(model) {
        rule[key] = value;
    }
    rule
}
