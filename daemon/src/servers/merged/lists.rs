//! The merged lists, and what each name in them stands for.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use foldout_mcp::Upstream;
use foldout_mcp::json::{self, Object};
use parking_lot::Mutex;

use super::absence::Absence;
use super::fetcher::Listing;
use super::names::{merged_name, qualified_uri};
use crate::servers::list::{List, TEMPLATES};

/// A server's name, and one of its lists.
type ServerList = (String, List);

/// The items of several servers, under their merged names.
#[derive(Default)]
pub struct MergedList {
    pub items: Vec<String>,
    /// The servers that did not answer.
    pub absences: Vec<Absence>,
}

#[derive(Default)]
pub struct Lists {
    /// From what an item is called here to what its server calls it.
    names: Mutex<HashMap<ServerList, HashMap<String, String>>>,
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

    /// Joins the `listings` of `upstreams`.
    pub fn merge(&self, list: List, upstreams: &[Arc<Upstream>], listings: Vec<Listing>) -> MergedList {
        let mut merged = MergedList::default();
        let mut taken_uris = HashSet::new();
        for (upstream, listing) in upstreams.iter().zip(listings) {
            let server = &upstream.server().name;
            let items = match listing {
                Listing::Current(items) => Some(items),
                Listing::Unavailable { reason, last_known } => {
                    merged.absences.push(Absence {
                        server: server.clone(),
                        reason,
                        is_left_out: last_known.is_none(),
                    });
                    last_known
                }
            };
            let Some(items) = items else { continue };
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
                merged.items.push(item.to_json());
                names.insert(listed, own);
            }
            self.names.lock().insert((server.clone(), list), names);
        }
        merged
    }
}
