//! The store's files: creating them, opening them and setting them aside.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::ErrorKind;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::error::{Error, LOCKED, Result};
use super::format;
use crate::backend::{TIMEOUT, now};

const DATABASE: &str = "store.db";
/// The endings of the files that SQLite keeps beside a database.
const SIDE_FILES: [&str; 3] = ["-journal", "-wal", "-shm"];

/// Tells a file from a later one of the same name.
pub(super) type Identity = Option<u64>;

pub(super) struct Files {
    directory: PathBuf,
}

impl Files {
    pub fn new(directory: &Path) -> Self {
        Self { directory: directory.into() }
    }

    pub fn database(&self) -> PathBuf {
        self.directory.join(DATABASE)
    }

    pub fn identity(&self) -> Identity {
        let metadata = fs::metadata(self.database()).ok();
        #[cfg(unix)]
        return metadata.map(|metadata| metadata.ino());
        // Elsewhere, an open file cannot be replaced.
        #[cfg(not(unix))]
        return metadata.map(|_| 0);
    }

    pub fn log_file_bytes(&self) -> u64 {
        fs::metadata(self.path(DATABASE, "-wal")).map_or(0, |metadata| metadata.len())
    }

    /// How much more the disk will take, where that can be known.
    pub fn free_bytes(&self) -> Option<u64> {
        #[cfg(unix)]
        return rustix::fs::statvfs(&self.directory)
            .ok()
            // Some file systems report no size at all.
            .filter(|disk| disk.f_blocks > 0)
            .map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize));
        #[cfg(not(unix))]
        return None;
    }

    /// Opens the store, first making one if there is none or it is damaged.
    pub fn open(&self) -> Result<(Connection, Identity)> {
        let mut directory = DirBuilder::new();
        #[cfg(unix)]
        directory.mode(0o700);
        directory.recursive(true).create(&self.directory)?;

        let _lock = self.lock()?;
        let db = match self.connect() {
            Err(Error::Damaged(reason)) => self.rename_all(&reason).and_then(|()| self.connect()),
            other => other,
        }?;
        Ok((db, self.identity()))
    }

    /// Moves a damaged store out of the way, unless another process has just done so.
    pub fn set_aside(&self, damaged: Identity, reason: &str) -> Result<()> {
        let _lock = self.lock()?;
        if self.identity() == damaged { self.rename_all(reason) } else { Ok(()) }
    }

    fn path(&self, name: &str, suffix: &str) -> PathBuf {
        self.directory.join(format!("{name}{suffix}"))
    }

    fn connect(&self) -> Result<Connection> {
        // SQLite gives its other files the mode of this one. It must never be opened if it exists:
        // closing it would drop every lock that this process holds on it.
        match owner_only().create_new(true).open(self.database()) {
            // Someone deleted only the database. Its log must not be taken for the new one's.
            Ok(_) => {
                for suffix in SIDE_FILES {
                    let _ = fs::remove_file(self.path(DATABASE, suffix));
                }
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error.into()),
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut db = Connection::open_with_flags(self.database(), flags)?;
        db.busy_timeout(TIMEOUT)?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        format::prepare(&mut db)?;
        // A commit then survives a crash of the process without waiting for the disk.
        db.execute_batch(
            "PRAGMA journal_mode = WAL;
             PRAGMA synchronous = NORMAL;
             PRAGMA wal_autocheckpoint = 0;
             PRAGMA cache_size = -1024;",
        )?;
        Ok(db)
    }

    fn rename_all(&self, reason: &str) -> Result<()> {
        let aside = format!("damaged-{}.db", now());
        // The database goes last, so that a new one can never meet the old log.
        for suffix in SIDE_FILES.into_iter().chain([""]) {
            match fs::rename(self.path(DATABASE, suffix), self.path(&aside, suffix)) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(Error::refused(format!("it is damaged and cannot be set aside: {error}")));
                }
                _ => {}
            }
        }
        let aside = self.directory.join(aside);
        tracing::warn!("the store was damaged ({reason}); it is set aside as {}", aside.display());
        Ok(())
    }

    /// Lets one process at a time make, migrate or rename the store. Where no lock can be had, as in
    /// a read-only directory, reading is still worth a try.
    fn lock(&self) -> Result<Option<File>> {
        let Ok(file) = owner_only().create(true).open(self.directory.join("store.lock")) else {
            return Ok(None);
        };
        let deadline = Instant::now() + TIMEOUT;
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if Instant::now() > deadline {
                return Err(Error::refused(LOCKED));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(Some(file))
    }
}

fn owner_only() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    options.write(true);
    options
}
