//! Recognises search hits and lists of files.

use foldout_base::ansi;
use foldout_base::lines::{Line, lines_of, non_blank_lines};

use super::dialect::{ListingNode, ListingStyle};
use super::{MAX_PATH, SEPARATORS, extension, hit};
use crate::Format;
use crate::text::lines::{leading_digits, sample_of};
use crate::text::sample::{Sample, Share};

const SAMPLE_LINES: usize = 200;
/// Headed groups have blank lines and headings besides, so more lines are read.
const HEADED_SAMPLE_LINES: usize = 400;
/// A listing has this many lines, and so many of them fit its style.
const MIN_LINES: usize = 8;
const FITTING_PERCENT: usize = 80;
const MAX_SPACES_IN_PATH: usize = 2;

fn is_path(text: &str) -> bool {
    let text = ansi::strip(text);
    (text.contains(SEPARATORS) || extension(&text).is_some())
        && text.len() < MAX_PATH
        && text.matches(' ').count() <= MAX_SPACES_IN_PATH
        && !text.starts_with([' ', '#', '-', '*'])
        && !text.starts_with("//")
        && !text.contains(['\t', '"', '<', '|', ';', ',', '{', '='])
}

pub fn explains(sample: &Sample) -> Share {
    sample.share(|line| !crate::formats::log::is_log_line(line) || is_hit(line))
}

pub fn sniff(text: &str) -> Option<Format> {
    let style = style_of(sample_of(text))?;
    Some(ListingNode::Group { style, named_bytes: None }.format())
}

fn style_of(sample: &str) -> Option<ListingStyle> {
    let lines: Vec<&str> = non_blank_lines(sample).filter(|line| *line != "--").take(SAMPLE_LINES).collect();
    let count = |test: fn(&str) -> bool| lines.iter().filter(|line| test(line)).count();
    let is_most = |some: usize| lines.len() >= MIN_LINES && some * 100 >= lines.len() * FITTING_PERCENT;
    // A compiler's messages have the same shape, but are a log.
    if is_most(count(is_hit)) && count(is_compiler_message) * 2 < lines.len() {
        return Some(ListingStyle::Hits);
    }
    if is_headed(sample) {
        return Some(ListingStyle::Headed);
    }
    let is_paths = is_most(count(|line| is_path(line) && !line.contains(": ")))
        && count(|line| line.contains(SEPARATORS)) * 4 >= lines.len();
    is_paths.then_some(ListingStyle::Paths)
}

fn is_hit(line: &str) -> bool {
    hit(line).is_some_and(|(path, rest, _)| {
        is_path(path)
            && (leading_digits(&ansi::strip(rest)) > 0 || path.contains(SEPARATORS))
            && !rest.starts_with(':')
    })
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
        None => {
            is_path(group[0].text)
                && group.get(1).is_some_and(|hit| leading_digits(&ansi::strip(hit.text)) > 0)
        }
    };
    let matching = groups().filter(|group| is_group(group)).count();
    matching >= 2 && matching + 1 >= groups().count()
}
