//! The tree of LLM summaries.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use foldout_cache::Store;
use foldout_llm::Chat;
use serde::{Deserialize, Serialize};

/// The config of a `summarize-tree` stage.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct TreeConfig {
    pub max_summary_tokens: usize,
    pub max_group_size: usize,
    pub max_depth: usize,
    pub split_chars: usize,
}

impl Default for TreeConfig {
    fn default() -> Self {
        Self { max_summary_tokens: 200, max_group_size: 5, max_depth: 3, split_chars: 5000 }
    }
}

/// A stretch of prose to summarise.
#[derive(Clone)]
pub(crate) struct Passage {
    pub id: String,
    pub title: String,
    pub source: Arc<String>,
    pub range: Range<usize>,
    /// Its prose children, if it is longer than `splitChars` and within `maxDepth`. They may be many
    /// and tiny. A passage without parts may be of any length.
    pub parts: Vec<Passage>,
}

pub(crate) struct Summarizer {}

impl Summarizer {
    pub fn new(_chat: Arc<dyn Chat>, _store: Arc<dyn Store>) -> Self {
        Self {}
    }

    /// Checked summaries by id, for those of `passages` and their parts that are ready within
    /// `llm.waitMs`. The rest are filled in behind, for the next read.
    pub async fn summarize(
        &self,
        _owner: &str,
        _handle: &str,
        _passages: Vec<Passage>,
        _config: &TreeConfig,
    ) -> HashMap<String, String> {
        HashMap::new()
    }
}
