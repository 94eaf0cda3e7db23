//! Holds a piece of work to its limits: how deep it may go, and until when.
//!
//! A loop that grows with the input takes its items through [`Budget::watch`], which ends the loop early
//! once the deadline has passed. The code after it needs no error handling, since [`Budget::run`] throws
//! away whatever was made of a part of the input.

use std::cell::Cell;
use std::ops::Range;

use foldout_base::deadline::{Deadline, Stopped};
use foldout_base::lines::{Line, lines};

use crate::detector::Fallback;
use crate::section::Section;

/// A look at the deadline is a system call, so it is taken once for this many bytes of work.
const BYTES_PER_CHECK: usize = 64 * 1024;
/// What an item counts for besides its bytes, so that a million tiny ones are not free.
const BYTES_PER_ITEM: usize = 64;

pub struct Budget<'a> {
    /// How many more levels may be built.
    pub depth: usize,
    deadline: Option<&'a Deadline>,
    /// The work done since the last look at the deadline.
    unchecked_bytes: Cell<usize>,
    stopped: Cell<Option<Stopped>>,
}

impl<'a> Budget<'a> {
    /// For work on a short sample, and for callers that set no deadline.
    pub fn unlimited() -> Self {
        Self { depth: usize::MAX, deadline: None, unchecked_bytes: Cell::new(0), stopped: Cell::new(None) }
    }

    pub fn until(deadline: &'a Deadline) -> Self {
        Self { deadline: Some(deadline), ..Self::unlimited() }
    }

    pub fn with_depth(self, depth: usize) -> Self {
        Self { depth, ..self }
    }

    /// What `work` gives, unless it was cut short.
    pub fn run<T>(self, work: impl FnOnce(&Self) -> T) -> Result<T, Stopped> {
        let outcome = work(&self);
        self.stopped.get().map_or(Ok(outcome), Err)
    }

    /// Fails if no further level may be built.
    pub fn check_depth(&self) -> Result<(), Fallback> {
        if self.depth == 0 { Err(Fallback::TooDeep) } else { Ok(()) }
    }

    /// Counts one item of `bytes` as done, and fails if the work must stop.
    #[inline]
    pub fn spend(&self, bytes: usize) -> Result<(), Fallback> {
        let unchecked_bytes = self.unchecked_bytes.get() + bytes + BYTES_PER_ITEM;
        if unchecked_bytes >= BYTES_PER_CHECK {
            return self.check();
        }
        self.unchecked_bytes.set(unchecked_bytes);
        Ok(())
    }

    /// Looks at the deadline at once, as after a step that is slow for its size.
    #[cold]
    pub fn check(&self) -> Result<(), Fallback> {
        let stopped = self.stopped.get().or_else(|| self.deadline?.check().err());
        self.stopped.set(stopped);
        if stopped.is_some() {
            // Every later step then comes here, and fails too.
            self.unchecked_bytes.set(BYTES_PER_CHECK);
            return Err(Fallback::TimedOut);
        }
        self.unchecked_bytes.set(0);
        Ok(())
    }

    /// `items`, until the work must stop. `bytes` says how much text an item stands for.
    pub fn watch<I: IntoIterator>(
        &self,
        items: I,
        bytes: impl Fn(&I::Item) -> usize,
    ) -> impl Iterator<Item = I::Item> {
        items.into_iter().take_while(move |item| self.spend(bytes(item)).is_ok())
    }

    /// The lines of `source[range]`, until the work must stop.
    pub fn lines<'s>(&self, source: &'s str, range: Range<usize>) -> impl Iterator<Item = Line<'s>> {
        self.watch(lines(source, range), |line| line.end - line.start)
    }

    /// `sections`, until the work must stop.
    pub fn sections<'s>(
        &self,
        sections: impl IntoIterator<Item = &'s Section>,
    ) -> impl Iterator<Item = &'s Section> {
        self.watch(sections, |section| section.range.len())
    }
}
