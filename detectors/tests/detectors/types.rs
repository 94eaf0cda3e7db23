//! Every row of the table of content types, checked against the others and against its own example.

use std::collections::HashSet;

use foldout_detectors::internal::{ContentType, content_type, content_types, plain, traits};
use foldout_detectors::{Format, Hints, Kind, Section, detect, split};

use crate::support::{LIMITS, assert_lossless, children, root};

const KINDS: [Kind; 15] = [
    Kind::Json,
    Kind::Jsonl,
    Kind::Yaml,
    Kind::Xml,
    Kind::Toml,
    Kind::Csv,
    Kind::Markdown,
    Kind::Rst,
    Kind::Html,
    Kind::Code,
    Kind::Log,
    Kind::Diff,
    Kind::Tree,
    Kind::Prose,
    Kind::Blob,
];

fn detected_name(row: &ContentType, hints: &Hints) -> &'static str {
    content_type(&detect(row.example, 0..row.example.len(), hints)).name
}

#[test]
fn each_kind_has_a_row_of_its_name() {
    for kind in KINDS {
        assert_eq!(content_type(&kind.into()).name, kind.name());
        assert_eq!(content_type(&Format::new(kind, "from a later version")).name, kind.name());
    }
    assert_eq!(content_type(&plain()).name, "prose");
}

#[test]
fn no_two_rows_share_a_name_an_extension_a_mime_type_or_a_format() {
    let mut names = HashSet::new();
    let mut hints = HashSet::new();
    for row in content_types() {
        assert!(names.insert(row.name), "{} is there twice", row.name);
        for hint in row.extensions.iter().chain(row.mime_types) {
            assert!(hints.insert(hint), "{hint} is there twice");
            assert_eq!(*hint, hint.to_lowercase());
        }
        if let Some(format) = row.format() {
            assert_eq!(content_type(&format).name, row.name);
        }
    }
}

#[test]
fn a_row_agrees_with_the_kind_that_it_is_reported_as() {
    for row in content_types() {
        let format = root(row.example, "").format;
        assert_eq!(traits(&format).is_data, format.kind.is_data(), "{}", row.name);
        assert_eq!(traits(&format).is_prose, format.kind.is_prose(), "{}", row.name);
    }
}

#[test]
fn each_example_is_detected_as_its_row_with_any_of_its_hints_or_none() {
    for row in content_types() {
        assert_eq!(detected_name(row, &Hints::default()), row.name);
        for extension in row.extensions {
            let hints = Hints { file_name: Some(format!("a.{extension}")), mime: None };
            assert_eq!(detected_name(row, &hints), row.name, "{extension}");
        }
        for mime_type in row.mime_types {
            let hints = Hints { file_name: None, mime: Some((*mime_type).to_owned()) };
            assert_eq!(detected_name(row, &hints), row.name, "{mime_type}");
        }
    }
}

#[test]
fn a_hint_decides_where_the_content_has_no_clue() {
    let cases = [
        (Some("notes.MD"), None, "markdown"),
        (Some("/var/log/app.log.1"), None, "log"),
        (Some("https://example.com/a.yml?raw=1"), None, "yaml"),
        (Some("Gemfile"), None, "code"),
        (Some("a.json"), None, "prose"),
        (Some("a.txt"), Some("text/plain"), "prose"),
        (Some("a.md"), Some("application/xhtml+xml; charset=utf-8"), "html"),
        (None, Some("text/x-python"), "code"),
        (None, Some("application/x-yaml"), "yaml"),
    ];
    for (file_name, mime, name) in cases {
        let hints = Hints { file_name: file_name.map(str::to_owned), mime: mime.map(str::to_owned) };
        assert_eq!(content_type(&detect("word", 0..4, &hints)).name, name, "{hints:?}");
    }
}

#[test]
fn a_name_gives_way_to_content_that_it_does_not_explain() {
    let sentence = "It draws a line through all the points that you give it, and nothing else.\n";
    let markdown = format!("# Charts\n\n{0}\n## Axes\n\n{0}", sentence.repeat(9));
    let page = format!("<!DOCTYPE html>\n<html><body>\n<p>{sentence}</p>\n</body></html>\n");
    for name in ["https://example.com/chart.js", "a.py", "a.yaml", "a.toml"] {
        assert_eq!(root(&markdown, name).format.kind, Kind::Markdown, "{name}");
        assert_eq!(root(&sentence.repeat(9), name).format.kind, Kind::Prose, "{name}");
        assert_eq!(root(&page, name).format.kind, Kind::Html, "{name}");
    }
    assert_eq!(root(&markdown, "https://example.com/index.html").format.kind, Kind::Markdown);
    assert_eq!(root(&page, "https://example.com/README.md").format.kind, Kind::Html);
}

#[test]
fn an_opening_that_explains_little_of_the_text_does_not_decide() {
    let log: String =
        (0..900).map(|n| format!("10:{:02}:{:02} INFO served page {n}\n", n / 60, n % 60)).collect();
    let patch = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+new\n";
    let records = "{\"level\":\"info\"}\n".repeat(30);
    for opening in [patch, &records] {
        assert_eq!(root(&format!("{opening}{log}"), "").format.kind, Kind::Log, "{opening}");
    }
}

#[test]
fn each_example_splits_and_loses_nothing() {
    for row in content_types() {
        assert_lossless(row.example, "");
        let whole = root(row.example, "");
        let parts = split(row.example, &whole, &LIMITS).expect(row.name);
        assert_eq!(parts.is_empty(), row.traits.is_opaque, "{}", row.name);
    }
}

/// Stored levels name their sections by these strings.
#[test]
fn the_stored_dialects_keep_their_names() {
    let cases = [
        ("json", "member member"),
        ("jsonl", "item item"),
        ("code", "rust rust:struct rust:function"),
        ("xml", "element element"),
        ("toml", "pair group 1"),
        ("yaml", "member member"),
        ("csv", "header ,h0-56:ntn ,h0-56:ntn ,h0-56:ntn ,h0-56:ntn"),
        ("commits", "git-commit git-commit"),
        ("diff", "header hunk hunk"),
        ("html", "lead leaf"),
        ("markdown", "lead leaf"),
        ("tree", "stem node node"),
        ("listing", "list-paths 0 list-paths 0"),
        ("log", "entry warning error"),
        ("prose", "block block"),
    ];
    for (name, expected) in cases {
        let example = content_types().iter().find(|row| row.name == name).expect(name).example;
        let parts: Vec<Section> = children(example, &root(example, ""));
        let dialects: Vec<&str> = parts.iter().map(|part| part.format.dialect.as_str()).collect();
        assert_eq!(dialects.join(" "), expected, "{name}");
    }
}
