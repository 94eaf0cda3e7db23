//! Compiles a jq program. It gets no files and no environment.

use foldout_detectors::clip;
use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Filter};
use jaq_json::Val;

use crate::error::Error;

/// How much of the program an error shows, before and after the place.
const SHOWN_BEFORE: usize = 80;
const SHOWN_AFTER: usize = 40;

/// What is wrong, and the piece of the program that it is wrong with.
struct Problem<'a> {
    place: &'a str,
    message: String,
}

/// Checks the syntax of a jq program.
pub fn check_jq(program: &str) -> Result<(), Error> {
    compile(program).map(drop).map_err(Error::BadQuery)
}

pub(super) fn compile(program: &str) -> Result<Filter<JustLut<Val>>, String> {
    let prelude = load::parse(include_str!("prelude.jq"), |parser| parser.defs()).unwrap_or_default();
    let definitions = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(prelude);
    let functions =
        jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs()).filter(|(name, ..)| *name != "env");
    let arena = Arena::default();
    let modules = Loader::new(definitions)
        .load(&arena, File { code: program, path: () })
        .and_then(|modules| load::import(&modules, |_| Err(String::new())).map(|()| modules))
        .map_err(|errors| describe(program, errors.iter().find_map(|(_, error)| load_problem(error))))?;
    Compiler::default().with_funs(functions).with_global_vars(["$ENV"]).compile(modules).map_err(|errors| {
        let first = errors.into_iter().flat_map(|(_, errors)| errors).next();
        let problem = first
            .map(|(place, what)| Problem { place, message: format!("undefined {} {place}", what.as_str()) });
        describe(program, problem)
    })
}

fn load_problem<'a>(error: &load::Error<&'a str>) -> Option<Problem<'a>> {
    let expected = |wanted: &str, place| Problem { place, message: format!("expected {wanted}") };
    match error {
        load::Error::Io(errors) => {
            errors.first().map(|(place, _)| Problem { place, message: "modules cannot be loaded".into() })
        }
        load::Error::Lex(errors) => errors.first().map(|(wanted, place)| expected(wanted.as_str(), place)),
        load::Error::Parse(errors) => errors.first().map(|(wanted, place)| expected(wanted.as_str(), place)),
    }
}

/// The problem, then its line of the program with a caret under the place.
fn describe(program: &str, problem: Option<Problem<'_>>) -> String {
    let Problem { place, message } =
        problem.unwrap_or(Problem { place: "", message: "it does not compile".into() });
    // jaq gives the place as a slice of the program.
    let offset = (place.as_ptr() as usize).wrapping_sub(program.as_ptr() as usize);
    let (before, after) = program.split_at_checked(offset).unwrap_or((program, ""));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let column = before.chars().count() + 1;
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(SHOWN_BEFORE))..];
    let after = clip(after.lines().next().unwrap_or_default(), SHOWN_AFTER);
    let indent = " ".repeat(before.chars().count());
    format!("jq syntax error at column {column}: {message}\n{before}{after}\n{indent}^")
}
