//! Maps from a pattern of tools' names to an action, for all agents and for each.

use serde_json::{Map, Value, json};

use super::super::document::Addition;
use super::super::wildcard;
use super::{Finding, READER, Subject};
use crate::clients::Naming;

pub fn examine(settings: &Value, naming: &Naming, subject: &Subject) -> Finding {
    let reader = naming.full_name(subject.name, READER);
    let agents = settings["agent"].as_object().into_iter().flatten();
    let scopes = agents.map(|(name, agent)| (vec!["agent", name.as_str()], agent));
    let mut additions = Vec::new();
    for (keys, scope) in [(Vec::new(), settings)].into_iter().chain(scopes) {
        let maps = [("permission", json!("allow")), ("tools", json!(true))];
        let maps = maps.iter().filter_map(|(key, allow)| Some((*key, allow, scope[*key].as_object()?)));
        let own = maps
            .clone()
            .find_map(|(_, _, rules)| own_action(rules, &reader).filter(|action| *action != "allow"));
        match own {
            Some("deny") if keys.is_empty() => return Finding::Denied,
            Some(_) if keys.is_empty() => return Finding::Settled,
            Some(_) => continue,
            None => {}
        }
        for (key, allow, rules) in maps {
            if is_needed(rules, &reader, |pattern| subject.owns(pattern, naming)) {
                additions.push(Addition::member(&[&keys[..], &[key]].concat(), &reader, allow.clone()));
            }
        }
    }
    Finding::Needs(additions)
}

/// The action of a rule that spells out the name of foldout's tool.
fn own_action<'a>(rules: &'a Map<String, Value>, reader: &str) -> Option<&'a str> {
    let (_, rule) =
        rules.iter().rfind(|(pattern, _)| pattern.contains(READER) && wildcard::matches(pattern, reader))?;
    action(rule)
}

/// Whether one of the server's tools fares better than `reader`.
fn is_needed(rules: &Map<String, Value>, reader: &str, is_servers: impl Fn(&str) -> bool) -> bool {
    let last = rules.iter().rfind(|(pattern, _)| wildcard::matches(pattern, reader));
    let now = last.and_then(|(_, rule)| action(rule));
    let mut others =
        rules.iter().filter(|(pattern, _)| is_servers(pattern) && !wildcard::matches(pattern, reader));
    let is_better = |other| other == Some("allow") || (other == Some("ask") && now == Some("deny"));
    now != Some("allow") && !rules.contains_key(reader) && others.any(|(_, rule)| is_better(action(rule)))
}

fn action(rule: &Value) -> Option<&str> {
    match rule {
        Value::Bool(true) => Some("allow"),
        Value::Bool(false) => Some("deny"),
        Value::Object(by_argument) => by_argument.get("*")?.as_str(),
        other => other.as_str(),
    }
}
