//! The chat client: a cap on calls, a deadline, retries and a breaker around one provider.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout};

use super::breaker::Breaker;
use super::error::{malformed, successful_json};
use super::lessons::{Learned, Lessons};
use super::reply::Reply;
use super::{Chat, ChatError, Completion, Health, LlmConfig, Prompt, Provider, TokenLimitField};
use super::{anthropic, openai};
use crate::endpoint::{Auth, ConfigError, Endpoint};

/// The waits before the second and third try, where the server names none.
const BACKOFF: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
/// The most calls that may be running or waiting for their turn.
const MAX_QUEUED: usize = 1_024;
/// Enough for a word, at next to no cost.
const PROBE_TOKENS: usize = 16;
/// About what prose takes.
const BYTES_PER_TOKEN: usize = 4;

/// An OpenAI-compatible or Anthropic model over HTTP.
pub struct ChatClient {
    config: LlmConfig,
    endpoint: Endpoint,
    queue: Semaphore,
    turns: Semaphore,
    breaker: Mutex<Breaker>,
    lessons: Arc<Lessons>,
}

/// What one request was fitted to. When an answer teaches us better, the request is made again.
#[derive(Clone, Copy, PartialEq)]
struct Fit {
    field: TokenLimitField,
    max_tokens: usize,
}

impl ChatClient {
    /// The client that `config` names, or `None` if it names no LLM. Does not touch the network.
    pub fn new(config: &LlmConfig) -> Result<Option<Self>, ConfigError> {
        let url = match (config.url(), &config.model) {
            (None, None) => return Ok(None),
            (None, Some(_)) => return Err(ConfigError::new("`model` needs a `baseUrl` or a `provider`")),
            (Some(_), None) if config.base_url.is_none() => {
                return Err(ConfigError::new("`provider` needs a `model`"));
            }
            (Some(url), _) => url,
        };
        let endpoint = Endpoint::new(url, config.api_key.as_ref(), config.api_key_file.as_deref())?;
        Ok(Some(Self {
            config: config.clone(),
            queue: Semaphore::new(MAX_QUEUED),
            turns: Semaphore::new(config.concurrency.get().min(MAX_QUEUED)),
            breaker: Mutex::default(),
            lessons: Arc::default(),
            endpoint,
        }))
    }

    /// Shares what it learns about the model with other clients of the same.
    #[doc(hidden)]
    #[must_use]
    pub fn with_lessons(self, lessons: Arc<Lessons>) -> Self {
        Self { lessons, ..self }
    }

    /// Like [`Chat::complete`]. The room for reasoning takes the cap on the answer up to `most_tokens`.
    #[doc(hidden)]
    pub async fn complete_within(
        &self,
        prompt: &Prompt,
        most_tokens: usize,
    ) -> Result<Completion, ChatError> {
        let Ok(_place) = self.queue.try_acquire() else {
            return Err(ChatError::NotAsked(format!("{MAX_QUEUED} calls are waiting for it already")));
        };
        let _turn = self.turns.acquire().await;
        self.breaker.lock().admit()?;

        let time = Duration::from_millis(self.config.timeout_ms);
        let outcome = timeout(time, self.ask_with_retries(prompt, most_tokens, time)).await;
        let outcome = outcome.unwrap_or(Err(ChatError::TimedOut(time)));
        match &outcome {
            Ok(_) => self.breaker.lock().succeeded(),
            Err(error) => self.breaker.lock().failed(error),
        }
        outcome
    }

    /// How calls have gone so far. Makes none.
    pub fn health(&self) -> Health {
        self.breaker.lock().health(self.endpoint.name(), self.config.model_name().to_owned())
    }

