//! The calls that passed through the proxy, kept in the store as unsigned records.

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use foldout_base::lines::single_spaced;
use foldout_cache::{Entry, Keep, Shelf, Store, StoreError};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::content::{PAYLOAD_CHARS, cut};
use super::environment::Environment;
use super::mask::Mask;
use super::mirror::Wanted;
use super::record::{Record, hash};

/// The version of the stored form. Records of another are passed over.
const SPEC_VERSION: &str = "foldout/1";
/// The context of each call, by its hash. The calls themselves are on a shelf per context.
const CONTEXTS: &str = "narrative/contexts";
const SUMMARY_CHARS: usize = 300;

/// A call to a server's tool that has ended.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The owner under whom it is stored.
    pub owner: &'a str,
    /// The context of its session, unless the environment names one.
    pub session: &'a str,
    /// The server's name.
    pub server: &'a str,
    /// The tool's name.
    pub tool: &'a str,
    /// JSON text, which may hold secrets.
    pub arguments: &'a str,
    /// How it ended, in a word or two.
    pub outcome: &'a str,
    /// The start of what the agent got, which may hold secrets too.
    pub shown: &'a str,
    /// The handle of its result, if that was folded.
    pub handle: Option<&'a str>,
    /// When it began.
    pub started: SystemTime,
}

/// Keeps calls for a [`Narrator`](super::Narrator).
pub struct Recorder {
    store: Arc<dyn Store>,
    environment: Environment,
    mask: Mask,
}

impl Recorder {
    /// What `mask` finds is never stored.
    pub fn new(store: Arc<dyn Store>, environment: Environment, mask: Mask) -> Self {
        Self { store, environment, mask }
    }

    /// Stores `calls`, which are oldest first.
    pub async fn record(&self, calls: &[Call<'_>]) -> Result<(), StoreError> {
        let named = self.environment.context_id();
        let mut batches: IndexMap<_, Vec<Entry>> = IndexMap::new();
        for call in calls {
            let context = named.as_deref().unwrap_or(call.session);
            batches.entry((call.owner, context)).or_default().push(self.entry(call, context));
        }
        for ((owner, context), entries) in batches {
            let index = entries.iter().map(|(hash, _)| (hash.clone(), context.into())).collect();
            self.store.set(Shelf { owner, name: &shelf_of(context) }, entries, Keep::Usual).await?;
            self.store.set(Shelf { owner, name: CONTEXTS }, index, Keep::Usual).await?;
        }
        Ok(())
    }

    fn entry(&self, call: &Call<'_>, context: &str) -> Entry {
        // Masked before it is cut, since half a secret is no longer recognised.
        let shown = single_spaced(&self.mask.text(call.shown));
        let content = json!({
            "tool_name": call.tool,
            "source": call.server,
            "args": cut(&self.mask.json(call.arguments), PAYLOAD_CHARS),
            "result": format!("{}: {}", call.outcome, cut(&shown, SUMMARY_CHARS)),
            "handle": call.handle,
        });
        let since_1970 = call.started.duration_since(UNIX_EPOCH).unwrap_or_default();
        let record = json!({
            "spec_version": SPEC_VERSION,
            "event_type": "tool_call",
            "context_id": context,
            // With its fraction, which tells equal calls of one millisecond apart.
            "timestamp": since_1970.as_secs_f64() * 1e3,
            "content_id": hash(&content),
        });
        (hash(&record), json!({"record": record, "_local": {"content": content}}).to_string().into_bytes())
    }
}

fn shelf_of(context: &str) -> String {
    format!("narrative/calls/{context}")
}

pub(super) async fn read(store: &dyn Store, owner: &str, wanted: &Wanted) -> Result<Vec<Record>, StoreError> {
    let hashes: Vec<String> = wanted.hashes.iter().cloned().collect();
    let contexts = store.get(Shelf { owner, name: CONTEXTS }, &hashes).await?;
    let mut stored = Vec::new();
    for (hash, context) in hashes.into_iter().zip(contexts) {
        let Some(context) = context else { continue };
        let name = &shelf_of(&String::from_utf8_lossy(&context));
        stored.extend(store.get(Shelf { owner, name }, &[hash]).await?.into_iter().flatten());
    }
    if let Some(context) = &wanted.context {
        let entries = store.list(Shelf { owner, name: &shelf_of(context) }).await?;
        stored.extend(entries.into_iter().map(|(_, envelope)| envelope));
    }
    let envelopes = stored.iter().filter_map(|bytes| serde_json::from_slice::<Value>(bytes).ok());
    let current = envelopes.filter(|envelope| envelope["record"]["spec_version"] == SPEC_VERSION);
    Ok(current.map(|envelope| Record::new(envelope["record"].clone(), &envelope["_local"])).collect())
}

pub(super) async fn latest_context(store: &dyn Store, owner: &str) -> Option<String> {
    let (_, context) = store.list(Shelf { owner, name: CONTEXTS }).await.ok()?.pop()?;
    String::from_utf8(context).ok()
}
