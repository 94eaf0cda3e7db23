//! A configured server, and how it has been doing.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{Endpoint, Failure};

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
/// Enough to take the first back-off past the longest.
const MAX_DOUBLINGS: u32 = 10;
/// A request waits out a back-off this short. During a longer one it fails at once.
const MAX_AWAITED_BACKOFF: Duration = Duration::from_secs(2);

/// A server that can be started any number of times.
pub struct Server {
    /// What it is called in errors and logs.
    pub name: String,
    /// `Err` says why it cannot be started at all.
    pub(super) endpoint: Result<Endpoint, String>,
    pub(super) message_bytes: usize,
    record: Mutex<Record>,
}

/// How a server has been doing, over all its connections.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Health {
    /// Its connections that are open now.
    pub running: usize,
    /// How many were ever opened.
    pub starts: u64,
    /// How many failed to open, or ended unasked.
    pub failures: u64,
    /// How many of those came since its last reply.
    pub failures_in_a_row: u32,
    /// The latest of them.
    pub last_error: Option<String>,
}

#[derive(Default)]
struct Record {
    health: Health,
    next_start: Option<Instant>,
}

impl Server {
    /// A server whose messages may be `message_bytes` long. Nothing is started yet.
    pub fn new(name: &str, endpoint: Result<Endpoint, String>, message_bytes: usize) -> Arc<Self> {
        Arc::new(Self { name: name.to_owned(), endpoint, message_bytes, record: Mutex::default() })
    }

    /// How it has been doing.
    pub fn health(&self) -> Health {
        self.record.lock().health.clone()
    }

    pub(super) fn started(&self) {
        let health = &mut self.record.lock().health;
        health.running += 1;
        health.starts += 1;
    }

    pub(super) fn stopped(&self) {
        self.record.lock().health.running -= 1;
    }

    pub(super) fn replied(&self) {
        let mut record = self.record.lock();
        record.health.failures_in_a_row = 0;
        record.next_start = None;
    }

    /// The first failure allows a new start at once. Each further one doubles the pause before it.
    pub(super) fn failed(&self, reason: &str) {
        tracing::warn!(server = self.name, "the server failed: {reason}");
        let mut record = self.record.lock();
        let earlier = record.health.failures_in_a_row;
        let pause =
            earlier.checked_sub(1).map(|doublings| FIRST_BACKOFF * (1 << doublings.min(MAX_DOUBLINGS)));
        record.next_start = pause.map(|pause| Instant::now() + pause.min(MAX_BACKOFF));
        record.health.failures += 1;
        record.health.failures_in_a_row = earlier.saturating_add(1);
        record.health.last_error = Some(reason.to_owned());
    }

    pub(super) async fn back_off(&self) -> Result<(), Failure> {
        let Some(next_start) = self.record.lock().next_start else { return Ok(()) };
        let pause = next_start.saturating_duration_since(Instant::now());
        if pause > MAX_AWAITED_BACKOFF {
            let reason = self.health().last_error.unwrap_or_default();
            return Err(Failure::Unavailable(format!(
                "{reason}; the next start is in {} s",
                pause.as_secs()
            )));
        }
        tokio::time::sleep(pause).await;
        Ok(())
    }
}
