//! Lets the agent run `foldout read`, in a client whose rules for commands are patterns.

use serde_json::{Value, json};

use super::super::document::Addition;
use super::super::draft::Draft;
use super::super::wildcard;

const TOOL: &str = "bash";

/// Adds a pattern for each of `commands` to those in the user's `drafts`, unless one of them denies it.
pub fn allow(drafts: &mut [&mut Draft], commands: &[String]) {
    let mut patterns = Vec::new();
    for command in commands {
        let pattern = format!("{command} *");
        match drafts.iter_mut().find(|draft| action(draft, command) == Some("deny")) {
            Some(draft) => draft.say(&format!(
                "the hook: your rules deny `{command}`, and are left alone; to unfold output with it, \
                 the agent needs {}: \"allow\" at the end of permission.bash",
                json!(pattern)
            )),
            None => patterns.push(pattern),
        }
    }
    for draft in drafts {
        if draft.settings["permission"][TOOL].is_object() {
            draft.set_hook(patterns.iter().map(|pattern| allowance(pattern)).collect());
        } else if commands.iter().any(|command| action(draft, command) == Some("ask")) {
            draft.say(
                r#"the hook: you will be asked about each `foldout read`, unless permission.bash is {"*": "ask", "foldout read *": "allow"}"#,
            );
        }
    }
}

fn allowance(pattern: &str) -> Addition {
    Addition::member(&["permission", TOOL], pattern, json!("allow"))
}

/// What the user's own rules in `draft` do with `command`. The last that matches holds.
fn action<'a>(draft: &'a Draft, command: &str) -> Option<&'a str> {
    let line = format!("{command} RESULT");
    let is_setups = |pattern: &str| draft.grants.iter().any(|grant| grant.addition == allowance(pattern));
    let for_tools = rules(&draft.settings["permission"]).filter(|(tool, _)| wildcard::matches(tool, TOOL));
    let for_commands = for_tools.flat_map(|(_, for_tool)| rules(for_tool));
    let (_, action) = for_commands
        .filter(|(pattern, _)| wildcard::matches(pattern, &line) && !is_setups(pattern))
        .last()?;
    action.as_str()
}

/// Each pattern with its rule. An action alone is one for everything.
fn rules(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let by_pattern = value.as_object().into_iter().flatten().map(|(pattern, rule)| (pattern.as_str(), rule));
    value.is_string().then_some(("*", value)).into_iter().chain(by_pattern)
}
