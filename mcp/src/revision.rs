//! The two eras of the protocol. Up to 2025-11-25 a client opens a *session* with `initialize`. From
//! 2026-07-28 it is *stateless*, and says who it is in the `_meta` of every request.

use std::borrow::Cow;

use crate::json::{self, Object};
use crate::{Kind, Message};

/// The first stateless revision.
pub const STATELESS: &str = "2026-07-28";
/// The revisions with sessions, the newest first.
pub const WITH_SESSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

pub(crate) const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
pub(crate) const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
/// The key in a result's `_meta` that names a stateless server.
pub const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
/// The key in `_meta` that ties a notification to its `subscriptions/listen`.
pub const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

/// How this proxy names itself, as JSON.
pub const IMPLEMENTATION: &str =
    concat!(r#"{"name":"foldout","version":""#, env!("CARGO_PKG_VERSION"), r#""}"#);

impl Message {
    /// The revision that a stateless request names.
    pub fn stateless_version(&self) -> Option<Cow<'_, str>> {
        self.find_text(&["_meta", VERSION])
    }

    /// Whether it is from a stateless client.
    pub fn is_stateless(&self) -> bool {
        self.find(&["_meta", VERSION]).is_some()
    }

    /// The client's capabilities as JSON, if this is `initialize` or a stateless request.
    pub fn client_capabilities(&self) -> Option<&str> {
        self.about_client("capabilities", CAPABILITIES)
    }

    /// The client's name and version as JSON, if this is `initialize` or a stateless request.
    pub fn client_info(&self) -> Option<&str> {
        self.about_client("clientInfo", CLIENT_INFO)
    }

    fn about_client(&self, in_handshake: &str, in_meta: &str) -> Option<&str> {
        match self.method() {
            "initialize" if !self.is_stateless() => self.find(&[in_handshake]),
            _ => self.find(&["_meta", in_meta]),
        }
    }

    /// A request of our own on behalf of this one's client: in its era, and in its trace.
    pub fn sibling(&self, method: &str, params: &str) -> Self {
        let mut meta = Object::default();
        for key in [VERSION, CAPABILITIES, CLIENT_INFO].into_iter().chain(crate::headers::TRACE_CONTEXT) {
            if let Some(value) = self.find(&["_meta", key]) {
                meta.set(key, value);
            }
        }
        let request = Self::request(method, params);
        if meta.iter().next().is_some() { request.with(&["_meta"], &meta.to_json()) } else { request }
    }

    /// Our own reply to this request, with the fields that its era requires.
    pub fn answer(&self, result: &str) -> Self {
        let reply = Self::result(self.id(), result);
        if self.is_stateless() { completed(reply, self.method()) } else { reply }
    }
}

/// `reply` with the fields that a stateless client requires of a result of `method`.
pub fn completed(reply: Message, method: &str) -> Message {
    let Some(mut result) = Object::parse(reply.body()).filter(|_| reply.kind() == Kind::Result) else {
        return reply;
    };
    let is_cacheable = method.ends_with("/list") || matches!(method, "resources/read" | "server/discover");
    let fields = [("resultType", r#""complete""#), ("ttlMs", "0"), ("cacheScope", r#""private""#)];
    for (key, value) in fields.into_iter().take(if is_cacheable { 3 } else { 1 }) {
        if result.get(key).is_none() {
            result.set(key, value);
        }
    }
    let result = result.to_json();
    reply.with_body(&result)
}

/// The revision to answer an `initialize` with, when the choice is ours.
pub fn negotiated(initialize: &Message) -> &'static str {
    let asked = initialize.find_text(&["protocolVersion"]).unwrap_or_default();
    WITH_SESSIONS.into_iter().find(|version| *version == asked).unwrap_or(WITH_SESSIONS[0])
}

/// The error for a stateless request in a revision that we cannot answer in ourselves.
pub fn unsupported(request: &Message) -> Option<Message> {
    let asked = request.stateless_version().filter(|version| version != STATELESS)?;
    let data = format!(r#"{{"supported":["{STATELESS}"],"requested":{}}}"#, json::quote(&asked));
    let error =
        Message::error(request.id(), crate::code::UNSUPPORTED_VERSION, "unsupported protocol version");
    Some(error.with(&["data"], &data))
}
