//! Embeds texts, each once, within the time that a call may take.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldout_cache::Keep;
use foldout_llm::Embedder;

use crate::blocking::{blocking, check};
use crate::caller::Caller;
use crate::error::Result;
use crate::records::{Cell, Records, ValueKind, is_reference, json};
use crate::storage::{Collection, Shelves, digest};
use crate::strategy::Input;
use crate::wording::{thousands, truncated};

/// Texts in one call of the embedder. The time limit is checked between calls.
const BATCH: usize = 32;
/// About as much as a small embedding model reads.
const MAX_TEXT_CHARS: usize = 512;

pub(crate) type Vector = Vec<f32>;

/// Vectors are stored under a hash of the embedder and the text, so none can be stale.
pub(crate) struct Vectors<'a> {
    embedder: &'a dyn Embedder,
    shelves: &'a Shelves<'a>,
    caller: &'a dyn Caller,
    time_left: Duration,
    failure: Option<String>,
    /// How many of the texts last asked for are still without a vector.
    pending: usize,
}

impl<'a> Vectors<'a> {
    pub fn new(
        embedder: &'a dyn Embedder,
        shelves: &'a Shelves<'a>,
        caller: &'a dyn Caller,
        time: Duration,
    ) -> Self {
        Self { embedder, shelves, caller, time_left: time, failure: None, pending: 0 }
    }

    /// Why nothing can be embedded, if so.
    pub fn unavailable(&self) -> Option<String> {
        self.failure.clone().or_else(|| self.embedder.ready().err().map(|cause| cause.to_string()))
    }

    /// Whether the vectors that it has given are those of all-MiniLM-L6-v2.
    pub fn are_minilms(&self) -> bool {
        self.embedder.is_minilm()
    }

    /// A note for the reply, if some texts were left.
    pub fn shortfall(&self) -> Option<String> {
        let pending = thousands(self.pending);
        (self.pending > 0).then(|| match &self.failure {
            Some(cause) => format!("Not embedded: {pending}, since {cause}."),
            None => format!(
                "Not embedded yet: {pending}, since `embeddings.waitMs` ran out. Each call that needs them carries on."
            ),
        })
    }

    /// The vector of a query, which is not worth keeping.
    pub async fn of_query(&self, query: &str) -> Result<Vector, String> {
        let vectors = self.embedder.embed(vec![query.to_owned()]).await.map_err(|cause| cause.to_string())?;
        vectors.into_iter().next().ok_or_else(|| "the embedder gave no vector".into())
    }

    /// The vectors that are stored already.
    pub async fn stored(&self, texts: &[String]) -> Result<Vec<Option<Vector>>> {
        let keys: Vec<_> = texts.iter().map(|text| self.key(text)).collect();
        let stored = self.shelves.get(Collection::Vectors, &keys).await?;
        Ok(stored.into_iter().map(|bytes| bytes.as_deref().map(decode)).collect())
    }

    /// A vector for each text that is not empty, as far as time allows.
    pub async fn of_texts(&mut self, texts: &[String]) -> Result<Vec<Option<Vector>>> {
        let mut vectors = self.stored(texts).await?;
        let missing =
            texts.iter().zip(&vectors).filter(|(text, vector)| vector.is_none() && !text.is_empty());
        let mut missing: Vec<_> = missing.map(|(text, _)| (self.key(text), text)).collect();
        // In the order of their hashes, so that those done in time are a fair sample.
        missing.sort_unstable();
        missing.dedup();

        let mut made = HashMap::new();
        for batch in missing.chunks(BATCH) {
            if self.time_left.is_zero() || self.failure.is_some() {
                break;
            }
            made.extend(batch.iter().map(|(_, text)| *text).zip(self.embed(batch).await?));
            self.caller.progress(&format!(
                "embedded {} of {}",
                thousands(made.len()),
                thousands(missing.len())
            ));
        }
        self.pending = 0;
        for (text, vector) in
            texts.iter().zip(&mut vectors).filter(|(text, vector)| vector.is_none() && !text.is_empty())
        {
            *vector = made.get(text).cloned();
            self.pending += usize::from(vector.is_none());
        }
        Ok(vectors)
    }

    /// Gives `input` its vectors, or the reason why it has none.
    pub async fn load_into(&mut self, input: &mut Input, fields: Option<&[String]>) -> Result<()> {
        if self.embedder.ready().is_ok() {
            let texts = record_texts(&input.records, fields).await?;
            input.vectors = self.of_texts(&texts).await?;
        }
        if input.vectors.iter().all(Option::is_none) {
            input.no_vectors = self.unavailable();
        }
        Ok(())
    }

    /// Embeds and stores keyed texts. If the embedder fails it gives none, and is not asked again.
    async fn embed(&mut self, batch: &[(String, &String)]) -> Result<Vec<Vector>> {
        let started = Instant::now();
        let vectors = self.embedder.embed(batch.iter().map(|(_, text)| (*text).clone()).collect()).await;
        self.time_left = self.time_left.saturating_sub(started.elapsed());
        let vectors = match vectors {
            Ok(vectors) => vectors,
            Err(cause) => {
                self.failure = Some(cause.to_string());
                return Ok(Vec::new());
            }
        };
        let entries = batch.iter().zip(&vectors).map(|((key, _), vector)| (key.clone(), encode(vector)));
        self.shelves.set(Collection::Vectors, entries.collect(), Keep::Usual).await?;
        Ok(vectors)
    }

    fn key(&self, text: &str) -> String {
        digest(&format!("{}\n{text}", self.embedder.name()))
    }
}

fn encode(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|x| x.to_le_bytes()).collect()
}

fn decode(bytes: &[u8]) -> Vector {
    bytes.as_chunks().0.iter().map(|x| f32::from_le_bytes(*x)).collect()
}

/// What is embedded for each record: its plain values, or those of `fields`, by sorted key.
pub(crate) async fn record_texts(records: &Arc<Records>, fields: Option<&[String]>) -> Result<Vec<String>> {
    let records = records.clone();
    let fields = fields.map(<[String]>::to_vec);
    blocking(move |cancellation| {
        let mut texts = Vec::with_capacity(records.len());
        for row in 0..records.len() {
            check(cancellation)?;
            texts.push(record_text(&records, row, fields.as_deref()));
        }
        Ok(texts)
    })
    .await
}

fn record_text(records: &Records, row: usize, fields: Option<&[String]>) -> String {
    let mut parts = Vec::new();
    for (key, value) in json::members(records.json(row)) {
        let is_id = Some(&*key) == records.id_field() || is_reference(&key);
        let is_wanted = !is_id && fields.is_none_or(|fields| fields.iter().any(|field| *field == key));
        if is_wanted && let Some(kind) = ValueKind::of(value).filter(|kind| kind.is_scalar()) {
            parts.push((key, Cell { kind, text: &json::unquote(value) }.label().into_owned()));
        }
    }
    let nested = fields.unwrap_or_default().iter().filter(|name| name.contains(['.', '[']));
    for field in nested.filter_map(|name| records.field(name)) {
        parts.extend(field.at(row).map(|cell| (field.name.into(), cell.label().into_owned())));
    }
    parts.retain(|(_, value)| !value.is_empty());
    parts.sort();
    parts.dedup();
    let parts: Vec<_> = parts.iter().map(|(key, value)| format!("{key}: {value}")).collect();
    truncated(&parts.join(". "), MAX_TEXT_CHARS, " …")
}
