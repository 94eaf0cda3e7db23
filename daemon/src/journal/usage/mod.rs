//! What foldout saved. Every process writes its records to the store, where `foldout stats` and the
//! inspector add them up.

mod counts;
pub mod folds;
mod ledger;
pub mod metrics;
pub mod report;

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use foldout_cache::StoreError;

use self::counts::{Counts, Tool};
use self::folds::Fold;
pub use self::ledger::KEEP_DAYS;
use crate::app::{App, LOCAL_OWNER};
use crate::journal::{Event, FinishedCall, Outcome};

/// The server that results from a shell are listed under.
const SHELL: &str = "(shell)";

/// Records that `command` showed `outline` in place of text from a shell.
pub async fn record_shell_fold(app: &App, command: &str, handle: &str, text_bytes: usize, outline: &str) {
    let call = FinishedCall {
        owner: LOCAL_OWNER.to_owned(),
        context_id: String::new(),
        server: SHELL.to_owned(),
        tool: command.to_owned(),
        arguments: String::new(),
        outcome: Outcome::Succeeded,
        started: SystemTime::now(),
        elapsed: Duration::ZERO,
        result_bytes: text_bytes,
        shown_bytes: outline.len(),
        handle: Some(handle.to_owned()),
        shown: outline.to_owned(),
        for_narrative: false,
    };
    record(app, &[Event::Call(call)]).await;
}

/// Records a batch of events. A failure costs only figures, so it is logged and no more.
pub async fn record(app: &App, events: &[Event]) {
    let mut by_owner = BTreeMap::<&str, Vec<&Event>>::new();
    for event in events {
        let owner = match event {
            Event::Call(call) => &call.owner,
            Event::Read(read) => &read.owner,
            Event::Tools(list) => &list.owner,
        };
        by_owner.entry(owner).or_default().push(event);
    }
    for (owner, events) in by_owner {
        if let Err(error) = record_for(app, owner, &events).await {
            tracing::warn!("usage was not recorded: {error}");
        }
    }
}

async fn record_for(app: &App, owner: &str, events: &[&Event]) -> Result<(), StoreError> {
    let folds = folds::record(app, owner, events).await?;
    let count = |event: &&Event| match event {
        Event::Call(call) => {
            metrics::time_call(&call.server, call.elapsed);
            (Tool::new(&call.server, &call.tool), Counts::of_call(call))
        }
        // A read is charged to the tool whose result it reads.
        Event::Read(read) => {
            (folds.get(&read.handle).map_or_else(Tool::other, Fold::tool), Counts::of_read(read))
        }
        Event::Tools(list) => (Tool::new(&list.server, ""), Counts::of_tool_list(list.added_bytes)),
    };
    let counts: Vec<_> = events.iter().map(count).collect();
    metrics::count(&counts);
    ledger::add(&*app.store, owner, &counts).await
}
