//! The [`Store`] that callers get: recent results in front, then the backend, and memory to fall
//! back on.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::backend::{Backend, BackendResult, Micros, ResultId, ShelfId, ago, result_weight};
use crate::config::StoreConfig;
use crate::error::StoreError;
use crate::fallback::Fallback;
use crate::internal::Listing;
use crate::store::{Amount, Entry, Keep, ResultInfo, Shelf, Status, Store, StoredResult};

const SECONDS_PER_DAY: u64 = 86_400;
/// The size of the cache of results that were used last.
const RECENT_BYTES: u64 = 16 << 20;
const SWEEP_EVERY: Duration = Duration::from_secs(3600);
/// Lets the call that set off a sweep finish first.
const SWEEP_DELAY: Duration = Duration::from_millis(200);

pub(crate) struct Layered {
    backend: Arc<dyn Backend>,
    fallback: Arc<Fallback>,
    recent: Cache<ResultId, StoredResult>,
    secret: OnceCell<[u8; 32]>,
    max_age: Duration,
    swept: Mutex<Option<Instant>>,
}

impl Layered {
    pub fn new(backend: Arc<dyn Backend>, config: &StoreConfig) -> Self {
        let recent = Cache::builder()
            .max_capacity(RECENT_BYTES)
            .weigher(|_, result| result_weight(result) as u32)
            .eviction_policy(EvictionPolicy::lru())
            .build();
        Self {
            fallback: Fallback::new(backend.clone(), config.max_bytes),
            backend,
            recent,
            secret: OnceCell::new(),
            max_age: Duration::from_secs(u64::from(config.keep_days) * SECONDS_PER_DAY),
            swept: Mutex::default(),
        }
    }

    fn cache(&self, id: ResultId, result: StoredResult) {
        if result_weight(&result) <= RECENT_BYTES {
            self.recent.insert(id, result);
            // Left to itself, moka goes over its capacity for many inserts before it evicts.
            self.recent.run_pending_tasks();
        }
    }

    /// Applies the age limit in the background, on the first write and then every so often.
    fn sweep_if_due(&self) {
        let mut swept = self.swept.lock();
        if swept.is_some_and(|at| at.elapsed() < SWEEP_EVERY) {
            return;
        }
        *swept = Some(Instant::now());
        let backend = self.backend.clone();
        let cutoff = self.sweep_cutoff();
        tokio::spawn(async move {
            tokio::time::sleep(SWEEP_DELAY).await;
            if let Err(fault) = evict(&*backend, cutoff).await {
                tracing::debug!("old results were not removed: {fault}");
            }
        });
    }

    fn sweep_cutoff(&self) -> Micros {
        // Even with `keepDays: 0`, a result must outlive the conversation that asked for it.
        ago(self.max_age.max(SWEEP_EVERY))
    }

    async fn collect(&self, cutoff: Micros) -> Result<Amount, StoreError> {
        let removed = evict(&*self.backend, cutoff).await?;
        self.backend.compact().await?;
        Ok(removed)
    }
}

async fn evict(backend: &dyn Backend, cutoff: Micros) -> BackendResult<Amount> {
    let mut total = Amount::default();
    loop {
        let removed = backend.evict_some(cutoff).await?;
        if removed == Amount::default() {
            return Ok(total);
        }
        total.results += removed.results;
        total.entries += removed.entries;
        total.bytes += removed.bytes;
    }
}

#[async_trait]
impl Store for Layered {
    async fn secret(&self) -> [u8; 32] {
        let route = self.fallback.route().await;
        match self.secret.get_or_try_init(|| route.read(self.backend.secret())).await {
            Ok(secret) => *secret,
            // Handles are looked up, never verified, so one made with a temporary key stays valid.
            Err(_) => route.memory().secret().await.unwrap_or_default(),
        }
    }

    async fn put_result(&self, owner: &str, handle: &str, result: StoredResult) -> Result<(), StoreError> {
        let route = self.fallback.route().await;
        let id = ResultId::new(owner, handle);
        match route.write(self.backend.put_result(&id, &result)).await {
            Some(()) => self.sweep_if_due(),
            None => route.memory().put_result(&id, &result).await?,
        }
        self.cache(id, result);
        Ok(())
    }

    async fn result(&self, owner: &str, handle: &str) -> Result<Option<StoredResult>, StoreError> {
        let route = self.fallback.route().await;
        let id = ResultId::new(owner, handle);
        if let Some(memory) = route.pending()
            && let Some(result) = memory.result(&id).await?
        {
            return Ok(Some(result));
        }
        if let Some(result) = self.recent.get(&id) {
            // Another process may have evicted it, and its levels with it.
            return Ok(route.read(self.backend.touch(&id)).await.unwrap_or(true).then_some(result));
        }
        let result = route.read(self.backend.result(&id)).await?;
        if let Some(result) = &result {
            self.cache(id, result.clone());
        }
        Ok(result)
    }

