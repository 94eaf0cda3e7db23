//! Which bytes of a result some replies showed, and so which sections their reader has seen.

mod ranges;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

pub(crate) use ranges::Ranges;
use serde::Serialize;

use crate::tree::{Alignment, Id, Node, Place, Source, Span, Tree};

/// How much of a section a reader has seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Mark {
    /// All of it, and some or all of that as text.
    #[serde(rename = "read")]
    Read,
    /// Not all of it, but some as text.
    #[serde(rename = "partly read")]
    PartlyRead,
    /// All of it, in hits and outlines.
    #[serde(rename = "quoted")]
    Quoted,
    /// Some of it, in hits and outlines.
    #[serde(rename = "partly quoted")]
    PartlyQuoted,
}

impl Mark {
    /// `read` is the part of `seen` that came as text.
    pub(crate) fn of(span: &Span<'_>, read: &Coverage<'_>, seen: &Coverage<'_>) -> Option<Self> {
        if !seen.has_some_of(span) {
            return None;
        }
        Some(match (read.has_some_of(span), seen.has_all_of(span)) {
            (true, true) => Self::Read,
            (true, false) => Self::PartlyRead,
            (false, true) => Self::Quoted,
            (false, false) => Self::PartlyQuoted,
        })
    }
}

/// The original, or the content of the string with this id.
type SourceId = Option<Id>;

/// A set of bytes of a result. One of a string's content is the same as that of the original which spells it.
pub(crate) struct Coverage<'d> {
    tree: Tree<'d>,
    /// It has the original's from the start, and a string's once they are asked for.
    by_source: RefCell<BTreeMap<SourceId, Rc<Ranges>>>,
}

impl<'d> Coverage<'d> {
    pub fn new(tree: Tree<'d>, ranges: impl IntoIterator<Item = (SourceId, Range<usize>)>) -> Self {
        let mut pending = BTreeMap::<SourceId, Vec<Range<usize>>>::new();
        for (source, range) in ranges {
            pending.entry(source).or_default().push(range);
        }
        let mut original = Ranges::default();
        // A string comes after the one that it is in.
        while let Some((source, ranges)) = pending.pop_last() {
            let ranges: Ranges = ranges.into_iter().collect();
            let Some(id) = source else {
                original = ranges;
                break;
            };
            if let Some(string) = tree.root().descendant(id.steps()).filter(Node::is_string) {
                pending.entry(string.source().string.clone()).or_default().extend(written(&string, &ranges));
            }
        }
        Self { tree, by_source: RefCell::new([(None, Rc::new(original))].into()) }
    }

    pub fn of_places(tree: Tree<'d>, places: impl IntoIterator<Item = Place>) -> Self {
        Self::new(tree, places.into_iter().map(|place| (place.source.string.clone(), place.range)))
    }

    /// Its size in the original.
    pub fn bytes(&self) -> usize {
        self.in_source(&self.tree.document.original).bytes()
    }

    pub fn in_source(&self, source: &Source) -> Rc<Ranges> {
        if let Some(known) = self.by_source.borrow().get(&source.string) {
            return known.clone();
        }
        let string = source.string.as_ref().and_then(|id| self.tree.root().descendant(id.steps()));
        let ranges = string.map(|string| in_content(&string, &self.in_source(string.source())));
        let ranges = Rc::new(ranges.unwrap_or_default());
        self.by_source.borrow_mut().insert(source.string.clone(), ranges.clone());
        ranges
    }

    fn has_some_of(&self, span: &Span<'_>) -> bool {
        let Place { source, range } = as_written(span);
        self.in_source(&source).within(range).any(|part| !is_blank(&source, &part))
    }

    /// Children leave out only white space and punctuation, so all of them are as good as their parent.
    fn has_all_of(&self, span: &Span<'_>) -> bool {
        let has_all_children = || {
            span.parts().is_some_and(|(parent, mut run)| {
                run.all(|index| self.has_all_of(&Span::Node(parent.child(index))))
            })
        };
        // The cheap tests come first, since a string is decoded for its place, and a section split for its parts.
        self.covers(&as_written(span))
            || (self.has_some_of(span) && (self.covers(&span.place()) || has_all_children()))
    }

    fn covers(&self, Place { source, range }: &Place) -> bool {
        self.in_source(source).gaps(range.clone()).all(|gap| is_blank(source, &gap))
    }
}

fn is_blank(source: &Source, range: &Range<usize>) -> bool {
    source.slice(range).trim_start().is_empty()
}

/// Where `span` is, with its quotes and escapes if it is a string.
fn as_written(span: &Span<'_>) -> Place {
    if let Span::Node(node) = span { node.place() } else { span.place() }
}

fn alignment<'a>(string: &'a Node<'_>) -> Alignment<'a> {
    Alignment::of_string(string.source().slice(&string.section().range), string.text())
}

/// Where `ranges` of the content of `string` are written.
fn written(string: &Node<'_>, ranges: &Ranges) -> Vec<Range<usize>> {
    let mut alignment = alignment(string);
    let mut offset = |at| string.section().range.start + alignment.written_offset(at);
    ranges.within(0..string.text().len()).map(|range| offset(range.start)..offset(range.end)).collect()
}

/// The content of `string` that is written in `ranges` of the text around it.
fn in_content(string: &Node<'_>, ranges: &Ranges) -> Ranges {
    let whole = &string.section().range;
    let mut alignment = alignment(string);
    let mut offset = |at| alignment.content_offset(at - whole.start);
    ranges.within(whole.clone()).map(|range| offset(range.start)..offset(range.end)).collect()
}
