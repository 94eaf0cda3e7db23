//! What is shown of one hit: the whole unit that matches, and whose it is.

mod code;
mod entry;
mod excerpt;
mod extent;
mod facts;
mod json;
mod markup;
mod nested;
mod patch;
mod prose;
mod quote;
mod record;
mod room;
mod row;
mod seen;
mod spot;
mod trail;

use std::ops::Range;
use std::sync::Arc;

use excerpt::Excerpt;
use foldout_detectors::internal::{SearchUnit, Traits};
use foldout_detectors::{Role, size};
use patch::FileLines;
pub(crate) use room::Room;
pub(crate) use row::Row;
pub(crate) use seen::Seen;
use spot::Spot;

use super::corpus::{Corpus, Found, Subject, UnitKind};
use super::locator::Locator;
use super::matcher::Matcher;
use super::sections::MAX_UNIT_BYTES;
use crate::tree::{Id, Node, Place, Source, Tree};

/// About what the marks around a hit's id, trail and detail take.
const HEAD_OVERHEAD: usize = 8;
/// A trail takes at most one part in this many of a hit's room, or else half of it up to so many bytes.
const TRAIL_SHARE: usize = 3;
const TRAIL_BYTES: usize = 200;
/// With less room than this, the fields of a record that is not small are cut.
const MIN_RECORD_BYTES: usize = 400;
const MAX_MEMBERS: usize = 100;
/// How much code one page may parse, since parsing takes far longer than the search.
const PARSED_BYTES_PER_PAGE: usize = 64 << 10;

#[derive(Clone)]
pub(crate) struct Hit {
    /// The `section` that reads it.
    pub id: String,
    /// The id of the section that holds it, which for the top is empty.
    pub section: String,
    /// Where it is, in names.
    pub trail: String,
    /// What follows on the same line: a small record whole, or a summary. Its text may be empty.
    pub detail: Row,
    pub rows: Vec<Row>,
    /// What the query names goes on after the last row.
    pub is_continued: bool,
    /// There was no room for all of the sentence or line that matches.
    pub is_cut: bool,
    /// The reply shows its match already.
    pub is_repeat: bool,
}

impl Hit {
    fn new(id: String, section: String, trail: String) -> Self {
        let detail = Row::unnumbered(String::new(), Vec::new());
        Self {
            id,
            section,
            trail,
            detail,
            rows: Vec::new(),
            is_continued: false,
            is_cut: false,
            is_repeat: false,
        }
    }

    fn in_section(node: &Node<'_>, line: usize, has_own_name: bool, room: Room) -> Self {
        let section = node.cite();
        let id = if node.depth() == 0 { format!("L{line}") } else { section.clone() };
        Self::new(
            id,
            section,
            trail::of(node, has_own_name, (room.most / TRAIL_SHARE).max(TRAIL_BYTES.min(room.most / 2))),
        )
    }

    /// What it stands for, so that no other hit need show it.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.rows.iter().chain([&self.detail]).flat_map(|row| &row.shows)
    }

    /// What it quotes, which in HTML leaves out the markup.
    pub fn quotes(&self) -> Vec<Place> {
        if self.detail.text == markup::AS_TEXT {
            return self.rows.iter().flat_map(markup::text_places).collect();
        }
        self.places().cloned().collect()
    }

    fn head_bytes(&self) -> usize {
        self.id.len() + self.trail.len() + HEAD_OVERHEAD
    }
}

/// Makes the hits of one page.
pub(crate) struct Hits<'a, 'd> {
    corpus: &'a Corpus,
    matcher: &'a Matcher,
    locator: Locator<'a, 'd>,
    file_lines: FileLines,
    /// The pieces of code that were parsed for this page, and their sizes.
    parsed: Vec<(Id, usize)>,
}

impl<'a, 'd> Hits<'a, 'd> {
    pub(super) fn new(tree: Tree<'d>, corpus: &'a Corpus, matcher: &'a Matcher) -> Self {
        let locator = Locator::new(tree, corpus);
        Self { corpus, matcher, locator, file_lines: FileLines::default(), parsed: Vec::new() }
    }

