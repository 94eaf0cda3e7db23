//! All the daemon's servers as one.

pub(super) mod lists;
mod names;

use std::sync::Arc;
use std::time::Duration;

use foldout_mcp::revision::{self, IMPLEMENTATION, SERVER_INFO, STATELESS, SUBSCRIPTION};
use foldout_mcp::{Caller, Client, Kind, Message, Upstream, code, json};
use futures_util::future::join_all;
use tokio::time::timeout;

use super::Members;
use super::backend::Target;
use crate::app::App;
use lists::{List, Lists, PROMPTS, RESOURCES, TEMPLATES, TOOLS};

const CAPABILITIES: &str = r#"{"tools":{"listChanged":true},"prompts":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},"completions":{},"logging":{}}"#;
const TASKS: &str = r#"{"cancel":{},"requests":{"tools":{"call":{}}}}"#;
/// How many changes may wait for one listener.
const WAITING_CHANGES: usize = 64;

pub struct Merged {
    pub(super) members: Members,
    lists: Lists,
}

impl Merged {
    /// `client` is absent for stateless clients.
    pub fn new(members: Members, client: Option<Arc<Client>>) -> Self {
        Self { members, lists: Lists::new(client) }
    }

    pub(super) async fn tools(&self, app: &App, request: &Message) -> Vec<String> {
        self.lists.gather(TOOLS, &self.members.all(), request, patience(app)).await
    }

    pub(super) async fn tool(
        &self,
        app: &App,
        name: &str,
        request: &Message,
    ) -> Result<Target, Box<Message>> {
        self.find(app, TOOLS, name, request).await.ok_or_else(|| Box::new(unknown(request, "tool", name)))
    }

