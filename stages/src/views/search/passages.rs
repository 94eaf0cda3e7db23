//! Cuts prose into passages: a paragraph or bullet, or whole sentences of a long one.

use std::ops::Range;

use foldout_base::lines::lines;
use foldout_detectors::internal::sentence_ends;

use super::tuning::RANKING;

/// A first block up to this length may be a heading, and stays with the text under it.
pub(super) const HEADING_BYTES: usize = 160;
/// A passage this many times too long has no sentences, so it is cut at its line ends.
const OVERLONG: usize = 3;
/// The longest number of an item in a list.
const MAX_ITEM_DIGITS: usize = 3;

/// Calls `each` with the passages of `text[range]`, which cover it.
pub(super) fn for_each(
    text: &str,
    range: Range<usize>,
    has_heading: bool,
    mut each: impl FnMut(Range<usize>),
) {
    let mut start = range.start;
    for block in blocks(text, range.clone()) {
        let is_heading = has_heading && block.start == range.start && block.len() <= HEADING_BYTES;
        if is_heading && block.end < range.end {
            continue;
        }
        let ends =
            sentence_ends(&text[block.clone()]).map(|end| next_start(text, block.start + end, block.end));
        evenly(start..block.end, ends, |passage| {
            if passage.len() <= OVERLONG * RANKING.passage_bytes {
                return each(passage);
            }
            evenly(passage.clone(), lines(text, passage).map(|line| line.end), &mut each);
        });
        start = block.end;
    }
}

/// The paragraphs, bullets and table rows of `text[range]`, each with the blank lines after it.
pub(super) fn blocks(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut has_text = false;
    let mut follows_blank = false;
    let starts = lines(text, range.clone()).filter_map(move |line| {
        let is_blank = line.is_blank();
        let starts_block = has_text && !is_blank && (follows_blank || opens_item(line.trimmed()));
        has_text |= !is_blank;
        follows_blank = is_blank;
        starts_block.then_some(line.start)
    });
    let mut start = range.start;
    starts.chain([range.end]).map(move |end| std::mem::replace(&mut start, end)..end)
}

fn opens_item(line: &str) -> bool {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let marks: &[&str] = match digits {
        0 => &["- ", "* ", "+ ", "• ", "|"],
        1..=MAX_ITEM_DIGITS => &[". ", ") "],
        _ => &[],
    };
    marks.iter().any(|mark| line[digits..].starts_with(mark))
}

/// Where the text goes on after the white space at `at`. Indentation stays with its line.
pub(super) fn next_start(text: &str, at: usize, end: usize) -> usize {
    let rest = &text[at..end];
    let blank = &rest[..rest.len() - rest.trim_start().len()];
    at + blank.rfind('\n').map_or(blank.len(), |newline| newline + 1)
}

/// Cuts `range` at some of `ends`, into pieces of about the same length.
fn evenly(range: Range<usize>, ends: impl Iterator<Item = usize>, mut each: impl FnMut(Range<usize>)) {
    let pieces = (range.len() + RANKING.passage_bytes / 2) / RANKING.passage_bytes;
    if pieces <= 1 {
        return each(range);
    }
    let goal = range.len() / pieces;
    let mut piece = range.start..range.start;
    for end in ends.chain([range.end]) {
        if end <= piece.end {
            continue;
        }
        if !piece.is_empty() && piece.len() + (end - piece.end) / 2 > goal {
            each(piece.clone());
            piece.start = piece.end;
        }
        piece.end = end;
    }
    each(piece);
}
