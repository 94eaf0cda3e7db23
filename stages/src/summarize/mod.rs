//! The tree of LLM summaries.
//!
//! `plan` turns passages into a tree of calls, each keyed by the text below it. `flights` makes the
//! calls that the store has no answer to, and `check` decides whether an answer may be shown.
//!
//! Invariants:
//! - Only a checked summary is stored or shown. Whatever fails is asked for again by a later read.
//! - Calls outlive the read that started them.

mod check;
mod flights;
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
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use flights::{Flights, Job};
use plan::{Plan, Sizes};

/// The config of a `summarize-tree` stage.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct TreeConfig {
    pub max_summary_tokens: usize,
    pub max_group_size: usize,
    pub max_depth: usize,
    pub split_chars: usize,
}

impl Default for TreeConfig {
    fn default() -> Self {
        Self { max_summary_tokens: 200, max_group_size: 5, max_depth: 3, split_chars: 5000 }
    }
}

/// A stretch of prose to summarise.
#[derive(Clone)]
pub(crate) struct Passage {
    /// Set if its own summary is wanted. Without one, it is only read for the passage above it.
    pub id: Option<String>,
    pub title: String,
    pub body: Body,
}

#[derive(Clone)]
pub(crate) enum Body {
    /// Of any length.
    Text(String),
    /// Its prose children, if it is longer than `splitChars` and within `maxDepth`. They may be many and tiny.
    Parts(Vec<Passage>),
}

impl Body {
    pub fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Parts(parts) => parts.into_iter().map(|part| part.body.into_text() + "\n").collect(),
        }
    }
}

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
        let (started, llm) = (Instant::now(), self.chat.config());
        let sizes = Sizes::new(config, llm);
        let plan = Plan::new(passages, sizes, llm.model_name());
        if plan.wanted.is_empty() {
            return HashMap::new();
        }
        let job = Job {
            chat: self.chat.clone(),
            store: self.store.clone(),
            owner: owner.to_owned(),
            allowance: self.flights.allowance(owner, handle, llm.max_calls_per_result),
            sizes,
        };
        let wait = Duration::from_millis(llm.wait_ms).saturating_sub(spent + started.elapsed());
        self.flights.fulfil(plan, job, wait).await
    }
}
