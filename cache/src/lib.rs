//! The store: folded results, and shelves of small entries. Start at [`open`] and [`Store`].
//!
//! Invariants: an owner sees only what it stored; a write never fails because a disk or a server
//! does; nothing that cannot be read is overwritten.
//!
//! ```
//! use foldout_cache::{Keep, Shelf};
//!
//! # tokio::runtime::Runtime::new()?.block_on(async {
//! let store = foldout_cache::in_memory();
//! let shelf = Shelf { owner: "local", name: "notes" };
//! store.set(shelf, vec![("first".into(), b"hello".to_vec())], Keep::Usual).await?;
//! assert_eq!(store.list(shelf).await?.len(), 1);
//! # Ok::<(), foldout_cache::StoreError>(()) })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
mod config;
mod error;
mod fallback;
#[doc(hidden)]
pub mod internal;
mod layered;
mod sqlite;
mod store;
mod valkey;

use std::path::Path;
use std::sync::Arc;

pub use config::StoreConfig;
pub use error::StoreError;
pub use store::{Amount, Entry, Keep, ResultInfo, Shelf, Status, Store, StoredResult};

use crate::backend::Backend;
use crate::layered::Layered;
use crate::sqlite::Sqlite;
use crate::valkey::Valkey;

/// Opens the store that `config` names; a local one lives in `directory`.
///
/// Never fails and does no I/O until first used: while the store is unusable, things are kept in
/// memory and the log says why.
pub fn open(config: &StoreConfig, directory: &Path) -> Arc<dyn Store> {
    let backend: Arc<dyn Backend> = match config.url.as_deref() {
        None | Some("") => Arc::new(Sqlite::in_directory(directory, config.max_bytes)),
        Some(url) => Arc::new(Valkey::new(url, config.max_bytes)),
    };
    Arc::new(Layered::new(backend, config))
}

/// A store that lasts as long as the process, with the default limits.
pub fn in_memory() -> Arc<dyn Store> {
    let config = StoreConfig::default();
    Arc::new(Layered::new(Arc::new(Sqlite::in_memory(config.max_bytes)), &config))
}
