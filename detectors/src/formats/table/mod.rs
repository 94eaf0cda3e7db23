//! Tables: CSV and its relations, Markdown, SQL shells and space-aligned columns.
//!
//! The first child is the header, with any title above it. Each row's dialect says where the header
//! is, so that a row can be read alone.

mod aligned;
mod cells;
mod delimited;
mod dialect;
mod layout;

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::lines::{head, lines};

use super::code;
use crate::budget::Budget;
use crate::data::describe::{self, Reader, View};
use crate::data::stray::stray_text;
use crate::data::write::{push_key, push_typed};
use crate::detector::Detector;
use crate::text::sample::{Sample, Share};
use crate::{Digest, Fallback, Format, Highlight, Kind, Label, Role, Section, Step, clip, detect};
use dialect::TableNode;
use layout::{Columns, Layout, Proof, TableStyle};

pub const EXAMPLE: &str = "id,title,pages\n1,One,120\n2,Two,310\n3,Three,95\n4,Four,48\n";

/// How much is shown of the column names, and of the title above them.
const NAMES_BYTES: usize = 600;
/// A footer is shown whole unless it has this many lines of words, or more than a border and two such texts.
const LONG_FOOTER_LINES: usize = 8;
const MAX_FOOTER_BYTES: usize = layout::MAX_HEADER_BYTES + 2 * NAMES_BYTES;
/// Figures count every row up to this many bytes of them.
const EXACT_BYTES: usize = 4_000_000;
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
    // Source code can have commas in just the places where a table would.
    is_table(text, Proof::Header).then(|| code::sniff(text).unwrap_or(Kind::Csv.into()))
}

/// A table, if `text` has steady columns.
pub fn sniff_columns(text: &str) -> Option<Format> {
    is_table(text, Proof::Columns).then(|| Kind::Csv.into())
}

fn is_table(text: &str, proof: Proof) -> bool {
    Layout::find(text, 0..text.len(), proof).is_some_and(|layout| layout.holds_throughout(text))
}

pub struct Table;

impl Detector for Table {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        if !section.is_whole() {
            return Ok(Vec::new());
        }
        budget.check_depth()?;
        let (layout, columns) =
            read(source, section).ok_or_else(|| Fallback::Syntax("it has no header row".into()))?;
        let mut children = Vec::new();
        let mut at = layout.body.start;
        if layout.has_header {
            at = header_end(source, &layout);
            let title = title(&source[section.range.start..layout.body.start]);
            let label = Label { role: Role::Lead, ..Label::new("header", title) };
            children
                .push(Section::new(section.range.start..at, TableNode::Header.format()).with_label(label));
        } else if !source[section.range.start..at].trim().is_empty() {
            children.push(stray_text(source, section.range.start..at));
        }
        let format = TableNode::Row(layout.clone()).format();
        // Lines that are no rows: rules and empty rows go with a neighbour, other text stands alone.
        let mut other_start = at;
        let mut has_words = false;
        while at < section.range.end {
            let row = &source[at..section.range.end];
            let row = &row[..layout.row_length(row, budget)];
            budget.spend(row.len())?;
            let end = at + row.len();
            match classify(row.trim(), &layout, columns.names.len()) {
                LineRole::Filler => {}
                LineRole::Text => has_words = true,
                LineRole::Row => {
                    children.extend(has_words.then(|| stray_text(source, other_start..at)));
                    let lead = if has_words { 0 } else { at - other_start };
                    children.push(Section { lead, ..Section::new(at..end, format.clone()) });
                    other_start = end;
                    has_words = false;
                }
            }
            at = end;
        }
        if !source[other_start..at].trim().is_empty() {
            children.push(footer(source, other_start..at));
        }
        Ok(children)
    }

    fn label(&self, source: &str, section: &Section, budget: &Budget) -> Label {
        match TableReader::for_rows(source, std::slice::from_ref(section), budget) {
            Some(reader) => describe::label(Some(Step::Item), &reader.view(section)),
            None => {
                Label::new("", read(source, section).map(|(_, columns)| names(&columns)).unwrap_or_default())
            }
        }
    }

    fn digest(&self, source: &str, _: &Section, children: &[Section], budget: &Budget) -> Digest {
        let Some(reader) = TableReader::for_rows(source, children, budget) else { return Digest::default() };
        let rows = describe::data_of(children);
        let mut digest = describe::list(&reader, &rows, Some("row"));
        digest.notes.insert(0, names(&reader.columns));
        let header = children.first().filter(|first| TableNode::of(first) == Some(TableNode::Header));
        let title =
            header.map(|header| (header.range.clone(), detect::label(source, header, budget).summary));
        digest.highlights.extend(
            title.filter(|(_, text)| !text.is_empty()).map(|(range, text)| Highlight { range, text }),
        );
        digest.highlights.extend(describe::closing_text(source, children));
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
        }
        Some(Cow::Owned(json + "]"))
    }
}

