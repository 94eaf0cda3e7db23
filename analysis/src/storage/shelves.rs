//! The shelves of one analysis, which are named `analysis/v1/<id>/<collection>`.

use std::sync::OnceLock;

use foldout_cache::{Entry, Keep, Shelf, Store};
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::form_urlencoded::byte_serialize;

use crate::error::{Error, Result, error, unknown};
use crate::wording::short;

/// The start of every shelf's name, and the shelf that lists the owner's analyses.
const ROOT: &str = "analysis/v1";

#[derive(Clone, Copy)]
pub(crate) enum Collection<'a> {
    /// The state of each model.
    Models,
    /// Changes to those states that were made while they could not be read.
    ModelChanges,
    /// The names of the models that have untrusted records.
    Untrusted,
    /// One model's records, by key.
    Records(&'a str),
    /// The edges that leave them, by the same key.
    Edges(&'a str),
    Memories,
    Vectors,
}

/// One call's access to an analysis.
pub(crate) struct Shelves<'a> {
    store: &'a dyn Store,
    owner: &'a str,
    pub id: &'a str,
    outage: OnceLock<String>,
}

impl<'a> Shelves<'a> {
    pub fn new(store: &'a dyn Store, owner: &'a str, id: &'a str) -> Self {
        Self { store, owner, id, outage: OnceLock::new() }
    }

    /// Why the store could not be read, if any list so far may lack entries.
    pub fn outage(&self) -> Option<&str> {
        self.outage.get().map(String::as_str)
    }

    fn name(&self, collection: Collection<'_>) -> String {
        let collection = match collection {
            Collection::Models => "models".to_owned(),
            Collection::ModelChanges => "model-changes".to_owned(),
            Collection::Untrusted => "untrusted".to_owned(),
            Collection::Records(model) => format!("records/{}", escaped(model)),
            Collection::Edges(model) => format!("edges/{}", escaped(model)),
            Collection::Memories => "memories".to_owned(),
            Collection::Vectors => "vectors".to_owned(),
        };
        format!("{ROOT}/{}/{collection}", escaped(self.id))
    }

    fn shelf<'b>(&'b self, name: &'b str) -> Shelf<'b> {
        Shelf { owner: self.owner, name }
    }

    pub async fn set(&self, collection: Collection<'_>, entries: Vec<Entry>, keep: Keep) -> Result<()> {
        if !entries.is_empty() {
            self.store.set(self.shelf(&self.name(collection)), entries, keep).await?;
        }
        Ok(())
    }

    pub async fn get(&self, collection: Collection<'_>, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        Ok(self.store.get(self.shelf(&self.name(collection)), keys).await?)
    }

    pub async fn remove(&self, collection: Collection<'_>, keys: &[String]) -> Result<()> {
        if !keys.is_empty() {
            self.store.remove(self.shelf(&self.name(collection)), keys).await?;
        }
        Ok(())
    }

    pub async fn clear(&self, collection: Collection<'_>) -> Result<u64> {
        Ok(self.store.clear(self.shelf(&self.name(collection))).await?)
    }

    pub async fn list(&self, collection: Collection<'_>) -> Result<Vec<Entry>> {
        self.list_shelf(&self.name(collection)).await
    }

    async fn list_shelf(&self, name: &str) -> Result<Vec<Entry>> {
        let listing = self.store.listing(self.shelf(name)).await?;
        if let Some(cause) = listing.unreadable {
            self.outage.get_or_init(|| cause.to_string());
        }
        Ok(listing.entries)
    }

    /// The entries of a shelf of JSON. Any that cannot be parsed count as gone.
    pub async fn values<T: DeserializeOwned, C: FromIterator<(String, T)>>(
        &self,
        collection: Collection<'_>,
    ) -> Result<C> {
        let entries = self.list(collection).await?.into_iter();
        Ok(entries.filter_map(|(key, bytes)| Some((key, serde_json::from_slice(&bytes).ok()?))).collect())
    }

    /// Adds the analysis to its owner's list.
    pub async fn register(&self) -> Result<()> {
        Ok(self.store.set(self.shelf(ROOT), vec![entry(self.id, &())], Keep::Usual).await?)
    }

    pub async fn unregister(&self) -> Result<()> {
        Ok(self.store.remove(self.shelf(ROOT), &[self.id.to_owned()]).await?)
    }

    /// The error for an analysis in which nothing was found.
    pub async fn missing(&self) -> Error {
        let ids = self.list_shelf(ROOT).await.unwrap_or_default();
        let id = short(self.id);
        if self.outage().is_some() {
            return error!("the records of `{id}` cannot be read; try again later, or ingest them again");
        }
        if ids.iter().any(|(other, _)| other == self.id) {
            return error!("the analysis `{id}` holds no records; add some with analysis_ingest");
        }
        let cause = unknown("analysis", self.id, ids.iter().map(|(other, _)| other.as_str()));
        error!("{cause}. analysis_ingest starts one")
    }
}

pub(crate) fn entry(key: &str, value: &impl Serialize) -> Entry {
    (key.to_owned(), serde_json::to_vec(value).unwrap_or_default())
}

fn escaped(name: &str) -> String {
    byte_serialize(name.as_bytes()).collect()
}
