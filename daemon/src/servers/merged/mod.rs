//! All the daemon's servers as one.

mod absence;
mod fetcher;
mod handshake;
mod last_known;
mod lists;
mod names;
mod subscription;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use foldout_mcp::{Caller, Kind, Message, Upstream, code, json, revision};
use futures_util::future::{join_all, try_join_all};
use tokio::time::timeout;

use super::backend::{Backend, Target};
use super::connections::{Connections, refuse_probe};
use super::list::{self, List, PROMPTS, RESOURCES, TEMPLATES, TOOLS};
use super::origin::Origin;
use crate::app::App;
use crate::config::Toolset;
use fetcher::{Fetcher, Listing, Order};
use last_known::LastKnown;
use lists::{Lists, MergedList};

/// A probe gets `limits.listMs` divided by this, since a client has one deadline for it and the first list.
const PROBE_SHARE: u32 = 4;
/// The log levels above `warning`.
const ERROR_LEVELS: [&str; 4] = ["error", "critical", "alert", "emergency"];

pub struct Merged {
    connections: Connections,
    owner: String,
    lists: Lists,
    fetcher: Arc<Fetcher>,
    /// Whether the client has set a log level above `warning`.
    wants_only_errors: AtomicBool,
}

#[async_trait]
impl Backend for Merged {
    fn default_toolsets(&self) -> &'static [Toolset] {
        Toolset::ALL
    }

    fn keeps_tool_names(&self) -> bool {
        false
    }

    fn only_server(&self) -> Option<Arc<Upstream>> {
        None
    }

    fn origin(&self) -> Option<&Origin> {
        self.connections.origin()
    }

    fn refusal(&self, request: &Message) -> Option<Message> {
        revision::unsupported(request)
    }

    async fn tool(&self, app: &App, name: &str, request: &Message) -> Result<Target, Box<Message>> {
        self.find(app, TOOLS, name, request).await.ok_or_else(|| Box::new(unknown(request, "tool", name)))
    }

    async fn tools(&self, app: &App, request: &Message) -> anyhow::Result<Vec<String>> {
        Ok(self.gather(app, TOOLS, request).await.items)
    }

    async fn server_of(&self, app: &App, request: &Message) -> Option<Arc<Upstream>> {
        let target = match request.method() {
            "resources/read" => self.resource(app, &request.find_text(&["uri"])?, request).await,
            _ => self.find(app, PROMPTS, &request.find_text(&["name"])?, request).await,
        };
        target.map(|target| target.upstream)
    }

    async fn reply_to(&self, app: &App, request: Message, caller: &Caller) -> Option<Message> {
        if let Some(list) = list::ALL.into_iter().find(|list| list.method == request.method()) {
            return Some(self.list(app, list, &request, caller).await);
        }
        let has_session = !request.is_stateless();
        match request.method() {
            "initialize" if has_session => Some(self.initialize(&request)),
            "ping" if has_session => Some(request.answer("{}")),
            "logging/setLevel" if has_session => Some(self.set_log_level(app, &request)),
            "resources/subscribe" | "resources/unsubscribe" if has_session => {
                self.about_resource(app, request, &["uri"], caller).await
            }
            "server/discover" if !has_session => Some(self.discover(app, &request).await),
            "subscriptions/listen" if !has_session => {
                let late_lists = self.fetcher.changes.subscribe();
                subscription::listen(&self.connections.all(), late_lists, &request, caller).await;
                None
            }
            "resources/read" => self.about_resource(app, request, &["uri"], caller).await,
            "prompts/get" => self.about_prompt(app, request, &["name"], caller).await,
            "completion/complete" if request.find(&["ref", "uri"]).is_some() => {
                self.about_resource(app, request, &["ref", "uri"], caller).await
            }
            "completion/complete" => self.about_prompt(app, request, &["ref", "name"], caller).await,
            method => {
                let text = format!("`{method}` is not known here; /mcp/<server> passes any method on");
                Some(Message::error(request.id(), code::METHOD_NOT_FOUND, &text))
            }
        }
    }

    async fn reply_about_task(
        &self,
        request: Message,
        began_on: Option<Arc<Upstream>>,
        caller: &Caller,
    ) -> Option<Message> {
        match began_on {
            Some(upstream) => upstream.reply_to(request, caller).await,
            None => Some(Message::error(request.id(), code::INVALID_PARAMS, "there is no such task")),
        }
    }

    async fn notify(&self, notification: Message) {
        let upstreams = self.connections.all();
        join_all(upstreams.iter().map(|upstream| upstream.notify(notification.clone()))).await;
    }

    fn reconfigure(&self) -> &'static [List] {
        self.connections.prune();
        // Templates share the notification of resources.
        &[TOOLS, PROMPTS, RESOURCES]
    }
}

