//! Tables: CSV and its relations, Markdown, SQL shells and space-aligned columns.
//!
//! The first child is the header, with any title above it. Each row's dialect says where the header
//! is, so that a row can be read alone.

mod aligned;
mod body;
mod cells;
mod columns;
mod delimited;
mod dialect;
mod header;
mod layout;
mod measure;
mod profile;
pub mod remarks;
mod ruled;
mod signs;
mod split;
mod totals;
mod values;
mod wrapping;

use std::borrow::Cow;

use super::code;
use crate::budget::Budget;
use crate::data::describe::{self, Reader, View};
use crate::data::write::push_key;
use crate::detector::Detector;
use crate::text::sample::{Sample, Share};
use crate::{Digest, Fallback, Format, Highlight, Kind, Label, Role, Section, Step, count};
use columns::Columns;
use dialect::TableNode;
use layout::{EXACT_BYTES, Layout, Proof};
use remarks::are_tables;
use split::names;

pub const EXAMPLE: &str = "id,title,pages\n1,One,120\n2,Two,310\n3,Three,95\n4,Four,48\n";

const MAX_HIGHLIGHTS: usize = 4;

/// Room for a row as JSON: this many times its length, for rows up to this long.
const JSON_GROWTH: usize = 3;
const USUAL_ROW_BYTES: usize = 4096;

/// Its clues check that the columns hold throughout, so only a hint can be wrong.
pub fn explains(sample: &Sample) -> Share {
    if sample.is_web_page() { Share::NONE } else { Share::ALL }
}

/// The format of a text that is named as a table. Any text may be one, of a single column.
pub fn confirm(_text: &str) -> Option<Format> {
    Some(Kind::Csv.into())
}

/// A table, if `text` has steady columns under a header of names.
pub fn sniff_header(text: &str) -> Option<Format> {
    let layout = steady_layout(text, Proof::Header)?;
    // Source code can have commas in just the places where a table would, but a table can quote code.
    let code = if layout.has_long_cells(text) { None } else { code::sniff(text) };
    Some(code.unwrap_or(Kind::Csv.into()))
}

/// A table, if `text` has steady columns.
pub fn sniff_columns(text: &str) -> Option<Format> {
    steady_layout(text, Proof::Columns).map(|_| Kind::Csv.into())
}

fn steady_layout(text: &str, proof: Proof) -> Option<Layout> {
    Layout::find(text, 0..text.len(), proof).filter(|layout| layout.holds_throughout(text))
}

pub struct Table;

impl Detector for Table {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        if !section.is_whole() {
            return Ok(Vec::new());
        }
        budget.check_depth()?;
        if let Some(children) = section.known_children() {
            return Ok(children.to_vec());
        }
        let children = split::sections(source, section.range.clone(), budget);
        budget.check()?;
        children.ok_or_else(|| Fallback::Syntax("it has no header row".into()))
    }

    fn label(&self, source: &str, section: &Section, budget: &Budget) -> Label {
        match TableReader::for_rows(source, std::slice::from_ref(section), budget) {
            Some(reader) => describe::label(Some(Step::Item), &reader.view(section)),
            None => {
                let layout = split::layout_of(source, section.range.clone());
                let columns = layout.and_then(|layout| Columns::of(source, &layout, Vec::new()));
                Label::new("", columns.as_ref().map(names).unwrap_or_default())
            }
        }
    }

    fn digest(&self, source: &str, _: &Section, children: &[Section], budget: &Budget) -> Digest {
        if are_tables(children) {
            return Digest { summary: Some(count(children.len(), "table")), ..Digest::default() };
        }
        let Some(reader) = TableReader::for_rows(source, children, budget) else { return Digest::default() };
        let rows = describe::data_of(children);
        let mut digest = describe::list(&reader, &rows, Some("row"));
        digest.notes.insert(0, names(&reader.columns));
        digest.highlights.extend(beside_rows(children));
        digest
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        match TableReader::for_rows(source, children, budget) {
            Some(reader) => describe::runs(&reader, children, runs),
            None => vec![String::new(); runs.len()],
        }
    }

    fn to_json<'a>(&self, source: &'a str, section: &Section, budget: &Budget) -> Option<Cow<'a, str>> {
        if !section.is_whole() {
            let reader = TableReader::for_rows(source, std::slice::from_ref(section), budget)?;
            return Some(Cow::Owned(reader.view(section).json.into_owned()));
        }
        let children = self.split(source, section, budget).ok()?;
        let mut json = String::from("[");
        if let Some(reader) = TableReader::for_rows(source, &children, budget) {
            for row in budget.sections(describe::data_of(&children)) {
                push_key(&mut json, None);
                reader.write(&mut json, row);
            }
        } else if are_tables(&children) {
            for table in &children {
                push_key(&mut json, None);
                json.push_str(&self.to_json(source, table, budget)?);
            }
        }
        Some(Cow::Owned(json + "]"))
    }
}

/// What stands beside the rows, which an outline would otherwise hide in a range of them.
fn beside_rows(children: &[Section]) -> Vec<Highlight> {
    let highlight = |child: &Section| {
        let label = child.known_label().filter(|label| label.role != Role::Boilerplate)?;
        let text = match label.title.as_str() {
            title if title.is_empty() || label.role == Role::Lead => label.summary.clone(),
            // Its count is left to its own line, so that the only count of rows is the main table's.
            title if remarks::is_table(child) => {
                format!("{title}, with {}", label.summary.split_once("; ").map_or("", |(_, names)| names))
            }
            title => format!("{title}: {}", label.summary),
        };
        (!label.summary.is_empty()).then(|| Highlight { range: child.range.clone(), text })
    };
    let mut all: Vec<_> = children.iter().filter_map(highlight).collect();
    // A title and a grand total tell more than the subtotals between them.
    if all.len() > MAX_HIGHLIGHTS {
        all.drain(1..=all.len() - MAX_HIGHLIGHTS);
    }
    all
}

struct TableReader<'a> {
    source: &'a str,
    budget: &'a Budget<'a>,
    columns: Columns,
}

impl<'a> TableReader<'a> {
    fn for_rows(source: &'a str, rows: &[Section], budget: &'a Budget<'a>) -> Option<Self> {
        Some(Self { source, budget, columns: TableNode::columns(source, rows)? })
    }

    fn write(&self, json: &mut String, row: &Section) {
        self.columns.write(json, row.text(self.source));
    }
}

impl<'a> Reader<'a> for TableReader<'a> {
    fn source(&self) -> &'a str {
        self.source
    }

    fn budget(&self) -> &Budget<'_> {
        self.budget
    }

    fn exact_bytes(&self) -> usize {
        EXACT_BYTES
    }

    fn key(&self, _: &Section) -> Option<Cow<'a, str>> {
        None
    }

    fn view(&self, row: &Section) -> View<'a> {
        let mut json = String::with_capacity(row.range.len().min(USUAL_ROW_BYTES) * JSON_GROWTH);
        self.write(&mut json, row);
        View::whole(json)
    }
}
