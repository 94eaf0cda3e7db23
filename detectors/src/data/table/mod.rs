//! Tables: CSV and its relations, Markdown, SQL shells and space-aligned columns.
//!
//! The first child is the header, with any title above it. Each row's dialect says where the header
//! is, so that a row can be read alone.

mod aligned;
mod cells;
mod delimited;
mod layout;

use std::borrow::Cow;
use std::ops::Range;

pub use layout::Proof;

use super::describe::{self, Reader, View};
use super::value::{push_key, push_typed};
use super::{Clock, UNHURRIED, aside};
use crate::detector::Detector;
use crate::{Digest, Fallback, Format, Highlight, Kind, Label, Limits, Role, Section, Step, clip};
use layout::{Columns, Layout, Style};

const HEADER: &str = "header";
const NAMES_BYTES: usize = 600;

pub struct Table;

pub fn sniff(text: &str, proof: Proof) -> bool {
    Layout::find(text, 0..text.len(), proof).is_some_and(|layout| layout.holds_throughout(text))
}

impl Detector for Table {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        if !section.format.dialect.is_empty() {
            return Ok(Vec::new());
        }
        let mut clock = Clock::start(limits)?;
        let (layout, columns) =
            read(source, section).ok_or_else(|| Fallback::Syntax("it has no header row".into()))?;
        let mut children = Vec::new();
        let mut at = layout.body.start;
        if layout.has_header {
            at = header_end(source, &layout);
            let title = title(&source[section.range.start..layout.body.start]);
            let label = Label { role: Role::Lead, ..Label::new(HEADER, title) };
            children.push(
                Section::new(section.range.start..at, Format::new(Kind::Csv, HEADER)).with_label(label),
            );
        } else if !source[section.range.start..at].trim().is_empty() {
            children.push(aside(source, section.range.start..at));
        }
        let format = Format::new(Kind::Csv, dialect(&layout));
        // Lines that are no rows: rules and empty rows go with a neighbour, other text stands alone.
        let (mut other_start, mut has_words) = (at, false);
        while at < section.range.end {
            clock.tick()?;
            let row = &source[at..section.range.end];
            let row = &row[..layout.row_length(row)];
            let end = at + row.len();
            match classify(row.trim(), &layout, columns.names.len()) {
                Line::Filler => {}
                Line::Text => has_words = true,
                Line::Row => {
                    children.extend(has_words.then(|| aside(source, other_start..at)));
                    let lead = if has_words { 0 } else { at - other_start };
                    children.push(Section { lead, ..Section::new(at..end, format.clone()) });
                    (other_start, has_words) = (end, false);
                }
            }
            at = end;
        }
        if !source[other_start..at].trim().is_empty() {
            children.push(footer(source, other_start..at));
        }
        Ok(children)
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        match TableReader::for_rows(source, std::slice::from_ref(section)) {
            Some(reader) => describe::label(Some(Step::Item), &reader.view(section)),
            None => {
                Label::new("", read(source, section).map(|(_, columns)| names(&columns)).unwrap_or_default())
            }
        }
    }

    fn digest(&self, source: &str, _: &Section, children: &[Section]) -> Digest {
        let Some(reader) = TableReader::for_rows(source, children) else { return Digest::default() };
        let rows = describe::data_of(children);
        let mut digest = describe::list(&reader, &rows, Some("row"));
        digest.notes.insert(0, names(&reader.columns));
        let header = children.first().filter(|first| first.format.dialect == HEADER);
        let title = header.map(|header| (header.range.clone(), crate::label(source, header).summary));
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
        runs: &[Range<usize>],
    ) -> Vec<String> {
        match TableReader::for_rows(source, children) {
            Some(reader) => describe::runs(&reader, children, runs),
            None => vec![String::new(); runs.len()],
        }
    }

    fn to_json<'a>(&self, source: &'a str, section: &Section) -> Option<Cow<'a, str>> {
        if !section.format.dialect.is_empty() {
            return Some(TableReader::for_rows(source, std::slice::from_ref(section))?.view(section).json);
        }
        let children = self.split(source, section, &UNHURRIED).ok()?;
        let mut json = String::from("[");
        if let Some(reader) = TableReader::for_rows(source, &children) {
            for row in describe::data_of(&children) {
                push_key(&mut json, None);
                reader.write(&mut json, row);
            }
        }
        Some(Cow::Owned(json + "]"))
    }
}

