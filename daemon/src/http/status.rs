//! How the daemon is doing, for the pages that show it.

use foldout_mcp::{Health, Server};
use serde::Serialize;

pub struct Status {
    pub servers: Vec<ServerHealth>,
    /// The number of open client sessions, of all owners.
    pub sessions: usize,
}

/// How one configured server is doing.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerHealth {
    pub name: String,
    pub state: ServerState,
    /// Its processes or connections that are open.
    pub running: usize,
    pub starts: u64,
    pub failures: u64,
    /// It holds no secret.
    pub last_error: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ServerState {
    /// It starts when it is needed.
    Idle,
    Running,
    /// Its last start or run failed.
    Failing,
}

impl ServerHealth {
    pub fn of(server: &Server) -> Self {
        let Health { running, starts, failures, failures_in_a_row, last_error, .. } = server.health();
        let state = if running > 0 {
            ServerState::Running
        } else if failures_in_a_row > 0 {
            ServerState::Failing
        } else {
            ServerState::Idle
        };
        Self { name: server.name.clone(), state, running, starts, failures, last_error }
    }
}
