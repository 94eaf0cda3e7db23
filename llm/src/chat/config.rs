//! The `llm` block of the config.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Secret;

/// Which LLM to use, if any, and how much to ask of it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct LlmConfig {
    /// The API that it speaks. Absent: OpenAI's.
    pub provider: Option<Provider>,
    /// Where it is. Absent: the host of the provider, if one is named.
    pub base_url: Option<String>,
    /// The model to ask for.
    pub model: Option<String>,
    /// The key. A local model needs none.
    pub api_key: Option<Secret>,
    /// A file that holds the key.
    pub api_key_file: Option<PathBuf>,
    /// How long an outline waits for summaries.
    pub wait_ms: u64,
    /// The deadline of one call, its retries included.
    pub timeout_ms: u64,
    /// The most calls at once.
    pub concurrency: NonZeroUsize,
    /// The most calls spent on one folded result.
    pub max_calls_per_result: usize,
    /// The model's context, for prompt and answer together.
    pub context_tokens: Option<usize>,
    /// Room for reasoning, added to the cap on an answer once a model has shown that it needs it. Four
    /// times as much is added if that is not enough.
    pub reasoning_tokens: usize,
    /// The name under which the cap on an answer is sent. Absent: found out.
    pub token_limit_field: Option<TokenLimitField>,
    /// Absent: not sent, since reasoning models refuse most values.
    pub temperature: Option<f64>,
    /// More fields for every request.
    pub extra_body: Map<String, Value>,
}

impl Default for LlmConfig {
    fn default() -> Self {
        Self {
            provider: None,
            base_url: None,
            model: None,
            api_key: None,
            api_key_file: None,
            wait_ms: 2_000,
            timeout_ms: 120_000,
            concurrency: const { NonZeroUsize::new(4).unwrap() },
            max_calls_per_result: 100,
            context_tokens: None,
            reasoning_tokens: 2_048,
            token_limit_field: None,
            temperature: None,
            extra_body: Map::new(),
        }
    }
}

impl LlmConfig {
    /// The base URL that the user named, by itself or through its provider.
    pub fn url(&self) -> Option<&str> {
        let of_provider = self.provider.map(|provider| match provider {
            Provider::OpenAi => "https://api.openai.com/v1",
            Provider::Anthropic => "https://api.anthropic.com/v1",
        });
        self.base_url.as_deref().or(of_provider)
    }

    /// The model to ask for. A server that holds a single model takes any name.
    pub fn model_name(&self) -> &str {
        self.model.as_deref().unwrap_or("default")
    }
}

/// A chat API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// `/chat/completions`, which Ollama, llama.cpp, vLLM and most hosts speak too.
    OpenAi,
    /// `/v1/messages`.
    Anthropic,
}

/// The names that OpenAI-compatible servers have for the cap on an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TokenLimitField {
    /// Understood everywhere but by OpenAI's reasoning models.
    MaxTokens,
    /// OpenAI's own. Ollama ignores it.
    MaxCompletionTokens,
}
