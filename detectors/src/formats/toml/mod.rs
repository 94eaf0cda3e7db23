//! TOML. Headers that follow each other and share their first keys make one section.

mod statements;

use std::borrow::Cow;
use std::ops::Range;

use ::toml::de::{DeTable, DeValue};
use foldout_base::json::push_quoted;
use foldout_base::lines::head;

use crate::budget::Budget;
use crate::data::describe::{self, CONVERTED_BYTES, Columns, Reader, View, without_columns};
use crate::data::value::long_string;
use crate::data::write::{is_number, push_key};
use crate::detector::Detector;
use crate::text::sample::{Sample, Share};
use crate::{Digest, Fallback, Format, Kind, Label, Section, Step};
use statements::{Statement, StatementKind, array_items, statements};

pub const EXAMPLE: &str = "title = \"Shelf\"\n\n[owner]\nname = \"Ada\"\nbooks = [1, 2]\n";

/// How much is checked to recognise TOML.
const SAMPLE_BYTES: usize = 32 * 1024;
const SAMPLE_STATEMENTS: usize = 60;
const MIN_STATEMENTS: usize = 4;
/// Figures count every record up to this many bytes of them.
const EXACT_BYTES: usize = 1_000_000;
/// The parser cannot be stopped and takes many times its input in memory, so longer arrays are not checked.
const CHECKED_ARRAY_BYTES: usize = 1 << 20;

/// What a section is. A depth is the number of keys that its headers have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TomlNode {
    /// A table, or all of a `[[list]]`. The whole document has depth 0.
    Group(usize),
    /// One table of a `[[list]]`.
    Item(usize),
    Pair,
    /// An item of an inline array.
    Inline,
}

impl TomlNode {
    fn of(section: &Section) -> Self {
        let dialect = without_columns(section).format.dialect;
        let (name, depth) = dialect.split_once(' ').unwrap_or((&dialect, ""));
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
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        let mut children = match TomlNode::of(section) {
            TomlNode::Pair | TomlNode::Inline => inline_items(source, section, budget).unwrap_or_default(),
            TomlNode::Group(depth) | TomlNode::Item(depth) => table_parts(source, section, depth, budget)?,
        };
        // The header or key before the first child, and comments anywhere, must not be lost.
        let mut at = section.range.start;
        for child in budget.watch(&mut children, |child| child.range.len()) {
            let gap =
                source[at..child.range.start].trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            child.lead = gap.len();
            at = child.range.end;
        }
        if let Some(last) = children.last_mut().filter(|_| source[at..section.range.end].contains('#')) {
            last.range.end = section.range.end;
        }
        if children
            .first()
            .is_some_and(|first| matches!(TomlNode::of(first), TomlNode::Item(_) | TomlNode::Inline))
        {
            Columns::mark(&TomlReader { source, budget }, &mut children);
        }
        Ok(children)
    }

    fn label(&self, source: &str, section: &Section, budget: &Budget) -> Label {
        let reader = TomlReader { source, budget };
        let step = match TomlNode::of(section) {
            TomlNode::Item(_) | TomlNode::Inline => Some(Step::Item),
            TomlNode::Group(_) | TomlNode::Pair => reader.key(section).map(|key| Step::Key(key.into_owned())),
        };
        describe::label_in_list(step, &reader.view(section), Columns::of(section).as_ref())
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        describe::digest(&TomlReader { source, budget }, parent, children)
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        describe::runs(&TomlReader { source, budget }, children, runs)
    }

    fn decode(&self, source: &str, section: &Section) -> Option<String> {
        let is_string =
            source[value_start(source, section, &Budget::unlimited())?..].starts_with(['"', '\'']);
        is_string.then(|| long_string(&to_json(source, section)?)).flatten()
    }

    fn to_json<'a>(&self, source: &'a str, section: &Section, _: &Budget) -> Option<Cow<'a, str>> {
        to_json(source, section).map(Cow::Owned)
    }
}

pub fn explains(sample: &Sample) -> Share {
    let has_long_strings = sample.lines().any(|line| line.contains("\"\"\"") || line.contains("'''"));
    let fits = |line: &str| {
        has_long_strings || line.contains('=') || line.starts_with(['[', ']', '#', '"', ' ', '\t'])
    };
    if sample.is_web_page() { Share::NONE } else { sample.share(fits) }
}

/// The format of a text that is named as TOML. Any text may be.
pub fn confirm(_text: &str) -> Option<Format> {
    Some(Kind::Toml.into())
}

/// TOML, if `text` starts with statements, under at least one header, that the parser accepts.
pub fn sniff(text: &str) -> Option<Format> {
    let sample = head(text, SAMPLE_BYTES);
    let is_cut = sample.len() < text.len();
    let found: Vec<_> = statements(sample, 0..sample.len(), &Budget::unlimited())
        .take(SAMPLE_STATEMENTS)
        .filter(|statement| !is_cut || statement.range.end < sample.len())
        .collect();
    let is_likely = found.len() >= MIN_STATEMENTS
        && found.iter().all(|statement| statement.kind != StatementKind::Foreign)
        && found.iter().any(Statement::is_header)
        && !found.iter().all(Statement::is_header);
    let whole_statements = &sample[..found.last()?.range.end];
    (is_likely && DeTable::parse(without_boms(whole_statements)).is_ok()).then(|| Kind::Toml.into())
}

