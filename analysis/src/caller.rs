//! The client of the analysis tools.

use async_trait::async_trait;
use serde_json::Value;

/// Whoever calls a tool, and what may be done on their behalf.
#[async_trait]
pub trait Caller: Send + Sync {
    /// The owner of the analyses and results that the call may use.
    fn owner(&self) -> &str;

    /// Says that a step of a long call is done.
    fn progress(&self, _message: &str) {}

    /// Calls a tool that the config names, and gives the texts of its result, the likeliest JSON first.
    async fn call_tool(
        &self,
        _server: Option<&str>,
        tool: &str,
        _arguments: Value,
    ) -> Result<Vec<String>, String> {
        Err(format!("no server is connected that has `{tool}`"))
    }
}
