//! The levels of one document that are built so far, and which of them the store must hear of.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use foldout_cache::Entry;

use super::{Id, Level, Source, stored};
use crate::lock;

pub(crate) struct Levels(Mutex<State>);

#[derive(Default)]
struct State {
    built: HashMap<Id, Arc<Level>>,
    /// From the store, by id, and decoded when first needed.
    stored: HashMap<String, Arc<Vec<u8>>>,
    cited: Vec<(Id, Arc<Level>)>,
    generation: u64,
}

impl Levels {
    pub fn new(stored: Vec<Entry>) -> Self {
        let levels = Self(Mutex::default());
        levels.adopt(stored);
        levels
    }

    /// The children of `id`: those in memory, else those in the store, else what `build` gives.
    pub(super) fn get(&self, id: &Id, source: &Arc<Source>, build: impl FnOnce() -> Level) -> Arc<Level> {
        let (bytes, generation) = {
            let state = lock(&self.0);
            if let Some(level) = state.built.get(id) {
                return level.clone();
            }
            (state.stored.get(&id.to_string()).cloned(), state.generation)
        };
        let level = match bytes.as_ref().and_then(|bytes| stored::decode(bytes, source)) {
            Some(level) => level,
            None => {
                let level = build();
                // An unreadable one keeps its place, so claiming ours would lose for ever.
                level.is_kept.fetch_or(bytes.is_some(), Ordering::Relaxed);
                level
            }
        };
        let mut state = lock(&self.0);
        if state.generation != generation {
            return Arc::new(level);
        }
        state.built.entry(id.clone()).or_insert_with(|| Arc::new(level)).clone()
    }

    /// Notes that a reply names a child of `id`.
    pub(super) fn cite(&self, id: &Id, level: &Arc<Level>) {
        let mut state = lock(&self.0);
        let is_current = state.built.get(id).is_some_and(|built| Arc::ptr_eq(built, level));
        if is_current && !level.is_kept.swap(true, Ordering::Relaxed) {
            state.cited.push((id.clone(), level.clone()));
        }
    }

    /// The cited levels that the store has not heard of.
    pub fn take_cited(&self) -> Vec<Entry> {
        let cited = std::mem::take(&mut lock(&self.0).cited);
        cited.iter().map(|(id, level)| (id.to_string(), stored::encode(level))).collect()
    }

    /// Takes the store's levels in place of ours.
    pub fn adopt(&self, stored: Vec<Entry>) {
        if stored.is_empty() {
            return;
        }
        let mut state = lock(&self.0);
        state.stored.extend(stored.into_iter().map(|(id, bytes)| (id, Arc::new(bytes))));
        state.built.clear();
        state.cited.clear();
        state.generation += 1;
    }

    /// Changes whenever ids may have changed their meaning.
    pub fn generation(&self) -> u64 {
        lock(&self.0).generation
    }
}
