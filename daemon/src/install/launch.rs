//! How another program is to start this foldout, given that it passes on almost no environment.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::copy::{self, PendingCopy};
use crate::config::paths::Paths;
use crate::platform;

/// The variables that move foldout's files. The first outranks the others.
pub const PATH_VARIABLES: [&str; 3] = ["FOLDOUT_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];

/// What it takes to find the same binary, config and store as this process.
pub struct Launch {
    /// An absolute path that lasts. Make the [`pending_copy`](Self::pending_copy) before writing it anywhere.
    pub program: String,
    /// Flags for any command.
    pub flags: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
    /// Where the copy is kept, whether or not there is one.
    pub copy: PathBuf,
    /// This process's file, if `program` is to be a copy of it.
    original: Option<PathBuf>,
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
        let own = own_path()?;
        let copy = copy::place(paths);
        let original = copy::is_temporary(&own).then(|| own.clone());
        let program = text(if original.is_some() { &copy } else { &own })?;
        Ok(Self { program, flags, variables, copy, original })
    }

    /// What must be written before `program` is this foldout.
    pub fn pending_copy(&self) -> anyhow::Result<Option<PendingCopy>> {
        self.original.as_ref().map_or(Ok(None), |original| PendingCopy::new(original, &self.copy))
    }

    /// The program as one word of a shell command.
    pub fn quoted_program(&self) -> anyhow::Result<String> {
        quoted(&self.program)
    }
}

/// Says where this program is, for an agent whose shell may not find it.
pub fn location_note() -> Option<String> {
    let own = own_path().ok()?;
    // npx and uvx put a package on PATH only for the one command.
    if !copy::is_temporary(&own) && which::which("foldout").is_ok_and(|found| is_this_program(&found)) {
        return None;
    }
    Some(format!("If foldout is not on PATH, it is {}", quoted(own.to_str()?).ok()?))
}

/// The [`location_note`], only if npx or the like may have started this program.
pub fn temporary_location_note() -> Option<String> {
    copy::is_temporary(&own_path().ok()?).then(location_note)?
}

/// This binary's place on `PATH`, or else its file. The first may be a link, which outlives an upgrade where
/// its target does not.
fn own_path() -> anyhow::Result<PathBuf> {
    let on_path = which::which_all("foldout").into_iter().flatten();
    let mut on_path = on_path.filter_map(|found| std::path::absolute(found).ok());
    match on_path.find(|found| is_this_program(found) && !copy::is_temporary(found)) {
        Some(found) => Ok(found),
        None => std::env::current_exe().context("cannot tell where this program is"),
    }
}

pub(super) fn is_this_program(file: &Path) -> bool {
    let own = std::env::current_exe().and_then(|own| own.canonicalize());
    own.is_ok_and(|own| file.canonicalize().is_ok_and(|file| file == own))
}

fn quoted(program: &str) -> anyhow::Result<String> {
    let program = platform::path_for_shell(program);
    Ok(shlex::try_quote(&program).context("this program's path cannot be quoted")?.into())
}

fn text(path: &Path) -> anyhow::Result<String> {
    path.to_str().map(str::to_owned).with_context(|| format!("{} is not valid Unicode", path.display()))
}
