//! Whether a server works, judged by what it has answered. An open connection proves nothing.

use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::peer::Peer;

/// A server that owes a reply and has sent nothing for this long is not answering.
const PATIENCE: Duration = Duration::from_secs(10);

/// What is known of a server.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Condition {
    /// How it is now.
    pub state: ServerState,
    /// What is wrong or, once it works again, its last failure.
    pub trouble: Option<Trouble>,
}

/// How a server is, over all its connections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ServerState {
    /// Nothing has shown whether it works.
    #[default]
    #[serde(rename = "not tried")]
    NotTried,
    /// It has connections, and has answered on none of them yet.
    Starting,
    /// It has answered on a connection that is open.
    Running,
    /// It has answered, and starts again when it is needed.
    Idle,
    /// It has long owed a reply.
    #[serde(rename = "not answering")]
    NotAnswering,
    /// It has not answered since it failed.
    Failing,
}

/// A failure, or a silence.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trouble {
    /// When it began.
    pub time: SystemTime,
    /// What happened.
    pub reason: String,
    /// The last lines that the server wrote, with secrets masked.
    pub stderr: String,
    /// Whether the server had answered on that connection, so that `stderr` may tell of a client's calls.
    pub had_answered: bool,
}

impl Trouble {
    /// A failure that has just happened, on `peer` if it came to a connection.
    pub(super) fn new(reason: &str, peer: Option<&Peer>) -> Self {
        let stderr = peer.and_then(|peer| peer.stderr.as_ref());
        Self {
            time: SystemTime::now(),
            reason: reason.to_owned(),
            stderr: stderr.map(|stderr| stderr.last_lines()).unwrap_or_default(),
            had_answered: peer.is_some_and(|peer| peer.state.lock().has_replied),
        }
    }

    /// The silence of `peer`, if that has lasted too long.
    pub(super) fn of_silence(peer: &Peer) -> Option<Self> {
        let since = peer.state.lock().silent_since.filter(|since| is_long_ago(*since))?;
        let trouble = Self { time: since, ..Self::new("it has not answered its first request", Some(peer)) };
        let later = "it has not answered a request; it is hung, or busy with a long call";
        Some(if trouble.had_answered { Self { reason: later.to_owned(), ..trouble } } else { trouble })
    }
}

pub(super) fn is_long_ago(time: SystemTime) -> bool {
    time.elapsed().is_ok_and(|elapsed| elapsed >= PATIENCE)
}

/// What a server's [`Condition`] is judged by.
#[derive(Clone, Default)]
pub(super) struct Evidence {
    /// Its state, but for what its open connections show.
    settled: ServerState,
    trouble: Option<Trouble>,
    peers: Vec<Weak<Peer>>,
}

impl Evidence {
    pub fn opened(&mut self, peer: &Arc<Peer>) {
        self.peers.retain(|peer| peer.strong_count() > 0);
        self.peers.push(Arc::downgrade(peer));
    }

    pub fn answered(&mut self) {
        // A silence that ends was no failure.
        if self.settled == ServerState::NotAnswering {
            self.trouble = None;
        }
        self.settled = ServerState::Idle;
    }

    pub fn troubled(&mut self, state: ServerState, trouble: Trouble) {
        self.settled = state;
        self.trouble = Some(trouble);
    }

    pub fn judge(self) -> Condition {
        let open: Vec<_> =
            self.peers.iter().filter_map(Weak::upgrade).filter(|peer| peer.is_open()).collect();
        if let Some(silence) = open.iter().find_map(|peer| Trouble::of_silence(peer)) {
            return Condition { state: ServerState::NotAnswering, trouble: Some(silence) };
        }
        let state = match self.settled {
            ServerState::Failing | ServerState::NotAnswering => self.settled,
            _ if open.iter().any(|peer| peer.state.lock().has_replied) => ServerState::Running,
            _ if !open.is_empty() => ServerState::Starting,
            settled => settled,
        };
        Condition { state, trouble: self.trouble }
    }
}
