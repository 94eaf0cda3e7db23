//! A hit in what nests by lines: a key with its value, a small record, a row of a page.

use std::ops::Range;
use std::sync::Arc;

use foldout_base::lines::{head, lines};
use foldout_detectors::{Role, Step};

use super::excerpt::Excerpt;
use super::spot::Spot;
use crate::tree::Node;

/// A record this short is shown whole even in a list of hits.
const SMALL_RECORD_BYTES: usize = 220;
/// A large record shows its values up to this length, and the first line of the others.
const SHORT_VALUE_BYTES: usize = 130;
const LONG_LINK_BYTES: usize = 100;
const MAX_VALUES: usize = 60;
const FEW_VALUES: usize = 20;
/// How many sections above a match are shown whole if there is room, short of a record.
const MAX_CLIMB: usize = 2;
/// The roles in a page snapshot whose parts belong together.
const ROW_ROLES: [&str; 5] = ["row", "listitem", "article", "treeitem", "LayoutTableRow"];
const ROLE_WINDOW_BYTES: usize = 60;

/// For data and XML. `node` is the smallest section at the match, or the one that is named. Gives the
/// section that the hit shows.
pub(super) fn choose_entry<'d>(excerpt: &mut Excerpt<'_>, spot: &Spot<'_>, node: &Node<'d>) -> Node<'d> {
    let room = spot.room;
    if spot.is_named {
        let limit = room.at_least(SMALL_RECORD_BYTES);
        let has_long_links = node.bytes() <= limit && node.text().lines().any(is_long_link);
        if (!has_long_links && add_whole(excerpt, node, limit)) || add_short_values(excerpt, node, limit) {
            return node.clone();
        }
    }
    let above: Vec<_> = holders(node).take(MAX_CLIMB + 1).collect();
    let small_record = holders(node).find(|holder| is_record(holder));
    let shown =
        small_record.filter(|record| add_whole(excerpt, record, room.at_least(SMALL_RECORD_BYTES))).or_else(
            || above[1..].iter().copied().rev().find(|holder| add_whole(excerpt, holder, room.wish / 2)),
        );
    if shown.is_none() {
        add_value(excerpt, spot, node);
        // The values beside it often say what it is, unless they are a long list of its like.
        let parent = above.get(1).filter(|parent| parent.children().len() <= FEW_VALUES);
        if let Some(parent) = parent.filter(|_| !room.is_brief()) {
            add_short_values(excerpt, parent, room.wish / 2);
        }
    }
    // A line that only refers to a name is worth less than the record that has it.
    if let Some(reference) = shown.filter(|shown| !room.is_brief() && !shown.text().trim().contains('\n'))
        && let Some(owner) = holders(reference).skip(1).find(|holder| is_record(holder))
    {
        add_short_values(excerpt, owner, room.wish.min(SMALL_RECORD_BYTES));
    }
    excerpt.add(&excerpt.extents.lines(&spot.focus), room.at_least(2 * SMALL_RECORD_BYTES));
    let mut places = vec![&spot.focus];
    for other in &spot.others {
        if excerpt.add(&excerpt.extents.block(other), room.wish)
            || excerpt.add(&excerpt.extents.lines(other), room.at_least(SMALL_RECORD_BYTES))
        {
            places.push(other);
        }
    }
    // The keys between the section that is named and each place say whose that is.
    let shown = shown.unwrap_or(node);
    let common = holders(shown).find(|holder| excerpt.is_within(&holder.section().range)).unwrap_or(shown);
    let inside = excerpt.extents.within(&common.section().range);
    for place in places {
        excerpt.add_while(inside.openers(place), room.most);
    }
    common.clone()
}

/// The key with its value or, of a long one, the sentences that match or its short parts.
fn add_value(excerpt: &mut Excerpt<'_>, spot: &Spot<'_>, node: &Node<'_>) {
    if add_whole(excerpt, node, spot.room.at_least(2 * SMALL_RECORD_BYTES)) {
        return;
    }
    let is_text = !node.is_string() && node.children().len() == 0;
    let sentences = is_text.then(|| excerpt.extents.within(&node.section().range).sentences(&spot.focus));
    excerpt.add_around(
        &sentences.unwrap_or_else(|| excerpt.extents.lines(&spot.focus)),
        &spot.focus,
        spot.room.most,
    );
    add_short_values(excerpt, node, spot.room.at_least(SMALL_RECORD_BYTES));
}

