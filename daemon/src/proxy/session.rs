//! One client's conversation, whatever its transport.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use foldout_mcp::revision::{self, SERVER_INFO};
use foldout_mcp::{Caller, Client, Kind, Message, Upstream, code, json};

use super::backend::ask_daemon;
use super::call::{Call, allows_folding};
use super::catalog::Catalog;
use super::fold::Shape;
use super::merged::lists;
use super::recent::Recent;
use super::{Backend, Generation, Hub, LatestResults, lock};
use crate::app::App;
use crate::http::access::random_id;

/// The reply limit for a client that cuts longer replies itself.
const SHORT_REPLY_BYTES: usize = 8_000;
/// How the names of such clients start, in lower case.
const CUTTING_CLIENTS: [&str; 6] =
    ["visual studio code", "vscode", "vs code", "vscodium", "code - oss", "codex"];

pub struct Session {
    pub(super) hub: Arc<Hub>,
    pub(super) owner: String,
    pub(super) context_id: String,
    pub(super) backend: Backend,
    pub(super) catalog: Mutex<Catalog>,
    pub(super) latest: Arc<LatestResults>,
    pub(super) tasks: Recent<String, Arc<Call>>,
    cuts_replies: AtomicBool,
    /// What a wrapped server calls itself.
    server_name: OnceLock<String>,
    /// By id, the requests that the client may cancel, each with a number of its own.
    in_flight: Mutex<HashMap<String, (u64, Caller)>>,
    accepted: AtomicU64,
}

impl Session {
    pub fn new(hub: Arc<Hub>, owner: &str, backend: Backend, latest: Arc<LatestResults>) -> Arc<Self> {
        Arc::new(Self {
            hub,
            owner: owner.to_owned(),
            context_id: random_id(),
            backend,
            catalog: Mutex::default(),
            latest,
            tasks: Recent::default(),
            cuts_replies: AtomicBool::new(false),
            server_name: OnceLock::new(),
            in_flight: Mutex::default(),
            accepted: AtomicU64::new(0),
        })
    }

    /// Takes any message from the client. The future gives the reply, if there is to be one.
    ///
    /// Call this in the order in which messages came, and start the futures in that order too.
    pub fn accept(
        self: &Arc<Self>,
        message: Message,
        caller: Caller,
    ) -> impl Future<Output = Option<Message>> + use<> {
        let session = self.clone();
        let number = self.accepted.fetch_add(1, Ordering::Relaxed);
        let id = message.id().to_owned();
        let mut is_handled = false;
        if message.kind() == Kind::Request {
            lock(&self.in_flight).insert(id.clone(), (number, caller.clone()));
        } else if message.method() == "notifications/cancelled"
            && let Some((_, cancelled)) =
                lock(&self.in_flight).get(message.find(&["requestId"]).unwrap_or_default())
        {
            cancelled.cancel(Some(message.clone()));
            is_handled = true;
        }
        async move {
            match message.kind() {
                Kind::Request => {
                    let reply = session.respond(message, &caller).await;
                    let mut in_flight = lock(&session.in_flight);
                    if in_flight.get(&id).is_some_and(|(latest, _)| *latest == number) {
                        in_flight.remove(&id);
                    }
                    return reply;
                }
                Kind::Notification if is_handled => {}
                Kind::Notification => Box::pin(session.backend.notify(message)).await,
                Kind::Result | Kind::Error => caller.client().answer(message).await,
            }
            None
        }
    }

    /// Whether `message`, on its way to the client, should first go through [`Self::fold_notice`].
    pub fn may_hold_result(message: &Message) -> bool {
        message.method() == "notifications/tasks" && message.find(&["result"]).is_some()
    }

    /// Folds the result in a notification that a task has ended.
    pub async fn fold_notice(&self, notice: Message) -> Message {
        let task = notice.find_text(&["taskId"]).unwrap_or_default().into_owned();
        self.finish_task(&task, notice, &["result"]).await
    }

    /// Cancels every request in flight.
    pub fn cancel_all(&self) {
        lock(&self.in_flight).values().for_each(|(_, caller)| caller.cancel(None));
    }

    /// Takes on a new config, and tells `client` that its lists may have changed.
    pub fn reconfigure(&self, client: Option<&Client>) {
        self.backend.prune();
        let changed = if matches!(self.backend, Backend::Merged(_)) { 3 } else { 1 };
        for (list, client) in lists::ALL[..changed].iter().zip(client.into_iter().cycle()) {
            client.offer(list.changed());
        }
    }

    async fn respond(self: &Arc<Self>, request: Message, caller: &Caller) -> Option<Message> {
        let generation = self.hub.generation();
        match &self.backend {
            Backend::Daemon(daemon, address) => {
                Box::pin(ask_daemon(&generation.app, daemon, *address, request, caller)).await
            }
            Backend::Merged(_) if let Some(error) = revision::unsupported(&request) => Some(error),
            _ if request.method() == "tools/call" => self.call_tool(&generation, request, caller).await,
            _ => Box::pin(self.respond_to_other(&generation, request, caller)).await,
        }
    }

