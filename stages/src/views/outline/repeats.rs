//! Keeps an outline from saying a thing twice.

use foldout_detectors::Step;

use crate::tree::Node;

/// A summary that lists names starts with one of so many first children.
const FIRST_CHILDREN: usize = 12;

/// What `summary` says of `parent` that the lines of its children do not: `456 keys: a, b, …` is `456 keys`.
pub(super) fn beside_children<'a>(summary: &'a str, parent: &Node<'_>) -> &'a str {
    let starts_with_name = |text: &str| {
        parent.all_children().take(FIRST_CHILDREN).map(|index| parent.child(index)).any(|child| {
            let is_named = matches!(child.label().step, Some(Step::Key(_))) || parent.traits().has_symbols;
            let rest = text.strip_prefix(child.name()).filter(|_| is_named && !child.name().is_empty());
            rest.is_some_and(|rest| {
                rest.is_empty() || rest.starts_with([',', ':', '.']) || rest.starts_with(" …")
            })
        })
    };
    match summary.split_once(": ") {
        _ if starts_with_name(summary) => "",
        Some((counts, names)) if !counts.contains(';') && starts_with_name(names) => counts,
        _ => summary,
    }
}
