//! The output of `git blame`, by runs of lines from one commit.

use std::cmp::Reverse;
use std::ops::Range;

use foldout_base::ansi;
use foldout_base::lines::{head, non_blank_lines};
use indexmap::IndexMap;

use super::tally::{Tally, is_null};
use crate::budget::Budget;
use crate::detector::Detector;
use crate::dialect::dialects;
use crate::text::commit::{Commit, MIN_HASH, SHORT_HASH, day, day_of_timestamp, leading_hex};
use crate::text::dates::is_date;
use crate::text::excerpt::{excerpt, join_facts};
use crate::text::lines::{sample_of, starts_with_any};
use crate::text::partition::Partition;
use crate::text::runs::range_of;
use crate::text::sample::{Sample, Share};
use crate::{Digest, Fallback, Format, Kind, Label, Section, count};

pub const EXAMPLE: &str =
    "5f2c9e1a (bot 2026-01-31 1) one\n5f2c9e1a (bot 2026-01-31 2) two\n77b0d3ce (bot 2026-02-01 3) three\n";

/// What every dialect of this format starts with.
pub const DIALECT_PREFIX: &str = "blame";

dialects! {
    /// What a section of a blame is.
    enum BlameNode {
        Whole = "blame",
        Run = "blame-run",
    }
}

/// A blame starts within this many lines, and has this many.
const OPENING_LINES: usize = 3;
const MIN_LINES: usize = 3;
/// Enough of a line for what stands before its code, and the start of that.
const LINE_START_BYTES: usize = 400;
const CODE_BYTES: usize = 60;
const AUTHOR_BYTES: usize = 40;
const SHOWN_NEWEST: usize = 3;
/// The fields of `--porcelain`.
const FIELDS: [&str; 7] = ["author", "committer", "summary ", "previous ", "filename ", "boundary", "\t"];
const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

pub struct Blame;

impl Detector for Blame {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        let mut partition = Partition::new(section.range.clone());
        let mut last = String::new();
        for line in blamed_lines(source, section.range.clone(), budget) {
            if line.commit.hash != last {
                partition.cut(line.start, BlameNode::Run.format(Kind::Log));
                last = line.commit.hash;
            }
        }
        Ok(partition.finish_if_several())
    }

    fn label(&self, source: &str, section: &Section, budget: &Budget) -> Label {
        let stretch = Stretch::of(source, section.range.clone(), budget);
        let Some((Commit { hash, author, date, .. }, _)) =
            stretch.commits.values().next().filter(|_| BlameNode::of(section) == BlameNode::Run)
        else {
            return Label::new("", "git blame");
        };
        let short = head(hash, SHORT_HASH);
        let byline = join_facts([short.to_owned(), date.clone(), author.clone()], " ");
        let label = Label::new(stretch.numbers(), join_facts([byline, stretch.first_code.clone()], ": "));
        Label { names: vec![short.to_owned(), head(hash, MIN_HASH).to_owned()], ..label }
    }

    fn digest(&self, source: &str, _: &Section, children: &[Section], budget: &Budget) -> Digest {
        let stretch = Stretch::of(source, range_of(children).unwrap_or_default(), budget);
        let notes = stretch.newest().into_iter().collect();
        let summary = format!("blame of {}: {}", count(stretch.lines, "line"), stretch.tally().summary());
        Digest { summary: Some(summary), notes, uniform: true, ..Digest::default() }
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        _: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        let describe = |run: &&[Section]| {
            let stretch = Stretch::of(source, range_of(run).unwrap_or_default(), budget);
            format!("{}, {}", stretch.numbers(), stretch.tally().count_and_span())
        };
        runs.iter().map(describe).collect()
    }
}

/// A line of the file, and where it comes from.
struct BlamedLine {
    start: usize,
    number: usize,
    /// `--porcelain` gives the author and date only with a commit's first line.
    commit: Commit,
    code: String,
}

/// What some blamed lines add up to.
#[derive(Default)]
struct Stretch {
    lines: usize,
    first_and_last: (usize, usize),
    first_code: String,
    /// By hash, each with the first of its lines.
    commits: IndexMap<String, (Commit, usize)>,
}

impl Stretch {
    fn of(source: &str, range: Range<usize>, budget: &Budget) -> Self {
        let mut stretch = Self::default();
        for BlamedLine { number, commit, code, .. } in blamed_lines(source, range, budget) {
            stretch.first_and_last =
                (if stretch.lines == 0 { number } else { stretch.first_and_last.0 }, number);
            stretch.lines += 1;
            if stretch.first_code.is_empty() && code.contains(char::is_alphanumeric) {
                stretch.first_code = excerpt(&code, CODE_BYTES);
            }
            stretch.commits.entry(commit.hash.clone()).or_insert((commit, number));
        }
        stretch
    }

    fn numbers(&self) -> String {
        match self.first_and_last {
            (first, last) if first == last => format!("line {first}"),
            (first, last) => format!("lines {first}-{last}"),
        }
    }

    /// The latest changes, which are what a blame is usually read for.
    fn newest(&self) -> Option<String> {
        let mut commits: Vec<_> =
            self.commits.values().filter(|(commit, _)| !is_null(&commit.hash)).collect();
        if commits.len() < 2 || !commits.iter().all(|(commit, _)| is_date(&commit.date)) {
            return None;
        }
        commits.sort_by_key(|(commit, _)| Reverse(&commit.date));
        let newest = commits.iter().take(SHOWN_NEWEST).map(|(Commit { hash, author, date, .. }, line)| {
            format!("{} {date} {author} (from line {line})", head(hash, SHORT_HASH))
        });
        Some(format!("newest: {}", join_facts(newest, ", ")))
    }

