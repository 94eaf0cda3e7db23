//! The interface that every store implements.

use std::sync::Arc;
use std::time::SystemTime;

use async_trait::async_trait;

use crate::error::StoreError;
use crate::internal::Listing;

/// A key and its value.
pub type Entry = (String, Vec<u8>);

/// A result as it was stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredResult {
    /// The caller's own description of the text. Small.
    pub meta: Vec<u8>,
    /// The original.
    pub text: Arc<String>,
}

/// A result without its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResultInfo {
    /// Its handle.
    pub handle: String,
    /// The length of its text.
    pub bytes: u64,
    /// When it was last stored or read.
    pub used: SystemTime,
}

/// A named set of entries of one owner.
#[derive(Clone, Copy, Debug)]
pub struct Shelf<'a> {
    /// The owner of the entries. No other owner can see them.
    pub owner: &'a str,
    /// What it holds, such as `summaries` or `analysis/audit/records`.
    pub name: &'a str,
}

/// How long an entry lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// Within the store's size and age limits.
    Usual,
    /// Until it is removed.
    Forever,
}

/// A number of results and entries, and the bytes that they take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amount {
    /// Results.
    pub results: u64,
    /// Entries on shelves.
    pub entries: u64,
    /// The size of both, as it counts against the limit.
    pub bytes: u64,
}

/// How a store is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    /// Its file or address, without any password.
    pub location: String,
    /// Why it cannot be written to, in which case new things are kept in memory.
    pub fault: Option<String>,
    /// What all owners hold within the limits. Zero if it cannot be read.
    pub held: Amount,
}

/// Storage that several processes may share.
///
/// While it is failing, writes are kept in memory and moved to it when it recovers, and reads
/// give whatever can still be reached.
#[async_trait]
pub trait Store: Send + Sync {
    /// A random key, made once, that every process on this store shares. Handles are keyed with it.
    async fn secret(&self) -> [u8; 32];

    /// Stores a result, or marks it as just used if it is there. It is durable on return.
    async fn put_result(&self, owner: &str, handle: &str, result: StoredResult) -> Result<(), StoreError>;

    /// The whole result, or `None` if it was never stored or is evicted. An error if a failing store
    /// may hold it.
    async fn result(&self, owner: &str, handle: &str) -> Result<Option<StoredResult>, StoreError>;

    /// The owner's results, the most recently used first.
    async fn results(&self, owner: &str, limit: usize) -> Result<Vec<ResultInfo>, StoreError>;

    /// Every level stored with a result. Levels are evicted with their result, and only then.
    async fn levels(&self, owner: &str, handle: &str) -> Result<Vec<Entry>, StoreError>;

    /// Stores the levels whose keys are still free. Gives back the stored ones that differ from ours.
    async fn claim_levels(
        &self,
        owner: &str,
        handle: &str,
        levels: Vec<Entry>,
    ) -> Result<Vec<Entry>, StoreError>;

    /// Adds or replaces entries, all or none. A replaced entry keeps its place.
    async fn set(&self, shelf: Shelf<'_>, entries: Vec<Entry>, keep: Keep) -> Result<(), StoreError>;

    /// The value of each key. `None` also for one that a failing store may hold.
    async fn get(&self, shelf: Shelf<'_>, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, StoreError>;

    /// Every entry, in the order in which they were first set.
    async fn list(&self, shelf: Shelf<'_>) -> Result<Vec<Entry>, StoreError>;

    /// Like [`Store::list`], but says if entries may be missing. Whoever writes back what it has read
    /// must know that. Internal: it may change in any release.
    #[doc(hidden)]
    async fn listing(&self, shelf: Shelf<'_>) -> Result<Listing, StoreError> {
        Ok(Listing { entries: self.list(shelf).await?, unreadable: None })
    }

    /// Removes these entries.
    async fn remove(&self, shelf: Shelf<'_>, keys: &[String]) -> Result<(), StoreError>;

    /// Removes every entry, and gives their number.
    async fn clear(&self, shelf: Shelf<'_>) -> Result<u64, StoreError>;

    /// Tries the store, and says how it is doing.
    async fn status(&self) -> Status;

    /// Removes what is past the size or age limit, and gives the space back.
    async fn gc(&self) -> Result<Amount, StoreError>;

    /// Removes every owner's results and entries, but for those kept [`Keep::Forever`].
    async fn purge(&self) -> Result<Amount, StoreError>;

    /// Gives what waits in memory a last chance to reach the store. Call it before exiting.
    async fn flush(&self);
}
