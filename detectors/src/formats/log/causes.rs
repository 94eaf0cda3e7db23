//! Picks what the outline of a log shows first: the cause of a failure, the verdict, and the exit.

use std::cmp::Reverse;
use std::ops::Range;

use super::dialect::severity_of;
use super::entries::{RUN_MARK, is_traceback};
use super::groups::{Group, groups};
use super::headline::headline;
use super::level::Severity;
use super::line::LogLine;
use super::reports::report;
use super::tools::{is_diagnostic, is_panic, is_progress};
use super::verdict::{self, is_verdict};
use super::wording::names_a_cause;
use crate::budget::Budget;
use crate::text::runs::range_of;
use crate::{Highlight, Section};

/// All highlights together, which leaves an outline of the default size room for its sections.
const ALL_BYTES: usize = 2_750;
/// What an outline adds to each: an id and a mark.
const OVERHEAD_BYTES: usize = 14;
/// The first few causes are quoted at length.
const MAIN_CAUSES: usize = 3;
const MAIN_BYTES: usize = 560;
const OTHER_BYTES: usize = 260;

const MAX_CAUSES: usize = 10;
/// Of errors in a run that passed, of mere wording, of exits and of warnings, a few are enough.
const FEW: usize = 3;
/// How many entries before an exit may explain it.
const LAST_WORDS: usize = 3;
const LAST_WORD_BYTES: usize = 200;

/// What a cause gains if an exit follows within so many entries.
const NEARNESS: [(usize, isize); 4] = [(3, 30), (12, 22), (100, 14), (1_000, 6)];
/// What it loses for each group like it that comes before, and for coming after the last exit.
const REPEAT_COST: isize = 14;
const AFTERMATH_COST: isize = 30;

/// How a log ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// It has no verdict and no exit, as a service's has none.
    Open,
    Passed,
    Failed,
}

pub struct Findings {
    pub highlights: Vec<Highlight>,
    pub outcome: Outcome,
    /// The entries with errors or failures that no highlight stands for.
    pub unshown: usize,
}

pub fn findings(source: &str, all: &[Section], budget: &Budget) -> Findings {
    let entries = failing_steps(source, all, budget).map_or(all, |steps| &all[steps]);
    let exits: Vec<usize> = (0..entries.len()).filter(|&index| is_exit(source, &entries[index])).collect();
    let verdicts = verdict::find(source, range_of(entries).unwrap_or_default(), entries);
    let outcome = match (verdicts.highlights.first(), exits.last()) {
        _ if verdicts.is_failing => Outcome::Failed,
        // A command may fail on the way to a run that passes.
        (Some(verdict), exit) if exit.is_none_or(|&exit| entries[exit].range.start < verdict.range.start) => {
            Outcome::Passed
        }
        (_, Some(_)) => Outcome::Failed,
        _ => Outcome::Open,
    };
    let mut verdicts =
        verdicts.highlights.into_iter().filter(|_| verdicts.is_failing || outcome == Outcome::Passed);

    let causes = ranked_causes(source, entries, &exits, outcome, budget);
    let mut shown = Shown::default();
    let mut causes = causes.iter();
    if outcome == Outcome::Passed {
        shown.extend(verdicts.next());
    }
    shown.add_groups(source, causes.next());
    shown.extend(verdicts.next());
    if let Some(&exit) = exits.last().filter(|_| outcome == Outcome::Failed) {
        shown.extend([entry_highlight(source, &entries[exit], OTHER_BYTES)]);
    }
    shown.add_groups(source, causes.by_ref().take(MAIN_CAUSES - 1));
    shown.extend(verdicts);
    if outcome == Outcome::Failed {
        let last_words = last_words(source, entries, &exits, &shown);
        shown.extend(last_words);
    }
    shown.add_groups(source, causes);
    shown.add_groups(source, &first_groups(source, all, Severity::Notable, MAX_CAUSES, budget));
    if outcome != Outcome::Failed {
        shown.add_groups(source, &first_groups(source, all, Severity::Warning, FEW, budget));
    }
    let is_unshown = |entry: &&Section| severity_of(entry) > Severity::Exit && !shown.quotes(entry);
    let unshown = all.iter().filter(is_unshown).count().saturating_sub(shown.alike);
    Findings { highlights: shown.highlights, outcome, unshown }
}

/// The highlights so far, which stop growing when their room is full.
#[derive(Default)]
struct Shown {
    highlights: Vec<Highlight>,
    groups: usize,
    /// The errors and failures that are counted as like one that is quoted.
    alike: usize,
}

impl Shown {
    fn add(&mut self, highlight: Highlight) -> bool {
        let taken: usize =
            self.highlights.iter().chain([&highlight]).map(|known| known.text.len() + OVERHEAD_BYTES).sum();
        let is_said = |known: &Highlight| {
            known.range.start == highlight.range.start || known.text.contains(&highlight.text)
        };
        let is_added = taken <= ALL_BYTES && !self.highlights.iter().any(is_said);
        if is_added {
            self.highlights.push(highlight);
        }
        is_added
    }

    fn extend(&mut self, highlights: impl IntoIterator<Item = Highlight>) {
        for highlight in highlights {
            self.add(highlight);
        }
    }

    fn add_groups<'a>(&mut self, source: &str, groups: impl IntoIterator<Item = &'a Group<'a>>) {
        for group in groups {
            let max_bytes = if self.groups < MAIN_CAUSES { MAIN_BYTES } else { OTHER_BYTES };
            if self.add(group.highlight(source, max_bytes)) {
                self.groups += 1;
                self.alike += if severity_of(group.first) > Severity::Exit { group.count - 1 } else { 0 };
            }
        }
    }

    fn quotes(&self, entry: &Section) -> bool {
        self.highlights
            .iter()
            .any(|known| known.range.start < entry.range.end && entry.range.start < known.range.end)
    }
}

