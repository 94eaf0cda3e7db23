//! The children of one section.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use foldout_detectors::{Digest, Format, Kind, Label, Section, Step, clip, describe_run, digest, label};

use super::Source;

/// The dialect of a parent whose children came from no detector: a result's blocks, a user's stage.
const ASSEMBLED: &str = "assembled";
/// Up to this many children, each is asked whether it is an item.
const FEW: usize = 64;

pub(crate) struct Level {
    pub source: Arc<Source>,
    /// What was split, in the format in which it was read in the end.
    pub parent: Section,
    pub sections: Vec<Section>,
    /// It is in the store, on its way there, or part of a level that is.
    pub(super) is_kept: AtomicBool,
    digest: OnceLock<Digest>,
    non_items: OnceLock<Vec<usize>>,
}

impl Level {
    pub fn new(source: Arc<Source>, parent: Section, sections: Vec<Section>, is_kept: bool) -> Self {
        let is_kept = AtomicBool::new(is_kept);
        Self { source, parent, sections, is_kept, digest: OnceLock::new(), non_items: OnceLock::new() }
    }

    pub fn assembled_format(kind: Kind) -> Format {
        Format::new(kind, ASSEMBLED)
    }

    pub fn is_assembled(&self) -> bool {
        self.parent.format.dialect == ASSEMBLED
    }

    pub fn len(&self) -> usize {
        self.sections.len()
    }

    pub fn kind(&self) -> Kind {
        self.parent.format.kind
    }

    pub fn label(&self, index: usize) -> Label {
        label(&self.source.text, &self.sections[index])
    }

    /// The bytes of a run of children that is not empty.
    pub fn range_of(&self, run: &Range<usize>) -> Range<usize> {
        self.sections[run.start].outer_start()..self.sections[run.end - 1].range.end
    }

    /// The child that holds all of `range`.
    pub fn holder_of(&self, range: &Range<usize>) -> Option<usize> {
        let index =
            self.sections.partition_point(|section| section.outer_start() <= range.start).checked_sub(1)?;
        (range.end <= self.sections[index].range.end).then_some(index)
    }

    pub fn largest(&self, run: &Range<usize>) -> Option<usize> {
        run.clone().rev().max_by_key(|&index| self.sections[index].range.len())
    }

    pub fn digest(&self, run: &Range<usize>) -> Cow<'_, Digest> {
        let compute = || digest(&self.source.text, &self.parent, &self.sections[run.clone()]);
        if self.is_assembled() || run.is_empty() {
            Cow::Owned(Digest::default())
        } else if run.len() == self.len() {
            Cow::Borrowed(self.digest.get_or_init(compute))
        } else {
            Cow::Owned(compute())
        }
    }

    /// What each of `runs` spans.
    pub fn describe(&self, runs: &[Range<usize>]) -> Vec<String> {
        if !self.is_assembled() {
            return describe_run(&self.source.text, &self.parent, &self.sections, runs);
        }
        let name = |index: usize| {
            let Label { title, summary, .. } = self.label(index);
            clip(if title.is_empty() { &summary } else { &title }, 60).into_owned()
        };
        let ends = |run: &Range<usize>| format!("{} … {}", name(run.start), name(run.end - 1));
        runs.iter().map(ends).collect()
    }

    /// The index in its list of the child at `index`.
    pub fn item_index(&self, index: usize) -> usize {
        index - self.non_items().partition_point(|&other| other < index)
    }

    /// The child that is item number `item` of its list.
    pub fn item(&self, item: usize) -> Option<usize> {
        let skip = |index: usize, &other: &usize| index.saturating_add(usize::from(other <= index));
        Some(self.non_items().iter().fold(item, skip))
            .filter(|&index| index < self.len() && self.label(index).step == Some(Step::Item))
    }

    /// Table headers, comments and the like. In a long list they are at its ends or come labelled.
    fn non_items(&self) -> &[usize] {
        self.non_items.get_or_init(|| {
            let is_suspect = |index: usize| {
                index < FEW || index + FEW >= self.len() || self.sections[index].known.is_some()
            };
            (0..self.len())
                .filter(|&index| is_suspect(index) && self.label(index).step != Some(Step::Item))
                .collect()
        })
    }
}

/// Whether `sections` lie in order inside `parent`, on character boundaries.
pub(crate) fn are_in_order(text: &str, parent: &Range<usize>, sections: &[Section]) -> bool {
    let end = sections.iter().try_fold(parent.start, |end, section| {
        let is_sound = section.outer_start() >= end
            && text.is_char_boundary(section.outer_start())
            && text.get(section.range.clone()).is_some();
        is_sound.then_some(section.range.end)
    });
    end.is_some_and(|end| end <= parent.end)
}
