//! TOML. Headers that follow each other and share their first keys make one section.

mod statements;

use std::borrow::Cow;
use std::ops::Range;

use ::toml::de::{DeTable, DeValue};

use super::describe::{self, CONVERTED_BYTES, Reader, View};
use super::value::{is_number, push_key, push_string};
use super::{Clock, document_in, head};
use crate::detector::Detector;
use crate::{Digest, Fallback, Format, Kind, Label, Limits, Section, Step};
use statements::{Statement, StatementKind, statements};

/// What a section is. A depth is the number of keys that its headers have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// A table, or all of a `[[list]]`. The whole document has depth 0.
    Group(usize),
    /// One table of a `[[list]]`.
    Item(usize),
    Pair,
    /// An item of an inline array.
    Inline,
}

impl Part {
    fn of(section: &Section) -> Self {
        let (name, depth) = section.format.dialect.split_once(' ').unwrap_or((&section.format.dialect, ""));
        match (name, depth.parse().unwrap_or(0)) {
            ("item", depth) => Self::Item(depth),
            ("pair", _) => Self::Pair,
            ("inline", _) => Self::Inline,
            (_, depth) => Self::Group(depth),
        }
    }

    fn section(self, range: Range<usize>) -> Section {
        let dialect = match self {
            Self::Group(depth) => smol_str::format_smolstr!("group {depth}"),
            Self::Item(depth) => smol_str::format_smolstr!("item {depth}"),
            Self::Pair => "pair".into(),
            Self::Inline => "inline".into(),
        };
        Section::new(range, Format::new(Kind::Toml, dialect))
    }
}

pub struct Toml;

impl Detector for Toml {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let mut clock = Clock::start(limits)?;
        let mut children = match Part::of(section) {
            Part::Pair | Part::Inline => inline_items(source, section).unwrap_or_default(),
            Part::Group(depth) | Part::Item(depth) => table_parts(source, section, depth, &mut clock)?,
        };
        // The header or key before the first child, and comments anywhere, must not be lost.
        let mut at = section.range.start;
        for child in &mut children {
            let gap =
                source[at..child.range.start].trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            (child.lead, at) = (gap.len(), child.range.end);
        }
        if let Some(last) = children.last_mut().filter(|_| source[at..section.range.end].contains('#')) {
            last.range.end = section.range.end;
        }
        Ok(children)
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        let reader = TomlReader(source);
        let step = match Part::of(section) {
            Part::Item(_) | Part::Inline => Some(Step::Item),
            Part::Group(_) | Part::Pair => reader.key(section).map(|key| Step::Key(key.into_owned())),
        };
        describe::label(step, &reader.view(section))
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section]) -> Digest {
        describe::digest(&TomlReader(source), parent, children)
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        describe::runs(&TomlReader(source), children, runs)
    }

    fn decode(&self, source: &str, section: &Section) -> Option<String> {
        let is_string = source[value_start(source, section)?..].starts_with(['"', '\'']);
        is_string.then(|| document_in(&to_json(source, section)?)).flatten()
    }

    fn to_json<'a>(&self, source: &'a str, section: &Section) -> Option<Cow<'a, str>> {
        to_json(source, section).map(Cow::Owned)
    }
}

/// Whether `text` starts with TOML statements, under at least one header, that the parser accepts.
pub fn sniff(text: &str) -> bool {
    let sample = head(text, 32 * 1024);
    let found = statements(sample, 0..sample.len()).take(60);
    let found: Vec<_> =
        found.filter(|statement| statement.range.end < sample.len() || sample.len() == text.len()).collect();
    let is_likely = found.len() >= 4
        && found.iter().all(|statement| statement.kind != StatementKind::Foreign)
        && found.iter().any(Statement::is_header)
        && !found.iter().all(Statement::is_header);
    is_likely
        && found.last().is_some_and(|last| DeTable::parse(without_mark(&sample[..last.range.end])).is_ok())
}

fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The pairs and inner tables of a table, or the tables of a list.
fn table_parts(
    source: &str,
    section: &Section,
    depth: usize,
    clock: &mut Clock,
) -> Result<Vec<Section>, Fallback> {
    let is_own = |statement: &Statement<'_>| statement.is_header() && statement.path().nth(depth).is_none();
    let mut statements = statements(source, section.range.clone()).peekable();
    let is_list = Part::of(section) == Part::Group(depth)
        && statements.peek().is_some_and(|first| first.kind == StatementKind::ListItem && is_own(first));
    if !is_list {
        statements.next_if(is_own);
    }
    let mut children: Vec<Section> = Vec::new();
    let mut group = None;
    for statement in statements {
        clock.tick()?;
        let starts = match statement.kind {
            StatementKind::ListItem if is_list && is_own(&statement) => Some(Part::Item(depth)),
            StatementKind::Table | StatementKind::ListItem if !is_list => {
                let key = statement.path().nth(depth);
                let is_new = key.is_some() && key != group;
                group = key.or(group);
                is_new.then_some(Part::Group(depth + 1))
            }
            StatementKind::Pair { .. } if !is_list && group.is_none() => Some(Part::Pair),
            _ => None,
        };
        match (starts, children.last_mut()) {
            (Some(part), _) => children.push(part.section(statement.range)),
            (None, Some(last)) => last.range.end = statement.range.end,
            (None, None) => return Err(Fallback::Syntax("it starts with neither a header nor a key".into())),
        }
    }
    Ok(children)
}

