//! Where the config and the state live.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use etcetera::BaseStrategy;

use crate::platform;

/// The files and directories of one installation. None need exist yet.
#[derive(Clone, Debug)]
pub struct Paths {
    /// The config file.
    pub config: PathBuf,
    /// Whether the user named the config file, so that it has to exist.
    pub config_named: bool,
    /// The directory of the store, tokens and logs.
    pub state: PathBuf,
}

impl Paths {
    /// The platform's usual places, or `$FOLDOUT_HOME`. `config` is the value of `--config`.
    pub fn find(config: Option<&Path>) -> anyhow::Result<Self> {
        let (config_directory, state) = match std::env::var_os("FOLDOUT_HOME").filter(|v| !v.is_empty()) {
            Some(home) => (std::path::absolute(&home)?, std::path::absolute(&home)?),
            None => {
                let base = etcetera::choose_base_strategy()
                    .context("cannot find your home directory; set FOLDOUT_HOME")?;
                let state = base.state_dir().unwrap_or_else(|| base.cache_dir());
                (base.config_dir().join("foldout"), state.join("foldout"))
            }
        };
        let named = config.map(std::path::absolute).transpose()?;
        Ok(Self {
            config_named: named.is_some(),
            config: named.unwrap_or_else(|| config_directory.join("config.yaml")),
            state,
        })
    }
}

/// Replaces `path` in one step with a file that only its owner can read, making its directory if need be.
pub fn write_private(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    let write = |file: &mut File| {
        file.write_all(contents)?;
        file.sync_all()
    };
    replace_file(path, write).with_context(|| format!("cannot write {}", path.display()))
}

/// As [`write_private`], for contents that `write` supplies.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut File) -> std::io::Result<()>,
) -> std::io::Result<()> {
    let directory = path.parent().unwrap_or(Path::new("."));
    platform::create_private_directory(directory)?;
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    write(file.as_file_mut())?;
    file.persist(path)?;
    Ok(())
}
