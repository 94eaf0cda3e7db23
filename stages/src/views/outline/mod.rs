//! The outline: as short as it can be while the agent can still choose from it.
//!
//! `plan` decides which sections get a line, `columns` what the rows of each list show, and `fill` how
//! long their summaries are. `pack` joins the rows that are left with only a name. The room is a cap.

mod changes;
mod columns;
mod fill;
mod highlights;
mod line;
mod listing;
mod notes;
mod pack;
mod plan;
mod repeats;
mod tuning;

use changes::Changes;
use line::{Line, bytes};
use listing::Listing;
use tuning::TUNING;

use super::Baseline;
use super::context::Context;
use crate::tree::{Node, Place, Span};

/// With less room for its lines, a first page serves better than an outline.
const MIN_ROOM: usize = 60;

pub(crate) struct Outline<'d> {
    /// Highlights, then changes, then sections. Each is written by its `Display`.
    pub lines: Vec<Line<'d>>,
    pub has_requirements: bool,
}

/// The bytes that an outline's lines may take.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub bytes: usize,
    /// Of those, how many to leave free if the outline has requirements.
    pub for_requirements_hint: usize,
}

/// `None` if `span` has no parts, or there is too little room to list them.
pub(crate) fn of<'d>(
    context: &Context<'d>,
    span: &Span<'d>,
    room: Room,
    baseline: Baseline,
) -> Option<Outline<'d>> {
    if room.bytes < MIN_ROOM {
        return None;
    }
    let (parent, run) = span.parts()?;
    let top = Listing::new(&parent, run.clone(), 0, 1);
    let earlier = context.earlier.filter(|_| span.name().is_empty());
    let changes = earlier.and_then(|earlier| Changes::between(&earlier.root(), &parent, baseline));

    // The structure gets the least that it can be listed in, if highlights want the rest.
    let mut for_structure = TUNING.min_structure;
    let (mut highlights, changed, mut sections) = loop {
        let for_highlights = room.bytes.saturating_sub(for_structure);
        let highlights = highlights::lines(&parent, &run, top.digest(), for_highlights, |_| true);
        let spare = room.bytes.saturating_sub(bytes(&highlights));
        let changed =
            changes.as_ref().map(|changes| changes.lines(spare / TUNING.changes_share)).unwrap_or_default();
        let spare = spare.saturating_sub(bytes(&changed));
        match planned(&top, changes.as_ref(), spare) {
            Some(sections) => break (highlights, changed, sections),
            None if highlights.is_empty() => break (highlights, changed, planned(&top, None, spare)?),
            None => for_structure *= 2,
        }
    };
    highlights::drop_repeats(&mut highlights, &sections);

    let has_requirements = sections.iter().any(|line| !line.requirements.is_empty());
    let for_hint = if has_requirements { room.for_requirements_hint } else { 0 };
    let taken = bytes(&highlights) + bytes(&changed) + for_hint;
    let for_sections = room.bytes.saturating_sub(taken).max(bytes(&sections));
    fill::summarize(context.model, &mut sections, for_sections);
    columns::drop_needless_summaries(&mut sections);
    fill::spend(&mut sections, for_sections);
    highlights::drop_repeats(&mut highlights, &sections);

    let lines = highlights.into_iter().chain(changed).chain(pack::bare_names(sections)).collect();
    Some(Outline { lines, has_requirements })
}

/// Only the errors, cursors and totals that the outline of `node` would show first.
pub(crate) fn highlights_of<'d>(
    node: &Node<'d>,
    room: usize,
    is_wanted: impl Fn(&Place) -> bool,
) -> Vec<Line<'d>> {
    // Code has none, and is slow to parse.
    if node.traits().is_parsed_in_worker || node.children().len() == 0 {
        return Vec::new();
    }
    let run = node.all_children();
    highlights::lines(node, &run, &node.digest(&run), room, is_wanted)
}

/// Marks and counts are known only once there are lines, so a plan that they overfill is made again.
fn planned<'d>(top: &Listing<'_, 'd>, changes: Option<&Changes<'d>>, room: usize) -> Option<Vec<Line<'d>>> {
    let mut allowed = room;
    while allowed >= MIN_ROOM / 2 {
        let mut lines = plan::lines(top, allowed);
        fill::note_requirements(&mut lines);
        if let Some(changes) = changes {
            changes.mark(&mut lines);
        }
        let excess = bytes(&lines).saturating_sub(room);
        if excess == 0 {
            return Some(lines);
        }
        let cut = excess.clamp(room / TUNING.smallest_retry_share, room / TUNING.largest_retry_share);
        allowed = allowed.saturating_sub(cut.max(1));
    }
    None
}
