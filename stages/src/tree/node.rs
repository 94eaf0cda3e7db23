//! One section, with the way to its parent and its children.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use foldout_detectors::{Kind, Label, Role, Section, Step, clip, one_line};

use super::document::Decoded;
use super::{Document, Id, Level, Source};

/// How far down, and into how small a share of a section, [`Node::regions`] looks.
const REGION_DEPTH: usize = 8;
const REGION_SHARE: usize = 20;

#[derive(Clone)]
pub(crate) struct Node<'d>(Rc<Inner<'d>>);

struct Inner<'d> {
    document: &'d Document,
    parent: Option<Node<'d>>,
    siblings: Arc<Level>,
    index: usize,
    id: Id,
    label: OnceCell<Label>,
    decoded: OnceCell<Option<Arc<Decoded>>>,
    children: OnceCell<Arc<Level>>,
}

impl<'d> Node<'d> {
    pub(super) fn root(document: &'d Document, top: Arc<Level>) -> Self {
        Self::new(document, None, top, 0)
    }

    fn new(document: &'d Document, parent: Option<Self>, siblings: Arc<Level>, index: usize) -> Self {
        let id = parent.as_ref().map(|parent| parent.id().child(index)).unwrap_or_default();
        let (label, decoded, children) = Default::default();
        Self(Rc::new(Inner { document, parent, siblings, index, id, label, decoded, children }))
    }

