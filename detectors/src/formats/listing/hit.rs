//! Reads one line of a search tool's output.

use foldout_base::ansi;
use foldout_base::lines::head;

use super::{MAX_PATH, SEPARATORS, has_extension};
use crate::text::lines::leading_digits;

/// Enough for the number of a line and a column, and the colour codes around them.
const NUMBER_BYTES: usize = 64;

pub struct Hit<'a> {
    pub path: &'a str,
    /// The line's number, if it has one, and its text.
    pub rest: &'a str,
    /// It is a match, and not context around one.
    pub is_match: bool,
}

/// `path:12:text`, `path(12): text` or `path-12-context`.
pub fn numbered(line: &str) -> Option<Hit<'_>> {
    let start = head(line, MAX_PATH);
    let mut marks = start.match_indices([':', '(', '-']).filter_map(|(at, mark)| {
        let after = ansi::strip(head(&start[at + 1..], NUMBER_BYTES));
        let digits = leading_digits(&after);
        let is_closed = match mark {
            "(" => after.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',').starts_with("):"),
            _ => after[digits..].starts_with(mark),
        };
        (at > 0 && digits > 0 && is_closed).then_some((at, mark))
    });
    let first = marks.next()?;
    let ends_file = |at: usize| has_extension(&start[..at]);
    // A path may have `-2-` in it, and context may have `:30:`.
    let mut candidates = [first].into_iter().chain(marks);
    let (end, mark) = candidates.find(|&(at, mark)| mark != "-" || ends_file(at)).unwrap_or(first);
    let is_in_context = first.0 < end && start[first.0..end].contains([' ', '\t']) && !ends_file(end);
    let (end, mark) = if is_in_context { first } else { (end, mark) };
    let rest = &line[end + usize::from(mark != "(")..];
    (!line[..end].contains(": ")).then_some(Hit { path: &line[..end], rest, is_match: mark != "-" })
}

/// `path:text` or `path-context`.
pub fn unnumbered(line: &str) -> Option<Hit<'_>> {
    let start = head(line, MAX_PATH);
    // Past a Windows drive letter.
    let colon = start.match_indices(':').map(|(at, _)| at).find(|&at| at > 1);
    let before = &start[..colon.unwrap_or(start.len())];
    let is_file = |path: &str| has_extension(path) && !path.contains(['(', '=', '"', '\t']);
    let is_whole = colon.is_some() && is_file(before) && !before.contains(' ');
    let mut dashes = before.match_indices('-').map(|(at, _)| at);
    let context =
        dashes.find(|&at| is_file(&before[..at]) && !(is_whole && before[at..].contains(SEPARATORS)));
    let end = context.or(colon).filter(|&end| !start[..end].contains(' ') || is_file(&start[..end]))?;
    Some(Hit { path: &line[..end], rest: &line[end + 1..], is_match: context.is_none() })
}