    async fn results(&self, owner: &str, limit: usize) -> Result<Vec<ResultInfo>, StoreError> {
        let route = self.fallback.route().await;
        let mut results = route.read(self.backend.results(owner, limit)).await.unwrap_or_default();
        if let Some(memory) = route.pending() {
            results.extend(memory.results(owner, limit).await?);
            results.sort_by_key(|result| std::cmp::Reverse(result.used));
            let mut seen = HashSet::new();
            results.retain(|result| seen.insert(result.handle.clone()));
            results.truncate(limit);
        }
        Ok(results)
    }

    async fn levels(&self, owner: &str, handle: &str) -> Result<Vec<Entry>, StoreError> {
        let route = self.fallback.route().await;
        let id = ResultId::new(owner, handle);
        let mut levels = route.read(self.backend.levels(&id)).await.unwrap_or_default();
        if let Some(memory) = route.pending() {
            let taken: HashSet<_> = levels.iter().map(|(key, _)| key.clone()).collect();
            levels.extend(memory.levels(&id).await?.into_iter().filter(|(key, _)| !taken.contains(key)));
        }
        Ok(levels)
    }

    async fn claim_levels(
        &self,
        owner: &str,
        handle: &str,
        levels: Vec<Entry>,
    ) -> Result<Vec<Entry>, StoreError> {
        let route = self.fallback.route().await;
        let id = ResultId::new(owner, handle);
        let levels = levels.into();
        if let Some(earlier) = route.write(self.backend.claim_levels(&id, &levels)).await {
            return Ok(earlier);
        }
        // Levels lie with their result, so memory needs a copy of one from before the outage.
        let memory = route.memory();
        if !memory.touch(&id).await? {
            let result = match self.recent.get(&id) {
                Some(result) => Some(result),
                None => route.read(self.backend.result(&id)).await.unwrap_or_default(),
            };
            let Some(result) = result else { return Ok(Vec::new()) };
            memory.put_result(&id, &result).await?;
        }
        let stored = route.read(self.backend.levels(&id)).await.unwrap_or_default();
        memory.claim_levels(&id, &stored.into()).await?;
        Ok(memory.claim_levels(&id, &levels).await?)
    }

    async fn set(&self, shelf: Shelf<'_>, entries: Vec<Entry>, keep: Keep) -> Result<(), StoreError> {
        let route = self.fallback.route().await;
        let shelf = ShelfId::from(shelf);
        let entries = entries.into();
        match route.write(self.backend.set(&shelf, &entries, keep)).await {
            Some(()) => self.sweep_if_due(),
            None => route.memory().set(&shelf, &entries, keep).await?,
        }
        Ok(())
    }

    async fn get(&self, shelf: Shelf<'_>, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
        let route = self.fallback.route().await;
        let shelf = ShelfId::from(shelf);
        let stored = route.read(self.backend.get(&shelf, keys)).await;
        let mut values = stored.unwrap_or_else(|_| vec![None; keys.len()]);
        if let Some(memory) = route.pending() {
            for ((value, newer), key) in values.iter_mut().zip(memory.get(&shelf, keys).await?).zip(keys) {
                if newer.is_some() || route.is_removed(&shelf, key) {
                    *value = newer;
                }
            }
        }
        Ok(values)
    }

    async fn list(&self, shelf: Shelf<'_>) -> Result<Vec<Entry>, StoreError> {
        Ok(self.listing(shelf).await?.entries)
    }

    async fn listing(&self, shelf: Shelf<'_>) -> Result<Listing, StoreError> {
        Ok(self.fallback.route().await.list(&shelf.into()).await?)
    }

    async fn remove(&self, shelf: Shelf<'_>, keys: &[String]) -> Result<(), StoreError> {
        let route = self.fallback.route().await;
        let shelf = ShelfId::from(shelf);
        if route.write(self.backend.remove(&shelf, keys)).await.is_none() {
            route.remove_later(&shelf, keys).await?;
        }
        Ok(())
    }

    async fn clear(&self, shelf: Shelf<'_>) -> Result<u64, StoreError> {
        let route = self.fallback.route().await;
        let shelf = ShelfId::from(shelf);
        match route.write(self.backend.clear(&shelf)).await {
            Some(count) => Ok(count),
            None => Ok(route.clear_later(&shelf).await?),
        }
    }

    async fn status(&self) -> Status {
        let route = self.fallback.route().await;
        route.write(self.backend.probe()).await;
        let held = route.read(self.backend.held()).await.unwrap_or_default();
        let fault = self.fallback.fault().map(|fault| fault.to_string());
        Status { location: self.backend.location(), fault, held }
    }

    async fn gc(&self) -> Result<Amount, StoreError> {
        self.collect(ago(self.max_age)).await
    }

    async fn purge(&self) -> Result<Amount, StoreError> {
        self.recent.invalidate_all();
        if let Some(memory) = self.fallback.route().await.pending() {
            evict(memory, Micros::MAX).await?;
        }
        self.collect(Micros::MAX).await
    }

    async fn flush(&self) {
        self.fallback.recover_before_exit().await;
        // A command that ends before its sweep begins does a share of it now.
        let is_sweep_pending = self.swept.lock().is_some_and(|at| at.elapsed() < SWEEP_DELAY);
        if is_sweep_pending {
            self.fallback.route().await.write(self.backend.evict_some(self.sweep_cutoff())).await;
        }
        self.backend.finish_housekeeping().await;
    }
}
