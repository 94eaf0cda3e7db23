//! Logs and the output of builds and tests: entries, their templates and their errors.

mod dialect;
mod elsewhere;
mod entries;
mod findings;
mod groups;
mod headline;
pub mod in_json;
mod level;
mod line;
mod ranking;
mod reports;
mod requests;
mod routine;
mod run;
mod sniff;
mod span;
mod tally;
mod templates;
mod time;
mod tools;
mod verdict;
mod wording;

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::lines::non_blank_lines;
use memchr::memmem;

use crate::budget::Budget;
use crate::detector::Detector;
use crate::text::excerpt::{excerpt, join_facts};
use crate::text::lines::line_count;
use crate::text::partition::{LARGE, Partition};
use crate::text::runs::text_of;
use crate::{Digest, Fallback, Label, Role, Section, clip, count, thousands};
use dialect::{LogNode, severity_of};
use findings::{entry_highlight, findings};
use headline::headline;
use level::Severity;
use line::LogLine;
use routine::Routine;
use run::{ERROR_MARK, Outcome, Run};
use span::TimeSpan;
use tally::Tally;

pub use elsewhere::errors_in;
pub use routine::line_templates;
pub use sniff::{explains, guess, is_log_line, sniff};

pub const EXAMPLE: &str = "10:00:01 INFO started\n10:00:02 WARN slow disk\n10:00:03 ERROR disk full\n";

/// What GitHub Actions starts a step with.
const STEP_MARK: &str = "##[group]";

/// A longer entry is split into its lines.
const LONG_ENTRY_BYTES: usize = 4 * LARGE;

// How much is shown of each thing.
const HEADLINE_BYTES: usize = 300;
const STEP_NAME_BYTES: usize = 100;
const RUN_END_BYTES: usize = 56;

pub struct Log;

impl Detector for Log {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        let range = section.range.clone();
        let mut parts = match LogNode::of(section) {
            LogNode::Whole => steps(source, range.clone(), budget),
            LogNode::Step => Vec::new(),
            LogNode::Entry(_) => return Ok(long_entry_lines(source, range, budget)),
            LogNode::Line => return Ok(Vec::new()),
        };
        if parts.is_empty() {
            parts = entries::split(source, range.clone(), budget);
        }
        Ok(if parts.len() > 1 { parts } else { long_entry_lines(source, range, budget) })
    }

    fn label(&self, source: &str, section: &Section, _: &Budget) -> Label {
        let text = section.text(source);
        let lines = line_count(text);
        match LogNode::of(section) {
            LogNode::Whole => Label::new("", count(lines, "line")),
            LogNode::Step => {
                let first = LogLine::first_of(text);
                let (name, role) = match first.output().split_once(STEP_MARK) {
                    Some((_, name)) => (name, Role::Named),
                    None => (first.output(), Role::Content),
                };
                let summary = join_facts([outcome_of_steps(text), count(lines, "line")], "; ");
                Label { role, ..Label::new(excerpt(name, STEP_NAME_BYTES), summary) }
            }
            _ if lines > 1 => {
                Label::new("", format!("{} ({})", headline(text, HEADLINE_BYTES), count(lines, "line")))
            }
            _ => Label::new("", headline(text, HEADLINE_BYTES)),
        }
    }

    fn digest(&self, source: &str, _: &Section, children: &[Section], budget: &Budget) -> Digest {
        let entries = entries_of(source, children, budget);
        let run = Run::of(source, &entries, budget);
        let findings = findings(source, &run, budget);
        let is_open = run.outcome == Outcome::Open;
        let mut times = TimeSpan::default();
        let mut routine = Routine::default();
        for entry in budget.sections(&*entries) {
            let raw = non_blank_lines(entry.text(source)).next().unwrap_or_default();
            let line = LogLine::read(raw);
            times.add(raw, &line);
            // What a run did on its way says little once it has ended or failed.
            if is_open && !findings.is_precise {
                routine.add(&line, severity_of(entry) == Severity::Normal);
            }
        }

        let mut highlights = findings.highlights;
        let rarities = routine.rarities().into_iter();
        highlights.extend(rarities.map(|index| entry_highlight(source, &entries[index], HEADLINE_BYTES)));
        // A tool's own totals are the ones to trust.
        let tally = Some(Tally::of(&entries))
            .filter(|tally| is_open && tally.is_exact())
            .map(|tally| tally.counts())
            .unwrap_or_default();
        let failed = failed_steps(source, children, budget);
        let unshown = match findings.unshown {
            // So are its totals of failures.
            _ if !run.verdicts.is_empty() => None,
            0 => None,
            1 => Some("1 more entry reports a failure; use search".to_owned()),
            more => Some(format!("{} more entries report failures; use search", thousands(more))),
        };
        let lines = count(line_count(text_of(source, children)), "line");
        Digest {
            summary: Some(join_facts([lines, tally, times.describe()], "; ")),
            // Once the step that failed is named, the names of the others help no one choose.
            uniform: !are_steps(children) || failed.is_some(),
            notes: failed.into_iter().chain(unshown).chain(routine.notes()).collect(),
            highlights,
            ..Digest::default()
        }
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        let is_exact = Tally::of(children).is_exact();
        let errors = |tally: Tally| if is_exact { tally.counts() } else { tally.sign() };
        let describe = |run: &&[Section]| {
            let facts = if are_steps(run) {
                [outcome_of_steps(text_of(source, run)), ends(source, run, budget)]
            } else {
                [
                    errors(Tally::of(run)),
                    times(source, run, budget).unwrap_or_else(|| ends(source, run, budget)),
                ]
            };
            join_facts(facts, "; ")
        };
        runs.iter().map(describe).collect()
    }
}

