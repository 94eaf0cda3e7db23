//! Source code without what a grammar would trip over: line numbers and a byte-order mark.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::lines::head;

use crate::budget::Budget;

const SEPARATORS: [&str; 8] = ["\t", "→", ":", "|", " |", "│", " │", " "];
const SAMPLE_BYTES: usize = 16_000;
const SAMPLE_LINES: usize = 40;

pub struct BareCode<'a> {
    text: &'a str,
    /// Where `text` starts in its source.
    base: usize,
    code: Cow<'a, str>,
    /// Where `code` and `text` fall out of step. Empty if they are the same.
    shifts: Vec<Shift>,
}

/// A stretch of code, and the gutter that was taken off before it.
struct Shift {
    code_start: usize,
    gutter: Range<usize>,
}

impl<'a> BareCode<'a> {
    pub fn of_sample(text: &'a str) -> Self {
        Self::new(text, 0, "", &Budget::unlimited())
    }

    /// `text` starts at `base` in its source. The code starts with `preamble`.
    pub fn new(text: &'a str, base: usize, preamble: &str, budget: &Budget) -> Self {
        let body = text.trim_start_matches('\u{feff}');
        let separator = separator(body);
        if separator.is_none() && body.len() == text.len() && preamble.is_empty() {
            return Self { text, base, code: Cow::Borrowed(text), shifts: Vec::new() };
        }
        let mut code = String::with_capacity(preamble.len() + body.len());
        code.push_str(preamble);
        let mut shifts = Vec::new();
        let mut line_start = 0;
        let mut line_end = text.len() - body.len();
        for line in budget.watch(body.split_inclusive('\n'), |line| line.len()) {
            let rest =
                separator.and_then(|separator| numbered(line, separator)).map_or(line, |(_, rest)| rest);
            line_end += line.len();
            let gutter = line_start..line_end - rest.len();
            if !gutter.is_empty() || shifts.is_empty() {
                shifts.push(Shift { code_start: code.len(), gutter });
            }
            code.push_str(rest);
            line_start = line_end;
        }
        Self { text, base, code: Cow::Owned(code), shifts }
    }

    pub fn code(&self) -> &str {
        &self.code
    }

    /// The part of the source that a range of the code stands for, less blank lines at its ends.
    pub fn source_range(&self, range: Range<usize>) -> Option<Range<usize>> {
        let start = self.text_offset(range.start);
        let text = self.text.get(start..self.text_offset(range.end))?;
        let first = text.find(|c: char| !c.is_whitespace())?;
        let last = text.trim_end().len();
        let from = text[..first].rfind('\n').map_or(0, |newline| newline + 1);
        let to = text[last..].find('\n').map_or(text.len(), |newline| last + newline + 1);
        Some(self.base + start + from..self.base + start + to)
    }

    /// A line's number goes with the line.
    fn text_offset(&self, at: usize) -> usize {
        if at >= self.code.len() {
            return self.text.len();
        }
        if let Cow::Borrowed(_) = self.code {
            return at;
        }
        match self.shifts[..self.shifts.partition_point(|shift| shift.code_start <= at)].last() {
            Some(shift) if shift.code_start == at => shift.gutter.start,
            Some(shift) => shift.gutter.end + at - shift.code_start,
            None => 0,
        }
    }
}

pub fn is_numbered(text: &str) -> bool {
    separator(text).is_some()
}

/// What follows the number, if most lines are numbered in sequence.
fn separator(text: &str) -> Option<&'static str> {
    let lines: Vec<_> = head(text, SAMPLE_BYTES).lines().take(SAMPLE_LINES).collect();
    SEPARATORS.into_iter().find(|separator| {
        let numbers: Vec<_> = lines.iter().filter_map(|line| Some(numbered(line, separator)?.0)).collect();
        let in_sequence = numbers.windows(2).filter(|pair| pair[0].checked_add(1) == Some(pair[1])).count();
        in_sequence >= 2 && in_sequence * 2 >= lines.len()
    })
}

/// A line's number and its code.
fn numbered<'a>(line: &'a str, separator: &str) -> Option<(u64, &'a str)> {
    let line = line.trim_start_matches(' ');
    let line = line.strip_prefix('L').unwrap_or(line);
    let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    let number = digits.parse().ok()?;
    if rest.trim_ascii().is_empty() {
        return Some((number, rest));
    }
    let code = rest.strip_prefix(separator)?;
    let is_padded = separator.ends_with([':', '|', '│']);
    Some((number, code.strip_prefix(' ').filter(|_| is_padded).unwrap_or(code)))
}
