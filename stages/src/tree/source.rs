//! A text that sections point into, with its line numbers.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Line numbers are kept for one place in this many bytes, and counted from there.
const STRIDE: usize = 8192;

/// The original of a result, or the content of an escaped string in it.
pub(crate) struct Source {
    pub text: Arc<String>,
    pub is_decoded: bool,
    newlines_before_stride: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(text: Arc<String>, is_decoded: bool) -> Arc<Self> {
        Arc::new(Self { text, is_decoded, newlines_before_stride: OnceLock::new() })
    }

    pub fn slice(&self, range: &Range<usize>) -> &str {
        self.text.get(range.clone()).unwrap_or_default()
    }

    /// The line, from 1, that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        let offset = offset.min(self.text.len());
        let stride = offset / STRIDE;
        1 + self.newlines()[stride] + newlines_in(&self.text.as_bytes()[stride * STRIDE..offset])
    }

    pub fn line_count(&self) -> usize {
        self.line_at(self.text.len().saturating_sub(1))
    }

    /// The first and last line of `range`.
    pub fn lines_of(&self, range: &Range<usize>) -> (usize, usize) {
        (self.line_at(range.start), self.line_at(range.end.saturating_sub(1).max(range.start)))
    }

    /// Where `line` starts, or the end of the text if it has fewer lines.
    pub fn line_start(&self, line: usize) -> usize {
        let Some(skipped) = line.checked_sub(2) else { return 0 };
        let newlines = self.newlines();
        let stride = newlines.partition_point(|&before| before <= skipped) - 1;
        let start = (stride * STRIDE).min(self.text.len());
        let newline =
            memchr::memchr_iter(b'\n', &self.text.as_bytes()[start..]).nth(skipped - newlines[stride]);
        newline.map_or(self.text.len(), |at| start + at + 1)
    }

    /// The text of a line, without its line end.
    pub fn line(&self, line: usize) -> &str {
        self.slice(&(self.line_start(line)..self.line_start(line + 1))).trim_end_matches(['\r', '\n'])
    }

    fn newlines(&self) -> &[usize] {
        self.newlines_before_stride.get_or_init(|| {
            let totals = self.text.as_bytes().chunks(STRIDE).scan(0, |total, chunk| {
                *total += newlines_in(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        })
    }
}

fn newlines_in(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}
