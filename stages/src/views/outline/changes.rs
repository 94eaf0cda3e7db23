//! What is new, changed or gone since the previous result of the same call.

use std::ops::Range;

use foldout_base::lines::single_spaced;
use foldout_detectors::{clip, thousands};

use super::line::{Line, Opening, bytes};
use super::pairing::{Pairing, differing, text_of};
use super::tuning::Lengths;
use crate::tree::{Id, Level, Node, Span};
use crate::views::snippet::around;

/// A changed section this small is shown, not searched for the part that changed.
const SMALL_SECTION_BYTES: usize = 400;
/// Past this many changes, sections are no longer compared inside.
const MAX_EXAMINED: usize = 200;
const DETAIL_BYTES: usize = 200;
/// How much of a section is read for its detail, which may be mostly white space.
const READ_FOR_DETAIL_BYTES: usize = 4 * DETAIL_BYTES;
const COUNTS_BYTES: usize = 120;
/// Kept for the note on changes that were left out.
const NOTE_BYTES: usize = 30;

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
    detail: String,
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
    differs: bool,
    list: Vec<Change<'d>>,
}

impl<'d> Changes<'d> {
    pub fn between(old: &Node<'_>, new: &Node<'d>) -> Self {
        let mut changes = Self { differs: old.text() != new.text(), list: Vec::new() };
        if changes.differs {
            changes.compare_children(old, new);
        }
        changes
    }

    /// The counts, then each change while `room` lasts.
    pub fn lines(&self, room: usize) -> Vec<Line<'d>> {
        let mut lines = vec![Line::note(&self.counts(), COUNTS_BYTES)];
        for (at, change) in self.list.iter().enumerate() {
            let text = format!("{}: {}", change.status.word(), change.detail);
            let span = (change.status != Status::Gone).then(|| Span::run(&change.parent, change.run.clone()));
            let line = Line::new(span, String::new(), &text, Lengths::fixed(text.len()));
            if bytes(&lines) + line.bytes() + NOTE_BYTES > room {
                lines.push(Line::note(&format!("+{} more, marked below", self.list.len() - at), NOTE_BYTES));
                break;
            }
            lines.push(line);
        }
        lines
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
        if !self.differs {
            return "Nothing changed since the last call.".into();
        }
        let mut counts = Vec::new();
        for status in [Status::Changed, Status::New, Status::Gone] {
            let changes = self.list.iter().filter(|change| change.status == status);
            let total: usize = changes.map(|change| change.run.len()).sum();
            if total > 0 {
                counts.push(format!("{} {}", thousands(total), status.word()));
            }
        }
        if counts.is_empty() {
            return "Since the last call, only order or spacing changed.".into();
        }
        format!("Sections since the last call: {}.", counts.join(", "))
    }

    fn compare_children(&mut self, old: &Node<'_>, new: &Node<'d>) {
        let pairing = Pairing::of(new.job(), old.children(), new.children());
        for index in new.all_children().filter(|&index| !pairing.is_unchanged[index]) {
            match pairing.origins[index] {
                Some(origin) => self.compare(&old.child(origin), new, index),
                None => self.add(Status::New, new, new.children(), index),
            }
        }
        for origin in old.all_children().filter(|&origin| !pairing.is_kept[origin]) {
            self.add(Status::Gone, new, old.children(), origin);
        }
    }

    /// Compares `old` with the child of `parent` at `index`.
    fn compare(&mut self, old: &Node<'_>, parent: &Node<'d>, index: usize) {
        let new = parent.child(index);
        let found_before = self.list.len();
        let is_examined = found_before < MAX_EXAMINED;
        if is_examined
            && new.bytes() > SMALL_SECTION_BYTES
            && old.children().len() > 0
            && new.children().len() > 0
        {
            self.compare_children(old, &new);
        }
        if self.list.len() == found_before {
            let detail = if is_examined { difference(old, &new) } else { String::new() };
            self.list.push(Change {
                status: Status::Changed,
                parent: parent.clone(),
                run: index..index + 1,
                detail,
            });
        }
    }

    /// Adds the section at `index` of `level`. Neighbours that are all new, or all gone, are one change.
    fn add(&mut self, status: Status, parent: &Node<'d>, level: &Level, index: usize) {
        if let Some(last) = self.list.last_mut()
            && last.status == status
            && last.parent.id() == parent.id()
            && last.run.end == index
        {
            last.run.end += 1;
            return;
        }
        let detail = if self.list.len() < MAX_EXAMINED { first_words(level, index) } else { String::new() };
        self.list.push(Change { status, parent: parent.clone(), run: index..index + 1, detail });
    }
}

fn first_words(level: &Level, index: usize) -> String {
    let start = clip(text_of(level, index), READ_FOR_DETAIL_BYTES);
    clip(&single_spaced(&start), DETAIL_BYTES).into_owned()
}

/// Where `new` differs from `old`, and what it says there.
fn difference(old: &Node<'_>, new: &Node<'_>) -> String {
    let text = new.text();
    let mut range = differing(old.text(), text);
    range.start = range.end - text[range.clone()].trim_start().len();
    let quote = around(text, &range, DETAIL_BYTES).to_string();
    let (source, content) = new.content();
    let start = content.range.start + range.start;
    // In data the quote is of the whole record, which a field's pointer would misname.
    let trail =
        if new.traits().is_data { new.trail() } else { new.locate(source, &(start..start + 1)).trail() };
    if trail.is_empty() { quote.trim().into() } else { format!("{trail}: {}", quote.trim()) }
}
