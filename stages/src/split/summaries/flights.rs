//! The calls under way: each is made once, paid for from its result's allowance, and stored.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt, Shared, join_all, ready};
use moka::sync::Cache;
use parking_lot::{Mutex, MutexGuard};
use tokio::time::{Instant, timeout};

use super::batch::{Allowance, Batch};
use super::plan::{Node, Plan};
use super::writer::{Failure, Outcome, write};

/// How many results' allowances are remembered.
const MAX_ALLOWANCES: u64 = 10_000;

/// A summary that is, or will be, there.
type Flight = Shared<BoxFuture<'static, Outcome>>;
/// Flights by owner and key.
type Running = HashMap<(String, String), Flight>;
/// Summaries by key.
type Stored = HashMap<String, String>;
type Allowances = Cache<(String, String), Arc<Allowance>>;

pub(super) struct Flights {
    running: Mutex<Running>,
    allowances: LazyLock<Allowances>,
    /// A read has waited in vain and no call has ended since, so the next read need not wait.
    stalled: AtomicBool,
}

impl Default for Flights {
    fn default() -> Self {
        let allowances: LazyLock<Allowances> = LazyLock::new(|| Cache::new(MAX_ALLOWANCES));
        Self { running: Mutex::default(), allowances, stalled: AtomicBool::new(false) }
    }
}

impl Flights {
    pub fn allowance(&self, owner: &str, handle: &str, calls: usize) -> Arc<Allowance> {
        self.allowances.get_with((owner.into(), handle.into()), || Arc::new(Allowance::new(calls)))
    }

    /// Starts as much of `plan` as the allowance covers. Gives what is ready within `wait`, by id.
    pub async fn run(self: &Arc<Self>, plan: Plan, batch: Batch, wait: Duration) -> HashMap<String, String> {
        let started = Instant::now();
        let mut keys = HashSet::new();
        for (_, node) in &plan.wanted {
            collect_keys(node, &mut keys, &|_| false);
        }
        let stored = batch.load(keys.into_iter().map(str::to_owned).collect()).await;

        let (flights, is_stalled) = {
            let running = self.running.lock();
            let is_stalled = !running.is_empty() && self.stalled.load(SeqCst);
            let mut launch = Launch { flights: self, running, stored: &stored, batch: Arc::new(batch) };
            let flights =
                plan.wanted.into_iter().filter_map(|(id, node)| Some((id, launch.if_covered(&node)?)));
            (flights.collect::<Vec<_>>(), is_stalled)
        };

        let all = || join_all(flights.iter().map(|(_, flight)| flight.clone()));
        if !is_stalled && timeout(wait.saturating_sub(started.elapsed()), all()).await.is_err() {
            self.stalled.store(true, SeqCst);
        }
        // Unconstrained, or the runtime's fairness would hold back summaries that are ready.
        let finished = |flight| tokio::task::coop::unconstrained(flight).now_or_never();
        flights
            .into_iter()
            .filter_map(|(id, flight): (_, Flight)| Some((id, finished(flight)?.ok()?)))
            .collect()
    }
}

fn flight_key(batch: &Batch, node: &Node) -> (String, String) {
    (batch.owner.clone(), node.key.clone())
}

async fn load_or_write(batch: &Batch, node: &Node, children: Vec<Outcome>) -> Outcome {
    // Another read or process may have stored it since the plan was made.
    if let Some(summary) = batch.load(vec![node.key.clone()]).await.remove(&node.key) {
        batch.allowance.give_back();
        return Ok(summary);
    }
    let summary = write(batch, node, children).await?;
    batch.save(&node.key, &summary).await;
    Ok(summary)
}

/// The keys of `node` and all below it, but for the subtrees that are `done`.
fn collect_keys<'a>(node: &'a Node, keys: &mut HashSet<&'a str>, done: &dyn Fn(&Node) -> bool) {
    if !done(node) && keys.insert(&node.key) {
        node.children().for_each(|child| collect_keys(child, keys, done));
    }
}

/// Starts the flights of one read. It holds the lock, so none can end while their cost is counted.
struct Launch<'a> {
    flights: &'a Arc<Flights>,
    running: MutexGuard<'a, Running>,
    stored: &'a Stored,
    batch: Arc<Batch>,
}

impl Launch<'_> {
    /// Half a subtree gives no summary for its top, so a subtree is paid for whole or not begun.
    fn if_covered(&mut self, node: &Arc<Node>) -> Option<Flight> {
        let mut missing = HashSet::new();
        collect_keys(node, &mut missing, &|node| self.existing(node).is_some());
        self.batch.allowance.take(missing.len()).then(|| self.start(node))
    }

    fn existing(&self, node: &Node) -> Option<Flight> {
        match self.stored.get(&node.key) {
            Some(summary) => Some(ready(Ok(summary.clone())).boxed().shared()),
            None => self.running.get(&flight_key(&self.batch, node)).cloned(),
        }
    }

    fn start(&mut self, node: &Arc<Node>) -> Flight {
        if let Some(flight) = self.existing(node) {
            return flight;
        }
        let children: Vec<_> = node.children().map(|child| self.start(child)).collect();
        let key = flight_key(&self.batch, node);
        let flights = self.flights.clone();
        let batch = self.batch.clone();
        let node = node.clone();
        let task = tokio::spawn(async move {
            let outcome = load_or_write(&batch, &node, join_all(children).await).await;
            flights.running.lock().remove(&flight_key(&batch, &node));
            flights.stalled.store(false, SeqCst);
            outcome
        });
        let flight = task.map(|ended| ended.unwrap_or(Err(Failure::NoAnswer))).boxed().shared();
        self.running.insert(key, flight.clone());
        flight
    }
}
