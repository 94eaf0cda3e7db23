//! Tables in many layouts, with wrapped cells, wide characters, totals, legends and second tables.

use foldout_stages::Query;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::{Folded, header, section, top};

const CASES_PER_LAYOUT: usize = 8;
const NAMES: [&str; 6] = ["id", "owner", "commit", "remark", "amount", "state"];
const OWNERS: &[&str] = &["Ship Bot", "HQ", "東京支店", "Café 9", "Total Wines", "서울점"];
const REMARKS: &[&str] = &[
    "shipped on time",
    "ok",
    "left at the depot\ncall before noon",
    "cat | sort",
    "C++",
    "said \"no\", twice",
];
const STATES: &[&str] = &["open", "paid", "held"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Separated(char),
    Headerless,
    Markdown,
    Psql,
    /// A rule after each row.
    Grid,
    /// Box drawing, with no rule between rows.
    Boxed,
    Aligned,
    /// Padded by a program that counts characters.
    AlignedByCount,
}

#[derive(Clone, Debug)]
struct Row {
    owner: &'static str,
    commit: String,
    remark: &'static str,
    amount: Option<u32>,
    state: &'static str,
}

#[derive(Clone, Debug)]
struct Model {
    layout: Layout,
    rows: Vec<Row>,
    missing: &'static str,
    ending: &'static str,
    has_title: bool,
    has_total: bool,
    has_legend: bool,
    has_second_table: bool,
}

fn models(layout: Layout) -> impl Strategy<Value = Model> {
    let commit = prop_oneof![4 => "[1-9][0-9a-f]{5}[a-d]", 1 => "[1-9][0-9]{6}"];
    let amount = proptest::option::weighted(0.95, 1..90_000u32);
    let row = (select(OWNERS), commit, select(REMARKS), amount, select(STATES))
        .prop_map(|(owner, commit, remark, amount, state)| Row { owner, commit, remark, amount, state });
    let parts = (
        vec(row, 200..400),
        select(&["", "NA", "-"][..]),
        select(&["\n", "\r\n", "\r"][..]),
        any::<[bool; 4]>(),
    );
    parts.prop_map(move |(rows, missing, ending, [has_title, has_total, has_legend, has_second_table])| {
        Model {
            layout,
            rows,
            missing,
            ending,
            has_title: has_title && layout != Layout::Headerless,
            has_total,
            has_legend,
            has_second_table,
        }
    })
}

impl Model {
    fn names(&self) -> Vec<String> {
        let name = |at: usize| {
            if self.layout == Layout::Headerless { format!("column{}", at + 1) } else { NAMES[at].into() }
        };
        (0..NAMES.len()).map(name).collect()
    }

    /// Only some layouts tell a line break from a cell that was wrapped to fit.
    fn remark(&self, row: &Row) -> String {
        let keeps_breaks = matches!(self.layout, Layout::Separated(_) | Layout::Headerless | Layout::Psql);
        if keeps_breaks { row.remark.into() } else { row.remark.replace('\n', " ") }
    }

    fn records(&self) -> Vec<Value> {
        let record = |(at, row): (usize, &Row)| {
            let cells = [
                json!(at + 1),
                json!(row.owner),
                json!(row.commit),
                json!(self.remark(row)),
                json!(row.amount),
                json!(row.state),
            ];
            Value::Object(self.names().into_iter().zip(cells).collect())
        };
        self.rows.iter().enumerate().map(record).collect()
    }

    fn text(&self) -> String {
        let cells = |(at, row): (usize, &Row)| {
            let amount = row.amount.map_or(self.missing.into(), |amount| amount.to_string());
            let remark = if self.layout == Layout::Markdown { self.remark(row) } else { row.remark.into() };
            vec![(at + 1).to_string(), row.owner.into(), row.commit.clone(), remark, amount, row.state.into()]
        };
        let mut table = vec![strings(&NAMES)];
        table.extend(self.rows.iter().enumerate().map(cells));
        let total: u32 = self.rows.iter().filter_map(|row| row.amount).sum();
        table.extend(self.has_total.then(|| strings(&["Total", "", "", "", &total.to_string(), ""])));
        let mut lines = if self.has_title { strings(&["Orders of the week", ""]) } else { Vec::new() };
        lines.extend(
            self.layout.draw(&table).into_iter().skip(usize::from(self.layout == Layout::Headerless)),
        );
        if self.has_legend {
            lines.extend(strings(&[
                "",
                "Legend: held means that the bank was asked",
                "* amounts are in cents, before tax",
            ]));
        }
        if self.has_second_table {
            let depots = [["depot", "city", "docks"], ["N1", "Tromso", "4"], ["S2", "Bari", "11"]];
            lines.push(String::new());
            lines.extend(self.layout.draw(&depots.map(|row| strings(&row))));
        }
        lines.join(self.ending) + self.ending
    }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

impl Layout {
    fn width(self, text: &str) -> usize {
        let is_wide = |c: char| c >= '\u{3000}' && self != Self::AlignedByCount;
        text.chars().map(|c| 1 + usize::from(is_wide(c))).sum()
    }

