//! What is shown of one hit: enough to answer, and no more.

use foldout_detectors::{Role, Step, clip, one_line, size};

use super::corpus::{Corpus, Found, UnitKind};
use super::cutter::MAX_UNIT_BYTES;
use super::lines::{Lines, continue_rows};
use super::matcher::Matcher;
use super::record;
use super::row::Row;
use crate::tree::{Id, Node, Place, Tree};

/// About what the marks around a hit's id, trail and detail take.
const HEAD_OVERHEAD: usize = 8;
/// A trail takes at most one part in this many of a hit's room.
const TRAIL_SHARE: usize = 3;
const LARGE_VALUE_SUMMARY_BYTES: usize = 160;
/// One page parses the code of its first hit, and then at most one part in this many of the corpus.
const PARSED_SHARE: usize = 20;

pub(crate) struct Hit {
    /// The `section` that reads it.
    pub id: String,
    /// The id of the section that holds it, which for the top is empty.
    pub section: String,
    /// Where it is, in names.
    pub trail: String,
    /// What follows on the same line: a small record whole, or a title. Its text may be empty.
    pub detail: Row,
    pub rows: Vec<Row>,
    /// Its section goes on after the last row.
    pub is_continued: bool,
}

impl Hit {
    fn new(id: String, section: String, trail: &str, room: usize) -> Self {
        let trail = clip(trail, room / TRAIL_SHARE).trim_end().to_owned();
        let detail = Row::unnumbered(String::new(), Vec::new());
        Self { id, section, trail, detail, rows: Vec::new(), is_continued: false }
    }

    /// What is left of `room` after its id and trail.
    fn room_for_text(&self, room: usize) -> usize {
        let space = usize::from(!self.trail.is_empty());
        room.saturating_sub(self.id.len() + space + self.trail.len() + HEAD_OVERHEAD)
    }

    fn ends_before(&self, section: &Place) -> bool {
        let (_, last) = section.source.lines_of(&section.range);
        self.rows.last().and_then(|row| row.line).is_some_and(|line| line < last)
    }
}

/// Makes the hits of one page.
pub(crate) struct Hits<'a, 'd> {
    tree: Tree<'d>,
    corpus: &'a Corpus,
    matcher: &'a Matcher,
    /// The pieces of code that were parsed for this page, and their sizes.
    parsed: Vec<(Id, usize)>,
}

impl<'a, 'd> Hits<'a, 'd> {
    pub(super) fn new(tree: Tree<'d>, corpus: &'a Corpus, matcher: &'a Matcher) -> Self {
        Self { tree, corpus, matcher, parsed: Vec::new() }
    }

    /// The hit in about `room` bytes. With `is_roomy`, the text around the matches is worth showing too.
    pub fn get(&mut self, found: Found, room: usize, is_roomy: bool) -> Hit {
        let lines = Lines { corpus: self.corpus, matcher: self.matcher, found };
        let mut smallest = self.corpus.node_of(self.tree, found.unit);
        if self.corpus.anchor_of(found.unit).is_unparsed {
            if !self.may_parse(&smallest) {
                return self.in_unparsed_code(&lines, &smallest, room, is_roomy);
            }
            let start = self.match_start(found);
            smallest = smallest.locate(&start.source, &start.range);
        }
        self.in_section(&lines, &smallest, room, is_roomy)
    }

