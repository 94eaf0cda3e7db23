//! How another program is to start this foldout, given that it passes on almost no environment.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::config::paths::Paths;

/// The variables that move foldout's files. The first outranks the others.
pub const PATH_VARIABLES: [&str; 3] = ["FOLDOUT_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];

/// What it takes to find the same binary, config and store as this process.
pub struct Launch {
    /// An absolute path.
    pub program: String,
    /// Flags for any command.
    pub flags: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
}

impl Launch {
    pub fn current(paths: &Paths) -> anyhow::Result<Self> {
        let mut variables = Vec::new();
        for name in PATH_VARIABLES {
            let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else { continue };
            variables.push((name, text(&std::path::absolute(value)?)?));
            if name == PATH_VARIABLES[0] {
                break;
            }
        }
        let flags =
            if paths.config_named { vec!["--config".to_owned(), text(&paths.config)?] } else { Vec::new() };
        let program = match on_path() {
            Some(link) => link,
            None => std::env::current_exe().context("cannot tell where this program is")?,
        };
        Ok(Self { program: text(&program)?, flags, variables })
    }

    /// The program as one word of a shell command.
    pub fn quoted_program(&self) -> anyhow::Result<String> {
        Ok(shlex::try_quote(&self.program).context("this program's path cannot be quoted")?.into())
    }
}

/// This binary's place on `PATH`. That may be a link, which outlives an upgrade where its target does not.
pub fn on_path() -> Option<PathBuf> {
    let found = std::path::absolute(which::which("foldout").ok()?).ok()?;
    (found.canonicalize().ok()? == std::env::current_exe().ok()?.canonicalize().ok()?).then_some(found)
}

/// Says where this program is, for an agent whose shell would not find it.
pub fn location_note(paths: &Paths) -> Option<String> {
    if on_path().is_some() {
        return None;
    }
    let program = Launch::current(paths).ok()?.quoted_program().ok()?;
    Some(format!("foldout is not on PATH; it is {program}"))
}

fn text(path: &Path) -> anyhow::Result<String> {
    path.to_str().map(str::to_owned).with_context(|| format!("{} is not valid Unicode", path.display()))
}
