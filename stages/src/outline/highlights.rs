//! What an outline shows ahead of the rest: errors, cursors, totals.

use std::ops::Range;

use foldout_detectors::{Digest, Highlight, Kind, Role};

use super::line::{Lengths, Line, bytes};
use crate::tree::{Node, Span};

/// A highlight is cut rather than left out if it can have this much.
const LEAST_ROOM: usize = 100;

/// Those of `digest`, which is of `run`, and those of other types of content further down.
pub(super) fn lines<'d>(
    parent: &Node<'d>,
    run: &Range<usize>,
    digest: &Digest,
    room: usize,
) -> Vec<Line<'d>> {
    let mut found: Vec<(Node<'d>, Highlight)> =
        digest.highlights.iter().map(|highlight| (parent.clone(), highlight.clone())).collect();
    for region in parent.regions(run).into_iter().filter(|region| region.kind() != Kind::Code) {
        let digest = region.children().digest(&(0..region.children().len()));
        found.extend(digest.highlights.iter().map(|highlight| (region.clone(), highlight.clone())));
    }
    let mut lines: Vec<Line<'d>> = Vec::new();
    for (at, (region, highlight)) in found.iter().enumerate() {
        let Some(spare) = room.checked_sub(bytes(&lines) + 40).filter(|&spare| spare >= LEAST_ROOM) else {
            lines.push(Line::note(&format!("+{} more like these; use search", found.len() - at), 40));
            break;
        };
        let holder = region.locate(&region.children().source, &highlight.range);
        let holder = if holder.depth() == 0 { Span::raw(holder.document()) } else { Span::Node(holder) };
        let most = spare.saturating_sub(holder.name().len());
        let line = Line::new(
            Some(holder),
            String::new(),
            &format!("! {}", highlight.text),
            Lengths::new(most, most, most),
        );
        if !lines.iter().any(|known| known.summary == line.summary && known.position() == line.position()) {
            lines.push(line);
        }
    }
    lines
}

/// Drops the highlights that are values which the outline shows whole in their place.
pub(super) fn drop_repeats(highlights: &mut Vec<Line<'_>>, lines: &[Line<'_>]) {
    let whole: Vec<&Node<'_>> = lines
        .iter()
        .filter(|line| line.shown_summary() == line.summary && !line.summary.ends_with('…'))
        .filter_map(Line::node)
        .filter(|node| node.label().role == Role::Value)
        .collect();
    highlights.retain(|highlight| {
        !highlight.node().is_some_and(|node| whole.iter().any(|shown| node.id().is_within(shown.id())))
    });
}
