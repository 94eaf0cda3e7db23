//! Which results belong to a project, so that `*` finds them again in any process.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use foldout_cache::{Keep, Shelf, Store, StoreError};
use foldout_detectors::clip;
use foldout_stages::Error;
use foldout_stages::internal::{Selected, Selection};
use serde::{Deserialize, Serialize};

const ALL_RECENT: &str = "*";
const RECENT: Duration = Duration::from_secs(24 * 3600);
/// More than a list shows.
const MAX_CALL_BYTES: usize = 300;

/// Where results are stored from. It is the name of the shelf that lists them.
#[derive(Clone)]
pub struct Project(String);

impl Project {
    pub fn directory(path: &Path) -> Self {
        Self(format!("recent/1/directory/{}", blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex()))
    }

    pub fn of_process() -> Self {
        Self::directory(&std::env::current_dir().unwrap_or_default())
    }

    /// For a client whose directory is not known.
    pub fn session(id: &str) -> Self {
        Self(format!("recent/1/session/{id}"))
    }

    /// For all of an owner's clients that have no session either.
    pub fn stateless() -> Self {
        Self("recent/1/stateless".to_owned())
    }

    fn shelf<'a>(&'a self, owner: &'a str) -> Shelf<'a> {
        Shelf { owner, name: &self.0 }
    }
}

/// What is listed of a result, under its handle.
#[derive(Serialize, Deserialize)]
struct Entry {
    call: String,
    #[serde(rename = "type")]
    kind: String,
    time: SystemTime,
}

/// Whether the argument `result` stands for more than one handle.
pub fn names_several(result: &str) -> bool {
    result == ALL_RECENT || result.contains(',')
}

/// The results of one owner in one project.
pub struct Recent<'a> {
    pub store: &'a dyn Store,
    pub owner: &'a str,
    pub project: &'a Project,
}

impl Recent<'_> {
    /// `call` must be masked already.
    pub async fn add(&self, handle: &str, call: &str, kind: &str) -> Result<(), StoreError> {
        let entry =
            Entry { call: clip(call, MAX_CALL_BYTES).into(), kind: kind.into(), time: SystemTime::now() };
        let entries = vec![(handle.to_owned(), serde_json::to_vec(&entry).unwrap_or_default())];
        self.store.set(self.project.shelf(self.owner), entries, Keep::Usual).await
    }

    /// What `*`, or handles with commas, stand for. A handle may be of any project.
    pub async fn select(&self, result: &str) -> Result<Selection, Error> {
        let failed = |error| Error::Failed(format!("The store failed: {error}."));
        let mut stored = self.stored().await.map_err(failed)?;
        if result == ALL_RECENT {
            stored.retain(|_, (result, is_listed)| *is_listed && result.age <= RECENT);
            let mut results: Vec<_> = stored.into_values().map(|(result, _)| result).collect();
            results.sort_by_key(|result| (result.age, Reverse(result.bytes)));
            return Ok(Selection { is_recent: true, results });
        }
        let handles = result.split(',').map(str::trim).filter(|handle| !handle.is_empty());
        if handles.clone().next().is_none() {
            return Err(Error::BadQuery("Give a handle as the result, or * for the recent ones.".into()));
        }
        let results = handles.map(|handle| match stored.get(handle) {
            Some((result, _)) => Ok(result.clone()),
            None => Err(Error::UnknownResult(format!(
                "No stored result \"{}\". The result * lists the recent ones.",
                clip(handle, MAX_CALL_BYTES),
            ))),
        });
        Ok(Selection { is_recent: false, results: results.collect::<Result<_, _>>()? })
    }

    /// Each of the owner's results by its handle, and whether the project lists it.
    async fn stored(&self) -> Result<HashMap<String, (Selected, bool)>, StoreError> {
        let listing = self.store.listing(self.project.shelf(self.owner)).await?;
        let results = self.store.results(self.owner, usize::MAX).await?;
        if let Some(error) = listing.unreadable.filter(|_| results.is_empty()) {
            return Err(error);
        }
        let entries: HashMap<_, _> = listing.entries.into_iter().collect();
        let now = SystemTime::now();
        let described = results.into_iter().map(|result| {
            let entry = entries.get(&result.handle).and_then(|entry| serde_json::from_slice(entry).ok());
            let is_listed = entry.is_some();
            let Entry { call, kind, time } =
                entry.unwrap_or(Entry { call: String::new(), kind: String::new(), time: result.used });
            let age = now.duration_since(time).unwrap_or_default();
            let selected =
                Selected { handle: result.handle.clone(), call, kind, bytes: result.bytes as usize, age };
            (result.handle, (selected, is_listed))
        });
        Ok(described.collect())
    }
}
