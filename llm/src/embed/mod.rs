//! Embeddings: all-MiniLM-L6-v2 in this process, or any OpenAI-compatible endpoint.

#[cfg(feature = "local-model")]
mod local;
mod pull;
mod remote;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
pub use pull::{LOCAL_MODEL, LOCAL_MODEL_BYTES, pull_model};
use serde::Deserialize;

use crate::{ConfigError, Secret};

/// Turns texts into vectors that lie close where the texts mean much the same.
#[async_trait]
pub trait Embedder: Send + Sync {
    /// Names the model. Vectors can be compared only if their embedders have the same name.
    fn name(&self) -> &str;

    /// Whether the model is all-MiniLM-L6-v2. A model in a folder knows once it has embedded a text.
    #[doc(hidden)]
    fn is_minilm(&self) -> bool {
        names_minilm(self.name())
    }

    /// Says what is missing, if it is plain without trying that nothing can be embedded.
    fn ready(&self) -> Result<(), EmbedError> {
        Ok(())
    }

    /// A vector of length 1 for each text, in order.
    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, EmbedError>;
}

/// Why there are no vectors. Its text is a clause for the user, and never holds the key.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct EmbedError(pub String);

/// The `embeddings` block of the config.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct EmbeddingsConfig {
    /// A folder that holds the model, in place of the one that is pulled.
    pub folder: Option<PathBuf>,
    /// An OpenAI-compatible API, in place of a model in this process.
    pub base_url: Option<String>,
    /// The model to ask that API for.
    pub model: Option<String>,
    /// Its key.
    pub api_key: Option<Secret>,
    /// A file that holds its key.
    pub api_key_file: Option<PathBuf>,
    /// The deadline of one request to it, retries included.
    pub timeout_ms: u64,
    /// How long one tool call may spend on embedding.
    pub wait_ms: u64,
}

impl Default for EmbeddingsConfig {
    fn default() -> Self {
        Self {
            folder: None,
            base_url: None,
            model: None,
            api_key: None,
            api_key_file: None,
            timeout_ms: 30_000,
            wait_ms: 15_000,
        }
    }
}

/// The embedder that `config` names, or else the model that [`pull_model`] puts in `pulled`.
/// Nothing is loaded until the first text is embedded. A model in this process needs the `local-model`
/// feature, which is on by default.
pub fn embedder(config: &EmbeddingsConfig, pulled: &Path) -> Result<Arc<dyn Embedder>, ConfigError> {
    match (&config.base_url, &config.folder) {
        (Some(_), Some(_)) => Err(ConfigError::new("give `baseUrl` or `folder`, not both")),
        (Some(url), None) => Ok(Arc::new(remote::Remote::new(url, config)?)),
        (None, _) if config.model.is_some() || config.api_key.is_some() || config.api_key_file.is_some() => {
            Err(ConfigError::new("`model` and the key are for an endpoint, so they need `baseUrl`"))
        }
        #[cfg(feature = "local-model")]
        (None, Some(folder)) => Ok(Arc::new(local::Local::in_folder(folder))),
        #[cfg(feature = "local-model")]
        (None, None) => Ok(Arc::new(local::Local::pulled(pulled))),
        #[cfg(not(feature = "local-model"))]
        (None, folder) => Err(ConfigError::new(format!(
            "the model in {} needs the `local-model` feature of foldout-llm: turn it on, or give `baseUrl`",
            folder.as_deref().unwrap_or(pulled).display()
        ))),
    }
}

/// Whether `model` is a name for all-MiniLM-L6-v2, on Hugging Face, as a file or in Ollama.
fn names_minilm(model: &str) -> bool {
    let model = model.to_lowercase();
    model.contains("all-minilm-l6-v2")
        || ["all-minilm", "all-minilm:latest", "all-minilm:22m", "all-minilm:l6", "all-minilm:l6-v2"]
            .contains(&model.as_str())
}

/// Scales `vector` to length 1. `None` if it has no direction.
fn unit(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = vector.iter().map(|x| f64::from(*x).powi(2)).sum::<f64>().sqrt();
    for x in &mut vector {
        *x = (f64::from(*x) / length) as f32;
    }
    length.is_normal().then_some(vector)
}
