//! One change to one file, and how it is written.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::document::Addition;
use crate::config::paths::write_private;

/// What is to become of one file.
pub struct Change {
    /// For the user. It has no secrets.
    pub report: String,
    /// `None` if the file stays as it is.
    pub edit: Option<Edit>,
}

/// A file, before and after. `None` is no file.
#[derive(Default)]
pub struct Edit {
    pub file: PathBuf,
    /// The lock that its client holds while it writes the file.
    pub lock: Option<PathBuf>,
    /// The name of the client whose file it is.
    pub client: Option<&'static str>,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Whether `before` has nothing of foldout's in it.
    pub was_untouched: bool,
    /// Whether `after` has anything of foldout's in it.
    pub has_foldout: bool,
    /// The rules that setup has added to `after`.
    pub grants: Vec<Grant>,
    /// Whether only its owner may read it from now on.
    pub is_private: bool,
    /// Whether it may be in version control, where a backup beside it would be committed by mistake.
    pub is_shared: bool,
    /// Whether `after` needs the servers in the daemon's config.
    pub uses_daemon: bool,
}

/// A rule that setup added to a client's file, for the sake of one server or of the hook.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub server: String,
    pub addition: Addition,
}

impl Grant {
    /// Stands in for a server's name.
    const HOOK: &str = "(hook)";

    pub fn for_hook(addition: Addition) -> Self {
        Self { server: Self::HOOK.to_owned(), addition }
    }

    pub fn is_for_hook(&self) -> bool {
        self.server == Self::HOOK
    }
}

impl Edit {
    pub(super) fn ensure_writable(&self) -> anyhow::Result<()> {
        let file = self.file.display();
        ensure!(
            read(&self.file)? == self.before,
            "{file} has just been changed by another program; run this again"
        );
        let is_read_only = self.file.metadata().is_ok_and(|file| file.permissions().readonly());
        ensure!(!is_read_only, "{file} is read-only");
        Ok(())
    }

    pub(super) fn write(&self) -> anyhow::Result<()> {
        let file = self.file.display();
        let Some(text) = &self.after else {
            return std::fs::remove_file(&self.file).with_context(|| format!("cannot remove {file}"));
        };
        match self.file.canonicalize() {
            Ok(existing) if self.is_private => write_private(&existing, text.as_bytes()),
            Ok(existing) => {
                replace(&existing, text).with_context(|| format!("cannot write {}", existing.display()))
            }
            Err(_) => write_private(&self.file, text.as_bytes()),
        }
    }
}

/// The text of `file`, if there is one.
pub fn read(file: &Path) -> anyhow::Result<Option<String>> {
    match std::fs::read_to_string(file) {
        Ok(text) => Ok(Some(text)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", file.display())),
    }
}

/// Replaces `file` atomically, and keeps its permissions.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(file.metadata()?.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}
