//! Finds errors in text that is no log: a report, a page or a listing with a tool's output in it.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use foldout_base::lines::{head_lines, lines};

use super::dialect::LogNode;
use super::entries::{self, is_traceback};
use super::groups::groups;
use super::headline::headline;
use super::level::{Severity, severity};
use super::line::LogLine;
use super::tools::{is_diagnostic, is_panic};
use crate::budget::Budget;
use crate::text::fences::Fences;
use crate::text::lines::starts_with_any;
use crate::{Highlight, Section};

const MAX_SHOWN: usize = 3;
const SHOWN_BYTES: usize = 300;
/// How far a trace is followed, and how many errors are looked at.
const ENTRY_BYTES: usize = 4_000;
const MAX_ERRORS: usize = 200;

/// How a line starts that only a failing program would write.
#[rustfmt::skip]
const OPENINGS: &[&str] = &[
    "error: ", "error[", "fatal: ", "panic: ", "ERROR: ", "ERROR ", "FATAL", "[ERROR] ", "##[error]", "npm ERR! ",
    "FAILED ", "--- FAIL: ", "** BUILD FAILED", "BUILD FAIL", "make: *** ", "Exception in thread ", "Error: ",
];

/// Every such line has one of these, so most texts are done with after one quick search.
static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let signs = ["rror", "ERR", "fatal", "FATAL", "FAIL", "panic", "Traceback (", "Exception in", ": *** "];
    // Only this kind of match is searched for with vector instructions.
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(signs).expect("the signs are few")
});

/// The unmistakable errors in `source[range]`. One that is fenced or indented is an example, and is left out.
pub fn errors_in(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Highlight> {
    let text = source.get(range.clone()).unwrap_or_default();
    let mut signs = SIGNS.find_iter(text).map(|sign| range.start + sign.start()).peekable();
    let mut fences = Fences::default();
    let mut errors: Vec<Section> = Vec::new();
    for line in budget.lines(source, range.clone()) {
        if signs.peek().is_none() || errors.len() == MAX_ERRORS {
            break;
        }
        let has_sign = std::iter::from_fn(|| signs.next_if(|sign| *sign < line.end)).count() > 0;
        let is_new = errors.last().is_none_or(|last| last.range.end <= line.start);
        if !fences.covers(line.text) && has_sign && is_new && is_error(line.text) {
            errors.push(entry_at(source, line.start..range.end, budget));
        }
    }
    let mut groups = groups(source, errors.iter());
    groups.sort_by_key(|group| (group.rank, group.first.range.start));
    // The rest were not looked at, so they cannot be counted.
    if errors.len() == MAX_ERRORS {
        groups.iter_mut().for_each(|group| group.count = 1);
    }
    groups
        .iter()
        .take(MAX_SHOWN)
        .map(|group| group.highlight(headline(group.first.text(source), SHOWN_BYTES)))
        .collect()
}

fn is_error(raw: &str) -> bool {
    let line = LogLine::read(raw);
    let text = line.message();
    let is_at_margin = !raw.starts_with([' ', '\t', '+', '-', '>', '|', '*'])
        || text.starts_with("--- FAIL")
        || text.starts_with("** B");
    let is_shaped = line.has_own_time()
        || starts_with_any(text, OPENINGS)
        || is_traceback(text)
        || is_panic(text)
        || is_diagnostic(text);
    is_at_margin && is_shaped && severity(&line) > Severity::Suspect
}

/// The entry that starts `rest`: a trace whole, and anything else as one line.
fn entry_at(source: &str, rest: Range<usize>, budget: &Budget) -> Section {
    let near = rest.start..rest.start + head_lines(&source[rest.clone()], ENTRY_BYTES).len();
    let line = lines(source, rest.clone()).next().map_or(rest, |line| line.start..line.end);
    let opening = LogLine::read(&source[line.clone()]);
    let is_trace = is_traceback(opening.trimmed()) || is_panic(opening.trimmed());
    let trace = is_trace.then(|| entries::split(source, near, budget).into_iter().next()).flatten();
    trace.unwrap_or_else(|| Section::new(line, LogNode::Entry(Severity::Error).format()))
}
