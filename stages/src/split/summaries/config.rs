//! The keys of a `summarize-tree` stage.

use serde::{Deserialize, Serialize};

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
