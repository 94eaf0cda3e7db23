//! Goes down a table and tells its rows from what stands among them: rules, notes, totals, another table.

use super::cells::{self, Cell, filled};
use super::columns::{Columns, Cutter};
use super::layout::{EXACT_BYTES, Layout, SAMPLE_ROWS};
use super::profile::{Column, ColumnType, Profile, classes};
use super::remarks::{self, Aside, stated_rows};
use super::signs::Suspect;
use super::totals::{Candidate, has_sum};
use super::values::Class;
use super::wrapping::{Record, Records};
use crate::budget::Budget;
use crate::data::stray::stray_text;
use crate::{Kind, Section};

/// So many rows at the end may be totals, averages and the like.
const MAX_CLOSING_TOTALS: usize = 4;
/// The search for another table is given up after this many lines that started none.
const MAX_FALSE_HEADERS: usize = 16;
const ROWS_BEFORE_SKIMMING: usize = 100;

pub struct Body {
    /// Rows, which have no label, and what stands among and after them.
    pub parts: Vec<Section>,
    pub types: Vec<ColumnType>,
    /// Where the next table starts, with its title, and how it is laid out.
    pub next: Option<(usize, Layout)>,
}

/// The body ends where another table starts.
pub fn read(source: &str, layout: &Layout, columns: &Columns, budget: &Budget) -> Body {
    let walk = |may_guess| {
        let mut walk =
            Walk::new(source, layout, columns, Records::new(source, layout, columns, may_guess, budget));
        let next = walk.run();
        (walk, next)
    };
    let (mut first, mut next) = walk(true);
    // A shell that counts its rows knows better whether a line with gaps is one.
    if first.records.guesses > 0 && first.stated_rows == Some(first.rows + first.records.guesses) {
        (first, next) = walk(false);
    }
    first.finish(next, budget)
}

enum Verdict {
    Row,
    Total,
    Blank,
    Rule,
    /// An empty row, or the header again.
    Filler,
    Text,
    Header(Layout),
}

struct Walk<'t, 'a> {
    source: &'a str,
    layout: &'t Layout,
    columns: &'t Columns,
    records: Records<'t, 'a>,
    profile: Profile,
    parts: Vec<Section>,
    rows: usize,
    /// The fewest cells that a row had.
    fewest_cells: usize,
    /// How many rows came after a blank line, and how many have `total` in their name.
    spaced_rows: usize,
    rows_named_total: usize,
    stated_rows: Option<usize>,
    headers_left: usize,
    between: Between,
}

/// The lines since the last row.
#[derive(Default)]
struct Between {
    start: usize,
    has_blank: bool,
    has_text: bool,
    rules: usize,
    /// Where another table would start, if its header came next.
    next_start: Option<usize>,
}

impl<'t, 'a> Walk<'t, 'a> {
    fn new(source: &'a str, layout: &'t Layout, columns: &'t Columns, records: Records<'t, 'a>) -> Self {
        Self {
            source,
            layout,
            columns,
            records,
            profile: Profile::new(columns.names.len()),
            parts: Vec::new(),
            rows: 0,
            fewest_cells: columns.names.len(),
            spaced_rows: 0,
            rows_named_total: 0,
            stated_rows: None,
            headers_left: MAX_FALSE_HEADERS,
            between: Between { start: columns.header_end, ..Between::default() },
        }
    }

    /// Goes to the end, or to the next table.
    fn run(&mut self) -> Option<(usize, Layout)> {
        while let Some(record) = self.records.next(&self.profile) {
            let verdict = self.judge(&record);
            let between = &mut self.between;
            match verdict {
                Verdict::Row => {
                    self.add_row(&record);
                    self.skim();
                }
                Verdict::Total => self.add(remarks::aside(self.source, record.range, Aside::Total)),
                Verdict::Blank => (between.has_blank, between.next_start) = (true, Some(record.range.end)),
                Verdict::Rule => {
                    between.rules += 1;
                    // The first is the bottom of this table, and a later one the top of the next.
                    if between.rules > 1 || between.has_text {
                        between.next_start.get_or_insert(record.range.start);
                    }
                }
                Verdict::Filler => {}
                Verdict::Text => {
                    between.has_text = true;
                    self.stated_rows = self.stated_rows.or(stated_rows(record.text));
                }
                Verdict::Header(layout) => {
                    return Some((between.next_start.unwrap_or(record.range.start), layout));
                }
            }
        }
        None
    }

    fn judge(&mut self, record: &Record<'a>) -> Verdict {
        let cells = &record.cut.cells;
        let filled = filled(cells);
        let is_header_again = cells.iter().eq(&self.columns.header) && cells.len() > 1;
        match &self.columns.cutter {
            _ if record.is_rule => return Verdict::Rule,
            // In an SQL shell, that is a row of nulls.
            Cutter::Ruled(bars) if filled == 0 && bars.is_in(record.text) => return Verdict::Row,
            _ if filled == 0 => return Verdict::Blank,
            _ if is_header_again && !self.between.has_text => return Verdict::Filler,
            _ => {}
        }
        let suspect = Suspect {
            record,
            columns: self.columns,
            profile: &self.profile,
            likeness: self.profile.compare(&record.classes),
            is_apart: self.is_apart(),
            is_odd: !record.cut.is_neat && !self.is_short_row(record),
        };
        let below = self.records.peek().filter(|_| self.headers_left > 0 && self.rows > 0);
        if below.is_some_and(|below| suspect.could_be_header(below, || self.last_rows())) {
            self.headers_left -= 1;
            if let Some(layout) =
                Layout::with_header_at(self.source, record.range.start..self.layout.body.end)
            {
                return Verdict::Header(layout);
            }
        }
        let total = Candidate::of(cells, &record.classes, &self.profile).filter(Candidate::says_total);
        if total.as_ref().is_some_and(Candidate::is_plain) {
            return Verdict::Total;
        }
        if suspect.is_text() {
            return Verdict::Text;
        }
        self.rows_named_total += usize::from(total.is_some());
        Verdict::Row
    }

