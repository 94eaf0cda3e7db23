//! `put` and `read`: the store on one side, jobs over open results on the other.

mod handle;
mod open;
mod results;
mod seen;
mod several;

use std::collections::BTreeMap;
use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use foldout_cache::Store;
use foldout_llm::Chat;
use open::OpenResult;
use results::Results;

use crate::error::Error;
use crate::render::{self, Budget, FollowUp, Reader, Rendered, Shown, Writer};
use crate::settings::Settings;
use crate::split::{Models, Stage};
use crate::tree::{Block, Manifest};
use crate::views::records::{self, Extract};
use crate::views::{Context, Request};
use crate::work::jq::{Input, Json};
use crate::work::{Scheduler, Workers, Workload};

/// Stores results and gives views of them. Cheap to clone.
///
/// Dropping the future of any read stops its work.
#[derive(Clone)]
pub struct Engine {
    settings: Arc<Settings>,
    results: Arc<Results>,
    scheduler: Scheduler,
    workers: Arc<Workers>,
}

/// A result to be stored.
#[derive(Clone, Debug)]
pub struct NewResult {
    /// All of its text.
    pub text: String,
    /// The blocks that the text was joined from.
    pub blocks: Vec<Block>,
    /// The name of the proxy model.
    pub model: String,
    /// It was made from data that is marked as untrusted, so every reply from it says so.
    pub is_untrusted: bool,
}

impl NewResult {
    fn into_parts(self) -> (String, Manifest) {
        (self.text, Manifest { model: self.model, blocks: self.blocks, untrusted: self.is_untrusted })
    }
}

impl Engine {
    /// Like [`Engine::new`], with stages of your own that a proxy model can name as its `type`.
    pub fn with_stages(
        store: Arc<dyn Store>,
        chat: Option<Arc<dyn Chat>>,
        settings: Settings,
        stages: &BTreeMap<String, Arc<dyn Stage>>,
    ) -> Result<Self, Error> {
        let workers = Arc::new(Workers::new(&settings));
        let models = Models::new(&settings, chat, &store, &workers, stages)?;
        let results = Arc::new(Results::new(store, models));
        Ok(Self { settings: Arc::new(settings), results, scheduler: Scheduler::default(), workers })
    }

    /// Whether `model` folds at all; an error if there is no such model.
    pub fn folds(&self, model: &str) -> Result<bool, Error> {
        Ok(self.results.models.named(model)?.folds)
    }

    /// Internal. Sets how much CPU time one search may take.
    #[doc(hidden)]
    #[must_use]
    pub fn with_search_time(mut self, limit: Duration) -> Self {
        self.scheduler.search_time = limit;
        self
    }

    /// Internal. A view of a stored result, written for `reader`.
    #[doc(hidden)]
    pub async fn show(&self, reader: &Reader, handle: &str, request: &Request) -> Result<Shown, Error> {
        self.show_once_open(self.results.open(&reader.owner, handle), reader, request).await
    }

    /// Internal. Stores a result and gives its handle, with the first view of it, which is made meanwhile.
    #[doc(hidden)]
    pub async fn put_and_show(
        &self,
        reader: &Reader,
        result: NewResult,
        request: &Request,
    ) -> Result<(String, Result<Shown, Error>), Error> {
        let (text, manifest) = result.into_parts();
        let result = self.results.admit(&reader.owner, text, manifest).await?;
        // Levels can be stored only after their result, so the view waits for this lock before it ends.
        let writing = result.writing.lock().await;
        let save = async {
            let _writing = writing;
            self.results.save(&result).await
        };
        let show = self.show_once_open(ready(Ok(result.clone())), reader, request);
        let (saved, shown) = tokio::join!(save, show);
        saved?;
        Ok((result.document.handle.clone(), shown))
    }

