//! The header of a git commit, which histories and mailed patches both have.

use std::borrow::Cow;

use foldout_base::ansi;
use foldout_base::lines::{head, head_lines, non_blank_lines};

use crate::text::dates::{DATE_BYTES, is_date};
use crate::text::excerpt::excerpt;
use crate::text::lines::first_line;

/// How many digits of a hash are shown.
pub const SHORT_HASH: usize = 8;
/// The lengths of a hash: as git abbreviates it, and whole in SHA-1 and SHA-256.
pub const MIN_HASH: usize = 7;
const MAX_ABBREVIATED_HASH: usize = 12;
const SHA1_HASH: usize = 40;
const SHA256_HASH: usize = 64;

/// How much of a commit is read, and how many of its lines may be fields.
const HEADER_BYTES: usize = 2_000;
const FIELD_LINES: usize = 8;
/// Enough of a line to see whether a commit starts on it, even beside a wide and coloured graph.
const LINE_START_BYTES: usize = 400;

const SUBJECT_BYTES: usize = 120;
const AUTHOR_BYTES: usize = 40;
const ODD_DATE_BYTES: usize = 30;

/// What `git log --graph` draws its lines with, and its commits.
const GRAPH_LINES: [char; 7] = ['|', '/', '\\', '_', '-', '.', ' '];
const GRAPH_NODES: [char; 5] = ['*', 'o', '<', '>', '='];
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

pub struct Commit {
    pub hash: String,
    pub subject: String,
    pub author: String,
    /// `2026-01-31`, unless it is given in a form such as `3 days ago`.
    pub date: String,
}

impl Commit {
    pub fn read(text: &str) -> Self {
        let start = ansi::strip(head_lines(text, HEADER_BYTES));
        let first = first_line(&start);
        if let Some(hash) = oneline_hash(first) {
            let subject = excerpt(first.split_once(hash).map_or("", |(_, subject)| subject), SUBJECT_BYTES);
            return Self { hash: hash.to_owned(), subject, author: String::new(), date: String::new() };
        }
        let graph_width = first.len() - after_node(first).len();
        let lines = || non_blank_lines(&start).filter_map(|line| line.get(graph_width..));
        let field =
            |name: &str| lines().take(FIELD_LINES).find_map(|line| line.strip_prefix(name)).map(str::trim);
        let subject = field("Message:").map(first_line_of_repr).or_else(|| {
            let indented = || lines().find(|line| line.starts_with("    ") && !line.trim().is_empty());
            field("Subject:").map(without_patch_number).or_else(indented).map(Cow::Borrowed)
        });
        let raw_author = field("author ");
        let author = field("Author:").or_else(|| field("From:")).or(raw_author).unwrap_or_default();
        let author = author.trim_start_matches("<git.Actor \"").split('<').next().unwrap_or_default();
        let date = field("Date:")
            .or_else(|| field("AuthorDate:"))
            .or_else(|| Some(raw_author?.rsplit_once("> ")?.1));
        Self {
            hash: heading_hash(first).or_else(|| labelled_hash(first)).unwrap_or_default().to_owned(),
            subject: excerpt(&subject.unwrap_or_default(), SUBJECT_BYTES),
            author: excerpt(author, AUTHOR_BYTES),
            date: date
                .map(|date| day(date).unwrap_or_else(|| excerpt(date, ODD_DATE_BYTES)))
                .unwrap_or_default(),
        }
    }
}

/// What the commit at the start of `text` says it does.
pub fn subject(text: &str) -> Option<String> {
    let commit = Commit::read(text);
    (!commit.hash.is_empty()).then(|| format!("{} {}", head(&commit.hash, SHORT_HASH), commit.subject))
}

fn without_patch_number(subject: &str) -> &str {
    subject.strip_prefix("[PATCH").and_then(|rest| rest.split_once("] ")).map_or(subject, |(_, rest)| rest)
}

/// The first line of a message, which may be written as Python's `repr` of it.
fn first_line_of_repr(message: &str) -> Cow<'_, str> {
    let inside = ['\'', '"'].into_iter().find_map(|quote| {
        let inside = message.strip_prefix(quote)?;
        inside.strip_suffix(quote).or(inside.contains("\\n").then_some(inside))
    });
    let Some(inside) = inside else { return Cow::Borrowed(message) };
    let mut line = String::new();
    let mut chars = inside.chars();
    while let Some(c) = chars.next() {
        match (c, (c == '\\').then(|| chars.next()).flatten()) {
            (_, Some('n' | 'r')) => break,
            (_, Some(quoted @ ('\'' | '"' | '\\'))) => line.push(quoted),
            (c, escaped) => line.extend([c].into_iter().chain(escaped)),
        }
    }
    Cow::Owned(line)
}

