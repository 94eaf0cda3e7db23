//! Finds the data in a section, wherever it sits.

use foldout_detectors::internal::damaged_json;
use foldout_detectors::{Role, Step};

use crate::tree::{Level, Node, Span};
use crate::work::jq::Data;

/// Data this small is turned into JSON in place. Larger data is left to a worker, whose memory is capped.
pub(super) const CONVERTED_IN_PLACE_BYTES: usize = 256 << 10;
/// A section with more children than this is data itself, and not text around data.
const MAX_WRAPPER_PARTS: usize = 15;
/// A table's header, and the rule or count under it, are among this many children at either end.
const EDGE_CHILDREN: usize = 2;

/// The value of `span`, if it is data. A range of siblings is an array.
pub(super) fn of<'a>(span: &'a Span<'_>) -> Option<Data<'a>> {
    if !span.traits().is_data {
        return None;
    }
    let source = span.source().text.as_str();
    match span {
        Span::Node(node) => Some(Data::value(source, node.content().1.clone())),
        Span::Run(parent, run) => {
            let level = parent.children();
            let is_row = |index: usize| level.sections[index].known.is_none();
            let is_table = level.traits().rows_need_header && run.clone().any(is_row);
            let items =
                run.clone().filter(|&index| if is_table { is_row(index) } else { !is_header(level, index) });
            Some(Data::array(
                source,
                span.range(),
                items.map(|index| level.sections[index].clone()).collect(),
            ))
        }
        Span::Text { .. } => None,
    }
}

/// The damaged JSON that `span` is, though it was taken for text. Lines that are asked for stay lines.
pub(super) fn passing_for_text<'a>(span: &'a Span<'_>) -> Option<Data<'a>> {
    let is_whole = matches!(span, Span::Node(_)) || span.is_raw();
    if !is_whole || span.traits().has_symbols {
        return None;
    }
    let source = span.source().text.as_str();
    Some(Data::value(source, damaged_json(source, span.range())?))
}

fn is_header(level: &Level, index: usize) -> bool {
    if index >= EDGE_CHILDREN && index + EDGE_CHILDREN < level.len() {
        return false;
    }
    let label = level.label(index);
    label.role == Role::Lead && label.step != Some(Step::Item)
}

/// Whether `node` is a value itself, and not a sentence, fence or list of blocks around one.
pub(super) fn is_data(node: &Node<'_>) -> bool {
    let is_member = || node.label().step.is_some() && !node.is_string();
    node.traits().is_data && (is_member() || !is_wrapper(node))
}

fn is_wrapper(node: &Node<'_>) -> bool {
    let level = node.children();
    let is_whole_document = |child: Node<'_>| {
        child.traits().is_data && child.label().step.is_none() && child.label().role != Role::Lead
    };
    level.is_assembled()
        || (level.len() <= MAX_WRAPPER_PARTS && node.dominant_child().is_some_and(is_whole_document))
}

/// The first of `node`, its dominant child, that one's, and so on, that `is_wanted`.
pub(super) fn find_dominant<'d>(
    node: &Node<'d>,
    mut is_wanted: impl FnMut(&Node<'d>) -> bool,
) -> Option<Node<'d>> {
    let mut node = node.clone();
    while !is_wanted(&node) {
        if node.traits().is_parsed_in_worker {
            return None;
        }
        node = node.dominant_child()?;
    }
    Some(node)
}
