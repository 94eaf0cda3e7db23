//! The format version, and the way from each one to the next.

use rusqlite::{Connection, TransactionBehavior};

use super::error::{Error, Result};
use crate::backend::{Fault, random_bytes};

/// Step N takes a store from format N to N + 1. A released step never changes: add another, and a
/// dump of a store in the new format to `tests/store/`.
const MIGRATIONS: &[&str] = &[include_str!("format-1.sql")];
const CURRENT: u32 = MIGRATIONS.len() as u32;

pub(super) const PAGE_BYTES: u64 = 16 << 10;

/// "FOLD", in the header field where SQLite files say whose they are.
const APPLICATION_ID: i32 = 0x464f_4c44;

/// The store's format, unless it is newer than ours. Ask in each transaction, since a newer foldout
/// may migrate the store at any time.
pub(super) fn check(db: &Connection) -> Result<u32> {
    let format: i64 = db.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?;
    if format > i64::from(CURRENT) {
        return Err(Error::Other(Fault::Unreachable(format!(
            "it is in format {format} and this foldout knows only up to {CURRENT}; upgrade foldout to use it"
        ))));
    }
    u32::try_from(format).map_err(|_| Error::Damaged(format!("its format is {format}")))
}

/// Brings a store, or an empty database, to the current format.
pub(super) fn prepare(db: &mut Connection) -> Result<()> {
    let format = check(db)?;
    let id: i32 = db.query_row("PRAGMA application_id", [], |row| row.get(0))?;
    let is_empty = !db.prepare("SELECT 1 FROM sqlite_schema")?.exists([])?;
    match format {
        0 if is_empty => create(db),
        1.. if id == APPLICATION_ID && !is_empty => {
            if format < CURRENT {
                migrate(db)
            } else {
                Ok(())
            }
        }
        _ => Err(Error::Damaged("it is not a foldout store".into())),
    }
}

/// A real write that changes nothing.
pub(super) fn write_nothing(db: &Connection) -> Result<()> {
    Ok(db.pragma_update(None, "application_id", APPLICATION_ID)?)
}

fn create(db: &mut Connection) -> Result<()> {
    // There is nothing to lose yet, so the first call need not wait for the disk.
    db.execute_batch(&format!(
        "PRAGMA synchronous = OFF;
         PRAGMA page_size = {PAGE_BYTES};
         PRAGMA auto_vacuum = INCREMENTAL;"
    ))?;
    migrate(db)
}

fn migrate(db: &mut Connection) -> Result<()> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let format = check(&transaction)?;
    for step in &MIGRATIONS[format as usize..] {
        transaction.execute_batch(step)?;
    }
    if format == 0 {
        let secret = random_bytes().map_err(Error::Other)?;
        transaction.execute("INSERT INTO store (secret, weight) VALUES (?1, 0)", (secret,))?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    }
    transaction.pragma_update(None, "user_version", CURRENT)?;
    Ok(transaction.commit()?)
}
