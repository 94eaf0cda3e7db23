//! Lets a client of one era use a server of the other. A request from server to client cannot cross.

use std::sync::Arc;

use serde_json::json;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::audience::is_change;
use super::handshake::as_stateless;
use super::peer::Peer;
use super::{Failure, Upstream};
use crate::json::{self, Object};
use crate::revision::{
    self, CAPABILITIES, CLIENT_INFO, IMPLEMENTATION, LOG_LEVEL, SERVER_INFO, SUBSCRIPTION, VERSION,
};
use crate::{Caller, Client, Message, code};

/// How many changes may wait for one listener.
const WAITING_CHANGES: usize = 64;
/// Each key of a subscription's filter, and the kind of list that it is about.
const LISTS: [(&str, &str); 3] =
    [("toolsListChanged", "tools"), ("promptsListChanged", "prompts"), ("resourcesListChanged", "resources")];

/// The reply to `initialize`, from a stateless server's reply to `server/discover`.
pub fn initialized(request: &Message, discovered: &Message) -> Message {
    let mut result = Object::default();
    result.set("protocolVersion", json::quote(revision::negotiated(request)));
    result.set(
        "capabilities",
        json::without(discovered.find(&["capabilities"]).unwrap_or("{}"), &["extensions"]),
    );
    result.set("serverInfo", discovered.find(&["_meta", SERVER_INFO]).unwrap_or(IMPLEMENTATION));
    if let Some(instructions) = discovered.find(&["instructions"]) {
        result.set("instructions", instructions);
    }
    request.answer(&result.to_json())
}

/// The reply to `server/discover`, from a server's reply to `initialize`.
fn discovered(request: &Message, greeted: &Message) -> Message {
    let mut result = Object::default();
    result.set("supportedVersions", json::array([json::quote(revision::STATELESS)]));
    result.set("capabilities", json::without(greeted.find(&["capabilities"]).unwrap_or("{}"), &["tasks"]));
    if let Some(instructions) = greeted.find(&["instructions"]) {
        result.set("instructions", instructions);
    }
    let info = greeted.find(&["serverInfo"]).unwrap_or(IMPLEMENTATION);
    request.answer(&result.to_json()).with(&["_meta", SERVER_INFO], info)
}

/// Whether a subscription's `filter` lets `change` through.
fn is_wanted(change: &Message, filter: &str) -> bool {
    let list = LISTS.iter().find(|(_, list)| change.method() == format!("notifications/{list}/list_changed"));
    list.is_none_or(|(key, _)| json::find(filter, &[key]) == Some("true"))
}

impl Upstream {
    /// Sends the request of a client with a session to a stateless server.
    pub(super) async fn for_session_client(
        &self,
        peer: &Peer,
        request: Message,
        caller: &Caller,
    ) -> Result<Message, Failure> {
        if request.method() == "ping" {
            return Ok(request.answer("{}"));
        }
        let request = {
            let state = self.state.lock();
            let request = as_stateless(request, state.greeting.as_ref());
            match state.log_level.as_ref().and_then(|request| request.find(&["level"])) {
                Some(level) => request.with(&["_meta", LOG_LEVEL], level),
                None => request,
            }
        };
        let reply = peer.request(request, caller).await?;
        if reply.find_text(&["resultType"]).is_some_and(|kind| kind == "input_required") {
            let text = format!(
                "foldout: server `{}` needs input from the client, and can ask only a client that speaks MCP 2026-07-28",
                self.server.name
            );
            return Ok(Message::error(reply.id(), code::INTERNAL_ERROR, &text));
        }
        Ok(reply)
    }

    /// Subscribes anew to all of a stateless server's changes that clients with sessions expect.
    pub(super) fn listen_for_sessions(&self, peer: &Arc<Peer>) {
        let mut filter = json!({"resourceSubscriptions": self.audience.uris()});
        for (key, _) in LISTS {
            filter[key] = json!(true);
        }
        let listen = Message::request("subscriptions/listen", &json!({"notifications": filter}).to_string());
        let peer = peer.clone();
        let task = tokio::spawn(async move {
            let (outlet, mut changes) = mpsc::channel(WAITING_CHANGES);
            let caller = Caller::nobody().through(outlet);
            let announce = async {
                while let Some(change) = changes.recv().await {
                    if is_change(change.method()) {
                        let params = json::without(change.body(), &["_meta"]);
                        peer.audience.announce(change.with_body(&params)).await;
                    }
                }
            };
            tokio::select! {
                _ = peer.request(as_stateless(listen, None), &caller) => {}
                () = announce => {}
            }
        });
        self.state.lock().listener = Some(AbortOnDropHandle::new(task));
    }

    /// Sends the request of a stateless client to a server with sessions.
    pub(super) async fn for_stateless_client(
        &self,
        peer: &Peer,
        greeted: &Message,
        request: Message,
        caller: &Caller,
    ) -> Result<Message, Failure> {
        if let Some(error) = revision::unsupported(&request) {
            return Ok(error);
        }
        let method = request.method().to_owned();
        match method.as_str() {
            "server/discover" => return Ok(discovered(&request, greeted)),
            "subscriptions/listen" => return self.listen_for_stateless(peer, &request, caller).await,
            "ping" | "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe" => {
                let text = format!("there is no `{method}` in MCP {}", revision::STATELESS);
                return Ok(Message::error(request.id(), code::METHOD_NOT_FOUND, &text));
            }
            _ => {}
        }
        let mut caller = caller.clone();
        caller.bridged = Some(request.find(&["_meta", LOG_LEVEL]).is_some());
        let meta = request.find(&["_meta"]).unwrap_or("{}");
        let meta = json::without(meta, &[VERSION, CAPABILITIES, CLIENT_INFO, LOG_LEVEL]);
        let reply = peer.request(request.with(&["_meta"], &meta), &caller).await?;
        Ok(match reply.error_code() {
            Some(code::RESOURCE_NOT_FOUND) => reply.with(&["code"], &code::INVALID_PARAMS.to_string()),
            _ => revision::completed(reply, &method),
        })
    }

    /// Serves `subscriptions/listen` from the notifications of a server with sessions.
    async fn listen_for_stateless(
        &self,
        peer: &Peer,
        listen: &Message,
        caller: &Caller,
    ) -> Result<Message, Failure> {
        let filter = listen.find(&["notifications"]).unwrap_or("{}");
        let (outlet, mut changes) = mpsc::channel(WAITING_CHANGES);
        let listener = Client::with_mailbox(outlet);
        self.audience.join(&listener);
        for uri in json::find(filter, &["resourceSubscriptions"]).and_then(json::items).unwrap_or_default() {
            self.audience.set_subscribed(&listener, &json::text(uri).unwrap_or_default(), true);
            peer.request(Message::request("resources/subscribe", "{}").with(&["uri"], uri), caller).await?;
        }
        let acknowledged = Message::notification("notifications/subscriptions/acknowledged", "{}");
        let mut next = acknowledged.with(&["notifications"], filter);
        loop {
            if is_wanted(&next, filter) {
                caller.outlet.send(next.with(&["_meta", SUBSCRIPTION], listen.id())).await.ok();
            }
            next = tokio::select! {
                Some(change) = changes.recv() => change,
                () = caller.cancelled() => return Err(Failure::Cancelled),
                () = peer.gone.cancelled() => return Ok(listen.answer("{}").with(&["_meta", SUBSCRIPTION], listen.id())),
            };
        }
    }
}
