//! Analyses on a store in memory, with a scripted server and embedder.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use foldout_analysis::{Analyses, Caller, Finding, NoFinding, Records, Settings};
use foldout_cache::Store;
use foldout_llm::{EmbedError, Embedder};
use foldout_stages::Engine;
use serde_json::{Value, json};

type Server = dyn Fn(&str, &Value) -> Result<Value, String> + Send + Sync;
type Model = dyn Fn(&str) -> Result<Vec<f32>, String> + Send + Sync;

/// Keeps every text that it is given.
#[derive(Default)]
pub struct Scripted {
    model: Option<Box<Model>>,
    pub texts: Mutex<Vec<String>>,
}

impl Scripted {
    pub fn new(model: impl Fn(&str) -> Result<Vec<f32>, String> + Send + Sync + 'static) -> Self {
        Self { model: Some(Box::new(model)), ..Self::default() }
    }
}

#[async_trait]
impl Embedder for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn ready(&self) -> Result<(), EmbedError> {
        self.model.as_ref().map(drop).ok_or_else(|| EmbedError("there is no model".into()))
    }

    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, EmbedError> {
        self.texts.lock().unwrap().extend(texts.clone());
        texts.iter().map(|text| self.model.as_ref().unwrap()(text).map_err(EmbedError)).collect()
    }
}

pub struct Desk {
    pub analyses: Analyses,
    pub store: Arc<dyn Store>,
    pub engine: Engine,
    pub embedder: Arc<Scripted>,
    pub owner: &'static str,
    server: Box<Server>,
    pub calls: Mutex<Vec<(String, Value)>>,
    pub progress: Mutex<Vec<String>>,
}

pub fn domain(domain: Value) -> Settings {
    Settings { domain: serde_json::from_value(domain).unwrap(), ..Settings::default() }
}

impl Desk {
    pub fn new() -> Self {
        Self::with(Settings::default(), Scripted::default())
    }

    pub fn with(settings: Settings, embedder: Scripted) -> Self {
        Self::try_with(settings, embedder).unwrap()
    }

    pub fn try_with(settings: Settings, embedder: Scripted) -> Result<Self, String> {
        Self::on(foldout_cache::in_memory(), settings, embedder)
    }

    pub fn on(store: Arc<dyn Store>, settings: Settings, embedder: Scripted) -> Result<Self, String> {
        let embedder = Arc::new(embedder);
        let engine = Engine::new(store.clone(), None, Default::default()).unwrap();
        let analyses = Analyses::new(store.clone(), engine.clone(), embedder.clone(), settings);
        Ok(Self {
            analyses: analyses.map_err(|error| error.to_string())?,
            store,
            engine,
            embedder,
            owner: "local",
            server: Box::new(|_, _| Err("no server".into())),
            calls: Mutex::default(),
            progress: Mutex::default(),
        })
    }

    pub fn serving(
        config: Value,
        server: impl Fn(&str, &Value) -> Result<Value, String> + Send + Sync + 'static,
    ) -> Self {
        Self::with(domain(config), Scripted::default()).with_server(server)
    }

    pub fn with_server(
        self,
        server: impl Fn(&str, &Value) -> Result<Value, String> + Send + Sync + 'static,
    ) -> Self {
        Self { server: Box::new(server), ..self }
    }

    /// Calls `analysis_<tool>`, on the analysis `audit` unless the arguments name another.
    pub async fn try_call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let mut arguments = arguments.as_object().unwrap().clone();
        arguments.entry("analysis_id").or_insert("audit".into());
        self.analyses
            .call(&format!("analysis_{tool}"), arguments, self)
            .await
            .map_err(|error| error.to_string())
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> String {
        self.try_call(tool, arguments).await.unwrap()
    }

    pub async fn refusal(&self, tool: &str, arguments: Value) -> String {
        self.try_call(tool, arguments).await.unwrap_err()
    }

    pub async fn query(&self, arguments: Value) -> Value {
        serde_json::from_str(&self.call("query", arguments).await).unwrap()
    }

    /// The ids of the records that a query gives.
    pub async fn ids(&self, arguments: Value) -> Value {
        let reply = self.query(arguments).await;
        reply["records"].as_array().unwrap().iter().map(|record| record["id"].clone()).collect()
    }

    pub async fn count(&self, model: &str) -> Value {
        self.query(json!({"mode": "filter", "model": model, "where": {}})).await["matched"].take()
    }

    /// Stores `records` as a result, and ingests that.
    pub async fn ingest(&self, records: impl ToString, mut arguments: Value) -> String {
        arguments["result"] =
            self.engine.put(self.owner, records.to_string(), vec![], "tree").await.unwrap().into();
        self.call("ingest", arguments).await
    }

    pub async fn try_run(&self, strategy: &str, records: impl ToString) -> Result<Finding, NoFinding> {
        let records = Records::parse(records.to_string()).unwrap();
        let outcomes =
            self.analyses.analyze("ticket", records, &[strategy.into()], Default::default(), self).await;
        outcomes.unwrap().remove(0).result
    }

    pub async fn metadata(&self, strategy: &str, records: impl ToString) -> Value {
        self.try_run(strategy, records).await.unwrap().metadata.into()
    }

    /// The arguments of each call of an upstream tool.
    pub fn calls_of(&self, tool: &str) -> Vec<Value> {
        let calls = self.calls.lock().unwrap();
        calls.iter().filter(|(name, _)| name == tool).map(|(_, arguments)| arguments.clone()).collect()
    }
}

#[async_trait]
impl Caller for Desk {
    fn owner(&self) -> &str {
        self.owner
    }

    fn progress(&self, message: &str) {
        self.progress.lock().unwrap().push(message.into());
    }

    async fn call_tool(&self, _: Option<&str>, tool: &str, arguments: Value) -> Result<Vec<String>, String> {
        self.calls.lock().unwrap().push((tool.into(), arguments.clone()));
        Ok(vec![(self.server)(tool, &arguments)?.to_string()])
    }
}

/// Records with ids from 1, and these values of one field.
pub fn column(field: &str, values: Value) -> Value {
    values.as_array().unwrap().iter().zip(1..).map(|(value, id)| json!({"id": id, field: value})).collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
