//! Results on their way to and from the store. Nothing else in this crate reads or writes them there.

use std::sync::Arc;

use foldout_cache::{Store, StoredResult};
use tracing::warn;

use super::handle::ContentHash;
use super::open::{OpenResult, OpenResults};
use crate::error::{Error, quoted};
use crate::split::Models;
use crate::tree::{Document, Manifest, StoredLevel, has_fallen_back};

/// A handle that is not found is compared with this many recent ones, in case it was mistyped.
const HANDLES_COMPARED: usize = 200;
const MAX_TYPOS: usize = 3;
/// Anything longer is no handle at all.
const MAX_MISTYPED_BYTES: usize = 40;

pub(super) struct Results {
    store: Arc<dyn Store>,
    pub models: Models,
    open: OpenResults,
}

impl Results {
    pub fn new(store: Arc<dyn Store>, models: Models) -> Self {
        Self { store, models, open: OpenResults::default() }
    }

    pub async fn put(&self, owner: &str, text: String, manifest: Manifest) -> Result<Arc<OpenResult>, Error> {
        let result = self.admit(owner, text, manifest).await?;
        let writing = result.writing.lock().await;
        self.save(&result).await?;
        drop(writing);
        Ok(result)
    }

    /// Gives `text` its handle and opens it. Until [`Results::save`] it is only in memory.
    ///
    /// An id under a handle keeps its bytes for good, so a level that fell back cannot be mended.
    /// The content gets its next handle instead, and is split anew.
    pub async fn admit(
        &self,
        owner: &str,
        text: String,
        manifest: Manifest,
    ) -> Result<Arc<OpenResult>, Error> {
        let fingerprint = self.models.named(&manifest.model)?.fingerprint.clone();
        let stored = StoredResult { meta: manifest.fitted_to(&text).encode(), text: Arc::new(text) };
        let hash = self.hash(owner, fingerprint, stored.clone()).await?;
        for handle in hash.numbered_handles() {
            let levels = self.stored_levels(owner, &handle).await;
            let open = self.open.get(owner, &handle);
            if has_fallen_back(&levels)
                || open.as_ref().is_some_and(|open| open.document.levels.has_fallen_back())
            {
                continue;
            }
            // An open one keeps its index, unless the store has gained or lost levels behind its back.
            let open = open.filter(|open| open.document.levels.agree_with(&levels));
            return Ok(open.unwrap_or_else(|| self.keep_open(owner, &handle, stored, levels)));
        }
        Ok(self.keep_open(owner, &hash.fresh_handle(), stored, Vec::new()))
    }

    /// Stores `result`, or marks it as just used.
    pub async fn save(&self, result: &OpenResult) -> Result<(), Error> {
        let document = &result.document;
        let stored = StoredResult { meta: document.manifest.encode(), text: document.original.text.clone() };
        let outcome = self.store.put_result(&result.owner, &document.handle, stored).await;
        outcome.map_err(|error| Error::Failed(format!("The result could not be stored: {error}")))
    }

    /// Stores the levels that reads have cited. Where another process was first, its levels are taken.
    pub async fn save_levels(&self, result: &OpenResult) {
        let _writing = result.writing.lock().await;
        let levels = &result.document.levels;
        let ours = levels.unstored();
        if ours.is_empty() {
            return;
        }
        match self.store.claim_levels(&result.owner, &result.document.handle, ours.clone()).await {
            Ok(theirs) => levels.settle(ours, theirs),
            Err(error) => warn!(%error, "levels could not be stored, so they are kept in memory"),
        }
    }

    pub async fn open(&self, owner: &str, handle: &str) -> Result<Arc<OpenResult>, Error> {
        let handle = handle.trim();
        if let Some(result) = self.open.get(owner, handle) {
            return Ok(result);
        }
        match self.store.result(owner, handle).await {
            Ok(Some(stored)) => {
                let levels = self.stored_levels(owner, handle).await;
                Ok(self.keep_open(owner, handle, stored, levels))
            }
            Ok(None) => Err(self.not_found(owner, handle).await),
            Err(error) => Err(Error::Failed(format!("The store failed: {error}. Call the tool again."))),
        }
    }

    /// Whether what is stored now would outlast this process.
    pub async fn can_store(&self) -> bool {
        self.store.status().await.fault.is_none()
    }

    /// Dropping the guard weighs `results` again.
    pub fn reweigh_on_drop<'a>(&self, results: impl Iterator<Item = &'a Arc<OpenResult>>) -> Reweigh<'_> {
        Reweigh { open: &self.open, results: results.cloned().collect() }
    }

    async fn hash(
        &self,
        owner: &str,
        fingerprint: String,
        stored: StoredResult,
    ) -> Result<ContentHash, Error> {
        let secret = self.store.secret().await;
        let owner = owner.to_owned();
        let hashing =
            tokio::task::spawn_blocking(move || ContentHash::new(&secret, &owner, &fingerprint, &stored));
        hashing.await.map_err(|error| Error::Failed(format!("The result could not be stored: {error}")))
    }

    async fn stored_levels(&self, owner: &str, handle: &str) -> Vec<StoredLevel> {
        self.store.levels(owner, handle).await.unwrap_or_else(|error| {
            warn!(%error, "stored levels are unreadable, so they are built again");
            Vec::new()
        })
    }

    fn keep_open(
        &self,
        owner: &str,
        handle: &str,
        stored: StoredResult,
        levels: Vec<StoredLevel>,
    ) -> Arc<OpenResult> {
        let manifest = Manifest::decode(&stored.meta).fitted_to(&stored.text);
        let model = self.models.or_default(&manifest.model).clone();
        let document = Document::new(handle, stored.text, manifest, model.tree_options(), levels);
        let result = Arc::new(OpenResult::new(owner, document, model));
        self.open.insert(result.clone());
        result
    }

    async fn not_found(&self, owner: &str, handle: &str) -> Error {
        let recent = self.store.results(owner, HANDLES_COMPARED).await.unwrap_or_default();
        let is_near = |known: &str| {
            handle.len() < MAX_MISTYPED_BYTES && strsim::levenshtein(known, handle) <= MAX_TYPOS
        };
        let advice = match recent.iter().find(|result| is_near(&result.handle)) {
            Some(near) => format!("Did you mean \"{}\"?", near.handle),
            None => {
                "Copy result= from the [foldout …] line of a reply. If it has expired, call the tool again."
                    .into()
            }
        };
        Error::UnknownResult(format!("No stored result {}. {advice}", quoted(handle)))
    }
}

pub(super) struct Reweigh<'a> {
    open: &'a OpenResults,
    results: Vec<Arc<OpenResult>>,
}

impl Drop for Reweigh<'_> {
    fn drop(&mut self) {
        self.results.iter().for_each(|result| self.open.reweigh(result));
    }
}
