//! Cuts a range into children that leave nothing out.

use std::ops::Range;

use crate::{Format, Section};

/// A section above this size is worth splitting even where its parts are not natural ones.
pub const LARGE: usize = 5_000;

/// Beyond this many children, tiny ones are joined, so that they take no more memory than twice their text.
const FREE_PARTS: usize = 50_000;
const BYTES_PER_PART: usize = 32;

/// Children in the making. Each runs up to the next, the first from the start and the last to the end.
pub struct Partition {
    range: Range<usize>,
    parts: Vec<Section>,
}

impl Partition {
    pub fn new(range: Range<usize>) -> Self {
        Self { range, parts: Vec::new() }
    }

    /// Starts a child at `at`. A child that would be left empty is replaced.
    pub fn cut(&mut self, at: usize, format: Format) {
        let is_crowded = self.parts.len() > FREE_PARTS + at.saturating_sub(self.range.start) / BYTES_PER_PART;
        if at >= self.range.end || is_crowded {
            return;
        }
        match self.parts.last_mut() {
            None => self.parts.push(Section::new(self.range.clone(), format)),
            Some(last) if at <= last.range.start => last.format = format,
            Some(last) => {
                last.range.end = at;
                self.parts.push(Section::new(at..self.range.end, format));
            }
        }
    }

    /// The child that is being made.
    pub fn last(&mut self) -> Option<&mut Section> {
        self.parts.last_mut()
    }

    pub fn finish(self) -> Vec<Section> {
        self.parts
    }

    /// The children, or none if the only one would be the whole again.
    pub fn finish_if_several(self) -> Vec<Section> {
        if self.parts.len() > 1 { self.parts } else { Vec::new() }
    }
}
