//! Finds citations of records that the model was not given.

use indexmap::IndexSet;

use super::record::{Record, digits};
use super::selection::name_some;

/// A citation has 12 hex digits, or all of them.
const CITATION_LENGTHS: [usize; 2] = [12, 64];

pub(super) fn warning(narrative: &str, records: &[Record]) -> Option<String> {
    let narrative = narrative.to_lowercase();
    let content = records.iter().flat_map(|record| &record.content).map(|line| line.to_lowercase());
    let content: Vec<String> = content.collect();
    let is_record = |cited: &str| records.iter().any(|record| digits(&record.hash).starts_with(cited));
    // A commit or an id that a record mentions is a quotation.
    let is_quoted = |cited: &str| content.iter().any(|line| line.contains(cited));
    let unknown: IndexSet<&str> = citations(&narrative).filter(|c| !is_record(c) && !is_quoted(c)).collect();
    let unknown = Vec::from_iter(unknown);
    (!unknown.is_empty())
        .then(|| format!("the narrative cites {}, matching no selected record", name_some(&unknown)))
}

fn citations(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let previous = std::iter::once("").chain(words.clone());
    words.zip(previous).filter_map(|(word, previous)| {
        let is_hash = CITATION_LENGTHS.contains(&word.len()) || (previous == "sha256" && word.len() >= 6);
        (is_hash && word.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(word)
    })
}
