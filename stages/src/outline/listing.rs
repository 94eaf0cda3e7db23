//! The lines for one level: its children named while they fit, else packed, else as ranges.

use std::borrow::Cow;
use std::ops::Range;

use foldout_detectors::{Digest, Kind, Role, Step, clip, count, one_line, requirements};

use super::line::{Lengths, Line, Opening, bytes};
use crate::tree::{Level, Node, Span};

/// More records than this are told better by a few ranges than by their names.
const MAX_NAMED_RECORDS: usize = 40;
const FEW: usize = 12;
const RECORD_RANGES: usize = 3;
const KEY_RANGES: usize = 6;
const MAX_RANGES: usize = 20;
const RANGE_BYTES: usize = 110;
const PACKED_LINE_BYTES: usize = 240;
/// A heading's lead-in that is longer than this gets a line of its own.
const SHORT_LEAD: usize = 1500;

pub(super) struct Listing<'a, 'd> {
    parent: &'a Node<'d>,
    run: Range<usize>,
    digest: Cow<'a, Digest>,
    pub indent: usize,
    pub level: usize,
}

impl<'a, 'd> Listing<'a, 'd> {
    pub fn new(parent: &'a Node<'d>, run: Range<usize>, indent: usize, level: usize) -> Self {
        Self { parent, digest: parent.children().digest(&run), run, indent, level }
    }

    pub fn digest(&self) -> &Digest {
        &self.digest
    }

    pub fn is_uniform(&self) -> bool {
        self.digest.uniform
    }

    /// The largest child, and its percentage of them all.
    pub fn largest(&self) -> Option<(Node<'d>, usize)> {
        let child = self.parent.child(self.children().largest(&self.run)?);
        let percent = child.bytes() * 100 / self.bytes().max(1);
        Some((child, percent))
    }

