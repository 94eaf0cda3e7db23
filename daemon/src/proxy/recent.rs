//! A map that forgets its oldest entries.

use std::hash::Hash;

use indexmap::{Equivalent, IndexMap};
use parking_lot::Mutex;

/// More calls than a conversation refers back to.
const CAPACITY: usize = 4096;
/// Removing from the front shifts all the rest, so many entries go at once.
const EVICTED_AT_ONCE: usize = CAPACITY / 8;

pub struct Recent<K, V>(Mutex<IndexMap<K, V>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Recent<K, V> {
    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub fn get(&self, key: &(impl Hash + Equivalent<K> + ?Sized)) -> Option<V> {
        self.0.lock().get(key).cloned()
    }

    pub fn insert(&self, key: K, value: V) {
        let mut entries = self.0.lock();
        entries.shift_remove(&key);
        if entries.len() == CAPACITY {
            entries.drain(..EVICTED_AT_ONCE);
        }
        entries.insert(key, value);
    }

    pub fn remove(&self, key: &K) {
        self.0.lock().shift_remove(key);
    }
}
