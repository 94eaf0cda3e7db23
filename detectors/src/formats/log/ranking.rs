//! Orders the problems of a log by how likely each is to be the cause of its failure.

use std::cmp::Reverse;

use foldout_base::lines::{head, non_blank_lines};

use super::dialect::severity_of;
use super::entries::is_traceback;
use super::groups::{Group, groups};
use super::level::Severity;
use super::line::LogLine;

use super::run::{Outcome, Run};
use super::tools::{is_diagnostic, is_panic};
use super::verdict::is_verdict;
use super::wording::names_a_cause;
use crate::budget::Budget;

/// How much of an entry is searched for words that name a cause.
const CAUSE_BYTES: usize = 1_000;

/// What a problem gains if an exit follows within so many entries.
const NEARNESS: [(usize, isize); 4] = [(3, 30), (12, 24), (100, 16), (1_000, 8)];
/// Reports and compiler errors that come within this many entries of each other are equally near to the exit.
const CLUSTER_ENTRIES: usize = 300;
/// What it loses for coming after the exit that set off the others, for each group of its template before it,
/// and for each of its kind that ranks higher.
const AFTERMATH_COST: isize = 30;
const REPEAT_COST: isize = 14;
const SAMENESS_COST: isize = 7;
/// What scores this much less than the best of a failed run is noise.
const NOISE_MARGIN: isize = 62;

/// What kind of thing an entry says, by how much that tends to tell of the cause.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    Wording = 35,
    Exit = 40,
    /// In a run, an error that a program under test logged. In a service, wording that names a cause.
    Logged = 55,
    Traceback = 68,
    /// An error, or wording such as `not found`.
    Error = 70,
    FailedTest = 75,
    ErrorWithCause = 82,
    Fatal = 85,
    Diagnostic = 92,
    Report = 100,
}

pub struct Problem<'a> {
    pub group: Group<'a>,
    pub sort: Sort,
    score: isize,
}

impl Problem<'_> {
    pub fn is_noise_beside(&self, best: &Self) -> bool {
        self.score + NOISE_MARGIN < best.score
    }

    /// Whether it explains a failure so well that the lines before the exit add nothing.
    pub fn is_convincing(&self) -> bool {
        self.score >= Sort::Diagnostic as isize
    }
}

/// The problems of `run`, the likeliest cause first.
pub fn problems<'a>(source: &str, run: &Run<'a>, budget: &Budget) -> Vec<Problem<'a>> {
    let least = if run.outcome == Outcome::Passed { Severity::Failure } else { Severity::Suspect };
    let entries = budget.sections(run.entries).filter(|entry| severity_of(entry) >= least);
    let mut problems: Vec<Problem> = groups(source, entries)
        .into_iter()
        .filter_map(|group| Some(Problem { sort: sort(source, &group, run.outcome)?, group, score: 0 }))
        .collect();
    problems.sort_by_key(|problem| problem.group.first.range.start);
    score(&mut problems, run);

    // Without a level, what is said most often matters most.
    let order = |problem: &Problem| {
        let often = if run.outcome == Outcome::Open && problem.sort <= Sort::Logged {
            problem.group.count
        } else {
            0
        };
        (Reverse(problem.score), Reverse(often))
    };
    problems.sort_by_key(order);
    if run.outcome == Outcome::Open {
        promote_latest(&mut problems);
        return problems;
    }
    let mut seen: Vec<Sort> = Vec::new();
    for problem in &mut problems {
        problem.score -= SAMENESS_COST * seen.iter().filter(|sort| **sort == problem.sort).count() as isize;
        seen.extend((seen.len() < CLUSTER_ENTRIES).then_some(problem.sort));
    }
    problems.sort_by_key(order);

    problems
}

/// `None` for a verdict, which is shown as that, and for a bare word such as `FAILURES`.
fn sort(source: &str, group: &Group, outcome: Outcome) -> Option<Sort> {
    let entry = group.first.text(source);
    let line = LogLine::first_of(entry);
    let text = line.trimmed();
    let has_body = non_blank_lines(entry).nth(1).is_some();
    let is_bare = !has_body && !text.trim_matches(['=', ' ']).contains([' ', '\t']);
    if outcome != Outcome::Open && (is_bare || is_verdict(&line)) {
        return None;
    }
    let has_cause =
        || non_blank_lines(head(entry, CAUSE_BYTES)).any(|raw| names_a_cause(LogLine::read(raw).trimmed()));
    Some(match severity_of(group.first) {
        Severity::Fatal => Sort::Fatal,
        Severity::Suspect if !has_cause() => Sort::Wording,
        Severity::Suspect if outcome == Outcome::Open => Sort::Logged,
        Severity::Error if outcome != Outcome::Open && line.has_own_time() => Sort::Logged,
        Severity::Error if outcome == Outcome::Open && !is_diagnostic(text) => Sort::Error,
        Severity::Suspect => Sort::Error,
        Severity::Exit => Sort::Exit,
        // A service's log has no tests in it, whatever its lines call failed.
        Severity::Failure if line.has_own_time() => Sort::Error,
        Severity::Failure if has_body => Sort::Report,
        _ if is_diagnostic(text) || is_panic(text) || text.starts_with("error[") => Sort::Diagnostic,
        Severity::Failure => Sort::FailedTest,
        _ if has_cause() => Sort::ErrorWithCause,
        _ if is_traceback(text) => Sort::Traceback,
        _ => Sort::Error,
    })
}

/// Scores `problems`, which are in the order of the log. Of a compiler's errors the first is the cause, so they
/// all get the nearness of the last.
fn score(problems: &mut [Problem], run: &Run) {
    let mut cluster: Option<(usize, isize)> = None;
    for problem in problems.iter_mut().rev() {
        let [first, last] = [problem.group.first, problem.group.last].map(|entry| run.index_of(entry));
        let is_precise = problem.sort >= Sort::Diagnostic;
        let mut gain = nearness(run, last);
        if is_precise {
            let shared = cluster.filter(|(start, _)| *start <= last + CLUSTER_ENTRIES);
            gain = shared.map_or(gain, |(_, shared)| gain.max(shared));
            cluster = Some((first, gain));
        } else if run.first_of_last_exits().is_some_and(|exit| first > exit) {
            gain -= AFTERMATH_COST;
        }
        problem.score = problem.sort as isize + gain - REPEAT_COST * problem.group.rank as isize;
    }
}

fn nearness(run: &Run, index: usize) -> isize {
    let exit = run.exits.get(run.exits.partition_point(|&exit| exit < index));
    let gain = exit.and_then(|exit| NEARNESS.iter().find(|(within, _)| exit - index <= *within));
    gain.map_or(0, |(_, gain)| *gain)
}

/// What ended a service is at its end, so the last of its gravest errors is not left out.
fn promote_latest(problems: &mut [Problem]) {
    const PLACE: usize = 2;
    let latest =
        (0..problems.len()).max_by_key(|&at| (problems[at].sort, problems[at].group.last.range.start));
    if let Some(at) = latest.filter(|&at| at > PLACE && problems[at].sort != Sort::Diagnostic) {
        problems[PLACE..=at].rotate_right(1);
    }
}
