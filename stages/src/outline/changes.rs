//! What is new, changed or gone since the previous result of the same call.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldout_detectors::{clip, thousands};

use super::line::{Lengths, Line, Opening, bytes};
use crate::excerpt::around;
use crate::tree::{Level, Node, Span};

/// A changed section this small is shown, not searched for the part that changed.
const SMALL: usize = 400;
/// Past this many changes, sections are no longer compared inside.
const MAX_EXAMINED: usize = 200;
const MAX_TITLED: usize = 5000;
const DETAIL_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Changed,
    New,
    Gone,
}

impl Kind {
    fn word(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::New => "new",
            Self::Gone => "gone",
        }
    }
}

struct Change<'d> {
    kind: Kind,
    /// In the new result.
    parent: Node<'d>,
    /// Which children of `parent`; for those that are gone, which it had.
    run: Range<usize>,
    detail: String,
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
        let total = |kind: Kind| {
            self.list.iter().filter(|change| change.kind == kind).map(|change| change.run.len()).sum()
        };
        let counts = [Kind::Changed, Kind::New, Kind::Gone].map(|kind| (total(kind), kind.word()));
        let counts: Vec<String> = counts
            .iter()
            .filter(|(total, _)| *total > 0)
            .map(|(total, word)| format!("{} {word}", thousands(*total)))
            .collect();
        let opening = match (self.differs, counts.is_empty()) {
            (false, _) => "Nothing changed since the last call.".into(),
            (true, true) => "Since the last call, only order or spacing changed.".into(),
            (true, false) => format!("Sections since the last call: {}.", counts.join(", ")),
        };
        let mut lines = vec![Line::note(&opening, 120)];
        for (at, change) in self.list.iter().enumerate() {
            let text = format!("{}: {}", change.kind.word(), change.detail);
            let span = (change.kind != Kind::Gone).then(|| Span::run(&change.parent, change.run.clone()));
            lines.push(Line::new(
                span,
                String::new(),
                &text,
                Lengths::new(text.len(), text.len(), text.len()),
            ));
            if bytes(&lines) + 30 > room {
                lines.pop();
                lines.push(Line::note(&format!("+{} more, marked below", self.list.len() - at), 30));
                break;
            }
        }
        lines
    }

    pub fn mark(&self, lines: &mut [Line<'_>]) {
        for line in lines.iter_mut().filter(|line| line.opening != Opening::Wrapper) {
            let Some((parent, run)) = line.position() else { continue };
            let mark = |change: &Change<'_>| match change.parent.id().steps().strip_prefix(parent.steps())? {
                [step, ..] => run.contains(step).then_some(Kind::Changed),
                [] if change.kind == Kind::Gone
                    || change.run.end <= run.start
                    || run.end <= change.run.start =>
                {
                    None
                }
                [] if change.run.start <= run.start && run.end <= change.run.end => Some(change.kind),
                [] => Some(Kind::Changed),
            };
            line.facts.extend(self.list.iter().find_map(mark).map(|kind| kind.word().to_owned()));
        }
    }

    fn compare_children(&mut self, old: &Node<'_>, new: &Node<'d>) {
        let (before, after) = (old.children(), new.children());
        let mut origins = same_content(before, after);
        let unchanged: Vec<bool> = origins.iter().map(Option::is_some).collect();
        let mut is_taken = vec![false; before.len()];
        origins.iter().flatten().for_each(|&origin| is_taken[origin] = true);
        pair_the_rest(before, after, &mut origins, &mut is_taken);

        for (index, origin) in origins.iter().enumerate().filter(|(index, _)| !unchanged[*index]) {
            match origin {
                Some(origin) => self.compare(&old.child(*origin), &new.child(index), new, index),
                None => self.add(Kind::New, new, index, || opening_of(after, index)),
            }
        }
        for index in (0..before.len()).filter(|&index| !is_taken[index]) {
            self.add(Kind::Gone, new, index, || opening_of(before, index));
        }
    }

    fn compare(&mut self, old: &Node<'_>, new: &Node<'d>, parent: &Node<'d>, index: usize) {
        let found = self.list.len();
        if found < MAX_EXAMINED && new.bytes() > SMALL && old.children().len() > 0 && new.children().len() > 0
        {
            self.compare_children(old, new);
        }
        if self.list.len() == found {
            let detail = if found < MAX_EXAMINED { difference(old, new) } else { String::new() };
            self.list.push(Change {
                kind: Kind::Changed,
                parent: parent.clone(),
                run: index..index + 1,
                detail,
            });
        }
    }

    /// Neighbours that are all new, or all gone, are one change.
    fn add(&mut self, kind: Kind, parent: &Node<'d>, index: usize, detail: impl FnOnce() -> String) {
        let is_examined = self.list.len() < MAX_EXAMINED;
        match self.list.last_mut() {
            Some(last) if last.kind == kind && last.parent.id() == parent.id() && last.run.end == index => {
                last.run.end += 1
            }
            _ => {
                let detail = if is_examined { detail() } else { String::new() };
                self.list.push(Change { kind, parent: parent.clone(), run: index..index + 1, detail });
            }
        }
    }
}

