//! What every command shares: the config, and the store and engine that it describes.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use foldout_analysis::Analyses;
use foldout_cache::Store;
use foldout_llm::{Chat, ChatClient};
use foldout_stages::{Engine, Settings};

use crate::config::paths::Paths;
use crate::config::{Config, Extra};
use crate::tools::analysis::analyses;

/// The owner of what `wrap`, the CLI and the daemon's generated token store.
pub const LOCAL_OWNER: &str = "local";

/// One version of the config, put to work. A reload makes a new one.
///
/// Making one must stay instant: each part starts its threads, files and connections when first used.
pub struct App {
    pub paths: Paths,
    pub config: Config,
    pub store: Arc<dyn Store>,
    pub chat: Option<Arc<ChatClient>>,
    pub engine: Engine,
    pub analyses: Analyses,
}

impl App {
    /// Reads the config at `paths` and puts it to work.
    pub fn load(paths: Paths) -> anyhow::Result<Arc<Self>> {
        let config = Config::load(&paths)?;
        Self::new(paths, config)
    }

    pub fn new(paths: Paths, config: Config) -> anyhow::Result<Arc<Self>> {
        let store = foldout_cache::open(&config.store, &paths.state);
        Self::on_store(paths, config, store)
    }

    /// The app for the config as it now is on disk. The store stays open unless its settings changed.
    pub fn reloaded(&self) -> anyhow::Result<Arc<Self>> {
        let config = Config::load(&self.paths)?;
        if config.store == self.config.store {
            Self::on_store(self.paths.clone(), config, self.store.clone())
        } else {
            Self::new(self.paths.clone(), config)
        }
    }

    fn on_store(paths: Paths, mut config: Config, store: Arc<dyn Store>) -> anyhow::Result<Arc<Self>> {
        let in_config = || format!("in {}", paths.config.display());
        let chat = config.set_up(Extra::Llm, |config| ChatClient::new(&config.llm));
        let chat = chat.context("llm").with_context(in_config)?.flatten().map(Arc::new);
        let summarizer = chat.clone().map(|chat| chat as Arc<dyn Chat>);
        let engine = Engine::new(store.clone(), summarizer, settings(&config)).with_context(in_config)?;
        for model in config.models_in_use() {
            engine.folds(model).with_context(in_config)?;
        }
        let analyses =
            analyses(&paths, &mut config, store.clone(), engine.clone()).with_context(in_config)?;
        for (extra, cause) in &config.lacking {
            tracing::warn!("going on {}: {}: {cause}", extra.fallback(), in_config());
        }
        Ok(Arc::new(Self { paths, config, store, chat, engine, analyses }))
    }
}

fn settings(config: &Config) -> Settings {
    Settings {
        max_reply_bytes: config.reply_bytes(),
        max_outline_bytes: config.max_outline_bytes,
        models: config.models.clone(),
        depth: config.limits.depth,
        parse_time: Duration::from_millis(config.limits.parse_ms),
        jq_time: Duration::from_millis(config.limits.jq_ms),
        jq_bytes: config.limits.jq_bytes,
        worker: std::env::current_exe().ok().map(|program| (program, vec!["worker".to_owned()])),
    }
}
