//! Chat completions. [`ChatClient`] is the [`Chat`] that an [`LlmConfig`] names.

mod anthropic;
mod breaker;
mod client;
mod config;
mod error;
mod lessons;
mod openai;
mod reply;

use async_trait::async_trait;

pub use breaker::{Health, HealthState};
pub use client::ChatClient;
pub use config::{LlmConfig, Provider, TokenLimitField};
pub use error::ChatError;
#[doc(hidden)]
pub use lessons::Lessons;

/// A language model.
#[async_trait]
pub trait Chat: Send + Sync {
    /// The model's whole answer. One that is empty, cut off or only reasoning is an error.
    async fn complete(&self, prompt: &Prompt) -> Result<Completion, ChatError>;

    /// The settings behind this model, with the limits that its callers keep to.
    fn config(&self) -> &LlmConfig;
}

/// One question to a model.
#[derive(Clone, Debug)]
pub struct Prompt {
    /// Standing instructions.
    pub system: String,
    /// The question, with its data.
    pub user: String,
    /// The cap on the answer.
    pub max_tokens: usize,
    /// Whether to ask again after a rate limit, a server error or an answer lost to reasoning.
    pub retry: bool,
}

/// A model's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// Trimmed, without reasoning, and never empty.
    pub text: String,
    /// The model that the server says it used, or else the one asked for.
    pub model: String,
}
