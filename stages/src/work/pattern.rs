//! A phrase or regex, and the lines on which it matches.

use std::ops::Range;

use foldout_base::deadline::{Deadline, Stopped};
use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_syntax::hir::LookSet;

use super::windows::Reach;

#[derive(Clone)]
pub(crate) struct Pattern {
    regex: Regex,
    reach: Reach,
    /// Its `^`, `$`, `\b` and the like.
    looks: LookSet,
    /// What it was compiled from, so that a worker can compile it too.
    pub(super) source: String,
    pub(super) flags: String,
}

impl Pattern {
    /// Of the `flags`, `i` ignores case and `s` lets a dot match a line end. `^` and `$` go by lines.
    pub fn new(source: &str, flags: &str) -> Result<Self, String> {
        let syntax = syntax::Config::new()
            .multi_line(true)
            .crlf(true)
            .case_insensitive(flags.contains('i'))
            .dot_matches_new_line(flags.contains('s'));
        let parsed = syntax::parse_with(source, &syntax).map_err(|error| error.to_string())?;
        let regex = Regex::builder().build_from_hir(&parsed).map_err(|error| match error.size_limit() {
            Some(limit) => format!("Compiled regex exceeds size limit of {limit} bytes."),
            None => error.to_string(),
        })?;
        let looks = parsed.properties().look_set();
        Ok(Self { regex, reach: Reach::of(&parsed), looks, source: source.into(), flags: flags.into() })
    }

    /// Every match in `text`, at its full length.
    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.regex.find_iter(text).map(|found| found.range())
    }

    /// Whether a match may have `byte` in it.
    pub fn may_hold(&self, byte: u8) -> bool {
        !self.reach.rules_out(byte)
    }

    /// Whether a match depends on the text beside it.
    pub fn sees_neighbours(&self) -> bool {
        !self.looks.is_empty()
    }

    pub fn sees_line_ends(&self) -> bool {
        self.looks.contains_anchor()
    }

    /// Every match in `text`, each as short as it can be. `None` if there are more than `limit`, or if finding
    /// them could not be stopped.
    pub fn few_matches(
        &self,
        text: &str,
        limit: usize,
        deadline: &Deadline,
    ) -> Result<Option<Vec<Range<usize>>>, Stopped> {
        let Some(window_ends) = self.window_ends(text) else { return Ok(None) };
        let mut matches = Vec::new();
        let mut start = 0;
        for end in window_ends {
            deadline.check()?;
            let window = Input::new(text).range(start..end).earliest(true);
            matches.extend(self.regex.find_iter(window).take(limit + 1).map(|found| found.range()));
            if matches.len() > limit {
                return Ok(None);
            }
            start = end;
        }
        Ok(Some(matches))
    }

    /// The ends of windows of `text` that no match crosses, if each of them is sure to be searched quickly.
    pub(super) fn window_ends(&self, text: &str) -> Option<Vec<usize>> {
        self.reach.window_ends(text)
    }

    /// Where the first match on each line of `text` starts. A line also ends at each of the sorted `breaks`.
    /// The deadline is looked at before each window, and the last window must end where the text does.
    ///
    /// A match ends as early as it can, and the next search starts after it. So no byte is read twice,
    /// however far a pattern such as `/INFO.*ms/s` could stretch.
    pub(super) fn line_matches(
        &self,
        text: &str,
        breaks: &[usize],
        window_ends: &[usize],
        deadline: &Deadline,
    ) -> Result<Vec<usize>, Stopped> {
        let mut starts = Vec::new();
        let mut from = 0;
        for &end in window_ends {
            deadline.check()?;
            while let Some(found) = self.first_match(text, from..end) {
                starts.push(found.start);
                from = text.ceil_char_boundary(line_end(text, found.start, breaks).max(found.end));
            }
            from = from.max(end);
        }
        Ok(starts)
    }

    /// `^`, `$` and `\b` still see the text on both sides of `range`.
    fn first_match(&self, text: &str, range: Range<usize>) -> Option<Range<usize>> {
        if range.start > range.end {
            return None;
        }
        let found = self.regex.search(&Input::new(text).range(range).earliest(true))?;
        // An empty match at the very end is on no line.
        Some(without_blank_ends(text, found.range())).filter(|found| found.start < text.len())
    }
}

/// White space at either end of a match belongs to the lines around it. One that is all blank stays whole.
fn without_blank_ends(text: &str, range: Range<usize>) -> Range<usize> {
    let matched = &text[range.clone()];
    if matched.trim_start().is_empty() {
        return range;
    }
    range.end - matched.trim_start().len()..range.start + matched.trim_end().len()
}

/// Just past the line end or at the break that follows `offset`, whichever comes first.
fn line_end(text: &str, offset: usize, breaks: &[usize]) -> usize {
    let next_break = breaks.get(breaks.partition_point(|&at| at <= offset));
    let limit = next_break.map_or(text.len(), |&at| at.min(text.len()));
    memchr::memchr(b'\n', &text.as_bytes()[offset..limit]).map_or(limit, |at| offset + at + 1)
}