    /// Lines that are not committed yet are of no commit.
    fn tally(self) -> Tally {
        Tally::of(
            self.commits.into_values().map(|(commit, _)| commit).filter(|commit| !is_null(&commit.hash)),
        )
    }
}

fn blamed_lines(source: &str, range: Range<usize>, budget: &Budget) -> impl Iterator<Item = BlamedLine> {
    // The line of `--porcelain` whose fields are being read, and its time.
    let mut open: Option<BlamedLine> = None;
    let mut seconds = String::new();
    budget.lines(source, range).filter_map(move |line| {
        let text = ansi::strip(head(line.text, LINE_START_BYTES));
        if let Some(code) = text.strip_prefix('\t') {
            return open.take().map(|open| BlamedLine { code: code.to_owned(), ..open });
        }
        match (text.split_once(' '), &mut open) {
            (Some(("author", name)), Some(open)) => open.commit.author = excerpt(name, AUTHOR_BYTES),
            (Some(("author-time", time)), Some(_)) => time.clone_into(&mut seconds),
            (Some(("author-tz", zone)), Some(open)) => {
                open.commit.date = day_of_timestamp(&seconds, zone).unwrap_or_default();
            }
            (_, Some(_)) => {}
            (_, None) => {
                open = porcelain_header(&text, line.start);
                return annotated(&text, line.start);
            }
        }
        None
    })
}

fn unattributed(hash: &str) -> Commit {
    Commit { hash: hash.to_owned(), subject: String::new(), author: String::new(), date: String::new() }
}

/// `HASH 12 14 3`: the line's number then and now, and how many follow from that commit.
fn porcelain_header(line: &str, start: usize) -> Option<BlamedLine> {
    const FULL_HASH: usize = 40;
    let hash = Some(leading_hex(line)).filter(|hash| hash.len() >= FULL_HASH)?;
    let numbers: Option<Vec<usize>> =
        line[hash.len()..].split_whitespace().map(|word| word.parse().ok()).collect();
    Some(BlamedLine { start, number: *numbers?.get(1)?, commit: unattributed(hash), code: String::new() })
}

/// `HASH path (Author DATE 12) code`, in which all but the hash and the number may be absent.
fn annotated(line: &str, start: usize) -> Option<BlamedLine> {
    // The mark of a boundary commit, or of an ignored one, takes the place of a digit.
    let unmarked = line.trim_start_matches(['^', '?', '*']);
    let hash = leading_hex(unmarked);
    let rest = unmarked[hash.len()..].strip_prefix([' ', '\t']).filter(|_| hash.len() + 1 >= MIN_HASH)?;
    let (before, number, code) = rest.match_indices(')').find_map(|(at, _)| {
        let before = rest[..at].trim_end_matches(|c: char| c.is_ascii_digit());
        let number = rest[before.len()..at].parse().ok()?;
        (before.is_empty() || before.ends_with([' ', '\t'])).then_some((before, number, &rest[at + 1..]))
    })?;
    let mut commit = unattributed(hash);
    // A path or a name may have brackets of its own, but those are closed.
    let is_open = |at: &usize| before[*at..].matches('(').count() > before[*at..].matches(')').count();
    match before.rmatch_indices('(').map(|(at, _)| at).find(is_open).map(|at| &before[at + 1..]) {
        Some(byline) => (commit.author, commit.date) = author_and_date(byline)?,
        // With `-s`, only a path and the line's first number may stand there.
        None if before.split_whitespace().count() > 2 => return None,
        None => {}
    }
    Some(BlamedLine { start, number, commit, code: code.to_owned() })
}

fn author_and_date(byline: &str) -> Option<(String, String)> {
    let words: Vec<&str> = byline.split_whitespace().collect();
    let date_from = |at: usize| {
        let is_relative = words.last() == Some(&"ago") && words[at].parse::<u8>().is_ok();
        let may_start =
            words[at].starts_with(|c: char| c.is_ascii_digit()) || starts_with_any(words[at], &WEEKDAYS);
        let date = may_start.then(|| words[at..].join(" "))?;
        let day = if is_relative { date } else { day(&date)? };
        Some((excerpt(&words[..at].join(" "), AUTHOR_BYTES), day))
    };
    (1..words.len()).find_map(date_from)
}

pub fn explains(sample: &Sample) -> Share {
    sample.share(|line| {
        annotated(line, 0).or_else(|| porcelain_header(line, 0)).is_some() || starts_with_any(line, &FIELDS)
    })
}

/// A blame, if the lines of `text` are annotated and numbered in sequence.
pub fn sniff(text: &str) -> Option<Format> {
    let sample = sample_of(text);
    let is_blamed = |line| {
        let line = ansi::strip(head(line, LINE_START_BYTES));
        annotated(&line, 0).or_else(|| porcelain_header(&line, 0)).is_some()
    };
    non_blank_lines(sample).take(OPENING_LINES).find(|line| is_blamed(line))?;
    let numbers: Vec<usize> =
        blamed_lines(sample, 0..sample.len(), &Budget::unlimited()).map(|line| line.number).collect();
    let ascending = numbers.windows(2).filter(|pair| pair[0] < pair[1]).count();
    (numbers.len() >= MIN_LINES && ascending * 2 >= numbers.len()).then(|| BlameNode::Whole.format(Kind::Log))
}
