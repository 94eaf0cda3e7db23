//! The `store` block of the config.

use serde::Deserialize;

/// Where the store is, and how much it keeps.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct StoreConfig {
    /// Past this size, what was used least recently goes first.
    pub max_bytes: u64,
    /// What has not been used for this long goes.
    pub keep_days: u32,
    /// A Valkey or Redis URL. Absent: SQLite in the state directory.
    pub url: Option<String>,
}

impl Default for StoreConfig {
    fn default() -> Self {
        Self { max_bytes: 1 << 30, keep_days: 7, url: None }
    }
}