    /// The hit, without what is `seen` already.
    pub fn get(&mut self, found: Found, room: Room, seen: &Seen) -> Hit {
        let mut node = self.locator.node_of(found.unit);
        node.job().check();
        let unit = &self.corpus.units[found.unit];
        let is_key = unit.kind == UnitKind::Gap && unit.range.end == node.section().range.start;
        if let Subject::Section { depth } = found.subject {
            let named = node.lineage().find(|holder| holder.depth() == depth).cloned();
            node = named.unwrap_or(node);
        }
        let is_json = node.outer_traits().search_unit == SearchUnit::Records;
        if unit.kind.is_json() || (is_json && (is_key || found.subject != Subject::Match) && node.depth() > 0)
        {
            return self.in_json(found, &node, room, seen);
        }
        let anchor = self.corpus.anchor_of(found.unit);
        let spot = self.spot(found, room);
        let is_repeat = !spot.is_ranked && seen.has(&Place::new(&anchor.source, spot.focus.clone()));
        let mut hit = if !anchor.is_unparsed {
            self.in_text(found, &node, spot, seen)
        } else if self.may_parse(&node) {
            let definition = node.locate(&anchor.source, &spot.focus);
            self.in_text(found, &definition, spot, seen)
        } else {
            self.in_unparsed_code(found, &node, spot, seen)
        };
        hit.is_repeat |= is_repeat;
        hit
    }

    fn in_json(&self, found: Found, node: &Node<'d>, room: Room, seen: &Seen) -> Hit {
        let line = node.source().line_at(node.section().range.start);
        let mut hit = Hit::in_section(node, line, false, room);
        if let Some(whole) = record::small(node, room.less(hit.head_bytes())) {
            hit.detail = whole;
            hit.is_repeat = seen.has(&node.place());
            return hit;
        }
        let mut hit = Hit { is_cut: room.most < MIN_RECORD_BYTES, ..Hit::in_section(node, line, true, room) };
        if node.bytes() > MAX_UNIT_BYTES && found.subject != Subject::Match {
            hit.detail.text = format!("({})", size(node.bytes()));
        }
        let room = room.less(hit.head_bytes() + hit.detail.text.len());
        hit.rows = record::rows(node, found, self.matcher, room);
        hit.rows.retain(|row| row.shows.is_empty() || !row.shows.iter().all(|place| seen.has(place)));
        hit.is_repeat = seen.has(&node.place());
        hit
    }