fn read(source: &str, table: &Section) -> Option<(Layout, Columns)> {
    let find = |proof| Layout::find(source, table.range.clone(), proof);
    let layout = find(Proof::Columns).or_else(|| find(Proof::Hinted))?;
    Columns::of(source, &layout).map(|columns| (layout, columns))
}

/// The text above the header, without the empty cells that a spreadsheet pads it with.
fn title(text: &str) -> String {
    let lines = text.lines().map(|line| line.trim_matches(['\u{feff}', ',', ';', '\t', ' ']));
    let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !cells::is_rule(line)).collect();
    clip(&lines.join(" / "), NAMES_BYTES).into_owned()
}

fn names(columns: &Columns) -> String {
    format!(
        "{}: {}",
        crate::count(columns.names.len(), "column"),
        clip(&columns.names.join(", "), NAMES_BYTES)
    )
}

/// The end of the header row, or of the rule under it.
fn header_end(source: &str, layout: &Layout) -> usize {
    let body = &source[layout.body.clone()];
    let end = layout.body.start + layout.row_length(body, &Budget::unlimited());
    let reach = if layout.style == TableStyle::Ruled { 2 } else { 1 };
    let mut below = lines(source, end..layout.body.end).take(reach);
    below.find(|line| cells::is_rule(line.trimmed())).map_or(end, |rule| rule.end)
}

enum LineRole {
    Row,
    /// A rule or an empty row.
    Filler,
    Text,
}

fn classify(line: &str, layout: &Layout, columns: usize) -> LineRole {
    let is_row = match layout.style {
        TableStyle::Delimited(separator) if line.bytes().all(|byte| byte == separator) => {
            return LineRole::Filler;
        }
        TableStyle::Delimited(separator) => {
            columns <= 2 || separator == b'\t' && !line.contains(' ') || line.as_bytes().contains(&separator)
        }
        // `| - | - |` is a row.
        _ if line.is_empty() || cells::is_rule(line) && !line.contains(" - ") => return LineRole::Filler,
        TableStyle::Ruled => line.contains(cells::BARS),
        TableStyle::Aligned => {
            line.contains("  ") || line.split(' ').count() >= columns && !line.starts_with(['(', '['])
        }
    };
    if is_row { LineRole::Row } else { LineRole::Text }
}

/// What follows the last row. A bottom border alone is not worth showing.
fn footer(source: &str, range: Range<usize>) -> Section {
    let text = &source[range.clone()];
    let words: Vec<_> =
        head(text, MAX_FOOTER_BYTES).lines().filter(|line| line.contains(char::is_alphanumeric)).collect();
    if text.len() > MAX_FOOTER_BYTES || words.len() >= LONG_FOOTER_LINES {
        return stray_text(source, range);
    }
    let role = if words.is_empty() { Role::Boilerplate } else { Role::Value };
    let summary =
        if words.is_empty() { "end of the table".into() } else { words.join(" ").trim().to_owned() };
    Section::new(range, Kind::Prose).with_label(Label { role, ..Label::new("", summary) })
}

struct TableReader<'a> {
    source: &'a str,
    budget: &'a Budget<'a>,
    columns: Columns,
    /// SQL shells print a missing value as `NULL`.
    has_nulls: bool,
}

impl<'a> TableReader<'a> {
    fn for_rows(source: &'a str, rows: &[Section], budget: &'a Budget<'a>) -> Option<Self> {
        let layout = rows.iter().find_map(|row| TableNode::of(row)?.into_layout())?;
        Some(Self {
            source,
            budget,
            columns: Columns::of(source, &layout)?,
            has_nulls: layout.style == TableStyle::Ruled,
        })
    }

    fn write(&self, json: &mut String, row: &Section) {
        json.push('{');
        for (at, cell) in self.columns.cells(row.text(self.source)).iter().enumerate() {
            match self.columns.names.get(at) {
                Some(name) => push_key(json, Some(name)),
                None if cell.is_empty() => continue,
                None => push_key(json, Some(&format!("column{}", at + 1))),
            }
            push_typed(json, if self.has_nulls && cell == "NULL" { "" } else { cell });
        }
        json.push('}');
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
