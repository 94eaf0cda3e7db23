//! A hit in code: the definition that is named, or the statements that match.

use std::ops::Range;

use foldout_base::lines::lines;
use foldout_detectors::internal::likely_definitions;

use super::excerpt::Excerpt;
use super::extent::Extents;
use super::spot::Spot;
use crate::views::search::uses::is_comment;

/// A statement this short is shown whole even in a list of hits.
const SHORT_STATEMENT_BYTES: usize = 420;
/// How many more lines are looked at after a statement, if there is room.
const NEIGHBOURS: usize = 3;
/// In a long definition, its comment gets one part in this many of the room.
const COMMENT_SHARE: usize = 3;
/// How far above a hit in unparsed code its function and class are looked for.
const OWNER_REACH_BYTES: usize = 32 << 10;

/// `definition` is the one that holds the hit, and `members` are the ranges and names of those in it.
pub(super) fn choose(
    excerpt: &mut Excerpt<'_>,
    spot: &Spot<'_>,
    definition: &Range<usize>,
    members: &[(Range<usize>, String)],
) {
    let room = spot.room;
    let extents = excerpt.extents.clone();
    let whole_limit = match room.is_brief() {
        false if spot.is_named => room.most,
        false if spot.is_ranked => room.at_least(room.wish + room.wish / 2),
        _ => room.wish,
    };
    if excerpt.add(definition, whole_limit) {
        return;
    }
    let inside = extents.within(definition);
    let signature = signature(extents.text, &spot.unit, spot.title);
    if let Some(signature) = signature.as_ref().filter(|_| spot.is_named) {
        return add_definition(excerpt, &inside, signature, spot, members);
    }
    let statement = inside.statement(&spot.focus);
    let limit = room.at_least(SHORT_STATEMENT_BYTES);
    if !excerpt.add(&statement, limit) {
        excerpt.is_cut = true;
        excerpt.add_around(&extents.lines(&spot.focus), &spot.focus, limit);
    }
    if let Some(signature) = signature.filter(|_| spot.is_ranked) {
        excerpt.add(&signature, room.most);
    }
    for other in &spot.others {
        excerpt.add(&inside.statement(other), if room.is_brief() { room.most } else { room.wish });
    }
    let Some(comment) = inside.comment(&spot.focus) else {
        excerpt.add(&inside.block(&statement), room.context());
        return add_next_statements(excerpt, &inside, &statement, room.context() / 2);
    };
    excerpt.add(&comment, room.wish);
    // What a comment is about follows it.
    let described = inside.lines_after(&comment).find(|line| !line.is_blank() && !is_comment(line.text));
    if let Some(line) = described.filter(|_| is_comment(&extents.text[comment.clone()])) {
        excerpt.add(&inside.statement(&(line.start..line.end)), room.wish);
    }
}

/// For code that is not parsed: the lines that open the definitions which the hit is indented under.
pub(super) fn add_owners(excerpt: &mut Excerpt<'_>, text: &str, code: &Range<usize>, spot: &Spot<'_>) {
    let reach = text.floor_char_boundary(spot.focus.start.saturating_sub(OWNER_REACH_BYTES))..code.end;
    let openers = Extents { text, bounds: code.clone() }.within(&reach).openers(&spot.focus);
    let owners = openers.filter(|line| likely_definitions(text, line.clone()).next().is_some());
    excerpt.add_while(owners, spot.room.most);
}

/// The statement before `statement`, and a few after it.
fn add_next_statements(
    excerpt: &mut Excerpt<'_>,
    inside: &Extents<'_>,
    statement: &Range<usize>,
    limit: usize,
) {
    let before = inside.lines_before(statement).take(1);
    let lines = before.chain(inside.lines_after(statement).take(NEIGHBOURS)).filter(|line| !line.is_blank());
    excerpt.add_while(lines.map(|line| inside.statement(&(line.start..line.end))), limit);
}

/// The signature and the start of the comment above it. Then the signatures of its members or, if it has
/// none, as much of its body as fits.
fn add_definition(
    excerpt: &mut Excerpt<'_>,
    inside: &Extents<'_>,
    own: &Range<usize>,
    spot: &Spot<'_>,
    members: &[(Range<usize>, String)],
) {
    let room = spot.room;
    let statement = inside.statement(own);
    if !excerpt.add(&statement, room.most) {
        excerpt.add_around(own, &spot.focus, room.most);
    }
    let above = lines(inside.text, inside.bounds.start..statement.start.max(inside.bounds.start));
    let comment =
        above.filter(|line| line.text.contains(char::is_alphanumeric)).map(|line| line.start..line.end);
    let paragraphs = comment.map(|line| inside.comment(&line).unwrap_or(line));
    excerpt.add_while(paragraphs.clone(), room.wish / COMMENT_SHARE);
    let signatures = members.iter().filter_map(|(range, name)| signature(inside.text, range, name));
    excerpt.add_while(signatures, if room.is_brief() { room.wish } else { room.most });
    let end = members.first().map_or(inside.bounds.end, |(first, _)| first.start);
    let body =
        inside.lines_after(&statement).take_while(|line| line.start < end).filter(|line| !line.is_blank());
    excerpt.add_while(body.map(|line| inside.statement(&(line.start..line.end))), room.wish);
    excerpt.add_while(paragraphs, room.wish);
}

/// The line of `definition` on which it gets its `name`.
fn signature(text: &str, definition: &Range<usize>, name: &str) -> Option<Range<usize>> {
    let mut own = lines(text, definition.clone()).take_while(|_| !name.is_empty());
    let line = own.find(|line| {
        line.text.contains(name) && !is_comment(line.text) && !line.trimmed().starts_with('@')
    })?;
    Some(line.start..line.end)
}
