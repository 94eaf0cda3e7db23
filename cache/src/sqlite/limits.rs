//! The size and age limits. Results and entries are evicted together, least recently used first.

use rusqlite::{Connection, OptionalExtension};

use super::error::{Error, Result};
use crate::backend::Micros;
use crate::store::Amount;

/// The most that one transaction evicts, so that other writers do not wait long.
const BATCH_ROWS: u64 = 1000;
const BATCH_BYTES: u64 = 32 << 20;
/// The most free pages that one transaction gives back, for the same reason.
const BATCH_PAGES: u32 = 2048;

/// What is kept even past the size limit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spare {
    Nothing,
    /// One result may be larger than the limit, and its reader must still find it.
    NewestResult,
}

struct Oldest {
    is_result: bool,
    row: i64,
    used: Micros,
    weight: u64,
}

pub(super) fn held(db: &Connection) -> Result<Amount> {
    let (results, entries): (i64, i64) = db.query_row(
        "SELECT (SELECT count(*) FROM results), (SELECT count(*) FROM entries WHERE used IS NOT NULL)",
        [],
        |row| row.try_into(),
    )?;
    Ok(Amount { results: results as u64, entries: entries as u64, bytes: weight(db)? })
}

pub(super) fn shrink_to(db: &Connection, max_bytes: u64, spare: Spare) -> Result<()> {
    while weight(db)? > max_bytes
        && let Some(oldest) = oldest(db, spare)?
    {
        remove(db, &oldest)?;
    }
    Ok(())
}

pub(super) fn evict_some(db: &Connection, max_bytes: u64, cutoff: Micros) -> Result<Amount> {
    let mut removed = Amount::default();
    while removed.results + removed.entries < BATCH_ROWS && removed.bytes < BATCH_BYTES {
        let next = match oldest(db, Spare::Nothing)?.filter(|oldest| oldest.used < cutoff) {
            None if weight(db)? > max_bytes => oldest(db, Spare::NewestResult)?,
            expired => expired,
        };
        let Some(next) = next else { break };
        remove(db, &next)?;
        if next.is_result {
            removed.results += 1;
        } else {
            removed.entries += 1;
        }
        removed.bytes += next.weight;
    }
    Ok(removed)
}

/// Cuts some free pages off the file, and says whether there were any.
pub(super) fn vacuum_some(db: &Connection) -> Result<bool> {
    let mut vacuum = db.prepare(&format!("PRAGMA incremental_vacuum({BATCH_PAGES})"))?;
    let mut pages = vacuum.query([])?;
    let mut any = false;
    while pages.next()?.is_some() {
        any = true;
    }
    Ok(any)
}

fn weight(db: &Connection) -> Result<u64> {
    let weight: i64 = db.prepare_cached("SELECT weight FROM store")?.query_row([], |row| row.get(0))?;
    Ok(weight.max(0) as u64)
}

fn oldest(db: &Connection, spare: Spare) -> Result<Option<Oldest>> {
    let mut select = db.prepare_cached(
        "SELECT 1, id, used, weight FROM results WHERE NOT ?1 OR used < (SELECT max(used) FROM results)
         UNION ALL
         SELECT 0, id, used, weight FROM entries WHERE used IS NOT NULL
         ORDER BY used LIMIT 1",
    )?;
    let oldest = select.query_row((spare == Spare::NewestResult,), |row| {
        let (is_result, row, used, weight): (_, _, _, i64) = row.try_into()?;
        Ok(Oldest { is_result, row, used, weight: weight.max(0) as u64 })
    });
    Ok(oldest.optional()?)
}

fn remove(db: &Connection, oldest: &Oldest) -> Result<()> {
    let sql = if oldest.is_result {
        "DELETE FROM results WHERE id = ?1"
    } else {
        "DELETE FROM entries WHERE id = ?1"
    };
    match db.prepare_cached(sql)?.execute((oldest.row,))? {
        0 => Err(Error::Damaged("an index names a row that is not there".into())),
        _ => Ok(()),
    }
}
