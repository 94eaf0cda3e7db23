//! Recognises search hits and lists of files.

use foldhash::{HashMap, HashSet};
use foldout_base::ansi;
use foldout_base::lines::{Line, lines_of, non_blank_lines};

use super::dialect::{ListingNode, ListingStyle};
use super::hit::{self, Hit};
use super::{MAX_PATH, SEPARATORS, has_extension};
use crate::Format;
use crate::formats::log::is_log_line;
use crate::text::lines::{leading_digits, sample_of, starts_with_any};
use crate::text::sample::{Sample, Share};

const SAMPLE_LINES: usize = 200;
/// Headed groups have blank lines and headings besides, so more lines are read.
const HEADED_SAMPLE_LINES: usize = 400;
/// A listing has this many lines, and so many of them fit its style.
const MIN_LINES: usize = 8;
const FITTING_PERCENT: usize = 80;
const MAX_SPACES_IN_PATH: usize = 2;
const LEVELS: [&str; 8] = ["INFO", "DEBUG", "WARN", "ERROR", "TRACE", "FATAL", "NOTICE", "CRITICAL"];

fn is_path(text: &str) -> bool {
    (text.contains(SEPARATORS) || has_extension(text))
        && text.len() < MAX_PATH
        && text.matches(' ').count() <= MAX_SPACES_IN_PATH
        && !text.starts_with([' ', '#', '-', '*'])
        && !text.starts_with("//")
        && text.contains(char::is_alphabetic)
        && !starts_as_entry(text)
        && !text.contains(['\t', '"', '<', '|', ';', ',', '{', '=', '─', '`'])
}

/// Whether `text` starts as an entry of a log does, with a date, a time or a level.
fn starts_as_entry(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '[']);
    let (word, rest) =
        text.split_at(text.find([' ', ']', 'T']).filter(|_| leading_digits(text) > 0).unwrap_or(0));
    let is_stamp =
        word.contains(['/', '-', ':', '.']) && !word.contains(char::is_alphabetic) && !rest.is_empty();
    let after_level = text.trim_start_matches(|c: char| c.is_ascii_uppercase());
    is_stamp || (starts_with_any(text, &LEVELS) && after_level.starts_with([' ', ':', ']']))
}

pub fn explains(sample: &Sample) -> Share {
    let is_hit =
        |line| hit::numbered(line).or_else(|| hit::unnumbered(line)).is_some_and(|hit| is_path(hit.path));
    let fitting = sample.lines().filter(|line| is_hit(line) || (!is_log_line(line) && is_listed(line)));
    Share::of(fitting.map(str::len).sum(), sample.lines().map(str::len).sum())
}

/// Whether `line` may be a path, or stand under one: a name, a numbered hit, or a line of `ls -l`.
fn is_listed(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    line.matches(' ').count() <= MAX_SPACES_IN_PATH
        || (leading_digits(line) > 0 && line[leading_digits(line)..].starts_with([':', '-']))
        || (first_word.len() >= "drwxr-xr-x".len() && matches!(first_word.as_bytes()[1], b'r' | b'-'))
}

pub fn sniff(text: &str) -> Option<Format> {
    let sample = ansi::strip(sample_of(text));
    let style = style_of_hits(&sample).or_else(|| style_of_paths(&sample))?;
    Some(ListingNode::Group { style, named_bytes: None }.format())
}

/// As [`sniff`], for hits alone.
pub fn sniff_hits(text: &str) -> Option<Format> {
    Some(
        ListingNode::Group { style: style_of_hits(&ansi::strip(sample_of(text)))?, named_bytes: None }
            .format(),
    )
}

fn sample_lines(sample: &str) -> Vec<&str> {
    non_blank_lines(sample).filter(|line| *line != "--").take(SAMPLE_LINES).collect()
}

fn is_most(some: usize, all: usize) -> bool {
    some * 100 >= all * FITTING_PERCENT
}