    /// Asks for one word, to see that the address, key and model work.
    pub async fn probe(&self) -> Result<(), ChatError> {
        let prompt = Prompt {
            system: "Answer in one word.".into(),
            user: "Say OK.".into(),
            max_tokens: PROBE_TOKENS,
            retry: false,
        };
        match self.complete(&prompt).await {
            Ok(_) | Err(ChatError::CutOff(_) | ChatError::OnlyReasoning) => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn ask_with_retries(
        &self,
        prompt: &Prompt,
        most_tokens: usize,
        time: Duration,
    ) -> Result<Completion, ChatError> {
        let started = Instant::now();
        let mut backoff = BACKOFF.iter().filter(|_| prompt.retry);
        loop {
            let learned = self.lessons.now();
            let fit = self.fit(prompt, learned, most_tokens);
            let error = match self.ask_and_learn(prompt, fit, learned).await {
                Ok(completion) => return Ok(completion),
                Err(error) => error,
            };
            let better = self.fit(prompt, self.lessons.now(), most_tokens);
            let wait = match &error {
                ChatError::Refused { status: 400, .. } if better.field != fit.field => Some(Duration::ZERO),
                ChatError::OnlyReasoning if prompt.retry && better.max_tokens > fit.max_tokens => {
                    Some(Duration::ZERO)
                }
                _ if prompt.retry && better.max_tokens < fit.max_tokens => Some(Duration::ZERO),
                ChatError::Refused { status: 408 | 429 | 500.., retry_after, .. } => {
                    backoff.next().map(|usual| retry_after.unwrap_or(*usual))
                }
                _ => None,
            };
            match wait {
                Some(wait) if wait < time.saturating_sub(started.elapsed()) => sleep(wait).await,
                _ => return Err(error),
            }
        }
    }

    fn fit(&self, prompt: &Prompt, learned: Learned, most_tokens: usize) -> Fit {
        let usual = match self.endpoint.base().domain() {
            Some("api.openai.com") => TokenLimitField::MaxCompletionTokens,
            _ => TokenLimitField::MaxTokens,
        };
        let wanted = prompt.max_tokens.saturating_add(learned.reasoning_tokens(&self.config));
        Fit {
            field: self.config.token_limit_field.or(learned.field()).unwrap_or(usual),
            max_tokens: wanted.min(most_tokens).max(prompt.max_tokens),
        }
    }

    async fn ask_and_learn(
        &self,
        prompt: &Prompt,
        fit: Fit,
        learned: Learned,
    ) -> Result<Completion, ChatError> {
        let reply = self.ask(prompt, fit).await;
        let is_at_cap = reply.as_ref().map_or(true, Reply::ran_out_reasoning);
        let outcome = reply.and_then(|reply| reply.into_completion(prompt, self.config.model_name()));
        match &outcome {
            // Not every server says why it stopped, so where a second try is allowed it is worth making.
            Err(ChatError::OnlyReasoning) if is_at_cap || prompt.retry => self.lessons.ran_out(learned),
            Err(error) => self.lessons.refused(learned, fit.field, error),
            Ok(_) => {}
        }
        outcome
    }

    async fn ask(&self, prompt: &Prompt, fit: Fit) -> Result<Reply, ChatError> {
        let provider = self.config.provider.unwrap_or(Provider::OpenAi);
        let (path, auth, mut body) = match provider {
            Provider::OpenAi => {
                (openai::PATH, Auth::Bearer, openai::request(prompt, fit.max_tokens, fit.field))
            }
            Provider::Anthropic => {
                let path = anthropic::path(self.endpoint.base());
                (path, Auth::Anthropic, anthropic::request(prompt, fit.max_tokens))
            }
        };
        body["model"] = self.config.model_name().into();
        if let Some(temperature) = self.config.temperature {
            body["temperature"] = temperature.into();
        }
        for (field, value) in &self.config.extra_body {
            body[field] = value.clone();
        }

        let unreachable = |cause| ChatError::Unreachable { endpoint: self.endpoint.name(), cause };
        let response = self.endpoint.post(path, auth, &body).await.map_err(unreachable)?;
        let json = successful_json(&response)?;
        let reply = match provider {
            Provider::OpenAi => openai::reply(&json),
            Provider::Anthropic => anthropic::reply(&json),
        };
        reply.ok_or_else(|| malformed(&response.body))
    }
}

#[async_trait]
impl Chat for ChatClient {
    async fn complete(&self, prompt: &Prompt) -> Result<Completion, ChatError> {
        let prompt_tokens = (prompt.system.len() + prompt.user.len()) / BYTES_PER_TOKEN;
        let context = self.config.context_tokens.unwrap_or(usize::MAX);
        self.complete_within(prompt, context.saturating_sub(prompt_tokens)).await
    }

    fn config(&self) -> &LlmConfig {
        &self.config
    }
}
