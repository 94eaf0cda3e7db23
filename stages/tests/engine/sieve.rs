//! A pattern over a large result is matched only where it can be, and must find the same as over all of it.

use foldout_stages::Query;
use serde_json::{Value, json};

use crate::documents::{log, manual, paragraph, python, word};
use crate::{Folded, search};

/// Each has matches that the stored text hides, or would have false ones where text is left out.
const PATTERNS: [&str; 16] = [
    "/heron/",
    "/HERON \\d+/i",
    "/\\bheron\\b/",
    "/^heron/",
    "/heron \\d+$/",
    "/héron/",
    "/heron.*egret/",
    "/heron \\d+\\s+\\S+/",
    "/\\d[^h]{1,9}heron/",
    "/\"heron\"/",
    "/^\\{.title.:.heron/",
    "/egret.\\},$/",
    "/egret.\\},/",
    "/(?s)heron.{1,40}heron/",
    "\"grey heron\"",
    "/zebra/",
];

/// Plain, after an escape, escaped itself, and broken by a colour.
fn planted(at: usize) -> String {
    let forms = ["heron", "grey\nheron", "héron", "\"heron\"", "he\x1b[31mron", "grey heron"];
    format!("{} {at}{}", forms[at % forms.len()], if at.is_multiple_of(4) { " egret" } else { "" })
}

fn records() -> Vec<Value> {
    let record = |at: usize| match at % 331 {
        0 | 1 => json!({"title": planted(at)}),
        _ => json!({"title": word(at), "body": paragraph(at, 5)}),
    };
    (0..4_500).map(record).collect()
}

/// With a planted line after some of the lines of `text`.
fn with_lines(text: &str, indent: &str) -> String {
    let every = text.lines().count() / 25;
    let line = |(at, line): (usize, &str)| match at % every {
        7 => format!("{line}\n{indent}{}\n", planted(at / every).replace('\n', &format!("\n{indent}"))),
        _ => format!("{line}\n"),
    };
    text.lines().enumerate().map(line).collect()
}

async fn assert_same_hits(text: &str) {
    assert!(text.len() > 1 << 20, "{} bytes are searched whole", text.len());
    let folded = Folded::new(text).await;
    for pattern in PATTERNS {
        // Only a single section is sifted.
        let whole = folded.body(Query { section: Some("raw,raw".into()), ..search(pattern) }).await;
        assert_eq!(folded.body(search(pattern)).await, whole, "{pattern}");
    }
    assert!(folded.body(search("/heron/")).await.contains("heron"));
}

#[tokio::test]
async fn in_json() {
    let wrapped = json!({"items": records()});
    assert_same_hits(&wrapped.to_string().replace('é', "\\u00e9")).await;
    assert_same_hits(&format!("{wrapped:#}")).await;
}

#[tokio::test]
async fn in_json_lines() {
    assert_same_hits(&records().iter().map(|record| format!("{record}\n")).collect::<String>()).await;
}

#[tokio::test]
async fn in_a_log() {
    assert_same_hits(&with_lines(&log(0..20_000), "")).await;
}

#[tokio::test]
async fn in_prose() {
    assert_same_hits(&with_lines(&manual(500), "")).await;
}

#[tokio::test]
async fn in_code() {
    let text = python(5_000).replace("value + 777\n", "heron + 777\n").replace("value + 4321\n", "heron\n");
    let folded = Folded::new(&text).await;
    for pattern in ["/cache = heron/", "/heron$\\s+def/", "/^class Class4999/"] {
        let whole = folded.body(Query { section: Some("raw,raw".into()), ..search(pattern) }).await;
        assert!(whole.contains(": class Class"), "{whole}");
        assert_eq!(folded.body(search(pattern)).await, whole, "{pattern}");
    }
}

#[tokio::test]
async fn in_the_long_strings_of_yaml() {
    let lines: String = (0..200).map(|at| format!("  {}\n", paragraph(at, 1))).collect();
    let text: String = (0..120).map(|at| format!("{}: |\n{lines}", word(at))).collect();
    assert_same_hits(&with_lines(&text, "  ")).await;
}
