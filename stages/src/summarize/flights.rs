//! The calls under way: each is made once, paid for from its result's allowance, and stored.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldout_cache::{Keep, Shelf, Store};
use foldout_llm::Chat;
use futures_util::future::{BoxFuture, FutureExt, Shared, join_all, ready};
use moka::sync::Cache;
use tokio::time::{Instant, timeout};

use super::plan::{Node, Plan, Sizes};
use super::writer::{Failure, Outcome, write};

const SHELF: &str = "summaries";
/// How many results' allowances are remembered.
const MAX_ALLOWANCES: u64 = 10_000;

/// A summary that is, or will be, there.
type Flight = Shared<BoxFuture<'static, Outcome>>;
/// Flights by owner and key.
type Running = HashMap<(String, String), Flight>;
/// Summaries by key.
type Stored = HashMap<String, String>;
type Allowances = Cache<(String, String), Arc<Allowance>>;

/// The calls that one result may still cost.
pub(super) struct Allowance(AtomicUsize);

impl Allowance {
    /// Takes all of `calls`, or none.
    pub fn take(&self, calls: usize) -> bool {
        self.0.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(calls)).is_ok()
    }

    pub fn give_back(&self) {
        self.0.fetch_add(1, SeqCst);
    }
}

/// What the calls of one read have in common.
pub(super) struct Job {
    pub chat: Arc<dyn Chat>,
    pub store: Arc<dyn Store>,
    pub owner: String,
    pub allowance: Arc<Allowance>,
    pub sizes: Sizes,
}

impl Job {
    fn shelf(&self) -> Shelf<'_> {
        Shelf { owner: &self.owner, name: SHELF }
    }

    fn slot(&self, node: &Node) -> (String, String) {
        (self.owner.clone(), node.key.clone())
    }

    async fn load(&self, keys: Vec<String>) -> Stored {
        let values = self.store.get(self.shelf(), &keys).await.unwrap_or_else(|error| {
            tracing::warn!("cannot read stored summaries: {error}");
            Vec::new()
        });
        let entries = keys.into_iter().zip(values);
        entries.filter_map(|(key, value)| Some((key, String::from_utf8(value?).ok()?))).collect()
    }

    async fn load_or_write(&self, node: &Node, children: Vec<Outcome>) -> Outcome {
        // Another read or process may have stored it since the plan was made.
        if let Some(summary) = self.load(vec![node.key.clone()]).await.remove(&node.key) {
            self.allowance.give_back();
            return Ok(summary);
        }
        let summary = write(self, node, children).await?;
        let entry = (node.key.clone(), summary.clone().into_bytes());
        if let Err(error) = self.store.set(self.shelf(), vec![entry], Keep::Usual).await {
            tracing::warn!("cannot store a summary: {error}");
        }
        Ok(summary)
    }
}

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
        self.allowances.get_with((owner.into(), handle.into()), || Arc::new(Allowance(calls.into())))
    }

    /// Starts as much of `plan` as the allowance covers. Gives what is ready within `wait`, by id.
    pub async fn fulfil(self: &Arc<Self>, plan: Plan, job: Job, wait: Duration) -> HashMap<String, String> {
        let started = Instant::now();
        let mut keys = HashSet::new();
        plan.wanted.iter().for_each(|(_, node)| collect_keys(node, &mut keys, &|_| false));
        let stored = job.load(keys.into_iter().map(str::to_owned).collect()).await;

        let (flights, is_stalled) = {
            let running = self.running();
            let is_stalled = !running.is_empty() && self.stalled.load(SeqCst);
            let mut launch = Launch { flights: self, running, stored: &stored, job: Arc::new(job) };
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

    fn running(&self) -> MutexGuard<'_, Running> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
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
    job: Arc<Job>,
}

impl Launch<'_> {
    /// Half a subtree gives no summary for its top, so a subtree is paid for whole or not begun.
    fn if_covered(&mut self, node: &Arc<Node>) -> Option<Flight> {
        let mut missing = HashSet::new();
        collect_keys(node, &mut missing, &|node| self.existing(node).is_some());
        self.job.allowance.take(missing.len()).then(|| self.start(node))
    }

    fn existing(&self, node: &Node) -> Option<Flight> {
        match self.stored.get(&node.key) {
            Some(summary) => Some(ready(Ok(summary.clone())).boxed().shared()),
            None => self.running.get(&self.job.slot(node)).cloned(),
        }
    }

    fn start(&mut self, node: &Arc<Node>) -> Flight {
        if let Some(flight) = self.existing(node) {
            return flight;
        }
        let children: Vec<_> = node.children().map(|child| self.start(child)).collect();
        let slot = self.job.slot(node);
        let (flights, job, node) = (self.flights.clone(), self.job.clone(), node.clone());
        let task = tokio::spawn(async move {
            let outcome = job.load_or_write(&node, join_all(children).await).await;
            flights.running().remove(&job.slot(&node));
            flights.stalled.store(false, SeqCst);
            outcome
        });
        let flight = task.map(|ended| ended.unwrap_or(Err(Failure::NoAnswer))).boxed().shared();
        self.running.insert(slot, flight.clone());
        flight
    }
}
