//! The SQLite backend, in a file that processes share or in memory. This module moves each call
//! onto a blocking thread; the queries are in its children.

mod error;
mod file;
mod format;
mod limits;
mod log;
mod pool;
mod results;
mod shelves;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use rusqlite::Connection;

use self::error::Result;
use self::file::Files;
use self::pool::Pool;
use self::results::Found;
use crate::backend::{Backend, BackendResult, Fault, Micros, ResultId, ShelfId};
use crate::store::{Amount, Entry, Keep, ResultInfo, StoredResult};

pub(crate) struct Sqlite {
    pool: Arc<Pool>,
    max_bytes: u64,
}

impl Sqlite {
    pub fn in_directory(directory: &Path, max_bytes: u64) -> Self {
        Self { pool: Arc::new(Pool::new(Some(Files::new(directory)), max_bytes)), max_bytes }
    }

    pub fn in_memory(max_bytes: u64) -> Self {
        Self { pool: Arc::new(Pool::new(None, max_bytes)), max_bytes }
    }

    pub async fn first_entries(&self) -> BackendResult<Option<(ShelfId, Vec<Entry>, Keep)>> {
        self.read(shelves::first_batch).await
    }

    pub async fn smallest_result(&self) -> BackendResult<Option<ResultId>> {
        self.read(results::smallest).await
    }

    pub async fn remove_result(&self, id: &ResultId) -> BackendResult<()> {
        let id = id.clone();
        self.write(move |db| results::remove(db, &id)).await
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Arc<Pool>) -> BackendResult<T> + Send + 'static,
    ) -> BackendResult<T> {
        let pool = self.pool.clone();
        let done = tokio::task::spawn_blocking(move || work(&pool)).await;
        done.map_err(|error| Fault::Refused(error.to_string()))?
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> Result<T> + Send + 'static,
    ) -> BackendResult<T> {
        self.blocking(|pool| pool.read(work)).await
    }

    async fn write<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> Result<T> + Send + 'static,
    ) -> BackendResult<T> {
        self.blocking(|pool| pool.write(work)).await
    }
}

#[async_trait]
impl Backend for Sqlite {
    fn location(&self) -> String {
        self.pool.files.as_ref().map_or("memory".into(), |files| files.database().display().to_string())
    }

    async fn probe(&self) -> BackendResult<()> {
        self.write(format::write_nothing).await
    }

    async fn secret(&self) -> BackendResult<[u8; 32]> {
        self.read(|db| Ok(db.query_row("SELECT secret FROM store", [], |row| row.get(0))?)).await
    }

    async fn put_result(&self, id: &ResultId, result: &StoredResult) -> BackendResult<()> {
        let id = id.clone();
        let result = result.clone();
        let max_bytes = self.max_bytes;
        self.blocking(move |pool| {
            pool.checkpoint_if_overdue();
            pool.write(|db| {
                if results::touch(db, &id)? {
                    return Ok(());
                }
                pool.ensure_disk_space(result.text.len())?;
                results::insert(db, &id, &result, max_bytes)
            })
        })
        .await
    }

    async fn touch(&self, id: &ResultId) -> BackendResult<bool> {
        let id = id.clone();
        self.blocking(move |pool| {
            pool.write_if_free(|db| results::touch(db, &id).map(drop));
            Ok(pool.read(|db| results::row(db, &id))?.is_some())
        })
        .await
    }

    async fn result(&self, id: &ResultId) -> BackendResult<Option<StoredResult>> {
        let id = id.clone();
        self.blocking(move |pool| match pool.read(|db| results::get(db, &id))? {
            Found::Whole(result) => {
                pool.write_if_free(|db| results::touch(db, &id).map(drop));
                Ok(Some(result))
            }
            Found::Damaged => {
                // Were the row to stay, storing the same result again would only renew it.
                tracing::warn!("result {} fails its checksum, and is dropped from the store", id.handle);
                pool.write(|db| results::remove(db, &id)).map(|()| None)
            }
            Found::Nothing => Ok(None),
        })
        .await
    }

    async fn results(&self, owner: &str, limit: usize) -> BackendResult<Vec<ResultInfo>> {
        let owner = owner.to_owned();
        self.read(move |db| results::recent(db, &owner, limit)).await
    }

    async fn levels(&self, id: &ResultId) -> BackendResult<Vec<Entry>> {
        let id = id.clone();
        self.read(move |db| results::levels(db, &id)).await
    }

    async fn claim_levels(&self, id: &ResultId, levels: &Arc<[Entry]>) -> BackendResult<Vec<Entry>> {
        let id = id.clone();
        let levels = levels.clone();
        self.write(move |db| results::claim_levels(db, &id, &levels)).await
    }

    async fn set(&self, shelf: &ShelfId, entries: &Arc<[Entry]>, keep: Keep) -> BackendResult<()> {
        let shelf = shelf.clone();
        let entries = entries.clone();
        let max_bytes = self.max_bytes;
        self.blocking(move |pool| {
            pool.checkpoint_if_overdue();
            pool.write(|db| shelves::set(db, &shelf, &entries, keep, max_bytes))
        })
        .await
    }

    async fn get(&self, shelf: &ShelfId, keys: &[String]) -> BackendResult<Vec<Option<Vec<u8>>>> {
        let shelf = shelf.clone();
        let keys = keys.to_vec();
        self.blocking(move |pool| {
            let (values, due) = pool.read(|db| shelves::get(db, &shelf, &keys))?;
            if due {
                pool.write_if_free(|db| shelves::renew(db, &shelf, &keys));
            }
            Ok(values)
        })
        .await
    }

    async fn list(&self, shelf: &ShelfId) -> BackendResult<Vec<Entry>> {
        let shelf = shelf.clone();
        self.read(move |db| shelves::list(db, &shelf)).await
    }

    async fn remove(&self, shelf: &ShelfId, keys: &[String]) -> BackendResult<()> {
        let shelf = shelf.clone();
        let keys = keys.to_vec();
        self.write(move |db| shelves::remove(db, &shelf, &keys)).await
    }

    async fn clear(&self, shelf: &ShelfId) -> BackendResult<u64> {
        let shelf = shelf.clone();
        self.write(move |db| shelves::clear(db, &shelf)).await
    }

    async fn held(&self) -> BackendResult<Amount> {
        self.read(limits::held).await
    }

    async fn evict_some(&self, cutoff: Micros) -> BackendResult<Amount> {
        let max_bytes = self.max_bytes;
        self.write(move |db| limits::evict_some(db, max_bytes, cutoff)).await
    }

    async fn compact(&self) -> BackendResult<()> {
        self.blocking(|pool| {
            while pool.write(limits::vacuum_some)? {
                pool.checkpoint_if_overdue();
            }
            pool.truncate_log();
            Ok(())
        })
        .await
    }

    async fn finish_housekeeping(&self) {
        let pool = self.pool.clone();
        let _ = tokio::task::spawn_blocking(move || pool.checkpoint_if_due()).await;
    }
}
