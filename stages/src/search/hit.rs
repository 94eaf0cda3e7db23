//! What is shown of one hit: enough to answer, and no more.

use std::fmt::Write;
use std::ops::Range;

use foldout_detectors::{Kind, Role, Step, clip, one_line, size};

use super::corpus::{Corpus, Shape};
use super::matcher::Matcher;
use super::record;
use crate::excerpt::{around, line_around};
use crate::tree::{Document, Node};

/// The most that is shown of one long line.
const LINE_BYTES: usize = 360;
/// What a line's number and line end take.
const ROW_OVERHEAD: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Found {
    pub unit: usize,
    /// Where in the corpus a pattern matched. A ranked hit is its whole unit.
    pub offset: Option<usize>,
}

pub(super) struct Hit<'d> {
    pub node: Node<'d>,
    /// `[id]`, then where it is.
    pub head: String,
    pub rows: Vec<Row>,
}

pub(super) struct Row {
    pub line: Option<usize>,
    pub text: String,
}

impl Row {
    /// Verbatim, but for characters that some readers take for a line end.
    fn numbered(line: usize, text: &str) -> Self {
        let breaks = ['\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
        Self { line: Some(line), text: text.replace('\r', "\\r").replace(breaks, " ") }
    }
}

pub(super) struct Context<'a, 'd> {
    pub document: &'d Document,
    pub corpus: &'a Corpus,
    pub matcher: &'a Matcher<'a>,
}

impl<'d> Context<'_, 'd> {
    /// With `is_roomy`, the text around the matches is worth showing too.
    pub fn hit(&self, found: Found, room: usize, is_roomy: bool) -> Hit<'d> {
        let (unit, smallest) =
            (&self.corpus.units[found.unit], self.corpus.node_of(self.document, found.unit));
        // A class line or a tree's node stands for all that it opens.
        let opens_parent = smallest.label().role == Role::Lead
            && (smallest.kind() == Kind::Tree || (smallest.kind() == Kind::Code && self.is_titled(found)));
        let opened =
            smallest.parent().filter(|parent| opens_parent && parent.depth() > 0 && !parent.is_string());
        let node = opened.unwrap_or(&smallest).clone();
        let id = match node.cite() {
            top if top.is_empty() => {
                format!("L{}", self.corpus.source_of(found.unit).line_at(unit.range.start))
            }
            id => id,
        };
        let kind = node.section().format.kind;
        let is_record = matches!(kind, Kind::Yaml | Kind::Toml | Kind::Xml) && unit.shape == Shape::Text;
        let trail = match kind {
            Kind::Csv => String::new(),
            _ if is_record && node.label().step == Some(Step::Item) => {
                format!("{} {}", node.trail(), one_line(&node.label().title))
            }
            _ => node.trail(),
        };
        let mut head = format!("[{id}] {}", clip(&trail, room / 3)).trim_end().to_owned();
        let room = room.saturating_sub(head.len() + 6);
        let mut rows = match (unit.shape, found.offset) {
            (Shape::Record | Shape::Member, _) => record::describe(&node, self.matcher, room, &mut head),
            (Shape::Gap, _) if unit.range.end == node.section().range.start => {
                _ = write!(
                    head,
                    " ({}) — {}",
                    size(node.bytes()),
                    clip(&one_line(&node.label().summary), room.min(160))
                );
                Vec::new()
            }
            _ if is_record && unit.range.len() * 5 / 4 <= room => self.rows(found, room, true),
            (_, Some(offset)) if !is_roomy => vec![self.row(found.unit, offset..offset, room)],
            _ => self.rows(found, room, is_roomy),
        };
        if is_roomy && (opened.is_some() || unit.shape == Shape::Line) {
            carry_on(&mut rows, &node, if opened.is_some() { room * 2 / 3 } else { room / 2 });
        }
        let last_line = node.source().lines_of(&node.section().range).1;
        let goes_on = is_roomy && rows.last().and_then(|row| row.line).is_some_and(|line| line < last_line);
        rows.extend((goes_on && !node.is_string()).then(|| Row { line: None, text: "…".into() }));
        Hit { node, head, rows }
    }

    /// Whether words of the query are in the hit's own name.
    fn is_titled(&self, found: Found) -> bool {
        found.offset.is_none() && self.matcher.terms_in(self.corpus.title_of(found.unit)) != 0
    }

    /// The line on which `place` of the corpus starts: verbatim, or cut around the match if it is long.
    fn row(&self, unit: usize, place: Range<usize>, room: usize) -> Row {
        let (corpus, source) = (self.corpus, self.corpus.source_of(unit));
        let (whole, width) = (corpus.range_of(unit), room.saturating_sub(ROW_OVERHEAD).max(20));
        let before = &corpus.text.as_bytes()[whole.start..place.start.max(whole.start)];
        let line =
            source.line_at(corpus.units[unit].range.start) + memchr::memchr_iter(b'\n', before).count();
        let verbatim = source.line(line);
        let text = if verbatim.len() <= width {
            verbatim.to_owned()
        } else {
            // A margin on both sides lets the excerpt see that the line goes on.
            let near = corpus.text.floor_char_boundary(whole.start.saturating_sub(width))
                ..corpus.text.ceil_char_boundary(whole.end + width);
            let (text, start) = (&corpus.text[near.clone()], place.start - near.start);
            let length = if place.is_empty() {
                self.matcher.best_place(&text[start..], 0).map_or(0, |first| first.len())
            } else {
                place.len()
            };
            around(text, &(start..start + length), width)
        };
        Row::numbered(line, &text)
    }

    /// The lines of a unit that match best, then, if there is room to spare, those around them.
    fn rows(&self, found: Found, room: usize, is_roomy: bool) -> Vec<Row> {
        let (whole, text) = (self.corpus.range_of(found.unit), self.corpus.text_of(found.unit));
        let lines: Vec<Range<usize>> = std::iter::successors(Some(line_around(text, 0)), |line| {
            let next = line.end + text[line.end..].find('\n')? + 1;
            (next < text.trim_end().len()).then(|| line_around(text, next))
        })
        .collect();
        let terms: Vec<u32> = lines.iter().map(|line| self.matcher.terms_in(&text[line.clone()])).collect();
        let matched_at = found
            .offset
            .map(|offset| lines.partition_point(|line| whole.start + line.start <= offset).saturating_sub(1));
        let mut wanted = matched_at.map_or_else(|| self.telling_lines(&terms), |line| vec![line]);
        let is_titled = self.is_titled(found);
        let best = wanted.first().copied().unwrap_or(0);
        let neighbours: Vec<usize> =
            match (is_roomy, is_titled || text.len() + ROW_OVERHEAD * lines.len() <= room) {
                (true, true) => (best..lines.len()).chain((0..best).rev()).collect(),
                (true, false) => {
                    [best + 1, best.wrapping_sub(1), best + 2, best.wrapping_sub(2), best + 3].into()
                }
                (false, true) => (best + 1..lines.len())
                    .filter(|&line| !text[lines[line].clone()].trim().is_empty())
                    .take(1)
                    .collect(),
                (false, false) => Vec::new(),
            };
        wanted.extend(neighbours.into_iter().filter(|&line| line < lines.len()));

        let (mut rows, mut spare): (Vec<(usize, Row)>, usize) = (Vec::new(), room);
        for index in wanted {
            let line = &lines[index];
            if rows.iter().any(|(shown, _)| *shown == index) {
                continue;
            }
            if !rows.is_empty() && spare < line.len().min(120) + ROW_OVERHEAD + 4 {
                break;
            }
            let width = spare.min(if is_roomy && rows.is_empty() { 2 * LINE_BYTES } else { LINE_BYTES });
            let place = self.matcher.best_place(&text[line.clone()], width / 2).unwrap_or(0..0);
            let start = whole.start + line.start;
            let row = self.row(found.unit, start + place.start..start + place.end, width);
            spare = spare.saturating_sub(row.text.len() + ROW_OVERHEAD + 4);
            rows.push((index, row));
        }
        rows.sort_by_key(|(index, _)| *index);
        let is_blank = |(_, row): &(usize, Row)| row.text.trim().is_empty();
        let end = rows.iter().rposition(|row| !is_blank(row)).map_or(0, |last| last + 1);
        rows.into_iter().take(end).skip_while(is_blank).map(|(_, row)| row).collect()
    }

    /// The best line, then each that adds a term, then two more as good as the best.
    fn telling_lines(&self, terms: &[u32]) -> Vec<usize> {
        let (mut chosen, mut covered) = (Vec::new(), 0);
        let gain = |line: usize, covered: u32| self.matcher.weigh(terms[line] & !covered);
        while let Some(best) = (0..terms.len())
            .rev()
            .filter(|&line| terms[line] & !covered != 0)
            .max_by(|&a, &b| gain(a, covered).total_cmp(&gain(b, covered)))
        {
            chosen.push(best);
            covered |= terms[best];
        }
        let Some(&best) = chosen.first() else { return vec![0] };
        chosen.extend((best + 1..terms.len()).filter(|&line| terms[line] == terms[best]).take(2));
        chosen
    }
}

