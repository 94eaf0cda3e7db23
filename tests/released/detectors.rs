//! `foldout_detectors`.

use std::borrow::Cow;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use foldout_detectors::{
    Digest, Fallback, Format, Highlight, Hints, Kind, Known, Label, Limits, Role, Section, Step, bare_label,
    clip, count, decode, describe_run, detect, digest, extract, html_text, image_type, label, language,
    one_line, requirements, size, split, thousands, to_json,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use smol_str::SmolStr;

use crate::is;

implements!(Hints, Known, Label => Clone + Debug + Default + Eq + Serialize + DeserializeOwned);
implements!(Limits, Role => Copy + Debug + Default + Eq + Serialize + DeserializeOwned);
implements!(Fallback => Clone + Eq + Serialize + DeserializeOwned + std::error::Error);
implements!(Kind => Copy + Debug + Eq + Hash + Serialize + DeserializeOwned);
implements!(Format => Clone + Debug + Eq + Hash + Serialize + DeserializeOwned + From<Kind>);
implements!(Section, Step => Clone + Debug + Eq + Serialize + DeserializeOwned);
implements!(Digest => Clone + Debug + Default + Eq);
implements!(Highlight => Clone + Debug + Eq);

fn functions() {
    is::<fn(&str, Range<usize>, &Hints) -> Format>(detect);
    is::<fn(&str, &Section, &Limits) -> Result<Vec<Section>, Fallback>>(split);
    is::<fn(&str, &Section) -> Label>(label);
    is::<fn(&str, &Section) -> Label>(bare_label);
    is::<fn(&str, &Section, &[Section]) -> Digest>(digest);
    is::<fn(&str, &Section, &[Section], &[Range<usize>]) -> Vec<String>>(describe_run);
    is::<fn(&str, &Section) -> Option<String>>(decode);
    is::<for<'a> fn(&'a str, &Section) -> Option<Cow<'a, str>>>(to_json);
    is::<fn(&Format) -> Option<&str>>(language);
    is::<fn(&str, &Section, usize) -> String>(extract);
    is::<fn(&str) -> String>(html_text);
    is::<fn(&str, Range<usize>) -> Vec<Range<usize>>>(requirements);
    is::<fn(&str) -> Option<(&'static str, String)>>(image_type);
    is::<fn(&str, usize) -> Cow<'_, str>>(clip);
    is::<fn(&str) -> Cow<'_, str>>(one_line);
    is::<fn(usize) -> String>(thousands);
    is::<fn(usize, &str) -> String>(count);
    is::<fn(usize) -> String>(size);
}

fn methods() {
    is::<fn(&Limits) -> Instant>(Limits::deadline);
    is::<fn(Kind) -> &'static str>(Kind::name);
    is::<fn(Kind) -> bool>(Kind::is_prose);
    is::<fn(Kind) -> bool>(Kind::is_data);
    is::<fn(Kind, &'static str) -> Format>(Format::new);
    is::<fn(Kind, String) -> Format>(Format::new);
    is::<fn(Range<usize>, Kind) -> Section>(Section::new);
    is::<fn(Range<usize>, Format) -> Section>(Section::new);
    is::<fn(Section, Label) -> Section>(Section::with_label);
    is::<fn(Section, Vec<Section>) -> Section>(Section::with_children);
    is::<fn(&Section) -> usize>(Section::outer_start);
    is::<for<'a> fn(&Section, &'a str) -> &'a str>(Section::text);
    is::<fn(&'static str, String) -> Label>(Label::new);
}

fn hints(mime: Option<String>, file_name: Option<String>) -> Hints {
    Hints { mime, file_name }
}

fn limits(depth: usize, time: Duration) -> Limits {
    Limits { depth, time }
}

fn format(kind: Kind, dialect: SmolStr) -> Format {
    Format { kind, dialect }
}

fn section(range: Range<usize>, lead: usize, format: Format, known: Option<Box<Known>>) -> Section {
    Section { range, lead, format, known }
}

fn known(label: Option<Label>, children: Option<Vec<Section>>, untrusted: bool) -> Known {
    Known { label, children, untrusted }
}

fn label_fields(title: String, summary: String, step: Option<Step>, names: Vec<String>, role: Role) -> Label {
    Label { title, summary, step, names, role }
}

fn digest_fields(
    summary: Option<String>,
    sample: Option<String>,
    notes: Vec<String>,
    highlights: Vec<Highlight>,
    uniform: bool,
) -> Digest {
    Digest { summary, sample, notes, highlights, uniform }
}

fn highlight(range: Range<usize>, text: String) -> Highlight {
    Highlight { range, text }
}

fn variants(fallback: Fallback, step: Step, role: Role) {
    match fallback {
        Fallback::TooDeep | Fallback::TimedOut => {}
        Fallback::Syntax(reason) => is::<String>(reason),
    }
    match step {
        Step::Key(key) => is::<String>(key),
        Step::Item => {}
    }
    match role {
        Role::Content | Role::Value | Role::Lead | Role::Named | Role::Boilerplate => {}
    }
}

fn kinds(kind: Kind) {
    match kind {
        Kind::Json | Kind::Jsonl | Kind::Yaml | Kind::Xml | Kind::Toml | Kind::Csv => {}
        Kind::Markdown | Kind::Rst | Kind::Html | Kind::Prose => {}
        Kind::Code | Kind::Log | Kind::Diff | Kind::Tree | Kind::Blob => {}
    }
}

#[test]
fn kinds_keep_their_names_and_classes() {
    let data = [Kind::Json, Kind::Jsonl, Kind::Yaml, Kind::Toml, Kind::Csv];
    assert_eq!(data.map(Kind::name), ["json", "jsonl", "yaml", "toml", "csv"]);
    assert!(data.iter().all(|kind| kind.is_data() && !kind.is_prose()));

    let prose = [Kind::Markdown, Kind::Rst, Kind::Html, Kind::Prose];
    assert_eq!(prose.map(Kind::name), ["markdown", "rst", "html", "prose"]);
    assert!(prose.iter().all(|kind| kind.is_prose() && !kind.is_data()));

    let others = [Kind::Xml, Kind::Code, Kind::Log, Kind::Diff, Kind::Tree, Kind::Blob];
    assert_eq!(others.map(Kind::name), ["xml", "code", "log", "diff", "tree", "blob"]);
    assert!(others.iter().all(|kind| !kind.is_prose() && !kind.is_data()));
}

#[test]
fn a_text_is_detected_split_and_labelled() {
    let source = r#"{"name": "two\nlines", "tags": ["mcp", "proxy"]}"#;
    let whole = Section::new(0..source.len(), detect(source, 0..source.len(), &Hints::default()));
    assert_eq!(whole.format.kind, Kind::Json);

    let members = split(source, &whole, &Limits::default()).unwrap();
    assert_eq!(decode(source, &members[0]).unwrap(), "two\nlines");
    assert_eq!(members[1].text(source), r#"["mcp", "proxy"]"#);
    assert_eq!(label(source, &members[1]).step, Some(Step::Key("tags".into())));
}

#[test]
fn code_is_named_by_its_language() {
    let source = "fn main() {}\n";
    let format = detect(source, 0..source.len(), &hints(None, Some("main.rs".into())));
    assert_eq!(language(&format), Some("rust"));
    assert_eq!(language(&Kind::Json.into()), None);
}

#[test]
fn numbers_and_texts_are_worded_for_an_outline() {
    assert_eq!(thousands(1_234_567), "1,234,567");
    assert_eq!(count(2, "record"), "2 records");
    assert_eq!(one_line("two\nlines"), r"two\nlines");
    assert_eq!(clip("short", 100), "short");
    assert!(clip("a text that is too long", 12).ends_with('…'));
}
