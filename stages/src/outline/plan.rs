//! Decides which sections an outline opens: first the dominant one, then the rest, level by level.

use std::cmp::Reverse;

use foldout_detectors::{Kind, Role};

use super::line::{Line, Opening, bytes};
use super::listing::Listing;
use crate::summarize::TreeConfig;
use crate::tree::Node;

/// With less room, opening a section would tell nothing.
const LEAST_ROOM: usize = 120;
/// A list of records that is not the main thing gets no more.
const SIDE_LIST_BYTES: usize = 900;
/// A child with this percentage of its parent is a mere wrapper's content.
const WRAPPER_PERCENT: usize = 90;
const MAX_INDENT: usize = 10;
/// Code is parsed at a few megabytes a second, so no more than this is parsed to open one tier.
const PARSED_BYTES: usize = 2 << 20;

pub(super) fn lines<'d>(top: &Listing<'_, 'd>, room: usize) -> Vec<Line<'d>> {
    let mut lines = with_dominant_opened(top, room);
    // Headings and names are worth more than summaries, and summaries more than a list of paragraphs.
    for with_paragraphs in [false, true] {
        for indent in 0..MAX_INDENT {
            let for_summaries = match with_paragraphs {
                true => lines
                    .iter()
                    .map(|line| line.summary.len().min(line.lengths.most).saturating_sub(line.lengths.shown))
                    .sum(),
                false => room * 15 / 100,
            };
            let spare = room.saturating_sub(bytes(&lines) + for_summaries);
            if spare >= LEAST_ROOM {
                open_tier(&mut lines, indent, spare, |node| with_paragraphs || !is_only_paragraphs(node));
            }
        }
    }
    lines
}

