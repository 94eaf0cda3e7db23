//! `section="requirements"`: every normative sentence.

use foldout_detectors::internal::{has_requirement_word, requirements_until};

use super::quotes::{Quote, Quotes};
use crate::tree::{Node, Place, Tree};
use crate::work::Job;

pub(super) const NAME: &str = "requirements";

pub(super) fn quotes(tree: Tree<'_>) -> Quotes<'_> {
    let mut quotes = Vec::new();
    collect(&tree.root(), &mut quotes);
    Quotes { name: NAME, noun: "requirement", quotes }
}

/// The normative sentences at `place`.
pub(super) fn sentences(job: &Job, place: Place) -> Vec<Place> {
    let ranges = job.stoppable(|deadline| requirements_until(&place.source.text, place.range, deadline));
    ranges.into_iter().map(|range| Place::new(&place.source, range)).collect()
}

fn collect<'d>(node: &Node<'d>, quotes: &mut Vec<Quote<'d>>) {
    let is_list_of_blocks = node.depth() == 0 && node.children().is_assembled();
    if node.traits().may_hold_requirements && !is_list_of_blocks {
        let (source, section) = node.content();
        for place in sentences(node.job(), Place::new(source, section.range.clone())) {
            quotes.push(Quote { holder: holder(node, &place), place });
        }
    } else if node.traits().is_data || node.children().is_assembled() {
        let level = node.children();
        for (index, section) in level.sections.iter().enumerate() {
            node.job().check();
            if has_requirement_word(section.text(&level.source.text)) {
                collect(&node.child(index), quotes);
            }
        }
    }
}

/// The section with the sentence and some context: not the sentence alone.
fn holder<'d>(node: &Node<'d>, sentence: &Place) -> Node<'d> {
    let smallest = node.locate(&sentence.source, &sentence.range);
    let is_bare = smallest.label().title.is_empty() && smallest.depth() > node.depth() + 1;
    smallest.parent().filter(|parent| is_bare && !parent.is_large()).unwrap_or(&smallest).clone()
}
