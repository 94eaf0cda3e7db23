//! Finds, for each child of a section, the one that it was in the previous result.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;

use crate::tree::Level;
use crate::work::Job;

/// Labelling is slow, so no more children than this are paired by their titles.
const MAX_TITLED: usize = 5000;
/// Sections this long that stand in the same place are taken for one, however much they differ.
const LONG_SECTION_BYTES: usize = 8000;
/// Shorter ones must share this much of their text, at its start and end.
const SHARED_THIRDS: usize = 2;

pub(super) struct Pairing {
    /// For each new child, the old one that it was.
    pub origins: Vec<Option<usize>>,
    /// For each new child, whether its text is as it was.
    pub is_unchanged: Vec<bool>,
    /// For each old child, whether it lives on.
    pub is_kept: Vec<bool>,
}

impl Pairing {
    /// By content, else by title, else by place and likeness.
    pub fn of(job: &Job, old: &Level, new: &Level) -> Self {
        let mut pairing = Self {
            origins: vec![None; new.len()],
            is_unchanged: vec![false; new.len()],
            is_kept: vec![false; old.len()],
        };
        pairing.by_content(job, old, new);
        pairing.by_title(old, new);
        pairing.by_place(job, old, new);
        pairing
    }

    fn pair(&mut self, origin: usize, index: usize) {
        self.origins[index] = Some(origin);
        self.is_kept[origin] = true;
    }

    fn by_content(&mut self, job: &Job, old: &Level, new: &Level) {
        let hasher = foldhash::quality::FixedState::default();
        let mut by_hash: HashMap<u64, VecDeque<usize>> = HashMap::default();
        for origin in 0..old.len() {
            job.check();
            by_hash.entry(hasher.hash_one(text_of(old, origin))).or_default().push_back(origin);
        }
        for index in 0..new.len() {
            job.check();
            let same = by_hash.get_mut(&hasher.hash_one(text_of(new, index)));
            if let Some(origin) = same.and_then(VecDeque::pop_front) {
                self.pair(origin, index);
                self.is_unchanged[index] = true;
            }
        }
    }

    fn by_title(&mut self, old: &Level, new: &Level) {
        let mut by_title: HashMap<String, VecDeque<usize>> = HashMap::default();
        for origin in (0..old.len()).filter(|&origin| !self.is_kept[origin]).take(MAX_TITLED) {
            by_title.entry(old.label(origin).title).or_default().push_back(origin);
        }
        by_title.remove("");
        let unpaired: Vec<usize> =
            (0..new.len()).filter(|&index| self.origins[index].is_none()).take(MAX_TITLED).collect();
        for index in unpaired {
            if let Some(origin) = by_title.get_mut(&new.label(index).title).and_then(VecDeque::pop_front) {
                self.pair(origin, index);
            }
        }
    }

    fn by_place(&mut self, job: &Job, old: &Level, new: &Level) {
        let mut next = 0;
        for index in 0..new.len() {
            job.check();
            let are_both_free = self.origins[index].is_none() && self.is_kept.get(next) == Some(&false);
            if are_both_free && are_alike(text_of(old, next), text_of(new, index)) {
                self.pair(next, index);
            }
            next = self.origins[index].map_or(next, |origin| origin + 1);
        }
    }
}

pub(super) fn text_of(level: &Level, index: usize) -> &str {
    level.source.slice(&level.range_of(&(index..index + 1))).trim()
}

fn are_alike(old: &str, new: &str) -> bool {
    let shorter = old.len().min(new.len());
    shorter > LONG_SECTION_BYTES || (new.len() - differing(old, new).len()) * 3 >= shorter * SHARED_THIRDS
}

/// What is left of `new` without the start and end that it shares with `old`.
pub(super) fn differing(old: &str, new: &str) -> Range<usize> {
    let start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let shared_end =
        old.bytes().skip(start).rev().zip(new.bytes().skip(start).rev()).take_while(|(a, b)| a == b).count();
    new.floor_char_boundary(start)..new.ceil_char_boundary(new.len() - shared_end)
}