/// In a CI job, the entries from the start of the first step that failed to the last error of the runner's.
/// What other steps call errors did no harm.
fn failing_steps(source: &str, entries: &[Section], budget: &Budget) -> Option<Range<usize>> {
    let starts_with =
        |entry: &Section, mark| LogLine::first_of(entry.text(source)).trimmed().starts_with(mark);
    let is_runner_error =
        |entry: &Section| severity_of(entry) >= Severity::Exit && starts_with(entry, "##[error]");
    let first = budget.sections(entries).position(is_runner_error)?;
    let last = entries.iter().rposition(is_runner_error)?;
    Some(entries[..first].iter().rposition(|entry| starts_with(entry, RUN_MARK)).unwrap_or(0)..last + 1)
}

fn is_exit(source: &str, entry: &Section) -> bool {
    match severity_of(entry) {
        Severity::Exit => true,
        Severity::Error => {
            entry.text(source).get(..OTHER_BYTES).unwrap_or(entry.text(source)).contains("##[error]")
        }
        _ => false,
    }
}

/// The groups of problems, the likeliest cause first.
fn ranked_causes<'a>(
    source: &str,
    entries: &'a [Section],
    exits: &[usize],
    outcome: Outcome,
    budget: &Budget,
) -> Vec<Group<'a>> {
    let least = if outcome == Outcome::Passed { Severity::Failure } else { Severity::Suspect };
    let mut causes = groups(source, budget.sections(entries).filter(|entry| severity_of(entry) >= least));
    causes.retain(|group| {
        outcome == Outcome::Open || !is_verdict(&LogLine::first_of(group.first.text(source)))
    });
    let latest = causes.iter().map(|group| (severity_of(group.last), group.last.range.start)).max();
    causes.sort_by_cached_key(|group| {
        // What ended a service is at its end.
        let is_latest =
            outcome == Outcome::Open && latest.is_some_and(|(_, start)| start == group.last.range.start);
        let order = if is_latest && group.count == 1 { 0 } else { group.first.range.start };
        let score = weight(source, group.first) + nearness(entries, exits, group.last)
            - REPEAT_COST * group.rank as isize;
        (Reverse(score), order)
    });
    let mut counts = [0; 2];
    causes.retain(|group| {
        let weak =
            [Severity::Suspect, Severity::Exit].iter().position(|weak| *weak == severity_of(group.first));
        weak.is_none_or(|weak| {
            counts[weak] += 1;
            counts[weak] <= FEW
        })
    });
    causes.truncate(if outcome == Outcome::Passed { FEW } else { MAX_CAUSES });
    causes
}

/// How much an entry of its kind tends to tell of the cause.
fn weight(source: &str, entry: &Section) -> isize {
    let line = LogLine::first_of(entry.text(source));
    let text = line.trimmed();
    match severity_of(entry) {
        Severity::Fatal => 100,
        Severity::Exit => 40,
        Severity::Suspect if names_a_cause(text) => 65,
        Severity::Suspect => 35,
        _ if report(line.message()).is_some() => 100,
        _ if is_diagnostic(text) || is_panic(text) || text.starts_with("error[") => 90,
        Severity::Failure => 75,
        _ if is_traceback(text) => 65,
        _ => 70,
    }
}

fn nearness(entries: &[Section], exits: &[usize], entry: &Section) -> isize {
    let index = entries.partition_point(|other| other.range.start < entry.range.start);
    match exits.get(exits.partition_point(|&exit| exit < index)) {
        Some(exit) => {
            NEARNESS.iter().find(|(within, _)| exit - index <= *within).map_or(0, |(_, gain)| *gain)
        }
        None if exits.is_empty() => 0,
        None => -AFTERMATH_COST,
    }
}

/// What was said just before the exits that end a run, if nothing that is shown stands there. A script often
/// explains itself in words that no list has.
fn last_words(source: &str, entries: &[Section], exits: &[usize], shown: &Shown) -> Option<Highlight> {
    let mut end = *exits.last()?;
    for &exit in exits.iter().rev() {
        if exit + LAST_WORDS >= end {
            end = exit;
        }
    }
    let before = &entries[end.saturating_sub(LAST_WORDS)..end];
    let is_told = |entry: &Section| {
        let line = LogLine::first_of(entry.text(source));
        !(shown.quotes(entry) || is_progress(line.trimmed()) || line.trimmed().starts_with("##["))
    };
    let is_explained = before.iter().any(|entry| {
        severity_of(entry) > Severity::Exit || is_verdict(&LogLine::first_of(entry.text(source)))
    });
    let told: Vec<&Section> = before.iter().filter(|entry| !is_explained && is_told(entry)).collect();
    let texts: Vec<String> = told.iter().map(|entry| headline(entry.text(source), LAST_WORD_BYTES)).collect();
    Some(Highlight { range: told.first()?.range.clone(), text: texts.join(" … ") })
}

/// The first `most` groups of `severity`, each kind once before any twice.
fn first_groups<'a>(
    source: &str,
    entries: &'a [Section],
    severity: Severity,
    most: usize,
    budget: &Budget,
) -> Vec<Group<'a>> {
    let mut groups = groups(source, budget.sections(entries).filter(|entry| severity_of(entry) == severity));
    groups.sort_by_key(|group| (group.rank, group.first.range.start));
    groups.truncate(most);
    groups
}

pub fn entry_highlight(source: &str, entry: &Section, max_bytes: usize) -> Highlight {
    Highlight { range: entry.range.clone(), text: headline(entry.text(source), max_bytes) }
}
