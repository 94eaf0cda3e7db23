//! For each folded result: where it came from, the outline that the agent saw, and what it then read.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;
use std::time::SystemTime;

use foldout_cache::{Entry, Keep, Shelf, Store, StoreError};
use foldout_detectors::clip;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::counts::Tool;
use crate::app::App;
use crate::journal::event::{Destination, Event, FinishedCall, SectionRead};
use crate::journal::secrets;

const FOLDS_SHELF: &str = "usage/1/folds";
/// Enough for a person to tell one call from another.
const MAX_ARGUMENT_BYTES: usize = 2000;
/// Enough to tell apart the reads of one result.
const READ_KEY_DIGITS: usize = 16;

/// The latest call that gave a result.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fold {
    pub server: String,
    pub tool: String,
    /// JSON, with secrets masked. It may be cut short.
    pub arguments: String,
    /// Milliseconds since 1970.
    pub time: i64,
    pub outline: String,
}

impl Fold {
    fn new(call: &FinishedCall, masked_arguments: &str) -> Self {
        let Tool { server, name: tool } = Tool::new(&call.details.server, &call.details.tool);
        Self {
            server,
            tool,
            arguments: shortened(masked_arguments),
            time: milliseconds(call.details.started.time),
            outline: call.delivered.text.clone(),
        }
    }

    pub(super) fn tool(&self) -> Tool {
        Tool::new(&self.server, &self.tool)
    }
}

/// One of the agent's reads.
#[derive(Serialize, Deserialize)]
pub struct Read {
    section: Option<String>,
    search: Option<String>,
    jq: Option<String>,
    /// The header of the reply, which has its page and lines.
    header: String,
    /// The ids or lines whose text it showed.
    pub shown: Vec<String>,
    bytes: usize,
    /// Set for a reference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    passed: Option<Destination>,
}

/// A stored result, and the call that gave it if that is on record.
#[derive(Serialize)]
pub struct Listed {
    pub handle: String,
    pub bytes: u64,
    /// When it was last stored or read, in milliseconds since 1970.
    pub used: i64,
    pub fold: Option<Fold>,
}

fn reads_shelf(handle: &str) -> String {
    format!("usage/1/reads/{handle}")
}

fn milliseconds(time: SystemTime) -> i64 {
    Timestamp::try_from(time).unwrap_or_default().as_millisecond()
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).unwrap_or_default()
}

/// Stores the folds and reads among `events`. Gives the folds of the results that were read.
pub(super) async fn record(
    app: &App,
    owner: &str,
    events: &[&Event],
) -> Result<HashMap<String, Fold>, StoreError> {
    let store = &*app.store;
    let mask = LazyLock::new(|| secrets::mask(&app.config));
    let mut folds = Vec::new();
    let mut reads = BTreeMap::<&str, Vec<Entry>>::new();
    for event in events {
        match event {
            Event::Call(call) => {
                let Some(handle) = &call.delivered.handle else { continue };
                let arguments = &call.details.arguments;
                let masked = if arguments.is_empty() { String::new() } else { mask.json(arguments) };
                folds.push((handle.clone(), encode(&Fold::new(call, &masked))));
            }
            Event::Read(read) if !read.failed => {
                reads.entry(&read.handle).or_default().push(read_entry(read))
            }
            Event::Read(_) | Event::Tools(_) => {}
        }
    }
    if !folds.is_empty() {
        store.set(Shelf { owner, name: FOLDS_SHELF }, folds, Keep::Usual).await?;
    }
    let handles = reads.keys().map(|handle| handle.to_string()).collect();
    for (handle, entries) in reads {
        store.set(Shelf { owner, name: &reads_shelf(handle) }, entries, Keep::Usual).await?;
    }
    find(store, owner, handles).await
}

fn read_entry(read: &SectionRead) -> Entry {
    let value = encode(&Read {
        section: read.request.section.as_deref().map(shortened),
        search: read.request.search.as_deref().map(shortened),
        jq: read.request.jq.as_deref().map(shortened),
        header: read.header.clone(),
        shown: read.sections.clone(),
        bytes: read.shown_bytes,
        passed: read.passed_to.clone(),
    });
    // Keyed by content, so a read that is made again is kept once.
    (blake3::hash(&value).to_hex()[..READ_KEY_DIGITS].to_owned(), value)
}

fn shortened(argument: &str) -> String {
    clip(argument, MAX_ARGUMENT_BYTES).into_owned()
}

async fn find(
    store: &dyn Store,
    owner: &str,
    handles: Vec<String>,
) -> Result<HashMap<String, Fold>, StoreError> {
    if handles.is_empty() {
        return Ok(HashMap::new());
    }
    let values = store.get(Shelf { owner, name: FOLDS_SHELF }, &handles).await?;
    let entries = handles.into_iter().zip(values);
    Ok(entries.filter_map(|(handle, value)| Some((handle, serde_json::from_slice(&value?).ok()?))).collect())
}

pub async fn fold(store: &dyn Store, owner: &str, handle: &str) -> Result<Option<Fold>, StoreError> {
    Ok(find(store, owner, vec![handle.to_owned()]).await?.remove(handle))
}

/// The reads of a result, in the order in which they were first made.
pub async fn reads(store: &dyn Store, owner: &str, handle: &str) -> Result<Vec<Read>, StoreError> {
    let entries = store.list(Shelf { owner, name: &reads_shelf(handle) }).await?;
    Ok(entries.iter().filter_map(|(_, value)| serde_json::from_slice(value).ok()).collect())
}

/// The owner's results, the most recently used first.
pub async fn recent(store: &dyn Store, owner: &str, limit: usize) -> Result<Vec<Listed>, StoreError> {
    let results = store.results(owner, limit).await?;
    let mut folds = find(store, owner, results.iter().map(|result| result.handle.clone()).collect()).await?;
    let listed = results.into_iter().map(|result| Listed {
        fold: folds.remove(&result.handle),
        handle: result.handle,
        bytes: result.bytes,
        used: milliseconds(result.used),
    });
    Ok(listed.collect())
}
