//! What the outline of a log shows first: the cause of a failure, the verdict, and the exit.

use super::dialect::severity_of;
use super::groups::{Group, groups};
use super::headline::{SEPARATOR, headline};
use super::level::Severity;
use super::line::LogLine;
use super::ranking::{self, Problem, Sort};
use super::run::{Outcome, Run};
use super::tools::is_progress;
use crate::budget::Budget;
use crate::{Highlight, Section};

/// All highlights together, which leaves an outline of the default size room for its sections.
const ALL_BYTES: usize = 2_750;
/// What an outline adds to each: an id and a mark.
const OVERHEAD_BYTES: usize = 14;
/// The first few problems are quoted at length.
const MAIN_PROBLEMS: usize = 3;
const MAIN_BYTES: usize = 560;
const OTHER_BYTES: usize = 260;

const MAX_PROBLEMS: usize = 10;
/// Of errors in a run that passed, and of warnings, a few are enough. So are fewer exits.
const FEW: usize = 3;
const MAX_WORDINGS: usize = 5;
const MAX_EXITS: usize = 2;
/// How many entries may explain an exit, and how far before it they may be.
const LAST_WORDS: usize = 3;
const LAST_WORDS_REACH: usize = 8;
/// A shorter line is as quickly said again as referred to.
const MIN_REPEAT_BYTES: usize = 60;

pub struct Findings {
    pub highlights: Vec<Highlight>,
    /// The entries with errors or failures that no highlight stands for.
    pub unshown: usize,
    /// The likeliest cause is a compiler's error or the report of a test.
    pub is_precise: bool,
}

pub fn findings(source: &str, run: &Run, budget: &Budget) -> Findings {
    let all = ranking::problems(source, run, budget);
    let problems = chosen(&all, run.outcome);
    let has_failed = run.outcome == Outcome::Failed;
    let mut groups = problems.iter().map(|problem| &problem.group);
    let mut verdicts = run.verdicts.iter().cloned();
    let mut shown = Shown::default();

    let needs_last_words = has_failed && !problems.first().is_some_and(|problem| problem.is_convincing());
    let mut last_words = needs_last_words.then(|| last_words(source, run)).flatten();
    if problems.first().is_none_or(|problem| problem.sort <= Sort::Exit) {
        shown.extend(last_words.take());
    }
    shown.add_groups(source, groups.by_ref().take(usize::from(has_failed)));
    shown.extend(verdicts.next());
    let last_exit = run.exits.last().filter(|_| has_failed);
    shown.extend(last_exit.map(|&exit| entry_highlight(source, &run.entries[exit], OTHER_BYTES)));
    shown.add_groups(source, groups.by_ref().take(MAIN_PROBLEMS - 1));
    shown.extend(verdicts.chain(last_words));
    shown.add_groups(source, groups);

    shown.add_groups(source, &first_groups(source, run, Severity::Notable, MAX_PROBLEMS, budget));
    if !has_failed {
        shown.add_groups(source, &first_groups(source, run, Severity::Warning, FEW, budget));
    }
    let is_unshown = |group: &&Group| {
        severity_of(group.first) > Severity::Exit && !shown.covered.contains(&group.first.range.start)
    };
    let unshown = all.iter().map(|problem| &problem.group).filter(is_unshown).map(|group| group.count).sum();
    let is_precise = problems.first().is_some_and(|problem| problem.sort >= Sort::Diagnostic);
    Findings { highlights: shown.highlights, unshown, is_precise }
}

fn chosen<'a>(all: &'a [Problem<'a>], outcome: Outcome) -> Vec<&'a Problem<'a>> {
    let mut problems: Vec<_> =
        all.iter().filter(|problem| outcome == Outcome::Open || !problem.is_noise_beside(&all[0])).collect();
    for (sort, most) in [(Sort::Wording, MAX_WORDINGS), (Sort::Logged, FEW), (Sort::Exit, MAX_EXITS)] {
        let mut seen = 0;
        problems.retain(|problem| {
            seen += usize::from(problem.sort == sort);
            problem.sort != sort || seen <= most
        });
    }
    problems.truncate(if outcome == Outcome::Passed { FEW } else { MAX_PROBLEMS });
    problems
}

