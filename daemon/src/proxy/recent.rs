//! A map that forgets its oldest entries.

use std::hash::Hash;
use std::sync::Mutex;

use indexmap::{Equivalent, IndexMap};

use super::lock;

const CAPACITY: usize = 4096;

pub struct Recent<K, V>(Mutex<IndexMap<K, V>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Recent<K, V> {
    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    pub fn get(&self, key: &(impl Hash + Equivalent<K> + ?Sized)) -> Option<V> {
        lock(&self.0).get(key).cloned()
    }

    pub fn insert(&self, key: K, value: V) {
        let mut entries = lock(&self.0);
        entries.shift_remove(&key);
        if entries.len() == CAPACITY {
            entries.drain(..CAPACITY / 8);
        }
        entries.insert(key, value);
    }

    pub fn remove(&self, key: &K) {
        lock(&self.0).shift_remove(key);
    }
}
