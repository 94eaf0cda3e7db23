//! A copy of this program for clients and services to start, where its own file may not last.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::config::paths::{Paths, replace_file};
use crate::platform;

/// Where the copy is kept. Every version has the same place, so one copy upgrades all clients and projects.
pub fn place(paths: &Paths) -> PathBuf {
    paths.state.join("bin").join(file_name())
}

pub(super) fn file_name() -> String {
    format!("foldout{}", std::env::consts::EXE_SUFFIX)
}

/// Whether `program` is in a tree of packages that may be deleted at any time: a project's, or that in which
/// npx, uvx, `pipx run`, `pnpm dlx` or bunx runs a package. Their caches can be moved, so they are known by form.
pub fn is_temporary(program: &Path) -> bool {
    let node_modules = program.ancestors().filter(|directory| directory.ends_with("node_modules")).last();
    // `npm install --global` has a place of its own, which it keeps up to date.
    let is_global = |directory: &Path| {
        ["lib/node_modules", "npm/node_modules"].iter().any(|end| directory.ends_with(end))
            && !directory.with_file_name("package.json").exists()
    };
    // uv can be set to link an environment's scripts to a wheel that it has unpacked in its cache.
    let is_in_wheel = program.parent().is_some_and(|scripts| {
        scripts.ends_with("scripts") && scripts.parent().and_then(Path::extension) == Some("data".as_ref())
    });
    is_in_wheel
        || virtual_environment(program).is_some()
        || node_modules.is_some_and(|directory| !is_global(directory))
}

/// The Python environment that has `program` among its scripts.
pub(super) fn virtual_environment(program: &Path) -> Option<&Path> {
    program.ancestors().nth(2).filter(|root| root.join("pyvenv.cfg").is_file())
}

/// A copy that has yet to be made.
pub struct PendingCopy {
    source: PathBuf,
    target: PathBuf,
}

impl PendingCopy {
    /// `None` if `target` is already the same as `source`.
    pub(super) fn new(source: &Path, target: &Path) -> anyhow::Result<Option<Self>> {
        let digest = |file: &Path| -> std::io::Result<blake3::Hash> {
            Ok(blake3::Hasher::new().update_reader(File::open(file)?)?.finalize())
        };
        let wanted = digest(source).with_context(|| format!("cannot read {}", source.display()))?;
        let is_there = digest(target).is_ok_and(|found| found == wanted);
        Ok((!is_there).then(|| Self { source: source.to_owned(), target: target.to_owned() }))
    }

    /// For the user.
    pub fn report(&self) -> String {
        let remark = if self.target.exists() {
            "It replaces the copy that is there. Clients and a daemon that are running keep that until they restart."
        } else {
            "To run it as `foldout`, add its directory to PATH. To upgrade it, run this again from a newer foldout."
        };
        format!(
            "foldout: {}\n  + a copy of foldout {}, since {} may not last\n  {remark}\n",
            self.target.display(),
            env!("CARGO_PKG_VERSION"),
            self.source.display(),
        )
    }

    /// Replaces an older copy in one step, even while that is running.
    pub fn make(&self) -> anyhow::Result<()> {
        let write = |file: &mut File| {
            std::io::copy(&mut File::open(&self.source)?, file)?;
            file.sync_all()?;
            platform::prepare_program(file, &self.target)
        };
        replace_file(&self.target, write).with_context(|| format!("cannot write {}", self.target.display()))
    }
}
