//! `foldout_cache`.

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use async_trait::async_trait;
use foldout_cache::{
    Amount, Entry, Keep, ResultInfo, Shelf, Status, Store, StoreConfig, StoreError, StoredResult, in_memory,
    open,
};
use serde::de::DeserializeOwned;

use crate::is;

implements!(StoreConfig => Clone + PartialEq + Default + DeserializeOwned);
implements!(StoreError => std::error::Error);
implements!(StoredResult, ResultInfo, Status => Clone + Debug + Eq);
implements!(Shelf<'static> => Copy + Debug);
implements!(Keep => Copy + Debug + Eq);
implements!(Amount => Copy + Debug + Default + Eq);
implements!(Arc<dyn Store> => Clone);

fn functions() {
    is::<fn(&StoreConfig, &Path) -> Arc<dyn Store>>(open);
    is::<fn() -> Arc<dyn Store>>(in_memory);
}

fn entry(entry: (String, Vec<u8>)) -> Entry {
    entry
}

fn store_config(max_bytes: u64, keep_days: u32, url: Option<String>) -> StoreConfig {
    StoreConfig { max_bytes, keep_days, url }
}

fn stored_result(meta: Vec<u8>, text: Arc<String>) -> StoredResult {
    StoredResult { meta, text }
}

fn result_info(handle: String, bytes: u64, used: SystemTime) -> ResultInfo {
    ResultInfo { handle, bytes, used }
}

fn shelf<'a>(owner: &'a str, name: &'a str) -> Shelf<'a> {
    Shelf { owner, name }
}

fn amount(results: u64, entries: u64, bytes: u64) -> Amount {
    Amount { results, entries, bytes }
}

fn status(location: String, fault: Option<String>, held: Amount) -> Status {
    Status { location, fault, held }
}

fn keep(keep: Keep) {
    match keep {
        Keep::Usual | Keep::Forever => {}
    }
}

/// A user's store, with the required methods only.
pub struct Forwarding(pub Arc<dyn Store>);

#[async_trait]
impl Store for Forwarding {
    async fn secret(&self) -> [u8; 32] {
        self.0.secret().await
    }

    async fn put_result(&self, owner: &str, handle: &str, result: StoredResult) -> Result<(), StoreError> {
        self.0.put_result(owner, handle, result).await
    }

    async fn result(&self, owner: &str, handle: &str) -> Result<Option<StoredResult>, StoreError> {
        self.0.result(owner, handle).await
    }

    async fn results(&self, owner: &str, limit: usize) -> Result<Vec<ResultInfo>, StoreError> {
        self.0.results(owner, limit).await
    }

    async fn levels(&self, owner: &str, handle: &str) -> Result<Vec<Entry>, StoreError> {
        self.0.levels(owner, handle).await
    }

    async fn claim_levels(
        &self,
        owner: &str,
        handle: &str,
        levels: Vec<Entry>,
    ) -> Result<Vec<Entry>, StoreError> {
        self.0.claim_levels(owner, handle, levels).await
    }

    async fn set(&self, shelf: Shelf<'_>, entries: Vec<Entry>, keep: Keep) -> Result<(), StoreError> {
        self.0.set(shelf, entries, keep).await
    }

    async fn get(&self, shelf: Shelf<'_>, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
        self.0.get(shelf, keys).await
    }

    async fn list(&self, shelf: Shelf<'_>) -> Result<Vec<Entry>, StoreError> {
        self.0.list(shelf).await
    }

    async fn remove(&self, shelf: Shelf<'_>, keys: &[String]) -> Result<(), StoreError> {
        self.0.remove(shelf, keys).await
    }

    async fn clear(&self, shelf: Shelf<'_>) -> Result<u64, StoreError> {
        self.0.clear(shelf).await
    }

    async fn status(&self) -> Status {
        self.0.status().await
    }

    async fn gc(&self) -> Result<Amount, StoreError> {
        self.0.gc().await
    }

    async fn purge(&self) -> Result<Amount, StoreError> {
        self.0.purge().await
    }

    async fn flush(&self) {
        self.0.flush().await;
    }
}

#[tokio::test]
async fn a_store_gives_back_what_its_owner_set() {
    let store = Forwarding(in_memory());
    let notes = shelf("me", "notes");
    store.set(notes, vec![("first".into(), b"hello".to_vec())], Keep::Usual).await.unwrap();

    let keys = ["first".to_owned(), "second".to_owned()];
    assert_eq!(store.get(notes, &keys).await.unwrap(), [Some(b"hello".to_vec()), None]);
    assert!(store.list(shelf("another", "notes")).await.unwrap().is_empty());
}
