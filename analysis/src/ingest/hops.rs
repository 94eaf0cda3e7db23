//! Fetches the records that edges lead to, breadth first.

use std::collections::{BTreeSet, HashSet};

use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::upstream::Upstream;
use crate::call::{Call, MODELS_SHOWN};
use crate::domain::{Edge, Follow, GetTool};
use crate::error::Result;
use crate::records::{OrderedMap, Records, Tally, json};
use crate::storage::models::{self, ModelState};
use crate::storage::{Collection, NewRecord, save_records};
use crate::wording::{count, list, short, thousands};

/// How many calls of a tool are in flight at once.
pub(super) const CONCURRENT_CALLS: usize = 5;
/// For one model, level and page.
const MAX_FETCHES: usize = 100;

/// A model and an id.
type Target = (String, String);

pub(crate) struct HopOptions {
    /// Which fields are edges.
    pub follow: Follow,
    pub depth: usize,
    /// The only models to fetch.
    pub models: Option<Vec<String>>,
    pub user_id: Option<Value>,
}

pub(super) struct Hops<'a> {
    options: &'a HopOptions,
    visited: HashSet<Target>,
    /// Past the cap on some page, and not fetched for a later one.
    left_out: HashSet<Target>,
    fetched: Tally<String>,
    failures: Vec<String>,
    without_get: BTreeSet<String>,
}

impl<'a> Hops<'a> {
    pub fn new(options: &'a HopOptions) -> Self {
        Self {
            options,
            visited: HashSet::new(),
            left_out: HashSet::new(),
            fetched: Tally::default(),
            failures: Vec::new(),
            without_get: BTreeSet::new(),
        }
    }

    /// Follows the edges of one page.
    pub async fn follow(&mut self, call: &Call<'_>, edges: &[Vec<Edge>]) -> Result<()> {
        if self.options.depth == 0 {
            return Ok(());
        }
        let mut level = edges.concat();
        for _ in 0..self.options.depth {
            let mut by_model = OrderedMap::<String, Vec<Edge>>::default();
            for edge in std::mem::take(&mut level) {
                let is_allowed =
                    self.options.models.as_ref().is_none_or(|models| models.contains(&edge.dst_model));
                if is_allowed && self.visited.insert(target(&edge)) {
                    self.left_out.remove(&target(&edge));
                    by_model.entry(edge.dst_model.clone()).or_default().push(edge);
                }
            }
            for (model, edges) in by_model {
                level.extend(self.reach(call, &model, edges).await?);
            }
        }
        Ok(())
    }

    /// Fetches those targets in one model that are not stored, and gives the edges that leave them all.
    async fn reach(&mut self, call: &Call<'_>, model: &str, edges: Vec<Edge>) -> Result<Vec<Edge>> {
        let ids: Vec<_> = edges.iter().map(|edge| edge.dst_id.clone()).collect();
        let stored = call.shelves.get(Collection::Records(model), &ids).await?;
        let mut wanted: Vec<_> =
            edges.into_iter().zip(stored).filter(|(_, had)| had.is_none()).map(|(edge, _)| edge).collect();
        let config = call.services.domain.models.get(model);
        match config.and_then(|config| Some((config.server.as_deref(), config.get.as_ref()?))) {
            _ if wanted.is_empty() => {}
            Some((server, get)) => {
                for edge in wanted.split_off(wanted.len().min(MAX_FETCHES)) {
                    self.visited.remove(&target(&edge));
                    self.left_out.insert(target(&edge));
                }
                self.fetch(call, Upstream { caller: call.caller, server }, get, &wanted).await?;
            }
            None => {
                self.without_get.insert(short(model));
            }
        }
        let onward = call.shelves.get(Collection::Edges(model), &ids).await?.into_iter().flatten();
        Ok(onward.flat_map(|edges| serde_json::from_slice::<Vec<Edge>>(&edges).unwrap_or_default()).collect())
    }

    /// `edges` all lead to the same model.
    async fn fetch(
        &mut self,
        call: &Call<'_>,
        upstream: Upstream<'_>,
        get: &GetTool,
        edges: &[Edge],
    ) -> Result<()> {
        let calls: Vec<_> = edges
            .iter()
            .map(|edge| upstream.get(get, edge.argument(), self.options.user_id.as_ref()))
            .collect();
        let results: Vec<_> = stream::iter(calls).buffered(CONCURRENT_CALLS).collect().await;
        let mut found = Vec::new();
        for (edge, result) in edges.iter().zip(results) {
            match result {
                Ok(record) => found.push((edge, record)),
                Err(cause) => {
                    self.failures.push(format!("{} {}: {cause}", edge.dst_model, short(&edge.dst_id)))
                }
            }
        }
        let Some(model) = found.first().map(|(edge, _)| &edge.dst_model) else { return Ok(()) };
        let domain = &call.services.domain;
        let records = Records::parse(json::array(found.iter().map(|(_, record)| record)))?;
        let onward = domain.edges(model, &records.with_id(domain.id_field(model)), self.options.follow);
        if !models::load(call.shelves).await?.contains_key(model) {
            models::save(call.shelves, model, &ModelState::default()).await?;
        }
        let mut new_records = Vec::new();
        for ((edge, json), edges) in found.iter().zip(&onward) {
            new_records.push(NewRecord { key: edge.dst_id.clone(), json, edges });
        }
        save_records(call.shelves, model, new_records).await?;
        self.fetched.add(model.clone(), found.len());
        Ok(())
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.fetched.len() > 0 {
            let counts =
                self.fetched.iter().map(|(model, fetched)| format!("{model} {}", thousands(fetched)));
            notes.push(format!("Hops fetched: {}.", list(counts, MODELS_SHOWN)));
        }
        if let Some(first) = self.failures.first() {
            notes.push(format!("{} failed; the first was {first}", count(self.failures.len(), "hop")));
        }
        if !self.left_out.is_empty() {
            let left_out = count(self.left_out.len(), "target");
            notes
                .push(format!("Hops left out {left_out}, past {MAX_FETCHES} a page; ingest again for more."));
        }
        if !self.without_get.is_empty() {
            notes.push(format!(
                "No hops to models without `get` in the config: {}.",
                list(&self.without_get, MODELS_SHOWN)
            ));
        }
        notes
    }
}

fn target(edge: &Edge) -> Target {
    (edge.dst_model.clone(), edge.dst_id.clone())
}
