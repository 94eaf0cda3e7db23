//! JSON Pointers (RFC 6901), plain or as a URI fragment.

use foldout_detectors::{Step, count};
use percent_encoding::percent_decode_str;

use super::nearest::nearest;
use crate::error::{Error, quoted};
use crate::tree::{Node, Span};

/// Text around data has few parts; a section with more is no wrapper.
const WRAPPER_PARTS: usize = 64;
/// A section holds data if one of its first few children has a key or is an item.
const FIRST_FEW: usize = 4;
const MAX_KEYS_COMPARED: usize = 20_000;

/// `None` if `section` is not of this form.
pub(super) fn resolve<'d>(root: &Node<'d>, section: &str) -> Option<Result<Span<'d>, Error>> {
    let pointer = section.strip_prefix('#').unwrap_or(section);
    if !pointer.is_empty() && !pointer.starts_with('/') {
        return None;
    }
    // The header's `pointer` is percent-encoded, with or without a `#`.
    let decoded = percent_decode_str(pointer).decode_utf8().ok().filter(|decoded| decoded != pointer);
    let found =
        follow(root, pointer).or_else(|error| decoded.map_or(Err(error), |decoded| follow(root, &decoded)));
    Some(found.map(Span::Node))
}

fn follow<'d>(root: &Node<'d>, pointer: &str) -> Result<Node<'d>, Error> {
    pointer.split('/').skip(1).try_fold(root.clone(), |node, token| {
        let token = token.replace("~1", "/").replace("~0", "~");
        step(&node, &token).ok_or_else(|| no_such(&node, &token))
    })
}

/// Looks through sections that are no step themselves, such as a fence or a sentence around the data.
fn step<'d>(node: &Node<'d>, token: &str) -> Option<Node<'d>> {
    let level = node.children();
    let item = token.parse().ok().and_then(|item| level.item(item));
    match item.or_else(|| member(node, token)) {
        Some(index) => Some(node.child(index)),
        None => wrapped(node).iter().find_map(|child| step(child, token)),
    }
}

/// The index of the child with this key. Of duplicates the last counts, as in jq.
fn member(node: &Node<'_>, wanted: &str) -> Option<usize> {
    let level = node.children();
    if level.item(0).is_some() {
        return None;
    }
    // Labelling every member of a large map is slow, and a plain key can be seen in the text.
    let is_plain = wanted.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let goes_by_text = is_plain && level.len() >= WRAPPER_PARTS;
    node.all_children().rfind(|&index| {
        node.job().check();
        let section = &level.sections[index];
        let lead = level.source.slice(&(section.outer_start()..section.range.start));
        let is_ruled_out = goes_by_text && !lead.is_empty() && !lead.contains(wanted);
        !is_ruled_out && matches!(level.label(index).step, Some(Step::Key(key)) if key == wanted)
    })
}

/// The children that may hold the data, the largest first.
fn wrapped<'d>(node: &Node<'d>) -> Vec<Node<'d>> {
    if node.children().len() >= WRAPPER_PARTS {
        return Vec::new();
    }
    let may_hold_data = |child: &Node<'_>| {
        child.label().step.is_none() && (child.traits().is_data || child.traits().is_prose)
    };
    let mut children: Vec<Node<'d>> =
        node.all_children().map(|index| node.child(index)).filter(may_hold_data).collect();
    children.sort_by_key(|child| std::cmp::Reverse(child.bytes()));
    children
}

fn no_such(node: &Node<'_>, token: &str) -> Error {
    let holder =
        std::iter::successors(Some(node.clone()), |node| wrapped(node).into_iter().next()).find(|node| {
            (0..node.children().len().min(FIRST_FEW)).any(|index| node.children().label(index).step.is_some())
        });
    let advice = match holder.as_ref().map(Node::children) {
        None => "It has no keys or items.".into(),
        Some(level) if level.item(0).is_some() => {
            format!("It has {}, counted from 0.", count(level.item_index(level.len()), "item"))
        }
        Some(level) => {
            let keys =
                (0..level.len().min(MAX_KEYS_COMPARED)).filter_map(|index| match level.label(index).step {
                    Some(Step::Key(key)) => Some((key, ())),
                    _ => None,
                });
            let keys: Vec<String> = nearest(token, keys).iter().map(|(key, ())| quoted(key)).collect();
            format!("The nearest keys: {}.", keys.join(", "))
        }
    };
    let place = node.pointer().map_or("the top".into(), |pointer| quoted(&pointer));
    Error::BadQuery(format!("No {} at {place}. {advice}", quoted(token)))
}
