//! The store through its public interface.
#![allow(clippy::unwrap_used)]

mod contract;
mod faults;
mod format;
mod valkey;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use foldout_cache::{Entry, Shelf, Store, StoreConfig, StoredResult};

const SHELF: Shelf<'static> = Shelf { owner: "me", name: "notes" };

fn on_disk(directory: &Path) -> Arc<dyn Store> {
    foldout_cache::open(&StoreConfig::default(), directory)
}

fn result(text: impl Into<String>) -> StoredResult {
    StoredResult { meta: b"\0meta\xff".to_vec(), text: Arc::new(text.into()) }
}

fn entries(pairs: &[(&str, &str)]) -> Vec<Entry> {
    pairs.iter().map(|(key, value)| (key.to_string(), value.as_bytes().to_vec())).collect()
}

async fn handles(store: &dyn Store) -> Vec<String> {
    store.results("me", usize::MAX).await.unwrap().into_iter().map(|info| info.handle).collect()
}

async fn until_recovered(store: &dyn Store) {
    for _ in 0..1200 {
        if store.status().await.fault.is_none() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("no recovery: {:?}", store.status().await);
}
