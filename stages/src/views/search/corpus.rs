//! Every byte of what is searched, decoded and cut into the units that can be hits.

use std::ops::Range;
use std::sync::Arc;

use super::clean::cleaned;
use crate::tree::{Id, Node, Place, Source, Tree};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnitKind {
    /// A line of a log, tree or table.
    Line,
    /// A definition, a heading's text, a paragraph.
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
    /// The same for units of one section.
    pub section: u32,
    pub kind: UnitKind,
}

/// The way from units back to the tree: their source, and a section that holds them.
pub(super) struct Anchor {
    pub source: Arc<Source>,
    pub id: Id,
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
}

#[derive(Default)]
pub(super) struct Corpus {
    pub text: String,
    pub units: Vec<Unit>,
    titles: String,
    anchors: Vec<Anchor>,
    sections: u32,
}

impl Corpus {
    pub fn add_anchor(&mut self, anchor: Anchor) -> AnchorId {
        self.anchors.push(anchor);
        AnchorId(self.anchors.len() as u32 - 1)
    }

    /// The units that are added next are of a new section.
    pub fn start_section(&mut self) {
        self.sections += 1;
    }

    pub fn add_unit(&mut self, anchor: AnchorId, range: Range<usize>, kind: UnitKind, title: &str) {
        let text = cleaned(self.anchors[anchor.0 as usize].source.slice(&range), kind.is_json());
        self.units.push(Unit {
            range,
            start: self.text.len(),
            title_start: self.titles.len(),
            anchor,
            section: self.sections,
            kind,
        });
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

    /// Where `range` of the corpus, which is in or near `unit`, lies in that unit's source. It is off by
    /// whatever cleaning took out of the unit before it.
    pub fn place_in_source(&self, unit: usize, range: &Range<usize>) -> Place {
        let source = &self.anchor_of(unit).source;
        let unit = &self.units[unit];
        let moved = |offset: usize| {
            source.text.floor_char_boundary((unit.range.start + offset).saturating_sub(unit.start))
        };
        Place::new(source, moved(range.start)..moved(range.end))
    }

    /// The unit that holds `offset` of the text.
    pub fn unit_at(&self, offset: usize) -> usize {
        self.units.partition_point(|unit| unit.start <= offset).saturating_sub(1)
    }

    pub fn unit_starts(&self) -> Vec<usize> {
        self.units.iter().map(|unit| unit.start).collect()
    }

    /// The smallest section that holds a unit. Unparsed code is not looked into.
    pub fn node_of<'d>(&self, tree: Tree<'d>, unit: usize) -> Node<'d> {
        let anchor = self.anchor_of(unit);
        let holder = tree.root().descendant(anchor.id.steps()).unwrap_or_else(|| tree.root());
        if anchor.is_unparsed {
            return holder;
        }
        let range = &self.units[unit].range;
        let text = anchor.source.slice(range);
        let trimmed = range.end - text.trim_start().len()..range.start + text.trim_end().len();
        let smallest = holder.locate(&anchor.source, if trimmed.is_empty() { range } else { &trimmed });
        // A line is best read with the entry or paragraph that it is in, which `locate` may have passed.
        smallest.lineage().find(|node| !is_all_of_its_parent(node)).unwrap_or(&smallest).clone()
    }

    pub fn heap_bytes(&self) -> usize {
        self.text.len() + self.titles.len() + size_of_val(&*self.units) + size_of_val(&*self.anchors)
    }
}

fn is_all_of_its_parent(node: &Node<'_>) -> bool {
    node.parent().is_some_and(|parent| parent.depth() > 0 && parent.text().trim() == node.text().trim())
}