impl Merged {
    pub fn new(connections: Connections, owner: &str) -> Self {
        Self {
            connections,
            owner: owner.to_owned(),
            lists: Lists::default(),
            fetcher: Fetcher::new(),
            wants_only_errors: AtomicBool::new(false),
        }
    }

    fn initialize(&self, request: &Message) -> Message {
        if let Some(attachment) = self.connections.attachment() {
            attachment.begin_session(request);
        }
        handshake::initialized(request)
    }

    /// A client that stays connected becomes stateless only if all servers are, since the others could not
    /// ask it for roots or input.
    async fn discover(&self, app: &App, probe: &Message) -> Message {
        if self.connections.attachment().is_none() {
            return handshake::discovered(probe);
        }
        let upstreams = self.connections.all();
        let probes = upstreams
            .iter()
            .map(|upstream| async { upstream.is_stateless(probe).await.then_some(()).ok_or(()) });
        match timeout(app.config.limits.list_timeout() / PROBE_SHARE, try_join_all(probes)).await {
            Ok(Ok(_)) => handshake::discovered(probe),
            Ok(Err(())) | Err(_) => refuse_probe(probe),
        }
    }

    /// The reply to a request for `list`, which says what it lacks.
    async fn list(&self, app: &App, list: List, request: &Message, caller: &Caller) -> Message {
        let MergedList { items, absences } = self.gather(app, list, request).await;
        let takes_warnings = !request.is_stateless() && !self.wants_only_errors.load(Ordering::Relaxed);
        for absence in &absences {
            absence.log(list);
            if takes_warnings && let Some(warning) = absence.warning(list) {
                caller.outlet().send(warning).await.ok();
            }
        }
        absence::marked(request.answer(&json::with("{}", &[list.key], &json::array(items))), &absences)
    }

    async fn gather(&self, app: &App, list: List, request: &Message) -> MergedList {
        self.gather_from(&self.connections.all(), app, list, request).await
    }

    async fn gather_from(
        &self,
        upstreams: &[Arc<Upstream>],
        app: &App,
        list: List,
        request: &Message,
    ) -> MergedList {
        let fetches = upstreams.iter().map(|upstream| async {
            let Some(launch) = self.connections.launch_of(upstream) else {
                // A reload has just replaced it, and the client will be told.
                return Listing::Current(Vec::new());
            };
            let order = Order {
                list,
                upstream: upstream.clone(),
                request: request.sibling(list.method, "{}"),
                last_known: LastKnown::new(app, &self.owner, &upstream.server().name, launch, list),
                wait: app.config.limits.list_timeout(),
                client: self.connections.session_client().map(Arc::downgrade).unwrap_or_default(),
            };
            self.fetcher.fetch(order).await
        });
        self.lists.merge(list, upstreams, join_all(fetches).await)
    }

    /// The tool or prompt that is listed as `name`, even if this client has not asked for the list.
    async fn find(&self, app: &App, list: List, name: &str, request: &Message) -> Option<Target> {
        let mut candidates = self.connections.all();
        candidates.retain(|upstream| names::may_belong(name, &upstream.server().name));
        if let Some(target) = self.listed(&candidates, list, name) {
            return Some(target);
        }
        self.gather_from(&candidates, app, list, request).await;
        // An unlisted name goes to the server that it starts with: one that is down then says why, and one
        // that hides the tool still runs it.
        self.listed(&candidates, list, name).or_else(|| {
            first(&candidates, |server| Some(name.strip_prefix(server)?.strip_prefix("__")?.to_owned()))
        })
    }

