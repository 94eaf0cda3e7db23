//! The output of `git log`, by commit.

use std::ops::Range;

use super::diff::{self, Changes};
use super::lines::{excerpt, filled_lines, first_line, head, head_lines, lines, lines_of, without_ansi};
use super::tiles::{Clock, Tiles, format};
use crate::detector::Detector;
use crate::{Digest, Fallback, Format, Kind, Label, Limits, Role, Section, clip, count, thousands};

const HISTORY: &str = "git";
const COMMIT: &str = "git-commit";
const MESSAGE: &str = "git-message";

const SHORT_HASH: usize = 8;

pub(super) fn reads(format: &Format) -> bool {
    format.dialect.starts_with(HISTORY)
}

pub(super) struct Commits;

impl Detector for Commits {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let mut clock = Clock::start(limits)?;
        let mut tiles = Tiles::new(section.range.clone());
        let mut lines = lines(source, section.range.clone());
        match section.format.dialect.as_str() {
            HISTORY => {
                let is_oneline = oneline(&plain(first_line(section.text(source)))).is_some();
                for line in lines {
                    clock.tick()?;
                    let text = plain(line.text);
                    if (if is_oneline { oneline(&text) } else { heading(&text) }).is_some() {
                        tiles.cut(line.start, format(Kind::Log, COMMIT));
                    }
                }
            }
            COMMIT => {
                if let Some(patch) = lines.find(|line| plain(line.text).starts_with("diff --")) {
                    tiles.cut(section.range.start, format(Kind::Log, MESSAGE));
                    for file in diff::files(source, patch.start..section.range.end, &mut clock)? {
                        tiles.cut(file.range.start, file.format);
                    }
                }
            }
            _ => {}
        }
        Ok(tiles.several())
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        let text = section.text(source);
        if section.format.dialect == HISTORY {
            return Label::new("", "git history");
        }
        let Commit { hash, subject, author, date } = Commit::read(text);
        let changes = match text.trim_end().lines().next_back().map(plain) {
            Some(stat) if stat.starts_with(' ') && stat.contains(" changed, ") => excerpt(&stat, 80),
            _ => Changes::of(text).with_files(),
        };
        let facts: Vec<String> =
            [date, author, changes].into_iter().filter(|fact| !fact.is_empty()).collect();
        let short = head(&hash, SHORT_HASH);
        let label = Label::new(format!("{short} {subject}"), facts.join(", "));
        if section.format.dialect == MESSAGE {
            return Label { role: Role::Lead, ..label };
        }
        Label { names: vec![short.to_owned(), head(&hash, 7).to_owned(), hash.clone()], ..label }
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section]) -> Digest {
        if parent.format.dialect != HISTORY {
            return Digest::default();
        }
        let mut authors = indexmap::IndexMap::<String, usize>::new();
        for commit in children {
            *authors.entry(Commit::read(commit.text(source)).author).or_default() += 1;
        }
        authors.shift_remove("");
        authors.sort_by(|_, a, _, b| b.cmp(a));
        let busiest: Vec<_> =
            authors.iter().take(3).map(|(name, commits)| format!("{name} {}", thousands(*commits))).collect();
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
        runs: &[Range<usize>],
    ) -> Vec<String> {
        if parent.format.dialect != HISTORY {
            return diff::Diff.describe_runs(source, parent, children, runs);
        }
        runs.iter().map(|run| span(source, children.get(run.clone()).unwrap_or_default())).collect()
    }
}

/// The dates of the first and last of `commits`, or their subjects if they have none.
fn span(source: &str, commits: &[Section]) -> String {
    let end = |section: Option<&Section>| {
        let commit = Commit::read(section.map_or("", |section| section.text(source)));
        let detail = if commit.date.is_empty() { &commit.subject } else { &commit.date };
        format!("{} {}", head(&commit.hash, SHORT_HASH), clip(detail, 40))
    };
    format!("{} … {}", end(commits.first()), end(commits.last()))
}

