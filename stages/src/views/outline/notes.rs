//! The `→` lines above a level: what it holds, a sample, and whatever else the detector has to say.

use foldout_detectors::{Digest, count};

use super::line::{INDENT, LINE_OVERHEAD, Line};
use super::repeats;
use super::tuning::TUNING;
use crate::tree::Node;

const MORE_NOTES_BYTES: usize = 20;

/// `digest` is of so many `children` of `parent`. The notes take about half of `room` at most.
pub(super) fn lines<'d>(
    parent: &Node<'d>,
    digest: &Digest,
    children: usize,
    indent: usize,
    room: usize,
) -> Vec<Line<'d>> {
    let mut notes = essential(parent, digest, children, indent == 0);
    let essential = notes.len();
    notes.extend(digest.notes.iter().map(|note| (note.clone(), TUNING.other_note)));

    let mut lines = Vec::new();
    let mut spare = room / 2;
    for (at, (text, most)) in notes.iter().enumerate() {
        // The essential ones share the room. Any other is shown whole or not at all.
        let share = if at < essential { spare / (essential - at) } else { spare };
        let length = share.saturating_sub(INDENT.len() * indent + LINE_OVERHEAD).min(*most);
        let is_cut = length < text.len().min(*most);
        if share < TUNING.min_note || (at >= essential && is_cut) {
            if at > essential {
                let more = Line::note(&format!("+{} more", notes.len() - at), MORE_NOTES_BYTES);
                lines.push(Line { indent, ..more });
            }
            break;
        }
        let line = Line { indent, ..Line::note(text, length) };
        spare = spare.saturating_sub(line.bytes());
        lines.push(line);
    }
    lines
}

/// What the children hold, and a sample of them, each with its greatest length.
fn essential(parent: &Node<'_>, digest: &Digest, children: usize, is_top: bool) -> Vec<(String, usize)> {
    let mut notes = Vec::new();
    if let Some(summary) = &digest.summary
        && is_top
        && (digest.uniform || children > TUNING.few_children)
    {
        notes.push((repeats::beside_children(summary, parent).to_owned(), TUNING.digest_note));
        notes.retain(|(summary, _)| !summary.is_empty());
    }
    if let Some(sample) = &digest.sample {
        let lead = if is_top { String::new() } else { format!("{}, ", count(children, "sub-section")) };
        notes.push((format!("{lead}like {sample}"), TUNING.sample_note));
    }
    notes
}