fn without_boms(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The pairs and inner tables of a table, or the tables of a list.
fn table_parts(
    source: &str,
    section: &Section,
    depth: usize,
    budget: &Budget,
) -> Result<Vec<Section>, Fallback> {
    let is_own = |statement: &Statement<'_>| statement.is_header() && statement.path().nth(depth).is_none();
    let mut statements = statements(source, section.range.clone(), budget).peekable();
    let is_list = TomlNode::of(section) == TomlNode::Group(depth)
        && statements.peek().is_some_and(|first| first.kind == StatementKind::ListItem && is_own(first));
    if !is_list {
        statements.next_if(is_own);
    }
    let mut children: Vec<Section> = Vec::new();
    let mut group = None;
    for statement in statements {
        let starts = match statement.kind {
            StatementKind::ListItem if is_list && is_own(&statement) => Some(TomlNode::Item(depth)),
            StatementKind::Table | StatementKind::ListItem if !is_list => {
                let key = statement.path().nth(depth);
                let is_new = key.is_some() && key != group;
                group = key.or(group);
                is_new.then_some(TomlNode::Group(depth + 1))
            }
            StatementKind::Pair { .. } if !is_list && group.is_none() => Some(TomlNode::Pair),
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

fn value_start(source: &str, section: &Section, budget: &Budget) -> Option<usize> {
    match TomlNode::of(section) {
        TomlNode::Inline => Some(section.range.start),
        TomlNode::Pair => match statements(source, section.range.clone(), budget).next()? {
            // The value of `a.b = 1` is a table, and is not all after the `=`.
            pair if pair.path().count() > 1 => None,
            Statement { kind: StatementKind::Pair { value_start }, .. } => Some(value_start),
            _ => None,
        },
        TomlNode::Group(_) | TomlNode::Item(_) => None,
    }
}

/// `text`, a value and perhaps a comment, as the one pair of a document.
fn as_document(text: &str) -> String {
    format!("v={text}")
}

/// The items of a value that is an array.
fn inline_items(source: &str, section: &Section, budget: &Budget) -> Option<Vec<Section>> {
    let start = value_start(source, section, budget).filter(|&start| source[start..].starts_with('['))?;
    let array = &source[start..section.range.end];
    if array.len() <= CHECKED_ARRAY_BYTES {
        DeTable::parse(&as_document(array)).ok()?;
    }
    let items = array_items(&source.as_bytes()[..section.range.end], start, budget)?;
    Some(budget.watch(items, Range::len).map(|item| TomlNode::Inline.section(item)).collect())
}

fn to_json(source: &str, section: &Section) -> Option<String> {
    let part = TomlNode::of(section);
    let text = without_boms(section.text(source));
    let (document, depth) = match part {
        TomlNode::Group(depth) | TomlNode::Item(depth) => (Cow::Borrowed(text), depth),
        TomlNode::Pair => (Cow::Borrowed(text), 1),
        TomlNode::Inline => (Cow::Owned(as_document(text)), 1),
    };
    // The parser would keep a file's line endings in its multi-line strings.
    let document = if document.contains('\r') { document.replace("\r\n", "\n").into() } else { document };
    let root = DeValue::Table(DeTable::parse(&document).ok()?.into_inner());
    let mut value = &root;
    for _ in 0..depth {
        value = value.as_table()?.values().next()?.get_ref();
    }
    if let TomlNode::Item(_) = part {
        value = value.as_array()?.first()?.get_ref();
    }
    let mut json = String::with_capacity(text.len());
    write(&mut json, value);
    Some(json)
}

/// The parser limits nesting, and with it this recursion.
fn write(json: &mut String, value: &DeValue<'_>) {
    match value {
        DeValue::String(text) => push_quoted(text, json),
        DeValue::Integer(integer) => match i128::from_str_radix(integer.as_str(), integer.radix()) {
            Ok(number) => json.push_str(&number.to_string()),
            Err(_) => push_number(json, integer.as_str()),
        },
        DeValue::Float(float) => push_number(json, float.as_str()),
        DeValue::Boolean(boolean) => json.push_str(&boolean.to_string()),
        DeValue::Datetime(time) => push_quoted(&time.to_string(), json),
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

/// JSON has no `inf` or `nan`, so they are strings.
fn push_number(json: &mut String, text: &str) {
    match text.trim_start_matches('+') {
        number if is_number(number) => json.push_str(number),
        other => push_quoted(other, json),
    }
}

struct TomlReader<'a> {
    source: &'a str,
    budget: &'a Budget<'a>,
}

impl<'a> Reader<'a> for TomlReader<'a> {
    fn source(&self) -> &'a str {
        self.source
    }

    fn budget(&self) -> &Budget<'_> {
        self.budget
    }

    fn exact_bytes(&self) -> usize {
        EXACT_BYTES
    }

    fn key(&self, section: &Section) -> Option<Cow<'a, str>> {
        let position = match TomlNode::of(section) {
            TomlNode::Group(depth) => depth.checked_sub(1)?,
            TomlNode::Pair => 0,
            TomlNode::Item(_) | TomlNode::Inline => return None,
        };
        statements(self.source, section.range.clone(), self.budget).next()?.path().nth(position)
    }

    fn needs_parser(&self, section: &Section) -> bool {
        matches!(TomlNode::of(section), TomlNode::Pair | TomlNode::Inline)
    }

    fn view(&self, section: &Section) -> View<'a> {
        let is_short = section.range.len() <= CONVERTED_BYTES;
        let whole = is_short.then(|| to_json(self.source, section)).flatten().map(View::whole);
        whole.or_else(|| View::abridged(self, section)).unwrap_or_else(|| {
            View::of_text(
                &self.source[value_start(self.source, section, self.budget).unwrap_or(section.range.start)
                    ..section.range.end],
            )
        })
    }
}
