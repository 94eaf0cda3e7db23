//! The merged lists. A server that is slow to answer is left out, and announced when it has.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foldout_mcp::json::{self, Object};
use foldout_mcp::{Client, Message, Upstream};
use futures_util::future::join_all;
use tokio::time::timeout;

use super::names::{merged_name, qualified_uri};
use crate::proxy::backend::list_all;
use crate::proxy::lock;

/// How long a list that is overdue is still waited for, in the background.
const LAST_CHANCE: Duration = Duration::from_secs(150);

/// One kind of list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct List {
    pub method: &'static str,
    pub key: &'static str,
    /// The member by which requests name an item.
    identity: &'static str,
}

pub const TOOLS: List = List { method: "tools/list", key: "tools", identity: "name" };
pub const PROMPTS: List = List { method: "prompts/list", key: "prompts", identity: "name" };
pub const RESOURCES: List = List { method: "resources/list", key: "resources", identity: "uri" };
pub const TEMPLATES: List =
    List { method: "resources/templates/list", key: "resourceTemplates", identity: "uriTemplate" };
pub const ALL: [List; 4] = [TOOLS, PROMPTS, RESOURCES, TEMPLATES];

/// For each server and list: what its items are called here, and what it calls them.
type Directory = HashMap<(String, List), HashMap<String, String>>;
/// Overdue lists: `None` while they are awaited, then their items until a client asks again.
type Overdue = HashMap<(String, List), Option<Vec<String>>>;

pub struct Lists {
    directory: Mutex<Directory>,
    overdue: Arc<Mutex<Overdue>>,
    /// Told when an overdue list has come.
    client: Option<Arc<Client>>,
}

impl Lists {
    pub fn new(client: Option<Arc<Client>>) -> Self {
        Self { directory: Mutex::default(), overdue: Arc::default(), client }
    }

    /// What `server` calls the item that is listed as `listed`.
    pub fn own_name(&self, server: &str, list: List, listed: &str) -> Option<String> {
        lock(&self.directory).get(&(server.to_owned(), list))?.get(listed).cloned()
    }

    /// Whether `uri` starts as one of `server`'s templates does.
    pub fn fits_template(&self, server: &str, uri: &str) -> bool {
        let fits = |template: &String| uri.starts_with(template.split('{').next().unwrap_or_default());
        lock(&self.directory)
            .get(&(server.to_owned(), TEMPLATES))
            .is_some_and(|listed| listed.keys().any(fits))
    }

    /// The items of those of `upstreams` that answer within `patience`, under their merged names.
    pub async fn gather(
        &self,
        list: List,
        upstreams: &[Arc<Upstream>],
        request: &Message,
        patience: Duration,
    ) -> Vec<String> {
        let fetch = |upstream: &Arc<Upstream>| {
            self.fetch(list, upstream.clone(), request.sibling(list.method, "{}"), patience)
        };
        let answers = join_all(upstreams.iter().map(fetch)).await;
        let (mut merged, mut taken) = (Vec::new(), HashSet::new());
        for (upstream, items) in upstreams.iter().zip(answers) {
            let (server, mut names) = (&upstream.server().name, HashMap::new());
            let Some(items) = items else { continue };
            for mut item in items.iter().filter_map(|item| Object::parse(item)) {
                let Some(own) = item.text(list.identity).map(String::from) else { continue };
                let name = item.text("name").unwrap_or_default();
                let listed = if list.identity == "name" {
                    merged_name(server, &own)
                } else {
                    item.set("name", json::quote(&format!("{server}__{name}")));
                    if taken.insert(own.clone()) { own.clone() } else { qualified_uri(server, &own) }
                };
                item.set(list.identity, json::quote(&listed));
                merged.push(item.to_json());
                names.insert(listed, own);
            }
            lock(&self.directory).insert((server.clone(), list), names);
        }
        merged
    }

    async fn fetch(
        &self,
        list: List,
        upstream: Arc<Upstream>,
        request: Message,
        patience: Duration,
    ) -> Option<Vec<String>> {
        let server = upstream.server().name.clone();
        let key = (server.clone(), list);
        {
            let mut overdue = lock(&self.overdue);
            match overdue.get(&key) {
                Some(None) => return None,
                Some(Some(_)) => return overdue.remove(&key).flatten(),
                None => {}
            }
        }
        let mut fetching = Box::pin(async move {
            let items = list_all(&upstream, request, list.key).await;
            let report = |error: &_| {
                tracing::info!(server = upstream.server().name, "left out of {}: {error:#}", list.method)
            };
            items.inspect_err(report).ok()
        });
        if let Ok(items) = timeout(patience, &mut fetching).await {
            return items;
        }
        tracing::warn!(server, "left out of {}: it did not answer within limits.listMs", list.method);
        lock(&self.overdue).insert(key.clone(), None);
        let (overdue, client) = (self.overdue.clone(), self.client.as_ref().map(Arc::downgrade));
        tokio::spawn(async move {
            let Ok(Some(items)) = timeout(LAST_CHANCE, fetching).await else {
                lock(&overdue).remove(&key);
                return;
            };
            lock(&overdue).insert(key, Some(items));
            if let Some(client) = client.and_then(|client| client.upgrade()) {
                client.offer(list.changed());
            }
        });
        None
    }
}

impl List {
    /// The notification that this list has changed.
    pub fn changed(self) -> Message {
        let subject = self.method.split('/').next().unwrap_or_default();
        Message::notification(&format!("notifications/{subject}/list_changed"), "{}")
    }
}
