//! `foldout_llm`.

use std::fmt::Debug;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foldout_llm::{
    Chat, ChatClient, ChatError, Completion, ConfigError, EmbedError, Embedder, EmbeddingsConfig, Health,
    HealthState, LOCAL_MODEL, LOCAL_MODEL_BYTES, LlmConfig, Prompt, Provider, Secret, TokenLimitField,
    embedder, pull_model,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{is, send};

implements!(ChatClient => Chat);
implements!(ChatError => Clone + Eq + std::error::Error);
implements!(ConfigError => std::error::Error);
implements!(EmbedError => Clone + std::error::Error);
implements!(Completion => Clone + Debug + Eq);
implements!(Prompt => Clone + Debug);
implements!(Health => Clone + Debug + Eq + Serialize);
implements!(HealthState => Copy + Debug + Eq + Serialize);
implements!(LlmConfig, EmbeddingsConfig => Clone + Debug + Default + PartialEq + DeserializeOwned);
implements!(Provider, TokenLimitField => Copy + Debug + Eq + DeserializeOwned);
implements!(Secret => Clone + Debug + Eq + DeserializeOwned + From<String>);
implements!(Arc<dyn Chat>, Arc<dyn Embedder> => Clone);

fn functions() {
    is::<&'static str>(LOCAL_MODEL);
    is::<u64>(LOCAL_MODEL_BYTES);
    is::<fn(&EmbeddingsConfig, &Path) -> Result<Arc<dyn Embedder>, ConfigError>>(embedder);
    is::<fn(&LlmConfig) -> Result<Option<ChatClient>, ConfigError>>(ChatClient::new);
    is::<fn(&ChatClient) -> Health>(ChatClient::health);
    is::<fn(&ChatError) -> bool>(ChatError::is_about_the_prompt);
    is::<fn(&ConfigError) -> bool>(ConfigError::is_in_key_file);
    is::<fn(&LlmConfig) -> Option<&str>>(LlmConfig::url);
    is::<fn(&LlmConfig) -> &str>(LlmConfig::model_name);
    is::<fn(&Secret) -> &str>(Secret::expose);
    is::<fn(String) -> EmbedError>(EmbedError);
}

async fn futures(
    client: &ChatClient,
    hub: &str,
    folder: &Path,
    advance: &(dyn Fn(u64) + Sync),
    save: impl Fn(&Path, &[u8]) -> Result<(), String> + Send,
) {
    is::<Result<(), ChatError>>(send(client.probe()).await);
    is::<Result<(), EmbedError>>(send(pull_model(hub, folder, advance, save)).await);
}

fn prompt(system: String, user: String, max_tokens: usize, retry: bool) -> Prompt {
    Prompt { system, user, max_tokens, retry }
}

fn completion(text: String, model: String) -> Completion {
    Completion { text, model }
}

fn health(
    endpoint: String,
    model: String,
    state: HealthState,
    calls: u64,
    failures: u64,
    last_error: Option<String>,
) -> Health {
    Health { endpoint, model, state, calls, failures, last_error }
}

fn llm_config() -> LlmConfig {
    LlmConfig {
        provider: None::<Provider>,
        base_url: None::<String>,
        model: None::<String>,
        api_key: None::<Secret>,
        api_key_file: None::<PathBuf>,
        wait_ms: 0_u64,
        timeout_ms: 0_u64,
        concurrency: NonZeroUsize::MIN,
        max_calls_per_result: 0_usize,
        context_tokens: None::<usize>,
        reasoning_tokens: 0_usize,
        token_limit_field: None::<TokenLimitField>,
        temperature: None::<f64>,
        extra_body: Map::<String, Value>::new(),
    }
}

fn embeddings_config() -> EmbeddingsConfig {
    EmbeddingsConfig {
        folder: None::<PathBuf>,
        base_url: None::<String>,
        model: None::<String>,
        api_key: None::<Secret>,
        api_key_file: None::<PathBuf>,
        timeout_ms: 0_u64,
        wait_ms: 0_u64,
    }
}

fn variants(state: HealthState, provider: Provider, field: TokenLimitField) {
    match state {
        HealthState::Untried | HealthState::Up | HealthState::Failing | HealthState::Paused => {}
    }
    match provider {
        Provider::OpenAi | Provider::Anthropic => {}
    }
    match field {
        TokenLimitField::MaxTokens | TokenLimitField::MaxCompletionTokens => {}
    }
}

fn chat_errors() -> [ChatError; 9] {
    [
        ChatError::Unreachable { endpoint: String::new(), cause: String::new() },
        ChatError::TimedOut(Duration::ZERO),
        ChatError::Refused { status: 0_u16, message: String::new(), retry_after: None::<Duration> },
        ChatError::Malformed(String::new()),
        ChatError::ContextOverflow(String::new()),
        ChatError::Empty,
        ChatError::OnlyReasoning,
        ChatError::CutOff(String::new()),
        ChatError::NotAsked(String::new()),
    ]
}

/// A user's chat model, with the required methods only.
struct Echo(LlmConfig);

#[async_trait]
impl Chat for Echo {
    async fn complete(&self, prompt: &Prompt) -> Result<Completion, ChatError> {
        Ok(completion(prompt.user.clone(), "echo".into()))
    }

    fn config(&self) -> &LlmConfig {
        &self.0
    }
}

/// A user's embedder, with the required methods only.
pub struct Constant;

#[async_trait]
impl Embedder for Constant {
    fn name(&self) -> &str {
        "constant"
    }

    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, EmbedError> {
        Ok(vec![vec![1.0]; texts.len()])
    }
}

#[test]
fn an_embedder_is_ready_unless_it_says_otherwise() {
    let ready: Result<(), EmbedError> = Constant.ready();
    assert!(ready.is_ok());
}

#[test]
fn the_default_embedder_is_the_local_model_and_says_when_it_is_missing() {
    let empty = tempfile::tempdir().unwrap();
    let local = embedder(&EmbeddingsConfig::default(), empty.path()).unwrap();
    assert!(LOCAL_MODEL.ends_with("all-MiniLM-L6-v2"));
    assert!(local.ready().unwrap_err().0.contains("foldout models pull"));
}

#[test]
fn there_is_no_chat_client_unless_one_is_configured() {
    assert!(ChatClient::new(&LlmConfig::default()).unwrap().is_none());
}

#[test]
fn a_secret_is_shown_only_when_asked_for() {
    let secret = Secret::from("open sesame".to_owned());
    assert_eq!(secret.expose(), "open sesame");
    assert!(!format!("{secret:?}").contains("sesame"));
}
