//! Builds the proxy models that the config names.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldout_cache::Store;
use foldout_llm::Chat;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::command::CommandStage;
use super::model::Model;
use super::section_split::SectionSplit;
use super::stage::Stage;
use super::summaries::{Summarizer, TreeConfig};
use super::summarize_tree::SummarizeTree;
use crate::error::Error;
use crate::settings::{Settings, StageConfig};
use crate::work::Workers;

pub(crate) const DEFAULT_MODEL: &str = "tree";
/// Part of every handle. Raise it when the detectors split some text differently, so that text which is
/// put again gets the better structure under a new handle, while old handles keep their ids.
const DETECTORS_VERSION: u32 = 3;
const MIN_PAGE_BYTES: usize = 100;

const BUILT_IN: [(&str, &[&str]); 3] = [
    (DEFAULT_MODEL, &["section-split", "summarize-tree"]),
    ("pages", &["paginate"]),
    ("passthrough", &["passthrough"]),
];
const STAGE_TYPES: [&str; 5] = ["passthrough", "paginate", "section-split", "summarize-tree", "command"];

pub(crate) struct Models {
    by_name: BTreeMap<String, Arc<Model>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoConfig {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct PaginateConfig {
    page_bytes: Option<usize>,
}

struct ModelBuilder<'a> {
    settings: &'a Settings,
    summarizer: Option<Arc<Summarizer>>,
    workers: &'a Arc<Workers>,
    own_stages: &'a BTreeMap<String, Arc<dyn Stage>>,
}

impl Models {
    pub fn new(
        settings: &Settings,
        chat: Option<Arc<dyn Chat>>,
        store: &Arc<dyn Store>,
        workers: &Arc<Workers>,
        own_stages: &BTreeMap<String, Arc<dyn Stage>>,
    ) -> Result<Self, Error> {
        let summarizer = chat.map(|chat| Arc::new(Summarizer::new(chat, store.clone())));
        let builder = ModelBuilder { settings, summarizer, workers, own_stages };
        let plain = |kind: &&str| StageConfig { kind: (*kind).into(), config: Value::Null };
        let built_in = BUILT_IN.map(|(name, kinds)| (name.to_owned(), kinds.iter().map(plain).collect()));
        let mut by_name = BTreeMap::new();
        for (name, stages) in built_in.into_iter().chain(settings.models.clone()) {
            let model = builder.build(&name, &stages)?;
            by_name.insert(name, Arc::new(model));
        }
        Ok(Self { by_name })
    }

    pub fn named(&self, name: &str) -> Result<&Arc<Model>, Error> {
        self.by_name.get(name).ok_or_else(|| {
            let known: Vec<&str> = self.by_name.keys().map(String::as_str).collect();
            Error::BadModel(format!("there is no proxy model `{name}`; the models are {}", known.join(", ")))
        })
    }

    /// A result stays readable where its model is not configured.
    pub fn or_default(&self, name: &str) -> &Arc<Model> {
        self.by_name.get(name).unwrap_or_else(|| &self.by_name[DEFAULT_MODEL])
    }
}

impl ModelBuilder<'_> {
    fn build(&self, name: &str, stages: &[StageConfig]) -> Result<Model, Error> {
        let mut model = Model {
            fingerprint: self.fingerprint(stages),
            folds: stages.iter().any(|stage| stage.kind != "passthrough"),
            page_bytes: None,
            tree: TreeConfig::default(),
            max_depth: self.settings.depth,
            stages: Vec::new(),
        };
        for (position, stage) in (1..).zip(stages) {
            self.add(&mut model, stage).map_err(|cause| {
                Error::BadModel(format!("models.{name}, stage {position} (`{}`): {cause}", stage.kind))
            })?;
        }
        Ok(model)
    }

    /// All that decides how a text is split.
    fn fingerprint(&self, stages: &[StageConfig]) -> String {
        let stages: String = stages.iter().map(|stage| format!("{} {};", stage.kind, stage.config)).collect();
        let depth = self.settings.depth;
        let parse_ms = self.settings.parse_time.as_millis();
        format!("{stages} detectors {DETECTORS_VERSION}; depth {depth}; parseMs {parse_ms}")
    }

    fn add(&self, model: &mut Model, StageConfig { kind, config }: &StageConfig) -> Result<(), String> {
        let stage: Arc<dyn Stage> = match kind.as_str() {
            "passthrough" => return parse::<NoConfig>(config).map(drop),
            // What no stage splits is read in pages, so this one has only a size to set.
            "paginate" => {
                model.page_bytes = parse::<PaginateConfig>(config)?.page_bytes;
                return at_least("pageBytes", model.page_bytes.unwrap_or(usize::MAX), MIN_PAGE_BYTES);
            }
            "section-split" => {
                parse::<NoConfig>(config)?;
                Arc::new(SectionSplit { time: self.settings.parse_time, workers: self.workers.clone() })
            }
            "summarize-tree" => {
                model.tree = parse(config)?;
                at_least("maxSummaryTokens", model.tree.max_summary_tokens, 1)?;
                at_least("maxGroupSize", model.tree.max_group_size, 2)?;
                at_least("maxDepth", model.tree.max_depth, 1)?;
                // It summarises a tree, so it builds one even with no splitter before it.
                if !model.stages.iter().any(|(kind, _)| kind == "section-split") {
                    self.add(model, &StageConfig { kind: "section-split".into(), config: Value::Null })?;
                }
                let Some(summarizer) = &self.summarizer else { return Ok(()) };
                Arc::new(SummarizeTree { summarizer: summarizer.clone(), config: model.tree.clone() })
            }
            "command" => Arc::new(parse::<CommandStage>(config)?),
            own => self.own_stages.get(own).cloned().ok_or_else(|| {
                let known: Vec<&str> =
                    STAGE_TYPES.into_iter().chain(self.own_stages.keys().map(String::as_str)).collect();
                format!("there is no such stage; the types are {}", known.join(", "))
            })?,
        };
        model.stages.push((kind.clone(), stage));
        Ok(())
    }
}

fn parse<T: DeserializeOwned>(config: &Value) -> Result<T, String> {
    let no_keys = Value::Object(serde_json::Map::new());
    T::deserialize(if config.is_null() { &no_keys } else { config }).map_err(|error| error.to_string())
}

fn at_least(key: &str, value: usize, minimum: usize) -> Result<(), String> {
    if value < minimum { Err(format!("`{key}` must be at least {minimum}")) } else { Ok(()) }
}
