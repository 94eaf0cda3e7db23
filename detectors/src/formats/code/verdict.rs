//! Decides whether a parse can be believed, and with it a guess at the language.

use foldout_base::lines::non_blank_lines;

use super::flaws::Flaws;
use super::item::Item;
use super::languages::Language;
use super::syntax;
use crate::Fallback;
use crate::budget::Budget;

/// A parse has failed if so many of the lines have errors.
const FAILED_PERCENT: usize = 30;
/// Fewer show a guess at the language to be wrong.
const REFUTING_PERCENT: usize = 3;
/// A text that was cut off has errors on this many lines, whatever its length.
const EXCUSED_LINES: usize = 3;

/// Macros cause many errors in C and C++, so these must vouch for them.
const MARKS_OF_C: [&str; 7] = [".h>", ".h\"", ".hpp", "__cplusplus", "_H\n", "_H\r", "std::"];
/// Objective-C may start with any amount of plain C.
const MARKS_OF_OBJECTIVE_C: [&str; 3] = ["\n@interface ", "\n@implementation ", "\n@protocol "];

pub struct Parse {
    pub language: &'static Language,
    pub items: Vec<Item>,
    pub flaws: Flaws,
}

/// `None` if the parse is mostly errors, or shows `language` to be a wrong guess.
pub fn parse(
    code: &str,
    language: &'static Language,
    is_guess: bool,
    budget: &Budget,
) -> Result<Option<Parse>, Fallback> {
    // The lines that were sampled may have had no types or tags.
    let extended: &[&str] = match language.name {
        "javascript" if is_guess => &["typescript", "tsx"],
        "typescript" if is_guess => &["tsx"],
        _ => &[],
    };
    for language in std::iter::once(language).chain(extended.iter().map(|name| Language::named(name))) {
        let Some(grammar) = language.grammar() else { continue };
        let (items, flaws) = syntax::items(code, grammar, budget)?;
        let parse = Parse { language, items, flaws };
        if !(exceeds(FAILED_PERCENT, code, &parse.flaws) || (is_guess && refutes(&parse, code))) {
            return Ok(Some(parse));
        }
    }
    Ok(None)
}

/// Whether `code` is in some other language than the one that it was parsed as.
fn refutes(Parse { language, items, flaws }: &Parse, code: &str) -> bool {
    let has_any = |marks: &[&str]| marks.iter().any(|mark| code.contains(mark));
    let is_c = matches!(language.name, "c" | "cpp");
    let percent = if is_c && has_any(&MARKS_OF_C) { FAILED_PERCENT } else { REFUTING_PERCENT };
    exceeds(percent, code, flaws)
        || (is_c && has_any(&MARKS_OF_OBJECTIVE_C))
        || (flaws.gap_bytes() * 2 > code.len() && !items.iter().any(Item::is_definition))
}

fn exceeds(percent: usize, code: &str, flaws: &Flaws) -> bool {
    flaws.lines > EXCUSED_LINES && flaws.lines * 100 > non_blank_lines(code).count() * percent
}