    fn listed(&self, upstreams: &[Arc<Upstream>], list: List, name: &str) -> Option<Target> {
        first(upstreams, |server| self.lists.own_name(server, list, name))
    }

    async fn about_prompt(
        &self,
        app: &App,
        request: Message,
        path: &[&str],
        caller: &Caller,
    ) -> Option<Message> {
        let name = request.find_text(path).unwrap_or_default().into_owned();
        match self.find(app, PROMPTS, &name, &request).await {
            Some(target) => {
                target.upstream.reply_to(request.with(path, &json::quote(&target.name)), caller).await
            }
            None => Some(unknown(&request, "prompt", &name)),
        }
    }

    /// Asks the server that lists the resource. One that no list names, such as a link in a tool's
    /// result, is asked of each server in turn.
    async fn about_resource(
        &self,
        app: &App,
        request: Message,
        path: &[&str],
        caller: &Caller,
    ) -> Option<Message> {
        let uri = request.find_text(path).unwrap_or_default();
        if let Some(Target { upstream, name }) = self.resource(app, &uri, &request).await {
            let reply = upstream.reply_to(request.with(path, &json::quote(&name)), caller).await?;
            return Some(if name == uri { reply } else { relabelled(reply, &name, &uri) });
        }
        for upstream in self.connections.all() {
            let asking = upstream.request(request.clone(), caller);
            if let Ok(Ok(reply)) = timeout(app.config.limits.list_timeout(), asking).await
                && reply.kind() == Kind::Result
            {
                return Some(reply);
            }
        }
        let code = if request.is_stateless() { code::INVALID_PARAMS } else { code::RESOURCE_NOT_FOUND };
        let error = Message::error(request.id(), code, "no server has this resource");
        Some(error.with(&["data", "uri"], &json::quote(&uri)))
    }

    /// The resource that is listed as `uri`, even if this client has not asked for the lists.
    async fn resource(&self, app: &App, uri: &str, request: &Message) -> Option<Target> {
        if let Some(target) = self.known_resource(uri) {
            return Some(target);
        }
        tokio::join!(self.gather(app, RESOURCES, request), self.gather(app, TEMPLATES, request));
        self.known_resource(uri)
    }

    fn known_resource(&self, uri: &str) -> Option<Target> {
        let upstreams = self.connections.all();
        first(&upstreams, |server| names::own_uri(uri, server).map(str::to_owned))
            .or_else(|| self.listed(&upstreams, RESOURCES, uri))
            .or_else(|| {
                first(&upstreams, |server| self.lists.fits_template(server, uri).then(|| uri.to_owned()))
            })
    }

    fn set_log_level(&self, app: &App, request: &Message) -> Message {
        let level = request.find_text(&["level"]).unwrap_or_default();
        self.wants_only_errors.store(ERROR_LEVELS.contains(&level.as_ref()), Ordering::Relaxed);
        for upstream in self.connections.all() {
            let request = request.clone();
            let setting = async move { upstream.request(request, &Caller::nobody()).await };
            tokio::spawn(timeout(app.config.limits.list_timeout(), setting));
        }
        request.answer("{}")
    }
}

/// The reply to `resources/read`, with the resource under the URI that the client asked for.
fn relabelled(reply: Message, own_uri: &str, uri: &str) -> Message {
    let Some(contents) = reply.find(&["contents"]).and_then(json::items) else { return reply };
    let contents = contents.into_iter().map(|content| match json::find_text(content, &["uri"]) {
        Some(own) if own == own_uri => json::with(content, &["uri"], &json::quote(uri)),
        _ => content.to_owned(),
    });
    reply.with(&["contents"], &json::array(contents))
}

/// The first of `upstreams` for whose server `own_name` has an answer.
fn first(upstreams: &[Arc<Upstream>], own_name: impl Fn(&str) -> Option<String>) -> Option<Target> {
    upstreams.iter().find_map(|upstream| {
        Some(Target { name: own_name(&upstream.server().name)?, upstream: upstream.clone() })
    })
}

fn unknown(request: &Message, kind: &str, name: &str) -> Message {
    let text = format!("there is no {kind} `{name}`; names here are <server>__<name>");
    Message::error(request.id(), code::INVALID_PARAMS, &text)
}
