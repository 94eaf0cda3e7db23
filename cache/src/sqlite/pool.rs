//! Connections and transactions. Everything here blocks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::error::{Error, FULL, LOCKED, Result};
use super::file::{Files, Identity};
use super::{format, log};
use crate::backend::{BackendResult, Fault};

const IDLE_READERS: usize = 2;
/// Lets the call that filled the log finish before the disk gets busy.
const CHECKPOINT_DELAY: Duration = Duration::from_millis(100);
/// How long a write that may be skipped waits for the lock.
const OPTIONAL_WRITE_TIMEOUT: Duration = Duration::from_millis(5);
/// More than the number of statements that there are, so that none is prepared twice.
const CACHED_STATEMENTS: usize = 32;

/// A checkpoint is due when the log is this fraction of the store's limit, within the bounds below.
const LOG_FRACTION: u64 = 64;
const MIN_LOG_LIMIT: u64 = 256 << 10;
const MAX_LOG_LIMIT: u64 = 4 << 20;
/// At this multiple of its limit, a writer waits for the log to be emptied.
const OVERDUE_FACTOR: u64 = 16;
/// An emptied log's file is cut down to this multiple of its limit.
const KEPT_FILE_FACTOR: i64 = 4;

type Slot = Option<(Connection, Identity)>;

#[derive(Default)]
struct Writer {
    slot: Slot,
    found_locked: Option<Instant>,
}

pub(super) struct Pool {
    /// `None` for a store in memory, which has only the writer's connection.
    pub files: Option<Files>,
    writer: Mutex<Writer>,
    readers: Mutex<Vec<Slot>>,
    /// The size at which the write-ahead log is due to be emptied.
    log_limit: u64,
    is_checkpoint_scheduled: AtomicBool,
    /// SQLite refuses a second checkpoint at once, which would let writers run on while the first is slow.
    checkpointing: Mutex<()>,
}

impl Pool {
    pub fn new(files: Option<Files>, max_bytes: u64) -> Self {
        Self {
            files,
            writer: Mutex::default(),
            readers: Mutex::default(),
            log_limit: (max_bytes / LOG_FRACTION).clamp(MIN_LOG_LIMIT, MAX_LOG_LIMIT),
            is_checkpoint_scheduled: AtomicBool::new(false),
            checkpointing: Mutex::default(),
        }
    }

    /// Runs `work` on one snapshot of the store.
    pub fn read<T>(&self, work: impl Fn(&Connection) -> Result<T>) -> BackendResult<T> {
        let outcome = self.with_reader(|db| transact(db, TransactionBehavior::Deferred, &work));
        // A lock that stops even a reader would make every call wait.
        outcome.map_err(|fault| if is_locked(&fault) { Fault::Unreachable(LOCKED.into()) } else { fault })
    }

    /// Runs `work` all or not at all.
    pub fn write<T>(self: &Arc<Self>, work: impl Fn(&Connection) -> Result<T>) -> BackendResult<T> {
        let queued = Instant::now();
        let mut writer = self.writer.lock();
        // A writer that queued behind one that timed out has waited as long, and fails too.
        if writer.found_locked.is_some_and(|at| at > queued) {
            return Err(Fault::Refused(LOCKED.into()));
        }
        let outcome = self.run(&mut writer.slot, |db| transact(db, TransactionBehavior::Immediate, &work));
        if outcome.as_ref().is_err_and(is_locked) {
            writer.found_locked = Some(Instant::now());
            return outcome;
        }
        drop(writer);
        match outcome {
            Ok(_) => self.checkpoint_soon(),
            // If the disk is full, it may be the part that was written that fills it.
            Err(_) => self.truncate_log(),
        }
        outcome
    }

    /// Makes a write that is not worth waiting or failing for.
    pub fn write_if_free(self: &Arc<Self>, work: impl Fn(&Connection) -> Result<()>) {
        let written = self.with_reader(|db| {
            log::with_busy_timeout(db, OPTIONAL_WRITE_TIMEOUT, |db| {
                transact(db, TransactionBehavior::Immediate, &work)
            })
        });
        if written.is_ok() {
            self.checkpoint_soon();
        }
    }

    /// Refuses `bytes` that would fill the disk, which would harm other programs and leave no room to
    /// empty the log. They need space twice: in the log, and then in the database.
    pub fn ensure_disk_space(&self, bytes: usize) -> Result<()> {
        let available = self
            .files
            .as_ref()
            .and_then(|files| Some(files.free_bytes()?.saturating_add(files.log_file_bytes())));
        if available.is_some_and(|available| available < 2 * bytes as u64) {
            Err(Error::refused(FULL))
        } else {
            Ok(())
        }
    }