fn read(source: &str, table: &Section) -> Option<(Layout, Columns)> {
    let find = |proof| Layout::find(source, table.range.clone(), proof);
    let layout = find(Proof::Columns).or_else(|| find(Proof::None))?;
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
    let end = layout.body.start + layout.row_length(body);
    let reach = if layout.style == Style::Ruled { 2 } else { 1 };
    let mut below = super::lines::lines(source, end..layout.body.end).take(reach);
    below.find(|line| cells::is_rule(line.text)).map_or(end, |rule| rule.end)
}

enum Line {
    Row,
    Filler,
    Text,
}

fn classify(line: &str, layout: &Layout, columns: usize) -> Line {
    let is_row = match layout.style {
        Style::Delimited(separator) if line.bytes().all(|byte| byte == separator) => return Line::Filler,
        Style::Delimited(separator) => {
            columns <= 2 || separator == b'\t' && !line.contains(' ') || line.as_bytes().contains(&separator)
        }
        // `| - | - |` is a row.
        _ if line.is_empty() || cells::is_rule(line) && !line.contains(" - ") => return Line::Filler,
        Style::Ruled => line.contains(cells::BARS),
        Style::Aligned => {
            line.contains("  ") || line.split(' ').count() >= columns && !line.starts_with(['(', '['])
        }
    };
    if is_row { Line::Row } else { Line::Text }
}

/// What follows the last row. A bottom border alone is not worth showing.
fn footer(source: &str, range: Range<usize>) -> Section {
    let text = &source[range.clone()];
    let words: Vec<_> = text.lines().filter(|line| line.contains(char::is_alphanumeric)).take(8).collect();
    if text.len() > 2 * NAMES_BYTES + layout::MAX_HEADER_BYTES || words.len() == 8 {
        return aside(source, range);
    }
    let role = if words.is_empty() { Role::Boilerplate } else { Role::Value };
    let summary =
        if words.is_empty() { "end of the table".into() } else { words.join(" ").trim().to_owned() };
    Section::new(range, Kind::Prose).with_label(Label { role, ..Label::new("", summary) })
}

/// A layout as a row's dialect: its style, `h` or `-` for a header or none, and its range.
fn dialect(layout: &Layout) -> String {
    let style = match layout.style {
        Style::Delimited(separator) => char::from(separator),
        Style::Ruled => 'r',
        Style::Aligned => 'a',
    };
    format!("{style}{}{}-{}", if layout.has_header { 'h' } else { '-' }, layout.body.start, layout.body.end)
}

fn layout_in(dialect: &str) -> Option<Layout> {
    let (start, end) = dialect.get(2..)?.split_once('-')?;
    let style = match dialect.as_bytes()[0] {
        b'r' => Style::Ruled,
        b'a' => Style::Aligned,
        separator => Style::Delimited(Some(separator).filter(u8::is_ascii)?),
    };
    Some(Layout {
        style,
        body: start.parse().ok()?..end.parse().ok()?,
        has_header: dialect.as_bytes()[1] == b'h',
    })
}

struct TableReader<'a> {
    source: &'a str,
    columns: Columns,
    /// SQL shells print a missing value as `NULL`.
    has_nulls: bool,
}

impl<'a> TableReader<'a> {
    fn for_rows(source: &'a str, rows: &[Section]) -> Option<Self> {
        let layout = rows.iter().find_map(|row| layout_in(&row.format.dialect))?;
        Some(Self { source, columns: Columns::of(source, &layout)?, has_nulls: layout.style == Style::Ruled })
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

    fn exact_bytes(&self) -> usize {
        4_000_000
    }

    fn key(&self, _: &Section) -> Option<Cow<'a, str>> {
        None
    }

    fn view(&self, row: &Section) -> View<'a> {
        let mut json = String::with_capacity(row.range.len().min(4096) * 3);
        self.write(&mut json, row);
        View::whole(json)
    }
}
