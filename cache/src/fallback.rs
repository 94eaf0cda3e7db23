//! Outages. After a backend's first fault, writes go straight to memory, so only one call waits for
//! it. A background task tries it again, moves what has piled up, and ends the outage.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{RwLock, RwLockReadGuard};

use crate::backend::{Backend, BackendResult, Fault, ShelfId};
use crate::error::StoreError;
use crate::internal::Listing;
use crate::sqlite::Sqlite;

/// The most that is kept in memory during an outage.
const MEMORY_BYTES: u64 = 256 << 20;
/// For one shelf. Removals are not counted in [`MEMORY_BYTES`], so they need their own limit.
const MAX_REMOVED_KEYS: usize = 100_000;
const FIRST_RETRY: Duration = Duration::from_millis(250);
const SLOWEST_RETRY: Duration = Duration::from_secs(4);

/// What must be removed from a shelf in the backend, before any entries in memory are moved there.
#[derive(Clone)]
enum Removal {
    Keys(HashSet<String>),
    Everything,
}

#[derive(Default)]
struct Outage {
    /// `None` while all is well, and memory is then empty.
    fault: Option<Fault>,
    removals: HashMap<ShelfId, Removal>,
}

pub(crate) struct Fallback {
    backend: Arc<dyn Backend>,
    memory: Sqlite,
    outage: Mutex<Outage>,
    /// Calls hold it for reading and each step of a recovery for writing, so no call sees a move half done.
    gate: RwLock<()>,
}

/// One call's access to the backend and to memory. Taking a second one could deadlock with a recovery.
pub(crate) struct Route<'a> {
    fallback: &'a Arc<Fallback>,
    _gate: RwLockReadGuard<'a, ()>,
}

impl Fallback {
    pub fn new(backend: Arc<dyn Backend>, max_bytes: u64) -> Arc<Self> {
        let memory = Sqlite::in_memory(max_bytes.min(MEMORY_BYTES));
        Arc::new(Self { backend, memory, outage: Mutex::default(), gate: RwLock::default() })
    }

