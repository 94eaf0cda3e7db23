//! The header of a git commit, which histories and mailed patches both have.

use std::borrow::Cow;

use foldout_base::ansi;
use foldout_base::lines::{head, head_lines, non_blank_lines};

use crate::text::dates::DATE_BYTES;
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
const HEADER_BYTES: usize = 1_500;
const FIELD_LINES: usize = 6;
/// Enough of a line to see whether a commit starts on it.
const LINE_START_BYTES: usize = 120;

const SUBJECT_BYTES: usize = 120;
const AUTHOR_BYTES: usize = 40;
const ODD_DATE_BYTES: usize = 30;

pub struct Commit {
    pub hash: String,
    pub subject: String,
    pub author: String,
    pub date: String,
}

impl Commit {
    pub fn read(text: &str) -> Self {
        let start = ansi::strip(head_lines(text, HEADER_BYTES));
        let first = first_line(&start);
        let field = |name| {
            non_blank_lines(&start).take(FIELD_LINES).find_map(|line| line.strip_prefix(name)).map(str::trim)
        };
        let (hash, subject) = match oneline_hash(first) {
            Some(hash) => (hash, first.split_once(hash).map_or("", |(_, subject)| subject)),
            None => {
                let indented = non_blank_lines(&start).find(|line| line.starts_with("    "));
                (heading_hash(first).unwrap_or_default(), field("Subject:").or(indented).unwrap_or_default())
            }
        };
        let author = field("Author:").or_else(|| field("From:")).and_then(|author| author.split('<').next());
        Self {
            hash: hash.to_owned(),
            subject: excerpt(subject, SUBJECT_BYTES),
            author: excerpt(author.unwrap_or_default(), AUTHOR_BYTES),
            date: field("Date:").or_else(|| field("AuthorDate:")).map(day).unwrap_or_default(),
        }
    }
}

/// What the commit at the start of `text` says it does.
pub fn subject(text: &str) -> Option<String> {
    let commit = Commit::read(text);
    (!commit.hash.is_empty()).then(|| format!("{} {}", head(&commit.hash, SHORT_HASH), commit.subject))
}

/// A date in any of git's forms, without the weekday and time.
fn day(date: &str) -> String {
    let words: Vec<&str> = date.split_whitespace().collect();
    match words.as_slice() {
        [_, month, day, time, year, ..] if time.contains(':') => format!("{day} {month} {year}"),
        [_, day, month, year, time, ..] if time.contains(':') => format!("{day} {month} {year}"),
        [iso, ..] if iso.contains('-') => head(iso, DATE_BYTES).to_owned(),
        _ => excerpt(date, ODD_DATE_BYTES),
    }
}

/// The start of `line`, without colours.
pub fn plain_start(line: &str) -> Cow<'_, str> {
    ansi::strip(head(line, LINE_START_BYTES))
}

fn leading_hash(text: &str) -> Option<&str> {
    let length = text.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')).count();
    ((MIN_HASH..=SHA256_HASH).contains(&length) && (text.len() == length || text[length..].starts_with(' ')))
        .then(|| &text[..length])
}

/// The hash in `commit 5f2c9e1…`, or in the `From 5f2c9e1…` of a mailed patch.
pub fn heading_hash(line: &str) -> Option<&str> {
    let after_graph =
        if line.starts_with(['*', '|']) { line.trim_start_matches(['*', '|', ' ']) } else { line };
    leading_hash(after_graph.strip_prefix("commit ").or_else(|| line.strip_prefix("From "))?)
}

/// The hash in `5f2c9e1 Subject`.
pub fn oneline_hash(line: &str) -> Option<&str> {
    let line =
        if line.starts_with(['*', '|']) { line.trim_start_matches(['*', '|', '\\', '/', ' ']) } else { line };
    leading_hash(line).filter(|hash| hash.len() <= MAX_ABBREVIATED_HASH || hash.len() == SHA1_HASH).filter(
        |hash| {
            // Two spaces follow a checksum.
            line[hash.len()..].strip_prefix(' ').is_some_and(|subject| !subject.starts_with(' '))
        },
    )
}
