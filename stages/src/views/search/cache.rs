//! What is kept of a document between searches.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::corpus::Corpus;
use super::cutter;
use super::index::Index;
use crate::tree::{Span, Tree};
use crate::work::Job;

/// The whole result, and the last section that was searched in it.
const KEPT_SCOPES: usize = 2;

pub(super) struct Searchable {
    pub corpus: Corpus,
    index: OnceLock<Index>,
    /// Held while the index is built, so that searches at the same time build it once.
    indexing: Mutex<()>,
}

impl Searchable {
    pub fn new(corpus: Corpus) -> Arc<Self> {
        Arc::new(Self { corpus, index: OnceLock::new(), indexing: Mutex::default() })
    }

    /// Built on the first search for words; phrases and patterns need none.
    pub fn index(&self, job: &Job) -> &Index {
        self.index.get().unwrap_or_else(|| {
            let _indexing = job.lock(&self.indexing);
            self.index.get_or_init(|| Index::of(job, &self.corpus))
        })
    }
}

#[derive(PartialEq)]
struct Key {
    /// The names mean other sections once this changes.
    generation: u64,
    names: Vec<String>,
}

/// The scopes that were last searched in one document, the latest first.
#[derive(Default)]
pub(crate) struct SearchCache {
    recent: Mutex<Vec<(Key, Arc<Searchable>)>>,
    /// Held while a corpus is cut, so that searches at the same time cut it once.
    cutting: Mutex<()>,
}

impl SearchCache {
    pub(super) fn get(&self, tree: Tree<'_>, scope: &[Span<'_>]) -> Arc<Searchable> {
        let key = Key {
            generation: tree.document.levels.generation(),
            names: scope.iter().map(Span::name).collect(),
        };
        if let Some(known) = self.find(&key) {
            return known;
        }
        let _cutting = tree.job.lock(&self.cutting);
        if let Some(cut_meanwhile) = self.find(&key) {
            return cut_meanwhile;
        }
        let searchable = Searchable::new(cutter::cut(tree.job, scope, None));
        let mut recent = self.recent.lock();
        recent.insert(0, (key, searchable.clone()));
        recent.truncate(KEPT_SCOPES);
        searchable
    }

    /// About how much memory it takes.
    pub fn heap_bytes(&self) -> usize {
        let recent = self.recent.lock();
        let bytes =
            |kept: &Searchable| kept.corpus.heap_bytes() + kept.index.get().map_or(0, Index::heap_bytes);
        recent.iter().map(|(_, kept)| bytes(kept)).sum()
    }

    fn find(&self, key: &Key) -> Option<Arc<Searchable>> {
        let mut recent = self.recent.lock();
        let at = recent.iter().position(|(known, _)| known == key)?;
        recent[..=at].rotate_right(1);
        Some(recent[0].1.clone())
    }
}
