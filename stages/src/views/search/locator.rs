//! The way from a unit of the corpus back to its section.

use std::sync::Arc;

use super::corpus::Corpus;
use crate::tree::{Node, Place, Tree};

/// Hits share their outer sections, so it starts from the last one found, whose labels are known by then.
pub(super) struct Locator<'a, 'd> {
    tree: Tree<'d>,
    corpus: &'a Corpus,
    last: Option<Node<'d>>,
}

impl<'a, 'd> Locator<'a, 'd> {
    pub fn new(tree: Tree<'d>, corpus: &'a Corpus) -> Self {
        Self { tree, corpus, last: None }
    }

    /// The smallest section that holds a unit. Unparsed code is not looked into.
    pub fn node_of(&mut self, unit: usize) -> Node<'d> {
        let anchor = self.corpus.anchor_of(unit);
        let holder = || self.tree.root().descendant(anchor.id.steps()).unwrap_or_else(|| self.tree.root());
        if anchor.is_unparsed {
            return holder();
        }
        let mut place = self.corpus.place_of(unit);
        let text = anchor.source.slice(&place.range);
        if !text.trim().is_empty() {
            place.range =
                place.range.end - text.trim_start().len()..place.range.start + text.trim_end().len();
        }
        let known = self.last.iter().flat_map(Node::lineage).find(|node| surrounds(node, &place));
        let smallest = known.cloned().unwrap_or_else(holder).locate(&place.source, &place.range);
        // A line is best read with the entry or paragraph that it is in, which `locate` may have passed.
        let node = smallest.lineage().find(|node| !is_all_of_its_parent(node)).unwrap_or(&smallest).clone();
        self.last = Some(node.clone());
        node
    }
}

fn surrounds(node: &Node<'_>, place: &Place) -> bool {
    let range = &node.section().range;
    Arc::ptr_eq(node.source(), &place.source)
        && range.start < place.range.start
        && place.range.end < range.end
}

fn is_all_of_its_parent(node: &Node<'_>) -> bool {
    node.parent().is_some_and(|parent| parent.depth() > 0 && parent.text().trim() == node.text().trim())
}
