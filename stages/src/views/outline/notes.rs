//! The `→` lines above a level: what it holds, a sample, and whatever else the detector has to say.

use foldout_detectors::count;

use super::line::{LINE_OVERHEAD, Line};
use super::listing::Listing;
use super::repeats;
use super::tuning::TUNING;

const MORE_NOTES_BYTES: usize = 20;

/// They take about half of `room` at most.
pub(super) fn lines<'d>(listing: &Listing<'_, 'd>, room: usize) -> Vec<Line<'d>> {
    let mut notes = essential(listing);
    let essential = notes.len();
    notes.extend(listing.digest().notes.iter().map(|note| (note.clone(), TUNING.other_note)));

    let mut lines = Vec::new();
    let mut spare = room / 2;
    for (at, (text, most)) in notes.iter().enumerate() {
        // The essential ones share the room. Any other is shown whole or not at all.
        let share = if at < essential { spare / (essential - at) } else { spare };
        let length = share.saturating_sub(listing.indent_bytes() + LINE_OVERHEAD).min(*most);
        let is_cut = length < text.len().min(*most);
        if share < TUNING.min_note || (at >= essential && is_cut) {
            if at > essential {
                let more = Line::note(&format!("+{} more", notes.len() - at), MORE_NOTES_BYTES);
                lines.push(listing.placed(more));
            }
            break;
        }
        let line = listing.placed(Line::note(text, length));
        spare = spare.saturating_sub(line.bytes());
        lines.push(line);
    }
    lines
}

/// What the children hold, and a sample of them, each with its greatest length.
fn essential(listing: &Listing<'_, '_>) -> Vec<(String, usize)> {
    let mut notes = Vec::new();
    let (digest, children) = (listing.digest(), listing.run.len());
    let is_top = listing.indent == 0;
    if let Some(summary) = &digest.summary
        && is_top
        && (digest.uniform || children > TUNING.few_children)
    {
        notes.push((repeats::beside_children(summary, listing.parent).to_owned(), TUNING.digest_note));
        notes.retain(|(summary, _)| !summary.is_empty());
    }
    if let Some(sample) = &digest.sample {
        let lead = if is_top { String::new() } else { format!("{}, ", count(children, "sub-section")) };
        notes.push((format!("{lead}like {sample}"), TUNING.sample_note));
    }
    notes
}
