//! The children of one section.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldout_detectors::internal::{Traits, describe_run_until, digest_until, traits};
use foldout_detectors::{Digest, Format, Kind, Known, Label, Section, Step, clip, label};

use super::source::Source;
use crate::work::Job;

/// The dialect of a parent whose children came from no detector: a result's blocks, a user's stage.
const ASSEMBLED: &str = "assembled";
/// Up to this many children, each is asked whether it is an item.
const FEW: usize = 64;
/// The most for each of the two names that describe a run of assembled children.
const END_NAME_BYTES: usize = 60;

pub(crate) struct Level {
    pub source: Arc<Source>,
    /// What was split, in the format in which it was read in the end.
    pub parent: Section,
    pub sections: Vec<Section>,
    /// It follows from the level above it, and so is not stored by itself.
    pub(super) is_implied: bool,
    digest: OnceLock<Digest>,
    non_items: OnceLock<Vec<usize>>,
}

impl Level {
    pub fn new(source: Arc<Source>, parent: Section, sections: Vec<Section>) -> Self {
        Self {
            source,
            parent,
            sections,
            is_implied: false,
            digest: OnceLock::new(),
            non_items: OnceLock::new(),
        }
    }

    /// Marks it as a part of the level above, which is stored with its children known.
    pub fn implied(self) -> Self {
        Self { is_implied: true, ..self }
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

    pub fn traits(&self) -> &'static Traits {
        traits(&self.parent.format)
    }

    /// About how much memory it takes, beside its source.
    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + heap_bytes(&self.sections)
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

    pub fn digest(&self, job: &Job, run: &Range<usize>) -> Cow<'_, Digest> {
        let children = &self.sections[run.clone()];
        let compute =
            || job.stoppable(|deadline| digest_until(&self.source.text, &self.parent, children, deadline));
        if self.is_assembled() || run.is_empty() {
            Cow::Owned(Digest::default())
        } else if run.len() == self.len() {
            Cow::Borrowed(self.digest.get_or_init(compute))
        } else {
            Cow::Owned(compute())
        }
    }

    /// What each of `runs` spans.
    pub fn describe(&self, job: &Job, runs: &[Range<usize>]) -> Vec<String> {
        if !self.is_assembled() {
            return job.stoppable(|deadline| {
                describe_run_until(&self.source.text, &self.parent, &self.sections, runs, deadline)
            });
        }
        let name = |index: usize| {
            let Label { title, summary, .. } = self.label(index);
            clip(if title.is_empty() { &summary } else { &title }, END_NAME_BYTES).into_owned()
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
        let mut index = item;
        for &non_item in self.non_items() {
            if non_item <= index {
                index = index.saturating_add(1);
            }
        }
        (index < self.len() && self.label(index).step == Some(Step::Item)).then_some(index)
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

fn heap_bytes(sections: &[Section]) -> usize {
    let known = sections.iter().filter_map(|section| section.known.as_deref());
    size_of_val(sections) + known.map(known_bytes).sum::<usize>()
}

fn known_bytes(known: &Known) -> usize {
    let label_bytes = known.label.as_ref().map_or(0, |label| {
        let names = label.names.iter().map(|name| size_of::<String>() + name.len());
        label.title.len() + label.summary.len() + names.sum::<usize>()
    });
    size_of::<Known>() + label_bytes + known.children.as_deref().map_or(0, heap_bytes)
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
