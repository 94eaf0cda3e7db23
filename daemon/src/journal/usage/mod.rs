//! What foldout saved. Every process writes its records to the store, where `foldout stats` and the
//! inspector add them up.

mod advice;
mod counts;
pub mod folds;
mod ledger;
pub mod reads;
pub mod report;
pub mod totals;

use std::collections::{BTreeMap, HashMap};

use async_trait::async_trait;
use foldout_cache::StoreError;

use super::event::Event;
use super::sink::Sink;
use crate::app::App;
pub use counts::Counts;
use counts::Tool;
use folds::Fold;
pub use ledger::KEEP_DAYS;

/// The sink that keeps the figures.
pub struct Usage;

#[async_trait]
impl Sink for Usage {
    async fn record(&self, app: &App, events: &[Event]) {
        let mut by_owner = BTreeMap::<&str, Vec<&Event>>::new();
        for event in events {
            by_owner.entry(event.owner()).or_default().push(event);
        }
        for (owner, events) in by_owner {
            if let Err(error) = record_for(app, owner, &events).await {
                tracing::warn!("usage was not recorded: {error}");
            }
        }
    }
}

async fn record_for(app: &App, owner: &str, events: &[&Event]) -> Result<(), StoreError> {
    let folds = folds::record(app, owner, events).await?;
    reads::record(&*app.store, owner, events, &folds).await?;
    for event in events {
        if let Event::Call(call) = event {
            totals::add_duration(&call.details.server, call.elapsed);
        }
    }
    let counts: Vec<_> = events.iter().map(|event| count(event, &folds)).collect();
    totals::add(&counts);
    ledger::add(&*app.store, owner, &counts).await
}

/// What `event` adds, and to which tool. A read is charged to the tool whose result it reads.
fn count(event: &Event, folds: &HashMap<String, Fold>) -> (Tool, Counts) {
    match event {
        Event::Call(call) => (Tool::new(&call.details.server, &call.details.tool), Counts::of_call(call)),
        Event::Read(read) => {
            (folds.get(&read.handle).map_or_else(Tool::other, Fold::tool), Counts::of_read(read))
        }
        Event::Tools(list) => (Tool::new(&list.server, ""), Counts::of_tool_list(list.added_bytes)),
    }
}
