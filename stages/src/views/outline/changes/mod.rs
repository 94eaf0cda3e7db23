//! What is new, changed or gone since an earlier result.

mod detail;
mod fields;
mod likeness;
mod lines;
mod pairing;
mod refs;
mod words;
mod wrappers;

use std::ops::Range;

use foldout_detectors::{Step, thousands};
use pairing::{Pairing, text_of};
use refs::without_refs;

use super::line::{Line, Opening};
use super::plan::is_only_paragraphs;
use crate::tree::{Id, Node};
use crate::views::Baseline;

/// A changed section this small is one change, and is not searched for the part that changed. In a tree,
/// that keeps a cell with its row.
const SMALL_SECTION_BYTES: usize = 400;
const SMALL_SUBTREE_BYTES: usize = 1500;
/// The same for paragraphs under one heading, whose bounds an edit may move.
const SMALL_PROSE_BYTES: usize = 4000;
/// Past this many changes, sections are no longer compared inside.
const MAX_EXAMINED: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Changed,
    New,
    Gone,
}

impl Status {
    fn word(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::New => "new",
            Self::Gone => "gone",
        }
    }
}

struct Change<'d> {
    status: Status,
    /// In the new result.
    parent: Node<'d>,
    /// Which children of `parent`; for those that are gone, which it had.
    run: Range<usize>,
    /// What `parent` was in the earlier result, and for a changed child, which of that one's it was.
    old_parent: Node<'d>,
    origin: usize,
}

impl Change<'_> {
    /// What it makes of a `run` of the children of `parent`.
    fn effect_on(&self, parent: &Id, run: &Range<usize>) -> Option<Status> {
        if let [step, ..] = self.parent.id().steps().strip_prefix(parent.steps())? {
            return run.contains(step).then_some(Status::Changed);
        }
        let overlaps = self.run.start < run.end && run.start < self.run.end;
        let covers = self.run.start <= run.start && run.end <= self.run.end;
        if self.status == Status::Gone || !overlaps {
            return None;
        }
        Some(if covers { self.status } else { Status::Changed })
    }
}

pub(super) struct Changes<'d> {
    baseline: Baseline,
    differs: bool,
    /// Some element that is otherwise as it was has another ref.
    is_renumbered: bool,
    /// How much of the new result is in sections that are new or changed, and of the old in those that are gone.
    added_bytes: usize,
    removed_bytes: usize,
    list: Vec<Change<'d>>,
}

impl<'d> Changes<'d> {
    /// `None` if `old` is of a call with other arguments, and most of the two is not the same.
    pub fn between(old: &Node<'d>, new: &Node<'d>, baseline: Baseline) -> Option<Self> {
        let may_be_unrelated = baseline == Baseline::OtherArguments;
        if may_be_unrelated && !likeness::may_be_mostly_the_same(new.job(), old.text(), new.text()) {
            return None;
        }
        let differs = old.text() != new.text();
        let mut changes = Self {
            baseline,
            differs,
            is_renumbered: false,
            added_bytes: 0,
            removed_bytes: 0,
            list: Vec::new(),
        };
        if differs {
            changes.compare_children(old, new);
        }
        let is_mostly_the_same =
            changes.added_bytes * 2 < new.text().len() && changes.removed_bytes * 2 < old.text().len();
        (is_mostly_the_same || !may_be_unrelated).then_some(changes)
    }

