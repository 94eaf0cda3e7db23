//! Compiles a jq program. It gets no files and no environment.

use foldout_detectors::clip;
use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Filter};
use regex::Regex;

use super::builtins::{self, Data};
use super::syntax::{self, Problem};
use crate::error::Error;

/// How much of the program an error shows, before and after the place.
const SHOWN_BEFORE: usize = 80;
const SHOWN_AFTER: usize = 40;
/// jaq takes syntax trees only as definitions, so the program is one.
const MAIN: &str = "_main";
/// What jq has and foldout refuses: how it is written, with `^` at the place of the error, and the way round.
const REFUSALS: [(&str, &str); 9] = [
    (r"\^inputs?\b", "all of the data is in `.`, and JSON Lines or text are an array: use `.[]`"),
    (r"\^input_line_number", "text is an array of lines: use `to_entries[]`, whose key counts from 0"),
    (
        r"\^(input_filename|builtins|modulemeta|get_\w+|\$__)",
        "there is no file and no installation: leave it out",
    ),
    (r"^\s*(import|include)\s+\^", "modules cannot be loaded: put their definitions in the program"),
    (r"\^\?//", "`?//` is not supported: choose the pattern with `if type == …`"),
    (r"\.\^\d|\d\.\^", "a point needs a digit on each side: write 0.5 or 5.0"),
    (r"\\u\^[dD][89abAB]", "a surrogate pair cannot be escaped: write the character itself"),
    (r"\b(reduce|foreach)\s[^;|]*\^[-+*/]", "put the source of `reduce` or `foreach` in parentheses"),
    (r"\$\w+\s*\^:", "a pattern `{$name: …}` is not supported: write `{$name, name: …}`"),
];

/// Checks the syntax of a jq program.
pub fn check_jq(program: &str) -> Result<(), Error> {
    compile(program).map(drop).map_err(Error::BadQuery)
}

pub(super) fn compile(program: &str) -> Result<Filter<Data>, String> {
    let main = syntax::parse(MAIN, program).map_err(|problem| describe(program, problem))?;
    let arena = Arena::default();
    let mut definitions: Vec<_> = builtins::definitions().collect();
    definitions.push(main);
    let modules = Loader::new(definitions).load(&arena, File { code: MAIN, path: () });
    let modules = modules.map_err(|_| describe(program, None))?;
    let compiler = Compiler::default().with_funs(builtins::natives()).with_global_vars(["$ENV"]);
    compiler.compile(modules).map_err(|errors| {
        let first = errors.into_iter().flat_map(|(_, errors)| errors).next();
        let problem = first
            .map(|(place, what)| Problem { place, message: format!("undefined {} {place}", what.as_str()) });
        describe(program, problem)
    })
}

/// The problem, then its line of the program with a caret under the place.
fn describe(program: &str, problem: Option<Problem<'_>>) -> String {
    let Problem { place, message } =
        problem.unwrap_or(Problem { place: "", message: "it does not compile".into() });
    // jaq gives the place as a slice of the program.
    let offset = (place.as_ptr() as usize).wrapping_sub(program.as_ptr() as usize);
    let (before, after) = program.split_at_checked(offset).unwrap_or((program, ""));
    let message = refusal(before, after).unwrap_or(&message);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let column = before.chars().count() + 1;
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(SHOWN_BEFORE))..];
    let after = clip(after.lines().next().unwrap_or_default(), SHOWN_AFTER);
    let indent = " ".repeat(before.chars().count());
    format!("jq syntax error at column {column}: {message}\n{before}{after}\n{indent}^")
}

/// The way round, if the error between `before` and `after` is at something that is refused.
fn refusal<'a>(before: &str, after: &str) -> Option<&'a str> {
    let marked = format!("{before}^{after}");
    let is_refused = |pattern| Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(&marked));
    REFUSALS.into_iter().find(|(pattern, _)| is_refused(pattern)).map(|(_, way_round)| way_round)
}
