//! The daemon's pages besides `/mcp` and `/healthz`.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use http::{Request, Response};

use crate::app::App;

/// Every set of pages. They are made once, and outlive a reload of the config.
pub fn all() -> Vec<Arc<dyn Routes>> {
    vec![Arc::new(crate::http::inspector::Inspector), Arc::new(crate::journal::usage::metrics::Metrics)]
}

/// A set of pages. Host and Origin are checked before any is asked.
#[async_trait]
pub trait Routes: Send + Sync {
    /// Whether `path` is one of these pages, and if so who may see it.
    fn claims(&self, path: &str) -> Option<Audience>;

    /// Runs on the workers.
    async fn respond(&self, request: Request<Bytes>, visit: Visit) -> Response<Bytes>;
}

/// Who may see a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Without a bearer token the answer is 401.
    TokenHolders,
    /// The page holds no data, or checks the visitor itself.
    Anyone,
}

/// What a page may know.
pub struct Visit {
    pub app: Arc<App>,
    /// The owner of the request's bearer token. Always set for [`Audience::TokenHolders`].
    pub owner: Option<String>,
    pub servers: Vec<ServerHealth>,
    /// The number of open client sessions, of all owners.
    pub sessions: usize,
}

/// How one configured server is doing.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerHealth {
    pub name: String,
    pub state: ServerState,
    /// Its processes or connections that are open now.
    pub running: usize,
    pub starts: u64,
    pub failures: u64,
    /// It holds no secret.
    pub last_error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ServerState {
    /// It starts when it is needed.
    Idle,
    Running,
    /// Its last start or run failed.
    Failing,
}
