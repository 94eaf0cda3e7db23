//! How the daemon is doing, for the pages that show it.

use foldout_mcp::{Condition, Health, Server, ServerState, Trouble};

pub struct Status {
    pub servers: Vec<ServerHealth>,
    /// The number of open client sessions, of all owners.
    pub sessions: usize,
}

/// How one configured server is doing.
pub struct ServerHealth {
    pub name: String,
    pub state: ServerState,
    /// Its processes or connections that are open.
    pub running: usize,
    pub starts: u64,
    pub failures: u64,
    pub trouble: Option<Trouble>,
}

impl ServerHealth {
    pub fn of(server: &Server) -> Self {
        let Health { running, starts, failures, .. } = server.health();
        let Condition { state, trouble } = server.condition();
        Self { name: server.name.clone(), state, running, starts, failures, trouble }
    }
}
