//! A phrase or regex, and the lines on which it matches.

use std::ops::Range;

use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

#[derive(Clone)]
pub(crate) struct Pattern {
    regex: Regex,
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
        let regex = Regex::builder().syntax(syntax).build(source).map_err(|error| {
            match (error.syntax_error(), error.size_limit()) {
                (Some(syntax_error), _) => syntax_error.to_string(),
                (None, Some(limit)) => format!("Compiled regex exceeds size limit of {limit} bytes."),
                (None, None) => error.to_string(),
            }
        })?;
        Ok(Self { regex, source: source.into(), flags: flags.into() })
    }

    /// Every match in `text`, at its full length.
    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.regex.find_iter(text).map(|found| found.range())
    }

    /// Where the first match on each line of `text` starts. A line also ends at each of the sorted `breaks`.
    ///
    /// A match ends as early as it can, and the next search starts after it. So no byte is read twice,
    /// however far a pattern such as `/INFO.*ms/s` could stretch.
    pub fn line_matches<'a>(
        &'a self,
        text: &'a str,
        breaks: &'a [usize],
    ) -> impl Iterator<Item = usize> + 'a {
        let mut from = 0;
        std::iter::from_fn(move || {
            if from >= text.len() {
                return None;
            }
            let found = self.regex.search(&Input::new(text).range(from..).earliest(true))?;
            let found = without_blank_ends(text, found.range());
            if found.start >= text.len() {
                return None;
            }
            from = text.ceil_char_boundary(line_end(text, found.start, breaks).max(found.end));
            Some(found.start)
        })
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
