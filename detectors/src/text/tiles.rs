//! Cuts a range into children that leave nothing out, within the limits of a split.

use std::ops::Range;
use std::time::Instant;

use smol_str::SmolStr;

use crate::{Fallback, Format, Kind, Limits, Section};

/// A section above this size is worth splitting even where its parts are not natural ones.
pub(super) const LARGE: usize = 5_000;

/// Beyond this many children, tiny ones are joined, so that they take no more memory than twice their text.
const FREE_PARTS: usize = 50_000;
const BYTES_PER_PART: usize = 32;

pub(super) const fn format(kind: Kind, dialect: &'static str) -> Format {
    Format { kind, dialect: SmolStr::new_static(dialect) }
}

/// Children in the making. Each runs up to the next, the first from the start and the last to the end.
pub(super) struct Tiles {
    range: Range<usize>,
    parts: Vec<Section>,
}

impl Tiles {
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
    pub fn several(self) -> Vec<Section> {
        if self.parts.len() > 1 { self.parts } else { Vec::new() }
    }
}

/// Watches the time that a split takes.
pub(super) struct Clock {
    deadline: Option<Instant>,
    ticks: u32,
}

impl Clock {
    pub fn start(limits: &Limits) -> Result<Self, Fallback> {
        if limits.depth == 0 {
            return Err(Fallback::TooDeep);
        }
        Ok(Self { deadline: Some(limits.deadline()), ticks: 0 })
    }

    pub fn unlimited() -> Self {
        Self { deadline: None, ticks: 0 }
    }

    /// Call once for each small step: it reads the time only now and then.
    pub fn tick(&mut self) -> Result<(), Fallback> {
        self.ticks = self.ticks.wrapping_add(1);
        let is_late =
            self.ticks.is_multiple_of(1_024) && self.deadline.is_some_and(|at| Instant::now() >= at);
        if is_late { Err(Fallback::TimedOut) } else { Ok(()) }
    }
}
