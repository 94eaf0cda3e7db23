//! Many names on one line. Each is read by its name, or all of them by the line's range.

use std::ops::Range;

use foldout_detectors::{clip, one_line};

use super::columns::lists;
use super::line::Line;
use super::tuning::{Lengths, TUNING};
use crate::tree::{Node, Span};

/// The first that no name holds is used.
const SEPARATORS: [&str; 3] = [", ", "; ", " | "];
/// A section without a name goes by this much of its summary.
const STAND_IN_BYTES: usize = 24;

/// The children of `parent` in `run`, by their names.
pub(super) fn lines<'d>(parent: &Node<'d>, run: Range<usize>) -> Vec<Line<'d>> {
    let names: Vec<String> = run.clone().map(|index| packed_name(&parent.child(index))).collect();
    let is_free = |separator: &&str| !names.iter().any(|name| name.contains(separator));
    let separator = SEPARATORS.into_iter().find(is_free).unwrap_or(SEPARATORS[2]);
    let mut lines = Vec::new();
    let mut unwritten = run.start..run.start;
    let mut title = String::new();
    for namesakes in names.chunk_by(|a, b| a == b) {
        if !title.is_empty() {
            title.push_str(separator);
        }
        title.push_str(&namesakes[0]);
        if namesakes.len() > 1 {
            title.push_str(&format!(" ×{}", namesakes.len()));
        }
        unwritten.end += namesakes.len();
        // A last name is not left on a line of its own.
        if (title.len() > TUNING.packed_line && unwritten.end + 1 < run.end) || unwritten.end == run.end {
            let span = Span::run(parent, unwritten.clone());
            lines.push(Line::new(Some(span), std::mem::take(&mut title), "", Lengths::NONE));
            unwritten.start = unwritten.end;
        }
    }
    lines
}

/// Packs the long lists whose lines say little but a name. A line that says more stays as it is.
pub(super) fn bare_names(mut lines: Vec<Line<'_>>) -> Vec<Line<'_>> {
    let mut is_packed = vec![false; lines.len()];
    for list in lists(&lines) {
        let bare: Vec<usize> = list.iter().copied().filter(|&at| is_bare(&lines[at])).collect();
        if is_worth_packing(&bare.iter().map(|&at| &lines[at]).collect::<Vec<_>>()) {
            list.iter().for_each(|&at| lines[at].line_numbers = None);
            bare.iter().for_each(|&at| is_packed[at] = true);
        }
    }
    let mut rows = lines.into_iter().zip(is_packed).peekable();
    let mut packed = Vec::new();
    while let Some((first, is_packed)) = rows.next() {
        let is_next =
            |(line, is_also): &(Line<'_>, bool)| is_packed && *is_also && line.indent == first.indent;
        let others = std::iter::from_fn(|| rows.next_if(is_next)).count();
        match first.node().and_then(Node::parent).zip(first.position()).filter(|_| others > 0) {
            Some((parent, (_, run))) => {
                let joined = self::lines(parent, run.start..run.end + others);
                packed.extend(joined.into_iter().map(|line| Line { indent: first.indent, ..line }));
            }
            None => packed.push(first),
        }
    }
    packed
}

pub(super) fn short_name(node: &Node<'_>, max_bytes: usize) -> String {
    one_line(&clip(node.name(), max_bytes)).into_owned()
}

fn packed_name(node: &Node<'_>) -> String {
    if node.name().is_empty() {
        one_line(&clip(node.label().summary.trim(), STAND_IN_BYTES)).into_owned()
    } else {
        short_name(node, TUNING.packed_name)
    }
}

fn is_bare(line: &Line<'_>) -> bool {
    let is_named = |node: &Node<'_>| {
        !node.name().is_empty()
            && (node.name().len() <= TUNING.packed_name || node.outer_traits().has_symbols)
    };
    line.node().is_some_and(is_named)
        && !line.is_open()
        && line.shown_summary().is_empty()
        && line.requirements.is_empty()
        && line.size.is_none()
        && line.status.is_none()
}

/// Long headings read better a line each, and so do signatures until there are many.
fn is_worth_packing(rows: &[&Line<'_>]) -> bool {
    let title_bytes: usize = rows.iter().map(|line| line.title.len()).sum();
    let are_short = title_bytes <= rows.len() * TUNING.short_title;
    let signatures =
        rows.iter().filter_map(|line| line.node()).filter(|node| node.outer_traits().has_symbols);
    (are_short && rows.len() > TUNING.few_children) || signatures.count() > TUNING.max_signatures
}
