//! What is known of each model of an analysis.
//!
//! A state is read, changed and written back. While the store cannot be read, that would replace a stored
//! state with a blank one. So then only the fields that are set are written, to a shelf of changes. They
//! are applied on every read, until the whole state is saved again.

use foldout_cache::{Entry, Keep};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::shelves::{Collection, Shelves, entry};
use crate::error::Result;
use crate::records::OrderedMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ModelState {
    /// It was asked for, not just reached by a hop.
    pub ingested: bool,
    /// How many records it had after its last ingest, to notice any that are evicted.
    pub count: usize,
    pub embed_fields: Option<Vec<String>>,
    pub bookmark: Option<Bookmark>,
}

/// The page to ask for next or, at the end, the last one, where new records would show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bookmark {
    /// What the agent chose. The config's own arguments may be secret, and are not stored.
    pub arguments: Map<String, Value>,
    pub page: usize,
    pub per_page: usize,
    /// How many records lie before it.
    pub before: usize,
    /// Pages were skipped, so that `before` is a guess.
    pub skipped: bool,
    pub cursor: Option<Value>,
}

/// The field whose change is always written, so that a model with a blank state is listed too.
const COUNT: &str = "count";

impl ModelState {
    /// Each field's name, with a state in which no other field is set.
    fn split(&self) -> [(&'static str, Self); 4] {
        [
            (COUNT, Self { count: self.count, ..Self::default() }),
            ("ingested", Self { ingested: self.ingested, ..Self::default() }),
            ("embed_fields", Self { embed_fields: self.embed_fields.clone(), ..Self::default() }),
            ("bookmark", Self { bookmark: self.bookmark.clone(), ..Self::default() }),
        ]
    }

    fn apply(&mut self, change: Self) {
        self.ingested |= change.ingested;
        // A count made in an outage lacks the stored records.
        self.count = self.count.max(change.count);
        self.embed_fields = change.embed_fields.or(self.embed_fields.take());
        self.bookmark = change.bookmark.or(self.bookmark.take());
    }
}

/// The state of each model.
pub(crate) async fn load(shelves: &Shelves<'_>) -> Result<OrderedMap<String, ModelState>> {
    let mut models: OrderedMap<String, ModelState> = shelves.values(Collection::Models).await?;
    let changes: Vec<(String, ModelState)> = shelves.values(Collection::ModelChanges).await?;
    for (key, change) in changes {
        if let Some((_, model)) = key.split_once('/') {
            models.entry(model.to_owned()).or_default().apply(change);
        }
    }
    Ok(models)
}

/// Saves a state that was made from what [`load`] gave for the same `shelves`.
pub(crate) async fn save(shelves: &Shelves<'_>, model: &str, state: &ModelState) -> Result<()> {
    if shelves.outage().is_some() {
        return shelves.set(Collection::ModelChanges, changes(model, state), Keep::Usual).await;
    }
    shelves.set(Collection::Models, vec![entry(model, state)], Keep::Usual).await?;
    shelves.remove(Collection::ModelChanges, &change_keys(model)).await
}

/// Removes the state of `model`.
pub(crate) async fn remove(shelves: &Shelves<'_>, model: &str) -> Result<()> {
    shelves.remove(Collection::Models, &[model.to_owned()]).await?;
    shelves.remove(Collection::ModelChanges, &change_keys(model)).await
}

fn changes(model: &str, state: &ModelState) -> Vec<Entry> {
    let fields = state.split().into_iter();
    let set_fields = fields.filter(|(field, change)| *field == COUNT || *change != ModelState::default());
    set_fields.map(|(field, change)| entry(&change_key(field, model), &change)).collect()
}

fn change_keys(model: &str) -> [String; 4] {
    ModelState::default().split().map(|(field, _)| change_key(field, model))
}

fn change_key(field: &str, model: &str) -> String {
    format!("{field}/{model}")
}