    pub(super) async fn reply_to(&self, app: &App, request: Message, caller: &Caller) -> Option<Message> {
        if let Some(list) = lists::ALL.into_iter().find(|list| list.method == request.method()) {
            let items = self.lists.gather(list, &self.members.all(), &request, patience(app)).await;
            return Some(request.answer(&json::with("{}", &[list.key], &json::array(items))));
        }
        let has_session = !request.is_stateless();
        match request.method() {
            "initialize" if has_session => Some(initialized(&request)),
            "ping" if has_session => Some(request.answer("{}")),
            "logging/setLevel" if has_session => Some(self.set_log_level(app, &request)),
            "resources/subscribe" | "resources/unsubscribe" if has_session => {
                self.about_resource(app, request, &["uri"], caller).await
            }
            "server/discover" if !has_session => Some(discovered(&request)),
            "subscriptions/listen" if !has_session => self.listen(&request, caller).await,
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

    /// The tool or prompt that is listed as `name`, even if this client has not asked for the list.
    pub(super) async fn find(&self, app: &App, list: List, name: &str, request: &Message) -> Option<Target> {
        let mut candidates = self.members.all();
        candidates.retain(|upstream| names::may_belong(name, &upstream.server().name));
        let listed = |server: &str| self.lists.own_name(server, list, name);
        if let Some(target) = first(&candidates, listed) {
            return Some(target);
        }
        self.lists.gather(list, &candidates, request, patience(app)).await;
        // A server that is down then says why, and one that hides a tool still runs it.
        first(&candidates, listed).or_else(|| {
            first(&candidates, |server| Some(name.strip_prefix(server)?.strip_prefix("__")?.to_owned()))
        })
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
        for upstream in self.members.all() {
            if let Ok(Ok(reply)) = timeout(patience(app), upstream.request(request.clone(), caller)).await
                && reply.kind() == Kind::Result
            {
                return Some(reply);
            }
        }
        let code = if request.is_stateless() { code::INVALID_PARAMS } else { code::RESOURCE_NOT_FOUND };
        Some(
            Message::error(request.id(), code, "no server has this resource")
                .with(&["data", "uri"], &json::quote(&uri)),
        )
    }

    pub(super) async fn resource(&self, app: &App, uri: &str, request: &Message) -> Option<Target> {
        let upstreams = self.members.all();
        let known = || {
            first(&upstreams, |server| names::own_uri(uri, server).map(str::to_owned))
                .or_else(|| first(&upstreams, |server| self.lists.own_name(server, RESOURCES, uri)))
                .or_else(|| {
                    first(&upstreams, |server| self.lists.fits_template(server, uri).then(|| uri.to_owned()))
                })
        };
        if known().is_none() {
            join_all(
                [RESOURCES, TEMPLATES]
                    .map(|list| self.lists.gather(list, &upstreams, request, patience(app))),
            )
            .await;
        }
        known()
    }

    fn set_log_level(&self, app: &App, request: &Message) -> Message {
        for upstream in self.members.all() {
            let request = request.clone();
            tokio::spawn(timeout(patience(app), async move {
                upstream.request(request, &Caller::nobody()).await
            }));
        }
        request.answer("{}")
    }

    /// Joins one subscription to each server into the client's one.
    async fn listen(&self, listen: &Message, caller: &Caller) -> Option<Message> {
        const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
        let acknowledged = Message::notification(ACKNOWLEDGED, "{}")
            .with(&["notifications"], listen.find(&["notifications"]).unwrap_or("{}"))
            .with(&["_meta", SUBSCRIPTION], listen.id());
        caller.outlet().send(acknowledged).await.ok()?;
        let (outlet, mut changes) = tokio::sync::mpsc::channel(WAITING_CHANGES);
        let (upstreams, inner) = (self.members.all(), caller.through(outlet));
        let subscriptions = async {
            join_all(upstreams.iter().map(|upstream| upstream.request(listen.clone(), &inner))).await;
            caller.cancelled().await;
        };
        let pass_on = async {
            while let Some(change) = changes.recv().await {
                if !matches!(change.method(), ACKNOWLEDGED | "notifications/cancelled") {
                    caller.outlet().send(change).await.ok();
                }
            }
        };
        tokio::select! {
            () = subscriptions => None,
            () = pass_on => None,
        }
    }
}

/// The reply to `resources/read`, with the resource under the URI that the client asked for.
fn relabelled(reply: Message, own_uri: &str, uri: &str) -> Message {
    let Some(contents) = reply.find(&["contents"]).and_then(json::items) else { return reply };
    let relabel = |content: &str| match json::find_text(content, &["uri"]) {
        Some(own) if own == own_uri => json::with(content, &["uri"], &json::quote(uri)),
        _ => content.to_owned(),
    };
    reply.with(&["contents"], &json::array(contents.into_iter().map(relabel)))
}

/// The first of `upstreams` for whose server `own_name` has an answer.
fn first(upstreams: &[Arc<Upstream>], own_name: impl Fn(&str) -> Option<String>) -> Option<Target> {
    upstreams.iter().find_map(|upstream| {
        Some(Target { name: own_name(&upstream.server().name)?, upstream: upstream.clone() })
    })
}

fn patience(app: &App) -> Duration {
    Duration::from_millis(app.config.limits.list_ms)
}

fn unknown(request: &Message, kind: &str, name: &str) -> Message {
    let text = format!("there is no {kind} `{name}`; names here are <server>__<name>");
    Message::error(request.id(), code::INVALID_PARAMS, &text)
}

fn initialized(request: &Message) -> Message {
    let (version, capabilities) =
        (revision::negotiated(request), json::with(CAPABILITIES, &["tasks"], TASKS));
    request.answer(&format!(
        r#"{{"protocolVersion":"{version}","capabilities":{capabilities},"serverInfo":{IMPLEMENTATION}}}"#
    ))
}

fn discovered(request: &Message) -> Message {
    let result = format!(r#"{{"supportedVersions":["{STATELESS}"],"capabilities":{CAPABILITIES}}}"#);
    request.answer(&result).with(&["_meta", SERVER_INFO], IMPLEMENTATION)
}
