//! For each folded result: every reply about it, and the bytes of it that each showed.

use std::collections::{BTreeMap, HashMap};

use foldout_cache::{Entry, Keep, Shelf, Store, StoreError};
use foldout_detectors::clip;
use foldout_stages::internal::ShownRange;
use serde::{Deserialize, Serialize};

use super::folds::Fold;
use crate::app::random_id;
use crate::journal::event::Event;
use crate::journal::read::{Destination, SectionRead};

/// The texts of replies, by their hash. They are apart from the reads, which are often listed.
const REPLIES_SHELF: &str = "usage/1/replies";
const REPLY_KEY_DIGITS: usize = 32;
/// Enough for a person to tell one query from another.
const MAX_QUERY_BYTES: usize = 2000;

/// One reply about a result. Records of earlier versions lack the fields after `passed`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Read {
    section: Option<String>,
    search: Option<String>,
    jq: Option<String>,
    /// The header of the reply, which has its page and lines.
    pub header: String,
    /// The ids or lines that it showed, or has hits in.
    pub shown: Vec<String>,
    pub bytes: usize,
    /// Set for a reference.
    #[serde(skip_serializing_if = "Option::is_none")]
    passed: Option<Destination>,
    find: Option<String>,
    /// It is the reply to the call that gave the result.
    pub is_of_call: bool,
    /// It was `foldout read --all`, whose text is meant for a pipe.
    is_piped: bool,
    is_error: bool,
    /// The handle of a jq answer that was too long to show.
    answer: Option<String>,
    /// The key of the reply's text, if that went to the agent.
    pub reply: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranges: Option<Vec<ShownRange>>,
}

impl Read {
    fn new(read: &SectionRead, is_of_call: bool) -> Self {
        let shortened = |query: &Option<String>| Some(clip(query.as_ref()?, MAX_QUERY_BYTES).into_owned());
        Self {
            section: shortened(&read.request.section),
            search: shortened(&read.request.search),
            jq: shortened(&read.request.jq),
            header: read.header.clone(),
            shown: read.sections.clone(),
            bytes: read.shown_bytes,
            passed: read.passed_to.clone(),
            find: shortened(&read.request.find),
            is_of_call,
            is_piped: read.request.all && read.passed_to.is_none(),
            is_error: read.failed,
            answer: read.answer.as_ref().map(|answer| answer.handle.clone()),
            reply: read.text.as_deref().map(reply_key),
            ranges: None,
        }
    }

    /// To its answer, a jq program is what a call is to any other result.
    fn as_first_of_answer(&self) -> Self {
        let Self { header, bytes, reply, .. } = self.clone();
        Self { header, bytes, reply, is_of_call: true, ..Self::default() }
    }

    pub fn without_ranges(self) -> Self {
        Self { ranges: None, ..self }
    }

    pub fn asks_for_part(&self) -> bool {
        self.find.is_some() || self.section.is_some()
    }

    pub fn reached_agent(&self) -> bool {
        self.passed.is_none() && !self.is_piped
    }
}

/// A read, and how often it was made.
#[derive(Serialize)]
pub struct Repeated {
    #[serde(flatten)]
    pub read: Read,
    pub times: usize,
    /// Its place among the records of its result, from 1. Later records do not change it.
    pub record: usize,
}

pub fn reply_key(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..REPLY_KEY_DIGITS].to_owned()
}

fn shelf_of(handle: &str) -> String {
    format!("usage/1/reads/{handle}")
}

/// Stores the replies among `events`, each under every result that it is about.
pub(super) async fn record(
    store: &dyn Store,
    owner: &str,
    events: &[&Event],
    folds: &HashMap<String, Fold>,
) -> Result<(), StoreError> {
    let mut by_result = BTreeMap::<&str, Vec<Entry>>::new();
    let mut replies = BTreeMap::new();
    for event in events {
        let Some(read) = event.reply().filter(|read| !read.results.is_empty()) else { continue };
        // What failed may have named no result at all.
        if read.failed && (read.shown_bytes == 0 || !folds.contains_key(&read.handle)) {
            continue;
        }
        let record = Read::new(read, matches!(event, Event::Call(_)));
        if let Some((key, text)) = record.reply.as_ref().zip(read.text.as_ref()) {
            replies.insert(key.clone(), text.clone().into_bytes());
        }
        let of_answer = read.answer.iter().map(|answer| (answer, record.as_first_of_answer()));
        for (result, record) in read.results.iter().map(|result| (result, record.clone())).chain(of_answer) {
            let value = serde_json::to_vec(&Read { ranges: Some(result.ranges.clone()), ..record });
            by_result.entry(&result.handle).or_default().push((random_id(), value.unwrap_or_default()));
        }
    }
    if !replies.is_empty() {
        store.set(Shelf { owner, name: REPLIES_SHELF }, replies.into_iter().collect(), Keep::Usual).await?;
    }
    for (handle, entries) in by_result {
        store.set(Shelf { owner, name: &shelf_of(handle) }, entries, Keep::Usual).await?;
    }
    Ok(())
}

/// The reads of a result, in the order in which they were first made.
pub async fn of_result(store: &dyn Store, owner: &str, handle: &str) -> Result<Vec<Repeated>, StoreError> {
    let mut reads: Vec<Repeated> = Vec::new();
    let mut positions = HashMap::new();
    for (_, value) in store.list(Shelf { owner, name: &shelf_of(handle) }).await? {
        let Ok(read) = serde_json::from_slice(&value) else { continue };
        let position = *positions.entry(value).or_insert(reads.len());
        match reads.get_mut(position) {
            Some(earlier) => earlier.times += 1,
            None => reads.push(Repeated { read, times: 1, record: position + 1 }),
        }
    }
    Ok(reads)
}

/// The text that a [`Read::reply`] stands for, unless the store's limits have removed it.
pub async fn reply(store: &dyn Store, owner: &str, key: &str) -> Result<Option<String>, StoreError> {
    let texts = store.get(Shelf { owner, name: REPLIES_SHELF }, &[key.to_owned()]).await?;
    Ok(texts.into_iter().flatten().next().and_then(|text| String::from_utf8(text).ok()))
}
