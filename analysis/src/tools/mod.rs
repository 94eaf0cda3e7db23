//! The five analysis tools.

mod arguments;
mod ingest;
mod memories;
mod query;
mod report;
mod schema;
mod shelves;
mod summarize;
mod vectors;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foldout_cache::Store;
use foldout_llm::Embedder;
use foldout_stages::Engine;
pub use schema::Tool;
use serde_json::{Map, Value};
use shelves::Shelves;
use vectors::Vectors;

use crate::domain::{Domain, Follow};
use crate::error::{Result, error, unknown};
use crate::records::Records;
use crate::strategy::{Input, Outcome, Requirement, Strategies};

/// Whoever calls a tool, and what may be done on their behalf.
#[async_trait]
pub trait Caller: Send + Sync {
    /// Whose analyses and results these are.
    fn owner(&self) -> &str;

    /// Says that a step of a long call is done.
    fn progress(&self, _message: &str) {}

    /// Calls a tool that the config names, and gives the texts of its result, the likeliest JSON first.
    async fn call_tool(
        &self,
        _server: Option<&str>,
        tool: &str,
        _arguments: Value,
    ) -> Result<Vec<String>, String> {
        Err(format!("no server is connected that has `{tool}`"))
    }
}

/// What the user configured.
#[derive(Clone)]
pub struct Settings {
    /// Models, concepts and rules.
    pub domain: Domain,
    /// The built-in strategies and the user's own.
    pub strategies: Strategies,
    /// How long one tool call may spend on embedding. The next call carries on.
    pub embed_time: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self { domain: Domain::default(), strategies: Strategies::default(), embed_time: Duration::MAX }
    }
}

/// Answers the analysis tools. It keeps nothing between calls.
pub struct Analyses {
    store: Arc<dyn Store>,
    engine: Engine,
    embedder: Arc<dyn Embedder>,
    domain: Arc<Domain>,
    strategies: Strategies,
    embed_time: Duration,
}

/// One call of a tool.
struct Call<'a> {
    analyses: &'a Analyses,
    caller: &'a dyn Caller,
    shelves: Shelves<'a>,
    vectors: Vectors<'a>,
    /// What the reply must own up to.
    notes: Vec<String>,
}

impl Analyses {
    /// Checks the settings. `engine` must be on the same store.
    pub fn new(
        store: Arc<dyn Store>,
        engine: Engine,
        embedder: Arc<dyn Embedder>,
        settings: Settings,
    ) -> Result<Self> {
        let Settings { domain, strategies, embed_time } = settings;
        domain.check()?;
        Ok(Self { store, engine, embedder, domain: Arc::new(domain), strategies, embed_time })
    }

    /// The strategies that may be named.
    pub fn strategies(&self) -> &Strategies {
        &self.strategies
    }

    /// The tools, whose schemas name the strategies and models that there are.
    pub fn tools(&self) -> Vec<Tool> {
        schema::tools(self)
    }

    /// Runs one of [`Self::tools`], and gives its reply.
    pub async fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        caller: &dyn Caller,
    ) -> Result<String> {
        let (id, arguments) = arguments::split(arguments)?;
        let mut call = self.start(&id, caller, self.embed_time);
        match tool {
            schema::INGEST => ingest::run(&mut call, arguments::parse(arguments)?).await,
            schema::SUMMARIZE => summarize::run(&mut call, arguments::parse(arguments)?).await,
            schema::QUERY => query::run(&mut call, arguments::parse(arguments)?).await,
            schema::STORE => memories::store(&call, arguments::parse(arguments)?).await,
            schema::CLEAR => memories::clear(&call, arguments::parse(arguments)?).await,
            _ => Err(unknown("tool", tool, self.tools().iter().map(|tool| tool.name))),
        }
    }

    /// Runs strategies over records that belong to no analysis. Every field like `agent_id` is an edge.
    /// Only vectors are stored, so that the next run need not make them again.
    pub async fn analyze(
        &self,
        model: &str,
        records: Records,
        strategies: &[String],
        options: Map<String, Value>,
        caller: &dyn Caller,
    ) -> Result<Vec<Outcome>> {
        let chosen = self.strategies.choose(strategies)?;
        let mut input = self.input(model, Arc::new(records.with_id(self.domain.id_field(model))), &options);
        if chosen.require(Requirement::Edges) {
            input.edges = self.domain.edges(model, &input.records, Follow::DeclaredAndKeys);
        }
        if chosen.require(Requirement::Embeddings) {
            let mut call = self.start("", caller, Duration::MAX);
            call.vectors.load_into(&mut input, None).await?;
            if let Some(note) = call.vectors.shortfall() {
                tracing::warn!("{note}");
            }
        }
        Ok(chosen.run(input).await)
    }

    fn start<'a>(&'a self, id: &'a str, caller: &'a dyn Caller, embed_time: Duration) -> Call<'a> {
        let shelves = Shelves::new(&*self.store, caller.owner(), id);
        let vectors = Vectors::new(&*self.embedder, shelves, caller, embed_time);
        Call { analyses: self, caller, shelves, vectors, notes: Vec::new() }
    }

    fn input(&self, model: &str, records: Arc<Records>, options: &Map<String, Value>) -> Input {
        let mut input = Input::new(model, records, self.domain.clone(), self.engine.clone());
        input.options = options.clone();
        input
    }
}

impl Call<'_> {
    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Takes the notes, with one on embedding if that fell short.
    fn take_notes(&mut self) -> Vec<String> {
        self.notes.drain(..).chain(self.vectors.shortfall()).collect()
    }
}

/// Runs work that may take long off the threads that relay messages.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| error!("the analysis stopped: {cause}"))?
}

/// A short name for a text.
fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..24].to_owned()
}
