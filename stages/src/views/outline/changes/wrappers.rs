//! A tree has no level for a wrapper without siblings: its line joins the lead of the level above. So one
//! more sibling, such as an alert beside a table, moves all that is in the wrapper a level down.

use foldout_base::lines::single_spaced;

use super::refs::without_refs;
use super::{SMALL_SUBTREE_BYTES, is_compared_by_parts};
use crate::tree::Node;

/// The child that is most of a tree, if it is among the `open` ones, which it then no longer is.
pub(super) fn take<'d>(parent: &Node<'d>, open: &mut [bool]) -> Option<Node<'d>> {
    let child = parent.children().traits().is_hierarchy.then(|| parent.dominant_child())??;
    let is_open = &mut open[*child.id().steps().last()?];
    (is_compared_by_parts(&child) && std::mem::take(is_open)).then_some(child)
}

/// Whether the lead of `nested` is among the lines of the lead of `flat`.
pub(super) fn is_lead_within(nested: &Node<'_>, flat: &Node<'_>) -> bool {
    lead(nested).zip(lead(flat)).is_some_and(|(part, whole)| whole.contains(&part))
}

/// Which children of `wrapper` are to be compared with those of `flat`.
pub(super) fn open_children(wrapper: &Node<'_>, flat: &Node<'_>) -> Vec<bool> {
    wrapper.all_children().map(|index| index > 0 || !is_lead_within(wrapper, flat)).collect()
}

fn lead(node: &Node<'_>) -> Option<String> {
    let first = node.descendant(&[0]).filter(|first| first.bytes() <= SMALL_SUBTREE_BYTES)?;
    Some(single_spaced(&without_refs(first.text())))
}