    pub async fn route<'a>(self: &'a Arc<Self>) -> Route<'a> {
        Route { fallback: self, _gate: self.gate.read().await }
    }

    pub fn fault(&self) -> Option<Fault> {
        self.outage.lock().fault.clone()
    }

    pub async fn recover_before_exit(&self) {
        if self.fault().is_some()
            && self.has_pending().await
            && let Err(fault) = self.recover().await
        {
            let store = self.backend.location();
            tracing::warn!("what was kept in memory ends with this process; the store at {store}: {fault}");
        }
    }

    async fn has_pending(&self) -> bool {
        let has_removals = !self.outage.lock().removals.is_empty();
        has_removals
            || self.memory.held().await.is_ok_and(|held| held.results > 0)
            || self.memory.first_entries().await.is_ok_and(|batch| batch.is_some())
    }

    fn report(self: &Arc<Self>, fault: &Fault) {
        if self.outage.lock().fault.replace(fault.clone()).is_none() {
            let store = self.backend.location();
            tracing::warn!("keeping results in memory until the store at {store} works again: {fault}");
            tokio::spawn(retry(Arc::downgrade(self)));
        }
    }

    async fn recover(&self) -> BackendResult<()> {
        self.backend.probe().await?;
        loop {
            let _exclusive = self.gate.write().await;
            if !self.move_one().await? {
                self.memory.compact().await?;
                if self.outage.lock().fault.take().is_some() {
                    tracing::info!("the store at {} works again", self.backend.location());
                }
                return Ok(());
            }
        }
    }

    /// Moves one thing to the backend, and says whether there was one.
    async fn move_one(&self) -> BackendResult<bool> {
        let removal =
            self.outage.lock().removals.iter().next().map(|(shelf, what)| (shelf.clone(), what.clone()));
        if let Some((shelf, removal)) = removal {
            match removal {
                Removal::Keys(keys) => self.backend.remove(&shelf, &Vec::from_iter(keys)).await?,
                Removal::Everything => drop(self.backend.clear(&shelf).await?),
            }
            self.outage.lock().removals.remove(&shelf);
        } else if let Some((shelf, entries, keep)) = self.memory.first_entries().await? {
            let keys: Vec<_> = entries.iter().map(|(key, _)| key.clone()).collect();
            self.backend.set(&shelf, &entries.into(), keep).await?;
            self.memory.remove(&shelf, &keys).await?;
        // Smallest first, so that one too large for a nearly full disk holds up no other.
        } else if let Some(id) = self.memory.smallest_result().await? {
            if let Some(result) = self.memory.result(&id).await? {
                self.backend.put_result(&id, &result).await?;
                self.backend.claim_levels(&id, &self.memory.levels(&id).await?.into()).await?;
            }
            self.memory.remove_result(&id).await?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

async fn retry(fallback: Weak<Fallback>) {
    let mut wait = FIRST_RETRY;
    loop {
        tokio::time::sleep(wait).await;
        let Some(fallback) = fallback.upgrade() else { return };
        let Err(fault) = fallback.recover().await else { return };
        match &mut fallback.outage.lock().fault {
            Some(current) => *current = fault,
            None => return,
        }
        wait = (wait * 2).min(SLOWEST_RETRY);
    }
}

impl Route<'_> {
    pub fn memory(&self) -> &dyn Backend {
        &self.fallback.memory
    }

    /// Memory, during an outage. At other times it is empty.
    pub fn pending(&self) -> Option<&dyn Backend> {
        self.fallback.fault().map(|_| self.memory())
    }

    /// Runs a read of the backend, unless that is known to be unreachable.
    pub async fn read<T>(&self, read: impl Future<Output = BackendResult<T>>) -> BackendResult<T> {
        if let Some(fault @ Fault::Unreachable(_)) = self.fallback.fault() {
            return Err(fault);
        }
        read.await.inspect_err(|fault| self.fallback.report(fault))
    }

    /// Runs a write to the backend, outside an outage. `None` means that it must go to memory.
    pub async fn write<T>(&self, write: impl Future<Output = BackendResult<T>>) -> Option<T> {
        if self.fallback.fault().is_some() {
            return None;
        }
        write.await.inspect_err(|fault| self.fallback.report(fault)).ok()
    }

    /// Whether the backend's entry is to be removed when the outage ends.
    pub fn is_removed(&self, shelf: &ShelfId, key: &str) -> bool {
        match self.fallback.outage.lock().removals.get(shelf) {
            Some(Removal::Keys(keys)) => keys.contains(key),
            Some(Removal::Everything) => true,
            None => false,
        }
    }

    /// The shelf as it will be when the outage ends, as far as the backend can be read.
    pub async fn list(&self, shelf: &ShelfId) -> BackendResult<Listing> {
        let (mut entries, unreadable) = match self.read(self.fallback.backend.list(shelf)).await {
            Ok(entries) => (entries, None),
            Err(fault) => (Vec::new(), Some(StoreError::from(fault))),
        };
        let Some(memory) = self.pending() else { return Ok(Listing { entries, unreadable }) };
        entries.retain(|(key, _)| !self.is_removed(shelf, key));
        let places: HashMap<_, _> = entries.iter().map(|(key, _)| key.clone()).zip(0..).collect();
        for entry in memory.list(shelf).await? {
            match places.get(&entry.0) {
                Some(&place) => entries[place] = entry,
                None => entries.push(entry),
            }
        }
        Ok(Listing { entries, unreadable })
    }

    pub async fn remove_later(&self, shelf: &ShelfId, keys: &[String]) -> BackendResult<()> {
        self.memory().remove(shelf, keys).await?;
        let mut outage = self.fallback.outage.lock();
        let removal = outage.removals.entry(shelf.clone()).or_insert_with(|| Removal::Keys(HashSet::new()));
        if let Removal::Keys(removed) = removal {
            if removed.len() >= MAX_REMOVED_KEYS {
                return Err(Fault::Refused("too many removals are waiting for it".into()));
            }
            removed.extend(keys.iter().cloned());
        }
        Ok(())
    }

    pub async fn clear_later(&self, shelf: &ShelfId) -> BackendResult<u64> {
        let count = self.list(shelf).await?.entries.len();
        self.memory().clear(shelf).await?;
        self.fallback.outage.lock().removals.insert(shelf.clone(), Removal::Everything);
        Ok(count as u64)
    }
}