    /// The richest form that fits `room`.
    pub fn fitted(&self, room: usize) -> Vec<Line<'d>> {
        self.with_notes(room, |room| match self.is_uniform() {
            true => {
                let keys = || self.is_map().then(|| self.packed(room))?;
                Some(self.named_records(room).or_else(keys).unwrap_or_else(|| self.ranged(room)))
            }
            false => self.named(room).or_else(|| self.packed(room)).or_else(|| Some(self.ranged(room))),
        })
        .unwrap_or_default()
    }

    /// A line for each child, if that fits.
    pub fn all_named(&self, room: usize) -> Option<Vec<Line<'d>>> {
        self.with_notes(room, |room| self.named(room))
    }

    /// The name of each child, several to a line, if that fits.
    pub fn all_packed(&self, room: usize) -> Option<Vec<Line<'d>>> {
        self.with_notes(room, |room| self.packed(room))
    }

    /// A sample and whatever else the detector has to say, in about half of `room`.
    pub fn notes(&self, room: usize) -> Vec<Line<'d>> {
        let mut texts = Vec::new();
        // A few named children speak for themselves.
        if self.indent == 0 && (self.is_uniform() || self.run.len() > FEW) {
            texts.extend(self.digest.summary.iter().map(|summary| (summary.clone(), 600)));
        }
        let lead = if self.indent == 0 {
            String::new()
        } else {
            format!("{}, ", count(self.run.len(), "sub-section"))
        };
        texts.extend(self.digest.sample.iter().map(|sample| (format!("{lead}like {sample}"), 700)));
        let essential = texts.len();
        texts.extend(self.digest.notes.iter().map(|note| (note.clone(), 240)));

        let (mut lines, mut spare) = (Vec::new(), room / 2);
        for (at, (text, most)) in texts.iter().enumerate() {
            let share = if at < essential { spare / (essential - at) } else { spare };
            let line = self.placed(Line::note(text, share.saturating_sub(2 * self.indent + 6).min(*most)));
            if share < 50 || (at >= essential && line.lengths.shown < text.len().min(*most)) {
                lines.extend(
                    (at > essential)
                        .then(|| self.placed(Line::note(&format!("+{} more", texts.len() - at), 20))),
                );
                break;
            }
            spare = spare.saturating_sub(line.bytes());
            lines.push(line);
        }
        lines
    }

    fn with_notes(
        &self,
        room: usize,
        list: impl FnOnce(usize) -> Option<Vec<Line<'d>>>,
    ) -> Option<Vec<Line<'d>>> {
        let mut lines = self.notes(room);
        let listed = list(room.saturating_sub(bytes(&lines)))?;
        lines.extend(listed);
        Some(lines)
    }

    fn named_records(&self, room: usize) -> Option<Vec<Line<'d>>> {
        (self.run.len() <= MAX_NAMED_RECORDS || self.is_drill_down()).then(|| self.named(room))?
    }

    fn named(&self, room: usize) -> Option<Vec<Line<'d>>> {
        if self.run.len() * 12 > room {
            return None;
        }
        let mut lines: Vec<Line<'d>> = self.listed().map(|index| self.line(index)).collect();
        let floor = |line: &Line<'_>| if line.title.is_empty() { 60 } else { 0 };
        let squeeze = |lines: &mut [Line<'_>], cap: usize| {
            lines
                .iter_mut()
                .for_each(|line| line.lengths.shown = line.lengths.shown.min(cap.max(floor(line))));
            bytes(lines) <= room
        };
        if lines.iter().map(|line| line.title.len().min(24) + 6).sum::<usize>() > room {
            return None;
        }
        lines.iter_mut().for_each(Line::look_inside);
        if [usize::MAX, 100, 40, 0].into_iter().any(|cap| squeeze(&mut lines, cap)) {
            return Some(lines);
        }
        // Signatures give way to bare names.
        for line in &mut lines {
            line.title =
                line.node().map(|node| one_line(&clip(node.name(), 60)).into_owned()).unwrap_or_default();
        }
        squeeze(&mut lines, 0).then_some(lines)
    }

    fn packed(&self, room: usize) -> Option<Vec<Line<'d>>> {
        if self.run.len() * 5 > room {
            return None;
        }
        let separator = if self.children().kind().is_prose() { "; " } else { ", " };
        let (mut lines, mut unnamed) = (Vec::new(), 0);
        for stretch in self.stretches() {
            if stretch.len() == 1 {
                lines.push(self.landmark(stretch.start));
                continue;
            }
            let (mut start, mut names) = (stretch.start, String::new());
            for index in stretch.clone() {
                let name = one_line(&clip(self.parent.child(index).name(), 48)).into_owned();
                unnamed += usize::from(name.is_empty());
                names.extend([if names.is_empty() || name.is_empty() { "" } else { separator }, &name]);
                if names.len() > PACKED_LINE_BYTES || index + 1 == stretch.end {
                    let span = Span::run(self.parent, std::mem::replace(&mut start, index + 1)..index + 1);
                    lines.push(self.placed(Line::new(
                        Some(span),
                        std::mem::take(&mut names),
                        "",
                        Lengths::new(0, 0, 0),
                    )));
                }
            }
        }
        (unnamed * 2 < self.run.len() && bytes(&lines) <= room).then_some(lines)
    }

    fn ranged(&self, room: usize) -> Vec<Line<'d>> {
        let most = match self.is_uniform() && !self.is_drill_down() {
            true if self.is_map() => KEY_RANGES,
            true => RECORD_RANGES,
            false => MAX_RANGES,
        };
        let wanted = (room / RANGE_BYTES).clamp(1, most);
        let mut stretches = self.stretches();
        if stretches.len() * RANGE_BYTES > room {
            stretches = vec![self.run.clone()];
        }
        let step = round_up(self.run.len().div_ceil((wanted + 1).saturating_sub(stretches.len()).max(1)));
        let runs: Vec<Range<usize>> = stretches.into_iter().flat_map(|stretch| cut(stretch, step)).collect();
        let share = (room / runs.len())
            .saturating_sub(2 * self.indent + self.parent.id().of_run(&self.run).len() + 10);
        let line = |(run, description): (&Range<usize>, String)| {
            let mut line = match run.len() {
                1 => self.landmark(run.start),
                _ => self.placed(Line::new(
                    Some(Span::run(self.parent, run.clone())),
                    String::new(),
                    &description,
                    Lengths::new(160, 240, 240),
                )),
            };
            line.title = clip(&line.title, share.max(20)).into_owned();
            line.lengths.shown =
                line.lengths.shown.min(share.saturating_sub(line.title.len() + 16 * line.facts.len()));
            line
        };
        runs.iter().zip(self.children().describe(&runs)).map(line).collect()
    }

    /// The children in order, with each that stands out by its size in a stretch of its own.
    fn stretches(&self) -> Vec<Range<usize>> {
        let least =
            (self.bytes() / if self.is_uniform() { 4 } else { 20 }).max(3 * self.bytes() / self.run.len());
        let least = least.max(self.parent.document().model.tree.split_chars).min(self.bytes() / 2);
        let (mut stretches, mut start) = (Vec::new(), self.run.start);
        for index in self.run.clone().filter(|&index| self.children().sections[index].range.len() > least) {
            stretches.extend([start..index, index..index + 1]);
            start = index + 1;
        }
        stretches.push(start..self.run.end);
        stretches.retain(|stretch| !stretch.is_empty());
        stretches
    }

    /// Under a heading's own line, its short lead-in needs none. Nor does a closing fence.
    fn listed(&self) -> Range<usize> {
        let first = self.parent.child(self.run.start);
        let has_requirements = || {
            first.kind().is_prose()
                && !requirements(&first.source().text, first.section().range.clone()).is_empty()
        };
        let is_implied = self.indent > 0
            && self.run.len() > 1
            && first.label().role == Role::Lead
            && first.bytes() < SHORT_LEAD;
        let last = self.parent.child(self.run.end - 1);
        let is_closing_fence =
            self.indent > 0 && self.run.len() > 2 && last.label().role == Role::Lead && last.bytes() < 16;
        self.run.start + usize::from(is_implied && first.kind() != Kind::Csv && !has_requirements())
            ..self.run.end - usize::from(is_closing_fence)
    }

    fn line(&self, index: usize) -> Line<'d> {
        let child = self.parent.child(index);
        let mut line = self.placed(Line::of_section(&child));
        if (self.is_uniform() || self.digest.sample.is_some()) && child.bytes() * 2 < self.bytes() {
            line.opening = Opening::Never;
            if !line.title.is_empty() {
                line.lengths = Lengths::new(0, 60, if self.run.len() > FEW { 60 } else { 160 });
            }
        }
        line
    }

    fn landmark(&self, index: usize) -> Line<'d> {
        let mut line = self.line(index);
        line.look_inside();
        line
    }

    fn placed(&self, line: Line<'d>) -> Line<'d> {
        Line { indent: self.indent, level: self.level, ..line }
    }

    fn is_map(&self) -> bool {
        matches!(self.children().label(self.run.start.midpoint(self.run.end)).step, Some(Step::Key(_)))
    }

    /// The agent chose this range, and now wants to see what is in it.
    fn is_drill_down(&self) -> bool {
        self.run.len() < self.children().len()
    }

    fn children(&self) -> &Level {
        self.parent.children()
    }

    fn bytes(&self) -> usize {
        self.children().range_of(&self.run).len()
    }
}

/// To two significant digits, so that ranges start at round numbers.
fn round_up(number: usize) -> usize {
    number.next_multiple_of(10_usize.pow(number.max(1).ilog10().saturating_sub(1))).max(1)
}

fn cut(stretch: Range<usize>, step: usize) -> impl Iterator<Item = Range<usize>> {
    stretch.clone().step_by(step).map(move |start| start..stretch.end.min(start + step))
}
