//! Builds the proxy models that the config names.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldout_detectors::Limits;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::command::CommandStage;
use super::section_split::SectionSplit;
use super::summarize_tree::SummarizeTree;
use super::{Model, Stage};
use crate::summarize::{Summarizer, TreeConfig};
use crate::worker::Workers;
use crate::{Error, Settings, StageConfig};

const BUILT_IN: [(&str, &[&str]); 3] = [
    ("tree", &["section-split", "summarize-tree"]),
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

/// What stages are made from.
struct Supplies<'a> {
    settings: &'a Settings,
    summarizer: Option<&'a Arc<Summarizer>>,
    workers: &'a Arc<Workers>,
    own_stages: &'a BTreeMap<String, Arc<dyn Stage>>,
}

impl Models {
    pub fn new(
        settings: &Settings,
        summarizer: Option<&Arc<Summarizer>>,
        workers: &Arc<Workers>,
        own_stages: &BTreeMap<String, Arc<dyn Stage>>,
    ) -> Result<Self, Error> {
        let supplies = Supplies { settings, summarizer, workers, own_stages };
        let plain = |kind: &&str| StageConfig { kind: (*kind).into(), config: Value::Null };
        let built_in = BUILT_IN.map(|(name, kinds)| (name.to_owned(), kinds.iter().map(plain).collect()));
        let mut by_name = BTreeMap::new();
        for (name, stages) in built_in.into_iter().chain(settings.models.clone()) {
            by_name.insert(name.clone(), Arc::new(supplies.model(name, &stages)?));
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
        self.by_name.get(name).unwrap_or_else(|| &self.by_name["tree"])
    }
}

impl Supplies<'_> {
    fn model(&self, name: String, stages: &[StageConfig]) -> Result<Model, Error> {
        let mut model = Model {
            name,
            fingerprint: stages.iter().map(|stage| format!("{} {};", stage.kind, stage.config)).collect(),
            folds: stages.iter().any(|stage| stage.kind != "passthrough"),
            splits: false,
            page_bytes: None,
            tree: TreeConfig::default(),
            max_depth: self.settings.depth,
            stages: Vec::new(),
        };
        for (at, stage) in stages.iter().enumerate() {
            self.add(&mut model, stage).map_err(|cause| {
                Error::BadModel(format!(
                    "models.{}, stage {} (`{}`): {cause}",
                    model.name,
                    at + 1,
                    stage.kind
                ))
            })?;
        }
        Ok(model)
    }

    fn add(&self, model: &mut Model, StageConfig { kind, config }: &StageConfig) -> Result<(), String> {
        let stage: Arc<dyn Stage> = match kind.as_str() {
            "passthrough" => return parse::<NoConfig>(config).map(drop),
            // What no stage splits is read in pages, so this one has only a size to set.
            "paginate" => {
                model.page_bytes = parse::<PaginateConfig>(config)?.page_bytes;
                return at_least("pageBytes", model.page_bytes.unwrap_or(usize::MAX), 100);
            }
            "section-split" => {
                parse::<NoConfig>(config)?;
                let limits = Limits { depth: self.settings.depth, time: self.settings.parse_time };
                Arc::new(SectionSplit { limits, workers: self.workers.clone() })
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
                let Some(summarizer) = self.summarizer else { return Ok(()) };
                Arc::new(SummarizeTree(summarizer.clone()))
            }
            "command" => Arc::new(parse::<CommandStage>(config)?),
            own => self.own_stages.get(own).cloned().ok_or_else(|| {
                let known: Vec<&str> =
                    STAGE_TYPES.into_iter().chain(self.own_stages.keys().map(String::as_str)).collect();
                format!("there is no such stage; the types are {}", known.join(", "))
            })?,
        };
        model.splits = true;
        model.stages.push((kind.clone(), stage));
        Ok(())
    }
}

fn parse<T: DeserializeOwned>(config: &Value) -> Result<T, String> {
    let no_keys = Value::Object(serde_json::Map::new());
    T::deserialize(if config.is_null() { &no_keys } else { config }).map_err(|error| error.to_string())
}

fn at_least(key: &str, value: usize, least: usize) -> Result<(), String> {
    if value < least { Err(format!("`{key}` must be at least {least}")) } else { Ok(()) }
}
