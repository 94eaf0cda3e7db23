//! Short, clean forms of a text for an outline line.

use foldout_base::ansi;
use foldout_base::lines::{head, without_bom};

use crate::clip;

/// Colour codes and runs of spaces may take up most of a text, so this many times as much is read.
const READ_FACTOR: usize = 4;

/// The words of `text` with one space between them.
pub fn collapse(text: &str) -> String {
    let text = text.trim();
    // With no early exit, this check is vectorised.
    let pairs = text.as_bytes().iter().zip(text.as_bytes().get(1..).unwrap_or_default());
    if !pairs.fold(false, |found, (&byte, &next)| found | (byte < b' ') | ((byte == b' ') & (next == b' '))) {
        return text.to_owned();
    }
    let mut collapsed = String::with_capacity(text.len());
    for word in text.split_ascii_whitespace() {
        if !collapsed.is_empty() {
            collapsed.push(' ');
        }
        collapsed.push_str(word);
    }
    collapsed
}

/// The start of `text` on one line without colours, in at most `max_bytes`. A cut is marked.
pub fn excerpt(text: &str, max_bytes: usize) -> String {
    let text = without_bom(text).trim_ascii();
    let start = head(text, max_bytes.saturating_mul(READ_FACTOR));
    let mut line = collapse(&ansi::strip(start));
    if start.len() < text.len() {
        line.push('…');
    }
    clip(&line, max_bytes).into_owned()
}

/// Those of `facts` that say something, with `separator` between them.
pub fn join_facts(facts: impl IntoIterator<Item = String>, separator: &str) -> String {
    facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(separator)
}
