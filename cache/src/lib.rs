//! The store: folded results, and shelves of small entries. Start at [`open`] and [`Store`].
//!
//! Invariant: an owner sees only what it stored.

mod config;
mod store;

use std::path::Path;
use std::sync::Arc;

pub use config::StoreConfig;
pub use store::{Entry, Keep, ResultInfo, Shelf, Store, StoreError, StoredResult};

/// Opens the store that `config` names; a local one lives in `directory`.
///
/// Never fails and does no I/O until first used: while the store is unusable, things are kept in
/// memory and the log says why.
pub fn open(_config: &StoreConfig, _directory: &Path) -> Arc<dyn Store> {
    unimplemented!()
}

/// A store that lasts as long as the process.
pub fn in_memory() -> Arc<dyn Store> {
    unimplemented!()
}
