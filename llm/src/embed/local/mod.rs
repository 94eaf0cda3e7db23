//! A BERT sentence model, run on the CPU.

mod bert;
mod weights;

use std::error::Error;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use ndarray::Axis;
use safetensors::SafeTensors;
use tokenizers::{PostProcessor, Tokenizer, TruncationParams};
use tokio::sync::OnceCell;
use tokio::task::spawn_blocking;

use self::bert::{Bert, Config};
use self::weights::Weights;
use super::pull::{CONFIG, LOCAL_MODEL, TOKENIZER, WEIGHTS, are_its_weights};
use super::{EmbedError, Embedder, unit};

/// The length that sentence-transformers cuts texts to for this model.
const MAX_TOKENS: usize = 256;
/// No token is 100 bytes long, so what follows would be cut anyway.
const MAX_TEXT_BYTES: usize = MAX_TOKENS * 100;
/// Leaves the other cores of a large machine to the calls that are being relayed.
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
        let model = self.model.get_or_try_init(|| self.load()).await?;
        // One text a thread: no padding is computed, and no vector depends on its neighbours.
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        stream::iter(texts)
            .map(|text| embed_on_thread(model.clone(), text))
            .buffered(threads)
            .try_collect()
            .await
    }

    async fn load(&self) -> Result<Arc<Model>, Failure> {
        let folder = self.folder.clone();
        let is_pulled = self.is_pulled;
        spawn_blocking(move || Model::load(&folder, is_pulled).map(Arc::new)).await?
    }
}

async fn embed_on_thread(model: Arc<Model>, text: String) -> Result<Vec<f32>, Failure> {
    spawn_blocking(move || model.embed(&text)).await?
}

#[async_trait]
impl Embedder for Local {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_minilm(&self) -> bool {
        self.model.get().is_some_and(|model| model.is_minilm)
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
        let vectors = self.run(texts).await;
        vectors.map_err(|cause| {
            EmbedError(format!("the model in {} cannot be run: {cause}", self.folder.display()))
        })
    }
}

struct Model {
    tokenizer: Tokenizer,
    bert: Bert,
    is_minilm: bool,
}

impl Model {
    fn load(folder: &Path, is_pulled: bool) -> Result<Self, Failure> {
        let config: Config = serde_json::from_slice(&read(folder, CONFIG)?).map_err(invalid(CONFIG))?;
        let max_tokens = MAX_TOKENS.min(config.max_position_embeddings);
        let tokenizer = load_tokenizer(read(folder, TOKENIZER)?, max_tokens).map_err(invalid(TOKENIZER))?;
        let weights = read(folder, WEIGHTS)?;
        // Pulling has checked the hash already.
        let is_minilm = is_pulled || are_its_weights(&weights);
        let weights = SafeTensors::deserialize(&weights).map_err(invalid(WEIGHTS))?;
        Ok(Self { tokenizer, bert: Bert::load(&Weights::new(&weights), &config)?, is_minilm })
    }

    /// The mean of the tokens' vectors.
    fn embed(&self, text: &str) -> Result<Vec<f32>, Failure> {
        let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
        let tokens = self.tokenizer.encode(text, true)?;
        let states = self.bert.forward(tokens.get_ids())?;
        let mean = states.mean_axis(Axis(0)).ok_or("its tokenizer gave no tokens")?;
        Ok(unit(mean.to_vec()).ok_or("it gave a vector with no direction")?)
    }
}

fn load_tokenizer(json: Vec<u8>, max_tokens: usize) -> Result<Tokenizer, Failure> {
    // Unlike `from_bytes`, `parse` is not generic, so this crate does not compile the deserializer again.
    let mut tokenizer: Tokenizer = String::from_utf8(json)?.parse()?;
    let special_tokens = tokenizer.get_post_processor().map_or(0, |processor| processor.added_tokens(false));
    if max_tokens <= special_tokens {
        return Err(format!("its special tokens fill all {max_tokens} of the model's positions").into());
    }
    tokenizer.with_padding(None);
    tokenizer.with_truncation(Some(TruncationParams { max_length: max_tokens, ..Default::default() }))?;
    Ok(tokenizer)
}

fn read(folder: &Path, file: &str) -> Result<Vec<u8>, String> {
    std::fs::read(folder.join(file)).map_err(|cause| format!("cannot read {file}: {cause}"))
}

fn invalid<E: Display>(file: &str) -> impl Fn(E) -> String {
    move |cause| format!("{file} is not valid: {cause}")
}
