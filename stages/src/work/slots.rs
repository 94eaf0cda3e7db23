//! Bounds how much work of one kind runs at once, without letting one owner starve another.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// With its own slot, a lone owner runs four at once.
const SHARED_SLOTS: usize = 3;

/// Each owner has one slot that is its alone, and all share a few more in order of arrival.
pub(super) struct Slots {
    shared: Arc<Semaphore>,
    by_owner: Mutex<HashMap<String, Arc<Semaphore>>>,
}

/// Dropping it frees the slot.
pub(super) struct Slot {
    _permit: Option<OwnedSemaphorePermit>,
}

impl Default for Slots {
    fn default() -> Self {
        Self { shared: Arc::new(Semaphore::new(SHARED_SLOTS)), by_owner: Mutex::default() }
    }
}

impl Slots {
    pub async fn acquire(&self, owner: &str) -> Slot {
        let permit = tokio::select! {
            biased;
            permit = self.own_semaphore(owner).acquire_owned() => permit,
            permit = self.shared.clone().acquire_owned() => permit,
        };
        // Acquiring fails only on a semaphore that was closed, and these never are.
        Slot { _permit: permit.ok() }
    }

    fn own_semaphore(&self, owner: &str) -> Arc<Semaphore> {
        let mut by_owner = self.by_owner.lock();
        // Forgets the owners that neither hold nor await their slot.
        by_owner.retain(|_, semaphore| Arc::strong_count(semaphore) > 1);
        by_owner.entry(owner.to_owned()).or_insert_with(|| Arc::new(Semaphore::new(1))).clone()
    }
}