    fn in_text(&mut self, found: Found, node: &Node<'d>, mut spot: Spot<'_>, seen: &Seen) -> Hit {
        let anchor = self.corpus.anchor_of(found.unit);
        let source = &anchor.source;
        let is_inside = Arc::ptr_eq(node.content().0, source);
        let traits = if is_inside { node.traits() } else { node.outer_traits() };
        let holder = holder(node, traits, &spot, source);
        let range = if Arc::ptr_eq(holder.source(), source) {
            &holder.section().range
        } else {
            &holder.content().1.range
        };
        let line = source.line_at(spot.focus.start);
        let mut hit = Hit::in_section(&holder, line, true, spot.room);
        let room = spot.room;
        spot.room = room.less(hit.head_bytes());

        let blocks = traits.readable_blocks.map(|blocks| blocks(source.slice(&spot.unit)));
        if let Some(rows) = blocks.and_then(|blocks| markup::rows(source, &blocks, &spot, self.matcher, seen))
        {
            hit.detail.text = markup::AS_TEXT.into();
            return Hit { is_repeat: rows.is_empty(), rows, ..hit };
        }
        let mut excerpt = Excerpt::new(source, anchor.scope.clone(), &spot);
        let nests = Arc::ptr_eq(holder.source(), source) && holder.depth() > 0;
        if nests && (traits.items_span_lines || traits.is_hierarchy) {
            let choose = if traits.is_hierarchy { nested::choose_branch } else { nested::choose_entry };
            let shown = choose(&mut excerpt, &spot, &holder);
            hit = Hit::in_section(&shown, line, excerpt.ends_before(&shown.section().range), room);
        } else if traits.is_prose {
            prose::choose(&mut excerpt, &spot, range);
        } else if traits.has_symbols {
            let members = if spot.is_named { members(&holder, source) } else { Vec::new() };
            code::choose(&mut excerpt, &spot, range, &members);
        } else if traits.is_patch {
            entry::choose_change(&mut excerpt, &spot, range);
            // Its other matches may be in other hunks.
            let common = holder.lineage().find(|above| excerpt.is_within(&above.content().1.range));
            hit = Hit::in_section(common.unwrap_or(&holder), line, true, room);
        } else if let Some(table) = embedded_table(&holder).filter(|_| nests) {
            entry::choose(&mut excerpt, &spot, range, false);
            excerpt.add(&table.children().sections[0].range, spot.room.most);
            hit = Hit::in_section(table, line, true, room);
        } else {
            let entry = if nests { range } else { &spot.unit };
            entry::choose(&mut excerpt, &spot, entry, traits.byline.is_some());
        }
        hit.is_continued = spot.is_named && excerpt.ends_before(range);
        if hit.is_continued && !traits.is_data {
            let (first, last) = source.lines_of(range);
            hit.detail.text = if first < last { format!("(L{first}-{last})") } else { String::new() };
        }
        let mut hit = finished(hit, excerpt, &spot, source, seen);
        if traits.is_patch {
            self.file_lines.annotate(&holder, &mut hit.rows, spot.focus.start);
        }
        hit
    }

    /// Without a parse there is no section to name, so the hit goes by its lines where it has any.
    fn in_unparsed_code(&self, found: Found, code: &Node<'d>, mut spot: Spot<'_>, seen: &Seen) -> Hit {
        let anchor = self.corpus.anchor_of(found.unit);
        let source = &anchor.source;
        let (first, last) = source.lines_of(&spot.unit);
        let is_minified = source.line_start(last + 1) - source.line_start(first) > 2 * MAX_UNIT_BYTES;
        let code_id = code.cite();
        let id = match &source.string {
            _ if is_minified => code_id,
            Some(string) if !string.steps().is_empty() => format!("{string}:L{first}-{last}"),
            Some(_) => code_id,
            None => format!("L{first}-{last}"),
        };
        // The titles of windows are only their first and last lines, but the sections above may be files.
        let named = code.lineage().find(|node| !node.outer_traits().has_symbols);
        let trail = named.map(|node| trail::of(node, true, spot.room.most / TRAIL_SHARE));
        let mut hit = Hit::new(id.clone(), id, trail.unwrap_or_default());
        spot.room = spot.room.less(hit.head_bytes());
        let mut excerpt = Excerpt::new(source, anchor.scope.clone(), &spot);
        code::choose(&mut excerpt, &spot, &spot.unit, &[]);
        hit.is_continued = spot.is_named && excerpt.ends_before(&spot.unit);
        code::add_owners(&mut excerpt, &source.text, &anchor.scope, &spot);
        finished(hit, excerpt, &spot, source, seen)
    }

    /// Whether this page can still afford to parse `code`. It does not depend on what earlier reads parsed.
    fn may_parse(&mut self, code: &Node<'d>) -> bool {
        if self.parsed.iter().any(|(id, _)| id == code.id()) {
            return true;
        }
        let spent: usize = self.parsed.iter().map(|(_, bytes)| bytes).sum();
        let is_affordable = spent + code.bytes() <= PARSED_BYTES_PER_PAGE;
        if is_affordable {
            self.parsed.push((code.id().clone(), code.bytes()));
        }
        is_affordable
    }