struct Commit {
    hash: String,
    subject: String,
    author: String,
    date: String,
}

impl Commit {
    fn read(text: &str) -> Self {
        let start = without_ansi(head_lines(text, 1_500));
        let first = first_line(&start);
        let field =
            |name| filled_lines(&start).take(6).find_map(|line| line.strip_prefix(name)).map(str::trim);
        let (hash, subject) = match oneline(first) {
            Some(hash) => (hash, first.split_once(hash).map_or("", |(_, subject)| subject)),
            None => {
                let indented = filled_lines(&start).find(|line| line.starts_with("    "));
                (heading(first).unwrap_or_default(), field("Subject:").or(indented).unwrap_or_default())
            }
        };
        let author = field("Author:").or_else(|| field("From:")).and_then(|author| author.split('<').next());
        Self {
            hash: hash.to_owned(),
            subject: excerpt(subject, 120),
            author: excerpt(author.unwrap_or_default(), 40),
            date: field("Date:").or_else(|| field("AuthorDate:")).map(day).unwrap_or_default(),
        }
    }
}

/// What the commit at the start of `text` says it does.
pub(super) fn subject(text: &str) -> Option<String> {
    let commit = Commit::read(text);
    (!commit.hash.is_empty()).then(|| format!("{} {}", head(&commit.hash, SHORT_HASH), commit.subject))
}

/// A date in any of git's forms, without the weekday and time.
fn day(date: &str) -> String {
    let words: Vec<&str> = date.split_whitespace().collect();
    match words.as_slice() {
        [_, month, day, time, year, ..] if time.contains(':') => format!("{day} {month} {year}"),
        [_, day, month, year, time, ..] if time.contains(':') => format!("{day} {month} {year}"),
        [iso, ..] if iso.contains('-') => head(iso, 10).to_owned(),
        _ => excerpt(date, 30),
    }
}

fn plain(line: &str) -> std::borrow::Cow<'_, str> {
    without_ansi(head(line, 120))
}

fn leading_hash(text: &str) -> Option<&str> {
    let length = text.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')).count();
    ((7..=64).contains(&length) && (text.len() == length || text[length..].starts_with(' ')))
        .then(|| &text[..length])
}

/// The hash in `commit 5f2c9e1…`, or in the `From 5f2c9e1…` of a mailed patch.
fn heading(line: &str) -> Option<&str> {
    let after_graph =
        if line.starts_with(['*', '|']) { line.trim_start_matches(['*', '|', ' ']) } else { line };
    leading_hash(after_graph.strip_prefix("commit ").or_else(|| line.strip_prefix("From "))?)
}

/// The hash in `5f2c9e1 Subject`.
fn oneline(line: &str) -> Option<&str> {
    let line =
        if line.starts_with(['*', '|']) { line.trim_start_matches(['*', '|', '\\', '/', ' ']) } else { line };
    leading_hash(line).filter(|hash| hash.len() <= 12 || hash.len() == 40).filter(|hash| {
        // Two spaces follow a checksum.
        line[hash.len()..].strip_prefix(' ').is_some_and(|subject| !subject.starts_with(' '))
    })
}

/// `text` is all there is, since the second commit may come after a long patch.
pub(super) fn sniff(text: &str) -> Option<Format> {
    let sample = without_ansi(head_lines(text, 4_000));
    let is_history = if filled_lines(&sample).take(3).any(|line| heading(line).is_some()) {
        lines_of(head(text, 1 << 20)).filter(|line| heading(&plain(line.text)).is_some()).nth(1).is_some()
    } else {
        let hashes: Vec<&str> = filled_lines(&sample).filter_map(oneline).collect();
        let lettered = hashes.iter().filter(|hash| hash.contains(char::is_alphabetic)).count();
        oneline(first_line(&sample)).is_some()
            && lettered >= 5
            && lettered * 3 >= filled_lines(&sample).count() * 2
    };
    is_history.then(|| format(Kind::Log, HISTORY))
}
