//! Rules in a server's own entry. `keys` lead to that entry.

use serde_json::{Value, json};

use super::super::document::Addition;
use super::{Finding, READER, strings};

const MODE: &str = "approval_mode";

pub fn enabled(settings: &Value, keys: [&str; 2], enabled: &str, disabled: Option<&str>) -> Finding {
    let [servers, name] = keys;
    let entry = &settings[servers][name];
    if disabled.is_some_and(|key| strings(&entry[key]).any(|tool| tool == READER)) {
        return Finding::Denied;
    }
    let tools: Vec<_> = strings(&entry[enabled]).collect();
    let is_needed = !tools.is_empty() && !tools.contains(&READER) && !tools.contains(&"*");
    Finding::Needs(Vec::from_iter(
        is_needed.then(|| Addition::item(&[servers, name, enabled], json!(READER))),
    ))
}

pub fn approval(settings: &Value, keys: [&str; 2]) -> Finding {
    let [servers, name] = keys;
    let entry = &settings[servers][name];
    let tools = &entry["tools"];
    if tools[READER].get(MODE).is_some() {
        return Finding::Settled;
    }
    let default = &entry["default_tools_approval_mode"];
    let mut modes = tools.as_object().into_iter().flatten().filter_map(|(_, tool)| tool[MODE].as_str());
    let has_exception = modes.any(|mode| mode == "approve" || (default == "prompt" && mode != "prompt"));
    let addition = match tools.get(READER) {
        Some(_) => Addition::member(&[servers, name, "tools", READER], MODE, json!("approve")),
        None => Addition::member(&[servers, name, "tools"], READER, json!({MODE: "approve"})),
    };
    Finding::Needs(Vec::from_iter((has_exception && default != "approve").then_some(addition)))
}
