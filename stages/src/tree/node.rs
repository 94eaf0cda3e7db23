//! One section, with the way to its parent and its children.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use foldout_detectors::internal::{Traits, label_until, traits};
use foldout_detectors::{Digest, Format, Label, Role, Section, Step, clip, one_line};

use super::document::{Decoded, Document};
use super::id::Id;
use super::level::Level;
use super::source::{Place, Source};
use crate::work::Job;

/// The longest way to write one character: a surrogate pair as two JSON escapes.
const MAX_BYTES_PER_CHAR: usize = 12;
const MAX_TRAIL_NAMES: usize = 3;
const TRAIL_NAME_BYTES: usize = 60;
const TRAIL_POINTER_BYTES: usize = 120;

/// Builds the levels of a tree.
pub(crate) trait Splitter: Sync {
    /// The children of `node`. It does not fail: at worst there are none.
    fn split(&self, node: &Node<'_>) -> Level;
}

/// A document as one job walks it.
#[derive(Clone, Copy)]
pub(crate) struct Tree<'d> {
    pub document: &'d Document,
    pub splitter: &'d dyn Splitter,
    pub job: &'d Job,
}

impl<'d> Tree<'d> {
    pub fn root(self) -> Node<'d> {
        Node::new(self, None, self.document.top().clone(), 0)
    }
}

#[derive(Clone)]
pub(crate) struct Node<'d>(Rc<Inner<'d>>);

struct Inner<'d> {
    tree: Tree<'d>,
    parent: Option<Node<'d>>,
    siblings: Arc<Level>,
    index: usize,
    id: Id,
    label: OnceCell<Label>,
    decoded: OnceCell<Option<Arc<Decoded>>>,
    children: OnceCell<Arc<Level>>,
}

impl<'d> Node<'d> {
    fn new(tree: Tree<'d>, parent: Option<Self>, siblings: Arc<Level>, index: usize) -> Self {
        Self(Rc::new(Inner {
            tree,
            id: parent.as_ref().map(|parent| parent.id().child(index)).unwrap_or_default(),
            parent,
            siblings,
            index,
            label: OnceCell::new(),
            decoded: OnceCell::new(),
            children: OnceCell::new(),
        }))
    }

    pub fn tree(&self) -> Tree<'d> {
        self.0.tree
    }

    pub fn document(&self) -> &'d Document {
        self.0.tree.document
    }

    pub fn job(&self) -> &'d Job {
        self.0.tree.job
    }

    pub fn id(&self) -> &Id {
        &self.0.id
    }

    /// The id for a reply, which from now on means these bytes for good.
    pub fn cite(&self) -> String {
        if let Some(parent) = self.parent() {
            parent.cite_children();
        }
        self.id().to_string()
    }

    /// Fixes for good which children it has, even if it has none.
    pub fn cite_children(&self) {
        for node in self.lineage() {
            self.document().levels.cite(node.id(), node.children());
        }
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

    /// Where [`Node::section`] is.
    pub fn place(&self) -> Place {
        Place::new(self.source(), self.section().range.clone())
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

    /// The format of its content.
    pub fn format(&self) -> &Format {
        &self.content().1.format
    }

    /// The traits of its content's type.
    pub fn traits(&self) -> &'static Traits {
        traits(self.format())
    }

    /// The traits of the type that it is written in. For a log in a JSON string, those of JSON.
    pub fn outer_traits(&self) -> &'static Traits {
        traits(&self.section().format)
    }

    pub fn bytes(&self) -> usize {
        self.section().range.len()
    }

    /// Whether it is longer than `splitChars`, and so lists its sub-sections.
    pub fn is_large(&self) -> bool {
        let limit = self.document().options.split_chars;
        let is_surely_large = self.bytes() / MAX_BYTES_PER_CHAR > limit;
        self.bytes() > limit && (is_surely_large || self.text().chars().nth(limit).is_some())
    }

    pub fn label(&self) -> &Label {
        self.0.label.get_or_init(|| {
            self.job().stoppable(|deadline| label_until(&self.source().text, self.section(), deadline))
        })
    }

    /// Splits the section if that is not done yet, which may take long and may end the job.
    pub fn children(&self) -> &Arc<Level> {
        self.0.children.get_or_init(|| {
            self.job().check();
            self.document().levels.get(self.id(), self.content().0, || self.0.tree.splitter.split(self))
        })
    }

    /// Whether [`Node::children`] may take a slow parser. That does not depend on what is cached.
    pub fn needs_slow_parse(&self) -> bool {
        let has_known_children = self.section().known.as_ref().is_some_and(|known| known.children.is_some());
        self.traits().is_parsed_in_worker && !has_known_children
    }

    /// The run of all its children.
    pub fn all_children(&self) -> Range<usize> {
        0..self.children().len()
    }

    /// What a run of its children holds.
    pub fn digest(&self, run: &Range<usize>) -> Cow<'_, Digest> {
        self.children().digest(self.job(), run)
    }

    /// `index` must be that of a child.
    pub fn child(&self, index: usize) -> Self {
        self.job().check();
        Self::new(self.tree(), Some(self.clone()), self.children().clone(), index)
    }

    pub fn descendant(&self, steps: &[usize]) -> Option<Self> {
        steps
            .iter()
            .try_fold(self.clone(), |node, &step| (step < node.children().len()).then(|| node.child(step)))
    }

    /// The child that holds more than half of this section.
    pub fn dominant_child(&self) -> Option<Self> {
        let level = self.children();
        let largest = level.largest(&self.all_children())?;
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

    pub fn is_untrusted(&self) -> bool {
        let is_marked = |node: &Self| node.section().known.as_ref().is_some_and(|known| known.untrusted);
        self.document().manifest.untrusted || self.lineage().any(is_marked)
    }

    /// Its JSON Pointer, counted from the top of the data that it is in.
    pub fn pointer(&self) -> Option<String> {
        self.label().step.as_ref()?;
        let below_top = self.lineage().filter(|node| node.depth() > 0);
        let steps: Vec<String> = below_top.filter_map(Self::pointer_step).collect();
        (!steps.is_empty()).then(|| steps.into_iter().rev().collect())
    }

    fn pointer_step(&self) -> Option<String> {
        Some(match self.label().step.as_ref()? {
            Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
            Step::Item => format!("/{}", self.0.siblings.item_index(self.0.index)),
        })
    }

    /// The shortest thing that it is called: a bare symbol, else its title. May be empty.
    pub fn name(&self) -> &str {
        let label = self.label();
        let symbol = label.names.first().filter(|_| self.outer_traits().has_symbols);
        symbol.unwrap_or(&label.title)
    }

    /// Where it is: its JSON Pointer, or the last of the names that lead to it.
    pub fn trail(&self) -> String {
        let mut names = Vec::new();
        for node in self.lineage().filter(|node| node.depth() > 0) {
            if let Some(pointer) = node.pointer() {
                names.push(clip(&pointer, TRAIL_POINTER_BYTES).into_owned());
                break;
            }
            let repeats_text = node.id() == self.id() && node.outer_traits().titles_repeat_text;
            let has_name = node.label().role != Role::Lead && !node.name().is_empty();
            if names.len() < MAX_TRAIL_NAMES && has_name && !repeats_text {
                names.push(clip(node.name(), TRAIL_NAME_BYTES).into_owned());
            }
        }
        names.reverse();
        one_line(&names.join(" > ")).into_owned()
    }
}
