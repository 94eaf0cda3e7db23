//! Cuts a text into windows that no match of a pattern can cross.
//!
//! One search for a regex cannot be interrupted, and at worst takes its size times the text's. A small
//! pattern in a short window is always quick, so that search can be stopped without a worker process.

use std::ops::Range;

use regex_syntax::hir::{Class, Hir, HirKind};

/// With both of these at their largest, the slowest engine takes about a tenth of a second.
const WINDOW_BYTES: Range<usize> = 16 << 10..32 << 10;
const MAX_PATTERN_SIZE: usize = 100;
const LAST_ASCII: usize = 0x7f;

/// What the matches of a pattern can be made of.
#[derive(Clone)]
pub(super) struct Reach {
    /// One bit for each ASCII character that a match can hold.
    ascii: u128,
    /// The number of its characters and classes, with counted repeats written out.
    size: usize,
}

impl Reach {
    pub fn of(pattern: &Hir) -> Self {
        let mut reach = Self { ascii: 0, size: 0 };
        reach.add(pattern, 1);
        reach
    }

    /// Each window ends at a character that no match can hold, and the last where the text does.
    /// `None` if the pattern is too large, or such characters are too far apart.
    pub fn window_ends(&self, text: &str) -> Option<Vec<usize>> {
        if self.size > MAX_PATTERN_SIZE {
            return None;
        }
        let mut ends = Vec::new();
        let mut start = 0;
        while text.len() - start > WINDOW_BYTES.end {
            start = (start + WINDOW_BYTES.start..start + WINDOW_BYTES.end)
                .find(|&at| self.rules_out(text.as_bytes()[at]))?;
            ends.push(start);
        }
        ends.push(text.len());
        Some(ends)
    }

    /// The parser refuses a pattern that is nested deeply enough to overflow the stack here.
    fn add(&mut self, pattern: &Hir, repeats: usize) {
        match pattern.kind() {
            HirKind::Empty => {}
            HirKind::Look(_) => self.grow(repeats),
            HirKind::Literal(literal) => {
                for &byte in &literal.0 {
                    self.allow(byte.into(), byte.into());
                    self.grow(repeats);
                }
            }
            HirKind::Class(Class::Unicode(class)) => {
                class.iter().for_each(|range| self.allow(range.start() as usize, range.end() as usize));
                self.grow(repeats);
            }
            HirKind::Class(Class::Bytes(class)) => {
                class.iter().for_each(|range| self.allow(range.start().into(), range.end().into()));
                self.grow(repeats);
            }
            HirKind::Repetition(repetition) => {
                let copies = repetition.max.unwrap_or(repetition.min).max(1);
                self.add(&repetition.sub, repeats.saturating_mul(copies as usize));
            }
            HirKind::Capture(capture) => self.add(&capture.sub, repeats),
            HirKind::Concat(parts) | HirKind::Alternation(parts) => {
                parts.iter().for_each(|part| self.add(part, repeats));
            }
        }
    }

    /// Notes that a match can hold the characters from `first` to `last`.
    fn allow(&mut self, first: usize, last: usize) {
        for character in first..=last.min(LAST_ASCII) {
            self.ascii |= 1 << character;
        }
    }

    /// Whether `byte` is a whole character, and one that no match can hold.
    pub fn rules_out(&self, byte: u8) -> bool {
        byte.is_ascii() && self.ascii & (1 << byte) == 0
    }

    fn grow(&mut self, by: usize) {
        self.size = self.size.saturating_add(by);
    }
}
