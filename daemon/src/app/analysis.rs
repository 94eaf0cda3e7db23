//! Sets up analysis from its parts of the config.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use async_trait::async_trait;
use foldout_analysis::{Analyses, Settings, Strategies};
use foldout_cache::Store;
use foldout_llm::{EmbedError, Embedder};
use foldout_stages::Engine;

use crate::config::paths::Paths;
use crate::config::{Config, Feature};

/// The folder beside the config whose strategies need no mention in it.
const STRATEGIES_FOLDER: &str = "strategies";

/// Where `foldout models pull` puts the embedding model.
pub fn model_folder(paths: &Paths) -> PathBuf {
    paths.state.join("models").join(foldout_llm::LOCAL_MODEL)
}

/// Puts `domain`, `embeddings` and `strategies` to work. Their paths start at the config's folder.
pub fn analyses(
    paths: &Paths,
    config: &mut Config,
    store: Arc<dyn Store>,
    engine: Engine,
) -> anyhow::Result<Analyses> {
    let settings = Settings {
        domain: config.domain.clone(),
        strategies: strategies(config_folder(paths), config)?,
        embed_time: Duration::from_millis(config.embeddings.wait_ms),
    };
    let embedder = embedder(paths, config).context("embeddings")?;
    Ok(Analyses::new(store, engine, embedder, settings)?)
}

fn config_folder(paths: &Paths) -> &Path {
    paths.config.parent().unwrap_or(Path::new(""))
}

fn strategies(folder: &Path, config: &Config) -> anyhow::Result<Strategies> {
    let mut sources: Vec<_> = config.strategies.iter().map(|path| folder.join(path)).collect();
    let usual = folder.join(STRATEGIES_FOLDER);
    if usual.is_dir() {
        sources.retain(|path| *path != usual && path.parent() != Some(&usual));
        sources.insert(0, usual);
    }
    let mut strategies = Strategies::default();
    for path in &sources {
        strategies.load(path)?;
    }
    Ok(strategies)
}

fn embedder(paths: &Paths, config: &mut Config) -> anyhow::Result<Arc<dyn Embedder>> {
    let mut embeddings = config.embeddings.clone();
    embeddings.folder = embeddings.folder.map(|path| config_folder(paths).join(path));
    match config.set_up(Feature::Embeddings, |_| foldout_llm::embedder(&embeddings, &model_folder(paths)))? {
        Some(embedder) => Ok(embedder),
        None => Ok(Arc::new(NoEmbedder(EmbedError(config.disabled[&Feature::Embeddings].clone())))),
    }
}

/// Stands in for an embedder that is disabled, and says why.
struct NoEmbedder(EmbedError);

#[async_trait]
impl Embedder for NoEmbedder {
    fn name(&self) -> &str {
        "none"
    }

    fn ready(&self) -> Result<(), EmbedError> {
        Err(self.0.clone())
    }

    async fn embed(&self, _texts: Vec<String>) -> Result<Vec<Vec<f32>>, EmbedError> {
        Err(self.0.clone())
    }
}