fn value_start(source: &str, section: &Section) -> Option<usize> {
    match Part::of(section) {
        Part::Inline => Some(section.range.start),
        Part::Pair => match statements(source, section.range.clone()).next()? {
            // The value of `a.b = 1` is a table, and is not all after the `=`.
            pair if pair.path().count() > 1 => None,
            Statement { kind: StatementKind::Pair { value_start }, .. } => Some(value_start),
            _ => None,
        },
        Part::Group(_) | Part::Item(_) => None,
    }
}

/// `text`, a value and perhaps a comment, as the one pair of a document.
fn as_document(text: &str) -> String {
    format!("v={text}")
}

fn inline_items(source: &str, section: &Section) -> Option<Vec<Section>> {
    let start = value_start(source, section).filter(|&start| source[start..].starts_with('['))?;
    let document = as_document(&source[start..section.range.end]);
    let table = DeTable::parse(&document).ok()?;
    let items = table.get_ref().values().next()?.get_ref().as_array()?;
    let place = |at: usize| start + at - as_document("").len();
    Some(
        items
            .iter()
            .map(|item| Part::Inline.section(place(item.span().start)..place(item.span().end)))
            .collect(),
    )
}

fn to_json(source: &str, section: &Section) -> Option<String> {
    let (part, text) = (Part::of(section), without_mark(section.text(source)));
    let (document, depth) = match part {
        Part::Group(depth) | Part::Item(depth) => (Cow::Borrowed(text), depth),
        Part::Pair => (Cow::Borrowed(text), 1),
        Part::Inline => (Cow::Owned(as_document(text)), 1),
    };
    // The parser would keep a file's line endings in its multi-line strings.
    let document = if document.contains('\r') { document.replace("\r\n", "\n").into() } else { document };
    let root = DeValue::Table(DeTable::parse(&document).ok()?.into_inner());
    let mut value = &root;
    for _ in 0..depth {
        value = value.as_table()?.values().next()?.get_ref();
    }
    if let Part::Item(_) = part {
        value = value.as_array()?.first()?.get_ref();
    }
    let mut json = String::with_capacity(text.len());
    write(&mut json, value);
    Some(json)
}

/// The parser limits nesting, and with it this recursion.
fn write(json: &mut String, value: &DeValue<'_>) {
    let push_number = |json: &mut String, text: &str| match text.trim_start_matches('+') {
        number if is_number(number) => json.push_str(number),
        other => push_string(json, other),
    };
    match value {
        DeValue::String(text) => push_string(json, text),
        DeValue::Integer(integer) => match i128::from_str_radix(integer.as_str(), integer.radix()) {
            Ok(number) => json.push_str(&number.to_string()),
            Err(_) => push_number(json, integer.as_str()),
        },
        DeValue::Float(float) => push_number(json, float.as_str()),
        DeValue::Boolean(boolean) => json.push_str(&boolean.to_string()),
        DeValue::Datetime(time) => push_string(json, &time.to_string()),
        DeValue::Array(items) => {
            json.push('[');
            for item in items.iter() {
                push_key(json, None);
                write(json, item.get_ref());
            }
            json.push(']');
        }
        DeValue::Table(table) => {
            let mut members: Vec<_> = table.iter().collect();
            members.sort_by_key(|(key, _)| key.span().start);
            json.push('{');
            for (key, member) in members {
                push_key(json, Some(key.get_ref()));
                write(json, member.get_ref());
            }
            json.push('}');
        }
    }
}

struct TomlReader<'a>(&'a str);

impl<'a> Reader<'a> for TomlReader<'a> {
    fn source(&self) -> &'a str {
        self.0
    }

    fn exact_bytes(&self) -> usize {
        1_000_000
    }

    fn key(&self, section: &Section) -> Option<Cow<'a, str>> {
        let position = match Part::of(section) {
            Part::Group(depth) => depth.checked_sub(1)?,
            Part::Pair => 0,
            Part::Item(_) | Part::Inline => return None,
        };
        statements(self.0, section.range.clone()).next()?.path().nth(position)
    }

    fn needs_parser(&self, section: &Section) -> bool {
        matches!(Part::of(section), Part::Pair | Part::Inline)
    }

    fn view(&self, section: &Section) -> View<'a> {
        let is_short = section.range.len() <= CONVERTED_BYTES;
        let whole = is_short.then(|| to_json(self.0, section)).flatten().map(View::whole);
        whole.or_else(|| View::abridged(self, section)).unwrap_or_else(|| {
            View::of_text(
                &self.0[value_start(self.0, section).unwrap_or(section.range.start)..section.range.end],
            )
        })
    }
}
