//! The lines in which a build, a test run or a plan sums itself up.

use std::ops::Range;
use std::sync::LazyLock;

use foldout_base::lines::{lines, tail_lines};
use memchr::memmem;
use regex::bytes::Regex;

use super::headline::quote;
use super::line::LogLine;
use super::tools::{is_diagnostic, pattern};
use super::{Severity, severity_of};
use crate::{Highlight, Section, thousands};

/// How much of the end of a run is read for its verdict.
const ENDING_BYTES: usize = 16_000;
/// Before that, it is looked for in this many entries that tell of a failure.
const MAX_PROBLEMS: usize = 1_000;
/// A service counts what it did all the time, so a line with a time is a verdict only among the last few.
const LAST_LINES: usize = 8;
/// A longer line only mentions a count.
const MAX_BYTES: usize = 200;
const MAX_FAILING: usize = 2;
const TOTALS_REACH: usize = 8;

static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(test result: |Tests?( run| Suites| Files)?:? +\d|(BUILD|TEST|ARCHIVE) (SUCC|FAIL)|Build (succeeded|FAILED)",
        r"|Found \d+ (error|issue|problem|vulnerabilit)|FAILED \(|OK( \(.*\))?$|Ran \d+ tests? in|\d+% tests passed",
        r"|Plan: \d|(Apply|Destroy) complete!|No changes\. |Finished( `|: [A-Z]+$)|Successfully (built|installed) ",
        r"|added \d+ packages?|Success: no issues|(?i:pass|fail):? +\d+$|\d+ (of \d+ )?(\w+ )?(passed|failed|passing|failing|errors?|problems?|vulnerabilit\w+)\b)",
    ))
});

/// `3 passed`, `Failures: 0`, `failed=1`.
static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    let nouns = "(passed|failed|failures?|errors?|skipped|pending|ok|examples?|runs|tests|assertions)";
    pattern(&format!(r"(?i)\b\d+ {nouns}\b|\b{nouns}(: *|=)\d"))
});

static FAILING: LazyLock<Regex> = LazyLock::new(|| {
    let nouns = r"(failed|failing|failures?|errors?|vulnerabilit\w+)";
    pattern(&format!(
        r"FAIL(ED|URE|!)|ABORTED|UNSTABLE|unreachable=[1-9]|(?i)^\W*fail:? +[1-9]|\b[1-9]\d* ([a-z]+ )?{nouns}([^:=\w]|$)|\b{nouns}(: *|=)[1-9]"
    ))
});

#[derive(Default)]
pub struct Verdicts {
    /// The last comes first.
    pub highlights: Vec<Highlight>,
    pub is_failing: bool,
}

pub fn is_verdict(line: &LogLine) -> bool {
    let text = line.trimmed();
    let text = text.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(text, |(_, rest)| rest);
    let words = text.trim_start_matches(|c: char| !c.is_ascii_alphanumeric()).as_bytes();
    words.len() <= MAX_BYTES
        && (OPENING.is_match(words) || COUNT.find_iter(words).nth(1).is_some())
        && !is_diagnostic(text)
}

/// The verdicts in `source[scope]`, which holds `entries`: the last that report failures, or else the last of all.
pub fn find(source: &str, scope: Range<usize>, entries: &[Section]) -> Verdicts {
    let ending = scope.end - tail_lines(&source[scope.clone()], ENDING_BYTES).len()..scope.end;
    let last_lines: Vec<_> = lines(source, ending.clone()).filter(|line| !line.is_blank()).collect();
    let problems = entries
        .iter()
        .rev()
        .filter(|entry| entry.range.start < ending.start && severity_of(entry) >= Severity::Suspect);
    let earlier_lines =
        problems.take(MAX_PROBLEMS).filter_map(|entry| lines(source, entry.range.clone()).next());

    let mut failing: Vec<Highlight> = Vec::new();
    let mut passing: Vec<(usize, Highlight)> = Vec::new();
    for (from_end, raw) in last_lines.into_iter().rev().chain(earlier_lines).enumerate() {
        let line = LogLine::read(raw.text);
        if (line.has_own_time() && from_end >= LAST_LINES) || !is_verdict(&line) {
            continue;
        }
        let highlight = Highlight { range: raw.start..raw.end, text: quote(&line) };
        if FAILING.is_match(line.trimmed().as_bytes()) {
            if !failing.iter().any(|known| known.text == highlight.text) {
                failing.push(highlight);
            }
        } else {
            // `BUILD SUCCESS` may have the totals a few lines above it.
            let adds_totals = |(last, known): &(usize, Highlight)| {
                from_end <= last + TOTALS_REACH && !has_counts(known) && has_counts(&highlight)
            };
            if passing.is_empty() || (passing.len() == 1 && adds_totals(&passing[0])) {
                passing.push((from_end, highlight));
            }
        }
    }
    if failing.is_empty() {
        let highlights =
            passing.into_iter().map(|(_, last)| with_others_counted(last, &source[scope.clone()])).collect();
        return Verdicts { highlights, is_failing: false };
    }
    // `BUILD FAILED` tells less than the totals before it.
    failing.sort_by_cached_key(|verdict| !has_counts(verdict));
    failing.truncate(MAX_FAILING);
    Verdicts { highlights: failing, is_failing: true }
}

fn has_counts(verdict: &Highlight) -> bool {
    COUNT.is_match(verdict.text.as_bytes())
}

/// Cargo gives totals for each program that it runs, and none for them all.
fn with_others_counted(mut last: Highlight, text: &str) -> Highlight {
    const OPENING: &str = "test result: ";
    let count =
        if last.text.contains(OPENING) { memmem::find_iter(text.as_bytes(), OPENING).count() } else { 0 };
    if count > 1 {
        last.text += &format!(" (the last of {})", thousands(count));
    }
    last
}