/// The highlights so far, which stop growing when their room is full.
#[derive(Default)]
struct Shown {
    highlights: Vec<Highlight>,
    groups: usize,
    /// Where the groups start that are quoted, or that only repeat one which is.
    covered: Vec<usize>,
}

impl Shown {
    fn add(&mut self, highlight: Highlight) -> bool {
        let all = self.highlights.iter().chain([&highlight]);
        let has_room = all.map(|known| known.text.len() + OVERHEAD_BYTES).sum::<usize>() <= ALL_BYTES;
        let is_said = |known: &Highlight| {
            known.range.start == highlight.range.start || known.text.contains(&highlight.text)
        };
        let is_added = has_room && !self.highlights.iter().any(is_said);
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
            let max_bytes = if self.groups < MAIN_PROBLEMS { MAIN_BYTES } else { OTHER_BYTES };
            let text = self.without_repeats(&headline(group.first.text(source), max_bytes));
            let is_repeat = severity_of(group.first) == Severity::Failure && self.names_test(&text);
            let is_added = !is_repeat && self.add(group.highlight(text));
            self.groups += usize::from(is_added);
            if is_added || is_repeat || self.quotes(group.first) {
                self.covered.push(group.first.range.start);
            }
        }
    }

    /// Whether `mark` only says again that a test failed. pytest's summary is kept, since it has the id to run.
    fn names_test(&self, mark: &str) -> bool {
        let is_name = |word: &&str| word.contains(char::is_lowercase) && *word != "test";
        let names = mark.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_name);
        let is_named = |known: &Highlight| names.clone().all(|name| known.text.contains(name));
        !mark.starts_with("FAILED ") && !mark.contains(SEPARATOR) && self.highlights.iter().any(is_named)
    }

    /// Tests that fail for one reason give it once.
    fn without_repeats(&self, headline: &str) -> String {
        let is_said = |line: &str| {
            let line = line.trim_end_matches('…');
            line.len() >= MIN_REPEAT_BYTES && self.highlights.iter().any(|known| known.text.contains(line))
        };
        let lines = headline.split(SEPARATOR).enumerate();
        let mut lines: Vec<_> =
            lines.map(|(at, line)| if at > 0 && is_said(line) { "(as above)" } else { line }).collect();
        lines.dedup();
        lines.join(SEPARATOR)
    }

    fn quotes(&self, entry: &Section) -> bool {
        let overlaps =
            |known: &Highlight| known.range.start < entry.range.end && entry.range.start < known.range.end;
        self.highlights.iter().any(overlaps)
    }
}

/// What was said just before the exits that end a run. A script often explains itself in words that no list has.
fn last_words(source: &str, run: &Run) -> Option<Highlight> {
    let exit = run.first_of_last_exits()?;
    let is_told = |entry: &&Section| {
        let line = LogLine::first_of(entry.text(source));
        let is_verdict = run.verdicts.iter().any(|verdict| entry.range.contains(&verdict.range.start));
        severity_of(entry) == Severity::Normal
            && !(is_verdict || is_progress(line.trimmed()) || line.trimmed().starts_with("##["))
    };
    let before = run.entries[exit.saturating_sub(LAST_WORDS_REACH)..exit].iter().rev();
    let in_step =
        before.take_while(|entry| !LogLine::first_of(entry.text(source)).trimmed().starts_with("##[group]"));
    let mut told: Vec<&Section> = in_step.filter(is_told).take(LAST_WORDS).collect();
    told.reverse();
    let texts: Vec<String> = told.iter().map(|entry| headline(entry.text(source), OTHER_BYTES)).collect();
    Some(Highlight { range: told.first()?.range.clone(), text: texts.join(SEPARATOR) })
}

/// The first `most` groups of `severity`, each kind once before any twice.
fn first_groups<'a>(
    source: &str,
    run: &Run<'a>,
    severity: Severity,
    most: usize,
    budget: &Budget,
) -> Vec<Group<'a>> {
    let mut groups =
        groups(source, budget.sections(run.entries).filter(|entry| severity_of(entry) == severity));
    groups.sort_by_key(|group| (group.rank, group.first.range.start));
    groups.truncate(most);
    groups
}

pub fn entry_highlight(source: &str, entry: &Section, max_bytes: usize) -> Highlight {
    Highlight { range: entry.range.clone(), text: headline(entry.text(source), max_bytes) }
}
