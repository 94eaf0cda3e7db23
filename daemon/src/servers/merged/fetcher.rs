//! Gets one server's list in good time. For a slow server its last known list stands in, and clients are
//! told if the real one proves to differ.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use foldout_mcp::{Client, Message, Upstream};
use parking_lot::Mutex;
use tokio::sync::broadcast;
use tokio::time::{Instant, timeout, timeout_at};

use super::last_known::LastKnown;
use crate::servers::list::{self, List};

/// How long a server is waited for if its last list is known. Clients give a whole start about ten seconds.
const BRIEF_WAIT: Duration = Duration::from_secs(2);
/// How long a list that is overdue is still waited for, in the background.
const OVERDUE_TIMEOUT: Duration = Duration::from_secs(150);
/// How long one that has come counts as current, for the client that was told of it to ask.
const ARRIVAL_LIFETIME: Duration = Duration::from_secs(60);
const SLOW: &str = "it has not answered yet";

/// One list that is asked of one server.
pub struct Order {
    pub list: List,
    pub upstream: Arc<Upstream>,
    pub request: Message,
    pub last_known: LastKnown,
    /// How long to wait if the last list is not known.
    pub wait: Duration,
    /// Told if a late list differs.
    pub client: Weak<Client>,
}

pub enum Listing {
    Current(Vec<String>),
    Unavailable { reason: String, last_known: Option<Vec<String>> },
}

/// A list that did not come in time.
enum Overdue {
    Awaited,
    /// It is kept until a client asks again, since asking the server would be as slow as before.
    Arrived(Vec<String>, Instant),
}

pub struct Fetcher {
    /// By the key of the last known list.
    overdue: Mutex<HashMap<String, Overdue>>,
    /// Tells stateless clients' subscriptions of a late list that differs.
    pub changes: broadcast::Sender<List>,
}

impl Fetcher {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { overdue: Mutex::default(), changes: broadcast::Sender::new(list::ALL.len()) })
    }

    pub async fn fetch(self: &Arc<Self>, order: Order) -> Listing {
        let Order { list, upstream, request, last_known: place, wait, client } = order;
        match self.take_overdue(&place.key) {
            Some(Overdue::Awaited) => {
                return Listing::Unavailable { reason: SLOW.to_owned(), last_known: place.read().await };
            }
            Some(Overdue::Arrived(items, at)) if at.elapsed() < ARRIVAL_LIFETIME => {
                return Listing::Current(items);
            }
            Some(Overdue::Arrived(..)) | None => {}
        }
        let deadline = Instant::now() + wait.min(OVERDUE_TIMEOUT);
        let mut fetching = Box::pin(fetch_and_keep(list, upstream, request, place.clone()));
        let mut outcome = timeout(wait.min(BRIEF_WAIT), &mut fetching).await;
        let last_known = if matches!(outcome, Ok(Ok(_))) { None } else { place.read().await };
        if outcome.is_err() && last_known.is_none() {
            outcome = timeout_at(deadline, &mut fetching).await;
        }
        match outcome {
            Ok(Ok(items)) => Listing::Current(items),
            Ok(Err(error)) => Listing::Unavailable { reason: format!("{error:#}"), last_known },
            Err(_) => {
                self.overdue.lock().insert(place.key.clone(), Overdue::Awaited);
                let shown = last_known.clone().unwrap_or_default();
                tokio::spawn(self.clone().await_late(list, place.key, shown, client, fetching));
                Listing::Unavailable { reason: SLOW.to_owned(), last_known }
            }
        }
    }

    /// How an overdue list stands. One that has arrived is overdue no more.
    fn take_overdue(&self, key: &str) -> Option<Overdue> {
        let mut overdue = self.overdue.lock();
        match overdue.get(key)? {
            Overdue::Awaited => Some(Overdue::Awaited),
            Overdue::Arrived(..) => overdue.remove(key),
        }
    }

    /// Waits for a list in whose place the client was `shown` these items.
    async fn await_late(
        self: Arc<Self>,
        list: List,
        key: String,
        shown: Vec<String>,
        client: Weak<Client>,
        fetching: impl Future<Output = anyhow::Result<Vec<String>>>,
    ) {
        match timeout(OVERDUE_TIMEOUT, fetching).await {
            Ok(Ok(items)) if items != shown => {
                self.overdue.lock().insert(key, Overdue::Arrived(items, Instant::now()));
                self.changes.send(list).ok();
                if let Some(client) = client.upgrade() {
                    client.offer(list.changed());
                }
            }
            _ => drop(self.overdue.lock().remove(&key)),
        }
    }
}

async fn fetch_and_keep(
    list: List,
    upstream: Arc<Upstream>,
    request: Message,
    place: LastKnown,
) -> anyhow::Result<Vec<String>> {
    let items = list.fetch_all(&upstream, request).await?;
    place.write(items.clone());
    Ok(items)
}