    fn in_section(&self, lines: &Lines<'_>, smallest: &Node<'d>, room: usize, is_roomy: bool) -> Hit {
        let unit = &self.corpus.units[lines.found.unit];
        let opened = opened_section(smallest, lines);
        let node = opened.unwrap_or(smallest);
        let is_long_item = node.outer_traits().items_span_lines && unit.kind == UnitKind::Text;
        let section = node.cite();
        let id = match node.depth() {
            0 => format!("L{}", self.corpus.anchor_of(lines.found.unit).source.line_at(unit.range.start)),
            _ => section.clone(),
        };
        let mut hit = Hit::new(id, section, &trail(node, is_long_item), room);
        let room = hit.room_for_text(room);

        let is_key = unit.kind == UnitKind::Gap && unit.range.end == node.section().range.start;
        if unit.kind.is_json() {
            (hit.detail, hit.rows) = record::describe(node, self.matcher, room);
        } else if is_key {
            let summary = one_line(&node.label().summary);
            let summary = clip(&summary, room.min(LARGE_VALUE_SUMMARY_BYTES));
            hit.detail.text = format!("({}) — {summary}", size(node.bytes()));
        } else {
            // Line numbers add about a quarter.
            let fits_whole = is_long_item && unit.range.len() * 5 / 4 <= room;
            hit.rows = text_rows(lines, room, is_roomy || fits_whole);
        }
        // The lines of a string are numbered apart from those of the section that it is.
        if is_roomy && !node.is_string() {
            if opened.is_some() {
                continue_rows(&mut hit.rows, &node.place(), room * 2 / 3);
            } else if unit.kind == UnitKind::Line {
                continue_rows(&mut hit.rows, &node.place(), room / 2);
            }
            hit.is_continued = hit.ends_before(&node.place());
        }
        hit
    }

    /// Without a parse there is no section to name, so the hit goes by its lines where it has any.
    fn in_unparsed_code(&self, lines: &Lines<'_>, code: &Node<'d>, room: usize, is_roomy: bool) -> Hit {
        let place = self.corpus.place_of(lines.found.unit);
        let source = &place.source;
        let (first, last) = source.lines_of(&place.range);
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
        let mut hit = Hit::new(id.clone(), id, &named.map(Node::trail).unwrap_or_default(), room);
        hit.rows = text_rows(lines, hit.room_for_text(room), is_roomy);
        hit.is_continued = is_roomy && hit.ends_before(&place);
        hit
    }

    /// Whether this page can still afford to parse `code`. It does not depend on what earlier reads parsed.
    fn may_parse(&mut self, code: &Node<'d>) -> bool {
        if self.parsed.iter().any(|(id, _)| id == code.id()) {
            return true;
        }
        let spent: usize = self.parsed.iter().map(|(_, bytes)| bytes).sum();
        let is_affordable = spent == 0 || spent + code.bytes() <= self.corpus.text.len() / PARSED_SHARE;
        if is_affordable {
            self.parsed.push((code.id().clone(), code.bytes()));
        }
        is_affordable
    }

    /// The first character of the best match.
    fn match_start(&self, found: Found) -> Place {
        let start = found.offset.unwrap_or_else(|| {
            let best = self.matcher.best_place(self.corpus.text_of(found.unit), 0);
            self.corpus.range_of(found.unit).start + best.map_or(0, |place| place.start)
        });
        self.corpus.place_in_source(found.unit, &(start..self.corpus.text.ceil_char_boundary(start + 1)))
    }
}

/// The section that `node` opens and stands for, if it is a class line or a node of a tree.
fn opened_section<'a, 'd>(node: &'a Node<'d>, lines: &Lines<'_>) -> Option<&'a Node<'d>> {
    let traits = node.traits();
    let opens =
        node.label().role == Role::Lead && (traits.is_hierarchy || (traits.has_symbols && lines.is_named()));
    node.parent().filter(|parent| opens && parent.depth() > 0 && !parent.is_string())
}

fn trail(node: &Node<'_>, is_long_item: bool) -> String {
    if node.outer_traits().rows_need_header {
        String::new()
    } else if is_long_item && node.label().step == Some(Step::Item) {
        format!("{} {}", node.trail(), one_line(&node.label().title))
    } else {
        node.trail()
    }
}

/// Among many hits, a pattern shows only the line that it matches.
fn text_rows(lines: &Lines<'_>, room: usize, is_roomy: bool) -> Vec<Row> {
    match lines.found.offset {
        Some(offset) if !is_roomy => vec![lines.row(offset..offset, room)],
        _ => lines.rows(room, is_roomy),
    }
}
