//! Which records a request stands for.

use std::collections::HashMap;
use std::path::PathBuf;

use foldout_cache::Store;
use foldout_detectors::{clip, count};
use indexmap::{IndexMap, IndexSet};

use super::calls;
use super::mirror::{self, Found, Wanted};
use super::record::Record;
use super::request::Request;

/// How many hashes a warning names.
const NAMED: usize = 5;

pub(super) struct Selection {
    /// Oldest first, each once.
    pub records: Vec<Record>,
    /// How many newer ones were left out.
    pub skipped: usize,
    /// Those of them that were past `max_records`.
    past_the_limit: usize,
    context: Option<String>,
    problems: Vec<String>,
}

impl Selection {
    pub async fn make(
        store: &dyn Store,
        owner: &str,
        mirror: Option<PathBuf>,
        context: Option<String>,
        request: &Request,
    ) -> Self {
        let listed: IndexSet<&str> = request.record_hashes.iter().map(String::as_str).collect();
        let wanted = Wanted { context, hashes: request.record_hashes.iter().cloned().collect() };
        let Found { records, mut problems } = find(store, owner, mirror, &wanted).await;

        let mut by_hash: IndexMap<String, Record> = IndexMap::new();
        for record in records {
            if !by_hash.get(&record.hash).is_some_and(Record::has_content) {
                by_hash.insert(record.hash.clone(), record);
            }
        }
        let unknown: Vec<_> = listed.iter().copied().filter(|hash| !by_hash.contains_key(*hash)).collect();
        if !unknown.is_empty() {
            problems.insert(0, format!("no record found for {}", name_some(&unknown)));
        }

        let mut records: Vec<Record> = by_hash.into_values().collect();
        let places: HashMap<&str, usize> = listed.into_iter().zip(0..).collect();
        // Records of the same time stay in the order in which they were asked for.
        records.sort_by_key(|record| places.get(&*record.hash).copied().unwrap_or(usize::MAX));
        records.sort_by(|a, b| a.timestamp().total_cmp(&b.timestamp()));
        let skipped = records.len().saturating_sub(request.max_records());
        records.truncate(request.max_records());
        for record in &mut records {
            record.check_signature();
        }
        Self { records, skipped, past_the_limit: skipped, context: wanted.context, problems }
    }

    /// Drops the newest `count` records.
    pub fn leave_out(&mut self, count: usize) {
        self.records.truncate(self.records.len() - count);
        self.skipped += count;
    }

    pub fn warnings(&self) -> Vec<String> {
        let without_content = self.records.iter().filter(|record| !record.has_content()).count();
        let unverified = self.records.iter().filter(|record| record.is_unverified).count();
        let counted = [
            (self.past_the_limit, "skipped: only the oldest `max_records` are summarized"),
            (without_content, "without a sidecar: only metadata is known"),
            (unverified, "with a signature that does not verify"),
        ];
        let counted = counted.into_iter().filter(|(records, _)| *records > 0);
        let counted = counted.map(|(records, what)| format!("{} {what}", count(records, "record")));
        counted.chain(self.problems.iter().cloned()).collect()
    }

    /// The one warning for a selection without records.
    pub fn why_empty(&self) -> String {
        let context = self.context.iter().map(|context| format!("no records in context {context}"));
        context.chain(self.problems.iter().cloned()).collect::<Vec<_>>().join("; ")
    }
}

/// The wanted records of the mirror, then those of the store.
async fn find(store: &dyn Store, owner: &str, mirror: Option<PathBuf>, wanted: &Wanted) -> Found {
    let mut found = Found::default();
    if let Some(directory) = mirror {
        let wanted = wanted.clone();
        match tokio::task::spawn_blocking(move || mirror::read(&directory, &wanted)).await {
            Ok(mirrored) => found = mirrored,
            Err(error) => found.problems.push(format!("cannot read the mirror: {error}")),
        }
    }
    match calls::read(store, owner, wanted).await {
        Ok(recorded) => found.records.extend(recorded),
        Err(error) => found.problems.push(format!("cannot read the recorded calls: {error}")),
    }
    found
}

/// The first few of `hashes`, and how many more there are.
pub(super) fn name_some(hashes: &[&str]) -> String {
    let named: Vec<_> = hashes.iter().take(NAMED).map(|hash| clip(hash, 80)).collect();
    match hashes.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
