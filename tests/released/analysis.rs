//! `foldout_analysis`.

use std::borrow::Cow;
use std::fmt::{Debug, Display};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use foldout_analysis::narrative::{
    self, BadRequest, Call, Environment, Mask, Narrative, Narrator, Recorder, Request,
};
use foldout_analysis::{
    Analyses, Caller, Domain, Edge, Error, Finding, Input, NoFinding, Outcome, Records, Requirement,
    Settings, Strategies, Strategy, Tool,
};
use foldout_cache::{Store, StoreError, in_memory};
use foldout_llm::{Embedder, LlmConfig};
use foldout_stages::Engine;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::llm::Constant;
use crate::stages::engine;
use crate::{is, send};

implements!(Analyses, Input, Mask, Narrator, Recorder => Sized);
implements!(Domain => Clone + Debug + Default + PartialEq + DeserializeOwned);
implements!(Edge => Clone + Debug + Eq + Serialize + DeserializeOwned);
implements!(Error => Clone + std::error::Error + From<StoreError> + From<foldout_stages::Error>);
implements!(Finding => Clone + Debug + PartialEq + Serialize + DeserializeOwned);
implements!(NoFinding => Clone + Debug + PartialEq + Serialize);
implements!(Outcome => Clone + Debug + Display);
implements!(Records => Debug);
implements!(Requirement => Copy + Debug + Eq + DeserializeOwned);
implements!(Settings, Strategies, Environment => Clone + Default);
implements!(Tool => Clone + Debug);
implements!(Arc<dyn Strategy>, Arc<dyn Caller> => Clone);
implements!(BadRequest => std::error::Error);
implements!(Call<'static> => Copy);
implements!(narrative::Caller<'static> => Copy + Debug);
implements!(Narrative => Clone + Debug + Default + Eq + Serialize);
implements!(Request => Clone + Debug + Default);

fn methods(strategies: &Strategies) {
    is::<fn(Arc<dyn Store>, Engine, Arc<dyn Embedder>, Settings) -> Result<Analyses, Error>>(Analyses::new);
    is::<fn(&Analyses) -> &Strategies>(Analyses::strategies);
    is::<fn(&Analyses) -> Vec<Tool>>(Analyses::tools);
    is::<fn(String, Value) -> Finding>(Finding::new);
    is::<fn(String) -> Result<Records, Error>>(Records::parse);
    is::<fn(&Records) -> usize>(Records::len);
    is::<fn(&Records) -> bool>(Records::is_empty);
    is::<fn(&Records, usize) -> &str>(Records::json);
    is::<fn(&Records, usize) -> Cow<'_, str>>(Records::id);
    is::<fn(&mut Strategies, Arc<dyn Strategy>, &str) -> Result<(), Error>>(Strategies::register);
    is::<fn(&mut Strategies, &Path) -> Result<(), Error>>(Strategies::load);
    is::<Option<&dyn Strategy>>(strategies.iter().next());
}

async fn futures(
    analyses: &Analyses,
    name: &str,
    records: Records,
    strategies: &[String],
    caller: &dyn Caller,
) {
    is::<Result<String, Error>>(send(analyses.call(name, Map::new(), caller)).await);
    is::<Result<Vec<Outcome>, Error>>(
        send(analyses.analyze(name, records, strategies, Map::new(), caller)).await,
    );
}

async fn provided_methods(strategy: &dyn Strategy, input: &Input, caller: &dyn Caller, name: &str) {
    is::<&[Requirement]>(strategy.requires());
    is::<Result<(), NoFinding>>(strategy.gate(input));
    caller.progress(name);
    is::<Result<Vec<String>, String>>(send(caller.call_tool(Some(name), name, Value::Null)).await);
}

fn edge(edge: Edge) {
    is::<String>(edge.edge_type);
    is::<String>(edge.dst_model);
    is::<String>(edge.dst_id);
}

fn input(input: Input) {
    is::<String>(input.analysis_id);
    is::<String>(input.model);
    is::<usize>(input.page);
    is::<Option<usize>>(input.total_pages);
    is::<Arc<Records>>(input.records);
    is::<Map<String, Value>>(input.options);
    is::<Vec<Vec<Edge>>>(input.edges);
    is::<Vec<Option<Vec<f32>>>>(input.vectors);
}

fn tool(tool: Tool) {
    is::<&'static str>(tool.name);
    is::<&'static str>(tool.description);
    is::<Value>(tool.parameters);
    is::<bool>(tool.read_only);
    is::<bool>(tool.destructive);
}

fn finding(finding: String, metadata: Map<String, Value>, category: Option<String>) -> Finding {
    Finding { finding, metadata, category }
}

fn outcome(strategy: String, result: Result<Finding, NoFinding>) -> Outcome {
    Outcome { strategy, result }
}

fn settings(domain: Domain, strategies: Strategies, embed_time: Duration) -> Settings {
    Settings { domain, strategies, embed_time }
}

fn requirements() -> [Requirement; 3] {
    [Requirement::Edges, Requirement::Embeddings, Requirement::Domain]
}

fn no_finding(no_finding: NoFinding) {
    match no_finding {
        NoFinding::Skipped(reason) | NoFinding::Failed(reason) => is::<String>(reason),
    }
}

fn narrative_methods<'a>(environment: &'a Environment, settings: impl Iterator<Item = (&'a str, &'a str)>) {
    is::<fn() -> Environment>(Environment::of_process);
    is::<Mask>(Mask::new(environment, settings));
    is::<fn(&Mask, &str) -> String>(Mask::json);
    is::<fn(&Mask, &str) -> String>(Mask::text);
    is::<fn(Arc<dyn Store>, LlmConfig, Environment) -> Narrator>(Narrator::new);
    is::<fn(Narrator, String) -> Narrator>(Narrator::without_llm);
    is::<fn(Arc<dyn Store>, Environment, Mask) -> Recorder>(Recorder::new);
    is::<fn() -> Value>(Request::schema);
    is::<fn(&Map<String, Value>) -> Result<Request, BadRequest>>(Request::parse);
}

async fn narrative_futures(narrator: &Narrator, recorder: &Recorder, request: &Request, name: &str) {
    let caller = narrative::Caller { owner: name, session: Some(name), reads_mirror: false };
    is::<Narrative>(send(narrator.summarize(caller, request)).await);
    is::<Option<String>>(send(narrator.latest_context(name)).await);

    let call = Call {
        owner: name,
        session: name,
        server: name,
        tool: name,
        arguments: name,
        outcome: name,
        shown: name,
        handle: Some(name),
        started: SystemTime::UNIX_EPOCH,
    };
    is::<Result<(), StoreError>>(send(recorder.record(&[call])).await);
}

fn narrative_fields() -> Narrative {
    Narrative {
        narrative: None::<String>,
        cited_record_hashes: Vec::<String>::new(),
        records_summarized: 0_usize,
        records_skipped: 0_usize,
        records_with_sidecar: 0_usize,
        records_without_sidecar: 0_usize,
        model_used: None::<String>,
        warnings: Vec::<String>::new(),
    }
}

/// A user's strategy, with the required methods only.
struct Census;

impl Strategy for Census {
    fn name(&self) -> &str {
        "census"
    }

    fn description(&self) -> &str {
        "Counts the records."
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        Ok(Finding::new(format!("{} {}", input.records.len(), input.model), json!({})))
    }
}

/// A user's caller, with the required methods only.
struct Me;

#[async_trait]
impl Caller for Me {
    fn owner(&self) -> &str {
        "me"
    }
}

fn birds() -> Records {
    Records::parse(r#"[{"id": "h\u00e9ron", "legs": 2.0}, {"id": 7}]"#.into()).unwrap()
}

#[test]
fn records_keep_their_text() {
    let birds = birds();
    assert_eq!(birds.len(), 2);
    assert_eq!(birds.json(0), r#"{"id": "h\u00e9ron", "legs": 2.0}"#);
    assert_eq!(birds.id(0), "héron");
    assert_eq!(birds.id(1), "7");
}

#[tokio::test]
async fn a_users_strategy_runs() {
    let mut settings = Settings::default();
    settings.strategies.register(Arc::new(Census), "this test").unwrap();
    let analyses = Analyses::new(in_memory(), engine(), Arc::new(Constant), settings).unwrap();

    let outcomes = analyses.analyze("birds", birds(), &["census".into()], Map::new(), &Me).await.unwrap();
    assert_eq!(outcomes[0].result.as_ref().unwrap().finding, "2 birds");
}

#[test]
fn a_mask_hides_the_secrets_that_it_was_given() {
    let environment = Environment::default();
    let mask = Mask::new(&environment, [("API_TOKEN", "correct-horse-battery")].into_iter());
    let masked = mask.text("sent correct-horse-battery home");
    assert!(masked.starts_with("sent ") && !masked.contains("horse"), "{masked}");

    let masked: Value = serde_json::from_str(&mask.json(r#"{"password":"hunter2","path":"a.txt"}"#)).unwrap();
    assert_ne!(masked["password"], "hunter2");
    assert_eq!(masked["path"], "a.txt");
}
