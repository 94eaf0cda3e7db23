//! `put` and `read`: the store on one side, blocking reads of open documents on the other.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use foldout_cache::{Store, StoredResult};
use foldout_llm::Chat;
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use tracing::warn;

use crate::error::quoted;
use crate::manifest::{Manifest, handle};
use crate::model::Models;
use crate::summarize::Summarizer;
use crate::tree::Document;
use crate::view::{self, Answer};
use crate::worker::Workers;
use crate::{Block, Child, Error, Query, Reply, Settings, Stage, browse, jq};

/// How much text stays open, with its tree and search index.
const OPEN_BYTES: usize = 32 << 20;
const OPEN_IDLE: Duration = Duration::from_secs(600);

/// Stores results and gives views of them. Cheap to clone.
#[derive(Clone)]
pub struct Engine {
    store: Arc<dyn Store>,
    settings: Arc<Settings>,
    models: Arc<Models>,
    workers: Arc<Workers>,
    open: Cache<(String, String), Arc<Document>>,
}

impl Engine {
    /// Fails if a proxy model in `settings` is badly configured. Does no I/O.
    pub fn new(
        store: Arc<dyn Store>,
        chat: Option<Arc<dyn Chat>>,
        settings: Settings,
    ) -> Result<Self, Error> {
        Self::with_stages(store, chat, settings, &BTreeMap::new())
    }

    /// Like [`Engine::new`], with stages of your own that a proxy model can name as its `type`.
    pub fn with_stages(
        store: Arc<dyn Store>,
        chat: Option<Arc<dyn Chat>>,
        settings: Settings,
        stages: &BTreeMap<String, Arc<dyn Stage>>,
    ) -> Result<Self, Error> {
        let summarizer = chat.map(|chat| Arc::new(Summarizer::new(chat, store.clone())));
        let workers = Arc::new(Workers::new(&settings));
        let models = Arc::new(Models::new(&settings, summarizer.as_ref(), &workers, stages)?);
        let open = Cache::builder()
            .max_capacity(OPEN_BYTES as u64)
            // Capped, so that the largest result can stay open too.
            .weigher(|_, document: &Arc<Document>| document.bytes().clamp(1 << 16, OPEN_BYTES * 3 / 4) as u32)
            .eviction_policy(EvictionPolicy::lru())
            .time_to_idle(OPEN_IDLE)
            .build();
        Ok(Self { store, settings: Arc::new(settings), models, workers, open })
    }

    /// Whether `model` folds at all; an error if there is no such model.
    pub fn folds(&self, model: &str) -> Result<bool, Error> {
        Ok(self.models.named(model)?.folds)
    }

    /// Stores `text` and gives its handle. No `blocks` means one block without hints.
    pub async fn put(
        &self,
        owner: &str,
        text: String,
        blocks: Vec<Block>,
        model: &str,
    ) -> Result<String, Error> {
        let manifest = Manifest { model: model.into(), blocks, untrusted: false };
        Ok(self.store_result(owner, text, manifest).await?.handle.clone())
    }

    /// A view of a stored result. The first outline is the read of an empty query.
    pub async fn read(&self, owner: &str, handle: &str, query: &Query) -> Result<Reply, Error> {
        let limit = query.without_blanks().budget(&self.settings)?.reply;
        self.view(self.open(owner, handle).await.map_err(|error| error.bounded(limit))?, query).await
    }

    /// [`Engine::put`] and the first [`Engine::read`], side by side. It ends once the text is stored.
    pub async fn put_and_read(
        &self,
        owner: &str,
        text: String,
        blocks: Vec<Block>,
        model: &str,
        query: &Query,
    ) -> Result<(String, Result<Reply, Error>), Error> {
        let manifest = Manifest { model: model.into(), blocks, untrusted: false };
        let (handle, result) = self.name(owner, text, manifest).await?;
        let document = self.remember(owner, &handle, result.clone()).await;
        // Levels can be stored only after their result.
        let claiming = document.claiming.lock().await;
        let keep = async {
            let _claiming = claiming;
            self.keep(owner, &handle, result).await
        };
        let (kept, reply) = tokio::join!(keep, self.view(document.clone(), query));
        kept.map(|()| (handle, reply))
    }

    /// The number of children of `section`, and those of them in `window`.
    pub async fn children(
        &self,
        owner: &str,
        handle: &str,
        section: Option<&str>,
        window: Range<usize>,
    ) -> Result<(usize, Vec<Child>), Error> {
        let (document, section) = (self.open(owner, handle).await?, section.map(str::to_owned));
        self.consult(&document, move |document| browse::children(document, section.as_deref(), &window)).await
    }

    /// The id of the narrowest section or range of siblings that `lines`, such as `L10-50`, lie in.
    pub async fn overlapping(&self, owner: &str, handle: &str, lines: &str) -> Result<String, Error> {
        let (document, lines) = (self.open(owner, handle).await?, lines.to_owned());
        self.consult(&document, move |document| browse::overlapping(document, &lines)).await
    }

    /// The array of objects or the table at `section` (absent: the main one), as JSON text.
    pub async fn records(&self, owner: &str, handle: &str, section: Option<&str>) -> Result<String, Error> {
        let (document, section) = (self.open(owner, handle).await?, section.map(str::to_owned));
        self.consult(&document, move |document| jq::records(document, section.as_deref())).await
    }

    /// Runs a jq program over one JSON text, within the limits. Gives one compact JSON value a line.
    pub async fn jq(&self, program: &str, input: String) -> Result<String, Error> {
        let (workers, program) = (self.workers.clone(), program.to_owned());
        blocking(move || Ok(workers.jq(&program, jq::Input::Json(input.into()))?.values)).await?
    }

