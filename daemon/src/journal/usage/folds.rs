//! For each folded result: where it came from, and the outline that the agent saw.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;
use std::time::SystemTime;

use foldout_cache::{Keep, ResultInfo, Shelf, Store, StoreError};
use foldout_detectors::clip;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::counts::Tool;
use crate::app::App;
use crate::journal::event::{Event, FinishedCall};
use crate::journal::read::SectionRead;
use crate::journal::secrets;

const FOLDS_SHELF: &str = "usage/1/folds";
/// Enough for a person to tell one call from another.
const MAX_ARGUMENT_BYTES: usize = 2000;
/// How many records are loaded at once, when looking for some.
const LOADED_AT_ONCE: usize = 200;

/// The latest call that gave a result.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fold {
    pub server: String,
    pub tool: String,
    /// JSON, with secrets masked. It may be cut short.
    pub arguments: String,
    /// Milliseconds since 1970.
    pub time: i64,
    /// The latest outline. If every call asked for a part, the reply to the first.
    pub outline: String,
    /// Set for a jq answer: the result that the program ran over, whose server and tool it goes by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Fold {
    fn of_call(call: &FinishedCall, reply: &SectionRead, arguments: &str, earlier: Option<&Self>) -> Self {
        let Tool { server, name: tool } = Tool::new(&call.details.server, &call.details.tool);
        let asks_for_part = reply.request.find.is_some() || reply.request.section.is_some();
        let kept = earlier.filter(|_| asks_for_part).map(|earlier| earlier.outline.clone());
        Self {
            server,
            tool,
            arguments: clip(arguments, MAX_ARGUMENT_BYTES).into_owned(),
            time: milliseconds(call.details.started.time),
            outline: kept.or_else(|| reply.text.clone()).unwrap_or_default(),
            source: None,
        }
    }

    fn of_answer(read: &SectionRead, arguments: &str, source: Option<&Self>) -> Self {
        let Tool { server, name: tool } = source.map_or_else(Tool::other, Self::tool);
        Self {
            server,
            tool,
            arguments: clip(arguments, MAX_ARGUMENT_BYTES).into_owned(),
            time: milliseconds(SystemTime::now()),
            outline: read.text.clone().unwrap_or_default(),
            source: Some(read.handle.clone()),
        }
    }

    pub(super) fn tool(&self) -> Tool {
        Tool::new(&self.server, &self.tool)
    }
}

/// A stored result, and the call that gave it if that is on record.
pub struct Listed {
    pub handle: String,
    pub bytes: u64,
    /// When it was last stored or read, in milliseconds since 1970.
    pub used: i64,
    pub fold: Option<Fold>,
}

fn milliseconds(time: SystemTime) -> i64 {
    Timestamp::try_from(time).unwrap_or_default().as_millisecond()
}

/// Stores the folds among `events`. Gives them, with those of the results that were read.
pub(super) async fn record(
    app: &App,
    owner: &str,
    events: &[&Event],
) -> Result<HashMap<String, Fold>, StoreError> {
    let replies = || events.iter().filter_map(|event| Some((event, event.reply()?)));
    let answers = replies().filter_map(|(_, reply)| Some(reply.answer.as_ref()?.handle.clone()));
    let handles: BTreeSet<_> = replies().map(|(_, reply)| reply.handle.clone()).chain(answers).collect();
    let mut folds = find(&*app.store, owner, handles.into_iter().collect()).await?;

    let mask = LazyLock::new(|| secrets::mask(&app.config));
    let masked = |arguments: &str| if arguments.is_empty() { String::new() } else { mask.json(arguments) };
    let mut entries = HashMap::new();
    for (event, reply) in replies() {
        let of_result = folds.get(&reply.handle);
        let (handle, fold) = match (event, &reply.answer) {
            (Event::Call(call), _) => {
                (&reply.handle, Fold::of_call(call, reply, &masked(&call.details.arguments), of_result))
            }
            // A program such as `.` can give a result that is there already.
            (_, Some(answer)) if !folds.contains_key(&answer.handle) => {
                let arguments = serde_json::json!({"jq": reply.request.jq}).to_string();
                (&answer.handle, Fold::of_answer(reply, &masked(&arguments), of_result))
            }
            _ => continue,
        };
        entries.insert(handle.clone(), serde_json::to_vec(&fold).unwrap_or_default());
        folds.insert(handle.clone(), fold);
    }
    if !entries.is_empty() {
        app.store.set(Shelf { owner, name: FOLDS_SHELF }, entries.into_iter().collect(), Keep::Usual).await?;
    }
    Ok(folds)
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

/// The owner's results, the most recently used first.
pub async fn recent(store: &dyn Store, owner: &str, limit: usize) -> Result<Vec<Listed>, StoreError> {
    with_folds(store, owner, &store.results(owner, limit).await?).await
}

/// Like [`recent`], but only those that are wanted. It lists all of the owner's results to find them.
pub async fn recent_where(
    store: &dyn Store,
    owner: &str,
    limit: usize,
    is_wanted: impl Fn(&Listed) -> bool,
) -> Result<Vec<Listed>, StoreError> {
    let mut wanted = Vec::new();
    for results in store.results(owner, usize::MAX).await?.chunks(LOADED_AT_ONCE) {
        if wanted.len() >= limit {
            break;
        }
        wanted.extend(with_folds(store, owner, results).await?.into_iter().filter(&is_wanted));
    }
    wanted.truncate(limit);
    Ok(wanted)
}

async fn with_folds(
    store: &dyn Store,
    owner: &str,
    results: &[ResultInfo],
) -> Result<Vec<Listed>, StoreError> {
    let mut folds = find(store, owner, results.iter().map(|result| result.handle.clone()).collect()).await?;
    let listed = results.iter().map(|result| Listed {
        fold: folds.remove(&result.handle),
        handle: result.handle.clone(),
        bytes: result.bytes,
        used: milliseconds(result.used),
    });
    Ok(listed.collect())
}
