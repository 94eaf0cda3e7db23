//! What the calls of one read have in common, and the store's summaries.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use foldout_cache::{Keep, Shelf, Store};
use foldout_llm::Chat;

use super::plan::Sizes;

const SHELF: &str = "summaries";

/// The calls that one result may still cost.
pub(super) struct Allowance(AtomicUsize);

impl Allowance {
    pub fn new(calls: usize) -> Self {
        Self(AtomicUsize::new(calls))
    }

    /// Takes all of `calls`, or none.
    pub fn take(&self, calls: usize) -> bool {
        self.0.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(calls)).is_ok()
    }

    pub fn give_back(&self) {
        self.0.fetch_add(1, SeqCst);
    }
}

pub(super) struct Batch {
    pub chat: Arc<dyn Chat>,
    pub store: Arc<dyn Store>,
    pub owner: String,
    pub allowance: Arc<Allowance>,
    pub sizes: Sizes,
}

impl Batch {
    /// The stored summaries among `keys`, by key.
    pub async fn load(&self, keys: Vec<String>) -> HashMap<String, String> {
        let values = self.store.get(self.shelf(), &keys).await.unwrap_or_else(|error| {
            tracing::warn!("cannot read stored summaries: {error}");
            Vec::new()
        });
        let entries = keys.into_iter().zip(values);
        entries.filter_map(|(key, value)| Some((key, String::from_utf8(value?).ok()?))).collect()
    }

    pub async fn save(&self, key: &str, summary: &str) {
        let entry = (key.to_owned(), summary.as_bytes().to_vec());
        if let Err(error) = self.store.set(self.shelf(), vec![entry], Keep::Usual).await {
            tracing::warn!("cannot store a summary: {error}");
        }
    }

    fn shelf(&self) -> Shelf<'_> {
        Shelf { owner: &self.owner, name: SHELF }
    }
}
