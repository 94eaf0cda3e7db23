//! Writes files, keeps their backups, and remembers enough to take a change back.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use crate::config::paths::{Paths, write_private};

const VERSION: u32 = 1;

/// A file, before and after. `None` is no file.
pub struct Edit {
    pub file: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Whether `before` has nothing of foldout's in it.
    pub was_untouched: bool,
    /// Whether it may be in version control, where a backup beside it would be committed by mistake.
    pub is_shared: bool,
    /// Whether `after` needs the servers in the daemon's config.
    pub uses_daemon: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    version: u32,
    files: BTreeMap<PathBuf, History>,
    #[serde(skip)]
    state: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
struct History {
    /// The oldest first.
    backups: Vec<PathBuf>,
    /// The hash of what was last written.
    written: String,
    /// What the file goes back to, byte for byte, if it is still what was last written.
    original: Option<Original>,
    uses_daemon: bool,
}

#[derive(Serialize, Deserialize)]
enum Original {
    Absent,
    Backup(PathBuf),
}

impl Ledger {
    pub fn load(paths: &Paths) -> anyhow::Result<Self> {
        let (state, file) = (paths.state.clone(), paths.state.join("setup.json"));
        let Some(text) = read(&file)? else {
            return Ok(Self { version: VERSION, files: BTreeMap::new(), state });
        };
        let ledger = serde_json::from_str::<Self>(&text).ok().filter(|ledger| ledger.version == VERSION);
        let advice =
            || format!("{} is damaged or from a newer foldout; upgrade, or move it away", file.display());
        Ok(Self { state, ..ledger.with_context(advice)? })
    }

    pub fn knows(&self, file: &Path) -> bool {
        self.files.contains_key(file)
    }

    /// The files that need the servers in the daemon's config.
    pub fn daemon_users(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|(_, history)| history.uses_daemon).map(|(file, _)| file)
    }

    /// The text of each backup of `file` that is still there, the newest first.
    pub fn backups(&self, file: &Path) -> Vec<String> {
        let backups = self.files.get(file).into_iter().flat_map(|history| history.backups.iter().rev());
        backups.filter_map(|backup| read(backup).ok()?).collect()
    }

    /// What `file` was before foldout, if `text` shows that no one else has changed it since.
    pub fn original(&self, file: &Path, text: &str) -> Option<Option<String>> {
        match self.files.get(file).filter(|history| history.written == hash(text))?.original.as_ref()? {
            Original::Absent => Some(None),
            Original::Backup(backup) => read(backup).ok()?.map(Some),
        }
    }

    /// Carries out `edit`, and says where the backup is.
    pub fn apply(&mut self, edit: &Edit) -> anyhow::Result<Option<PathBuf>> {
        ensure_writable(edit)?;
        let backup = edit.before.as_deref().map(|text| self.back_up(edit, text)).transpose()?;
        let history = self.files.entry(edit.file.clone()).or_default();
        if edit.was_untouched {
            history.original = Some(backup.clone().map_or(Original::Absent, Original::Backup));
        } else if Some(&history.written) != edit.before.as_deref().map(hash).as_ref() {
            history.original = None;
        }
        history.backups.retain(|older| Some(older) != backup.as_ref());
        history.backups.extend(backup.clone());
        history.written = hash(edit.after.as_deref().unwrap_or_default());
        history.uses_daemon = edit.uses_daemon;
        // The record goes first, so that no change is ever without one.
        self.save()?;
        replace(edit)?;
        Ok(backup)
    }

    /// Carries out an edit that takes foldout out again. Backups stay.
    pub fn revert(&mut self, edit: &Edit) -> anyhow::Result<()> {
        ensure_writable(edit)?;
        replace(edit)?;
        if self.files.remove(&edit.file).is_some() { self.save() } else { Ok(()) }
    }

    fn back_up(&self, edit: &Edit, text: &str) -> anyhow::Result<PathBuf> {
        let name = edit.file.file_name().unwrap_or_default().to_string_lossy();
        let directory =
            edit.file.parent().filter(|_| !edit.is_shared).map_or(self.state.join("backups"), Path::to_owned);
        let mut backup = directory.join(format!("{name}.foldout-backup"));
        for number in 2.. {
            if read(&backup)?.is_none_or(|older| older == text) {
                break;
            }
            backup = directory.join(format!("{name}.foldout-backup-{number}"));
        }
        write_private(&backup, text.as_bytes())?;
        Ok(backup)
    }

    fn save(&self) -> anyhow::Result<()> {
        write_private(&self.state.join("setup.json"), &serde_json::to_vec_pretty(self)?)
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

fn hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_string()
}

fn ensure_writable(edit: &Edit) -> anyhow::Result<()> {
    let file = edit.file.display();
    ensure!(
        read(&edit.file)? == edit.before,
        "{file} has just been changed by another program; run this again"
    );
    ensure!(!edit.file.metadata().is_ok_and(|file| file.permissions().readonly()), "{file} is read-only");
    Ok(())
}

/// Writes in one step, and keeps the file's permissions.
fn replace(edit: &Edit) -> anyhow::Result<()> {
    let Some(text) = &edit.after else {
        return std::fs::remove_file(&edit.file)
            .with_context(|| format!("cannot remove {}", edit.file.display()));
    };
    let Ok(file) = edit.file.canonicalize() else { return write_private(&edit.file, text.as_bytes()) };
    let write = || -> std::io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().set_permissions(file.metadata()?.permissions())?;
        draft.as_file().sync_all()?;
        draft.persist(&file)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", file.display()))
}
