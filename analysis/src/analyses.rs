//! The way in to the analysis tools.

use std::sync::Arc;
use std::time::Duration;

use foldout_cache::Store;
use foldout_llm::Embedder;
use foldout_stages::Engine;
use serde_json::{Map, Value};

use crate::call::{Call, Services};
use crate::caller::Caller;
use crate::domain::{Domain, Follow};
use crate::error::Result;
use crate::internal::Answer;
use crate::records::Records;
use crate::storage::Shelves;
use crate::strategy::{Outcome, Requirement, Strategies};
use crate::tools::{self, Tool};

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
    services: Services,
    embed_time: Duration,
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
        let services = Services { engine, embedder, domain: Arc::new(domain), strategies };
        Ok(Self { store, services, embed_time })
    }

    /// The strategies that may be named.
    pub fn strategies(&self) -> &Strategies {
        &self.services.strategies
    }

    /// The tools, whose schemas name the strategies and models that there are.
    pub fn tools(&self) -> Vec<Tool> {
        tools::definitions(&self.services)
    }

    /// Runs one of [`Self::tools`], and gives its reply. Dropping the future stops its work.
    pub async fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        caller: &dyn Caller,
    ) -> Result<String> {
        Ok(self.answer(tool, arguments, caller).await?.text)
    }

    /// Internal. Like [`Self::call`], for a caller that may fold the reply.
    #[doc(hidden)]
    pub async fn answer(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        caller: &dyn Caller,
    ) -> Result<Answer> {
        let (id, arguments) = tools::split_arguments(arguments)?;
        let shelves = Shelves::new(&*self.store, caller.owner(), &id);
        let mut call = Call::new(&self.services, caller, &shelves, self.embed_time);
        let reply = tools::run(tool, &mut call, arguments).await;
        let text = reply.map_err(|error| call.with_warnings(error))?;
        Ok(Answer { text, is_untrusted: call.is_untrusted })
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
        let domain = &self.services.domain;
        let chosen = self.services.strategies.choose(strategies)?;
        let shelves = Shelves::new(&*self.store, caller.owner(), "");
        let mut call = Call::new(&self.services, caller, &shelves, Duration::MAX);
        let mut input = call.input(model, Arc::new(records.with_id(domain.id_field(model))), &options);
        if chosen.require(Requirement::Edges) {
            input.edges = domain.edges(model, &input.records, Follow::DeclaredAndKeys);
        }
        if chosen.require(Requirement::Embeddings) {
            call.vectors.load_into(&mut input, None).await?;
            if let Some(note) = call.vectors.shortfall() {
                tracing::warn!("{note}");
            }
        }
        Ok(call.run_strategies(&chosen, input).await)
    }
}