/// Names the steps of a CI job in which the runner reports an error.
fn failed_steps(source: &str, children: &[Section], budget: &Budget) -> Option<String> {
    let steps = budget.sections(children).filter(|child| LogNode::of(child) == LogNode::Step);
    let failed = steps.filter(|step| has_runner_error(step.text(source)));
    let titles = join_facts(failed.map(|step| Log.label(source, step, budget).title), "; ");
    (!titles.is_empty()).then(|| format!("failed in: {titles}"))
}

fn has_runner_error(text: &str) -> bool {
    memmem::find(text.as_bytes(), ERROR_MARK.as_bytes()).is_some()
}

fn outcome_of_steps(text: &str) -> String {
    if has_runner_error(text) { "failed".to_owned() } else { String::new() }
}

/// The times that a run of entries spans.
fn times(source: &str, run: &[Section], budget: &Budget) -> Option<String> {
    let mut times = TimeSpan::default();
    for raw in budget.sections(run).filter_map(|entry| non_blank_lines(entry.text(source)).next()) {
        times.add(raw, &LogLine::read(raw));
    }
    Some(times.describe()).filter(|times| !times.is_empty())
}

/// The first and the last of a run.
fn ends(source: &str, run: &[Section], budget: &Budget) -> String {
    let [first, last] = [run.first(), run.last()].map(|end| {
        let Label { title, summary, .. } = end.map(|end| Log.label(source, end, budget)).unwrap_or_default();
        clip(if title.is_empty() { &summary } else { &title }, RUN_END_BYTES).into_owned()
    });
    if run.len() == 1 { first } else { format!("{first} … {last}") }
}

fn are_steps(sections: &[Section]) -> bool {
    sections.first().is_some_and(|first| LogNode::of(first) == LogNode::Step)
}

/// The steps of a GitHub Actions job, or none if it is not one.
fn steps(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let text = source.get(range.clone()).unwrap_or_default();
    let mut partition = Partition::new(range.clone());
    partition.cut(range.start, LogNode::Step.format());
    let mut done = 0;
    for mark in budget.watch(memmem::find_iter(text.as_bytes(), STEP_MARK), |_| STEP_MARK.len()) {
        if let Some(line_end) = memchr::memrchr(b'\n', &text.as_bytes()[done..mark]) {
            partition.cut(range.start + done + line_end + 1, LogNode::Step.format());
        }
        done = mark;
    }
    partition.finish_if_several()
}

fn long_entry_lines(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let mut partition = Partition::new(range.clone());
    if range.len() > LONG_ENTRY_BYTES {
        for line in budget.lines(source, range).filter(|line| !line.is_blank()) {
            partition.cut(line.start, LogNode::Line.format());
        }
    }
    partition.finish_if_several()
}

/// `children` themselves or, if they are steps, the entries in them.
fn entries_of<'a>(source: &str, children: &'a [Section], budget: &Budget) -> Cow<'a, [Section]> {
    if !are_steps(children) {
        return Cow::Borrowed(children);
    }
    budget.sections(children).flat_map(|step| entries::split(source, step.range.clone(), budget)).collect()
}
