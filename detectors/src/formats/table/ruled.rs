//! Bars between cells and a rule under the header: Markdown, SQL shells and box drawing.

use std::ops::RangeInclusive;

use foldout_base::lines::Line;

use super::cells::Cell;
use super::measure::Measure;
use crate::text::offset_in;

pub const BARS: [char; 5] = ['|', '│', '┃', '┆', '║'];
const BOX_DRAWING: RangeInclusive<char> = '\u{2500}'..='\u{257f}';
/// The rule is among this many first lines: names may be wrapped, or have their types below them.
pub const RULE_LINES: usize = 4;
/// A table shows itself in this many lines under its rule, of which a few may be no rows.
const FIRST_ROWS: usize = 12;
const MAX_STRAY_LINES: usize = 2;

/// Whether `line` is only a rule, such as `+---+---+` or `|:--|--:|`. `| - | - |` is a row.
pub fn is_rule(line: &str) -> bool {
    let is_joint = |c: char| matches!(c, '+' | '|' | ':' | ' ' | '\t') || BOX_DRAWING.contains(&c);
    if !line.chars().all(|c| matches!(c, '-' | '=') || is_joint(c)) {
        return false;
    }
    let strokes: &[char] = if line.is_ascii() { &['-', '='] } else { &['─', '━', '═', '╌'] };
    line.matches(strokes).count() >= 2
}

/// Whether `lines` start with a header, its rule and rows.
pub fn is_table(lines: &[Line<'_>]) -> bool {
    let has_bar = |line: &Line<'_>| line.text.contains(BARS) && !is_rule(line.trimmed());
    let Some(rule) = lines.iter().take(RULE_LINES).position(|line| is_rule(line.trimmed())) else {
        return false;
    };
    let (header, rows) = (&lines[..rule], &lines[rule + 1..]);
    let ([first, ..], [row, ..]) = (header, rows) else { return false };
    let bars = Bars::of(first.text);
    // A title may have a box of its own.
    let is_title = bars.pieces(first.text).len() == 1 && bars.all_pieces(row.text).len() > 1;
    let is_stray = |line: &&Line<'_>| !line.text.contains(BARS) && !is_rule(line.trimmed());
    header.iter().all(has_bar)
        && has_bar(row)
        && !is_title
        && rows.iter().take(FIRST_ROWS).filter(is_stray).count() <= MAX_STRAY_LINES
}

/// Where the header has its bars.
pub struct Bars {
    has_border: bool,
    /// They are box drawing, so `|` is only text.
    is_drawn: bool,
    /// There is a space on either side of each.
    is_padded: bool,
    /// The width of each cell but the last.
    widths: Vec<usize>,
}

impl Bars {
    pub fn of(header: &str) -> Self {
        let mut bars = Self {
            has_border: header.trim_start().starts_with(BARS),
            is_drawn: header.contains(&BARS[1..]),
            is_padded: false,
            widths: Vec::new(),
        };
        let pieces = bars.all_pieces(header);
        let before_last = &pieces[..pieces.len() - 1];
        bars.is_padded = before_last.iter().all(|piece| piece.ends_with(' '));
        bars.widths = before_last.iter().map(|piece| Measure::Width.of(piece)).collect();
        bars
    }

    pub fn is_in(&self, line: &str) -> bool {
        line.contains(self.characters())
    }

    /// Whether `line` has a border on its left and none on its right.
    pub fn is_unclosed(&self, line: &str) -> bool {
        self.has_border && line.starts_with('|') && !line.trim_end().ends_with('|')
    }

    fn characters(&self) -> &'static [char] {
        if self.is_drawn { &BARS[1..] } else { &BARS[..1] }
    }

    /// The text between the bars of `line`, with its padding. It has too many pieces only if nothing
    /// tells which of its bars are inside a cell.
    pub fn pieces<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let pieces = self.all_pieces(line);
        let columns = self.widths.len() + 1;
        if pieces.len() <= columns {
            return pieces;
        }
        let in_line = |&measure: &Measure| self.in_line_with_header(line, &pieces, measure);
        let by_rule = |is_cut: &dyn Fn(&str, &str) -> bool| {
            Some(rejoined(line, &pieces, is_cut)).filter(|pieces| pieces.len() == columns)
        };
        (Measure::all_for(line).iter().rev().find_map(in_line))
            .or_else(|| by_rule(&|before, _| before.matches('`').count() % 2 == 0))
            .or_else(|| by_rule(&|before, after| before.ends_with(' ') && after.starts_with(' ')))
            .unwrap_or(pieces)
    }

    fn all_pieces<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let bars = self.characters();
        let mut inside = line;
        if self.has_border {
            inside = line.trim();
            inside = inside.strip_prefix(bars).unwrap_or(inside);
            inside = inside.strip_suffix(bars).unwrap_or(inside);
        }
        // `\|` is a bar inside a cell.
        let mut previous = ' ';
        inside.split(|c: char| std::mem::replace(&mut previous, c) != '\\' && bars.contains(&c)).collect()
    }

    fn in_line_with_header<'a>(
        &self,
        line: &'a str,
        pieces: &[&'a str],
        measure: Measure,
    ) -> Option<Vec<&'a str>> {
        let mut cells = Vec::new();
        let mut rest = pieces;
        for &wanted in &self.widths {
            let mut ends = rest.iter().scan(0, |end, piece| {
                *end += measure.of(piece) + 1;
                Some(*end - 1)
            });
            let (cell, after) = rest.split_at(ends.position(|end| end == wanted)? + 1);
            cells.push(spanning(line, cell)?);
            rest = after;
        }
        cells.push(spanning(line, rest)?);
        Some(cells)
    }

    /// If psql marked `piece` as going on `below`: its text without the mark, and what joins the two.
    pub fn joint<'a>(&self, piece: &'a str, below: &str) -> Option<(&'a str, &'static str)> {
        if !self.is_padded {
            return None;
        }
        let broken = piece.strip_suffix(['+', '↵']).map(|text| (text, "\n"));
        let wrapped = || piece.strip_suffix(WRAP_MARKS).filter(|_| below.starts_with(WRAP_MARKS));
        broken.or_else(|| Some((wrapped()?, "")))
    }
}

/// psql puts one of these on both sides of a cut that it makes to fit the screen.
pub const WRAP_MARKS: [char; 2] = ['.', '…'];

pub fn cell(piece: &str) -> Cell<'_> {
    let text = piece.trim();
    if text.contains('\\') { text.replace("\\|", "|").into() } else { text.into() }
}

/// `pieces` of `line`, joined again wherever the bar between two is not a cut.
fn rejoined<'a>(line: &'a str, pieces: &[&'a str], is_cut: &dyn Fn(&str, &str) -> bool) -> Vec<&'a str> {
    /// A line with more bars than this to a cell is not worth the search.
    const MAX_JOINED_BYTES: usize = 4096;
    let mut cells: Vec<&str> = Vec::new();
    for &piece in pieces {
        match cells.last_mut().filter(|last| last.len() <= MAX_JOINED_BYTES && !is_cut(last, piece)) {
            Some(last) => *last = spanning(line, &[last, piece]).unwrap_or(last),
            None => cells.push(piece),
        }
    }
    cells
}

/// The part of `line` from the first of `pieces` to the last.
pub fn spanning<'a>(line: &'a str, pieces: &[&str]) -> Option<&'a str> {
    let last = pieces.last()?;
    line.get(offset_in(line, pieces.first()?)..offset_in(line, last) + last.len())
}
