//! The write-ahead log. SQLite would empty it inside a commit; we do so between calls.

use std::time::Duration;

use rusqlite::Connection;

use super::error::Result;
use super::format::{self, PAGE_BYTES};
use crate::backend::TIMEOUT;

/// How long a checkpoint may hold up writers while it waits for readers.
const CHECKPOINT_WAIT: Duration = Duration::from_millis(200);

/// How much of the log's file is in use.
pub(super) fn bytes(db: &Connection) -> Result<u64> {
    let pages: i64 = db.query_row("PRAGMA wal_checkpoint(NOOP)", [], |row| row.get(1))?;
    Ok(pages.max(0) as u64 * PAGE_BYTES)
}

/// Moves the log into the database and starts it afresh. Its file stays, since writing over a file
/// takes half as long as extending one.
pub(super) fn restart(db: &Connection) -> Result<()> {
    checkpoint(db, "RESTART")?;
    // The first write to a fresh log waits for the disk, so let it be this one.
    with_busy_timeout(db, CHECKPOINT_WAIT, format::write_nothing)
}

/// Moves the log into the database and gives its space back.
pub(super) fn truncate(db: &Connection) -> Result<()> {
    checkpoint(db, "TRUNCATE")
}

fn checkpoint(db: &Connection, mode: &str) -> Result<()> {
    // The first pass does the slow part while other writers carry on.
    db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?;
    with_busy_timeout(db, CHECKPOINT_WAIT, |db| {
        Ok(db.execute_batch(&format!("PRAGMA wal_checkpoint({mode})"))?)
    })
}

/// Runs `work` with another limit on how long it waits for a lock.
pub(super) fn with_busy_timeout<T>(
    db: &Connection,
    wait: Duration,
    work: impl FnOnce(&Connection) -> Result<T>,
) -> Result<T> {
    db.busy_timeout(wait)?;
    let outcome = work(db);
    db.busy_timeout(TIMEOUT)?;
    outcome
}
