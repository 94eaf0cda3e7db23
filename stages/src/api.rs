//! The engine's interface.
#![allow(missing_docs, unused_variables)]

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use foldout_cache::Store;
pub use foldout_detectors::Hints;
use foldout_llm::Chat;
use serde::Deserialize;

/// One entry of a proxy model in the config: `{type, config}`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StageConfig {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub config: serde_json::Value,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub max_reply_bytes: usize,
    pub max_outline_bytes: usize,
    /// The user's models; `tree`, `pages` and `passthrough` are built in.
    pub models: BTreeMap<String, Vec<StageConfig>>,
    pub depth: usize,
    pub parse_time: Duration,
    pub jq_time: Duration,
    pub jq_bytes: u64,
    /// A program and arguments that run [`serve_worker`]. `None` runs such work in this process.
    pub worker: Option<(PathBuf, Vec<String>)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_reply_bytes: 20_000,
            max_outline_bytes: 4_000,
            models: BTreeMap::new(),
            depth: 128,
            parse_time: Duration::from_secs(2),
            jq_time: Duration::from_secs(5),
            jq_bytes: 2 << 30,
            worker: None,
        }
    }
}

/// One block of a result's text. Blocks lie in order, parted by one newline.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub range: Range<usize>,
    /// Such as a resource's URI, or `structuredContent`.
    pub title: Option<String>,
    pub hints: Hints,
}

/// The arguments of `read_section`, and who is asking.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub section: Option<String>,
    pub search: Option<String>,
    pub jq: Option<String>,
    pub page: Option<usize>,
    pub max_bytes: Option<usize>,
    /// The client's own limit, in place of [`Settings::max_reply_bytes`].
    pub reply_limit: Option<usize>,
    /// The whole body however long, never an outline or a page: `foldout read --all`.
    pub all: bool,
    /// The handle of the previous result of the same call, to mark what changed since.
    pub since: Option<String>,
    /// The reader has a shell and no tool, so an outline tells it to run `foldout read`.
    pub shell: bool,
}

/// Its `Display` is the text block: header line, newline, body.
#[derive(Clone, Debug)]
pub struct Reply {
    pub header: String,
    pub body: String,
    /// MIME type and base64 of an image block to send after the text.
    pub image: Option<(String, String)>,
    /// The ids of the sections whose text this shows.
    pub sections: Vec<String>,
}

impl std::fmt::Display for Reply {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}\n{}", self.header, self.body)
    }
}

/// A child of a section, for browsing.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Child {
    pub id: String,
    pub title: String,
    pub summary: String,
    pub bytes: usize,
}

/// Its text is meant for the agent or user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    UnknownResult(String),
    #[error("{0}")]
    BadQuery(String),
    #[error("{0}")]
    BadModel(String),
    #[error("{0}")]
    Failed(String),
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Engine {}

impl Engine {
    pub fn new(
        store: Arc<dyn Store>,
        chat: Option<Arc<dyn Chat>>,
        settings: Settings,
    ) -> Result<Self, Error> {
        Ok(Self {})
    }
    /// Whether `model` folds at all; an error if there is no such model.
    pub fn folds(&self, model: &str) -> Result<bool, Error> {
        Ok(model != "passthrough")
    }
    /// Stores `text` and gives its handle. No `blocks` means one block without hints.
    pub async fn put(
        &self,
        owner: &str,
        text: String,
        blocks: Vec<Block>,
        model: &str,
    ) -> Result<String, Error> {
        unimplemented!()
    }
    pub async fn read(&self, owner: &str, handle: &str, query: &Query) -> Result<Reply, Error> {
        unimplemented!()
    }
    /// The number of children of `section`, and those of them in `window`.
    pub async fn children(
        &self,
        owner: &str,
        handle: &str,
        section: Option<&str>,
        window: Range<usize>,
    ) -> Result<(usize, Vec<Child>), Error> {
        unimplemented!()
    }
    /// The array of objects or the table at `section` (absent: the main one), as JSON text.
    pub async fn records(&self, owner: &str, handle: &str, section: Option<&str>) -> Result<String, Error> {
        unimplemented!()
    }
    /// Runs a jq program over one JSON text, within the limits. Gives one compact JSON value a line.
    pub async fn jq(&self, program: &str, input: String) -> Result<String, Error> {
        unimplemented!()
    }
}

/// Checks the syntax of a jq program.
pub fn check_jq(program: &str) -> Result<(), Error> {
    Ok(())
}

/// Whether `text` is a reply of foldout's, which must never be folded again.
pub fn is_reply(text: &str) -> bool {
    text.starts_with("[foldout result=")
}

/// The body of a worker process: answers requests on stdin. Call it with no async runtime.
pub fn serve_worker() -> std::io::Result<()> {
    Ok(())
}
