//! Directories in a diff or a listing: `src/net`, which need not be a section, or only one.

use std::ops::Range;

use foldout_detectors::Role;

use super::names::{clue, walk};
use crate::tree::{Node, Span};

const MAX_VISITS: usize = 100_000;

/// The runs of sections under the directory `name`, in the order of the text.
pub(super) fn resolve<'d>(root: &Node<'d>, name: &str) -> Vec<Span<'d>> {
    let wanted = normal(name);
    if wanted.is_empty() {
        return Vec::new();
    }
    let mut found: Vec<Node<'d>> = Vec::new();
    walk(root, clue(name).as_ref(), MAX_VISITS, |node| {
        if is_under(node, &wanted)
            && !node.lineage().skip(1).any(|outer| outer.depth() > 0 && is_under(outer, &wanted))
        {
            found.push(node.clone());
        }
        true
    });
    found.sort_by(|a, b| a.id().steps().cmp(b.id().steps()));
    let mut runs: Vec<(Node<'d>, Range<usize>)> = Vec::new();
    for node in &found {
        let (Some(parent), Some(&index)) = (node.parent(), node.id().steps().last()) else { continue };
        // A diff of one file has its header and its hunks side by side.
        let run = if node.label().role == Role::Lead && node.outer_traits().is_patch {
            parent.all_children()
        } else {
            index..index + 1
        };
        match runs.last_mut() {
            Some((owner, open)) if owner.id() == parent.id() && open.end == run.start => open.end = run.end,
            _ => runs.push((parent.clone(), run)),
        }
    }
    runs.into_iter().map(|(parent, run)| Span::run(&parent, run)).collect()
}

/// Whether the section is a file under `directory`, or that directory, or one inside it.
fn is_under(node: &Node<'_>, directory: &str) -> bool {
    let traits = node.outer_traits();
    if !traits.is_patch && !traits.is_hierarchy {
        return false;
    }
    let label = node.label();
    let is_directory = label.title.ends_with(['/', '\\']);
    // A listing's titles may be short of the whole path, which is then the first name.
    let path = normal(label.names.first().filter(|_| traits.is_hierarchy).unwrap_or(&label.title));
    path.strip_prefix(directory)
        .is_some_and(|rest| rest.starts_with('/') || (rest.is_empty() && is_directory))
}

fn normal(path: &str) -> String {
    path.replace('\\', "/").trim_start_matches("./").trim_end_matches('/').to_owned()
}