fn text_of(level: &Level, index: usize) -> &str {
    level.source.slice(&level.range_of(&(index..index + 1))).trim()
}

fn opening_of(level: &Level, index: usize) -> String {
    let start = clip(text_of(level, index), 4 * DETAIL_BYTES);
    clip(&start.split_whitespace().collect::<Vec<_>>().join(" "), DETAIL_BYTES).into_owned()
}

/// For each child of `after`, the one of `before` with the same content hash.
fn same_content(before: &Level, after: &Level) -> Vec<Option<usize>> {
    let hasher = foldhash::quality::FixedState::default();
    let mut by_hash: HashMap<u64, VecDeque<usize>> = HashMap::default();
    (0..before.len()).for_each(|index| {
        by_hash.entry(hasher.hash_one(text_of(before, index))).or_default().push_back(index)
    });
    (0..after.len())
        .map(|index| by_hash.get_mut(&hasher.hash_one(text_of(after, index)))?.pop_front())
        .collect()
}

/// Finds the earlier selves of changed children: by title, else by place and likeness.
fn pair_the_rest(before: &Level, after: &Level, origins: &mut [Option<usize>], is_taken: &mut [bool]) {
    let mut by_title: HashMap<String, VecDeque<usize>> = HashMap::default();
    for index in (0..before.len()).filter(|&index| !is_taken[index]).take(MAX_TITLED) {
        by_title.entry(before.label(index).title).or_default().push_back(index);
    }
    by_title.remove("");
    for (index, origin) in
        origins.iter_mut().enumerate().filter(|(_, origin)| origin.is_none()).take(MAX_TITLED)
    {
        *origin = by_title.get_mut(&after.label(index).title).and_then(VecDeque::pop_front);
        origin.iter().for_each(|&origin| is_taken[origin] = true);
    }
    let mut next = 0;
    for (index, origin) in origins.iter_mut().enumerate() {
        if origin.is_none()
            && is_taken.get(next) == Some(&false)
            && are_alike(text_of(before, next), text_of(after, index))
        {
            (*origin, is_taken[next]) = (Some(next), true);
        }
        next = origin.map_or(next, |origin| origin + 1);
    }
}

fn are_alike(old: &str, new: &str) -> bool {
    let shorter = old.len().min(new.len());
    shorter > 20 * SMALL || (new.len() - differing(old, new).len()) * 3 >= shorter * 2
}

/// What is left of `new` without the start and end that it shares with `old`.
fn differing(old: &str, new: &str) -> Range<usize> {
    let start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let shared_end =
        old.bytes().skip(start).rev().zip(new.bytes().skip(start).rev()).take_while(|(a, b)| a == b).count();
    new.floor_char_boundary(start)..new.ceil_char_boundary(new.len() - shared_end)
}

fn difference(old: &Node<'_>, new: &Node<'_>) -> String {
    let (text, mut place) = (new.text(), differing(old.text(), new.text()));
    place.start = place.end - text[place.clone()].trim_start().len();
    let quote = around(text, &place, DETAIL_BYTES);
    let (source, content) = new.content();
    let start = content.range.start + place.start;
    // In data the quote is of the whole record, which a field's pointer would misname.
    let trail =
        if new.kind().is_data() { new.trail() } else { new.locate(source, &(start..start + 1)).trail() };
    if trail.is_empty() { quote.trim().into() } else { format!("{trail}: {}", quote.trim()) }
}