    pub fn document(&self) -> &'d Document {
        self.0.document
    }

    pub fn id(&self) -> &Id {
        &self.0.id
    }

    /// The id for a reply, which from now on means these bytes for good.
    pub fn cite(&self) -> String {
        self.parent().inspect(|parent| parent.cite_children());
        self.id().to_string()
    }

    /// Fixes for good which children it has, even if it has none.
    pub fn cite_children(&self) {
        self.lineage().for_each(|node| self.document().levels.cite(node.id(), node.children()));
    }

    pub fn depth(&self) -> usize {
        self.id().steps().len()
    }

    pub fn parent(&self) -> Option<&Self> {
        self.0.parent.as_ref()
    }

    /// This section, its parent, and so on up to the top.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// The section as it stands in [`Node::source`]: a string still has its quotes and escapes.
    pub fn section(&self) -> &Section {
        &self.0.siblings.sections[self.0.index]
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.0.siblings.source
    }

    /// What reading the section gives: a string's content, or else the section itself.
    pub fn content(&self) -> (&Arc<Source>, &Section) {
        let decode = || self.document().decoded(self.id(), self.source(), self.section());
        match self.0.decoded.get_or_init(decode) {
            Some(decoded) => (&decoded.source, &decoded.section),
            None => (self.source(), self.section()),
        }
    }

    pub fn is_string(&self) -> bool {
        !Arc::ptr_eq(self.content().0, self.source())
    }

    pub fn text(&self) -> &str {
        let (source, section) = self.content();
        source.slice(&section.range)
    }

    pub fn kind(&self) -> Kind {
        self.content().1.format.kind
    }

    pub fn bytes(&self) -> usize {
        self.section().range.len()
    }

    /// Whether it is longer than `splitChars`, and so lists its sub-sections.
    pub fn is_large(&self) -> bool {
        let limit = self.document().model.tree.split_chars;
        self.bytes() > limit && (self.bytes() / 12 > limit || self.text().chars().nth(limit).is_some())
    }

    pub fn label(&self) -> &Label {
        self.0.label.get_or_init(|| self.0.siblings.label(self.0.index))
    }

    pub fn children(&self) -> &Arc<Level> {
        self.0.children.get_or_init(|| {
            let document = self.document();
            document.levels.get(self.id(), self.content().0, || document.model.split(self))
        })
    }

    /// `index` must be that of a child.
    pub fn child(&self, index: usize) -> Self {
        Self::new(self.document(), Some(self.clone()), self.children().clone(), index)
    }

    pub fn descendant(&self, steps: &[usize]) -> Option<Self> {
        steps
            .iter()
            .try_fold(self.clone(), |node, &step| (step < node.children().len()).then(|| node.child(step)))
    }

    /// The child that holds more than half of this section.
    pub fn dominant_child(&self) -> Option<Self> {
        let level = self.children();
        let largest = level.largest(&(0..level.len()))?;
        (level.sections[largest].range.len() * 2 > level.parent.range.len()).then(|| self.child(largest))
    }

    /// The smallest section from here down that holds `range` of `source`.
    pub fn locate(&self, source: &Arc<Source>, range: &Range<usize>) -> Self {
        let mut node = self.clone();
        loop {
            let (content_source, content) = node.content();
            let is_exact = range.start <= content.range.start && content.range.end <= range.end;
            if !Arc::ptr_eq(content_source, source) || (is_exact && node.depth() > 0) {
                return node;
            }
            match node.children().holder_of(range) {
                Some(index) => node = node.child(index),
                None => return node,
            }
        }
    }

    /// The sizeable sections inside this one where another type begins, such as a log in a string.
    pub fn regions(&self, run: &Range<usize>) -> Vec<Self> {
        let least = self.bytes() / REGION_SHARE;
        let (mut regions, mut pending) = (Vec::new(), vec![(self.clone(), run.clone())]);
        while let Some((parent, run)) = pending.pop() {
            let level = parent.children();
            for child in run
                .filter(|&index| level.sections[index].range.len() > least)
                .map(|index| parent.child(index))
            {
                if child.label().role == Role::Boilerplate || !child.is_large() {
                    continue;
                }
                let is_new = child.kind() != level.kind() || child.is_untrusted() != parent.is_untrusted();
                if is_new || level.is_assembled() || child.is_string() {
                    regions.push(child.clone());
                }
                if child.depth() < self.depth() + REGION_DEPTH && child.kind() != Kind::Code {
                    pending.push((child.clone(), 0..child.children().len()));
                }
            }
        }
        regions.sort_by(|a, b| a.id().cmp(b.id()));
        regions
    }

    pub fn is_untrusted(&self) -> bool {
        let is_marked = |node: &Self| node.section().known.as_ref().is_some_and(|known| known.untrusted);
        self.document().manifest.untrusted || self.lineage().any(is_marked)
    }

    /// Its JSON Pointer, counted from the top of the data that it is in.
    pub fn pointer(&self) -> Option<String> {
        self.label().step.as_ref()?;
        let step = |node: &Self| match node.label().step.as_ref()? {
            Step::Key(key) => Some(format!("/{}", key.replace('~', "~0").replace('/', "~1"))),
            Step::Item => Some(format!("/{}", node.0.siblings.item_index(node.0.index))),
        };
        let steps: Vec<String> = self.lineage().filter(|node| node.depth() > 0).filter_map(step).collect();
        Some(steps.into_iter().rev().collect::<String>()).filter(|pointer| !pointer.is_empty())
    }

    /// The shortest thing that it is called: a bare symbol, else its title. May be empty.
    pub fn name(&self) -> &str {
        let label = self.label();
        let symbol = label.names.first().filter(|_| self.section().format.kind == Kind::Code);
        symbol.unwrap_or(&label.title)
    }

    /// Where it is: its JSON Pointer, or the last of the names that lead to it.
    pub fn trail(&self) -> String {
        let mut names = Vec::new();
        for node in self.lineage().filter(|node| node.depth() > 0) {
            if let Some(pointer) = node.pointer() {
                names.push(clip(&pointer, 120).into_owned());
                break;
            }
            let is_own_title =
                node.id() == self.id() && matches!(node.section().format.kind, Kind::Log | Kind::Tree);
            if names.len() < 3 && !is_own_title && node.label().role != Role::Lead && !node.name().is_empty()
            {
                names.push(clip(node.name(), 60).into_owned());
            }
        }
        names.reverse();
        one_line(&names.join(" > ")).into_owned()
    }
}