/// Adds the lines of `node` that follow the last of `rows`, while they all fit `room`.
fn carry_on(rows: &mut Vec<Row>, node: &Node<'_>, room: usize) {
    let Some(last) = rows.last().and_then(|row| row.line).filter(|_| !node.is_string()) else { return };
    let (source, mut bytes) =
        (node.source(), rows.iter().map(|row| row.text.len() + ROW_OVERHEAD).sum::<usize>());
    for line in last + 1..=source.lines_of(&node.section().range).1 {
        bytes += source.line(line).len() + ROW_OVERHEAD;
        if bytes > room {
            break;
        }
        rows.push(Row::numbered(line, source.line(line)));
    }
}

impl Hit<'_> {
    /// Its text after `previous`, whose head it shares if they are in one section.
    pub fn text_after(&self, previous: Option<&Self>) -> String {
        let is_bare = self.head.ends_with(']') && !self.head.contains(' ');
        let continued = previous.filter(|previous| previous.head == self.head && !is_bare);
        let mut text = if continued.is_some() { String::new() } else { format!("\n{}", self.head) };
        let mut last_line = continued.and_then(|previous| previous.rows.last()?.line);
        for row in &self.rows {
            if last_line.zip(row.line).is_some_and(|(last, line)| line != last + 1) {
                text.push_str("\n…");
            }
            text.push(if is_bare && self.rows.len() == 1 { ' ' } else { '\n' });
            match row.line {
                Some(line) => _ = write!(text, "L{line}: {}", row.text),
                None => text.push_str(&row.text),
            }
            last_line = row.line;
        }
        text
    }
}