fn style_of_hits(sample: &str) -> Option<ListingStyle> {
    let lines = sample_lines(sample);
    // A compiler's messages have the same shape, but are a log.
    if lines.len() < MIN_LINES
        || lines.iter().filter(|line| is_compiler_message(line)).count() * 2 >= lines.len()
    {
        return None;
    }
    let hits = |read: fn(&str) -> Option<Hit<'_>>| {
        let fits = |hit: &Hit| is_path(hit.path) && !starts_as_entry(text_of(hit));
        let hits: Vec<Hit> = lines.iter().filter_map(|line| read(line)).filter(fits).collect();
        (is_most(hits.len(), lines.len()) && hits.iter().any(|hit| hit.is_match)).then_some(hits)
    };
    if let Some(hits) = hits(hit::numbered) {
        return go_down_their_files(&hits).then_some(ListingStyle::NumberedHits);
    }
    hits(hit::unnumbered).filter(|hits| are_quoted_from_files(hits)).map(|_| ListingStyle::Hits)
}

/// What a hit says after the number of its line.
fn text_of<'a>(hit: &Hit<'a>) -> &'a str {
    let digits = leading_digits(hit.rest);
    hit.rest[digits..].strip_prefix([':', '-']).filter(|_| digits > 0).unwrap_or(hit.rest)
}

/// A search goes down each file once. A log that names its call sites comes back to them.
fn go_down_their_files(hits: &[Hit]) -> bool {
    let mut last = HashMap::<&str, u64>::default();
    let mut places = HashSet::default();
    let mut in_order = 0;
    let hits: Vec<&Hit> = hits.iter().filter(|hit| hit.is_match).collect();
    for hit in &hits {
        let place = hit.rest.trim_start_matches('(');
        let number = place[..leading_digits(place)].parse().unwrap_or_default();
        in_order += usize::from(last.insert(hit.path, number).is_none_or(|before| before <= number));
        places.insert((hit.path, number));
    }
    is_most(in_order, hits.len()) && places.len() * 2 > hits.len()
}

/// Without numbers, hits come file by file, and are neither counts, URLs nor `name: message`.
fn are_quoted_from_files(hits: &[Hit]) -> bool {
    let is_quote = |hit: &&Hit| {
        let is_message =
            hit.rest.starts_with(' ') && !hit.rest.starts_with("  ") && !hit.rest.starts_with(" *");
        let is_count = !hit.rest.is_empty() && leading_digits(hit.rest) == hit.rest.len();
        let is_url = hit.rest.starts_with("//") && !hit.path.contains(['.', '/']);
        (has_extension(hit.path) || hit.path.contains(SEPARATORS))
            && !(is_message || is_count || is_url || hit.rest.starts_with(':'))
    };
    let files: HashSet<&str> = hits.iter().map(|hit| hit.path).collect();
    is_most(hits.iter().filter(is_quote).count(), hits.len())
        && is_most(files.len(), hits.chunk_by(|a, b| a.path == b.path).count())
}

fn style_of_paths(sample: &str) -> Option<ListingStyle> {
    if is_headed(sample) {
        return Some(ListingStyle::Headed);
    }
    let lines = sample_lines(sample);
    let count = |test: fn(&str) -> bool| lines.iter().filter(|line| test(line)).count();
    let is_paths = lines.len() >= MIN_LINES
        && is_most(
            count(|line| {
                is_path(line) && !line.contains(": ") && hit::numbered(line).is_none_or(|hit| !hit.is_match)
            }),
            lines.len(),
        )
        && count(|line| line.contains(SEPARATORS)) * 4 >= lines.len();
    is_paths.then_some(ListingStyle::Paths)
}

fn is_compiler_message(line: &str) -> bool {
    line.contains(": error") || line.contains(": warning")
}

/// Whether every paragraph is a directory over its files, or a file over its numbered hits.
fn is_headed(sample: &str) -> bool {
    let lines: Vec<_> = lines_of(sample).take(HEADED_SAMPLE_LINES).collect();
    let groups = || lines.split(|line| line.is_blank()).filter(|group| !group.is_empty());
    let is_group = |group: &[Line]| match group[0].text.strip_suffix(':') {
        Some(directory) => directory == "." || (is_path(directory) && directory.contains(SEPARATORS)),
        None => is_path(group[0].text) && group.get(1).is_some_and(|hit| leading_digits(hit.text) > 0),
    };
    let matching = groups().filter(|group| is_group(group)).count();
    matching >= 2 && matching + 1 >= groups().count()
}
