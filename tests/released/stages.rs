//! `foldout_stages`.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use foldout_cache::{Store, in_memory};
use foldout_llm::Chat;
use foldout_stages::{
    Block, Child, Engine, Error, Excerpt, Hints, Part, Query, Reply, Settings, Stage, StageConfig,
    StageError, check_jq, is_reply, serve_worker,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::cache::Forwarding;
use crate::{is, send};

type Stages = BTreeMap<String, Arc<dyn Stage>>;

implements!(Engine, Arc<dyn Stage> => Clone);
implements!(Error => std::error::Error);
implements!(Part => Sized);
implements!(Child => Clone + Debug + Serialize);
implements!(Block => Clone + Debug + Default + Serialize + DeserializeOwned);
implements!(Query, Settings => Clone + Debug + Default);
implements!(Reply => Clone + Debug + Display);
implements!(StageConfig => Clone + Debug + PartialEq + DeserializeOwned);

fn functions() {
    is::<fn(&str) -> Result<(), Error>>(check_jq);
    is::<fn(&str) -> bool>(is_reply);
    is::<fn() -> io::Result<()>>(serve_worker);
    is::<fn(Arc<dyn Store>, Option<Arc<dyn Chat>>, Settings) -> Result<Engine, Error>>(Engine::new);
    is::<fn(Arc<dyn Store>, Option<Arc<dyn Chat>>, Settings, &Stages) -> Result<Engine, Error>>(
        Engine::with_stages,
    );
    is::<fn(&Engine, &str) -> Result<bool, Error>>(Engine::folds);
    is::<fn(Range<usize>, &'static str, String) -> Part>(Part::new);
}

async fn futures(engine: &Engine, name: &str, text: String, blocks: Vec<Block>, query: &Query) {
    let window: Range<usize> = 0..1;
    is::<Result<String, Error>>(send(engine.put(name, text.clone(), blocks.clone(), name)).await);
    is::<Result<Reply, Error>>(send(engine.read(name, name, query)).await);
    is::<Result<(String, Result<Reply, Error>), Error>>(
        send(engine.put_and_read(name, text.clone(), blocks, name, query)).await,
    );
    is::<Result<(usize, Vec<Child>), Error>>(send(engine.children(name, name, Some(name), window)).await);
    is::<Result<String, Error>>(send(engine.overlapping(name, name, name)).await);
    is::<Result<String, Error>>(send(engine.records(name, name, Some(name))).await);
    is::<Result<String, Error>>(send(engine.jq(name, text)).await);
}

fn excerpt(excerpt: &Excerpt<'_>) {
    is::<&str>(excerpt.text());
    is::<&'static str>(excerpt.content_type());
    is::<usize>(excerpt.depth());
    is::<Option<&str>>(excerpt.file_name());
}

fn aliases(hints: foldout_detectors::Hints, error: Box<dyn std::error::Error + Send + Sync>) {
    is::<Hints>(hints);
    is::<StageError>(error);
}

fn errors() -> [fn(String) -> Error; 4] {
    [Error::UnknownResult, Error::BadQuery, Error::BadModel, Error::Failed]
}

fn child(id: String, title: String, summary: String, bytes: usize) -> Child {
    Child { id, title, summary, bytes }
}

fn block(range: Range<usize>, title: Option<String>, hints: Hints) -> Block {
    Block { range, title, hints }
}

fn reply(header: String, body: String, image: Option<(String, String)>, sections: Vec<String>) -> Reply {
    Reply { header, body, image, sections }
}

fn stage_config(kind: String, config: Value) -> StageConfig {
    StageConfig { kind, config }
}

fn query() -> Query {
    Query {
        section: None::<String>,
        search: None::<String>,
        jq: None::<String>,
        page: None::<usize>,
        max_bytes: None::<usize>,
        reply_limit: None::<usize>,
        all: false,
        since: None::<String>,
        shell: false,
    }
}

fn settings() -> Settings {
    Settings {
        max_reply_bytes: 0_usize,
        max_outline_bytes: 0_usize,
        models: BTreeMap::<String, Vec<StageConfig>>::new(),
        depth: 0_usize,
        parse_time: Duration::ZERO,
        jq_time: Duration::ZERO,
        jq_bytes: 0_u64,
        worker: None::<(PathBuf, Vec<String>)>,
    }
}

/// A stage has no required method.
struct Idle;

impl Stage for Idle {}

/// A user's stage, which cuts a whole result in two.
struct Halves;

impl Stage for Halves {
    fn split(&self, section: &Excerpt<'_>) -> Result<Option<Vec<Part>>, StageError> {
        if section.depth() > 0 {
            return Ok(None);
        }
        let end = section.text().len();
        Ok(Some(vec![Part::new(0..end / 2, "front", ""), Part::new(end / 2..end, "back", "")]))
    }

    fn summarize(&self, sections: &[Excerpt<'_>]) -> Result<Vec<Option<String>>, StageError> {
        Ok(sections.iter().map(|section| Some(format!("some {}", section.content_type()))).collect())
    }
}

const OWNER: &str = "me";

/// An engine on a user's own store.
pub fn engine() -> Engine {
    Engine::new(Arc::new(Forwarding(in_memory())), None, Settings::default()).unwrap()
}

/// JSON that is too long for one reply.
fn long_json() -> String {
    let items: Vec<Value> = (0..1000).map(|id| json!({"id": id, "name": format!("item-{id}")})).collect();
    serde_json::to_string_pretty(&json!({"total": items.len(), "items": items})).unwrap()
}

#[tokio::test]
async fn a_reply_has_its_header_body_and_footer_for_its_reader() {
    let engine = engine();
    let (handle, outline) =
        engine.put_and_read(OWNER, long_json(), Vec::new(), "tree", &query()).await.unwrap();
    let outline = outline.unwrap();
    assert!(outline.header.starts_with(&format!("[foldout result={handle} view=outline")), "{outline}");
    assert!(outline.body.contains("read_section"), "{outline}");
    assert_eq!(outline.to_string(), format!("{}\n{}", outline.header, outline.body));
    assert!(is_reply(&outline.to_string()));

    let in_a_shell = engine.read(OWNER, &handle, &Query { shell: true, ..query() }).await.unwrap();
    assert!(in_a_shell.body.contains(&format!("foldout read {handle}")), "{in_a_shell}");
}

#[tokio::test]
async fn each_field_of_a_query_has_its_effect() {
    let engine = engine();
    let text = long_json();
    let handle = engine.put(OWNER, text.clone(), Vec::new(), "tree").await.unwrap();
    let raw = Query { section: Some("raw".into()), ..query() };

    let whole = engine.read(OWNER, &handle, &Query { all: true, ..raw.clone() }).await.unwrap();
    assert_eq!(whole.body, text);

    let page = Query { page: Some(2), max_bytes: Some(1000), ..raw.clone() };
    let page = engine.read(OWNER, &handle, &page).await.unwrap();
    assert!(page.header.contains(" page=2/") && page.to_string().len() <= 1000, "{page}");

    let limited = engine.read(OWNER, &handle, &Query { reply_limit: Some(2000), ..raw }).await.unwrap();
    assert!(limited.to_string().len() <= 2000, "{limited}");

    let total =
        engine.read(OWNER, &handle, &Query { section: Some("/total".into()), ..query() }).await.unwrap();
    assert_eq!(total.body, "1000");
    assert_eq!(total.sections, ["1"]);

    let hits =
        engine.read(OWNER, &handle, &Query { search: Some("item-777".into()), ..query() }).await.unwrap();
    assert!(hits.body.contains("[2.778"), "{hits}");

    let values =
        engine.read(OWNER, &handle, &Query { jq: Some(".items[7].id".into()), ..query() }).await.unwrap();
    assert_eq!(values.body.trim_end(), "7");
}

#[tokio::test]
async fn a_result_is_browsed_and_queried_as_data() {
    let engine = engine();
    let handle = engine.put(OWNER, long_json(), Vec::new(), "tree").await.unwrap();

    let (count, children) = engine.children(OWNER, &handle, Some("2"), 5..7).await.unwrap();
    let ids: Vec<&str> = children.iter().map(|child| child.id.as_str()).collect();
    assert_eq!(count, 1000);
    assert_eq!(ids, ["2.6", "2.7"]);

    let records = engine.records(OWNER, &handle, Some("/items")).await.unwrap();
    assert_eq!(serde_json::from_str::<Vec<Value>>(&records).unwrap().len(), 1000);
    assert!(engine.jq("length", records).await.unwrap().contains("1000"));
}

#[tokio::test]
async fn errors_keep_their_variants() {
    let engine = engine();
    assert!(engine.folds("tree").unwrap());
    assert!(!engine.folds("passthrough").unwrap());
    assert!(matches!(engine.folds("nonesuch"), Err(Error::BadModel(_))));
    assert!(matches!(engine.read(OWNER, "nonesuch", &query()).await, Err(Error::UnknownResult(_))));
    assert!(matches!(check_jq(".["), Err(Error::BadQuery(_))));
}

#[tokio::test]
async fn a_users_stage_splits_a_result() {
    let mut stages = Stages::new();
    stages.insert("idle".into(), Arc::new(Idle));
    stages.insert("halves".into(), Arc::new(Halves));
    let model = stages.keys().rev().map(|name| stage_config(name.clone(), Value::Null)).collect();
    let settings = Settings { models: BTreeMap::from([("mine".into(), model)]), ..Settings::default() };
    let engine = Engine::with_stages(in_memory(), None, settings, &stages).unwrap();

    let handle = engine.put(OWNER, "A line of text.\n".repeat(4000), Vec::new(), "mine").await.unwrap();
    let outline = engine.read(OWNER, &handle, &query()).await.unwrap();
    assert!(outline.body.contains("[1] front") && outline.body.contains("[2] back"), "{outline}");
}