    /// Internal. The `type` of a stored result.
    #[doc(hidden)]
    pub async fn type_of(&self, owner: &str, handle: &str) -> Result<&'static str, Error> {
        self.inspect(owner, handle, Workload::Read, |context| Ok(context.tree.root().format().kind.name()))
            .await
    }

    /// Internal. As [`Engine::records`], with what is known of their origin.
    #[doc(hidden)]
    pub async fn extract_records(
        &self,
        owner: &str,
        handle: &str,
        section: Option<&str>,
    ) -> Result<Extract, Error> {
        let section = section.map(str::to_owned);
        self.inspect(owner, handle, Workload::Jq, move |context| {
            records::extract(context, section.as_deref())
        })
        .await
    }

    /// Internal. Runs a jq program of `owner` over one JSON text. Gives one compact JSON value a line.
    #[doc(hidden)]
    pub async fn jq_for(&self, owner: &str, program: &str, json: String) -> Result<String, Error> {
        let workers = self.workers.clone();
        let program = program.to_owned();
        let output = self
            .scheduler
            .run(owner, Workload::Jq, move |job| workers.jq(job, &program, Input::Json(Json::sound(json))));
        Ok(output.await??.values)
    }

    pub(crate) async fn store(&self, owner: &str, result: NewResult) -> Result<String, Error> {
        let (text, manifest) = result.into_parts();
        Ok(self.results.put(owner, text, manifest).await?.document.handle.clone())
    }

    /// Takes a value from a stored result, without writing a reply.
    pub(crate) async fn inspect<T: Send + 'static>(
        &self,
        owner: &str,
        handle: &str,
        workload: Workload,
        view: impl Fn(&Context<'_>) -> Result<T, Error> + Send + Sync + 'static,
    ) -> Result<T, Error> {
        let result = self.results.open(owner, handle).await?;
        self.run(&result, None, workload, view).await
    }

    /// Any error, that of `opening` too, is cut to the reader's budget.
    async fn show_once_open(
        &self,
        opening: impl Future<Output = Result<Arc<OpenResult>, Error>>,
        reader: &Reader,
        request: &Request,
    ) -> Result<Shown, Error> {
        let request = request.without_blanks();
        let budget = Budget::new(&self.settings, reader, &request)?;
        let bounded = |error: Error| error.bounded(budget.reply);
        let result = opening.await.map_err(bounded)?;
        let render = |request| self.render(&result, reader, request, budget);
        self.answer(render, reader, &request, budget).await.map_err(bounded)
    }

    /// The reply that `render` gives. If that is too long, it is stored, and the reply is its outline.
    async fn answer<F: Future<Output = Result<Rendered, Error>>>(
        &self,
        render: impl Fn(Request) -> F,
        reader: &Reader,
        request: &Request,
        budget: Budget,
    ) -> Result<Shown, Error> {
        let mut shown = match render(request.clone()).await? {
            Rendered::Shown(shown) => shown,
            // A shell reads on in another process, which would not find what only this one's memory holds.
            Rendered::TooLong { .. }
                if reader.follow_up == FollowUp::Shell && !self.results.can_store().await =>
            {
                render(Request { page: Some(1), ..request.clone() }).await?.into_shown()?
            }
            Rendered::TooLong { text, manifest, caveat } => {
                let result = self.results.put(&reader.owner, text, manifest).await?;
                let request = Request { max_bytes: request.max_bytes, ..Request::default() };
                let budget = budget.before_caveat(caveat.as_deref());
                let outline = self.render(&result, reader, request, budget).await?.into_shown()?;
                Shown { caveat, new_result: Some(result.document.handle.clone()), ..outline }
            }
        };
        if !request.all {
            render::write_caveat(&mut shown, budget);
        }
        Ok(shown)
    }

    async fn render(
        &self,
        result: &Arc<OpenResult>,
        reader: &Reader,
        request: Request,
        budget: Budget,
    ) -> Result<Rendered, Error> {
        let earlier = match &request.since {
            Some(handle) => self.results.open(&reader.owner, handle).await.ok(),
            None => None,
        };
        let reader = reader.clone();
        let page_cache = result.page_cache.clone();
        self.run(result, earlier, request.workload(), move |context| {
            let writer = Writer {
                context: *context,
                request: &request,
                reader: &reader,
                budget,
                page_cache: &page_cache,
            };
            render::render(&writer)
        })
        .await
    }

    /// Runs `view` as a job, then stores the levels whose ids it cited. If another process had stored
    /// different ones, those win and `view` runs again.
    async fn run<T: Send + 'static>(
        &self,
        result: &Arc<OpenResult>,
        earlier: Option<Arc<OpenResult>>,
        workload: Workload,
        view: impl Fn(&Context<'_>) -> Result<T, Error> + Send + Sync + 'static,
    ) -> Result<T, Error> {
        let view = Arc::new(view);
        // Even a job that is cancelled may leave levels or an index behind.
        let _reweigh = self.results.reweigh_on_drop([result].into_iter().chain(&earlier));
        loop {
            let generation = result.document.levels.generation();
            let job = {
                let view = view.clone();
                let result = result.clone();
                let earlier = earlier.clone();
                let workers = self.workers.clone();
                move |job: &_| view(&result.context(job, &workers, earlier.as_deref()))
            };
            let outcome = self.scheduler.run(&result.owner, workload, job).await?;
            self.results.save_levels(result).await;
            if result.document.levels.generation() == generation {
                return outcome;
            }
        }
    }
}
