//! A configured server, and how it has been doing.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, TryFutureExt};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::Instant;

use super::condition::{Condition, Evidence, ServerState, Trouble};
use super::peer::Peer;
use crate::transport::Destination;
use crate::transport::stream::{Dial, Duplex};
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
    pub(super) destination: Result<Destination, String>,
    pub(super) message_bytes: usize,
    record: Mutex<Record>,
    /// The server that it is a [variant](Self::variant) of.
    original: Option<Arc<Self>>,
}

/// How a server has been doing, over all its connections.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Health {
    /// Its connections that are open now.
    pub running: usize,
    /// How many were ever opened.
    pub starts: u64,
    /// How many times one failed to open, ended unasked, or could not carry a request.
    pub failures: u64,
    /// How many failed to open, or ended unasked, since its last reply.
    pub failures_in_a_row: u32,
    /// The latest failure.
    pub last_error: Option<String>,
}

#[derive(Default)]
struct Record {
    health: Health,
    evidence: Evidence,
    next_start: Option<Instant>,
}

impl Server {
    /// The notification by which the other end of a [stream](Self::over_stream) asks to be sent no more
    /// requests. It still answers those that it gets. Internal: it may change in any release.
    #[doc(hidden)]
    pub const CLOSING: &str = "notifications/foldout/closing";

    /// A server whose messages may be `message_bytes` long. Nothing is started yet.
    pub fn new(name: &str, endpoint: Result<Endpoint, String>, message_bytes: usize) -> Arc<Self> {
        let destination = endpoint.map(|endpoint| Destination::Endpoint(Box::new(endpoint), None));
        Arc::new(Self::at(name, destination, message_bytes))
    }

    /// A server that speaks as on stdio, on a stream that `dial` opens when there is something to send.
    /// Internal: it may change in any release.
    #[doc(hidden)]
    pub fn over_stream<S, F>(
        name: &str,
        dial: impl Fn() -> F + Send + Sync + 'static,
        message_bytes: usize,
    ) -> Arc<Self>
    where
        S: AsyncRead + AsyncWrite + Send + Unpin + 'static,
        F: Future<Output = Result<S, String>> + Send + 'static,
    {
        let dial: Dial =
            Arc::new(move || dial().map_ok(|stream| Box::new(stream) as Box<dyn Duplex>).boxed());
        Arc::new(Self::at(name, Ok(Destination::Stream(dial)), message_bytes))
    }

    /// This server as one client runs it, with `inherited` in place of this process's environment. It
    /// counts in this one's health, and backs off by itself. Internal: it may change in any release.
    #[doc(hidden)]
    pub fn variant(
        self: &Arc<Self>,
        endpoint: Result<Endpoint, String>,
        inherited: Option<Arc<[(OsString, OsString)]>>,
    ) -> Arc<Self> {
        let destination = endpoint.map(|endpoint| Destination::Endpoint(Box::new(endpoint), inherited));
        Arc::new(Self {
            original: Some(self.clone()),
            ..Self::at(&self.name, destination, self.message_bytes)
        })
    }

    fn at(name: &str, destination: Result<Destination, String>, message_bytes: usize) -> Self {
        Self { name: name.to_owned(), destination, message_bytes, record: Mutex::default(), original: None }
    }

    /// How it has been doing.
    pub fn health(&self) -> Health {
        self.record.lock().health.clone()
    }

    /// Whether it works. Internal: it may change in any release.
    #[doc(hidden)]
    pub fn condition(&self) -> Condition {
        let evidence = self.record.lock().evidence.clone();
        evidence.judge()
    }

    pub(super) fn started(&self, peer: &Arc<Peer>) {
        self.update(|record| {
            record.health.running += 1;
            record.health.starts += 1;
            record.evidence.opened(peer);
        });
    }

    pub(super) fn stopped(&self) {
        self.update(|record| record.health.running -= 1);
    }

    /// It has answered a request, which may be only a handshake.
    pub(super) fn answered(&self) {
        self.update(|record| record.evidence.answered());
    }

    /// It has answered more than a handshake, which ends its back-off.
    pub(super) fn replied(&self) {
        self.record.lock().next_start = None;
        self.update(|record| record.health.failures_in_a_row = 0);
    }

    /// The first failure allows a new start at once. Each further one doubles the pause before it.
    pub(super) fn failed(&self, reason: &str, peer: Option<&Peer>) {
        tracing::warn!(server = self.name, "the server failed: {reason}");
        let mut record = self.record.lock();
        let earlier = record.health.failures_in_a_row;
        let pause =
            earlier.checked_sub(1).map(|doublings| FIRST_BACKOFF * (1 << doublings.min(MAX_DOUBLINGS)));
        record.next_start = pause.map(|pause| Instant::now() + pause.min(MAX_BACKOFF));
        drop(record);
        self.update(|record| record.health.failures_in_a_row = earlier.saturating_add(1));
        self.note_failure(reason, peer);
    }

    /// Records a failure that is no reason to put off the next start.
    pub(super) fn note_failure(&self, reason: &str, peer: Option<&Peer>) {
        if let Some(peer) = peer {
            peer.state.lock().silent_since = None;
        }
        let trouble = Trouble::new(reason, peer);
        self.update(|record| {
            record.health.failures += 1;
            record.health.last_error = Some(reason.to_owned());
            record.evidence.troubled(ServerState::Failing, trouble.clone());
        });
    }

    /// `peer` is being ended. If it has long owed a reply, that must not be forgotten with it.
    pub(super) fn gave_up_on(&self, peer: &Peer) {
        match Trouble::of_silence(peer) {
            Some(silence) if silence.had_answered => {
                self.update(|record| record.evidence.troubled(ServerState::NotAnswering, silence.clone()));
            }
            Some(_) => self.note_failure("it had never answered when it was stopped", Some(peer)),
            None => {}
        }
    }

    fn update(&self, change: impl Fn(&mut Record)) {
        for server in std::iter::once(self).chain(self.original.as_deref()) {
            change(&mut server.record.lock());
        }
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
