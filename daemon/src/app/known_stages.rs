//! The `command` stages that the user has given to foldout before.
//!
//! `setup --hooks` lets an agent run whatever starts with `foldout read`, and the agent may have written the file
//! that it names after `--config`. So that command runs only the stages that another one has loaded. Each is noted
//! as an empty file in the state directory, named by the hash of its settings.

use std::path::PathBuf;

use foldout_stages::StageConfig;

use crate::config::Config;
use crate::config::paths::{Paths, write_private};

/// Notes the `command` stages of `config` as known. A failure is only logged, since they work here all the same.
pub(super) fn remember(paths: &Paths, config: &Config) {
    for stage in config.models.values().flatten().filter(|stage| is_unknown(paths, stage)) {
        if let Err(error) = write_private(&marker(paths, stage), &[]) {
            tracing::warn!("`foldout read --config` will not run a `command` stage: {error:#}");
        }
    }
}

/// Says whether there were any. They are not just dropped, since a model with no stage hides its stored sections.
pub fn replace_unknown(paths: &Paths, config: &mut Config) -> bool {
    let mut has_any = false;
    for stage in config.models.values_mut().flatten().filter(|stage| is_unknown(paths, stage)) {
        *stage = StageConfig { kind: "section-split".to_owned(), config: serde_json::Value::Null };
        has_any = true;
    }
    has_any
}

fn is_unknown(paths: &Paths, stage: &StageConfig) -> bool {
    stage.kind == "command" && !marker(paths, stage).exists()
}

fn marker(paths: &Paths, stage: &StageConfig) -> PathBuf {
    let hash = blake3::hash(stage.config.to_string().as_bytes());
    paths.state.join("known-stages").join(hash.to_hex().as_str())
}