    fn spot(&self, found: Found, room: Room) -> Spot<'a> {
        let corpus = self.corpus;
        let origin = corpus.range_of(found.unit).start;
        let places = match found.offset {
            Some(offset) => vec![self.matcher.match_at(&corpus.text, offset)],
            None => {
                let places = self.matcher.telling_places(corpus.text_of(found.unit));
                places.into_iter().map(|place| origin + place.start..origin + place.end).collect()
            }
        };
        let in_source = |offset| corpus.offset_in_source(found.unit, offset);
        let mut places = places.into_iter().map(|place| in_source(place.start)..in_source(place.end));
        let unit = corpus.units[found.unit].range.clone();
        let opening = unit.start..corpus.anchor_of(found.unit).source.text.ceil_char_boundary(unit.start + 1);
        Spot {
            focus: places.next().unwrap_or(opening),
            others: places.collect(),
            unit,
            title: corpus.title_of(found.unit),
            is_named: found.subject != Subject::Match,
            is_ranked: found.offset.is_none(),
            room,
        }
    }
}

/// The section that a hit is shown under. `node` is the smallest that holds its unit, or is named.
fn holder<'d>(node: &Node<'d>, traits: &Traits, spot: &Spot<'_>, source: &Arc<Source>) -> Node<'d> {
    if traits.is_prose {
        let is_whole_wanted = spot.is_named || prose::is_in_heading(&source.text, spot);
        // All the passages under one heading go together.
        let short = node.lineage().take_while(|above| above.depth() > 0 && !above.is_string());
        let mut short = short.take_while(|above| is_whole_wanted || above.bytes() <= MAX_UNIT_BYTES);
        let heading = short.find(|above| above.label().role == Role::Named);
        let is_whole =
            |heading: &&Node<'d>| is_whole_wanted || !has_sub_headings(heading) || heading.id() == node.id();
        return heading.filter(is_whole).unwrap_or(node).clone();
    }
    if (traits.items_span_lines && !spot.is_named) || traits.is_patch {
        // A key leads its first child, but is its parent's.
        let smallest = node.locate(source, &spot.focus);
        let is_led = |section: &&Node<'d>| {
            Arc::ptr_eq(section.source(), source) && spot.focus.start < section.section().range.start
        };
        let own = smallest.lineage().find(|section| section.depth() <= 1 || !is_led(section));
        return own.unwrap_or(&smallest).clone();
    }
    let opens = node.label().role == Role::Lead && traits.has_symbols && spot.is_named;
    node.parent().filter(|parent| opens && parent.depth() > 0 && !parent.is_string()).unwrap_or(node).clone()
}

/// The table that `row` is in, unless that is most of the result.
pub(super) fn embedded_table<'n, 'd>(row: &'n Node<'d>) -> Option<&'n Node<'d>> {
    let is_embedded =
        |table: &&Node<'d>| table.traits().rows_need_header && table.bytes() * 2 <= table.document().bytes();
    row.parent().filter(is_embedded)
}

/// The ranges and names of the definitions in a class or the like.
fn members(node: &Node<'_>, source: &Arc<Source>) -> Vec<(Range<usize>, String)> {
    let children = node.all_children().take(MAX_MEMBERS).map(|index| node.child(index));
    let named =
        children.filter(|child| child.label().role == Role::Named && Arc::ptr_eq(child.source(), source));
    named.map(|child| (child.section().range.clone(), child.name().to_owned())).collect()
}

fn has_sub_headings(node: &Node<'_>) -> bool {
    node.all_children().next_back().is_some_and(|last| node.child(last).label().role == Role::Named)
}

fn finished(mut hit: Hit, excerpt: Excerpt<'_>, spot: &Spot<'_>, source: &Arc<Source>, seen: &Seen) -> Hit {
    let is_blank = source.slice(&excerpt.extents.lines(&spot.focus)).trim().is_empty();
    hit.is_cut = excerpt.is_cut;
    hit.rows = excerpt.rows(seen);
    // A pattern can match a blank line, which is otherwise not shown.
    let start = spot.focus.start;
    if is_blank && !spot.is_ranked {
        hit.rows = vec![Row::numbered("", Place::new(source, start..start))];
    }
    hit.is_repeat = hit.rows.is_empty();
    hit
}
