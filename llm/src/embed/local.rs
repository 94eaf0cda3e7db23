//! A BERT sentence model, run on the CPU.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config, DTYPE};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokenizers::{Tokenizer, TruncationParams};
use tokio::sync::OnceCell;
use tokio::task::spawn_blocking;

use super::pull::{CONFIG, LOCAL_MODEL, TOKENIZER, WEIGHTS};
use super::{EmbedError, Embedder, unit};

/// The length that sentence-transformers cuts texts to for this model.
const MAX_TOKENS: usize = 256;
const MAX_THREADS: usize = 8;

type Failure = Box<dyn Error + Send + Sync>;

pub(super) struct Local {
    name: String,
    folder: PathBuf,
    is_pulled: bool,
    model: OnceCell<Arc<Model>>,
}

impl Local {
    pub fn pulled(folder: &Path) -> Self {
        Self { name: LOCAL_MODEL.to_owned(), is_pulled: true, ..Self::in_folder(folder) }
    }

    pub fn in_folder(folder: &Path) -> Self {
        Self {
            name: folder.display().to_string(),
            folder: folder.to_owned(),
            is_pulled: false,
            model: OnceCell::new(),
        }
    }

    async fn run(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, Failure> {
        let folder = self.folder.clone();
        let load = || async { spawn_blocking(move || Model::load(&folder).map(Arc::new)).await? };
        let model = self.model.get_or_try_init(load).await?.clone();
        // One text a thread: no padding is computed, and no vector depends on its neighbours.
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let embed = move |text: String| {
            let model = model.clone();
            async move { spawn_blocking(move || model.embed(&text)).await? }
        };
        stream::iter(texts).map(embed).buffered(threads).try_collect().await
    }
}

#[async_trait]
impl Embedder for Local {
    fn name(&self) -> &str {
        &self.name
    }

    /// Looks each time, so that a running daemon finds a model that was pulled since it started.
    fn ready(&self) -> Result<(), EmbedError> {
        match [CONFIG, TOKENIZER, WEIGHTS].into_iter().find(|file| !self.folder.join(file).is_file()) {
            None => Ok(()),
            Some(_) if self.is_pulled => Err(EmbedError(
                "no embedding model is installed (run `foldout models pull`, or set `embeddings` in the config)".into(),
            )),
            Some(file) => Err(EmbedError(format!("`embeddings.folder`, {}, has no {file}", self.folder.display()))),
        }
    }

    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, EmbedError> {
        self.ready()?;
        let failed =
            |cause| EmbedError(format!("the model in {} cannot be run: {cause}", self.folder.display()));
        self.run(texts).await.map_err(failed)
    }
}

struct Model {
    tokenizer: Tokenizer,
    bert: BertModel,
}

impl Model {
    fn load(folder: &Path) -> Result<Self, Failure> {
        let config: Config = serde_json::from_slice(&std::fs::read(folder.join(CONFIG))?)?;
        let max_length = MAX_TOKENS.min(config.max_position_embeddings);
        let mut tokenizer = Tokenizer::from_file(folder.join(TOKENIZER))?;
        tokenizer
            .with_padding(None)
            .with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
        let weights =
            VarBuilder::from_buffered_safetensors(std::fs::read(folder.join(WEIGHTS))?, DTYPE, &Device::Cpu)?;
        Ok(Self { tokenizer, bert: BertModel::load(weights, &config)? })
    }

    /// The mean of the tokens' vectors.
    fn embed(&self, text: &str) -> Result<Vec<f32>, Failure> {
        // No token is this long, so the rest would be cut anyway.
        let text = &text[..text.floor_char_boundary(MAX_TOKENS * 100)];
        let tokens = Tensor::new(self.tokenizer.encode(text, true)?.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        let mean = self.bert.forward(&tokens, &tokens.zeros_like()?, None)?.squeeze(0)?.mean(0)?;
        Ok(unit(mean.to_vec1()?).ok_or("it gave a vector with no direction")?)
    }
}
