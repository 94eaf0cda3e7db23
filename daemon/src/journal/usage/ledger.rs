//! Counts by the hour, in the store. A process writes only entries of its own, each time with its
//! running totals for the hour, so processes need no lock and a repeated write counts nothing twice.

use std::collections::HashMap;
use std::sync::LazyLock;

use foldout_cache::{Keep, Shelf, Store, StoreError};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::counts::{Counts, Tally, Tool};
use crate::app::random_id;

/// How far back the figures go.
pub const KEEP_DAYS: u32 = 30;
pub const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// Its keys are the days, counted from 1970, that have a shelf.
const DAYS_SHELF: &str = "usage/1/days";

/// This process's current hour, for each owner.
static OPEN: LazyLock<Mutex<HashMap<String, OpenHour>>> = LazyLock::new(Mutex::default);

struct OpenHour {
    key: String,
    start: i64,
    tally: Tally,
}

impl OpenHour {
    fn new(start: i64) -> Self {
        Self { key: random_id(), start, tally: Tally::default() }
    }
}

/// What one process counted in one hour.
#[derive(Serialize, Deserialize)]
pub struct Hour {
    /// Seconds since 1970.
    pub start: i64,
    pub tools: Vec<(Tool, Counts)>,
}

fn shelf_of(day: i64) -> String {
    format!("usage/1/day/{day}")
}

pub async fn add(store: &dyn Store, owner: &str, counts: &[(Tool, Counts)]) -> Result<(), StoreError> {
    let now = Timestamp::now().as_second();
    let start = now - now % HOUR;
    let today = now / DAY;
    // Held until the write is done, so that older totals never land on newer ones.
    let mut open = OPEN.lock().await;
    open.retain(|_, hour| hour.start == start);
    let is_new = !open.contains_key(owner);
    let OpenHour { key, tally, .. } = open.entry(owner.to_owned()).or_insert_with(|| OpenHour::new(start));
    tally.add(counts);
    let hour = Hour { start, tools: tally.0.clone().into_iter().collect() };
    let entry = (key.clone(), serde_json::to_vec(&hour).unwrap_or_default());
    // Large results must not crowd the figures out, so they have an age limit of their own.
    store.set(Shelf { owner, name: &shelf_of(today) }, vec![entry], Keep::Forever).await?;
    if is_new { start_day(store, owner, today).await } else { Ok(()) }
}

/// Lists `today` among the days, and removes those that are too old.
async fn start_day(store: &dyn Store, owner: &str, today: i64) -> Result<(), StoreError> {
    let index = Shelf { owner, name: DAYS_SHELF };
    let days: Vec<i64> = store.list(index).await?.iter().filter_map(|(day, _)| day.parse().ok()).collect();
    if !days.contains(&today) {
        store.set(index, vec![(today.to_string(), Vec::new())], Keep::Forever).await?;
    }
    for day in days.into_iter().filter(|day| *day < today - i64::from(KEEP_DAYS)) {
        store.clear(Shelf { owner, name: &shelf_of(day) }).await?;
        store.remove(index, &[day.to_string()]).await?;
    }
    Ok(())
}

/// What all processes counted in the hours that start at or after `since`.
pub async fn hours(store: &dyn Store, owner: &str, since: i64) -> Result<Vec<Hour>, StoreError> {
    let mut hours = Vec::new();
    for day in since / DAY..=Timestamp::now().as_second() / DAY {
        let entries = store.list(Shelf { owner, name: &shelf_of(day) }).await?;
        let parsed = entries.iter().filter_map(|(_, value)| serde_json::from_slice::<Hour>(value).ok());
        hours.extend(parsed.filter(|hour| hour.start >= since));
    }
    Ok(hours)
}