/// For a tree, as [`choose_entry`].
pub(super) fn choose_branch<'d>(excerpt: &mut Excerpt<'_>, spot: &Spot<'_>, node: &Node<'d>) -> Node<'d> {
    let room = spot.room;
    let own = excerpt.extents.lines(&spot.focus);
    let row = holders(node).find(|holder| is_row(holder));
    if let Some(row) = row.filter(|row| add_whole(excerpt, row, room.most)) {
        if !room.is_brief() {
            add_column_headers(excerpt, row, room.most);
        }
        return row.clone();
    }
    excerpt.add_around(&own, &spot.focus, room.most);
    if let Some(row) = row {
        // Mere wrappers make way for what has a name or can be clicked.
        let all = lines(excerpt.extents.text, excerpt.extents.clamp(&row.section().range)).enumerate();
        let telling =
            all.filter(|(at, line)| *at == 0 || line.text.contains('"') || !line.trimmed().ends_with(':'));
        excerpt.add_while(telling.map(|(_, line)| line.start..line.end), room.most);
        return row.clone();
    }
    let below = lines(excerpt.extents.text, excerpt.extents.block(&own));
    excerpt.add_while(below.map(|line| line.start..line.end), room.at_least(SMALL_RECORD_BYTES));
    let above: Vec<_> = holders(node).take(MAX_CLIMB + 1).collect();
    let shown = above.into_iter().rev().find(|holder| add_whole(excerpt, holder, room.wish));
    if shown.is_none_or(|shown| shown.id() == node.id()) {
        excerpt.add_neighbours(&excerpt.extents.clone(), &own, MAX_CLIMB, room.wish / 2);
    }
    shown.unwrap_or(node).clone()
}

/// The names of the columns of the table that `row` is in.
fn add_column_headers(excerpt: &mut Excerpt<'_>, row: &Node<'_>, limit: usize) {
    let text = excerpt.extents.text;
    let has_role = |line: &str, role: &str| {
        head(line.trim_start(), ROLE_WINDOW_BYTES).split([' ', ':']).any(|word| word == role)
    };
    let group = row.parent().filter(|parent| has_role(parent.text(), "rowgroup"));
    let table = group.unwrap_or(row).parent().filter(|_| has_role(row.text(), "row"));
    let Some(table) = table.filter(|table| Arc::ptr_eq(table.content().0, row.source())) else { return };
    let opening = lines(text, table.content().1.range.start..row.section().range.start).take(MAX_VALUES);
    let headers = opening.filter(|line| has_role(line.text, "columnheader"));
    excerpt.add_while(headers.map(|line| line.start..line.end), limit);
}

/// A link with its hash, as lock files have, fills a hit and is seldom the answer.
fn is_long_link(line: &str) -> bool {
    line.contains("://") && line.split(' ').any(|word| word.len() > LONG_LINK_BYTES)
}

/// `node` and the sections above it that are in the same text.
fn holders<'n, 'd>(node: &'n Node<'d>) -> impl Iterator<Item = &'n Node<'d>> {
    node.lineage().take_while(|holder| holder.depth() > 0 && Arc::ptr_eq(holder.source(), node.source()))
}

fn is_record(node: &Node<'_>) -> bool {
    let label = node.label();
    label.step == Some(Step::Item) && (!label.names.is_empty() || node.text().trim().contains('\n'))
}

/// A node's own line is a section too, but it is the subtree that is wanted.
fn is_row(node: &Node<'_>) -> bool {
    let is_own_line = node.parent().is_some_and(|parent| {
        parent.depth() > 0 && parent.section().range.start == node.section().range.start
    });
    let mut words = head(&node.label().title, ROLE_WINDOW_BYTES)
        .split([' ', ':'])
        .filter(|word| !word.starts_with("uid="));
    !is_own_line
        && node.label().role != Role::Lead
        && words.next().is_some_and(|role| ROW_ROLES.contains(&role))
}

/// The lines of `node`, unless it shares them with much else.
fn whole_lines(excerpt: &Excerpt<'_>, node: &Node<'_>) -> Range<usize> {
    let range = node.section().range.clone();
    let lines = excerpt.extents.lines(&range);
    let is_in_reach = lines.start <= range.start && lines.len() + SHORT_VALUE_BYTES >= range.len();
    if is_in_reach && lines.len() <= range.len() + SHORT_VALUE_BYTES { lines } else { range }
}

fn add_whole(excerpt: &mut Excerpt<'_>, node: &Node<'_>, limit: usize) -> bool {
    node.bytes() <= limit && excerpt.add(&whole_lines(excerpt, node), limit)
}

/// The opening of a large record or value, and its short parts. Says whether it has any parts.
fn add_short_values(excerpt: &mut Excerpt<'_>, node: &Node<'_>, limit: usize) -> bool {
    if node.is_string() || node.children().len() == 0 {
        return false;
    }
    let text = excerpt.extents.text;
    let first_line = |range: Range<usize>| {
        let line = lines(text, range).find(|line| !line.is_blank() && !line.trimmed().starts_with('#'))?;
        (line.text.len() <= SHORT_VALUE_BYTES).then_some(line.start..line.end)
    };
    let mut wanted: Vec<Range<usize>> = first_line(node.section().range.clone()).into_iter().collect();
    let (short, mut long): (Vec<_>, Vec<_>) = node
        .children()
        .sections
        .iter()
        .take(MAX_VALUES)
        .map(|section| section.range.clone())
        .partition(|range| range.len() <= SHORT_VALUE_BYTES);
    wanted.extend(short);
    wanted.extend(long.iter().cloned().filter_map(first_line));
    long.retain(|range| range.len() <= limit && !text[range.clone()].lines().any(is_long_link));
    long.sort_by_key(Range::len);
    wanted.extend(long);
    for range in wanted {
        excerpt.add(&range, limit);
    }
    !excerpt.is_empty()
}
