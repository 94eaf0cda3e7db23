//! What an outline shows ahead of the rest: errors, cursors, totals.

use std::ops::Range;

use foldout_detectors::{Digest, Highlight};

use super::line::{Line, bytes};
use super::tuning::{Lengths, TUNING};
use crate::tree::{Node, Place, Span, regions};

/// Kept for the note on highlights that were left out.
const NOTE_BYTES: usize = 40;

/// Those of `digest`, which is of `run`, and those of other types of content further down, as far as
/// they are wanted. They keep their order, and those that `room` cannot hold are dropped from the end.
pub(super) fn lines<'d>(
    parent: &Node<'d>,
    run: &Range<usize>,
    digest: &Digest,
    room: usize,
    is_wanted: impl Fn(&Place) -> bool,
) -> Vec<Line<'d>> {
    let mut found: Vec<(Node<'d>, Highlight)> =
        digest.highlights.iter().map(|highlight| (parent.clone(), highlight.clone())).collect();
    for region in regions(parent, run).into_iter().filter(|region| !region.traits().is_parsed_in_worker) {
        let digest = region.digest(&region.all_children());
        found.extend(digest.highlights.iter().map(|highlight| (region.clone(), highlight.clone())));
    }
    found.retain(|(region, highlight)| {
        is_wanted(&Place::new(&region.children().source, highlight.range.clone()))
    });
    let mut lines: Vec<Line<'d>> = Vec::new();
    for (at, (region, highlight)) in found.iter().enumerate() {
        let for_note = if at + 1 < found.len() { NOTE_BYTES } else { 0 };
        let spare = room.saturating_sub(bytes(&lines) + for_note);
        let mut line = line(region, highlight);
        if lines.iter().any(|known| known.summary == line.summary && known.position() == line.position()) {
            continue;
        }
        let excess = line.bytes().saturating_sub(spare);
        let kept = line.summary.len().saturating_sub(excess);
        if excess > 0 && kept < if at == 0 { TUNING.min_first_highlight } else { TUNING.min_highlight } {
            if bytes(&lines) + NOTE_BYTES <= room {
                let more = format!("+{} more like these; use search", found.len() - at);
                lines.push(Line::note(&more, NOTE_BYTES));
            }
            break;
        }
        line.lengths = Lengths::fixed(kept);
        lines.push(line);
    }
    lines
}

fn line<'d>(region: &Node<'d>, highlight: &Highlight) -> Line<'d> {
    let holder = region.locate(&region.children().source, &highlight.range);
    let holder = if holder.depth() == 0 { Span::raw(holder.tree()) } else { Span::Node(holder) };
    Line::whole(Some(holder), &format!("! {}", highlight.text))
}

/// Drops the highlights that are values which the outline shows whole in their place.
pub(super) fn drop_repeats(highlights: &mut Vec<Line<'_>>, lines: &[Line<'_>]) {
    let whole: Vec<&Node<'_>> = lines.iter().filter_map(Line::whole_value).collect();
    let is_shown = |node: &Node<'_>| whole.iter().any(|shown| node.id().is_within(shown.id()));
    highlights.retain(|highlight| !highlight.node().is_some_and(is_shown));
}
