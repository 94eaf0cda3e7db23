//! Carries out edits, keeps backups, and remembers enough to take a change back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::bail;
use serde::{Deserialize, Serialize};

use super::edit::{Edit, Grant, read};
use crate::config::paths::{Paths, write_private};

const FILE_NAME: &str = "setup.json";
const VERSION: u32 = 1;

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
    /// The name of the client whose file it is.
    #[serde(default)]
    client: Option<String>,
    #[serde(default)]
    grants: Vec<Grant>,
}

#[derive(Serialize, Deserialize)]
enum Original {
    Absent,
    Backup(PathBuf),
}

impl Ledger {
    /// One that knows of no change.
    pub fn empty(paths: &Paths) -> Self {
        Self { version: VERSION, files: BTreeMap::new(), state: paths.state.clone() }
    }

    pub fn load(paths: &Paths) -> anyhow::Result<Self> {
        let state = paths.state.clone();
        let file = state.join(FILE_NAME);
        let Some(text) = read(&file)? else { return Ok(Self::empty(paths)) };
        match serde_json::from_str::<Self>(&text) {
            Ok(ledger) if ledger.version == VERSION => Ok(Self { state, ..ledger }),
            _ => bail!("{} is damaged or from a newer foldout; upgrade, or move it away", file.display()),
        }
    }

    pub fn knows(&self, file: &Path) -> bool {
        self.files.contains_key(file)
    }

    /// The files that need the servers in the daemon's config.
    pub fn daemon_users(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|(_, history)| history.uses_daemon).map(|(file, _)| file)
    }

    /// The files of the client of this name that setup has changed.
    pub fn files_of(&self, client: &str) -> impl Iterator<Item = &PathBuf> {
        self.files
            .iter()
            .filter(move |(_, history)| history.client.as_deref() == Some(client))
            .map(|(file, _)| file)
    }

    pub fn grants(&self, file: &Path) -> &[Grant] {
        self.files.get(file).map_or(&[], |history| &history.grants)
    }

    /// The text of each backup of `file` that is still there, the newest first.
    pub fn backups(&self, file: &Path) -> Vec<String> {
        let backups = self.files.get(file).into_iter().flat_map(|history| history.backups.iter().rev());
        backups.filter_map(|backup| read(backup).ok()?).collect()
    }

    /// What `file` was before foldout, if `text` shows that no one else has changed it since.
    /// `Some(None)` means that there was no file.
    pub fn original(&self, file: &Path, text: &str) -> Option<Option<String>> {
        let history = self.files.get(file).filter(|history| history.written == hash(text))?;
        match history.original.as_ref()? {
            Original::Absent => Some(None),
            Original::Backup(backup) => read(backup).ok()?.map(Some),
        }
    }

    /// Carries out `edit`, and says where the backup is.
    pub fn apply(&mut self, edit: &Edit) -> anyhow::Result<Option<PathBuf>> {
        edit.ensure_writable()?;
        let backup = edit.before.as_deref().map(|text| self.back_up(edit, text)).transpose()?;
        let history = self.files.entry(edit.file.clone()).or_default();
        let is_as_written = edit.before.as_deref().is_some_and(|text| hash(text) == history.written);
        if edit.was_untouched {
            history.original = Some(backup.clone().map_or(Original::Absent, Original::Backup));
        } else if !is_as_written {
            history.original = None;
        }
        history.backups.retain(|older| Some(older) != backup.as_ref());
        history.backups.extend(backup.clone());
        history.written = hash(edit.after.as_deref().unwrap_or_default());
        history.uses_daemon = edit.uses_daemon;
        history.client = edit.client.map(str::to_owned);
        history.grants.clone_from(&edit.grants);
        // The record goes first, so that no change is ever without one.
        self.save()?;
        edit.write()?;
        Ok(backup)
    }

    /// Carries out an edit that takes foldout out again. Backups stay.
    pub fn revert(&mut self, edit: &Edit) -> anyhow::Result<()> {
        edit.ensure_writable()?;
        edit.write()?;
        let Some(history) = self.files.remove(&edit.file) else { return Ok(()) };
        if edit.has_foldout {
            let rest = History {
                original: None,
                uses_daemon: edit.uses_daemon,
                grants: edit.grants.clone(),
                ..history
            };
            self.files.insert(edit.file.clone(), rest);
        }
        self.save()
    }

    fn back_up(&self, edit: &Edit, text: &str) -> anyhow::Result<PathBuf> {
        let name = edit.file.file_name().unwrap_or_default().to_string_lossy();
        let directory = match edit.file.parent() {
            Some(parent) if !edit.is_shared => parent.to_owned(),
            _ => self.state.join("backups"),
        };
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
        write_private(&self.state.join(FILE_NAME), &serde_json::to_vec_pretty(self)?)
    }
}

fn hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_string()
}
