//! How a log ended: its failing exits, its verdict, and the part of it that they speak of.

use std::ops::Range;

use foldout_base::lines::head;

use super::dialect::severity_of;
use super::entries::RUN_MARK;
use super::level::Severity;
use super::line::LogLine;
use super::verdict;
use crate::budget::Budget;
use crate::text::runs::range_of;
use crate::{Highlight, Section};

/// How the runner of a CI job marks an error, and how far into a line that may be.
pub const ERROR_MARK: &str = "##[error]";
const MARK_REACH: usize = 200;
/// Exits with no more entries than this between them are one failure, passed up from program to program.
const CASCADE_GAP: usize = 12;
/// A log that goes on for more entries than this after an exit did not end with it.
const AFTERMATH_ENTRIES: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// It has no verdict and no exit, as a service's log has none.
    Open,
    Passed,
    Failed,
}

pub struct Run<'a> {
    /// In a CI job, only those from the first step that failed to the runner's last error. What other steps
    /// call errors did no harm.
    pub entries: &'a [Section],
    /// The indexes of the entries which say that a command failed. Without any, a failing verdict is one.
    pub exits: Vec<usize>,
    /// Those that agree with the outcome.
    pub verdicts: Vec<Highlight>,
    pub outcome: Outcome,
}

impl<'a> Run<'a> {
    pub fn of(source: &str, all: &'a [Section], budget: &Budget) -> Self {
        let entries = failing_steps(source, all, budget).map_or(all, |steps| &all[steps]);
        let is_exit =
            |entry: &Section| severity_of(entry) == Severity::Exit || is_runner_error(source, entry);
        let mut exits: Vec<usize> = (0..entries.len()).filter(|&index| is_exit(&entries[index])).collect();
        let found = verdict::find(source, range_of(entries).unwrap_or_default(), entries);
        let last_exit = exits.last().map(|&exit| entries[exit].range.start);
        let (outcome, verdicts) = match found.highlights.first() {
            _ if found.is_failing => (Outcome::Failed, found.highlights),
            // A command may fail on the way to a run that passes.
            Some(verdict) if last_exit < Some(verdict.range.start) => (Outcome::Passed, found.highlights),
            _ if exits.last().is_some_and(|exit| exit + AFTERMATH_ENTRIES >= entries.len()) => {
                (Outcome::Failed, Vec::new())
            }
            _ => (Outcome::Open, Vec::new()),
        };
        if outcome == Outcome::Failed && exits.is_empty() {
            let last = verdicts.iter().map(|verdict| verdict.range.start).max().unwrap_or_default();
            exits.push(entries.partition_point(|entry| entry.range.end <= last));
            exits.retain(|&exit| exit < entries.len());
        }
        Self { entries, exits, verdicts, outcome }
    }

    pub fn index_of(&self, entry: &Section) -> usize {
        self.entries.partition_point(|other| other.range.start < entry.range.start)
    }

    /// The exit that set off those at the end.
    pub fn first_of_last_exits(&self) -> Option<usize> {
        let cascade = self.exits.chunk_by(|earlier, later| later - earlier <= CASCADE_GAP).next_back()?;
        cascade.first().copied()
    }
}

fn failing_steps(source: &str, entries: &[Section], budget: &Budget) -> Option<Range<usize>> {
    let first = budget.sections(entries).position(|entry| is_runner_error(source, entry))?;
    let last = entries.iter().rposition(|entry| is_runner_error(source, entry))?;
    let opens_step = |entry: &Section| LogLine::first_of(entry.text(source)).trimmed().starts_with(RUN_MARK);
    Some(entries[..first].iter().rposition(opens_step).unwrap_or(0)..last + 1)
}

fn is_runner_error(source: &str, entry: &Section) -> bool {
    severity_of(entry) >= Severity::Exit && head(entry.text(source), MARK_REACH).contains(ERROR_MARK)
}
