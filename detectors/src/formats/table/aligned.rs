//! Columns that are parted by nothing but spaces, as `kubectl get`, `docker ps` and `df` print them.

use std::cmp::Reverse;
use std::ops::Range;

use foldout_base::lines::Line;

use super::cells::{Cell, Cut, filled};
use super::header;
use super::layout::{Proof, SAMPLE_ROWS, first_block};
use super::measure::Measure;
use super::ruled::is_rule;
use crate::text::dates::is_date;
use crate::text::offset_in;

const MIN_ROWS: usize = 3;
const MAX_NAME_WORDS: usize = 4;
/// So many of the lines must be rows.
const ROWS_PERCENT: usize = 90;
/// Columns start within this many places.
const MAX_WIDTH: usize = 2000;

/// Whether the first of `lines` is a header of names, and the others are rows in its columns.
pub fn is_table(lines: &[Line<'_>], proof: Proof) -> bool {
    let [header, below @ ..] = sample(lines) else { return false };
    let has_rule = below.first().is_some_and(|line| is_rule(line.trimmed()));
    let has_strokes = below.first().is_some_and(|line| strokes(line.text).len() > 1);
    let fewest_rows = if proof == Proof::Hinted { 1 } else { MIN_ROWS };
    if below.len() < fewest_rows
        || is_rule(header.trimmed())
        || !(has_strokes || could_be_header(header.trimmed()))
    {
        return false;
    }
    let gaps = Gaps::of(lines);
    let names = gaps.cut(header.text).cells;
    let is_clear_header = header.trimmed() == header.trimmed().to_uppercase() || has_rule;
    let fewest_columns = if is_clear_header || proof == Proof::Hinted { 2 } else { 3 };
    let is_name = |name: &Cell<'_>| name.split(' ').count() <= MAX_NAME_WORDS && !is_date(name);
    if names.len() < fewest_columns || filled(&names) < 2 || !names.iter().all(is_name) {
        return false;
    }
    let cuts = below.iter().filter(|line| !is_rule(line.trimmed())).map(|line| gaps.cut(line.text));
    let cuts: Vec<_> = cuts.filter(|cut| cut.cells != names).collect();
    let is_rest_of_row = |cut: &&Cut<'_>| cut.is_neat && cut.cells[0].is_empty();
    // A line that repeats a word of the first in the same place makes that one a row, not a header.
    let is_row = |cut: &&Cut<'_>| {
        (cut.is_neat || gaps.has_single_words)
            && filled(&cut.cells) * 2 > names.len()
            && cut.cells.iter().zip(&names).all(|(cell, name)| cell.is_empty() || cell != name)
    };
    let (rows, others): (Vec<_>, Vec<_>) = cuts.iter().partition(is_row);
    let rows: Vec<_> = rows.into_iter().map(|cut| cut.cells.clone()).collect();
    let may_wrap = is_clear_header || header::votes(&names, &rows) > 1;
    let strays = others.iter().filter(|cut| !(may_wrap && is_rest_of_row(cut))).count();
    rows.len() + usize::from(has_rule) >= fewest_rows
        && !rows.is_empty()
        && rows.len() * 100 >= (rows.len() + strays) * ROWS_PERCENT
        && (has_rule || header::is_header(&names, &rows))
}

fn could_be_header(text: &str) -> bool {
    text.contains("  ")
        && !text.ends_with(['.', ':'])
        && text.chars().all(|c| c.is_alphanumeric() || " _-%#()/.:$+".contains(c))
        && text.split_whitespace().all(|word| word == "#" || word.contains(char::is_alphabetic))
}

fn sample<'l, 'a>(lines: &'l [Line<'a>]) -> &'l [Line<'a>] {
    first_block(&lines[..lines.len().min(SAMPLE_ROWS)])
}

/// A word, and the places in the line that it takes.
struct Word<'a> {
    text: &'a str,
    places: Range<usize>,
}

