//! The levels of one document that are built so far, and which of them must be stored.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::id::Id;
use super::level::Level;
use super::source::Source;
use super::stored;

/// The id of a section, and its children in their stored form.
pub(crate) type StoredLevel = (String, Vec<u8>);

/// Stored beside the levels, under a key that is no id, once one of them has fallen back.
const FALLBACK_KEY: &str = "fallback";

/// Whether one of these levels is poorer than another try might make it.
pub(crate) fn has_fallen_back(stored: &[StoredLevel]) -> bool {
    stored.iter().any(|(key, _)| key == FALLBACK_KEY)
}

pub(crate) struct Levels(Mutex<State>);

#[derive(Default)]
struct State {
    built: HashMap<Id, Arc<Level>>,
    built_bytes: usize,
    /// What the store is known to hold. Each is decoded when it is first needed.
    stored: HashMap<String, Arc<Vec<u8>>>,
    /// Those that a reply names, until the store holds them.
    unstored: HashMap<Id, Arc<Level>>,
    has_fallen_back: bool,
    generation: u64,
}

impl State {
    fn add_stored(&mut self, levels: Vec<StoredLevel>) {
        self.stored.extend(levels.into_iter().map(|(key, bytes)| (key, Arc::new(bytes))));
    }
}

impl Levels {
    pub fn new(stored: Vec<StoredLevel>) -> Self {
        let mut state = State::default();
        state.add_stored(stored);
        Self(Mutex::new(state))
    }

    /// The children of `id`: those in memory, else those in the store, else what `build` gives.
    pub(super) fn get(&self, id: &Id, source: &Arc<Source>, build: impl FnOnce() -> Level) -> Arc<Level> {
        let state = self.0.lock();
        if let Some(level) = state.built.get(id) {
            return level.clone();
        }
        let stored = state.stored.get(&id.to_string()).cloned();
        let generation = state.generation;
        drop(state);

        let level = stored.and_then(|bytes| stored::decode(&bytes, source)).unwrap_or_else(build);
        let level = Arc::new(level);
        let level_bytes = level.heap_bytes();

        let mut state = self.0.lock();
        if state.generation != generation {
            return level;
        }
        if let Some(built_meanwhile) = state.built.get(id) {
            return built_meanwhile.clone();
        }
        state.built.insert(id.clone(), level.clone());
        state.built_bytes += level_bytes;
        level
    }

    /// Notes that a reply names a child of `id`.
    pub(super) fn cite(&self, id: &Id, level: &Arc<Level>) {
        let mut state = self.0.lock();
        let is_current = state.built.get(id).is_some_and(|built| Arc::ptr_eq(built, level));
        // A stored level keeps its place even if it cannot be read, so ours would never be taken.
        if is_current && !level.is_implied && !state.stored.contains_key(&id.to_string()) {
            state.unstored.insert(id.clone(), level.clone());
        }
    }

    /// Notes that a level is poorer than another try might make it.
    pub fn note_fallback(&self) {
        self.0.lock().has_fallen_back = true;
    }

    pub fn has_fallen_back(&self) -> bool {
        self.0.lock().has_fallen_back
    }

    /// What must be stored before a reply is sent. It stays so until [`Levels::settle`], so that a write
    /// that fails or is cancelled is made again by the next read.
    pub fn unstored(&self) -> Vec<StoredLevel> {
        let state = self.0.lock();
        let cited = state.unstored.clone();
        let needs_mark = state.has_fallen_back && !state.stored.contains_key(FALLBACK_KEY);
        drop(state);
        let mark = needs_mark.then(|| (FALLBACK_KEY.to_owned(), vec![1]));
        cited.iter().map(|(id, level)| (id.to_string(), stored::encode(level))).chain(mark).collect()
    }

    /// Takes note that the store holds `ours`, except where it already had `theirs`.
    pub fn settle(&self, ours: Vec<StoredLevel>, theirs: Vec<StoredLevel>) {
        let state = &mut *self.0.lock();
        if !theirs.is_empty() {
            state.built.clear();
            state.built_bytes = 0;
            state.unstored.clear();
            state.generation += 1;
        }
        state.add_stored(ours);
        state.add_stored(theirs);
        state.unstored.retain(|id, _| !state.stored.contains_key(&id.to_string()));
    }

    /// Whether `stored` is just what the store was known to hold.
    pub fn agree_with(&self, stored: &[StoredLevel]) -> bool {
        let known = &self.0.lock().stored;
        known.len() == stored.len()
            && stored.iter().all(|(key, bytes)| known.get(key).is_some_and(|known| **known == *bytes))
    }

    /// Changes whenever ids may have changed their meaning.
    pub fn generation(&self) -> u64 {
        self.0.lock().generation
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let state = self.0.lock();
        state.built_bytes + state.stored.values().map(|bytes| bytes.len()).sum::<usize>()
    }
}
