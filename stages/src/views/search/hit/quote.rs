//! The sentences of a long string that match.

use std::ops::Range;

use super::extent::Extents;
use super::room::Room;
use super::row::CUT_MARK;
use crate::tree::{Node, Place};
use crate::views::snippet::around;

/// A paragraph or line this short is quoted whole.
const SHORT_BYTES: usize = 160;
/// Sentences are quoted whole up to this length, and what has none to at least half of it.
const SENTENCES_BYTES: usize = 480;

/// The paragraph, sentences or lines around each of `places` that fits, or with none the opening, and `…` for
/// all that is left out. Also gives where they are in `text`.
pub(super) fn quote(text: &str, places: &[Range<usize>], room: Room) -> (String, Vec<Range<usize>>) {
    let room = room.less(2 * CUT_MARK.len());
    let extents = Extents { text, bounds: 0..text.len() };
    let opening = extents.clamp(&(text.len() - text.trim_start().len()..text.len()));
    let best = places.first().cloned().unwrap_or(opening.start..text.ceil_char_boundary(opening.start + 1));
    let first = around_place(&extents, &best, room);
    let mut spent = first.len();
    let mut ranges = vec![first];
    for place in places.iter().skip(1) {
        let range = around_place(&extents, place, Room { wish: 0, ..room });
        let is_new = ranges.iter().all(|known| known.end <= range.start || range.end <= known.start);
        if is_new && spent + range.len() + CUT_MARK.len() <= room.at_least(SENTENCES_BYTES / 2) {
            spent += range.len() + CUT_MARK.len();
            ranges.push(range);
        }
    }
    ranges.sort_by_key(|range| range.start);
    let mut quote = String::new();
    let mut end = 0;
    for range in &ranges {
        match text[end..range.start].trim() {
            "" if end > 0 => quote.push_str(&text[end..range.start]),
            "" => {}
            _ => quote = quote.trim_end().to_owned() + CUT_MARK,
        }
        quote.push_str(&text[range.clone()]);
        end = range.end;
    }
    let after = if text[end..].trim().is_empty() { "" } else { CUT_MARK };
    (quote.trim().to_owned() + after, ranges)
}

/// Where `ranges` of the text of `node` are in its source.
pub(super) fn places_in(node: &Node<'_>, ranges: &[Range<usize>]) -> Vec<Place> {
    let (source, content) = node.content();
    let in_source = |offset: usize| source.text.floor_char_boundary(content.range.start + offset);
    ranges.iter().map(|range| Place::new(source, in_source(range.start)..in_source(range.end))).collect()
}

fn around_place(extents: &Extents<'_>, place: &Range<usize>, room: Room) -> Range<usize> {
    let text = extents.text;
    let paragraph = extents.paragraph(place);
    let sentences = extents.sentences(place);
    let lines = extents.lines(place);
    let width = room.at_least(SENTENCES_BYTES / 2);
    if text.len() <= room.at_least(SHORT_BYTES) {
        0..text.len()
    } else if paragraph.len() <= room.at_least(SHORT_BYTES) {
        paragraph
    } else if sentences.len() <= room.at_least(SENTENCES_BYTES) {
        grown(sentences, &extents.within(&paragraph).all_sentences(), room.wish)
    } else if lines.len() <= width {
        let after = extents.lines_after(&lines).take(1).map(|line| line.start..line.end);
        grown(lines, &after.collect::<Vec<_>>(), width)
    } else {
        let window = around(text, place, width);
        window.start..window.end.max(text.floor_char_boundary(place.end.min(window.start + room.most)))
    }
}

/// `range` with the `pieces` after it, and then those before it, while it stays within `limit`.
fn grown(mut range: Range<usize>, pieces: &[Range<usize>], limit: usize) -> Range<usize> {
    for piece in pieces {
        if piece.end > range.end && piece.end - range.start <= limit {
            range.end = piece.end;
        }
    }
    let earlier = pieces.iter().find(|piece| piece.start < range.start && range.end - piece.start <= limit);
    earlier.map_or(range.start, |piece| piece.start)..range.end
}
