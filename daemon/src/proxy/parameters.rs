//! Takes `find` and `section` out of a call, where they are ours.

use foldout_mcp::json::{self, Object};

use super::call::Call;
use super::catalog::ToolFacts;
use super::context::Context;
use super::schema::{Claim, FIND, Parameter, SECTION, Standing};
use crate::tools::arguments;

const NAMES: [&str; 4] = [FIND.name, FIND.spare_name, SECTION.name, SECTION.spare_name];

/// Whether `call` has an argument that may be one of our parameters.
pub fn are_named_in(call: &Call) -> bool {
    let arguments = Object::parse(call.arguments()).unwrap_or_default();
    arguments.iter().any(|(name, _)| NAMES.contains(&name.as_ref()))
}

/// The name of an argument of `call` that may be ours, and asks for something.
pub fn first_given(call: &Call) -> Option<&'static str> {
    NAMES.into_iter().find(|name| json::find(call.arguments(), &[name]).and_then(as_text).is_some())
}

/// Moves our parameters from the arguments of `call` to its fields.
pub fn take(context: &Context, call: &mut Call, facts: ToolFacts) {
    let Some(mut arguments) = call.asked.find(&["arguments"]).and_then(Object::parse) else { return };
    call.find = remove(&mut arguments, &FIND, facts.find);

    let mut section = facts.section;
    if section.claim == Claim::Nobody {
        // If the same call without it has been folded, the agent is following that outline.
        let key = call.key_with(&json::without(&arguments.to_json(), &[SECTION.name, SECTION.spare_name]));
        if context.session.latest.get(&key).is_some() {
            section.claim = Claim::Foldout;
        }
    }
    call.section = remove(&mut arguments, &SECTION, section);
    call.asked = call.asked.with(&["arguments"], &arguments.to_json());
}

/// Removes `parameter` under each name that is ours, and gives its value.
fn remove(arguments: &mut Object<'_>, parameter: &Parameter, standing: Standing) -> Option<String> {
    let mut values = Vec::new();
    if !standing.is_spare_taken {
        values.extend(arguments.remove(parameter.spare_name));
    }
    if standing.claim == Claim::Foldout {
        values.extend(arguments.remove(parameter.name));
    }
    values.iter().find_map(|value| as_text(value))
}

fn as_text(json: &str) -> Option<String> {
    arguments::as_text(&serde_json::from_str(json).ok()?)
}
