//! Recognises a history, and tells how its commits start.

use foldhash::HashSet;
use foldout_base::ansi;
use foldout_base::lines::{head, head_lines, lines_of, non_blank_lines, without_bom};

use super::HistoryNode;
use crate::formats::log::is_log_line;
use crate::text::commit::{after_graph, heading_hash, labelled_hash, oneline_hash, plain_start};
use crate::text::lines::{sample_of, starts_with_any};
use crate::text::sample::{Sample, Share};
use crate::{Format, Kind};

/// The first commit starts within this many lines.
const OPENING_LINES: usize = 3;
const OPENING_BYTES: usize = 4_000;
/// The second one may come after a long patch.
const SECOND_COMMIT_BYTES: usize = 1 << 20;
/// A history with only a line for each commit has this many hashes with letters in them, which are no numbers.
const MIN_ONE_LINE_COMMITS: usize = 5;
/// After a request's id, these show a log.
const LEVELS: [&str; 7] = ["INFO ", "DEBUG ", "WARN", "ERROR ", "TRACE ", "GET /", "POST /"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// `commit 5f2c9e1…`.
    Headed,
    /// `From 5f2c9e1…`.
    Mailed,
    /// `Commit: 5f2c9e1…`, then `Author:`, `Date:` and `Message:`.
    Labelled,
    /// `5f2c9e1 Subject`.
    OneLine,
}

impl Layout {
    pub fn of(text: &str) -> Option<Self> {
        non_blank_lines(head_lines(text, OPENING_BYTES)).take(OPENING_LINES).find_map(|line| {
            let line = plain_start(line);
            let layouts = [Self::Headed, Self::Mailed, Self::Labelled, Self::OneLine];
            layouts.into_iter().find(|layout| layout.hash_in(&line).is_some())
        })
    }

    fn hash_in(self, line: &str) -> Option<&str> {
        match self {
            Self::Headed | Self::Mailed => {
                heading_hash(line).filter(|_| line.starts_with("From ") == (self == Self::Mailed))
            }
            Self::Labelled => labelled_hash(line),
            Self::OneLine => oneline_hash(line),
        }
    }

    /// Whether a commit starts on `line`, which `rest` follows.
    pub fn starts_commit(self, line: &str, rest: &str) -> bool {
        // These messages are not indented, and may quote a commit.
        let is_quoted = self == Self::Labelled && !rest.starts_with("Author:");
        !is_quoted && self.hash_in(&plain_start(line)).is_some()
    }
}

/// A commit's message or patch may hold anything, but not a log's entries at the margin.
pub fn explains(sample: &Sample) -> Share {
    sample.share(|line| {
        oneline_hash(line).is_some()
            || line.contains("Date: ")
            || line.starts_with(['+', '-', ' ', '|'])
            || !is_log_line(line)
    })
}

/// A history, if `text` has more than one commit. A single one is a diff.
pub fn sniff(text: &str) -> Option<Format> {
    let text = without_bom(text);
    let layout = Layout::of(text)?;
    let has_several = || {
        let lines = lines_of(head(text, SECOND_COMMIT_BYTES));
        lines.filter(|line| layout.starts_commit(line.text, &text[line.end..])).nth(1).is_some()
    };
    let is_history = match layout {
        Layout::Headed | Layout::Mailed => has_several(),
        Layout::Labelled => has_several() && are_labels_in_step(sample_of(text)),
        Layout::OneLine => is_one_line_each(&ansi::strip(sample_of(text))) && has_several(),
    };
    is_history.then(|| HistoryNode::History.format(Kind::Log))
}

/// One version of the git server puts values under the wrong labels, and such commits cannot be counted.
fn are_labels_in_step(sample: &str) -> bool {
    let mut authors = non_blank_lines(sample).filter_map(|line| line.strip_prefix("Author: "));
    authors.all(|author| labelled_hash(&format!("Commit: {author}")).is_none())
}

fn is_one_line_each(sample: &str) -> bool {
    // The graph, and what `--stat`, `--name-status` and `--patch` add.
    let is_detail = |line: &str| {
        let is_drawn = line.starts_with([' ', '|', '+', '-', '@', '\\', '/']);
        is_drawn
            || !line.contains(' ')
            || starts_with_any(line, &["diff --", "index ", "new file", "deleted file"])
    };
    let hashes: Vec<&str> = non_blank_lines(sample).filter_map(oneline_hash).collect();
    let others =
        non_blank_lines(sample).filter(|line| oneline_hash(line).is_none() && !is_detail(line)).count();
    let has_changes = non_blank_lines(sample)
        .map(after_graph)
        .any(|line| line.starts_with("diff --git ") || super::stat_totals(line).is_some());
    let lettered: HashSet<_> = hashes.iter().filter(|hash| hash.contains(char::is_alphabetic)).collect();
    let logged = non_blank_lines(sample)
        .filter(|line| oneline_hash(line).is_some() && LEVELS.iter().any(|level| line.contains(level)));
    let is_reflog = sample.contains("@{");
    has_changes
        || (lettered.len() >= MIN_ONE_LINE_COMMITS
            && (is_reflog || lettered.len() * 3 >= hashes.len() * 2)
            && others * 2 <= hashes.len()
            && logged.count() * 2 < hashes.len())
}
