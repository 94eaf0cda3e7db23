//! The stored records of one model, with their edges and their untrusted mark.

use std::collections::HashMap;
use std::sync::Arc;

use foldout_cache::Keep;

use super::models::ModelState;
use super::shelves::{Collection, Shelves, entry};
use crate::domain::Edge;
use crate::error::{Result, error};
use crate::records::{Records, json};

pub(crate) struct RecordSet {
    pub model: String,
    pub state: ModelState,
    pub records: Arc<Records>,
    /// Each record's key in the store.
    pub keys: Vec<String>,
    /// Some of them came from a result that its server marked as untrusted.
    pub is_untrusted: bool,
}

impl RecordSet {
    pub async fn load(
        shelves: &Shelves<'_>,
        model: String,
        state: ModelState,
        id_field: Option<&str>,
    ) -> Result<Self> {
        // The mark is read on both sides of the records: meanwhile the store may fail, or gain some.
        let was_marked = is_marked(shelves, &model).await?;
        let entries = shelves.list(Collection::Records(&model)).await?;
        let is_untrusted = was_marked || is_marked(shelves, &model).await?;

        let (keys, texts): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let lines = String::from_utf8_lossy(&texts.join(&b'\n')).into_owned();
        drop(texts);
        let records = Records::parse_async(lines).await?.with_id(id_field);
        if records.len() != keys.len() {
            return Err(error!(
                "the stored records are damaged; call analysis_clear, then ingest them again"
            ));
        }
        Ok(Self { model, state, records: Arc::new(records), keys, is_untrusted })
    }

    /// These rows only.
    pub async fn only(self, rows: &[usize]) -> Result<Self> {
        if rows.len() == self.keys.len() {
            return Ok(self);
        }
        let keys = rows.iter().map(|&row| self.keys[row].clone()).collect();
        let records = Arc::new(self.records.subset(rows).await?);
        Ok(Self { records, keys, ..self })
    }

    /// The edges that leave each record.
    pub async fn edges(&self, shelves: &Shelves<'_>) -> Result<Vec<Vec<Edge>>> {
        let mut edges: HashMap<String, Vec<Edge>> = shelves.values(Collection::Edges(&self.model)).await?;
        Ok(self.keys.iter().map(|key| edges.remove(key).unwrap_or_default()).collect())
    }
}

pub(crate) struct NewRecord<'a> {
    pub key: String,
    pub json: &'a str,
    pub edges: &'a [Edge],
}

/// Adds or replaces records, and their edges.
pub(crate) async fn save_records(
    shelves: &Shelves<'_>,
    model: &str,
    records: Vec<NewRecord<'_>>,
) -> Result<()> {
    let mut texts = Vec::new();
    let mut linked = Vec::new();
    let mut unlinked = Vec::new();
    for record in records {
        match record.edges {
            [] => unlinked.push(record.key.clone()),
            edges => linked.push(entry(&record.key, &edges)),
        }
        texts.push((record.key, json::compact(record.json)));
    }
    shelves.remove(Collection::Edges(model), &unlinked).await?;
    shelves.set(Collection::Edges(model), linked, Keep::Usual).await?;
    shelves.set(Collection::Records(model), texts, Keep::Usual).await
}

/// Marks a model for as long as it has records. The mark is not part of the model's state, since an
/// ingest that ran at the same time would write that back without it.
pub(crate) async fn mark_untrusted(shelves: &Shelves<'_>, model: &str) -> Result<()> {
    shelves.set(Collection::Untrusted, vec![entry(model, &())], Keep::Usual).await
}

async fn is_marked(shelves: &Shelves<'_>, model: &str) -> Result<bool> {
    let marks = shelves.get(Collection::Untrusted, &[model.to_owned()]).await?;
    Ok(marks.iter().any(Option::is_some))
}
