//! Queries on results and their levels.

use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension};

use super::error::Result;
use super::limits::{self, Spare};
use crate::backend::{ResultId, entry_weight, now, result_weight, system_time};
use crate::store::{Entry, ResultInfo, StoredResult};

/// SQLite copies a value as it takes it, so a chunk is all that is ever copied.
const CHUNK_BYTES: usize = 64 << 10;

pub(super) enum Found {
    Whole(StoredResult),
    Damaged,
    Nothing,
}

pub(super) fn row(db: &Connection, id: &ResultId) -> Result<Option<i64>> {
    let mut select = db.prepare_cached("SELECT id FROM results WHERE owner = ?1 AND handle = ?2")?;
    Ok(select.query_row((&id.owner, &id.handle), |row| row.get(0)).optional()?)
}

pub(super) fn touch(db: &Connection, id: &ResultId) -> Result<bool> {
    let mut update = db.prepare_cached("UPDATE results SET used = ?3 WHERE owner = ?1 AND handle = ?2")?;
    Ok(update.execute((&id.owner, &id.handle, now()))? > 0)
}

pub(super) fn insert(db: &Connection, id: &ResultId, result: &StoredResult, max_bytes: u64) -> Result<()> {
    let weight = result_weight(result);
    limits::shrink_to(db, max_bytes.saturating_sub(weight), Spare::Nothing)?;
    let row = db
        .prepare_cached(
            "INSERT INTO results (owner, handle, used, weight, length, meta) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        )?
        .insert((&id.owner, &id.handle, now(), weight as i64, result.text.len() as i64, &result.meta))?;
    let mut insert =
        db.prepare_cached("INSERT INTO chunks (result, position, crc32, bytes) VALUES (?1, ?2, ?3, ?4)")?;
    for (position, chunk) in (0_i64..).zip(result.text.as_bytes().chunks(CHUNK_BYTES)) {
        insert.execute((row, position, crc32fast::hash(chunk), chunk))?;
    }
    Ok(())
}

pub(super) fn get(db: &Connection, id: &ResultId) -> Result<Found> {
    let head: Option<(i64, i64, Vec<u8>)> = db
        .prepare_cached("SELECT id, length, meta FROM results WHERE owner = ?1 AND handle = ?2")?
        .query_row((&id.owner, &id.handle), |row| row.try_into())
        .optional()?;
    let Some((row, length, meta)) = head else { return Ok(Found::Nothing) };

    let mut text = Vec::new();
    // A damaged length can be any number.
    if text.try_reserve_exact(length as usize).is_err() {
        return Ok(Found::Damaged);
    }
    let mut select =
        db.prepare_cached("SELECT crc32, bytes FROM chunks WHERE result = ?1 ORDER BY position")?;
    let mut chunks = select.query((row,))?;
    while let Some(chunk) = chunks.next()? {
        let bytes = chunk.get_ref(1)?.as_blob()?;
        if i64::from(crc32fast::hash(bytes)) != chunk.get::<_, i64>(0)? {
            return Ok(Found::Damaged);
        }
        text.extend_from_slice(bytes);
    }
    Ok(match String::from_utf8(text) {
        Ok(text) if text.len() as i64 == length => Found::Whole(StoredResult { meta, text: Arc::new(text) }),
        _ => Found::Damaged,
    })
}

pub(super) fn remove(db: &Connection, id: &ResultId) -> Result<()> {
    db.execute("DELETE FROM results WHERE owner = ?1 AND handle = ?2", (&id.owner, &id.handle))?;
    Ok(())
}

pub(super) fn recent(db: &Connection, owner: &str, limit: usize) -> Result<Vec<ResultInfo>> {
    let mut select = db.prepare_cached(
        "SELECT handle, length, used FROM results WHERE owner = ?1 ORDER BY used DESC LIMIT ?2",
    )?;
    let rows = select.query_map((owner, i64::try_from(limit).unwrap_or(i64::MAX)), |row| {
        let (handle, length, used): (_, i64, _) = row.try_into()?;
        Ok(ResultInfo { handle, bytes: length as u64, used: system_time(used) })
    })?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}

pub(super) fn smallest(db: &Connection) -> Result<Option<ResultId>> {
    let mut select = db.prepare_cached("SELECT owner, handle FROM results ORDER BY length LIMIT 1")?;
    Ok(select.query_row([], |row| Ok(ResultId { owner: row.get(0)?, handle: row.get(1)? })).optional()?)
}

pub(super) fn levels(db: &Connection, id: &ResultId) -> Result<Vec<Entry>> {
    let mut select = db.prepare_cached("SELECT key, value FROM levels WHERE result = ?1")?;
    let rows = select.query_map((row(db, id)?,), |row| row.try_into())?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}

pub(super) fn claim_levels(db: &Connection, id: &ResultId, levels: &[Entry]) -> Result<Vec<Entry>> {
    let Some(row) = row(db, id)? else { return Ok(Vec::new()) };
    let mut select = db.prepare_cached("SELECT value FROM levels WHERE result = ?1 AND key = ?2")?;
    let mut insert = db.prepare_cached("INSERT INTO levels (result, key, value) VALUES (?1, ?2, ?3)")?;
    let mut earlier = Vec::new();
    let mut added = 0;
    for level @ (key, ours) in levels {
        match select.query_row((row, key), |row| row.get::<_, Vec<u8>>(0)).optional()? {
            Some(stored) if stored == *ours => {}
            Some(stored) => earlier.push((key.clone(), stored)),
            None => {
                insert.execute((row, key, ours))?;
                added += entry_weight(level) as i64;
            }
        }
    }
    if added > 0 {
        db.prepare_cached("UPDATE results SET weight = weight + ?2 WHERE id = ?1")?.execute((row, added))?;
    }
    Ok(earlier)
}
