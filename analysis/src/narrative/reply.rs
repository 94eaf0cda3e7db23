//! The reply of `summarize`.

use serde::Serialize;

use super::selection::Selection;

/// The answer to a [`Request`](super::Request).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Narrative {
    /// The story, or nothing if a warning says why there is none.
    pub narrative: Option<String>,
    /// Every record that it was told from, oldest first.
    pub cited_record_hashes: Vec<String>,
    /// How many those are.
    pub records_summarized: usize,
    /// How many newer ones were past `max_records`, or did not fit the model's context.
    pub records_skipped: usize,
    /// How many of the records have content.
    pub records_with_sidecar: usize,
    /// How many have only metadata.
    pub records_without_sidecar: usize,
    /// The model that answered, or that would have been asked.
    pub model_used: Option<String>,
    /// What the reader should know before trusting the story.
    pub warnings: Vec<String>,
}

impl Narrative {
    pub(super) fn stopped(model_used: Option<String>, warning: String) -> Self {
        Self { model_used, warnings: vec![warning], ..Self::default() }
    }

    pub(super) fn about(selection: &Selection) -> Self {
        let records = &selection.records;
        let with_content = records.iter().filter(|record| record.has_content()).count();
        Self {
            cited_record_hashes: records.iter().map(|record| record.hash.clone()).collect(),
            records_summarized: records.len(),
            records_skipped: selection.skipped,
            records_with_sidecar: with_content,
            records_without_sidecar: records.len() - with_content,
            warnings: selection.warnings(),
            ..Self::default()
        }
    }
}
