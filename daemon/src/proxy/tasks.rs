//! The calls whose results come through tasks.
//!
//! A client may fetch a finished task's result again, and it must be folded each time. So a task is still
//! known after its end, but holds little: no long argument, and nothing that keeps its server running.

use std::sync::{Arc, Weak};

use foldout_mcp::Upstream;
use parking_lot::Mutex;

use super::call::Call;
use super::recent::Recent;
use crate::journal::OpenCall;

pub struct Task {
    pub call: Call,
    pub record: OpenCall,
    server: Weak<Upstream>,
    /// Keeps the server running until the task ends, even if it leaves the config.
    keep_alive: Mutex<Option<Arc<Upstream>>>,
}

impl Task {
    /// Its server, unless that has been let go since the task ended.
    pub fn server(&self) -> Option<Arc<Upstream>> {
        self.server.upgrade()
    }

    pub fn mark_ended(&self) {
        *self.keep_alive.lock() = None;
    }
}

/// A session's tasks, by id.
#[derive(Default)]
pub struct Tasks(Recent<String, Arc<Task>>);

impl Tasks {
    pub fn begin(&self, id: String, call: Call, record: OpenCall, server: Arc<Upstream>) {
        let task = Task {
            call: call.compacted(),
            record,
            server: Arc::downgrade(&server),
            keep_alive: Mutex::new(Some(server)),
        };
        self.0.insert(id, Arc::new(task));
    }

    pub fn get(&self, id: &str) -> Option<Arc<Task>> {
        self.0.get(id)
    }
}