/// The day of a date in any of git's absolute forms, or in Python's `repr`, as `2026-01-31`.
pub fn day(date: &str) -> Option<String> {
    if is_date(date) {
        return Some(head(date, DATE_BYTES).to_owned());
    }
    let number = |word: &str| word.trim_end_matches(',').parse::<u16>().ok();
    let month = |word: &str| (1..).zip(MONTHS).find(|(_, name)| *name == word).map(|(number, _)| number);
    let words: Vec<&str> = date.trim_start_matches("datetime.datetime(").split_whitespace().collect();
    let (year, month, day) = match words[..] {
        [year, month, day, ..] if date.starts_with("datetime.") => {
            (number(year)?, number(month)?, number(day)?)
        }
        [_, name, day, time, year, ..] if time.contains(':') => (number(year)?, month(name)?, number(day)?),
        [_, day, name, year, time, ..] if time.contains(':') => (number(year)?, month(name)?, number(day)?),
        [seconds] => return day_of_timestamp(seconds, "+0000"),
        [seconds, zone] => return day_of_timestamp(seconds, zone),
        _ => return None,
    };
    Some(format!("{year:04}-{month:02}-{day:02}"))
}

/// The day of a Unix time in a zone such as `-0530`.
pub fn day_of_timestamp(seconds: &str, zone: &str) -> Option<String> {
    let zone = i64::from(zone.parse::<i16>().ok()?);
    let local = i64::from(seconds.parse::<u32>().ok()?) + (zone / 100 * 60 + zone % 100) * 60;
    Some(head(&jiff::Timestamp::from_second(local).ok()?.to_string(), DATE_BYTES).to_owned())
}

/// The start of `line`, without colours.
pub fn plain_start(line: &str) -> Cow<'_, str> {
    ansi::strip(head(line, LINE_START_BYTES))
}

/// The hexadecimal digits that `text` starts with.
pub fn leading_hex(text: &str) -> &str {
    &text[..text.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')).count()]
}

fn leading_hash(text: &str) -> Option<&str> {
    let hash = leading_hex(text);
    let is_word = text.len() == hash.len() || text[hash.len()..].starts_with(' ');
    ((MIN_HASH..=SHA256_HASH).contains(&hash.len()) && is_word).then_some(hash)
}

/// `line` without the lines of a graph, or the spaces, that it starts with.
pub fn after_graph(line: &str) -> &str {
    line.trim_start_matches(['|', '/', '\\', '_', ' '])
}

/// What follows the graph, if that has a commit on this line. Otherwise all of `line`.
fn after_node(line: &str) -> &str {
    let from_node = after_graph(line);
    let before = &line[..line.len() - from_node.len()];
    // A bullet in a message or a patch stands further in, or between two columns.
    let is_in_column = before.len().is_multiple_of(2) && !before.contains("   ");
    let after =
        from_node.strip_prefix(GRAPH_NODES).filter(|after| is_in_column && after.starts_with([' ', '-']));
    after.map_or(line, |after| after.trim_start_matches(GRAPH_LINES))
}

/// The hash in `commit 5f2c9e1…`, or in the `From 5f2c9e1…` of a mailed patch.
pub fn heading_hash(line: &str) -> Option<&str> {
    match line.strip_prefix("From ") {
        Some(rest) => leading_hash(rest).filter(|hash| hash.len() >= SHA1_HASH),
        None => leading_hash(after_node(line).strip_prefix("commit ")?),
    }
}

/// The hash in the git server's `Commit: 5f2c9e1…`, which some versions put in quotes.
pub fn labelled_hash(line: &str) -> Option<&str> {
    leading_hash(line.strip_prefix("Commit: ")?.trim().trim_matches('\''))
}

/// The hash in `5f2c9e1 Subject`.
pub fn oneline_hash(line: &str) -> Option<&str> {
    let line = after_node(line);
    let hash = leading_hash(line)?;
    let is_usual = hash.len() <= MAX_ABBREVIATED_HASH || [SHA1_HASH, SHA256_HASH].contains(&hash.len());
    // Two spaces, or a space and a star, follow a checksum.
    let subject = line[hash.len()..].strip_prefix(' ')?;
    let is_checksum = subject.starts_with(' ') || (subject.starts_with('*') && hash.len() >= SHA1_HASH);
    (is_usual && !is_checksum).then_some(hash)
}
