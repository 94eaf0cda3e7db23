//! The engine through its public interface, on a store in memory.

mod addressing;
mod changes;
mod documents;
mod figures;
mod hits;
mod jq;
mod models;
mod open;
mod outlines;
mod promises;
mod readers;
mod search;
mod seen;
mod sieve;
mod sources;
mod stability;
mod stopping;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldout_cache::Store;
use foldout_stages::{Block, Engine, Query, Reply, Settings, Stage};
use serde_json::json;

const OWNER: &str = "local";

fn engine() -> Engine {
    Engine::new(foldout_cache::in_memory(), None, Settings::default()).expect("default settings are valid")
}

/// An engine whose model `mine` asks `stage` before the detectors.
fn engine_with_stage(store: Arc<dyn Store>, stage: impl Stage + 'static) -> Engine {
    let stages = serde_json::from_value(json!([{"type": "own"}, {"type": "section-split"}])).expect("stages");
    let settings = Settings { models: BTreeMap::from([("mine".into(), stages)]), ..Settings::default() };
    let own: Arc<dyn Stage> = Arc::new(stage);
    Engine::with_stages(store, None, settings, &BTreeMap::from([("own".into(), own)])).expect("a valid model")
}

/// A stored result, and ways to read it.
struct Folded {
    engine: Engine,
    handle: String,
}

impl Folded {
    async fn new(text: &str) -> Self {
        Self::with(engine(), text, Vec::new(), "tree").await
    }

    async fn with(engine: Engine, text: &str, blocks: Vec<Block>, model: &str) -> Self {
        let handle = engine.put(OWNER, text.into(), blocks, model).await.expect("it is stored");
        Self { engine, handle }
    }

    async fn ask(&self, query: Query) -> Reply {
        let reply = self.engine.read(OWNER, &self.handle, &query).await;
        reply.unwrap_or_else(|error| panic!("{query:?}: {error}"))
    }

    async fn refusal(&self, query: Query) -> String {
        self.engine.read(OWNER, &self.handle, &query).await.expect_err("it is refused").to_string()
    }

    async fn body(&self, query: Query) -> String {
        self.ask(query).await.body
    }

    /// The reply as an agent sees it, with the handle, which is random, masked.
    async fn shown(&self, query: Query) -> String {
        self.ask(query).await.to_string().replace(&self.handle, "HANDLE")
    }

    /// Every page of a section, joined.
    async fn pages(&self, name: &str, max_bytes: usize) -> String {
        let page = |page| Query { page: Some(page), max_bytes: Some(max_bytes), ..section(name) };
        let first = self.ask(page(1)).await;
        let count = header(&first, "page").and_then(|page| page.split_once('/')?.1.parse().ok());
        let mut text = String::new();
        for number in 1..=count.expect("a page has a page number") {
            let reply = self.ask(page(number)).await;
            assert!(reply.to_string().len() <= max_bytes);
            text += &reply.body;
        }
        text
    }
}

fn top() -> Query {
    Query::default()
}

fn section(name: &str) -> Query {
    Query { section: Some(name.into()), ..top() }
}

fn search(words: &str) -> Query {
    Query { search: Some(words.into()), ..top() }
}

fn header<'a>(reply: &'a Reply, key: &str) -> Option<&'a str> {
    let mut pairs = reply.header.trim_end_matches(']').split(' ').filter_map(|pair| pair.split_once('='));
    pairs.find(|(known, _)| *known == key).map(|(_, value)| value)
}

/// The ids that start the lines of a body.
fn ids(body: &str) -> Vec<&str> {
    body.lines().filter_map(|line| Some(line.trim_start().strip_prefix('[')?.split_once(']')?.0)).collect()
}
