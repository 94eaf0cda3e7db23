//! Documents made from counters, so that each test knows its facts.

use serde_json::{Value, json};

const NOUNS: [&str; 7] = ["router", "ledger", "cache", "socket", "invoice", "parser", "tenant"];

/// A word that no other number gives.
pub fn word(number: usize) -> String {
    let syllable = |at: u32| {
        ["ba", "de", "ki", "lo", "mu", "na", "po", "ru", "sa", "tu"][number / 10_usize.pow(at) % 10]
    };
    (0..5).map(syllable).collect()
}

pub fn paragraph(seed: usize, sentences: usize) -> String {
    let noun = |at: usize| NOUNS[at % NOUNS.len()];
    let sentence = |at: usize| {
        format!("The {} checks each {} before the {} sees it.", noun(at), noun(at / 2 + 3), noun(at / 5 + 1))
    };
    (seed..seed + sentences).map(sentence).collect::<Vec<_>>().join(" ")
}

pub fn records(count: usize) -> Vec<Value> {
    let record = |at: usize| {
        json!({
            "number": 9000 - at, "title": format!("{} {}", NOUNS[at % 7], word(at)),
            "state": if at.is_multiple_of(3) { "closed" } else { "open" },
            "user": {"login": word(at + 50_000)}, "body": paragraph(at, 2),
        })
    };
    (0..count).map(record).collect()
}

pub fn issues(count: usize) -> String {
    json!({"total": count, "items": records(count), "next_cursor": "Y3Vyc29yOjEyMDQ="}).to_string()
}

/// `Chapter 1` to `Chapter N`, each with `Topic N.1` to `Topic N.3`, and over 5,000 characters.
pub fn manual(chapters: usize) -> String {
    let topic = |chapter: usize, topic: usize| {
        format!("### Topic {chapter}.{topic}\n\n{}\n\n", paragraph(chapter + topic, 36))
    };
    let chapter = |at: usize| {
        format!("## Chapter {at}\n\n{}\n\n{}{}{}", paragraph(at, 2), topic(at, 1), topic(at, 2), topic(at, 3))
    };
    format!("# Manual\n\n{}", (1..=chapters).map(chapter).collect::<String>())
}

/// Classes `Class0` and so on, each with the methods `load` and one of its own.
pub fn python(classes: usize) -> String {
    let class = |at: usize| {
        let body: String = NOUNS.iter().map(|noun| format!("        self.{noun} = value + {at}\n")).collect();
        format!(
            "class Class{at}:\n    def load(self, value):\n{body}\n    def {}(self, value):\n{body}\n\n",
            word(at)
        )
    };
    format!("import os\n\n\n{}", (0..classes).map(class).collect::<String>())
}

pub fn log(lines: std::ops::Range<usize>) -> String {
    let line = |at: usize| {
        format!(
            "2025-03-04T{:02}:{:02}:{:02}Z INFO {} served request {at} in {} ms\n",
            at / 3600,
            at / 60 % 60,
            at % 60,
            NOUNS[at % 7],
            at % 90
        )
    };
    lines.map(line).collect()
}
