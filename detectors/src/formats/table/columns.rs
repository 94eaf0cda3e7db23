//! A table's column names, and how its rows are cut and written as JSON.

use foldout_base::json::{push_quoted, quote};
use foldout_base::lines::{LineEnding, lines, non_blank_lines, without_bom};

use super::aligned::Gaps;
use super::cells::{self, Cell, Cut, filled};
use super::layout::{self, Layout, MAX_HEADER_BYTES, TableStyle};
use super::profile::ColumnType;
use super::ruled::{self, Bars, RULE_LINES, WRAP_MARKS, is_rule};
use super::values::Class;
use crate::budget::Budget;
use crate::data::write::{push_key, push_typed};

/// No header can name more.
const MAX_CELLS: usize = MAX_HEADER_BYTES;
/// Among more stray bars than this, the cell that they belong to is not looked for.
const MAX_STRAY_BARS: usize = 16;

pub enum Cutter {
    Delimited(u8),
    Ruled(Bars),
    Aligned(Gaps),
}

pub struct Columns {
    pub cutter: Cutter,
    /// The cells of the header as they stand, or none.
    pub header: Vec<String>,
    /// Where the header ends, with any rule under it.
    pub header_end: usize,
    pub names: Vec<String>,
    /// Each name as JSON, with its colon.
    keys: Vec<String>,
    /// Empty for rows that were stored without them, whose cells are each read by their own look.
    pub types: Vec<ColumnType>,
}

impl Columns {
    pub fn of(source: &str, layout: &Layout, types: Vec<ColumnType>) -> Option<Self> {
        let body = source.get(layout.body.clone())?;
        let first = &body[..layout.line_length(body, LineEnding::of_first_line(body), &Budget::unlimited())];
        let cutter = match layout.style {
            TableStyle::Delimited(separator) => Cutter::Delimited(separator),
            TableStyle::Ruled => Cutter::Ruled(Bars::of(bare(first))),
            TableStyle::Aligned => Cutter::Aligned(Gaps::of(&layout::sample(source, layout.body.clone()))),
        };
        let header_end = layout.body.start + if layout.has_header { first.len() } else { 0 };
        let mut columns =
            Self { cutter, header: Vec::new(), header_end, names: Vec::new(), keys: Vec::new(), types };
        let mut cells = columns.cut_line(first).cells;
        if layout.has_header {
            columns.header = cells.iter().map(Cell::to_string).collect();
            columns.read_to_rule(source, layout, &mut cells);
        }
        let mut names = indexmap::IndexSet::<String, foldhash::fast::RandomState>::default();
        for (at, cell) in cells.into_iter().enumerate() {
            let mut name = if cell.is_empty() || !layout.has_header { numbered(at) } else { cell.into() };
            while names.contains(&name) {
                name = format!("{name}_{}", at + 1);
            }
            names.insert(name);
        }
        columns.names = names.into_iter().collect();
        // A separator at the end of each line makes no column.
        while columns.header.last().is_some_and(String::is_empty)
            && columns.types.get(columns.header.len() - 1) == Some(&ColumnType::Unused)
        {
            columns.header.pop();
            columns.names.pop();
        }
        columns.keys = columns.names.iter().map(|name| quote(name) + ":").collect();
        Some(columns)
    }

    /// Takes in the lines down to the header's rule. Those with a gap hold the rest of wrapped names, and
    /// the others the types of the columns.
    fn read_to_rule<'a>(&mut self, source: &'a str, layout: &Layout, names: &mut [Cell<'a>]) {
        let reach = if layout.style == TableStyle::Ruled { RULE_LINES - 1 } else { 1 };
        let below: Vec<_> = lines(source, self.header_end..layout.body.end).take(reach).collect();
        let Some(rule) = below.iter().position(|line| is_rule(line.trimmed())) else { return };
        self.header_end = below[rule].end;
        for line in &below[..rule] {
            let more = self.cut_line(line.text).cells;
            if filled(&more) < names.len() || filled(names) < names.len() {
                names.iter_mut().zip(&more).for_each(|(name, more)| append(name, " ", more));
            }
        }
    }

