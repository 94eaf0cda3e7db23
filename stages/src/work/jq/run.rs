//! Runs a jq program, and says why its answer may be empty.

use std::borrow::Cow;
use std::fmt::Write;

use foldout_base::json::{Standard, unquote};
use foldout_detectors::{clip, one_line};
use jaq_core::{Ctx, Filter, Vars};
use serde::{Deserialize, Serialize};

use super::builtins::Data;
use super::compile::compile;
use super::input::Input;
use super::keys;
use super::value::Value;

const MAX_OUTPUT_BYTES: usize = 256 << 20;
/// An array looks empty if this many of its first items do.
const ITEMS_LOOKED_AT: usize = 20;
/// A longer error message keeps only its start and its end.
const MAX_MESSAGE_BYTES: usize = 240;
const MESSAGE_START_BYTES: usize = 140;
const MESSAGE_END_BYTES: usize = 80;

#[derive(Serialize, Deserialize)]
pub(crate) struct Output {
    /// One compact JSON value a line.
    pub values: String,
    /// What does exist, if the program seems to have asked for what does not.
    pub note: Option<String>,
    /// What the program did not get, of data that has a flaw.
    pub caveat: Option<String>,
}

impl Output {
    /// Whether there are values, and all are strings.
    pub fn is_text(&self) -> bool {
        !self.values.is_empty() && self.values.lines().all(|value| value.starts_with('"'))
    }

    /// What `jq -r` would print.
    pub fn raw(&self) -> String {
        self.values.lines().flat_map(|value| [unquote::<Standard>(value), "\n".into()]).collect()
    }
}

/// Gives the output to `deliver`, and only then frees the parsed input, which takes a third of the time.
pub(crate) fn run<T>(
    program: &str,
    input: &Input<'_>,
    deliver: impl FnOnce(Result<Output, String>) -> T,
) -> T {
    match compile(program).and_then(|filter| Ok((filter, input.parse()?))) {
        Ok((filter, (input, caveat))) => deliver(match evaluate(program, &filter, &input) {
            Ok(output) => Ok(Output { caveat, ..output }),
            Err(message) => Err(caveat.into_iter().fold(message, |message, caveat| message + " " + &caveat)),
        }),
        Err(message) => deliver(Err(message)),
    }
}

fn evaluate(program: &str, filter: &Filter<Data>, input: &Value) -> Result<Output, String> {
    let environment = Value::object([]);
    let context = Ctx::<Data>::new(&filter.lut, Vars::new([environment]));
    let mut values = String::new();
    let mut all_null = true;
    let mut all_look_empty = true;
    for value in filter.id.run((context, input.clone())) {
        let value = match value.map_err(jaq_core::Exn::get_err) {
            Ok(value) => value,
            Err(Ok(error)) => {
                let thrown = error.into_val();
                let message = thrown.as_str().map_or_else(|| thrown.to_string(), str::to_owned);
                let explanation = keys::explain(program, input);
                return Err(format!("jq: {}\n{explanation}", shortened(&one_line(&message))));
            }
            // The program called `halt`.
            Err(Err(_)) => break,
        };
        all_null &= matches!(value, Value::Null);
        all_look_empty &= looks_empty(&value);
        _ = writeln!(values, "{value}");
        if values.len() > MAX_OUTPUT_BYTES {
            return Err("jq's answer is longer than 256 MB. Look for a loop, or select less.".into());
        }
    }
    let note = if all_null {
        let symptom = if values.is_empty() { "No output." } else { "Only null." };
        Some(format!("{symptom} {}", keys::explain(program, input)))
    } else if all_look_empty {
        keys::missing(program, input)
    } else {
        None
    };
    Ok(Output { values, note, caveat: None })
}

/// Whether a misspelt key would lead to this value. It may also be the true answer.
fn looks_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Number(_) => *value == Value::from(0_usize),
        Value::Array(items) => items.iter().take(ITEMS_LOOKED_AT).all(looks_empty),
        Value::Object(members) => {
            members.is_empty() || members.values().any(|value| matches!(value, Value::Null))
        }
        _ => false,
    }
}

/// jaq puts whole values in the middle of its messages.
fn shortened(message: &str) -> Cow<'_, str> {
    if message.len() <= MAX_MESSAGE_BYTES {
        return message.into();
    }
    let end = &message[message.ceil_char_boundary(message.len() - MESSAGE_END_BYTES)..];
    format!("{}{end}", clip(message, MESSAGE_START_BYTES)).into()
}