    fn draw(self, table: &[Vec<String>]) -> Vec<String> {
        let widest =
            |at: usize| table.iter().flat_map(|row| row[at].lines()).map(|line| self.width(line)).max();
        let widths: Vec<_> = (0..table[0].len()).filter_map(widest).collect();
        let rule = |[left, stroke, joint, right]: [&str; 4]| {
            let strokes: Vec<_> = widths.iter().map(|width| stroke.repeat(width + 2)).collect();
            format!("{left}{}{right}", strokes.join(joint))
        };
        let mut rows = table.iter().map(|row| self.draw_row(row, &widths));
        let names = rows.next().unwrap_or_default();
        let (top, under_names, after_row, bottom) = match self {
            Self::Markdown => (None, Some(rule(["|", "-", "|", "|"])), None, None),
            Self::Psql => {
                (None, Some(rule(["", "-", "+", ""])), None, Some(format!("({} rows)", table.len() - 1)))
            }
            Self::Grid => {
                let line = rule(["+", "-", "+", "+"]);
                (Some(line.clone()), Some(rule(["+", "=", "+", "+"])), Some(line), None)
            }
            Self::Boxed => (
                Some(rule(["┌", "─", "┬", "┐"])),
                Some(rule(["├", "─", "┼", "┤"])),
                None,
                Some(rule(["└", "─", "┴", "┘"])),
            ),
            _ => (None, None, None, None),
        };
        let body = rows.flat_map(|lines| lines.into_iter().chain(after_row.clone()));
        top.into_iter().chain(names).chain(under_names).chain(body).chain(bottom).collect()
    }

