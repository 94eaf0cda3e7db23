//! How a client and its user learn that a server did not give its list.

use foldout_mcp::Message;
use serde_json::{Value, json};

use crate::servers::list::List;

/// The member of a list's `_meta` that names those servers.
const META_KEY: &str = "foldout/unavailable";

pub struct Absence {
    pub server: String,
    pub reason: String,
    /// If not, its last known list stands in.
    pub is_left_out: bool,
}

impl Absence {
    pub fn log(&self, list: List) {
        let Self { server, reason, .. } = self;
        if self.is_left_out {
            tracing::warn!(server, "left out of {}: {reason}", list.method);
        } else {
            tracing::info!(server, "its last known list stands in for {}: {reason}", list.method);
        }
    }

    /// The log message for the client, if the list lacks the server.
    pub fn warning(&self, list: List) -> Option<Message> {
        let text = format!("server `{}` is left out of {}: {}", self.server, list.method, self.reason);
        let params = json!({"level": "warning", "logger": "foldout", "data": text});
        self.is_left_out.then(|| Message::notification("notifications/message", &params.to_string()))
    }
}

/// `reply`, with `absences` in its `_meta`.
pub fn marked(reply: Message, absences: &[Absence]) -> Message {
    if absences.is_empty() {
        return reply;
    }
    let servers = absences.iter().map(|absence| {
        (absence.server.as_str(), json!({"reason": absence.reason, "leftOut": absence.is_left_out}))
    });
    reply.with(&["_meta", META_KEY], &Value::from_iter(servers).to_string())
}
