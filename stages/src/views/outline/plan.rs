//! Decides which sections an outline opens: first the dominant one, then the rest, level by level.

use std::cmp::Reverse;

use foldout_detectors::Role;

use super::line::{Line, Opening, bytes};
use super::listing::Listing;
use super::tuning::{TUNING, percent_of};
use crate::split::TreeConfig;
use crate::tree::Node;

/// A listing with less room than this is not worth starting.
const MIN_LISTING_ROOM: usize = 2 * TUNING.min_opening_room;

/// A large section whose children have no lines yet.
struct Closed<'d> {
    /// The index of its line.
    at: usize,
    node: Node<'d>,
    level: usize,
}

pub(super) fn lines<'d>(top: &Listing<'_, 'd>, room: usize) -> Vec<Line<'d>> {
    let mut lines = with_dominant_opened(top, room);
    // Headings and names are worth more than summaries, and summaries more than a list of paragraphs.
    for indent in 0..TUNING.max_indent {
        let spare = room.saturating_sub(bytes(&lines) + percent_of(room, TUNING.summaries_percent));
        open_tier(&mut lines, indent, spare, |node| !is_only_paragraphs(node) && !is_only_hunks(node));
    }
    for indent in 0..TUNING.max_indent {
        let spare = room.saturating_sub(bytes(&lines) + unshown_summary_bytes(&lines));
        open_tier(&mut lines, indent, spare, |node| node.bytes() > TUNING.long_read);
    }
    lines
}

fn unshown_summary_bytes(lines: &[Line<'_>]) -> usize {
    lines
        .iter()
        .map(|line| line.summary.len().min(line.lengths.most).saturating_sub(line.lengths.shown))
        .sum()
}

fn with_dominant_opened<'d>(listing: &Listing<'_, 'd>, room: usize) -> Vec<Line<'d>> {
    let Some((dominant, percent)) = listing.dominant_child() else { return listing.fitted(room) };
    let for_dominant = percent_of(room * percent, TUNING.dominant_percent) / 100;
    let mut lines = listing.fitted((room - for_dominant).max(room.min(MIN_LISTING_ROOM)));
    let spare = room.saturating_sub(bytes(&lines));
    let position = lines.iter().position(|line| {
        line.opening == Opening::Closed && line.node().is_some_and(|node| node.id() == dominant.id())
    });
    let Some(at) = position else { return lines };
    if spare < TUNING.min_opening_room || dominant.children().len() == 0 {
        return lines;
    }
    let is_wrapper = percent >= TUNING.wrapper_percent;
    let level = if is_wrapper && costs_no_depth(&dominant) { listing.level } else { listing.level + 1 };
    let inner = Listing::new(&dominant, dominant.all_children(), listing.indent + 1, level);
    let inside = if level <= max_depth(&dominant) && inner.indent < TUNING.max_indent {
        lines[at].open(if is_wrapper { Opening::Wrapper } else { Opening::Open });
        with_dominant_opened(&inner, spare)
    } else {
        inner.notes(spare)
    };
    lines.splice(at + 1..at + 1, inside);
    lines
}

/// Envelopes around data would use up the default depth before anything was shown, so they do not
/// count against it. Headings always do, and so does everything if the user asked for less depth.
fn costs_no_depth(wrapper: &Node<'_>) -> bool {
    let is_heading = wrapper.outer_traits().is_prose && wrapper.label().role == Role::Named;
    !is_heading && max_depth(wrapper) >= TreeConfig::default().max_depth
}

pub(super) fn is_only_paragraphs(node: &Node<'_>) -> bool {
    let level = node.children();
    node.traits().has_paragraphs
        && level.len() > 0
        && level.label(level.len() - 1).title.is_empty()
        && level.label(level.len() / 2).title.is_empty()
}

/// The line of a changed file already names the functions that its hunks are in.
fn is_only_hunks(node: &Node<'_>) -> bool {
    let level = node.children();
    node.traits().is_patch && level.len() > 0 && level.label(level.len() - 1).role != Role::Named
}

fn max_depth(node: &Node<'_>) -> usize {
    node.document().options.max_depth
}

/// Opens the large sections at one indent: all in the same form if they fit, else the largest first.
fn open_tier<'d>(
    lines: &mut Vec<Line<'d>>,
    indent: usize,
    room: usize,
    is_wanted: impl Fn(&Node<'d>) -> bool,
) {
    if room < TUNING.min_opening_room {
        return;
    }
    let mut sections = openable(lines, indent);
    sections.retain(|section| is_wanted(&section.node));
    sections.sort_by_key(|section| Reverse(section.node.bytes()));
    let listings: Vec<Listing<'_, 'd>> = sections
        .iter()
        .map(|Closed { node, level, .. }| Listing::new(node, node.all_children(), indent + 1, level + 1))
        .collect();
    let sizes: Vec<usize> = sections.iter().map(|section| section.node.bytes()).collect();

    let opened = all_alike(&listings, room, Listing::all_named)
        .or_else(|| all_alike(&listings, room, Listing::all_packed))
        .unwrap_or_else(|| largest_first(&listings, &sizes, room));
    let mut opened: Vec<_> = sections.iter().map(|section| section.at).zip(opened).collect();
    // From the end, so that the indexes of earlier lines stay true.
    opened.sort_by_key(|(at, _)| Reverse(*at));
    for (at, inside) in opened.into_iter().filter(|(_, inside)| !inside.is_empty()) {
        lines[at].open(Opening::Open);
        lines.splice(at + 1..at + 1, inside);
    }
}

/// The closed sections at `indent` that have children, and can be opened quickly enough.
fn openable<'d>(lines: &[Line<'d>], indent: usize) -> Vec<Closed<'d>> {
    let mut sections = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let Some(node) = line.node() else { continue };
        if line.indent == indent && line.opening == Opening::Closed && line.level < max_depth(node) {
            sections.push(Closed { at, node: node.clone(), level: line.level });
        }
    }
    let slow = sections.iter().filter(|section| section.node.needs_slow_parse());
    if slow.map(|section| section.node.bytes()).sum::<usize>() > TUNING.max_parsed_bytes {
        sections.retain(|section| !section.node.needs_slow_parse());
    }
    sections.retain(|section| section.node.children().len() > 0);
    sections
}

