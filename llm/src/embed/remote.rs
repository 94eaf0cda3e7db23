//! The `/embeddings` of an OpenAI-compatible API.

use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{EmbedError, Embedder, EmbeddingsConfig, names_minilm, unit};
use crate::ConfigError;
use crate::endpoint::{Auth, Endpoint};

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const QUOTED_CHARS: usize = 300;

pub(super) struct Remote {
    endpoint: Endpoint,
    model: String,
    name: String,
    timeout: Duration,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Remote {
    pub fn new(url: &str, config: &EmbeddingsConfig) -> Result<Self, ConfigError> {
        let endpoint = Endpoint::new(url, config.api_key.as_ref(), config.api_key_file.as_deref())?;
        // A server that holds a single model takes any name.
        let model = config.model.as_deref().unwrap_or("default").to_owned();
        let name = format!("{model} at {}", endpoint.name());
        Ok(Self { endpoint, model, name, timeout: Duration::from_millis(config.timeout_ms) })
    }

    /// The body of the first response that is worth no retry.
    async fn post(&self, request: &Value) -> Result<String, String> {
        let mut retries = 0;
        loop {
            let response = self.endpoint.post("embeddings", Auth::Bearer, request).await;
            let response = response.map_err(|cause| format!("cannot be reached: {cause}"))?;
            let pause = response.retry_after.unwrap_or(FIRST_PAUSE * 2u32.pow(retries));
            match response.status {
                200..300 => return Ok(response.body),
                429 | 500.. if retries < RETRIES && pause < self.timeout => tokio::time::sleep(pause).await,
                status => return Err(format!("answered HTTP {status}: {}", quote(&response.body))),
            }
            retries += 1;
        }
    }
}

#[async_trait]
impl Embedder for Remote {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_minilm(&self) -> bool {
        names_minilm(&self.model)
    }

    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, EmbedError> {
        let request = json!({"model": self.model, "input": texts, "encoding_format": "float"});
        let body = match tokio::time::timeout(self.timeout, self.post(&request)).await {
            Ok(body) => body,
            Err(_) => {
                Err(format!("did not answer within {} ms (`embeddings.timeoutMs`)", self.timeout.as_millis()))
            }
        };
        body.and_then(|body| vectors(&body, texts.len()))
            .map_err(|cause| EmbedError(format!("the embeddings endpoint {} {cause}", self.endpoint.name())))
    }
}

fn vectors(body: &str, wanted: usize) -> Result<Vec<Vec<f32>>, String> {
    let Reply { mut data } =
        serde_json::from_str(body).map_err(|_| format!("gave no embeddings, but: {}", quote(body)))?;
    if data.len() != wanted {
        return Err(format!("gave {} vectors for {wanted} texts", data.len()));
    }
    if data.iter().any(|item| item.embedding.len() != data[0].embedding.len()) {
        return Err("gave vectors of different sizes".into());
    }
    data.sort_by_key(|item| item.index);
    let vectors: Option<_> = data.into_iter().map(|item| unit(item.embedding)).collect();
    vectors.ok_or_else(|| "gave a vector with no direction".into())
}

fn quote(body: &str) -> String {
    body.trim().chars().take(QUOTED_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
