//! Every byte of what is searched, decoded and cut into the units that can be hits.

use std::ops::Range;
use std::sync::Arc;

use super::clean::cleaned;
use crate::tree::{Id, Place, Source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnitKind {
    /// A line of a log, tree or table.
    Line,
    /// A paragraph or bullet, or whole sentences of one.
    Passage,
    /// A definition, an element, a hunk.
    Text,
    /// An element of a JSON array.
    Record,
    /// A member of a JSON object.
    Member,
    /// What lies between sections: the key of a large value, a tag.
    Gap,
}

impl UnitKind {
    pub fn is_json(self) -> bool {
        matches!(self, Self::Record | Self::Member)
    }
}

pub(super) struct Unit {
    /// Where it is in its source.
    pub range: Range<usize>,
    /// Where it starts in the corpus's text. It runs up to the next.
    start: usize,
    title_start: usize,
    anchor: AnchorId,
    pub kind: UnitKind,
}

/// The way from units back to the tree: their source, and a section that holds them.
pub(super) struct Anchor {
    pub source: Arc<Source>,
    pub id: Id,
    /// The part of the source that is searched.
    pub scope: Range<usize>,
    /// The section is code that was cut without being parsed.
    pub is_unparsed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct AnchorId(u32);

/// A unit that a search found.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub(super) unit: usize,
    /// Where in the corpus a pattern matched. A ranked hit is its whole unit.
    pub(super) offset: Option<usize>,
    pub(super) subject: Subject,
}

impl Found {
    pub(super) fn at(unit: usize, offset: usize) -> Self {
        Self { unit, offset: Some(offset), subject: Subject::Match }
    }
}

/// What a hit is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    /// The place that matches.
    Match,
    /// The definition or heading that its unit opens, which the query names.
    Unit,
    /// The record or value at this depth of the tree that holds it, which the query names.
    Section { depth: usize },
}

#[derive(Default)]
pub(super) struct Corpus {
    pub text: String,
    pub units: Vec<Unit>,
    titles: String,
    anchors: Vec<Anchor>,
}

impl Corpus {
    pub fn add_anchor(&mut self, anchor: Anchor) -> AnchorId {
        self.anchors.push(anchor);
        AnchorId(self.anchors.len() as u32 - 1)
    }

    pub fn add_unit(&mut self, anchor: AnchorId, range: Range<usize>, kind: UnitKind, title: &str) {
        let text = cleaned(self.anchors[anchor.0 as usize].source.slice(&range), kind.is_json());
        self.units.push(Unit { range, start: self.text.len(), title_start: self.titles.len(), anchor, kind });
        self.text.push_str(&text);
        self.titles.push_str(title);
    }

    pub fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    /// Where a unit is in the corpus's text.
    pub fn range_of(&self, unit: usize) -> Range<usize> {
        self.units[unit].start..self.units.get(unit + 1).map_or(self.text.len(), |next| next.start)
    }

    pub fn text_of(&self, unit: usize) -> &str {
        &self.text[self.range_of(unit)]
    }

    /// Its name, if it is a definition, heading or key.
    pub fn title_of(&self, unit: usize) -> &str {
        let end = self.units.get(unit + 1).map_or(self.titles.len(), |next| next.title_start);
        &self.titles[self.units[unit].title_start..end]
    }

    pub fn anchor_of(&self, unit: usize) -> &Anchor {
        &self.anchors[self.units[unit].anchor.0 as usize]
    }

    /// Where a unit is in its source.
    pub fn place_of(&self, unit: usize) -> Place {
        Place::new(&self.anchor_of(unit).source, self.units[unit].range.clone())
    }

    /// Where `offset` of the corpus, which is in or after `unit`, lies in that unit's source. In JSON it is
    /// off by the escapes before it.
    pub fn offset_in_source(&self, unit: usize, offset: usize) -> usize {
        let text = &self.anchor_of(unit).source.text;
        let unit = &self.units[unit];
        let before = self.text.as_bytes().get(unit.start..offset).unwrap_or_default();
        let written = &text.as_bytes()[unit.range.start..];
        if unit.kind.is_json() || written.starts_with(before) {
            return text.floor_char_boundary(unit.range.start + before.len());
        }
        // Colours were taken out, so the source has the same bytes with others between them.
        let mut rest = written[..unit.range.len()].iter();
        for byte in before {
            _ = rest.position(|other| other == byte);
        }
        text.floor_char_boundary(unit.range.end - rest.len())
    }

    /// The unit that holds `offset` of the text.
    pub fn unit_at(&self, offset: usize) -> usize {
        self.units.partition_point(|unit| unit.start <= offset).saturating_sub(1)
    }

    pub fn unit_starts(&self) -> Vec<usize> {
        self.units.iter().map(|unit| unit.start).collect()
    }

    pub fn heap_bytes(&self) -> usize {
        self.text.len() + self.titles.len() + size_of_val(&*self.units) + size_of_val(&*self.anchors)
    }
}
