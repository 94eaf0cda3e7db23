//! What a `section` argument stands for.

use std::ops::Range;
use std::sync::Arc;

use foldout_detectors::internal::{Traits, is_guessed_language, traits};
use foldout_detectors::{Format, language};

use super::level::Level;
use super::node::{Node, Tree};
use super::regions::untrusted_regions;
use super::source::{Place, Source};

/// The name of the whole text.
pub(crate) const RAW: &str = "raw";

#[derive(Clone)]
pub(crate) enum Span<'d> {
    /// One section.
    Node(Node<'d>),
    /// Two or more neighbouring children of a section.
    Run(Node<'d>, Range<usize>),
    /// Bytes asked for without regard to the tree: `raw`, or lines.
    Text { within: Node<'d>, source: Arc<Source>, range: Range<usize>, name: String },
}

impl<'d> Span<'d> {
    pub fn run(parent: &Node<'d>, run: Range<usize>) -> Self {
        if run.len() == 1 { Self::Node(parent.child(run.start)) } else { Self::Run(parent.clone(), run) }
    }

    pub fn raw(tree: Tree<'d>) -> Self {
        Self::Text {
            within: tree.root(),
            source: tree.document.original.clone(),
            range: 0..tree.document.bytes(),
            name: RAW.into(),
        }
    }

    pub fn is_raw(&self) -> bool {
        matches!(self, Self::Text { name, .. } if name == RAW)
    }

    /// The section that it is, or lies in.
    pub fn node(&self) -> &Node<'d> {
        let (Self::Node(node) | Self::Run(node, _) | Self::Text { within: node, .. }) = self;
        node
    }

    pub fn source(&self) -> &Arc<Source> {
        match self {
            Self::Node(node) => node.content().0,
            Self::Run(parent, _) => &parent.children().source,
            Self::Text { source, .. } => source,
        }
    }

    /// Its bytes in [`Span::source`].
    pub fn range(&self) -> Range<usize> {
        match self {
            Self::Node(node) => node.content().1.range.clone(),
            Self::Run(parent, run) => parent.children().range_of(run),
            Self::Text { range, .. } => range.clone(),
        }
    }

    /// Its bytes in `source`; or, if it lies in an escaped string of `source`, those of that string.
    pub fn range_in(&self, source: &Arc<Source>) -> Option<Range<usize>> {
        if Arc::ptr_eq(self.source(), source) {
            return Some(self.range());
        }
        let holder = self.node().lineage().find(|node| Arc::ptr_eq(node.source(), source))?;
        Some(holder.section().range.clone())
    }

    pub fn place(&self) -> Place {
        Place::new(self.source(), self.range())
    }

    pub fn text(&self) -> &str {
        self.source().slice(&self.range())
    }

    pub fn format(&self) -> &Format {
        match self {
            Self::Run(parent, _) => &parent.children().parent.format,
            Self::Text { within, source, .. } if !source.is_decoded() => &within.section().format,
            _ => self.node().format(),
        }
    }

    pub fn traits(&self) -> &'static Traits {
        traits(self.format())
    }

    /// Its programming language, when it is read as `format`.
    pub fn language<'a>(&'a self, format: &'a Format) -> Option<&'a str> {
        let own = language(format)?;
        if is_guessed_language(format) && format == self.node().format() {
            // The parse has the last word. One that gave up, or found no parts, has not borne the guess out.
            return language(&self.node().children().sections.first()?.format);
        }
        if *format != Level::assembled_format(format.kind) {
            return Some(own);
        }
        // Several blocks go by the largest.
        let level = self.node().children();
        let largest = level.largest(&(0..level.len()))?;
        let format = &level.sections[largest].format;
        let is_refuted = || Span::Node(self.node().child(largest)).language(format).is_none();
        language(format).filter(|_| !is_refuted())
    }

    /// The children that it consists of, if it has any.
    pub fn parts(&self) -> Option<(Node<'d>, Range<usize>)> {
        match self {
            Self::Node(node) => (node.children().len() > 0).then(|| (node.clone(), node.all_children())),
            Self::Run(parent, run) => Some((parent.clone(), run.clone())),
            Self::Text { .. } => None,
        }
    }

    /// What `section` reads it by. Empty for the top.
    pub fn name(&self) -> String {
        match self {
            Self::Node(node) => node.id().to_string(),
            Self::Run(parent, run) => parent.id().of_run(run),
            Self::Text { name, .. } => name.clone(),
        }
    }

    /// Its name for a reply, which from now on means these bytes for good.
    pub fn cite(&self) -> String {
        let parent = match self {
            Self::Run(parent, _) => Some(parent),
            _ => self.node().parent(),
        };
        if let Some(parent) = parent {
            parent.cite_children();
        }
        self.name()
    }

    /// Whether any of it is marked as untrusted.
    pub fn is_untrusted(&self) -> bool {
        let node = self.node();
        node.is_untrusted() || untrusted_regions(node.tree()).into_iter().any(|region| self.overlaps(region))
    }

    fn overlaps(&self, node: Node<'_>) -> bool {
        let own = self.range();
        let other = Span::Node(node).range_in(self.source());
        other.is_some_and(|other| other.start < own.end && own.start < other.end)
    }
}
