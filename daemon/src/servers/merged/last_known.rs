//! The list that a server gave last time, kept in the store for when it is slow or down.

use std::sync::Arc;

use foldout_cache::{Entry, Keep, Shelf, Store};

use crate::app::App;
use crate::platform::runtime::{offload, offload_to_end};
use crate::servers::launch::LaunchId;
use crate::servers::list::List;

const SHELF: &str = "lists";

/// The place of one list of one server, as one owner starts it.
#[derive(Clone)]
pub struct LastKnown {
    store: Arc<dyn Store>,
    owner: String,
    pub key: String,
}

impl LastKnown {
    /// The launch has the server's directory in it, so that no project gets another's list.
    pub fn new(app: &App, owner: &str, server: &str, launch: LaunchId, list: List) -> Self {
        Self {
            store: app.store.clone(),
            owner: owner.to_owned(),
            key: format!("{}/{launch}/{server}", list.key),
        }
    }

    pub async fn read(&self) -> Option<Vec<String>> {
        let place = self.clone();
        let reading = async move {
            let values = place.store.get(place.shelf(), std::slice::from_ref(&place.key)).await;
            serde_json::from_slice(&values.ok()?.pop()??).ok()
        };
        offload(reading).await.ok()?
    }

    /// Writes in the background, since no client need wait for it.
    pub fn write(self, items: Vec<String>) {
        tokio::spawn(offload_to_end(async move {
            let Ok(value) = serde_json::to_vec(&items) else { return };
            let entry: Entry = (self.key.clone(), value);
            if let Err(error) = self.store.set(self.shelf(), vec![entry], Keep::Usual).await {
                tracing::warn!("a server's list was not kept: {error}");
            }
        }));
    }

    fn shelf(&self) -> Shelf<'_> {
        Shelf { owner: &self.owner, name: SHELF }
    }
}
