//! The output of `git log`, by commit.

use foldout_base::ansi;
use foldout_base::lines::{head, head_lines, lines_of, non_blank_lines, without_bom};

use super::diff::{self, Changes};
use crate::budget::Budget;
use crate::detector::Detector;
use crate::dialect::dialects;
use crate::text::commit::{Commit, MIN_HASH, SHORT_HASH, heading_hash, oneline_hash, plain_start};
use crate::text::excerpt::{excerpt, join_facts};
use crate::text::lines::first_line;
use crate::text::partition::Partition;
use crate::text::sample::{Sample, Share};
use crate::{Digest, Fallback, Format, Kind, Label, Role, Section, clip, count, thousands};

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

const SAMPLE_BYTES: usize = 4_000;
/// The first commit starts within this many lines.
const OPENING_LINES: usize = 3;
/// The second one may come after a long patch.
const SECOND_COMMIT_BYTES: usize = 1 << 20;
/// A history with a line for each commit has this many hashes with letters in them, which are no numbers.
const MIN_ONE_LINE_COMMITS: usize = 5;

const SHOWN_AUTHORS: usize = 3;
const STAT_BYTES: usize = 80;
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
        let changes = match text.trim_end().lines().next_back().map(plain_start) {
            Some(stat) if stat.starts_with(' ') && stat.contains(" changed, ") => excerpt(&stat, STAT_BYTES),
            _ => Changes::of(text, budget).with_files(),
        };

        let short = head(&hash, SHORT_HASH);
        let label = Label::new(format!("{short} {subject}"), join_facts([date, author, changes], ", "));
        if HistoryNode::of(section) == HistoryNode::Message {
            return Label { role: Role::Lead, ..label };
        }
        Label { names: vec![short.to_owned(), head(&hash, MIN_HASH).to_owned(), hash.clone()], ..label }
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        if HistoryNode::of(parent) != HistoryNode::History {
            return Digest::default();
        }
        let mut authors = indexmap::IndexMap::<String, usize>::new();
        for commit in budget.sections(children) {
            *authors.entry(Commit::read(commit.text(source)).author).or_default() += 1;
        }
        authors.shift_remove("");
        authors.sort_by(|_, a, _, b| b.cmp(a));
        let busiest: Vec<_> = authors
            .iter()
            .take(SHOWN_AUTHORS)
            .map(|(name, commits)| format!("{name} {}", thousands(*commits)))
            .collect();
        let mut summary = format!("{}, {}", count(children.len(), "commit"), span(source, children));
        if !busiest.is_empty() {
            let others = if authors.len() > busiest.len() { ", …" } else { "" };
            summary += &format!("; {}: {}{others}", count(authors.len(), "author"), busiest.join(", "));
        }
        Digest { summary: Some(summary), ..Digest::default() }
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
        runs.iter().map(|run| span(source, run)).collect()
    }
}

/// The author and date of the commit that `text` starts with.
pub fn byline(text: &str) -> String {
    let Commit { author, date, .. } = Commit::read(text);
    join_facts([author, date], ", ")
}

fn commits(source: &str, history: &Section, budget: &Budget) -> Vec<Section> {
    let is_one_line_each = oneline_hash(&plain_start(first_line(history.text(source)))).is_some();
    let hash_in = if is_one_line_each { oneline_hash } else { heading_hash };
    let mut partition = Partition::new(history.range.clone());
    for line in budget.lines(source, history.range.clone()) {
        if hash_in(&plain_start(line.text)).is_some() {
            partition.cut(line.start, HistoryNode::Commit.format(Kind::Log));
        }
    }
    partition.finish_if_several()
}

fn message_and_files(source: &str, commit: &Section, budget: &Budget) -> Vec<Section> {
    let mut lines = budget.lines(source, commit.range.clone());
    let Some(patch) = lines.find(|line| plain_start(line.text).starts_with("diff --")) else {
        return Vec::new();
    };
    let mut partition = Partition::new(commit.range.clone());
    partition.cut(commit.range.start, HistoryNode::Message.format(Kind::Log));
    for file in diff::files(source, patch.start..commit.range.end, budget) {
        partition.cut(file.range.start, file.format);
    }
    partition.finish_if_several()
}

/// The dates of the first and last of `commits`, or their subjects if they have none.
fn span(source: &str, commits: &[Section]) -> String {
    let end = |section: Option<&Section>| {
        let commit = Commit::read(section.map_or("", |section| section.text(source)));
        let detail = if commit.date.is_empty() { &commit.subject } else { &commit.date };
        format!("{} {}", head(&commit.hash, SHORT_HASH), clip(detail, SPAN_END_BYTES))
    };
    format!("{} … {}", end(commits.first()), end(commits.last()))
}

/// A commit's message or patch may hold anything, but not a log's entries at the margin.
pub fn explains(sample: &Sample) -> Share {
    sample.share(|line| {
        oneline_hash(line).is_some() || line.contains("Date: ") || !super::log::is_log_line(line)
    })
}

/// A history, if `text` has more than one commit. A single one is a diff.
pub fn sniff(text: &str) -> Option<Format> {
    let text = without_bom(text);
    let sample = ansi::strip(head_lines(text, SAMPLE_BYTES));
    let is_history = if non_blank_lines(&sample).take(OPENING_LINES).any(|line| heading_hash(line).is_some())
    {
        lines_of(head(text, SECOND_COMMIT_BYTES))
            .filter(|line| heading_hash(&plain_start(line.text)).is_some())
            .nth(1)
            .is_some()
    } else {
        let hashes: Vec<&str> = non_blank_lines(&sample).filter_map(oneline_hash).collect();
        let lettered = hashes.iter().filter(|hash| hash.contains(char::is_alphabetic)).count();
        oneline_hash(first_line(&sample)).is_some()
            && lettered >= MIN_ONE_LINE_COMMITS
            && lettered * 3 >= non_blank_lines(&sample).count() * 2
    };
    is_history.then(|| HistoryNode::History.format(Kind::Log))
}
