//! Makes the sections of a table, and of any that follow it.

use std::ops::Range;

use foldout_base::lines::non_blank_lines;

use super::body;
use super::columns::Columns;
use super::dialect::TableNode;
use super::layout::{Layout, Proof};
use super::ruled::is_rule;
use crate::budget::Budget;
use crate::data::stray::stray_text;
use crate::{Kind, Label, Role, Section, clip, count};

/// How much is shown of the column names, and of the title above them.
const NAMES_BYTES: usize = 600;
const KEPT_PARTS: usize = 64;

/// If the first table is most of `range`: its header and rows, and then the others. Otherwise the tables.
pub fn sections(source: &str, range: Range<usize>, budget: &Budget) -> Option<Vec<Section>> {
    let layout = layout_of(source, range.clone())?;
    let first = Table::read(source, range.start, layout, budget)?;
    let mut next = first.next.clone();
    let mut others = Vec::new();
    while let Some((start, layout)) = next.take() {
        let table = Table::read(source, start, layout, budget)?;
        others.push(table.whole());
        next = table.next;
    }
    let is_main = first.range.len() * 2 > range.len();
    let mut sections = if is_main { first.parts } else { vec![first.whole()] };
    sections.extend(others);
    Some(sections)
}

pub fn layout_of(source: &str, range: Range<usize>) -> Option<Layout> {
    let find = |proof| Layout::find(source, range.clone(), proof);
    find(Proof::Columns).or_else(|| find(Proof::Hinted))
}

pub fn names(columns: &Columns) -> String {
    format!("{}: {}", count(columns.names.len(), "column"), clip(&columns.names.join(", "), NAMES_BYTES))
}

struct Table {
    range: Range<usize>,
    title: String,
    summary: String,
    parts: Vec<Section>,
    next: Option<(usize, Layout)>,
}

impl Table {
    fn read(source: &str, start: usize, layout: Layout, budget: &Budget) -> Option<Self> {
        budget.check().ok()?;
        let columns = Columns::of(source, &layout, Vec::new())?;
        let body::Body { mut parts, types, next } = body::read(source, &layout, &columns, budget);
        let above = start..layout.body.start;
        let title = title(&source[above.clone()]);
        let names = names(&Columns::of(source, &layout, types.clone())?);
        let range = start..next.as_ref().map_or(layout.body.end, |(start, _)| *start);
        let has_header = layout.has_header;

        let format = TableNode::Row(layout, types).format();
        let rows = parts
            .iter_mut()
            .filter(|part| part.known.is_none())
            .map(|row| row.format = format.clone())
            .count();
        if has_header {
            let label = Label { role: Role::Lead, ..Label::new("header", title.clone()) };
            parts.insert(
                0,
                Section::new(start..columns.header_end, TableNode::Header.format()).with_label(label),
            );
        } else if !source[above.clone()].trim().is_empty() {
            parts.insert(0, stray_text(source, above));
        }
        Some(Self { range, title, summary: format!("{}; {names}", count(rows, "row")), parts, next })
    }

    /// A short table keeps its parts, since it may not be found again as it was among the others.
    fn whole(&self) -> Section {
        let title = if self.title.is_empty() { "table".into() } else { format!("table: {}", self.title) };
        let section =
            Section::new(self.range.clone(), Kind::Csv).with_label(Label::new(title, &*self.summary));
        if self.parts.len() <= KEPT_PARTS { section.with_children(self.parts.clone()) } else { section }
    }
}

/// The text above the header, without the empty cells that a spreadsheet pads it with.
fn title(text: &str) -> String {
    let lines = non_blank_lines(text).map(|line| line.trim_matches([',', ';', '\t', ' ']));
    let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !is_rule(line)).collect();
    clip(&lines.join(" / "), NAMES_BYTES).into_owned()
}
