//! What is stored beside a result's text.

use std::ops::Range;

use foldout_detectors::Hints;
use serde::{Deserialize, Serialize};

/// One block of a result's text. Blocks lie in order, separated by one newline.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Block {
    /// Where it is in the text.
    pub range: Range<usize>,
    /// Such as a resource's URI, or `structuredContent`.
    pub title: Option<String>,
    /// What is known of its type.
    pub hints: Hints,
}

/// Stored as JSON in which every key is optional, so that any release reads any other's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    /// Only the name: a stage can run a command, and that must come from the config, never the store.
    pub model: String,
    pub blocks: Vec<Block>,
    /// It was derived from a section that is marked as untrusted.
    pub untrusted: bool,
}

impl Manifest {
    pub fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    /// The text stays readable even if its manifest is not.
    pub fn decode(bytes: &[u8]) -> Self {
        serde_json::from_slice(bytes).unwrap_or_default()
    }

    /// Replaces blocks that do not tile `text` with one that does.
    pub fn fitted_to(mut self, text: &str) -> Self {
        let end = self.blocks.iter().try_fold(0, |end, block| {
            let is_gap_blank = text.get(end..block.range.start)?.trim().is_empty();
            (is_gap_blank && text.get(block.range.clone()).is_some()).then_some(block.range.end)
        });
        if self.blocks.is_empty() || end != Some(text.len()) {
            let hints = self.blocks.first().map(|block| block.hints.clone()).unwrap_or_default();
            self.blocks = vec![Block { range: 0..text.len(), title: None, hints }];
        }
        self
    }
}