    fn draw_row(self, row: &[String], widths: &[usize]) -> Vec<String> {
        let (left, bar, right) = match self {
            Self::Separated(separator) => return vec![separated(row, separator)],
            Self::Headerless => return vec![separated(row, ',')],
            Self::Markdown | Self::Grid => ("|", "|", "|"),
            Self::Psql => ("", "|", ""),
            Self::Boxed => ("│", "│", "│"),
            Self::Aligned | Self::AlignedByCount => ("", "", ""),
        };
        let line = |number: usize| {
            let cell = |(cell, width): (&String, &usize)| {
                let text = cell.lines().nth(number).unwrap_or_default();
                let mark = if self == Self::Psql && cell.lines().count() > number + 1 { '+' } else { ' ' };
                format!(" {text}{}{mark}", " ".repeat(width - self.width(text)))
            };
            format!("{left}{}{right}", row.iter().zip(widths).map(cell).collect::<Vec<_>>().join(bar))
        };
        (0..row.iter().map(|cell| cell.lines().count()).max().unwrap_or(1)).map(line).collect()
    }
}

fn separated(row: &[String], separator: char) -> String {
    let quoted = |cell: &String| {
        if cell.contains([separator, '"', '\n']) {
            format!("\"{}\"", cell.replace('"', "\"\""))
        } else {
            cell.clone()
        }
    };
    row.iter().map(quoted).collect::<Vec<_>>().join(&separator.to_string())
}

/// The number that starts `text`, and what follows it.
fn number(text: &str) -> Option<(u64, &str)> {
    let length = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
    Some((text[..length].parse().ok()?, &text[length..]))
}

/// Checks each count, range and spread in `line` against `records`, and says how many there were.
fn check_figures(line: &str, records: &[Value], names: &[String]) -> usize {
    let after = |word: &str| {
        let marker = format!(" {word} ");
        line.match_indices(&marker)
            .filter_map(|(at, _)| number(&line[at + marker.len()..]))
            .collect::<Vec<_>>()
    };
    let mut figures = 0;
    for (at, _) in line.match_indices(" rows").filter(|_| !line.contains("rows)")) {
        if let Ok(count) = line[..at].rsplit(' ').next().unwrap_or_default().parse::<usize>() {
            assert_eq!(count, records.len(), "{line}");
            figures += 1;
        }
    }
    for name in names {
        let values = || records.iter().filter_map(|record| record[name].as_u64());
        for (least, rest) in after(name) {
            let Some((greatest, _)) = rest.strip_prefix('…').and_then(number) else { continue };
            assert_eq!((Some(least), Some(greatest)), (values().min(), values().max()), "{name} in {line}");
            figures += 1;
        }
    }
    for value in STATES.iter().chain(OWNERS) {
        for (count, _) in after(value) {
            let has_value = |record: &&Value| names.iter().any(|name| record[name] == *value);
            assert_eq!(count, records.iter().filter(has_value).count() as u64, "{value} in {line}");
            figures += 1;
        }
    }
    figures
}

async fn jq(folded: &Folded, query: Query, program: &str) -> (Value, String) {
    let body = folded.body(Query { jq: Some(program.into()), max_bytes: Some(200_000), ..query }).await;
    let (value, notes) = body.split_once('\n').unwrap_or((&body, ""));
    (serde_json::from_str(value).expect("JSON"), notes.to_owned())
}

async fn check(model: &Model) {
    let (text, records, names) = (model.text(), model.records(), model.names());
    let folded = Folded::new(&text).await;
    let outline = folded.ask(Query { max_bytes: Some(4000), ..top() }).await;
    assert_eq!(
        (header(&outline, "view"), header(&outline, "type")),
        (Some("outline"), Some("csv")),
        "{text}"
    );

    let (rows, notes) = jq(&folded, top(), ".").await;
    let rows = rows.as_array().expect("an array");
    assert_eq!(rows.iter().zip(&records).find(|(row, record)| row != record), None, "{text}");
    assert_eq!(rows.len(), records.len(), "{text}");
    let said = ["the total row", "Legend", "another table"].map(|part| notes.contains(part));
    assert_eq!(said, [model.has_total, model.has_legend, model.has_second_table], "{notes}\n{text}");

    // Section ids count from 1, and the header has the first.
    let first_id = if model.layout == Layout::Headerless { 1 } else { 2 };
    let mut figures = 0;
    for line in outline.body.lines() {
        let run = line.trim_start().strip_prefix('[').and_then(number).map(|(first, rest)| {
            (first as usize, rest.strip_prefix('-').and_then(number).map_or(first, |(last, _)| last) as usize)
        });
        let index = |id: usize| id.saturating_sub(first_id).min(records.len());
        let covered = run.map_or(&records[..], |(first, last)| &records[index(first)..index(last + 1)]);
        if !covered.is_empty() {
            figures += check_figures(line, covered, &names);
        }
    }
    assert!(figures >= 3, "{}", outline.body);

    let digits =
        model.rows.iter().position(|row| row.commit.parse::<u32>().is_ok()).expect("a hash of digits");
    assert_eq!(jq(&folded, section(&(first_id + digits).to_string()), ".").await.0, records[digits]);
    let last_run =
        format!("{}-{}", first_id + 150, first_id + records.len() - 1 + usize::from(model.has_total));
    assert_eq!(jq(&folded, section(&last_run), ".").await.0, json!(records[150..]));
    let analysed = folded.engine.extract_records(crate::OWNER, &folded.handle, None).await.expect("records");
    assert_eq!(serde_json::from_str::<Value>(&analysed.text).ok(), Some(json!(records)));
    assert_eq!(analysed.note.is_some_and(|note| note.contains("another table")), model.has_second_table);
    assert_eq!(folded.body(Query { all: true, ..section("raw") }).await, text);
}

async fn check_layouts(layouts: &[Layout]) {
    let mut runner = TestRunner::deterministic();
    for &layout in layouts {
        for _ in 0..CASES_PER_LAYOUT {
            check(&models(layout).new_tree(&mut runner).expect("a model").current()).await;
        }
    }
}

#[tokio::test]
async fn tables_with_a_separator() {
    check_layouts(&[
        Layout::Separated(','),
        Layout::Separated(';'),
        Layout::Separated('\t'),
        Layout::Headerless,
    ])
    .await;
}

#[tokio::test]
async fn tables_with_rules() {
    check_layouts(&[Layout::Markdown, Layout::Psql, Layout::Grid, Layout::Boxed]).await;
}

#[tokio::test]
async fn a_long_title_is_not_taken_for_the_data() {
    let folded = Folded::new(&format!("{}\n\nid,n\n1,2\n3,4\n5,6\n", "Stock ".repeat(40))).await;
    assert_eq!(jq(&folded, top(), "length").await.0, 3);
}

#[tokio::test]
async fn aligned_tables() {
    check_layouts(&[Layout::Aligned, Layout::AlignedByCount]).await;
}
