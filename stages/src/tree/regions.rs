//! The sizeable sections where another type begins, such as a log in a string, or untrusted data.

use std::ops::Range;

use foldout_detectors::Role;

use super::node::{Node, Tree};

/// How many levels down regions are looked for.
const MAX_DEPTH: usize = 8;
/// A region is more than one in this many bytes of the section that is looked through.
const MIN_SHARE: usize = 20;

/// The regions in a `run` of the children of `top`, in order.
pub(crate) fn regions<'d>(top: &Node<'d>, run: &Range<usize>) -> Vec<Node<'d>> {
    let min_bytes = top.bytes() / MIN_SHARE;
    let mut regions = Vec::new();
    let mut pending = vec![(top.clone(), run.clone())];
    while let Some((parent, run)) = pending.pop() {
        let level = parent.children();
        for index in run.filter(|&index| level.sections[index].range.len() > min_bytes) {
            let child = parent.child(index);
            if child.label().role == Role::Boilerplate || !child.is_large() {
                continue;
            }
            let is_other_type = child.format().kind != level.parent.format.kind;
            let is_marked = child.is_untrusted() != parent.is_untrusted();
            if is_other_type || is_marked || level.is_assembled() || child.is_string() {
                regions.push(child.clone());
            }
            if child.depth() < top.depth() + MAX_DEPTH && !child.traits().is_parsed_in_worker {
                pending.push((child.clone(), child.all_children()));
            }
        }
    }
    regions.sort_by(|a, b| a.id().cmp(b.id()));
    regions
}

/// The regions that the text around them marks as untrusted.
pub(super) fn untrusted_regions(tree: Tree<'_>) -> Vec<Node<'_>> {
    let root = tree.root();
    let known = &tree.document.untrusted;
    // Found outside the cell's lock, where a job that waits could not be cancelled.
    let ids = known.get().unwrap_or_else(|| {
        let untrusted = regions(&root, &root.all_children()).into_iter().filter(Node::is_untrusted);
        let ids = untrusted.map(|region| region.id().clone()).collect();
        known.get_or_init(|| ids)
    });
    ids.iter().filter_map(|id| root.descendant(id.steps())).collect()
}