    /// The cells of one line. In a table with a separator, that is a row.
    pub fn cut_line<'a>(&self, line: &'a str) -> Cut<'a> {
        let cells: Vec<_> = match &self.cutter {
            Cutter::Delimited(b'|') if !line.contains('"') => {
                let pieces = bare(line).split('|').take(MAX_CELLS).collect();
                self.without_strays(line, pieces)
                    .into_iter()
                    .map(|piece| piece.trim_matches(' ').into())
                    .collect()
            }
            Cutter::Delimited(separator) => {
                let mut cells = Vec::with_capacity(self.names.len());
                cells.extend(cells::delimited(line, *separator).take(MAX_CELLS));
                cells
            }
            Cutter::Ruled(bars) => {
                self.pieces(bars, bare(line)).into_iter().take(MAX_CELLS).map(ruled::cell).collect()
            }
            Cutter::Aligned(gaps) => return gaps.cut(bare(line)),
        };
        let is_neat = cells.get(self.names.len()..).is_some_and(|more| filled(more) == 0);
        Cut { cells, is_neat }
    }

    fn pieces<'a>(&self, bars: &Bars, line: &'a str) -> Vec<&'a str> {
        self.without_strays(line, bars.pieces(line))
    }

    /// Stray bars go to the longest text that leaves numbers in the columns of numbers.
    fn without_strays<'a>(&self, line: &'a str, mut pieces: Vec<&'a str>) -> Vec<&'a str> {
        let strays = pieces.len().saturating_sub(self.types.len());
        if self.types.is_empty() || !(1..=MAX_STRAY_BARS).contains(&strays) {
            return pieces;
        }
        let is_misfit = |at: usize, piece: &str| {
            self.types[at] != ColumnType::Text && matches!(Class::of(piece.trim()), Class::Words)
        };
        let last_misfit = (0..self.types.len()).rfind(|&at| is_misfit(at, pieces[at + strays]));
        let first_misfit = (0..self.types.len()).find(|&at| is_misfit(at, pieces[at]));
        let holders = (last_misfit.unwrap_or(0)..first_misfit.unwrap_or(self.types.len()))
            .filter(|&at| self.types[at] == ColumnType::Text)
            .filter_map(|at| Some((at, ruled::spanning(line, &pieces[at..=at + strays])?)));
        if let Some((at, text)) = holders.max_by_key(|(_, text)| (text.contains(" | "), text.len())) {
            pieces.splice(at..=at + strays, [text]);
        }
        pieces
    }

    /// The cells of a row, which may be wrapped over several lines.
    pub fn cut_row<'a>(&self, row: &'a str) -> Cut<'a> {
        if matches!(self.cutter, Cutter::Delimited(_)) || !bare(row).contains(['\n', '\r']) {
            return self.cut_line(row);
        }
        let lines: Vec<_> = non_blank_lines(row).collect();

        let Cutter::Ruled(bars) = &self.cutter else {
            let mut cut = self.cut_line(lines.first().unwrap_or(&""));
            for line in lines.iter().skip(1) {
                cut.cells
                    .iter_mut()
                    .zip(self.cut_line(line).cells)
                    .for_each(|(cell, more)| append(cell, " ", &more));
            }
            return cut;
        };
        if matches!(lines[..], [first, second, ..] if bars.is_unclosed(first) && !second.starts_with('|')) {
            return self.cut_line(row);
        }
        let lines: Vec<_> = lines.into_iter().map(|line| self.pieces(bars, line)).collect();
        let cell = |at: usize| {
            let mut pieces =
                lines.iter().map(|pieces| pieces.get(at).copied().unwrap_or_default()).peekable();
            let (mut cell, mut joint, mut ends_in_space) = (Cell::default(), " ", false);
            while let Some(piece) = pieces.next() {
                let marked = pieces.peek().and_then(|below| bars.joint(piece, below));
                let (text, next_joint) = marked.unwrap_or((piece, " "));
                let text = text.strip_prefix(WRAP_MARKS).filter(|_| joint.is_empty()).unwrap_or(text);
                let is_cut_at_space = joint.is_empty()
                    && (ends_in_space || text.starts_with(' ') && text.contains(char::is_alphabetic));
                append(&mut cell, if is_cut_at_space { " " } else { joint }, &ruled::cell(text));
                ends_in_space = text.ends_with(' ');
                joint = next_joint;
            }
            cell
        };
        let cells: Vec<_> = (0..lines.first().map_or(0, Vec::len).min(MAX_CELLS)).map(cell).collect();
        Cut { is_neat: cells.len() == self.names.len(), cells }
    }

    /// Appends `row` as a JSON object.
    pub fn write(&self, json: &mut String, row: &str) {
        // SQL shells print a missing value as `NULL`.
        let has_nulls = matches!(self.cutter, Cutter::Ruled(_));
        json.push('{');
        for (at, cell) in self.cut_row(row).cells.iter().enumerate() {
            match self.keys.get(at) {
                Some(key) => {
                    push_key(json, None);
                    json.push_str(key);
                }
                None if cell.is_empty() => continue,
                None => push_key(json, Some(&numbered(at))),
            }
            push_value(
                json,
                if has_nulls && cell == "NULL" { "" } else { cell },
                self.types.get(at).copied(),
            );
        }
        json.push('}');
    }
}

fn push_value(json: &mut String, cell: &str, column_type: Option<ColumnType>) {
    let Some(column_type) = column_type.filter(|_| !cell.is_empty()) else { return push_typed(json, cell) };
    if matches!(column_type, ColumnType::Text | ColumnType::NumberLike | ColumnType::Unused) {
        return push_quoted(cell, json);
    }
    match (Class::of(cell), column_type) {
        (Class::Missing, _) => json.push_str("null"),
        (Class::Boolean, ColumnType::Boolean) => push_typed(json, cell),
        (Class::Number, _) if column_type != ColumnType::Boolean => json.push_str(cell),
        (Class::Grouped | Class::MaybeGrouped, ColumnType::Grouped) => json.extend(cell.split(',')),
        _ => push_quoted(cell, json),
    }
}

/// `line` without a byte-order mark or its ending.
pub fn bare(line: &str) -> &str {
    without_bom(line).trim_end_matches(['\r', '\n'])
}

fn numbered(at: usize) -> String {
    format!("column{}", at + 1)
}

fn append(cell: &mut Cell<'_>, joint: &str, more: &str) {
    // Only a line break that was marked as one is kept when nothing follows it.
    if !cell.is_empty() && (!more.is_empty() || joint == "\n") {
        cell.to_mut().push_str(joint);
    }
    cell.to_mut().push_str(more);
}
