//! The analysis toolset, `foldout analyze` and `foldout models`, through the real binary.
#![allow(clippy::unwrap_used)]

mod cli;
mod embeddings;
mod quick_start;
mod recall;
mod toolset;

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
