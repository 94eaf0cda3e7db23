//! A hit in text: the lines that match best, then those around them.

use std::ops::Range;

use super::corpus::{Corpus, Found};
use super::matcher::Matcher;
use super::row::Row;
use super::terms::TermSet;
use crate::tree::Place;
use crate::views::snippet::{around, line_around};

/// The most that is shown of one long line. The best line of a roomy hit gets twice that.
const LINE_BYTES: usize = 360;
/// The least that is shown of the first line, and of any other that is longer.
const MIN_FIRST_LINE_BYTES: usize = 20;
const MIN_LINE_BYTES: usize = 120;
/// What a line's number and line end take.
const ROW_OVERHEAD: usize = 10;
/// The mark of a gap between two rows, with its line end.
const GAP_BYTES: usize = 4;
/// Which lines around the best are shown when the unit does not fit, in the order of their worth.
const NEIGHBOURS: [isize; 5] = [1, -1, 2, -2, 3];
/// How many more lines that match just like the best are shown.
const MAX_REPEATS: usize = 2;

pub(super) struct Lines<'a> {
    pub corpus: &'a Corpus,
    pub matcher: &'a Matcher,
    pub found: Found,
}

impl Lines<'_> {
    /// Whether words of the query are in the hit's own name.
    pub fn is_named(&self) -> bool {
        self.found.offset.is_none() && self.matcher.terms_in(self.corpus.title_of(self.found.unit)) != 0
    }

    /// The line on which `focus` of the corpus starts: verbatim, or cut around the match if it is long.
    pub fn row(&self, focus: Range<usize>, room: usize) -> Row {
        let corpus = self.corpus;
        let unit = corpus.range_of(self.found.unit);
        let Place { source, range } = corpus.place_of(self.found.unit);
        let before = &corpus.text.as_bytes()[unit.start..focus.start.max(unit.start)];
        let number = source.line_at(range.start) + memchr::memchr_iter(b'\n', before).count();
        let line = source.line(number);
        let width = room.saturating_sub(ROW_OVERHEAD).max(MIN_FIRST_LINE_BYTES);
        if line.len() <= width {
            return Row::numbered(number, source.slice(&line), Place::new(&source, line));
        }
        // A margin on both sides lets the snippet see that the line goes on.
        let origin = corpus.text.floor_char_boundary(unit.start.saturating_sub(width));
        let text = &corpus.text[origin..corpus.text.ceil_char_boundary(unit.end + width)];
        let start = focus.start - origin;
        let length = match focus.len() {
            0 => self.matcher.best_place(&text[start..], 0).map_or(0, |first| first.len()),
            length => length,
        };
        let snippet = around(text, &(start..start + length), width);
        let in_corpus = origin + snippet.range.start..origin + snippet.range.end;
        Row::numbered(number, &snippet.to_string(), corpus.place_in_source(self.found.unit, &in_corpus))
    }

    /// The lines that match best, then, if there is room to spare, those around them.
    pub fn rows(&self, room: usize, is_roomy: bool) -> Vec<Row> {
        let origin = self.corpus.range_of(self.found.unit).start;
        let text = self.corpus.text_of(self.found.unit);
        let lines = line_ranges(text);
        let mut wanted = match self.found.offset {
            Some(offset) => {
                vec![lines.partition_point(|line| origin + line.start <= offset).saturating_sub(1)]
            }
            None => self.telling_lines(text, &lines),
        };
        wanted.extend(self.neighbours(text, &lines, wanted[0], room, is_roomy));

        let mut rows: Vec<(usize, Row)> = Vec::new();
        let mut spare = room;
        for index in wanted {
            let line = &lines[index];
            if rows.iter().any(|(shown, _)| *shown == index) {
                continue;
            }
            if !rows.is_empty() && spare < line.len().min(MIN_LINE_BYTES) + ROW_OVERHEAD + GAP_BYTES {
                break;
            }
            let width = spare.min(if is_roomy && rows.is_empty() { 2 * LINE_BYTES } else { LINE_BYTES });
            let focus = self.matcher.best_place(&text[line.clone()], width / 2).unwrap_or(0..0);
            let start = origin + line.start;
            let row = self.row(start + focus.start..start + focus.end, width);
            spare = spare.saturating_sub(row.text.len() + ROW_OVERHEAD + GAP_BYTES);
            rows.push((index, row));
        }
        rows.sort_by_key(|(index, _)| *index);
        without_blank_ends(rows.into_iter().map(|(_, row)| row).collect())
    }

    /// The best line, then each that adds a term, then a few more as good as the best. Never empty.
    fn telling_lines(&self, text: &str, lines: &[Range<usize>]) -> Vec<usize> {
        let terms: Vec<TermSet> =
            lines.iter().map(|line| self.matcher.terms_in(&text[line.clone()])).collect();
        let mut chosen = Vec::new();
        let mut covered: TermSet = 0;
        let gain = |line: usize, covered: TermSet| self.matcher.weigh(terms[line] & !covered);
        while let Some(best) = (0..terms.len())
            .filter(|&line| terms[line] & !covered != 0)
            .min_by(|&a, &b| gain(b, covered).total_cmp(&gain(a, covered)))
        {
            chosen.push(best);
            covered |= terms[best];
        }
        let Some(&best) = chosen.first() else { return vec![0] };
        chosen.extend((best + 1..terms.len()).filter(|&line| terms[line] == terms[best]).take(MAX_REPEATS));
        chosen
    }

    /// The lines that are worth showing around the `best`, the most useful first.
    fn neighbours(
        &self,
        text: &str,
        lines: &[Range<usize>],
        best: usize,
        room: usize,
        is_roomy: bool,
    ) -> Vec<usize> {
        let is_all_wanted = self.is_named() || text.len() + ROW_OVERHEAD * lines.len() <= room;
        match (is_roomy, is_all_wanted) {
            (true, true) => (best..lines.len()).chain((0..best).rev()).collect(),
            (true, false) => NEIGHBOURS
                .into_iter()
                .filter_map(|step| best.checked_add_signed(step))
                .filter(|&line| line < lines.len())
                .collect(),
            (false, true) => {
                let next = (best + 1..lines.len()).find(|&line| !text[lines[line].clone()].trim().is_empty());
                next.into_iter().collect()
            }
            (false, false) => Vec::new(),
        }
    }
}