fn words(line: &str, measure: Measure) -> Vec<Word<'_>> {
    let mut place = 0;
    let words = line.split(' ').filter_map(|text| {
        let places = place..place + measure.of(text);
        place = places.end + 1;
        (!text.is_empty()).then_some(Word { text, places })
    });
    words.collect()
}

/// The places of the strokes of a rule that has one for each column: `---  -----`, or dpkg's `+++-=====`.
fn strokes(line: &str) -> Vec<Range<usize>> {
    if !is_rule(line.trim()) || line.contains('|') {
        return Vec::new();
    }
    let line = if line.contains('=') { line.replace('-', " ") } else { line.to_owned() };
    words(&line, Measure::Characters).into_iter().map(|word| word.places).collect()
}

/// Where a table's columns are parted.
#[derive(Default)]
pub struct Gaps {
    /// A place between each two columns.
    places: Vec<usize>,
    /// Where names start and end. Cells are in line with one or the other.
    starts: Vec<usize>,
    ends: Vec<usize>,
    /// Two spaces or more part all of the names.
    is_spacious: bool,
    /// Every cell but the last is one word, so a row that is out of line can still be read.
    has_single_words: bool,
}

impl Gaps {
    /// Those of the header and the rows that start `lines`.
    pub fn of(lines: &[Line<'_>]) -> Self {
        let [header, below @ ..] = sample(lines) else { return Self::default() };
        let rows: Vec<_> = below.iter().filter(|row| !is_rule(row.trimmed())).map(|row| row.text).collect();
        let strokes = below.first().map(|rule| strokes(rule.text)).unwrap_or_default();
        let by_measure = Measure::all_for(header.text).iter().map(|&measure| {
            let names = words(header.text, measure).into_iter().map(|word| word.places);
            let names = if strokes.len() > 1 { strokes.clone() } else { names.collect() };
            let (starts, ends) = names
                .into_iter()
                .take_while(|name| name.end < MAX_WIDTH)
                .map(|name| (name.start, name.end))
                .unzip();
            (Self { starts, ends, ..Self::default() }, measure)
        });
        let in_line = |(gaps, measure): &(Self, Measure)| -> usize {
            rows.iter().map(|row| gaps.in_line(&words(row, *measure))).sum()
        };
        let Some((mut gaps, _)) = by_measure.max_by_key(in_line) else { return Self::default() };
        gaps.places = if strokes.len() > 1 {
            gaps.starts.iter().skip(1).map(|start| start - 1).collect()
        } else {
            gaps.places_under_names(&rows)
        };
        let is_wide = |place: &usize| !(gaps.ends.contains(place) && gaps.starts.contains(&(place + 1)));
        gaps.is_spacious = gaps.places.iter().all(is_wide);
        let neat: Vec<_> = rows.iter().map(|row| gaps.cut(row)).filter(|cut| cut.is_neat).collect();
        let has_single_words = |cut: &&Cut<'_>| cut.cells.iter().rev().skip(1).all(|cell| is_word(cell));
        let single = neat.iter().filter(has_single_words).count();
        gaps.has_single_words = single * 2 > rows.len() && single * 100 >= neat.len() * ROWS_PERCENT;
        gaps
    }

    /// The emptiest place between each two words of the header, unless they are parts of one name.
    fn places_under_names(&self, rows: &[&str]) -> Vec<usize> {
        let width = self.ends.last().copied().unwrap_or(0);
        let taken_in = |row: &&str| {
            let mut taken = vec![false; width];
            for word in self.words(row).into_iter().take_while(|word| word.places.start < width) {
                taken[word.places.start..word.places.end.min(width)].fill(true);
            }
            taken
        };
        let rows: Vec<_> = rows.iter().map(taken_in).collect();
        let crossing = |place: &usize| rows.iter().filter(|row| row[*place]).count();
        // A single space may be inside a cell. If there is no other, the gap is where cells are aligned.
        let enclosed =
            |place: usize| rows.iter().filter(|row| row[place.saturating_sub(1)] && row[place + 1]).count();
        let touching =
            |place: usize| rows.iter().filter(|row| row[place.saturating_sub(1)] || row[place + 1]).count();
        let emptiest = |places: Range<usize>| {
            places.rev().min_by_key(|&place| match enclosed(place) {
                0 => (crossing(&place), 0, Reverse(0)),
                rows => (crossing(&place), rows, Reverse(touching(place))),
            })
        };
        let parted = |place: usize, name_end: usize| {
            rows.iter().filter(move |row| !row[place] && row[place..name_end].contains(&true))
        };
        let mut places = Vec::new();
        // An index has no name. Two spaces tell it from the first word of a cell that is aligned right.
        if let Some(place) = self.starts.first().and_then(|&start| emptiest(0..start)) {
            let indexed = parted(place, self.ends[0])
                .filter(|row| row[0] && !(row[place.saturating_sub(1)] && row[place + 1]));
            places.extend((indexed.count() * 100 >= rows.len().max(1) * ROWS_PERCENT).then_some(place));
        }
        for (at, (&start, &end)) in self.starts.iter().zip(&self.ends).enumerate().skip(1) {
            let between = self.ends[at - 1]..start;
            let is_wide = between.len() > 1;
            let is_gap = |place: &usize| is_wide || parted(*place, end).count() > crossing(place) * 2;
            places.extend(emptiest(between).filter(is_gap));
        }
        places
    }

    fn in_line(&self, words: &[Word<'_>]) -> usize {
        let is_in_line = |word: &&Word<'_>| {
            self.starts.binary_search(&word.places.start).is_ok()
                || self.ends.binary_search(&word.places.end).is_ok()
        };
        words.iter().filter(is_in_line).count()
    }

    /// The words of `line`, measured as its writer seems to have done.
    fn words<'a>(&self, line: &'a str) -> Vec<Word<'a>> {
        match Measure::all_for(line) {
            [only] => words(line, *only),
            all => {
                let by_measure = all.iter().map(|&measure| words(line, measure));
                by_measure.max_by_key(|words| self.in_line(words)).unwrap_or_default()
            }
        }
    }

    pub fn cut<'a>(&self, line: &'a str) -> Cut<'a> {
        let words = self.words(line.trim_end());
        let columns = self.places.len() + 1;
        let text_of = |words: &[Word<'_>]| match (words.first(), words.last()) {
            (Some(first), Some(last)) => {
                Cell::from(&line[offset_in(line, first.text)..offset_in(line, last.text) + last.text.len()])
            }
            _ => Cell::default(),
        };
        let mut cells = Vec::with_capacity(columns);
        let mut is_neat = true;
        let mut rest = &words[..];
        for place in &self.places {
            let (cell, after) = rest
                .split_at(rest.partition_point(|word| word.places.start.midpoint(word.places.end) <= *place));
            is_neat &= !cell.last().into_iter().chain(after.first()).any(|word| word.places.contains(place));
            cells.push(text_of(cell));
            rest = after;
        }
        cells.push(text_of(rest));

        // A cell that is too wide for its column moves those after it.
        let phrases = || words.chunk_by(|word, next| next.places.start == word.places.end + 1);
        if self.is_spacious && (!is_neat || filled(&cells) == columns) {
            match phrases().count() {
                count if count == columns => {
                    return Cut { cells: phrases().map(text_of).collect(), is_neat: true };
                }
                1 if !is_neat && !self.has_single_words => {
                    return Cut { cells: vec![text_of(&words)], is_neat };
                }
                _ => {}
            }
        }
        let before_last = &cells[..columns - 1];
        let is_shifted =
            !is_neat || filled(&cells) < columns && before_last.iter().any(|cell| cell.contains(' '));
        if self.has_single_words && is_shifted && words.len() >= columns {
            let (first, last) = words.split_at(columns - 1);
            return Cut { cells: first.chunks(1).chain([last]).map(text_of).collect(), is_neat: false };
        }
        Cut { cells, is_neat }
    }
}

fn is_word(cell: &str) -> bool {
    !cell.is_empty() && !cell.contains(' ')
}
