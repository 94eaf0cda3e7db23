//! The lines for one level: its children named while they fit, else packed, else as ranges.

use std::borrow::Cow;
use std::ops::Range;

use foldout_detectors::{Digest, Role, Step, clip};

use super::line::{INDENT, LINE_OVERHEAD, Line, Opening, bytes};
use super::tuning::TUNING;
use super::{columns, notes, pack};
use crate::tree::{Level, Node, Span};
use crate::views::requirements;

/// The least that one child takes, on a line of its own and packed among others.
const MIN_NAMED_BYTES: usize = 12;
const MIN_PACKED_BYTES: usize = 5;
/// A title that gives way to a bare name is taken to shrink to this.
const SHRUNK_TITLE_BYTES: usize = 24;
/// About what a range's line takes besides its indent, id and text.
const RANGE_OVERHEAD: usize = 10;
const FACT_BYTES: usize = 16;
const MIN_TITLE_BYTES: usize = 20;
/// The title of a heading's lead-in, under that heading's own line.
const LEAD_IN_TITLE: &str = "(introduction)";
/// A last child that is a lead, and shorter than this, only closes a fence.
const CLOSING_FENCE_BYTES: usize = 16;

pub(super) struct Listing<'a, 'd> {
    parent: &'a Node<'d>,
    run: Range<usize>,
    digest: Cow<'a, Digest>,
    pub indent: usize,
    pub level: usize,
}

impl<'a, 'd> Listing<'a, 'd> {
    pub fn new(parent: &'a Node<'d>, run: Range<usize>, indent: usize, level: usize) -> Self {
        Self { parent, digest: parent.digest(&run), run, indent, level }
    }

    pub fn digest(&self) -> &Digest {
        &self.digest
    }

    pub fn is_uniform(&self) -> bool {
        self.digest.uniform
    }

    /// The large child that is more than half of them all, and its percentage.
    pub fn dominant_child(&self) -> Option<(Node<'d>, usize)> {
        let child = self.parent.child(self.children().largest(&self.run)?);
        let percent = child.bytes() * 100 / self.bytes().max(1);
        (percent > 50 && child.is_large()).then_some((child, percent))
    }

