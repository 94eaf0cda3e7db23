//! The interface of SQLite and Valkey. A backend only reports its faults; `Layered` handles them.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use async_trait::async_trait;

use crate::error::StoreError;
use crate::store::{Amount, Entry, Keep, ResultInfo, Shelf, StoredResult};

/// What each stored thing counts for besides its own bytes, so that tiny ones are limited too.
pub(crate) const OVERHEAD: usize = 128;

/// How long a lock or a server is waited for.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(3);

/// A time, in microseconds since 1970.
pub(crate) type Micros = i64;

pub(crate) type BackendResult<T> = Result<T, Fault>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Fault {
    /// This did not work, but reading may: a full disk, say.
    #[error("{0}")]
    Refused(String),
    /// Nothing will work, and trying may take long.
    #[error("{0}")]
    Unreachable(String),
}

impl From<Fault> for StoreError {
    fn from(fault: Fault) -> Self {
        Self(format!("the store is unavailable: {fault}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ResultId {
    pub owner: String,
    pub handle: String,
}

impl ResultId {
    pub fn new(owner: &str, handle: &str) -> Self {
        Self { owner: owner.into(), handle: handle.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ShelfId {
    pub owner: String,
    pub name: String,
}

impl From<Shelf<'_>> for ShelfId {
    fn from(shelf: Shelf<'_>) -> Self {
        Self { owner: shelf.owner.into(), name: shelf.name.into() }
    }
}

/// Methods named as in [`crate::Store`] mean the same.
#[async_trait]
pub(crate) trait Backend: Send + Sync {
    fn location(&self) -> String;
    /// Whether a write would be taken.
    async fn probe(&self) -> BackendResult<()>;
    async fn secret(&self) -> BackendResult<[u8; 32]>;

    async fn put_result(&self, id: &ResultId, result: &StoredResult) -> BackendResult<()>;
    /// Marks a result as just used, and says whether it is there.
    async fn touch(&self, id: &ResultId) -> BackendResult<bool>;
    async fn result(&self, id: &ResultId) -> BackendResult<Option<StoredResult>>;
    async fn results(&self, owner: &str, limit: usize) -> BackendResult<Vec<ResultInfo>>;
    async fn levels(&self, id: &ResultId) -> BackendResult<Vec<Entry>>;
    async fn claim_levels(&self, id: &ResultId, levels: &Arc<[Entry]>) -> BackendResult<Vec<Entry>>;

    async fn set(&self, shelf: &ShelfId, entries: &Arc<[Entry]>, keep: Keep) -> BackendResult<()>;
    async fn get(&self, shelf: &ShelfId, keys: &[String]) -> BackendResult<Vec<Option<Vec<u8>>>>;
    async fn list(&self, shelf: &ShelfId) -> BackendResult<Vec<Entry>>;
    async fn remove(&self, shelf: &ShelfId, keys: &[String]) -> BackendResult<()>;
    async fn clear(&self, shelf: &ShelfId) -> BackendResult<u64>;

    /// What counts against the size limit.
    async fn held(&self) -> BackendResult<Amount>;
    /// Removes some of what is past the size limit or was last used before `cutoff`: little enough
    /// that no other writer waits long.
    async fn evict_some(&self, cutoff: Micros) -> BackendResult<Amount>;
    /// Gives freed space back to the system.
    async fn compact(&self) -> BackendResult<()> {
        Ok(())
    }
    /// Finishes housekeeping that an exit would cut short.
    async fn finish_housekeeping(&self) {}
}

pub(crate) fn now() -> Micros {
    ago(Duration::ZERO)
}

pub(crate) fn ago(age: Duration) -> Micros {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    since_epoch.saturating_sub(age).as_micros() as Micros
}

pub(crate) fn system_time(time: Micros) -> SystemTime {
    UNIX_EPOCH + Duration::from_micros(time.max(0) as u64)
}

/// What a result counts for against the size limit, before its levels.
pub(crate) fn result_weight(result: &StoredResult) -> u64 {
    (result.meta.len() + result.text.len() + OVERHEAD) as u64
}

/// What an entry or a level counts for against the size limit.
pub(crate) fn entry_weight((key, value): &Entry) -> u64 {
    (key.len() + value.len() + OVERHEAD) as u64
}

pub(crate) fn random_bytes() -> BackendResult<[u8; 32]> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| Fault::Refused(format!("no random numbers: {error}")))?;
    Ok(bytes)
}
