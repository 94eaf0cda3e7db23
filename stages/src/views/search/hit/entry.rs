//! A hit in a log, a table or a diff: its entry, row or lines.

use std::ops::Range;

use foldout_base::lines::{head, lines};

use super::excerpt::Excerpt;
use super::spot::Spot;

/// An entry this short is shown whole even in a list of hits.
const SHORT_ENTRY_BYTES: usize = 400;
/// How much of the start of a long entry is shown, since that says whose it is.
const LINE_START_BYTES: usize = 60;
/// How many lines of a diff are shown on each side of a match, if there is room.
const NEIGHBOURS: usize = 5;

/// `entry` is the log entry, commit message or row that holds the hit.
pub(super) fn choose(excerpt: &mut Excerpt<'_>, spot: &Spot<'_>, entry: &Range<usize>, has_byline: bool) {
    let room = spot.room;
    // The trail of a commit says what its first lines do.
    let limit = if has_byline {
        room.context()
    } else if room.is_brief() {
        room.at_least(SHORT_ENTRY_BYTES)
    } else {
        room.most
    };
    let holds_match = entry.start <= spot.focus.start && spot.focus.end <= entry.end;
    if holds_match && excerpt.add(entry, limit) {
        return;
    }
    let extents = excerpt.extents.clone();
    let own = extents.lines(&spot.focus);
    if has_byline {
        return excerpt.add_around(&extents.lines(&extents.sentences(&spot.focus)), &spot.focus, room.most);
    }
    if !excerpt.add(&own, room.most) {
        excerpt.add_around(
            &own,
            &spot.focus,
            room.most.saturating_sub(2 * LINE_START_BYTES).max(room.most / 2),
        );
        let opening = head(&extents.text[entry.clone()], LINE_START_BYTES);
        excerpt
            .add(&(entry.start..entry.start + opening.rfind([' ', ',']).unwrap_or(opening.len())), room.most);
    }
    // An error is named on the first line of its trace, or on the last.
    let inside = extents.within(entry);
    let all = || lines(extents.text, inside.bounds.clone()).filter(|line| !line.is_blank());
    for line in [
        all().next().filter(|line| line.start == entry.start),
        all().last().filter(|line| line.end == entry.end),
    ]
    .into_iter()
    .flatten()
    {
        excerpt.add(&(line.start..line.end), limit);
    }
    excerpt.add_while(inside.lines_after(&own).map(|line| line.start..line.end), limit);
}

/// `hunk` is the one that holds the hit, or a part of it.
pub(super) fn choose_change(excerpt: &mut Excerpt<'_>, spot: &Spot<'_>, hunk: &Range<usize>) {
    let room = spot.room;
    let extents = excerpt.extents.clone();
    let own = extents.lines(&spot.focus);
    excerpt.add_around(&own, &spot.focus, room.most);
    for other in &spot.others {
        excerpt.add(&extents.lines(other), room.at_least(SHORT_ENTRY_BYTES));
    }
    if !excerpt.add(hunk, room.context()) {
        excerpt.add_neighbours(&extents.within(hunk), &own, NEIGHBOURS, room.context());
    }
}