    /// The counts, then each change while `room` lasts.
    pub fn lines(&self, room: usize) -> Vec<Line<'d>> {
        let counts = Line::whole(None, &self.counts());
        let listed = lines::of(&self.list, room.saturating_sub(counts.bytes()));
        std::iter::once(counts).chain(listed).collect()
    }

    /// Says on each line whether what it stands for is new or changed.
    pub fn mark(&self, lines: &mut [Line<'_>]) {
        for line in lines.iter_mut().filter(|line| line.opening != Opening::Wrapper) {
            let Some((parent, run)) = line.position() else { continue };
            if let Some(status) = self.list.iter().find_map(|change| change.effect_on(parent, &run)) {
                line.status = Some(status.word());
            }
        }
    }

    fn counts(&self) -> String {
        let earlier = match self.baseline {
            Baseline::LastCall => "the last call",
            Baseline::SameArguments => "the last call with these arguments",
            Baseline::OtherArguments => "this tool's last call, which had other arguments",
        };
        if !self.differs {
            return format!("Nothing changed since {earlier}.");
        }
        let mut counts = Vec::new();
        for status in [Status::Changed, Status::New, Status::Gone] {
            let changes = self.list.iter().filter(|change| change.status == status);
            let total: usize = changes.map(|change| change.run.len()).sum();
            if total > 0 {
                counts.push(format!("{} {}", thousands(total), status.word()));
            }
        }
        match (counts.join(", "), self.is_renumbered) {
            (counts, false) if counts.is_empty() => {
                format!("Since {earlier}, only order or spacing changed.")
            }
            (counts, true) if counts.is_empty() => {
                format!("Since {earlier}, only refs, order or spacing changed.")
            }
            (counts, false) => format!("Sections since {earlier}: {counts}."),
            (counts, true) => format!("Sections since {earlier}: {counts}. Some others have new refs."),
        }
    }

    fn compare_children(&mut self, old: &Node<'d>, new: &Node<'d>) {
        self.compare_open(old, new, vec![true; old.children().len()], vec![true; new.children().len()]);
    }

    /// Compares the children of `old` and of `new` that are still open, which is to say not accounted for.
    fn compare_open(&mut self, old: &Node<'d>, new: &Node<'d>, old_open: Vec<bool>, new_open: Vec<bool>) {
        let mut pairing = Pairing::of(new.job(), old.children(), new.children(), old_open, new_open);
        self.is_renumbered |= pairing.is_renumbered;
        let inner = (wrappers::take(old, &mut pairing.old_open), wrappers::take(new, &mut pairing.new_open));
        let (is_wrapped, is_unwrapped) = (matches!(inner, (None, Some(_))), matches!(inner, (Some(_), None)));
        if (is_wrapped && wrappers::is_lead_within(new, old))
            || (is_unwrapped && wrappers::is_lead_within(old, new))
        {
            pairing.settle_first();
        }
        for index in new.all_children() {
            if let Some(origin) = pairing.changed_from[index] {
                self.compare(old, origin, new, index);
            } else if pairing.new_open[index] && !is_unwrapped {
                self.added_bytes += text_of(new.children(), index).len();
                self.add(Status::New, old, new, index);
            }
        }
        for origin in old.all_children().filter(|&origin| pairing.old_open[origin] && !is_wrapped) {
            self.removed_bytes += text_of(old.children(), origin).len();
            self.add(Status::Gone, old, new, origin);
        }
        match &inner {
            (Some(old), Some(new)) => self.compare_children(old, new),
            (Some(inner), None) => {
                self.compare_open(inner, new, wrappers::open_children(inner, new), pairing.new_open)
            }
            (None, Some(inner)) => {
                self.compare_open(old, inner, pairing.old_open, wrappers::open_children(inner, old))
            }
            (None, None) => {}
        }
    }

    /// Compares the child of `old_parent` at `origin` with that of `parent` at `index`.
    fn compare(&mut self, old_parent: &Node<'d>, origin: usize, parent: &Node<'d>, index: usize) {
        let (old, new) = (old_parent.child(origin), parent.child(index));
        let found_before = self.list.len();
        if found_before < MAX_EXAMINED && is_compared_by_parts(&new) && old.children().len() > 0 {
            self.compare_children(&old, &new);
        }
        if self.list.len() > found_before {
            return;
        }
        let (old_text, new_text) = (without_refs(old.text()), without_refs(new.text()));
        let is_long = new_text.len() > likeness::LONG_SECTION_BYTES;
        let (start, end) = if is_long { likeness::shared_ends(&old_text, &new_text) } else { (0, 0) };
        self.added_bytes += new.text().len() - start - end;
        self.removed_bytes += old.text().len() - start - end;
        self.list.push(Change {
            status: Status::Changed,
            parent: parent.clone(),
            run: index..index + 1,
            old_parent: old_parent.clone(),
            origin,
        });
    }

    /// Adds the child at `index`, of `old` if it is gone. Neighbours that are all new, or all gone, are one change.
    fn add(&mut self, status: Status, old: &Node<'d>, parent: &Node<'d>, index: usize) {
        if let Some(last) = self.list.last_mut()
            && last.status == status
            && last.parent.id() == parent.id()
            && last.run.end == index
        {
            last.run.end += 1;
            return;
        }
        self.list.push(Change {
            status,
            parent: parent.clone(),
            run: index..index + 1,
            old_parent: old.clone(),
            origin: index,
        });
    }
}

/// A record of a list is one change however many of its fields differ, so that its line can name it.
fn is_compared_by_parts(node: &Node<'_>) -> bool {
    let is_record = node.traits().is_data
        && node.label().step == Some(Step::Item)
        && node.bytes() <= detail::MAX_RECORD_BYTES
        && node.bytes() * 2 < node.document().bytes();
    let small = if node.traits().is_hierarchy { SMALL_SUBTREE_BYTES } else { SMALL_SECTION_BYTES };
    let is_short_prose = || node.bytes() <= SMALL_PROSE_BYTES && is_only_paragraphs(node);
    !is_record && node.bytes() > small && node.children().len() > 0 && !is_short_prose()
}