    /// The richest form that fits `room`.
    pub fn fitted(&self, room: usize) -> Vec<Line<'d>> {
        let mut lines = self.notes(room);
        let spare = room.saturating_sub(bytes(&lines));
        let is_many_records =
            self.is_uniform() && self.run.len() > TUNING.max_named_records && !self.is_drill_down();
        let mut listed = if is_many_records { None } else { self.named(spare) };
        if listed.is_none() && (!self.is_uniform() || self.is_map()) {
            listed = self.packed(spare);
        }
        lines.extend(listed.unwrap_or_else(|| self.ranged(spare)));
        lines
    }

    /// A line for each child, if that fits.
    pub fn all_named(&self, room: usize) -> Option<Vec<Line<'d>>> {
        self.with_notes(room, Self::named)
    }

    /// The name of each child, several to a line, if that fits.
    pub fn all_packed(&self, room: usize) -> Option<Vec<Line<'d>>> {
        self.with_notes(room, Self::packed)
    }

    /// A sample and whatever else the detector has to say, in about half of `room`.
    pub fn notes(&self, room: usize) -> Vec<Line<'d>> {
        notes::lines(self.parent, &self.digest, self.run.len(), self.indent, room)
    }

    fn with_notes(
        &self,
        room: usize,
        form: fn(&Self, usize) -> Option<Vec<Line<'d>>>,
    ) -> Option<Vec<Line<'d>>> {
        let mut lines = self.notes(room);
        let listed = form(self, room.saturating_sub(bytes(&lines)))?;
        lines.extend(listed);
        Some(lines)
    }

    fn named(&self, room: usize) -> Option<Vec<Line<'d>>> {
        if self.run.len() * MIN_NAMED_BYTES > room {
            return None;
        }
        let mut lines: Vec<Line<'d>> = self.listed().map(|index| self.line(index)).collect();
        let shrunk = lines.iter().map(|line| line.title.len().min(SHRUNK_TITLE_BYTES) + LINE_OVERHEAD);
        if shrunk.sum::<usize>() > room {
            return None;
        }
        lines.iter_mut().for_each(Line::look_inside);
        columns::align_sizes(&mut lines);
        columns::number_lines(&mut lines);
        for cap in TUNING.summary_caps {
            cap_summaries(&mut lines, cap);
            if bytes(&lines) <= room {
                return Some(lines);
            }
        }
        // Signatures give way to bare names.
        for line in &mut lines {
            line.title = line.node().map(|node| pack::short_name(node, TUNING.bare_name)).unwrap_or_default();
        }
        cap_summaries(&mut lines, 0);
        (bytes(&lines) <= room).then_some(lines)
    }

    fn packed(&self, room: usize) -> Option<Vec<Line<'d>>> {
        if self.run.len() * MIN_PACKED_BYTES > room {
            return None;
        }
        let unnamed = self.run.clone().filter(|&index| self.parent.child(index).name().is_empty()).count();
        if unnamed * 2 >= self.run.len() {
            return None;
        }
        let mut lines = Vec::new();
        for stretch in self.stretches(self.listed()) {
            if stretch.len() == 1 {
                lines.push(self.landmark(stretch.start));
            } else {
                lines.extend(pack::lines(self.parent, stretch).into_iter().map(|line| self.placed(line)));
            }
        }
        (bytes(&lines) <= room).then_some(lines)
    }

    fn ranged(&self, room: usize) -> Vec<Line<'d>> {
        let runs = self.ranges(room);
        let overhead = self.indent_bytes() + self.parent.id().of_run(&self.run).len() + RANGE_OVERHEAD;
        let share = (room / runs.len()).saturating_sub(overhead);
        let descriptions = self.children().describe(self.parent.job(), &runs);
        runs.into_iter().zip(descriptions).map(|(run, text)| self.range_line(run, &text, share)).collect()
    }

    /// The children, cut into as many runs as `room` has lines for.
    fn ranges(&self, room: usize) -> Vec<Range<usize>> {
        let most = if !self.is_uniform() || self.is_drill_down() {
            TUNING.max_ranges
        } else if self.is_map() {
            TUNING.max_key_ranges
        } else {
            TUNING.max_record_ranges
        };
        let wanted = (room / TUNING.range_line).clamp(1, most);
        let mut stretches = self.stretches(self.run.clone());
        if stretches.len() * TUNING.range_line > room {
            stretches = vec![self.run.clone()];
        }
        let even_runs = (wanted + 1).saturating_sub(stretches.len()).max(1);
        let step = round_up(self.run.len().div_ceil(even_runs));
        stretches.into_iter().flat_map(|stretch| cut(stretch, step)).collect()
    }

    fn range_line(&self, run: Range<usize>, description: &str, room: usize) -> Line<'d> {
        let mut line = match run.len() {
            1 => self.landmark(run.start),
            _ => self.placed(Line::untitled(Span::run(self.parent, run), description, TUNING.range_summary)),
        };
        line.title = clip(&line.title, room.max(MIN_TITLE_BYTES)).into_owned();
        let for_summary = room.saturating_sub(line.title.len() + FACT_BYTES * line.facts().count());
        line.lengths.shown = line.lengths.shown.min(for_summary);
        line
    }

    /// The children in `run`, with each that stands out by its size in a stretch of its own.
    fn stretches(&self, run: Range<usize>) -> Vec<Range<usize>> {
        let share = if self.is_uniform() { TUNING.landmark_share_of_records } else { TUNING.landmark_share };
        let landmark_bytes = (self.bytes() / share)
            .max(TUNING.landmark_times_mean * self.bytes() / self.run.len())
            .max(self.parent.document().options.split_chars)
            .min(self.bytes() / 2);
        let mut stretches = Vec::new();
        let mut start = run.start;
        let sections = &self.children().sections;
        for index in run.clone().filter(|&index| sections[index].range.len() > landmark_bytes) {
            stretches.extend([start..index, index..index + 1]);
            start = index + 1;
        }
        stretches.push(start..run.end);
        stretches.retain(|stretch| !stretch.is_empty());
        stretches
    }

    /// The children that need a line. Under a heading's own line, its short lead-in needs none. Nor does a
    /// closing fence.
    fn listed(&self) -> Range<usize> {
        let mut listed = self.run.clone();
        if self.indent == 0 {
            return listed;
        }
        if self.run.len() > 1 && is_plain_lead_in(&self.parent.child(self.run.start)) {
            listed.start += 1;
        }
        let last = self.parent.child(self.run.end - 1);
        if self.run.len() > 2 && last.label().role == Role::Lead && last.bytes() < CLOSING_FENCE_BYTES {
            listed.end -= 1;
        }
        listed
    }

    fn line(&self, index: usize) -> Line<'d> {
        let child = self.parent.child(index);
        let mut line = self.placed(Line::of_section(&child));
        let is_lead_in = self.indent > 0 && child.label().role == Role::Lead && child.traits().is_prose;
        if is_lead_in && line.title.len() > LEAD_IN_TITLE.len() && child.name() == self.parent.name() {
            line.title = LEAD_IN_TITLE.into();
        }
        let is_record = self.is_uniform() || self.digest.sample.is_some();
        if is_record && child.bytes() * 2 < self.bytes() {
            line.opening = Opening::Never;
            if !line.title.is_empty() {
                let is_crowded = self.run.len() > TUNING.few_children;
                line.lengths = if is_crowded { TUNING.crowded_record_summary } else { TUNING.record_summary };
            }
        }
        line
    }

    /// The line of a child that stands out among ranges or packed names.
    fn landmark(&self, index: usize) -> Line<'d> {
        let mut line = self.line(index);
        line.look_inside();
        line
    }

    fn placed(&self, line: Line<'d>) -> Line<'d> {
        Line { indent: self.indent, level: self.level, ..line }
    }

    fn indent_bytes(&self) -> usize {
        INDENT.len() * self.indent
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

/// Whether `node` is a short lead-in that holds neither a table's header nor a requirement.
fn is_plain_lead_in(node: &Node<'_>) -> bool {
    let has_requirements =
        || node.traits().is_prose && !requirements::sentences(node.job(), node.place()).is_empty();
    node.label().role == Role::Lead
        && node.bytes() < TUNING.short_lead
        && !node.traits().rows_need_header
        && !has_requirements()
}

/// A row keeps some of its summary if that is all that tells it from the others.
fn cap_summaries(lines: &mut [Line<'_>], cap: usize) {
    let beside_title = if columns::are_telling(lines.iter()) { 0 } else { TUNING.min_deciding_summary };
    for line in lines {
        let floor = if line.title.is_empty() { TUNING.min_untitled_summary } else { beside_title };
        line.lengths.shown = line.lengths.shown.min(cap.max(floor));
    }
}

/// To two significant digits, so that ranges start at round numbers.
fn round_up(number: usize) -> usize {
    let unit = 10_usize.pow(number.max(1).ilog10().saturating_sub(1));
    number.next_multiple_of(unit).max(1)
}

fn cut(stretch: Range<usize>, step: usize) -> impl Iterator<Item = Range<usize>> {
    stretch.clone().step_by(step).map(move |start| start..stretch.end.min(start + step))
}
