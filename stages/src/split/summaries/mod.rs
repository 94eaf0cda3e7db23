//! The tree of LLM summaries.
//!
//! `plan` turns passages into a tree of calls, each keyed by the text below it. `flights` makes the
//! calls that the store has no answer to, and `check` decides whether an answer may be shown.
//!
//! Invariants:
//! - Only a checked summary is stored or shown. Whatever fails is asked for again by a later read.
//! - Calls outlive the read that started them.

mod batch;
mod check;
mod config;
mod flights;
mod passage;
mod plan;
mod prompt;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use foldout_cache::Store;
use foldout_llm::Chat;
use tokio::time::Instant;

use batch::Batch;
pub(crate) use config::TreeConfig;
use flights::Flights;
pub(crate) use passage::{Body, Passage};
use plan::{Plan, Sizes};

pub(crate) struct Summarizer {
    chat: Arc<dyn Chat>,
    store: Arc<dyn Store>,
    flights: Arc<Flights>,
}

impl Summarizer {
    pub fn new(chat: Arc<dyn Chat>, store: Arc<dyn Store>) -> Self {
        Self { chat, store, flights: Arc::default() }
    }

    /// The most text that the cap on calls could cover. More is not worth gathering.
    pub fn reach(&self, config: &TreeConfig) -> usize {
        let llm = self.chat.config();
        llm.max_calls_per_result.saturating_mul(Sizes::new(config, llm).prompt_bytes)
    }

    /// Checked summaries by id, for those of `passages` and their parts that are ready within
    /// `llm.waitMs`, of which `spent` is gone. The rest are filled in behind, for the next read.
    pub async fn summarize(
        &self,
        owner: &str,
        handle: &str,
        passages: &[Passage],
        config: &TreeConfig,
        spent: Duration,
    ) -> HashMap<String, String> {
        let started = Instant::now();
        let llm = self.chat.config();
        let sizes = Sizes::new(config, llm);
        let plan = Plan::new(passages, sizes, llm.model_name());
        if plan.wanted.is_empty() {
            return HashMap::new();
        }
        let batch = Batch {
            chat: self.chat.clone(),
            store: self.store.clone(),
            owner: owner.to_owned(),
            allowance: self.flights.allowance(owner, handle, llm.max_calls_per_result),
            sizes,
        };
        let wait = Duration::from_millis(llm.wait_ms).saturating_sub(spent + started.elapsed());
        self.flights.run(plan, batch, wait).await
    }
}
