//! What the steps of a request share: the state of its session, and one snapshot of the config.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use foldout_mcp::{Message, json};
use parking_lot::Mutex;
use tokio::time::timeout;

use super::call::{Call, ToolName};
use super::catalog::{Catalog, ToolFacts};
use super::limits::ReplyLimits;
use super::recent::Recent;
use super::tasks::Tasks;
use crate::app::{App, random_id};
use crate::clients::{self, Quirks};
use crate::config::Toolset;
use crate::folder::{Folder, FollowUp, Project, Reader};
use crate::journal::Journal;
use crate::servers::Backend;
use crate::tools::{self, Tool, read_section};

/// The latest folded result of each call and of each tool, by the key of either.
pub type LatestResults = Recent<blake3::Hash, LatestResult>;

#[derive(Clone)]
pub struct LatestResult {
    pub handle: String,
    /// By the wall clock, which runs on while the machine sleeps.
    came_at: SystemTime,
}

impl LatestResult {
    pub fn new(handle: String) -> Self {
        Self { handle, came_at: SystemTime::now() }
    }

    pub fn age(&self) -> Duration {
        self.came_at.elapsed().unwrap_or_default()
    }
}

/// What a session keeps between requests.
pub struct SessionState {
    pub owner: String,
    /// 32 hex digits, under which its calls are recorded.
    pub context_id: String,
    pub backend: Box<dyn Backend>,
    pub journal: Journal,
    pub project: Project,
    pub catalog: Catalog,
    pub latest: Arc<LatestResults>,
    pub tasks: Tasks,
    /// Those of the client that sent `initialize`.
    pub quirks: Mutex<Option<&'static Quirks>>,
    /// What the server calls itself.
    pub server_name: OnceLock<String>,
}

impl SessionState {
    pub fn new(
        owner: &str,
        backend: Box<dyn Backend>,
        journal: Journal,
        project: Project,
        latest: Arc<LatestResults>,
    ) -> Self {
        Self {
            owner: owner.to_owned(),
            context_id: random_id(),
            backend,
            journal,
            project,
            catalog: Catalog::default(),
            latest,
            tasks: Tasks::default(),
            quirks: Mutex::default(),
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
        Folder::new(self.app.clone(), self.session.journal.clone(), self.session.project.clone())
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
        self.reader_for(request, None)
    }

    /// The client that made `call`, as a reader of its result.
    pub fn reader_of(&self, call: &Call) -> Reader {
        let renamed_section =
            self.session.catalog.get(&call.tool.listed).and_then(ToolFacts::renamed_section);
        Reader { renamed_section, ..self.reader_for(&call.asked, Some(&call.tool)) }
    }

    fn reader_for(&self, request: &Message, tool: Option<&ToolName>) -> Reader {
        let follow_up = if self.has_toolset(Toolset::Read) {
            FollowUp::Tool(self.session.catalog.listed_name(read_section::NAME))
        } else {
            FollowUp::SectionParameter
        };
        let ReplyLimits { usual, ceiling } = self.reply_limits(request, tool);
        Reader { limit: Some(usual), ceiling, ..Reader::new(&self.session.owner, follow_up) }
    }

    /// For `request`, which may be a call to a server's `tool`.
    pub fn reply_limits(&self, request: &Message, tool: Option<&ToolName>) -> ReplyLimits {
        ReplyLimits::new(&self.app.config, self.quirks(request).shown_bytes(request), tool)
    }

    /// Those of the client of `request`.
    pub fn quirks(&self, request: &Message) -> &'static Quirks {
        let of_session = *self.session.quirks.lock();
        of_session.or_else(|| quirks_named_in(request)).unwrap_or(&Quirks::NONE)
    }

    /// A server's name in records. A wrapped one that the config lacks goes by its own name, not `npx`.
    pub fn server_label(&self, server: &str) -> String {
        match self.session.server_name.get() {
            Some(own_name) if !self.app.config.servers.contains_key(server) => own_name.clone(),
            _ => server.to_owned(),
        }
    }

    /// The facts of the tool that the client calls `name`. If it is not yet known, the servers are asked.
    pub async fn tool_facts(&self, name: &str, request: &Message) -> Option<ToolFacts> {
        if self.session.catalog.get(name).is_none() {
            self.load_catalog(request).await;
        }
        self.session.catalog.get(name)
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

/// Those of the client that `request` names, if it is a known one.
pub fn quirks_named_in(request: &Message) -> Option<&'static Quirks> {
    let name = json::find_text(request.client_info()?, &["name"])?;
    Some(&clients::by_mcp_name(&name)?.quirks)
}
