//! Where an analysis lies in the store.
//!
//! Under `analysis/v1/<id>/`: `models` (what is known of each), `records/<model>` and `edges/<model>`
//! (both by record key), `memories` and `vectors`. `analysis/v1` lists the owner's analyses.

use std::collections::HashMap;
use std::sync::Arc;

use foldout_cache::{Entry, Keep, Shelf, Store};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::form_urlencoded::byte_serialize;

use super::ingest::Bookmark;
use super::{Call, blocking};
use crate::domain::Edge;
use crate::error::{Error, Result, error, unknown};
use crate::records::{OrderedMap, Records, json};
use crate::words::{count, list, short, thousands};

const ROOT: &str = "analysis/v1";

#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Models,
    Records(&'a str),
    Edges(&'a str),
    Memories,
    Vectors,
}

/// What is known of one model in one analysis.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ModelState {
    /// It was asked for, not just reached by a hop.
    pub ingested: bool,
    /// How many records it had after its last ingest, to notice any that are evicted.
    pub count: usize,
    pub embed_fields: Option<Vec<String>>,
    pub bookmark: Option<Bookmark>,
}

#[derive(Clone, Copy)]
pub(super) struct Shelves<'a> {
    store: &'a dyn Store,
    owner: &'a str,
    pub id: &'a str,
}

impl<'a> Shelves<'a> {
    pub fn new(store: &'a dyn Store, owner: &'a str, id: &'a str) -> Self {
        Self { store, owner, id }
    }

    fn name(self, part: Part<'_>) -> String {
        let escape = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
        let part = match part {
            Part::Models => "models".to_owned(),
            Part::Records(model) => format!("records/{}", escape(model)),
            Part::Edges(model) => format!("edges/{}", escape(model)),
            Part::Memories => "memories".to_owned(),
            Part::Vectors => "vectors".to_owned(),
        };
        format!("{ROOT}/{}/{part}", escape(self.id))
    }

