//! The merged lists. A server that is slow to answer is left out, and announced when it has.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use foldout_mcp::json::{self, Object};
use foldout_mcp::{Client, Message, Upstream};
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::time::timeout;

use super::names::{merged_name, qualified_uri};
use crate::servers::list::{List, TEMPLATES};

/// How long a list that is overdue is still waited for, in the background.
const OVERDUE_TIMEOUT: Duration = Duration::from_secs(150);

/// A server's name, and one of its lists.
type ServerList = (String, List);

/// A list that did not come in time.
enum Overdue {
    Awaited,
    /// Its items are kept until a client asks again.
    Arrived(Vec<String>),
}

#[derive(Default)]
pub struct Lists {
    /// From what an item is called here to what its server calls it.
    names: Mutex<HashMap<ServerList, HashMap<String, String>>>,
    overdue: Arc<Mutex<HashMap<ServerList, Overdue>>>,
}

impl Lists {
    /// What `server` calls the item that is listed as `listed`.
    pub fn own_name(&self, server: &str, list: List, listed: &str) -> Option<String> {
        self.names.lock().get(&(server.to_owned(), list))?.get(listed).cloned()
    }

    /// Whether `uri` starts as one of `server`'s templates does.
    pub fn fits_template(&self, server: &str, uri: &str) -> bool {
        let names = self.names.lock();
        let Some(templates) = names.get(&(server.to_owned(), TEMPLATES)) else { return false };
        templates.keys().any(|template| uri.starts_with(template.split('{').next().unwrap_or_default()))
    }

    /// The items of those of `upstreams` that answer within `wait`, under their merged names.
    pub async fn gather(
        &self,
        list: List,
        upstreams: &[Arc<Upstream>],
        request: &Message,
        wait: Duration,
        client: Option<&Arc<Client>>,
    ) -> Vec<String> {
        let request = request.sibling(list.method, "{}");
        let fetches = upstreams
            .iter()
            .map(|upstream| self.fetch(list, upstream.clone(), request.clone(), wait, client));
        let answers = join_all(fetches).await;
        let mut merged = Vec::new();
        let mut taken_uris = HashSet::new();
        for (upstream, items) in upstreams.iter().zip(answers) {
            let Some(items) = items else { continue };
            let server = &upstream.server().name;
            let mut names = HashMap::new();
            for mut item in items.iter().filter_map(|item| Object::parse(item)) {
                let Some(own) = item.text(list.identity).map(String::from) else { continue };
                let listed = if list.identity == "name" {
                    merged_name(server, &own)
                } else {
                    let name = item.text("name").unwrap_or_default();
                    item.set("name", json::quote(&format!("{server}__{name}")));
                    if taken_uris.insert(own.clone()) { own.clone() } else { qualified_uri(server, &own) }
                };
                item.set(list.identity, json::quote(&listed));
                merged.push(item.to_json());
                names.insert(listed, own);
            }
            self.names.lock().insert((server.clone(), list), names);
        }
        merged
    }

    async fn fetch(
        &self,
        list: List,
        upstream: Arc<Upstream>,
        request: Message,
        wait: Duration,
        client: Option<&Arc<Client>>,
    ) -> Option<Vec<String>> {
        let server = upstream.server().name.clone();
        let key = (server.clone(), list);
        match self.take_overdue(&key) {
            Some(Overdue::Awaited) => return None,
            Some(Overdue::Arrived(items)) => return Some(items),
            None => {}
        }
        let mut fetching = Box::pin(fetch_or_log(list, upstream, request));
        if let Ok(items) = timeout(wait, &mut fetching).await {
            return items;
        }
        tracing::warn!(server, "left out of {}: it did not answer within limits.listMs", list.method);
        self.await_in_background(key, client, fetching);
        None
    }

    /// How an overdue list stands. One that has arrived is overdue no more.
    fn take_overdue(&self, key: &ServerList) -> Option<Overdue> {
        let mut overdue = self.overdue.lock();
        match overdue.get(key)? {
            Overdue::Awaited => Some(Overdue::Awaited),
            Overdue::Arrived(_) => overdue.remove(key),
        }
    }

    fn await_in_background(
        &self,
        key: ServerList,
        client: Option<&Arc<Client>>,
        fetching: impl Future<Output = Option<Vec<String>>> + Send + 'static,
    ) {
        let (_, list) = key;
        let overdue = self.overdue.clone();
        let client = client.map(Arc::downgrade);
        overdue.lock().insert(key.clone(), Overdue::Awaited);
        tokio::spawn(async move {
            let Ok(Some(items)) = timeout(OVERDUE_TIMEOUT, fetching).await else {
                overdue.lock().remove(&key);
                return;
            };
            overdue.lock().insert(key, Overdue::Arrived(items));
            if let Some(client) = client.and_then(|client| client.upgrade()) {
                client.offer(list.changed());
            }
        });
    }
}

async fn fetch_or_log(list: List, upstream: Arc<Upstream>, request: Message) -> Option<Vec<String>> {
    match list.fetch_all(&upstream, request).await {
        Ok(items) => Some(items),
        Err(error) => {
            tracing::info!(server = upstream.server().name, "left out of {}: {error:#}", list.method);
            None
        }
    }
}
