//! A hit in prose: its sentences, then its paragraph, then what that introduces.

use std::ops::Range;

use foldout_base::lines::lines;

use super::excerpt::Excerpt;
use super::extent::Extents;
use super::spot::Spot;
use crate::views::search::passages::{HEADING_BYTES, blocks};

/// A paragraph or bullet this short is shown whole even in a list of hits.
const SHORT_PARAGRAPH_BYTES: usize = 240;
/// A heading that matches brings at least this much of what is under it.
const UNDER_HEADING_BYTES: usize = 480;

/// `section` is the text under the heading that the hit is under.
pub(super) fn choose(excerpt: &mut Excerpt<'_>, spot: &Spot<'_>, section: &Range<usize>) {
    let extents = excerpt.extents.clone();
    let room = spot.room;
    let paragraph = extents.paragraph(&spot.focus);
    let is_passage_shown = spot.is_ranked && !room.is_brief() && excerpt.add(&spot.unit, room.most);
    if !is_passage_shown {
        excerpt.add_around(&extents.sentences(&spot.focus), &spot.focus, room.most);
        for other in &spot.others {
            excerpt.add(&extents.sentences(other), room.at_least(SHORT_PARAGRAPH_BYTES));
        }
    }
    if let Some(header) = table_header(&extents, &paragraph) {
        excerpt.add(&header, room.most);
    }
    let following = || blocks(extents.text, paragraph.end..extents.clamp(section).end.max(paragraph.end));
    if spot.is_named || is_in_heading(extents.text, spot) {
        let limit = if room.is_brief() {
            room.at_least(SHORT_PARAGRAPH_BYTES)
        } else {
            room.at_least(UNDER_HEADING_BYTES)
        };
        for block in [paragraph.clone()].into_iter().chain(following()) {
            if !excerpt.add(&block, limit) {
                excerpt.add_while(extents.within(&block).all_sentences(), limit);
                break;
            }
        }
        return;
    }
    if !excerpt.add(&paragraph, room.at_least(SHORT_PARAGRAPH_BYTES)) {
        return add_sentences(excerpt, &extents.within(&paragraph), &spot.focus, room.wish);
    }
    if excerpt.add(section, room.wish) {
        return;
    }
    let opening = &extents.text[paragraph.clone()];
    let depth = indent(opening);
    let is_introduction = opening.trim_end().ends_with(':');
    let is_part = |block: &Range<usize>| is_introduction || indent(&extents.text[block.clone()]) > depth;
    excerpt.add_while(following().take_while(is_part), room.wish);
}

/// Whether the best match is on the line of the heading that the unit opens.
pub(super) fn is_in_heading(text: &str, spot: &Spot<'_>) -> bool {
    let first = lines(text, spot.unit.clone()).find(|line| line.text.contains(char::is_alphanumeric));
    !spot.title.is_empty()
        && first.is_some_and(|line| spot.focus.start < line.end && line.text.len() <= HEADING_BYTES)
}

/// Grows from `focus`, by a sentence after it and then one before it.
fn add_sentences(excerpt: &mut Excerpt<'_>, paragraph: &Extents<'_>, focus: &Range<usize>, limit: usize) {
    let sentences = paragraph.all_sentences();
    let (before, after) =
        sentences.split_at(sentences.partition_point(|sentence| sentence.end <= focus.start));
    for step in 0..sentences.len() {
        let pair = [after.get(step + 1), before.iter().rev().nth(step)];
        if !excerpt.add_while(pair.into_iter().flatten().cloned(), limit) {
            break;
        }
    }
}

/// The first row of the table that `row` is in, if it is in one.
fn table_header(extents: &Extents<'_>, row: &Range<usize>) -> Option<Range<usize>> {
    extents.text[row.clone()].trim_start().starts_with('|').then_some(())?;
    let header = extents.lines_before(row).take_while(|line| line.trimmed().starts_with('|')).last()?;
    Some(header.start..header.end)
}

fn indent(text: &str) -> usize {
    lines(text, 0..text.len()).next().map_or(0, |line| line.indent())
}
