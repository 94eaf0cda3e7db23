//! Queries on shelves.

use std::time::Duration;

use rusqlite::{Connection, OptionalExtension};

use super::error::Result;
use super::limits::{self, Spare};
use crate::backend::{Micros, ShelfId, ago, entry_weight, now};
use crate::store::{Entry, Keep};

/// A read renews an entry only this long after its last use, so that most reads write nothing.
const RENEW_AFTER: Duration = Duration::from_secs(3600);

pub(super) fn set(
    db: &Connection,
    shelf: &ShelfId,
    entries: &[Entry],
    keep: Keep,
    max_bytes: u64,
) -> Result<()> {
    let used = (keep == Keep::Usual).then(now);
    if used.is_some() {
        let incoming = entries.iter().map(entry_weight).sum();
        limits::shrink_to(db, max_bytes.saturating_sub(incoming), Spare::NewestResult)?;
    }
    let mut upsert = db.prepare_cached(
        "INSERT INTO entries (owner, shelf, key, used, weight, value) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT DO UPDATE SET used = ?4, weight = ?5, value = ?6",
    )?;
    for entry @ (key, value) in entries {
        let weight = used.map_or(0, |_| entry_weight(entry) as i64);
        upsert.execute((&shelf.owner, &shelf.name, key, used, weight, value))?;
    }
    Ok(())
}

/// The values, and whether any is due for [`renew`].
pub(super) fn get(db: &Connection, shelf: &ShelfId, keys: &[String]) -> Result<(Vec<Option<Vec<u8>>>, bool)> {
    let mut select =
        db.prepare_cached("SELECT value, used FROM entries WHERE owner = ?1 AND shelf = ?2 AND key = ?3")?;
    let mut values = Vec::with_capacity(keys.len());
    let mut due = false;
    let stale = ago(RENEW_AFTER);
    for key in keys {
        let found: Option<(Vec<u8>, Option<Micros>)> =
            select.query_row((&shelf.owner, &shelf.name, key), |row| row.try_into()).optional()?;
        due |= matches!(found, Some((_, Some(used))) if used < stale);
        values.push(found.map(|(value, _)| value));
    }
    Ok((values, due))
}

pub(super) fn renew(db: &Connection, shelf: &ShelfId, keys: &[String]) -> Result<()> {
    let mut update = db.prepare_cached(
        "UPDATE entries SET used = ?4 WHERE owner = ?1 AND shelf = ?2 AND key = ?3 AND used IS NOT NULL",
    )?;
    for key in keys {
        update.execute((&shelf.owner, &shelf.name, key, now()))?;
    }
    Ok(())
}

pub(super) fn list(db: &Connection, shelf: &ShelfId) -> Result<Vec<Entry>> {
    let mut select =
        db.prepare_cached("SELECT key, value FROM entries WHERE owner = ?1 AND shelf = ?2 ORDER BY id")?;
    let rows = select.query_map((&shelf.owner, &shelf.name), |row| row.try_into())?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}

pub(super) fn remove(db: &Connection, shelf: &ShelfId, keys: &[String]) -> Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM entries WHERE owner = ?1 AND shelf = ?2 AND key = ?3")?;
    for key in keys {
        delete.execute((&shelf.owner, &shelf.name, key))?;
    }
    Ok(())
}

pub(super) fn clear(db: &Connection, shelf: &ShelfId) -> Result<u64> {
    let count =
        db.execute("DELETE FROM entries WHERE owner = ?1 AND shelf = ?2", (&shelf.owner, &shelf.name))?;
    Ok(count as u64)
}

/// The store's first entries, for as long as they have the same shelf and [`Keep`].
pub(super) fn first_batch(db: &Connection) -> Result<Option<(ShelfId, Vec<Entry>, Keep)>> {
    let mut select =
        db.prepare_cached("SELECT owner, shelf, used IS NULL, key, value FROM entries ORDER BY id")?;
    let mut rows = select.query([])?;
    let mut batch = None;
    while let Some(row) = rows.next()? {
        let (owner, name, forever, key, value): (_, _, bool, _, _) = row.try_into()?;
        let shelf = ShelfId { owner, name };
        let keep = if forever { Keep::Forever } else { Keep::Usual };
        let (batch_shelf, entries, batch_keep) =
            batch.get_or_insert_with(|| (shelf.clone(), Vec::new(), keep));
        if *batch_shelf != shelf || *batch_keep != keep {
            break;
        }
        entries.push((key, value));
    }
    Ok(batch)
}