/// Adds the lines of `section` that follow the last of `rows`, while they all fit `room`.
pub(super) fn continue_rows(rows: &mut Vec<Row>, section: &Place, room: usize) {
    let Some(last_shown) = rows.last().and_then(|row| row.line) else { return };
    let source = &section.source;
    let (_, last) = source.lines_of(&section.range);
    let mut bytes: usize = rows.iter().map(|row| row.text.len() + ROW_OVERHEAD).sum();
    for number in last_shown + 1..=last {
        let line = source.line(number);
        bytes += line.len() + ROW_OVERHEAD;
        if bytes > room {
            break;
        }
        rows.push(Row::numbered(number, source.slice(&line), Place::new(source, line)));
    }
}

/// The lines of `text`, without the blank ones at its end. There is always at least one.
fn line_ranges(text: &str) -> Vec<Range<usize>> {
    let end = text.trim_end().len();
    let lines = std::iter::successors(Some(line_around(text, 0)), |line| {
        let next = line.end + text[line.end..].find('\n')? + 1;
        (next < end).then(|| line_around(text, next))
    });
    lines.collect()
}

fn without_blank_ends(mut rows: Vec<Row>) -> Vec<Row> {
    let is_blank = |row: &Row| row.text.trim().is_empty();
    while rows.last().is_some_and(is_blank) {
        rows.pop();
    }
    rows.into_iter().skip_while(is_blank).collect()
}
