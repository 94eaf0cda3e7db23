//! What the engine takes from the config.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

/// How much CPU time one search may take. The first search of 100 MB takes a second or two.
pub const DEFAULT_SEARCH_TIME: Duration = Duration::from_secs(30);

/// One entry of a proxy model in the config: `{type, config}`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StageConfig {
    /// The name of the stage, such as `section-split`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The stage's own keys.
    #[serde(default)]
    pub config: serde_json::Value,
}

/// Budgets, limits and proxy models.
#[derive(Clone, Debug)]
pub struct Settings {
    /// No reply is longer, unless the query asks for more.
    pub max_reply_bytes: usize,
    /// No outline is longer, unless the query asks for more.
    pub max_outline_bytes: usize,
    /// The user's models; `tree`, `pages` and `passthrough` are built in.
    pub models: BTreeMap<String, Vec<StageConfig>>,
    /// Below this many levels, content is plain text.
    pub depth: usize,
    /// How much CPU time one parse may take.
    pub parse_time: Duration,
    /// How much CPU time a jq program may take.
    pub jq_time: Duration,
    /// How much memory a worker process may take.
    pub jq_bytes: u64,
    /// A program and arguments that run [`serve_worker`](crate::serve_worker). With `None`, such work
    /// runs in this process, where nothing can stop a jq program or a regex.
    pub worker: Option<(PathBuf, Vec<String>)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_reply_bytes: 20_000,
            max_outline_bytes: 4_000,
            models: BTreeMap::new(),
            depth: 128,
            parse_time: Duration::from_secs(2),
            jq_time: Duration::from_secs(5),
            jq_bytes: 2 << 30,
            worker: None,
        }
    }
}
