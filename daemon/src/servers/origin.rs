//! Where a client runs, which is where its servers are to run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use foldout_mcp::Endpoint;
use serde::{Deserialize, Serialize};

/// A client's directory and environment. It holds secrets, so it has no `Debug`.
#[derive(Serialize, Deserialize)]
pub struct Origin {
    /// Not a `PathBuf`, which is serialised only if it is Unicode.
    directory: OsString,
    variables: Arc<[(OsString, OsString)]>,
    /// Whether the daemon's own variables and directory make up for what the client lacks. They do if the
    /// user chose them, and not if they are those of whichever client came first.
    #[serde(skip)]
    pub falls_back: bool,
}

impl Origin {
    pub fn of_process() -> anyhow::Result<Self> {
        let directory = std::env::current_dir().context("cannot tell the working directory")?;
        Ok(Self { directory: directory.into(), variables: std::env::vars_os().collect(), falls_back: false })
    }

    pub fn directory(&self) -> &Path {
        Path::new(&self.directory)
    }

    pub(super) fn variables(&self) -> &Arc<[(OsString, OsString)]> {
        &self.variables
    }

    /// The environment in which to reach `endpoint`, unless that is the daemon's. A remote server takes
    /// only its proxies from it.
    pub(super) fn variables_for(&self, endpoint: &Endpoint) -> Option<Arc<[(OsString, OsString)]>> {
        let is_proxy = |name: &OsString| name.to_ascii_uppercase().as_encoded_bytes().ends_with(b"_PROXY");
        let lacks_proxies =
            matches!(endpoint, Endpoint::Remote(_)) && !self.variables.iter().any(|(name, _)| is_proxy(name));
        (!(lacks_proxies && self.falls_back)).then(|| self.variables.clone())
    }

    /// The variables that are Unicode.
    pub fn text_variables(&self) -> impl Iterator<Item = (String, String)> {
        self.variables
            .iter()
            .filter_map(|(name, value)| Some((name.to_str()?.into(), value.to_str()?.into())))
    }

    /// The value of a variable that the config names.
    pub(super) fn variable(&self, name: &str) -> Option<String> {
        let is_named =
            |key: &OsString| if cfg!(windows) { key.eq_ignore_ascii_case(name) } else { key == name };
        match self.variables.iter().find(|(key, _)| is_named(key)) {
            Some((_, value)) => value.to_str().map(str::to_owned),
            None => std::env::var(name).ok().filter(|_| self.falls_back),
        }
    }

    /// What a path in the config stands for. This blocks.
    pub(super) fn resolve(&self, path: &Path) -> PathBuf {
        let resolved = self.directory().join(path);
        if self.falls_back && !resolved.exists() && path.exists() { path.to_owned() } else { resolved }
    }
}