    /// Empties the log now if writers have outrun the background checkpoints.
    pub fn checkpoint_if_overdue(&self) {
        self.checkpoint_past(OVERDUE_FACTOR * self.log_limit);
    }

    /// Empties the log now if it is due.
    pub fn checkpoint_if_due(&self) {
        self.checkpoint_past(self.log_limit);
    }

    /// Empties the log and gives its space back.
    pub fn truncate_log(&self) {
        if self.files.as_ref().is_some_and(|files| files.log_file_bytes() > 0) {
            self.checkpoint_with(log::truncate);
        }
    }

    fn checkpoint_past(&self, bytes: u64) {
        if self.log_is_past(bytes) {
            self.checkpoint_with(log::restart);
        }
    }

    fn checkpoint_with(&self, work: fn(&Connection) -> Result<()>) {
        let _checkpointing = self.checkpointing.lock();
        if let Err(fault) = self.with_reader(work) {
            tracing::debug!("the store's log was not emptied: {fault}");
        }
    }

    fn log_is_past(&self, limit: u64) -> bool {
        self.files.as_ref().is_some_and(|files| files.log_file_bytes() > limit)
            && self.with_reader(log::bytes).is_ok_and(|bytes| bytes > limit)
    }

    fn checkpoint_soon(self: &Arc<Self>) {
        if !self.log_is_past(self.log_limit) || self.is_checkpoint_scheduled.swap(true, Ordering::AcqRel) {
            return;
        }
        let pool = Arc::downgrade(self);
        let started = std::thread::Builder::new().name("checkpoint".into()).spawn(move || {
            std::thread::sleep(CHECKPOINT_DELAY);
            if let Some(pool) = pool.upgrade() {
                pool.checkpoint_if_due();
                pool.is_checkpoint_scheduled.store(false, Ordering::Release);
            }
        });
        if started.is_err() {
            self.is_checkpoint_scheduled.store(false, Ordering::Release);
        }
    }

    fn with_reader<T>(&self, work: impl Fn(&Connection) -> Result<T>) -> BackendResult<T> {
        if self.files.is_none() {
            return self.run(&mut self.writer.lock().slot, work);
        }
        let mut slot = self.readers.lock().pop().flatten();
        let outcome = self.run(&mut slot, work);
        let mut readers = self.readers.lock();
        if readers.len() < IDLE_READERS {
            readers.push(slot);
        }
        outcome
    }

    /// Runs `work`; if that finds the store damaged, sets it aside and runs it again on a new one.
    fn run<T>(&self, slot: &mut Slot, work: impl Fn(&Connection) -> Result<T>) -> BackendResult<T> {
        let mut outcome = self.connection(slot).and_then(&work);
        if let (Err(Error::Damaged(reason)), Some(files)) = (&outcome, &self.files)
            && let Some((db, identity)) = slot.take()
        {
            drop(db);
            outcome = files.set_aside(identity, reason).and_then(|()| self.connection(slot)).and_then(&work);
        }
        // A connection opened while the file was read-only would stay so.
        if outcome.is_err() && self.files.is_some() {
            *slot = None;
        }
        outcome.map_err(Error::into_fault)
    }

    fn connection<'a>(&self, slot: &'a mut Slot) -> Result<&'a Connection> {
        // Another process may have set the store aside, or the user deleted it.
        let current = self.files.as_ref().and_then(Files::identity);
        let open = match slot.take().filter(|(_, identity)| *identity == current) {
            Some(open) => open,
            None => self.connect()?,
        };
        Ok(&slot.insert(open).0)
    }

    fn connect(&self) -> Result<(Connection, Identity)> {
        let (db, identity) = match &self.files {
            Some(files) => files.open()?,
            None => {
                let mut db = Connection::open_in_memory()?;
                format::prepare(&mut db)?;
                (db, None)
            }
        };
        db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        db.pragma_update(None, "journal_size_limit", KEPT_FILE_FACTOR * self.log_limit as i64)?;
        db.execute_batch("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;")?;
        Ok((db, identity))
    }
}

fn transact<T>(
    db: &Connection,
    behavior: TransactionBehavior,
    work: impl Fn(&Connection) -> Result<T>,
) -> Result<T> {
    let transaction = Transaction::new_unchecked(db, behavior)?;
    format::check(db)?;
    let value = work(db)?;
    transaction.commit()?;
    Ok(value)
}

fn is_locked(fault: &Fault) -> bool {
    matches!(fault, Fault::Refused(reason) if reason == LOCKED)
}
