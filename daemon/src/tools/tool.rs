//! What a tool of foldout's is, and what it may use.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Map, Value, json};

use crate::app::App;
use crate::folder::{Answer, Folder, Reader};
use crate::journal::Journal;

/// A tool that foldout answers itself.
#[async_trait]
pub trait Tool: Send + Sync {
    fn name(&self) -> &str;

    fn description(&self) -> &str;

    fn input_schema(&self) -> Value;

    fn annotations(&self) -> Value;

    /// Whether a call with these arguments, as JSON, can only mean this tool. If so, no server is asked
    /// whether it has one of the same name.
    fn recognizes(&self, _arguments: &str) -> bool {
        false
    }

    /// Runs on the workers, and is dropped if the client cancels. An error reaches the agent as a tool error.
    async fn call(&self, arguments: Map<String, Value>, context: &Context) -> anyhow::Result<Output>;

    /// Its entry in `tools/list`. It has no `outputSchema`, since a long reply is folded.
    fn definition(&self, listed_name: &str) -> Value {
        json!({
            "name": listed_name,
            "description": self.description(),
            "inputSchema": self.input_schema(),
            "annotations": self.annotations(),
        })
    }
}

/// What a tool gives back.
pub enum Output {
    /// Text that is folded like a server's if it is too long.
    Foldable { text: String, is_untrusted: bool },
    /// An answer that goes out as it is.
    Final(Answer),
}

/// Who is calling, and what a tool may do on their behalf.
pub struct Context {
    pub app: Arc<App>,
    pub folder: Folder,
    pub journal: Journal,
    pub reader: Reader,
    /// The session, as 32 hex digits. Its calls are recorded under this.
    pub context_id: String,
    pub session: Box<dyn SessionAccess>,
}

/// The caller's connection, and the servers behind it.
#[async_trait]
pub trait SessionAccess: Send + Sync {
    /// Sends a progress notice, if the client asked for them. It never waits, and `done` must grow.
    fn progress(&self, done: f64, message: &str);

    /// The names by which this client calls the servers' tools.
    async fn server_tools(&self) -> anyhow::Result<Vec<String>>;

    /// Calls one of those with a JSON object.
    async fn call_server_tool(&self, tool: &str, arguments: &str) -> anyhow::Result<ServerResult>;
}

/// The result of a server's tool, unfolded.
pub struct ServerResult {
    /// The text of each block that has some.
    pub texts: Vec<String>,
    /// `structuredContent`, as JSON.
    pub structured: Option<String>,
    pub is_error: bool,
}