fn with_dominant_opened<'d>(listing: &Listing<'_, 'd>, room: usize) -> Vec<Line<'d>> {
    let Some((dominant, percent)) =
        listing.largest().filter(|(child, percent)| *percent > 50 && child.is_large())
    else {
        return listing.fitted(room);
    };
    let mut lines = listing.fitted((room - room * percent * 6 / 1000).max(room.min(2 * LEAST_ROOM)));
    let spare = room.saturating_sub(bytes(&lines));
    let is_dominant = |line: &Line<'_>| {
        line.opening == Opening::Closed && line.node().is_some_and(|node| node.id() == dominant.id())
    };
    let Some(at) =
        lines.iter().position(is_dominant).filter(|_| spare >= LEAST_ROOM && dominant.children().len() > 0)
    else {
        return lines;
    };
    let is_wrapper = percent >= WRAPPER_PERCENT;
    let level = listing.level + usize::from(!(is_wrapper && is_free(&dominant)));
    let inner = Listing::new(&dominant, 0..dominant.children().len(), listing.indent + 1, level);
    let inside = if level <= max_depth(&dominant) && inner.indent < MAX_INDENT {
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
fn is_free(wrapper: &Node<'_>) -> bool {
    let is_heading = wrapper.section().format.kind.is_prose() && wrapper.label().role == Role::Named;
    !is_heading && max_depth(wrapper) >= TreeConfig::default().max_depth
}

fn is_only_paragraphs(node: &Node<'_>) -> bool {
    let level = node.children();
    let is_text = node.kind().is_prose() || node.kind() == Kind::Diff;
    is_text
        && level.len() > 0
        && level.label(level.len() - 1).title.is_empty()
        && level.label(level.len() / 2).title.is_empty()
}

fn needs_parsing(node: &Node<'_>) -> bool {
    node.kind() == Kind::Code && node.section().known.as_ref().is_none_or(|known| known.children.is_none())
}

fn max_depth(node: &Node<'_>) -> usize {
    node.document().model.tree.max_depth
}

/// Opens the large sections at one indent: all in the same form if they fit, else the largest first.
fn open_tier<'d>(
    lines: &mut Vec<Line<'d>>,
    indent: usize,
    room: usize,
    is_wanted: impl Fn(&Node<'d>) -> bool,
) {
    let closed = |(at, line): (usize, &Line<'d>)| {
        let node = line.node().filter(|_| line.indent == indent && line.opening == Opening::Closed)?;
        (line.level < max_depth(node)).then(|| (at, node.clone(), line.level))
    };
    let mut sections: Vec<(usize, Node<'d>, usize)> = lines.iter().enumerate().filter_map(closed).collect();
    let to_parse: usize =
        sections.iter().filter(|(_, node, _)| needs_parsing(node)).map(|(_, node, _)| node.bytes()).sum();
    sections.retain(|(_, node, _)| {
        (to_parse <= PARSED_BYTES || !needs_parsing(node)) && node.children().len() > 0 && is_wanted(node)
    });
    sections.sort_by_key(|(_, node, _)| Reverse(node.bytes()));
    let listings: Vec<Listing<'_, 'd>> = sections
        .iter()
        .map(|(_, node, level)| Listing::new(node, 0..node.children().len(), indent + 1, level + 1))
        .collect();
    let sizes: Vec<usize> = sections.iter().map(|(_, node, _)| node.bytes()).collect();

    let opened = all_alike(&listings, room, Listing::all_named)
        .or_else(|| all_alike(&listings, room, Listing::all_packed))
        .unwrap_or_else(|| largest_first(&listings, &sizes, room));
    let mut opened: Vec<(usize, Vec<Line<'d>>)> = sections.iter().map(|(at, ..)| *at).zip(opened).collect();
    opened.sort_by_key(|(at, _)| Reverse(*at));
    for (at, inside) in opened.into_iter().filter(|(_, inside)| !inside.is_empty()) {
        lines[at].open(Opening::Open);
        lines.splice(at + 1..at + 1, inside);
    }
}

fn all_alike<'a, 'd>(
    listings: &[Listing<'a, 'd>],
    room: usize,
    form: impl Fn(&Listing<'a, 'd>, usize) -> Option<Vec<Line<'d>>>,
) -> Option<Vec<Vec<Line<'d>>>> {
    let (share, mut spare) = (room / listings.len().max(1), room);
    let open = |listing: &Listing<'a, 'd>| {
        let lines = match listing.is_uniform() {
            true if share < 2 * LEAST_ROOM => Vec::new(),
            true => listing.fitted(share.min(SIDE_LIST_BYTES)),
            false => form(listing, spare)?,
        };
        spare = spare.checked_sub(bytes(&lines))?;
        Some(lines)
    };
    listings.iter().map(open).collect()
}

fn largest_first<'d>(listings: &[Listing<'_, 'd>], sizes: &[usize], room: usize) -> Vec<Vec<Line<'d>>> {
    let (total, mut spare) = (sizes.iter().sum::<usize>().max(1), room);
    let open = |(listing, &size): (&Listing<'_, 'd>, &usize)| {
        let share = (room * size / total).min(spare);
        let in_full = || {
            listing.all_packed((3 * share).max(2 * LEAST_ROOM).min(spare)).filter(|_| !listing.is_uniform())
        };
        let in_ranges = || (share >= 2 * LEAST_ROOM).then(|| listing.fitted(share.min(SIDE_LIST_BYTES)));
        let lines = in_full().or_else(in_ranges).filter(|lines| bytes(lines) <= spare).unwrap_or_default();
        spare -= bytes(&lines);
        lines
    };
    let mut opened: Vec<Vec<Line<'d>>> = listings.iter().zip(sizes).map(open).collect();
    // To open a few among many of one size would be arbitrary, and summaries can use the room.
    if opened.iter().filter(|lines| !lines.is_empty()).count() * 2 < opened.len() {
        let is_ordinary = |size: usize| size * sizes.len() < 2 * total;
        opened
            .iter_mut()
            .zip(sizes)
            .filter(|(_, size)| is_ordinary(**size))
            .for_each(|(lines, _)| lines.clear());
    }
    opened
}