/// The lines of every listing in one `form`, if they all fit. Lists of records keep their own form.
fn all_alike<'a, 'd>(
    listings: &[Listing<'a, 'd>],
    room: usize,
    form: impl Fn(&Listing<'a, 'd>, usize) -> Option<Vec<Line<'d>>>,
) -> Option<Vec<Vec<Line<'d>>>> {
    let share = room / listings.len().max(1);
    let mut spare = room;
    let mut opened = Vec::new();
    for listing in listings {
        let lines = if listing.is_uniform() { side_list(listing, share) } else { form(listing, spare)? };
        spare = spare.checked_sub(bytes(&lines))?;
        opened.push(lines);
    }
    Some(opened)
}

fn side_list<'d>(listing: &Listing<'_, 'd>, share: usize) -> Vec<Line<'d>> {
    if share < MIN_LISTING_ROOM { Vec::new() } else { listing.fitted(share.min(TUNING.side_list_room)) }
}

/// Gives each listing room in proportion to its size, while the room lasts.
fn largest_first<'d>(listings: &[Listing<'_, 'd>], sizes: &[usize], room: usize) -> Vec<Vec<Line<'d>>> {
    let total = sizes.iter().sum::<usize>().max(1);
    let mut spare = room;
    let mut opened = Vec::new();
    for (listing, &size) in listings.iter().zip(sizes) {
        let share = (room * size / total).min(spare);
        let for_names = (TUNING.naming_overdraft * share).max(MIN_LISTING_ROOM).min(spare);
        let names = if listing.is_uniform() { None } else { listing.all_packed(for_names) };
        let mut lines = names.unwrap_or_else(|| side_list(listing, share));
        if bytes(&lines) > spare {
            lines.clear();
        }
        spare -= bytes(&lines);
        opened.push(lines);
    }
    // To open a few among many of one size would be arbitrary, and summaries can use the room.
    let are_most_closed = opened.iter().filter(|lines| !lines.is_empty()).count() * 2 < opened.len();
    for (lines, &size) in opened.iter_mut().zip(sizes) {
        let is_below_twice_the_mean = size * sizes.len() < 2 * total;
        if are_most_closed && is_below_twice_the_mean {
            lines.clear();
        }
    }
    opened
}
