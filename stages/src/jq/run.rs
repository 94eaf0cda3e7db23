//! Compiles and runs a jq program. It gets no files and no environment.

use std::borrow::Cow;
use std::fmt::Write;

use foldout_detectors::{clip, one_line};
use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Filter, Vars};
use jaq_json::{Map, Val};
use serde::{Deserialize, Serialize};

use super::keys;
use crate::Error;

const MAX_OUTPUT: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) enum Input<'a> {
    Json(#[serde(borrow)] Cow<'a, str>),
    /// Plain text, which jq sees as an array of lines.
    Lines(#[serde(borrow)] Cow<'a, str>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Output {
    /// One compact JSON value a line.
    pub values: String,
    /// What does exist, if the program seems to have asked for what does not.
    pub note: Option<String>,
}

/// Checks the syntax of a jq program.
pub fn check_jq(program: &str) -> Result<(), Error> {
    compile(program).map(drop).map_err(Error::BadQuery)
}

pub(crate) fn run(program: &str, input: &Input<'_>) -> Result<Output, String> {
    let filter = compile(program)?;
    let input = match input {
        Input::Json(json) => jaq_json::read::parse_single(json.trim_start_matches('\u{feff}').as_bytes())
            .map_err(|error| {
                format!("jq cannot read this data ({error}). Give a section inside it, or use search.")
            })?,
        Input::Lines(text) => text.lines().map(|line| Val::from(line.to_owned())).collect(),
    };
    let context = Ctx::<JustLut<Val>>::new(&filter.lut, Vars::new([Val::obj(Map::default())]));
    let (mut values, mut all_null, mut looks_hollow) = (String::new(), true, true);
    for value in filter.id.run((context, input.clone())) {
        let value = match value.map_err(jaq_core::Exn::get_err) {
            Ok(value) => value,
            Err(Ok(error)) => {
                let error = error.to_string();
                return Err(format!(
                    "jq: {}\n{}",
                    shortened(&one_line(&error)),
                    keys::explain(program, &input)
                ));
            }
            // `halt`.
            Err(Err(_)) => break,
        };
        all_null &= matches!(value, Val::Null);
        looks_hollow &= is_hollow(&value);
        _ = writeln!(values, "{value}");
        if values.len() > MAX_OUTPUT {
            return Err("jq's answer is longer than 256 MB. Look for a loop, or select less.".into());
        }
    }
    let note = match (all_null, looks_hollow) {
        (true, _) => Some(format!(
            "{} {}",
            if values.is_empty() { "No output." } else { "Only null." },
            keys::explain(program, &input)
        )),
        (_, true) => keys::missing(program, &input),
        _ => None,
    };
    Ok(Output { values, note })
}

/// What a misspelt key leads to, though it may also be the true answer.
fn is_hollow(value: &Val) -> bool {
    match value {
        Val::Null => true,
        Val::Num(_) => *value == Val::from(0_usize),
        Val::Arr(items) => items.iter().take(20).all(is_hollow),
        Val::Obj(members) => members.is_empty() || members.values().any(|value| matches!(value, Val::Null)),
        _ => false,
    }
}

/// jaq puts whole values in the middle of its messages.
fn shortened(message: &str) -> Cow<'_, str> {
    if message.len() <= 240 {
        return message.into();
    }
    format!("{}{}", clip(message, 140), &message[message.ceil_char_boundary(message.len() - 80)..]).into()
}

fn compile(program: &str) -> Result<Filter<JustLut<Val>>, String> {
    let prelude = load::parse(include_str!("prelude.jq"), |parser| parser.defs()).unwrap_or_default();
    let definitions = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(prelude);
    let functions =
        jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs()).filter(|(name, ..)| *name != "env");
    let arena = Arena::default();
    let loaded = Loader::new(definitions).load(&arena, File { code: program, path: () });
    let without_files = |modules| load::import(&modules, |_| Err(String::new())).map(|()| modules);
    let modules = loaded.and_then(without_files).map_err(|errors| {
        let problem = errors.into_iter().find_map(|(_, error)| match error {
            load::Error::Io(errors) => {
                errors.first().map(|(at, _)| (*at, "modules cannot be loaded".to_owned()))
            }
            load::Error::Lex(errors) => {
                errors.first().map(|(wanted, at)| (*at, format!("expected {}", wanted.as_str())))
            }
            load::Error::Parse(errors) => {
                errors.first().map(|(wanted, at)| (*at, format!("expected {}", wanted.as_str())))
            }
        });
        pointed_out(program, problem)
    })?;
    Compiler::default().with_funs(functions).with_global_vars(["$ENV"]).compile(modules).map_err(|errors| {
        let first = errors.into_iter().flat_map(|(_, errors)| errors).next();
        pointed_out(program, first.map(|(at, what)| (at, format!("undefined {} {at}", what.as_str()))))
    })
}

/// The problem, then its line of the program with a caret under the place.
fn pointed_out(program: &str, problem: Option<(&str, String)>) -> String {
    let (at, problem) = problem.unwrap_or(("", "it does not compile".into()));
    let offset = (at.as_ptr() as usize).wrapping_sub(program.as_ptr() as usize);
    let (before, after) = program.split_at_checked(offset).unwrap_or((program, ""));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let shown = &before[before.ceil_char_boundary(before.len().saturating_sub(80))..];
    let (column, after) = (before.chars().count() + 1, clip(after.lines().next().unwrap_or_default(), 40));
    format!(
        "jq syntax error at column {column}: {problem}\n{shown}{after}\n{}^",
        " ".repeat(shown.chars().count())
    )
}
