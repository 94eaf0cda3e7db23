//! The results that are kept in memory between reads, with their trees and search indexes.

use std::sync::{Arc, Once, Weak};
use std::time::Duration;

use moka::ops::compute::Op;
use moka::policy::EvictionPolicy;
use moka::sync::Cache;

use crate::render::PageCache;
use crate::split::Model;
use crate::tree::{Document, Tree};
use crate::views::Context;
use crate::views::search::SearchCache;
use crate::work::{Job, Workers};

/// How much memory open results take together: text, levels, decoded strings and indexes.
const CAPACITY_BYTES: usize = 48 << 20;
/// A result counts for no more, so that one of any size can stay open, though only one.
const MAX_WEIGHT: usize = CAPACITY_BYTES * 3 / 4;
/// For the tables and small caches that are not measured.
const MIN_WEIGHT: usize = 64 << 10;
const IDLE_TIME: Duration = Duration::from_secs(300);
const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct OpenResult {
    pub owner: String,
    pub document: Document,
    pub model: Arc<Model>,
    pub page_cache: Arc<PageCache>,
    search_cache: SearchCache,
    /// Held while the result or its levels are being stored, so that no reply names what is not stored yet.
    pub writing: tokio::sync::Mutex<()>,
}

impl OpenResult {
    pub fn new(owner: &str, document: Document, model: Arc<Model>) -> Self {
        Self {
            owner: owner.into(),
            document,
            model,
            page_cache: Arc::default(),
            search_cache: SearchCache::default(),
            writing: tokio::sync::Mutex::default(),
        }
    }

    pub fn context<'d>(
        &'d self,
        job: &'d Job,
        workers: &'d Workers,
        earlier: Option<&'d Self>,
    ) -> Context<'d> {
        Context {
            tree: self.tree(job),
            model: &self.model,
            workers,
            search_cache: &self.search_cache,
            earlier: earlier.map(|earlier| earlier.tree(job)),
        }
    }

    pub fn tree<'d>(&'d self, job: &'d Job) -> Tree<'d> {
        Tree { document: &self.document, splitter: &*self.model, job }
    }

    fn key(&self) -> Key {
        (self.owner.clone(), self.document.handle.clone())
    }

    fn weight(&self) -> u32 {
        (self.document.heap_bytes() + self.search_cache.heap_bytes()).clamp(MIN_WEIGHT, MAX_WEIGHT) as u32
    }
}

/// An owner and a handle.
type Key = (String, String);

#[derive(Clone)]
struct Weighed {
    result: Arc<OpenResult>,
    weight: u32,
}

pub(super) struct OpenResults {
    cache: Arc<Cache<Key, Weighed>>,
    sweeper: Once,
}

impl Default for OpenResults {
    fn default() -> Self {
        let cache = Cache::builder()
            .max_capacity(CAPACITY_BYTES as u64)
            .weigher(|_, weighed: &Weighed| weighed.weight)
            .eviction_policy(EvictionPolicy::lru())
            .time_to_idle(IDLE_TIME)
            .build();
        Self { cache: Arc::new(cache), sweeper: Once::new() }
    }
}

impl OpenResults {
    pub fn get(&self, owner: &str, handle: &str) -> Option<Arc<OpenResult>> {
        self.cache.get(&(owner.to_owned(), handle.to_owned())).map(|weighed| weighed.result)
    }

    pub fn insert(&self, result: Arc<OpenResult>) {
        self.cache.insert(result.key(), Weighed { weight: result.weight(), result });
        // Evicts now, not some calls later, so that memory follows the cap.
        self.cache.run_pending_tasks();
        self.sweeper.call_once(|| start_sweeper(Arc::downgrade(&self.cache)));
    }

    /// Counts what reads have added to `result`, if it is still open.
    pub fn reweigh(&self, result: &Arc<OpenResult>) {
        let weight = result.weight();
        self.cache.entry(result.key()).and_compute_with(|entry| {
            match entry.map(|entry| entry.into_value()) {
                Some(old) if Arc::ptr_eq(&old.result, result) && old.weight != weight => {
                    Op::Put(Weighed { weight, ..old })
                }
                _ => Op::Nop,
            }
        });
        self.cache.run_pending_tasks();
    }
}

/// moka evicts only while it is used, so without this an idle process would keep its memory.
fn start_sweeper(cache: Weak<Cache<Key, Weighed>>) {
    let started = std::thread::Builder::new().name("open results".into()).spawn(move || {
        loop {
            std::thread::sleep(SWEEP_INTERVAL);
            let Some(cache) = cache.upgrade() else { return };
            cache.run_pending_tasks();
        }
    });
    if let Err(error) = started {
        tracing::warn!(%error, "idle results stay open until the next call");
    }
}
