//! The output of `git log`, by commit.

pub mod blame;
mod sniff;
mod tally;

use foldout_base::lines::{head, non_blank_lines, tail_lines};

use super::diff::{self, Changes};
use crate::budget::Budget;
use crate::detector::Detector;
use crate::dialect::dialects;
use crate::text::commit::{Commit, MIN_HASH, SHORT_HASH, after_graph, plain_start};
use crate::text::excerpt::join_facts;
use crate::text::partition::Partition;
use crate::{Digest, Fallback, Kind, Label, Role, Section, clip};
use sniff::Layout;
use tally::Tally;

pub use sniff::{explains, sniff};

pub const EXAMPLE: &str =
    "commit 5f2c9e1a\nAuthor: Ada\n\n    Add a shelf\n\ncommit 77b0d3ce\nAuthor: Ada\n\n    Start\n";

/// What every dialect of this format starts with.
pub const DIALECT_PREFIX: &str = "git";

dialects! {
    /// What a section of a history is.
    enum HistoryNode {
        History = "git",
        Commit = "git-commit",
        /// A commit without its patch.
        Message = "git-message",
    }
}

/// The totals of `--stat` are within this much of a commit's end.
const STAT_WINDOW_BYTES: usize = 600;
const SPAN_END_BYTES: usize = 40;

pub struct Commits;

impl Detector for Commits {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        Ok(match HistoryNode::of(section) {
            HistoryNode::History => commits(source, section, budget),
            HistoryNode::Commit => message_and_files(source, section, budget),
            HistoryNode::Message | HistoryNode::Other => Vec::new(),
        })
    }

    fn label(&self, source: &str, section: &Section, budget: &Budget) -> Label {
        let text = section.text(source);
        if HistoryNode::of(section) == HistoryNode::History {
            return Label::new("", "git history");
        }
        let Commit { hash, subject, author, date } = Commit::read(text);
        let changes = match patch_start(source, section, budget) {
            Some(start) => Changes::of(&source[start..section.range.end], budget),
            None => non_blank_lines(tail_lines(text, STAT_WINDOW_BYTES))
                .find_map(|line| stat_totals(after_graph(&plain_start(line))))
                .unwrap_or_default(),
        };
        let short = head(&hash, SHORT_HASH);
        let label =
            Label::new(format!("{short} {subject}"), join_facts([date, author, changes.with_files()], ", "));
        if HistoryNode::of(section) == HistoryNode::Message {
            return Label { role: Role::Lead, ..label };
        }
        Label { names: vec![short.to_owned(), head(&hash, MIN_HASH).to_owned(), hash.clone()], ..label }
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        let is_history = HistoryNode::of(parent) == HistoryNode::History;
        Digest { summary: is_history.then(|| tally(source, children, budget).summary()), ..Digest::default() }
    }

    fn describe_runs(
        &self,
        source: &str,
        parent: &Section,
        children: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        if HistoryNode::of(parent) != HistoryNode::History {
            return diff::Diff.describe_runs(source, parent, children, runs, budget);
        }
        runs.iter().map(|run| span(source, run, budget)).collect()
    }
}

/// The author and date of the commit that `text` starts with.
pub fn byline(text: &str) -> String {
    let Commit { author, date, .. } = Commit::read(text);
    join_facts([author, date], ", ")
}

fn commits(source: &str, history: &Section, budget: &Budget) -> Vec<Section> {
    let Some(layout) = Layout::of(history.text(source)) else { return Vec::new() };
    let mut partition = Partition::new(history.range.clone());
    for line in budget.lines(source, history.range.clone()) {
        if layout.starts_commit(line.text, &source[line.end..history.range.end]) {
            // A line such as `Commit history:` is no part of the first commit.
            if partition.last().is_none()
                && non_blank_lines(&source[history.range.start..line.start]).next().is_some()
            {
                partition.cut(history.range.start, crate::types::plain());
            }
            partition.cut(line.start, HistoryNode::Commit.format(Kind::Log));
        }
    }
    partition.finish_if_several()
}

fn patch_start(source: &str, commit: &Section, budget: &Budget) -> Option<usize> {
    let mut lines = budget.lines(source, commit.range.clone());
    lines.find(|line| diff::starts_patch(&plain_start(line.text))).map(|line| line.start)
}

fn message_and_files(source: &str, commit: &Section, budget: &Budget) -> Vec<Section> {
    let Some(start) = patch_start(source, commit, budget) else { return Vec::new() };
    let mut partition = Partition::new(commit.range.clone());
    partition.cut(commit.range.start, HistoryNode::Message.format(Kind::Log));
    for part in diff::parts(source, start..commit.range.end, budget) {
        partition.cut(part.range.start, part.format);
    }
    partition.finish_if_several()
}

/// What `2 files changed, 5 insertions(+), 1 deletion(-)` says.
fn stat_totals(line: &str) -> Option<Changes> {
    let number = |word: &str| {
        line.split(", ").find(|part| part.contains(word))?.split(' ').next()?.parse::<usize>().ok()
    };
    let files = number(" file changed").or_else(|| number(" files changed"))?;
    Some(Changes { files, added: number("(+)").unwrap_or(0), removed: number("(-)").unwrap_or(0) })
}

fn read_commits(source: &str, sections: &[Section], budget: &Budget) -> impl Iterator<Item = Commit> {
    let commits = budget.sections(sections).filter(|section| HistoryNode::of(section) == HistoryNode::Commit);
    commits.map(|commit| Commit::read(commit.text(source)))
}

fn tally(source: &str, sections: &[Section], budget: &Budget) -> Tally {
    Tally::of(read_commits(source, sections, budget))
}

/// The days that a run of commits spans and, where those do not set it apart, its first and last subjects.
fn span(source: &str, run: &[Section], budget: &Budget) -> String {
    let tally = tally(source, run, budget);
    let days = tally.span().unwrap_or_default();
    if !days.is_empty() && !tally.is_one_day() {
        return days;
    }
    let ends =
        [read_commits(source, run, budget).next(), run.last().map(|last| Commit::read(last.text(source)))];
    let subjects =
        ends.into_iter().flatten().map(|commit| clip(&commit.subject, SPAN_END_BYTES).into_owned());
    join_facts([days, join_facts(subjects, " … ")], ": ")
}
