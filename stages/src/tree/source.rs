//! A text that sections point into, with its line numbers.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldout_base::lines::LineEnding;

use super::id::Id;

/// Line numbers are kept for one place in this many bytes, and counted from there.
const STRIDE: usize = 8192;

/// The original of a result, or the content of an escaped string in it.
pub(crate) struct Source {
    pub text: Arc<String>,
    /// The section whose content it is, if that is an escaped string.
    pub string: Option<Id>,
    ending: LineEnding,
    newlines_before_stride: OnceLock<Vec<usize>>,
}

/// Some bytes of a source.
#[derive(Clone)]
pub(crate) struct Place {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Place {
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        Self { source: source.clone(), range }
    }
}

impl Source {
    pub fn new(text: Arc<String>, string: Option<Id>) -> Arc<Self> {
        Arc::new(Self {
            ending: LineEnding::of(&text),
            text,
            string,
            newlines_before_stride: OnceLock::new(),
        })
    }

    pub fn is_decoded(&self) -> bool {
        self.string.is_some()
    }

    pub fn slice(&self, range: &Range<usize>) -> &str {
        self.text.get(range.clone()).unwrap_or_default()
    }

    /// The line, from 1, that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        let offset = offset.min(self.text.len());
        let stride = offset / STRIDE;
        1 + self.newlines()[stride] + self.newlines_in(stride * STRIDE..offset)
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
        let newline = self.line_ends(start..self.text.len()).nth(skipped - newlines[stride]);
        newline.map_or(self.text.len(), |at| at + 1)
    }

    fn newlines(&self) -> &[usize] {
        self.newlines_before_stride.get_or_init(|| {
            let totals = (0..self.text.len()).step_by(STRIDE).scan(0, |total, start| {
                *total += self.newlines_in(start..self.text.len().min(start + STRIDE));
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        })
    }

    fn newlines_in(&self, range: Range<usize>) -> usize {
        match self.ending {
            // Counting one byte is vectorised.
            LineEnding::Lf => memchr::memchr_iter(b'\n', &self.text.as_bytes()[range]).count(),
            LineEnding::Cr => self.line_ends(range).count(),
        }
    }

    /// The last byte of each line that ends in `range`.
    fn line_ends(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let bytes = self.text.as_bytes();
        let found = memchr::memchr2_iter(b'\n', self.ending.byte(), &bytes[range.clone()]);
        found.map(move |at| range.start + at).filter(|&at| !bytes[at..].starts_with(b"\r\n"))
    }
}
