//! Finds, for each child of a section, the one that it was in the earlier result.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldout_base::lines::single_spaced;

use super::likeness::are_alike;
use super::refs::without_refs;
use crate::tree::Level;
use crate::work::Job;

/// Labelling is slow, so no more children than this are paired by their titles.
const MAX_TITLED: usize = 5000;
/// How many sections with its title a section is held against.
const MAX_NAMESAKES: usize = 4;
/// Among no more elements than this, a role is as good as a name.
const FEW_CHILDREN: usize = 12;

pub(super) struct Pairing {
    /// For each new child, the old one that it was.
    origins: Vec<Option<usize>>,
    /// The same for those whose text differs in more than refs and the padding of cells.
    pub changed_from: Vec<Option<usize>>,
    /// For each child, whether it still lacks a partner.
    pub old_open: Vec<bool>,
    pub new_open: Vec<bool>,
    /// Whether an unchanged child has other refs than it had.
    pub is_renumbered: bool,
}

impl Pairing {
    /// Pairs the open children: by content, else by title, else by place and likeness.
    pub fn of(job: &Job, old: &Level, new: &Level, old_open: Vec<bool>, new_open: Vec<bool>) -> Self {
        let mut pairing = Self {
            origins: vec![None; new.len()],
            changed_from: vec![None; new.len()],
            old_open,
            new_open,
            is_renumbered: false,
        };
        pairing.by_content(job, old, new);
        pairing.by_title(job, old, new);
        pairing.by_place(job, old, new);
        pairing
    }

    /// Takes the first child of each side for unchanged.
    pub fn settle_first(&mut self) {
        (self.old_open[0], self.new_open[0], self.changed_from[0]) = (false, false, None);
    }

    fn pair(&mut self, origin: usize, index: usize) {
        self.origins[index] = Some(origin);
        self.changed_from[index] = Some(origin);
        self.old_open[origin] = false;
        self.new_open[index] = false;
    }

    fn by_content(&mut self, job: &Job, old: &Level, new: &Level) {
        let hasher = foldhash::quality::FixedState::default();
        let mut by_hash: HashMap<u64, VecDeque<usize>> = HashMap::default();
        for origin in open(&self.old_open) {
            job.check();
            by_hash.entry(hasher.hash_one(content_of(old, origin))).or_default().push_back(origin);
        }
        for index in open(&self.new_open) {
            job.check();
            let same = by_hash.get_mut(&hasher.hash_one(content_of(new, index)));
            if let Some(origin) = same.and_then(VecDeque::pop_front) {
                self.pair(origin, index);
                self.changed_from[index] = None;
                self.is_renumbered |=
                    !new.traits().rows_need_header && text_of(old, origin) != text_of(new, index);
            }
        }
    }

    /// A title that several have, or a mere role such as `row`, pairs only sections that are alike.
    fn by_title(&mut self, job: &Job, old: &Level, new: &Level) {
        let title = |level: &Level, index| without_refs(&level.label(index).title).into_owned();
        let mut by_title: HashMap<String, VecDeque<usize>> = HashMap::default();
        for origin in open(&self.old_open).into_iter().take(MAX_TITLED) {
            by_title.entry(title(old, origin)).or_default().push_back(origin);
        }
        by_title.remove("");
        for index in open(&self.new_open).into_iter().take(MAX_TITLED) {
            job.check();
            let Some(namesakes) = by_title.get_mut(&title(new, index)) else { continue };
            let is_name = namesakes.len() == 1 && (!new.traits().is_hierarchy || new.len() <= FEW_CHILDREN);
            let mut tried = namesakes.iter().take(MAX_NAMESAKES);
            let alike =
                tried.position(|&origin| is_name || are_alike(text_of(old, origin), text_of(new, index)));
            if let Some(origin) = alike.and_then(|at| namesakes.remove(at)) {
                self.pair(origin, index);
            }
        }
    }

    fn by_place(&mut self, job: &Job, old: &Level, new: &Level) {
        let mut next = 0;
        for index in 0..new.len() {
            job.check();
            let are_both_free = self.new_open[index] && self.old_open.get(next) == Some(&true);
            if are_both_free && are_alike(text_of(old, next), text_of(new, index)) {
                self.pair(next, index);
            }
            next = self.origins[index].map_or(next, |origin| origin + 1);
        }
    }
}

fn open(is_open: &[bool]) -> Vec<usize> {
    (0..is_open.len()).filter(|&index| is_open[index]).collect()
}

pub(super) fn text_of(level: &Level, index: usize) -> &str {
    level.source.slice(&level.range_of(&(index..index + 1))).trim()
}

/// A longer cell in one row of a table pads all the others anew.
fn content_of(level: &Level, index: usize) -> Cow<'_, str> {
    let text = text_of(level, index);
    if level.traits().rows_need_header && text.contains("  ") {
        single_spaced(text).into()
    } else {
        without_refs(text)
    }
}