    async fn respond_to_other(
        &self,
        generation: &Generation,
        request: Message,
        caller: &Caller,
    ) -> Option<Message> {
        let app = &generation.app;
        match request.method() {
            "initialize" | "server/discover" => self.greet(generation, request, caller).await,
            "tools/list" => self.list_tools(generation, request, caller).await,
            "resources/read" if app.config.fold_resources => {
                self.fetch(app, request, Shape::Resource, caller).await
            }
            "prompts/get" if app.config.fold_prompts => self.fetch(app, request, Shape::Prompt, caller).await,
            "tasks/get" | "tasks/result" | "tasks/cancel" | "tasks/update" => {
                self.about_task(app, request, caller).await
            }
            _ => self.backend.reply_to(app, request, caller).await,
        }
    }

    async fn greet(&self, generation: &Generation, request: Message, caller: &Caller) -> Option<Message> {
        if request.method() == "initialize" {
            self.cuts_replies.store(cuts_replies(&request), Ordering::Relaxed);
        }
        let reply = self.backend.reply_to(&generation.app, request, caller).await?;
        let info = reply.find(&["serverInfo"]).or(reply.find(&["_meta", SERVER_INFO]));
        if let Some(name) = info.and_then(|info| json::find_text(info, &["name"])) {
            self.server_name.get_or_init(|| foldout_detectors::clip(&name, 80).into_owned());
        }
        let lacks_tools = reply.kind() == Kind::Result && reply.find(&["capabilities", "tools"]).is_none();
        Some(if lacks_tools && self.adds_tools(generation) {
            reply.with(&["capabilities", "tools"], "{}")
        } else {
            reply
        })
    }

    async fn about_task(&self, app: &App, request: Message, caller: &Caller) -> Option<Message> {
        let task = request.find_text(&["taskId"]).unwrap_or_default().into_owned();
        let is_result = request.method() == "tasks/result";
        let reply = match (&self.backend, self.task_server(&request)) {
            (Backend::Merged(_), Some(upstream)) => upstream.reply_to(request, caller).await?,
            (Backend::Merged(_), None) => {
                Message::error(request.id(), code::INVALID_PARAMS, "there is no such task")
            }
            _ => self.backend.reply_to(app, request, caller).await?,
        };
        Some(self.finish_task(&task, reply, if is_result { &[] } else { &["result"] }).await)
    }

    /// Reads a resource or gets a prompt, and folds it if need be.
    async fn fetch(
        &self,
        app: &Arc<App>,
        request: Message,
        shape: Shape,
        caller: &Caller,
    ) -> Option<Message> {
        let reply = self.backend.reply_to(app, request.clone(), caller).await?;
        // An application draws a `ui:` resource; no model reads it.
        let is_page = request.find_text(&["uri"]).is_some_and(|uri| uri.starts_with("ui://"));
        if reply.kind() == Kind::Error || is_page || !allows_folding(&request) {
            return Some(reply);
        }
        let source = self.source(app, &request, shape).await;
        let server = source.and_then(|upstream| app.config.servers.get(&upstream.server().name));
        let model = server.and_then(|server| server.model.as_deref()).unwrap_or(&app.config.model);
        if !app.engine.folds(model).unwrap_or(false) {
            return Some(reply);
        }
        Some(self.folding(app, &request, model, shape).apply(reply, &[]).await.0)
    }

    /// The server that has the resource or prompt.
    async fn source(&self, app: &App, request: &Message, shape: Shape) -> Option<Arc<Upstream>> {
        let target = match (&self.backend, shape) {
            (Backend::Merged(merged), Shape::Resource) => {
                merged.resource(app, &request.find_text(&["uri"])?, request).await
            }
            (Backend::Merged(merged), _) => {
                merged.find(app, lists::PROMPTS, &request.find_text(&["name"])?, request).await
            }
            (backend, _) => return backend.only_server(),
        };
        target.map(|target| target.upstream)
    }

    /// The most bytes that the client of `request` should get in one reply.
    pub(super) fn reply_limit(&self, app: &App, request: &Message) -> usize {
        let is_cut = || self.cuts_replies.load(Ordering::Relaxed) || cuts_replies(request);
        match app.config.max_reply_bytes {
            None if is_cut() => SHORT_REPLY_BYTES,
            _ => app.config.reply_bytes(),
        }
    }

    /// The server's name in records. A wrapped one that the config lacks goes by its own name, not `npx`.
    pub(super) fn server_label(&self, app: &App, upstream: &Upstream) -> String {
        let name = &upstream.server().name;
        self.server_name.get().filter(|_| !app.config.servers.contains_key(name)).unwrap_or(name).clone()
    }
}

fn cuts_replies(request: &Message) -> bool {
    let name = request.client_info().and_then(|info| json::find_text(info, &["name"]));
    name.is_some_and(|name| CUTTING_CLIENTS.iter().any(|client| name.to_lowercase().starts_with(client)))
}
