//! Any text, read as any type, splits without a panic and loses nothing.
#![no_main]

#[allow(dead_code)]
#[path = "../../detectors/tests/detectors/support.rs"]
mod support;

use foldout_detectors::{extract, image_type, requirements};

/// The first is no hint.
const FILE_NAMES: &[&str] = &[
    "", ".json", ".jsonl", ".yaml", ".xml", ".toml", ".csv", ".md", ".rst", ".html", ".log", ".diff", ".py",
    ".ts", ".rs", ".c", ".sh", ".sql", "LICENSE",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    // The length picks the hint, so that any sample file is a seed as it is.
    for file_name in ["", FILE_NAMES[bytes.len() % FILE_NAMES.len()]] {
        support::assert_lossless(&text, file_name);
        assert!(extract(&text, &support::root(&text, file_name), 80).len() <= 80);
    }
    for sentence in requirements(&text, 0..text.len()) {
        assert!(text.get(sentence).is_some_and(|sentence| !sentence.is_empty()));
    }
    image_type(&text);
});