    fn is_apart(&self) -> bool {
        let Between { has_text, has_blank, rules, .. } = self.between;
        has_text || rules > 1 || has_blank && self.spaced_rows * 2 < self.rows
    }

    /// Whether it leaves out its last cells, as an earlier row did.
    fn is_short_row(&self, record: &Record<'_>) -> bool {
        let cells = record.cut.cells.len();
        let is_lone_word = cells == 1
            && !record.text.contains(' ')
            && matches!(self.columns.cutter, Cutter::Delimited(b'\t'));
        is_lone_word || (self.fewest_cells..self.columns.names.len()).contains(&cells)
    }

    /// None if text came after them, so that a long text does not have them cut again for each line.
    fn last_rows(&self) -> Vec<Vec<Cell<'a>>> {
        let rows = self
            .parts
            .iter()
            .rev()
            .take(SAMPLE_ROWS)
            .filter(|row| row.known.is_none() && !self.between.has_text);
        rows.map(|row| self.columns.cut_row(row.text(self.source)).cells).collect()
    }

    fn add_row(&mut self, record: &Record<'_>) {
        let cells = &record.cut.cells;
        // The cells of a row with a stray separator are in the wrong columns.
        if record.cut.is_neat || cells.len() <= self.columns.names.len() {
            self.profile.add(cells, &record.classes);
        }
        self.rows += 1;
        self.fewest_cells = self.fewest_cells.min(cells.len().max(2));
        self.spaced_rows += usize::from(self.between.has_blank);
        self.add(Section::new(record.range.clone(), Kind::Csv));
    }

    /// Takes in the next rows with less work, if the table has been nothing but rows and they are like those.
    fn skim(&mut self) {
        let Cutter::Delimited(separator) = self.columns.cutter else { return };
        if self.rows < ROWS_BEFORE_SKIMMING || self.parts.len() != self.rows {
            return;
        }
        let mut skimmer = self.profile.skimmer();
        let is_exact = self.between.start - self.layout.body.start <= EXACT_BYTES;
        self.records.skim(|range| {
            let line = &self.source[range.clone()];
            let is_row = match is_exact {
                true => skimmer.add(cells::delimited(line, separator)),
                false => {
                    cells::count(line, separator) + 1 == self.columns.names.len()
                        && line.contains(char::is_numeric)
                }
            };
            if is_row {
                self.between.start = range.end;
                self.rows += 1;
                self.parts.push(Section::new(range, Kind::Csv));
            }
            is_row
        });
    }

    /// Rules and empty rows go with the part after them, and other text stands alone.
    fn add(&mut self, mut part: Section) {
        let before = self.between.start..part.range.start;
        if self.between.has_text {
            self.parts.push(stray_text(self.source, before));
        } else {
            part.lead = before.len();
        }
        self.between = Between { start: part.range.end, ..Between::default() };
        self.parts.push(part);
    }

    fn finish(mut self, next: Option<(usize, Layout)>, budget: &Budget) -> Body {
        self.set_aside_first_row(budget);
        for _ in 0..MAX_CLOSING_TOTALS {
            let Some(last) = self.parts.iter().rposition(|part| part.known.is_none()) else { break };
            if !self.set_aside_if(
                last,
                |walk, total| total.is_plain_at_end() && walk.rows_named_total <= 1,
                budget,
            ) {
                break;
            }
        }
        let rest = self.between.start..next.as_ref().map_or(self.layout.body.end, |(start, _)| *start);
        if !self.source[rest.clone()].trim().is_empty() {
            self.parts.push(remarks::footer(self.source, rest));
        }
        Body {
            parts: self.parts,
            types: self.profile.columns.iter().map(Column::column_type).collect(),
            next,
        }
    }

    /// The first row may give the units of the columns, or their totals.
    fn set_aside_first_row(&mut self, budget: &Budget) {
        let Some(first) = self.parts.first().filter(|first| first.known.is_none()) else { return };
        let cells = self.columns.cut_row(first.text(self.source)).cells;
        let classes = classes(&cells);
        if self.layout.has_header
            && (1..=self.profile.compare(&classes).unlike).contains(&filled(&cells))
            && cells.len() > 1
        {
            self.set_aside(0, &classes, Aside::Units);
        } else {
            self.set_aside_if(0, |_, _| false, budget);
        }
    }

    /// Sets the row at `index` aside if it may be a total, and either `is_plain` or has the sum of the others.
    fn set_aside_if(
        &mut self,
        index: usize,
        is_plain: fn(&Self, &Candidate) -> bool,
        budget: &Budget,
    ) -> bool {
        let cut = |row: &Section| self.columns.cut_row(row.text(self.source)).cells;
        let cells = cut(&self.parts[index]);
        let classes = classes(&cells);
        let others = self.parts.iter().enumerate().filter(|(at, part)| *at != index && part.known.is_none());
        let is_total = self.rows > 1
            && Candidate::of(&cells, &classes, &self.profile).is_some_and(|total| {
                is_plain(self, &total)
                    || has_sum(&cells, budget.sections(others.map(|(_, row)| row)).map(cut))
            });
        if is_total {
            self.set_aside(index, &classes, Aside::Total);
        }
        is_total
    }

    fn set_aside(&mut self, index: usize, classes: &[Class], aside: Aside) {
        let row = &mut self.parts[index];
        *row = Section { lead: row.lead, ..remarks::aside(self.source, row.range.clone(), aside) };
        self.profile.remove(classes);
        self.rows -= 1;
    }
}
