//! The tools that foldout adds to a server's own.

pub mod analysis;
pub mod narrative;
pub mod read;

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;

use crate::app::App;
use crate::journal::Journal;

/// A toolset, as the config and `--toolsets` name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ToolsetName {
    Read,
    Analysis,
    Narrative,
}

impl ToolsetName {
    pub const ALL: &[Self] = &[Self::Read, Self::Analysis, Self::Narrative];

    /// Makes the toolset, which must be instant. All sessions share it until the config is reloaded.
    pub fn build(self, app: &Arc<App>) -> Arc<dyn Toolset> {
        match self {
            Self::Read => Arc::new(read::ReadTools),
            Self::Analysis => Arc::new(analysis::AnalysisTools::new(app)),
            Self::Narrative => Arc::new(narrative::NarrativeTools),
        }
    }
}

/// A set of tools that foldout answers itself.
#[async_trait]
pub trait Toolset: Send + Sync {
    /// Their definitions, as in `tools/list`. Without `outputSchema`, since a long reply is folded.
    fn tools(&self) -> Vec<Value>;

    /// Runs one of them, on the workers; the future is dropped if the client cancels. `arguments` is the
    /// text of a JSON object. An error reaches the agent as a tool error.
    async fn call(&self, tool: &str, arguments: &str, context: &CallContext) -> anyhow::Result<ToolReply>;
}

/// What a tool of foldout's gives back. Text past the reply limit is folded like a server's.
#[derive(Debug, Default)]
pub struct ToolReply {
    pub text: String,
    /// The MIME type and base64 of an image to send after the text.
    pub image: Option<(String, String)>,
    pub is_error: bool,
    /// The text goes out whole, however long it is.
    pub never_fold: bool,
}

impl From<String> for ToolReply {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

/// Who is calling, and what a tool may do on their behalf.
#[derive(Clone)]
pub struct CallContext {
    pub app: Arc<App>,
    pub owner: String,
    /// The session, as 32 hex digits. Its calls are recorded under this.
    pub context_id: String,
    /// The most bytes that this client should get in one reply.
    pub reply_limit: usize,
    pub journal: Arc<Journal>,
    pub session: Arc<dyn SessionAccess>,
}

/// The caller's connection, and the servers behind it.
#[async_trait]
pub trait SessionAccess: Send + Sync {
    /// Sends a progress notice, if the client asked for them. It never waits, and `done` must grow.
    fn progress(&self, done: f64, total: Option<f64>, message: &str);

    /// The definitions of the servers' tools, under the names that this client calls them by.
    async fn upstream_tools(&self) -> anyhow::Result<Vec<Value>>;

    /// Calls one of those with a JSON object, and gives the whole, unfolded MCP result as JSON text.
    async fn call_upstream(&self, tool: &str, arguments: &str) -> anyhow::Result<String>;
}
