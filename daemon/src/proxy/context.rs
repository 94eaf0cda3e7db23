//! What the steps of a request share: the state of its session, and one snapshot of the config.

use std::sync::{Arc, OnceLock};

use foldout_mcp::{Message, json};
use parking_lot::Mutex;
use tokio::time::timeout;

use super::catalog::{Catalog, ToolFacts};
use super::recent::Recent;
use super::tasks::Tasks;
use crate::app::{App, random_id};
use crate::clients;
use crate::config::Toolset;
use crate::folder::{Folder, FollowUp, Reader};
use crate::journal::Journal;
use crate::servers::Backend;
use crate::tools::{self, Tool, read_section};

/// The handle of the latest folded result of each call, by the call's key.
pub type LatestResults = Recent<blake3::Hash, String>;

/// What a session keeps between requests.
pub struct SessionState {
    pub owner: String,
    /// 32 hex digits, under which its calls are recorded.
    pub context_id: String,
    pub backend: Box<dyn Backend>,
    pub journal: Journal,
    pub catalog: Catalog,
    pub latest: Arc<LatestResults>,
    pub tasks: Tasks,
    /// The reply limit of the client that sent `initialize`, if it is known to have one.
    pub client_limit: Mutex<Option<usize>>,
    /// What the server calls itself.
    pub server_name: OnceLock<String>,
}

impl SessionState {
    pub fn new(owner: &str, backend: Box<dyn Backend>, journal: Journal, latest: Arc<LatestResults>) -> Self {
        Self {
            owner: owner.to_owned(),
            context_id: random_id(),
            backend,
            journal,
            catalog: Catalog::default(),
            latest,
            tasks: Tasks::default(),
            client_limit: Mutex::default(),
            server_name: OnceLock::new(),
        }
    }
}

#[derive(Clone)]
pub struct Context {
    pub session: Arc<SessionState>,
    pub app: Arc<App>,
}

impl Context {
    pub fn folder(&self) -> Folder {
        Folder::new(self.app.clone(), self.session.journal.clone())
    }

    pub fn has_toolset(&self, toolset: Toolset) -> bool {
        self.toolsets().contains(&toolset)
    }

    pub fn own_tools(&self) -> Vec<Arc<dyn Tool>> {
        tools::enabled(&self.app, self.toolsets())
    }

    fn toolsets(&self) -> &[Toolset] {
        self.app.config.toolsets.as_deref().unwrap_or(self.session.backend.default_toolsets())
    }

    /// The client of `request`, as a reader of folded results.
    pub fn reader(&self, request: &Message) -> Reader {
        let follow_up = if self.has_toolset(Toolset::Read) {
            FollowUp::Tool(self.session.catalog.listed_name(read_section::NAME))
        } else {
            FollowUp::SectionParameter
        };
        Reader { owner: self.session.owner.clone(), follow_up, limit: Some(self.reply_limit(request)) }
    }

    /// The most bytes that the client of `request` should get in one reply.
    pub fn reply_limit(&self, request: &Message) -> usize {
        let config = &self.app.config;
        config
            .max_reply_bytes
            .or_else(|| *self.session.client_limit.lock())
            .or_else(|| client_limit(request))
            .unwrap_or_else(|| config.reply_bytes())
    }

    /// A server's name in records. A wrapped one that the config lacks goes by its own name, not `npx`.
    pub fn server_label(&self, server: &str) -> String {
        match self.session.server_name.get() {
            Some(own_name) if !self.app.config.servers.contains_key(server) => own_name.clone(),
            _ => server.to_owned(),
        }
    }

    /// The facts of the tool that the client calls `name`. If it is not yet known, the servers are asked.
    pub async fn tool_facts(&self, name: &str, request: &Message) -> ToolFacts {
        if self.session.catalog.get(name).is_none() {
            self.load_catalog(request).await;
        }
        self.session.catalog.get(name).unwrap_or_default()
    }

    /// Asks the servers for their tools, on behalf of the client of `request`.
    pub async fn load_catalog(&self, request: &Message) {
        let listing = self.session.backend.tools(&self.app, request);
        if let Ok(Ok(definitions)) = timeout(self.app.config.limits.list_timeout(), listing).await {
            self.session.catalog.learn(&definitions, &self.app.config, &self.own_tools());
            self.session.catalog.mark_complete();
        }
    }
}

/// The reply limit of the client that `request` names, if it is known to cut longer replies.
pub fn client_limit(request: &Message) -> Option<usize> {
    clients::reply_limit(&json::find_text(request.client_info()?, &["name"])?)
}