    fn shelf(self, name: &'a str) -> Shelf<'a> {
        Shelf { owner: self.owner, name }
    }

    pub async fn set(self, part: Part<'_>, entries: Vec<Entry>, keep: Keep) -> Result<()> {
        if !entries.is_empty() {
            self.store.set(self.shelf(&self.name(part)), entries, keep).await?;
        }
        Ok(())
    }

    pub async fn get(self, part: Part<'_>, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        Ok(self.store.get(self.shelf(&self.name(part)), keys).await?)
    }

    pub async fn remove(self, part: Part<'_>, keys: &[String]) -> Result<()> {
        if !keys.is_empty() {
            self.store.remove(self.shelf(&self.name(part)), keys).await?;
        }
        Ok(())
    }

    pub async fn clear(self, part: Part<'_>) -> Result<u64> {
        Ok(self.store.clear(self.shelf(&self.name(part))).await?)
    }

    pub async fn list(self, part: Part<'_>) -> Result<Vec<Entry>> {
        Ok(self.store.list(self.shelf(&self.name(part))).await?)
    }

    /// The entries of a shelf of JSON. Any that cannot be read count as gone.
    pub async fn values<T: DeserializeOwned, C: FromIterator<(String, T)>>(
        self,
        part: Part<'_>,
    ) -> Result<C> {
        let entries = self.list(part).await?.into_iter();
        Ok(entries.filter_map(|(key, bytes)| Some((key, serde_json::from_slice(&bytes).ok()?))).collect())
    }

    pub async fn models(self) -> Result<OrderedMap<String, ModelState>> {
        self.values(Part::Models).await
    }

    pub async fn save_model(self, model: &str, state: &ModelState) -> Result<()> {
        self.set(Part::Models, vec![entry(model, state)], Keep::Usual).await
    }

    /// Adds the analysis to its owner's list.
    pub async fn announce(self) -> Result<()> {
        Ok(self.store.set(self.shelf(ROOT), vec![entry(self.id, &())], Keep::Usual).await?)
    }

    pub async fn withdraw(self) -> Result<()> {
        Ok(self.store.remove(self.shelf(ROOT), &[self.id.to_owned()]).await?)
    }

    /// The error for an analysis that holds nothing.
    pub async fn missing(self) -> Error {
        let ids = self.store.list(self.shelf(ROOT)).await.unwrap_or_default();
        if ids.iter().any(|(id, _)| id == self.id) {
            return error!(
                "the analysis `{}` holds no records; add some with analysis_ingest",
                short(self.id)
            );
        }
        let cause = unknown("analysis", self.id, ids.iter().map(|(id, _)| id.as_str()));
        error!("{cause}. analysis_ingest starts one")
    }

    /// Adds or replaces records, and their edges.
    pub async fn save_records(self, model: &str, records: Vec<(String, &str, &[Edge])>) -> Result<()> {
        let (mut texts, mut linked, mut unlinked) = (Vec::new(), Vec::new(), Vec::new());
        for (key, text, edges) in records {
            match edges {
                [] => unlinked.push(key.clone()),
                edges => linked.push(entry(&key, &edges)),
            }
            texts.push((key, json::compact(text)));
        }
        self.remove(Part::Edges(model), &unlinked).await?;
        self.set(Part::Edges(model), linked, Keep::Usual).await?;
        self.set(Part::Records(model), texts, Keep::Usual).await
    }

    /// The edges of each record of `set`.
    pub async fn edges(self, set: &Set) -> Result<Vec<Vec<Edge>>> {
        let mut edges: HashMap<String, Vec<Edge>> = self.values(Part::Edges(&set.model)).await?;
        Ok(set.keys.iter().map(|key| edges.remove(key).unwrap_or_default()).collect())
    }
}

pub(super) fn entry(key: &str, value: &impl Serialize) -> Entry {
    (key.to_owned(), serde_json::to_vec(value).unwrap_or_default())
}

/// Stored records of one model.
pub(super) struct Set {
    pub model: String,
    pub state: ModelState,
    pub records: Arc<Records>,
    /// Each record's key in the store.
    pub keys: Vec<String>,
}

impl Set {
    pub fn only(self, rows: &[usize]) -> Self {
        if rows.len() == self.keys.len() {
            return self;
        }
        let keys = rows.iter().map(|&row| self.keys[row].clone()).collect();
        Self { records: Arc::new(self.records.subset(rows)), keys, ..self }
    }
}

impl Call<'_> {
    /// The records of `model`, which may be left out while only one was ingested.
    pub(super) async fn open(&mut self, model: Option<&str>) -> Result<Set> {
        let mut models = self.shelves.models().await?;
        if models.is_empty() {
            return Err(self.shelves.missing().await);
        }
        let ingested: Vec<_> =
            models.iter().filter(|(_, state)| state.ingested).map(|(name, _)| name).collect();
        let model = match (model, ingested.as_slice()) {
            (Some(model), _) => model.to_owned(),
            (None, [only]) => (*only).clone(),
            (None, _) => {
                return Err(error!("`model` is needed; this analysis has {}", list(models.keys(), 20)));
            }
        };
        match models.shift_remove(&model) {
            Some(state) => self.load(model, state).await,
            None => Err(unknown("ingested model", &model, models.keys().map(String::as_str))),
        }
    }

    pub(super) async fn load(&mut self, model: String, state: ModelState) -> Result<Set> {
        let (keys, texts): (Vec<_>, Vec<_>) =
            self.shelves.list(Part::Records(&model)).await?.into_iter().unzip();
        let records =
            blocking(move || Records::parse(String::from_utf8_lossy(&texts.join(&b'\n')).into_owned()));
        let records = records.await?.with_id(self.analyses.domain.id_field(&model));
        if records.len() != keys.len() {
            return Err(error!(
                "the stored records are damaged; call analysis_clear, then ingest them again"
            ));
        }
        if keys.len() < state.count {
            let (lost, all) = (thousands(state.count - keys.len()), count(state.count, "record"));
            self.note(format!(
                "{lost} of the {all} of `{model}` have expired from the store; ingest them again."
            ));
        }
        Ok(Set { model, state, records: Arc::new(records), keys })
    }
}
