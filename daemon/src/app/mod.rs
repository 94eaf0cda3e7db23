//! What every command shares: the config, and the store and engine that it describes.

mod analysis;
mod identity;
pub mod known_stages;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Context;
use foldout_analysis::Analyses;
use foldout_cache::Store;
use foldout_llm::{Chat, ChatClient};
use foldout_stages::{Engine, Settings};
use parking_lot::Mutex;

use crate::config::paths::Paths;
use crate::config::{Config, Feature};
use crate::platform;
pub use analysis::model_folder;
pub use identity::{LOCAL_OWNER, random_id, token_owner};

/// One snapshot of the config, put to work. A reload makes a new one.
///
/// Making one must stay instant: each part starts its threads, files and connections when first used.
pub struct App {
    pub paths: Paths,
    pub config: Config,
    pub store: Arc<dyn Store>,
    pub chat: Option<Arc<ChatClient>>,
    pub engine: Engine,
    pub analyses: Analyses,
    analysis_tools: OnceLock<Vec<Arc<foldout_analysis::Tool>>>,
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

    /// The app for the config as it is on disk. The store stays open unless its settings changed. This blocks.
    pub fn reloaded(&self) -> anyhow::Result<Arc<Self>> {
        let config = Config::load(&self.paths)?;
        if config.store == self.config.store {
            Self::on_store(self.paths.clone(), config, self.store.clone())
        } else {
            Self::new(self.paths.clone(), config)
        }
    }

    fn on_store(paths: Paths, config: Config, store: Arc<dyn Store>) -> anyhow::Result<Arc<Self>> {
        let place = format!("in {}", paths.config.display());
        let app = Self::assemble(paths, config, store).context(place.clone())?;
        for (feature, cause) in &app.config.disabled {
            tracing::warn!("going on {}: {place}: {cause}", feature.fallback());
        }
        known_stages::remember(&app.paths, &app.config);
        Ok(Arc::new(app))
    }

    fn assemble(paths: Paths, mut config: Config, store: Arc<dyn Store>) -> anyhow::Result<Self> {
        let chat = config.set_up(Feature::Llm, |config| ChatClient::new(&config.llm)).context("llm")?;
        let chat = chat.flatten().map(Arc::new);
        let summarizer = chat.clone().map(|chat| chat as Arc<dyn Chat>);
        let engine = Engine::new(store.clone(), summarizer, settings(&config))?;
        let engine = engine.with_search_time(Duration::from_millis(config.limits.search_ms));
        // An unknown model is an error at the start, and not at the first call that needs it.
        for model in config.models_in_use() {
            engine.folds(model)?;
        }
        let analyses = analysis::analyses(&paths, &mut config, store.clone(), engine.clone())?;
        Ok(Self { paths, config, store, chat, engine, analyses, analysis_tools: OnceLock::new() })
    }

    /// The definitions of the analysis tools, which depend on the config.
    pub fn analysis_tools(&self) -> &[Arc<foldout_analysis::Tool>] {
        self.analysis_tools.get_or_init(|| self.analyses.tools().into_iter().map(Arc::new).collect())
    }
}

/// The latest [`App`] of a process. A request takes it once, and so sees one config from start to end.
#[derive(Clone)]
pub struct CurrentApp(Arc<Mutex<Arc<App>>>);

impl CurrentApp {
    pub fn new(app: Arc<App>) -> Self {
        Self(Arc::new(Mutex::new(app)))
    }

    pub fn get(&self) -> Arc<App> {
        self.0.lock().clone()
    }

    /// Makes `app` the one that later requests use.
    pub fn replace(&self, app: Arc<App>) {
        *self.0.lock() = app;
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
        worker: platform::program::running().ok().map(|program| (program, vec!["worker".to_owned()])),
    }
}

#[cfg(test)]
pub mod testing {
    use tempfile::TempDir;

    use super::{App, Arc, Config, Paths};

    /// An app for the config `text`, with its state in a directory that lasts as long as the guard.
    pub fn app(text: &str) -> (Arc<App>, TempDir) {
        let home = TempDir::new().unwrap();
        let paths = Paths {
            config: home.path().join("config.yaml"),
            config_named: false,
            state: home.path().to_owned(),
        };
        (App::new(paths, Config::parse(text).unwrap()).unwrap(), home)
    }
}