    async fn view(&self, document: Arc<Document>, query: &Query) -> Result<Reply, Error> {
        let query = query.without_blanks();
        let limit = query.budget(&self.settings)?.reply;
        self.answer(document, query).await.map_err(|error| error.bounded(limit))
    }

    async fn answer(&self, mut document: Arc<Document>, mut query: Query) -> Result<Reply, Error> {
        let (budget, owner) = (query.budget(&self.settings)?, &document.owner.clone());
        loop {
            let earlier = match &query.since {
                Some(since) => self.open(owner, since).await.ok(),
                None => None,
            };
            let (asked, workers) = (query.clone(), self.workers.clone());
            let read = move |document: &Document| {
                view::read(
                    document,
                    &view::Request { query: &asked, budget, earlier: earlier.as_deref() },
                    &workers,
                )
            };
            match self.consult(&document, read).await? {
                Answer::Reply(reply) => return Ok(reply),
                Answer::TooLong(text, manifest) => {
                    document = self.store_result(owner, text, manifest).await?;
                    query = Query { section: None, jq: None, since: None, ..query };
                }
            }
        }
    }

    async fn store_result(
        &self,
        owner: &str,
        text: String,
        manifest: Manifest,
    ) -> Result<Arc<Document>, Error> {
        let (handle, result) = self.name(owner, text, manifest).await?;
        self.keep(owner, &handle, result.clone()).await?;
        Ok(self.remember(owner, &handle, result).await)
    }

    /// The handle of `text`, and what the store is to hold under it.
    async fn name(
        &self,
        owner: &str,
        text: String,
        manifest: Manifest,
    ) -> Result<(String, StoredResult), Error> {
        let fingerprint = self.models.named(&manifest.model)?.fingerprint.clone();
        let result = StoredResult { meta: manifest.fitted_to(&text).encode(), text: Arc::new(text) };
        let (secret, hashed, hashed_owner) = (self.store.secret().await, result.clone(), owner.to_owned());
        let handle = blocking(move || {
            handle(
                &secret,
                &[hashed_owner.as_bytes(), fingerprint.as_bytes(), &hashed.meta, hashed.text.as_bytes()],
            )
        })
        .await?;
        Ok((handle, result))
    }

    async fn keep(&self, owner: &str, handle: &str, result: StoredResult) -> Result<(), Error> {
        let stored = self.store.put_result(owner, handle, result).await;
        stored.map_err(|error| Error::Failed(format!("The result could not be stored: {error}")))
    }

    async fn open(&self, owner: &str, handle: &str) -> Result<Arc<Document>, Error> {
        let handle = handle.trim();
        if let Some(document) = self.open.get(&(owner.to_owned(), handle.to_owned())) {
            return Ok(document);
        }
        match self.store.result(owner, handle).await {
            Ok(Some(result)) => Ok(self.remember(owner, handle, result).await),
            Ok(None) => Err(self.unknown(owner, handle).await),
            Err(error) => Err(Error::Failed(format!("The store failed: {error}. Call the tool again."))),
        }
    }

    async fn remember(&self, owner: &str, handle: &str, result: StoredResult) -> Arc<Document> {
        let levels = self.store.levels(owner, handle).await.unwrap_or_else(|error| {
            warn!(%error, "stored levels are unreadable, so they are built again");
            Vec::new()
        });
        let manifest = Manifest::decode(&result.meta).fitted_to(&result.text);
        let model = self.models.or_default(&manifest.model).clone();
        let document = Arc::new(Document::new(owner, handle, result.text, manifest, model, levels));
        self.open.insert((owner.to_owned(), handle.to_owned()), document.clone());
        // Evicts now, not some calls later, so that memory follows the cap.
        self.open.run_pending_tasks();
        document
    }

    async fn unknown(&self, owner: &str, handle: &str) -> Error {
        let recent = self.store.results(owner, 200).await.unwrap_or_default();
        let is_near = |known: &str| handle.len() < 40 && strsim::levenshtein(known, handle) <= 3;
        let advice = match recent.iter().find(|result| is_near(&result.handle)) {
            Some(near) => format!("Did you mean \"{}\"?", near.handle),
            None => {
                "Copy result= from the [foldout …] line of a reply. If it has expired, call the tool again."
                    .into()
            }
        };
        Error::UnknownResult(format!("No stored result {}. {advice}", quoted(handle)))
    }

    /// Runs `read`, then stores the levels that it cited. If another process had stored different
    /// ones, those win and `read` runs again.
    async fn consult<T: Send + 'static>(
        &self,
        document: &Arc<Document>,
        read: impl Fn(&Document) -> Result<T, Error> + Send + Sync + 'static,
    ) -> Result<T, Error> {
        let read = Arc::new(read);
        loop {
            let generation = document.levels.generation();
            let (read, opened) = (read.clone(), document.clone());
            let outcome = blocking(move || read(&opened)).await?;
            self.claim_levels(document).await;
            if document.levels.generation() == generation {
                return outcome;
            }
        }
    }

    async fn claim_levels(&self, document: &Document) {
        // Held throughout, so that no other read replies with ids that are still being claimed.
        let _claiming = document.claiming.lock().await;
        let cited = document.levels.take_cited();
        if cited.is_empty() {
            return;
        }
        match self.store.claim_levels(&document.owner, &document.handle, cited).await {
            Ok(theirs) => document.levels.adopt(theirs),
            Err(error) => warn!(%error, "levels could not be stored, so they are kept in memory"),
        }
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|error| {
        Error::Failed(format!("foldout failed here ({error}). The original is whole: use section=\"raw\"."))
    })
}
