//! One JSON-RPC message, kept as the text that was sent.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use http::{HeaderName, HeaderValue};

use crate::budget::{Reservation, UNCOUNTED_BYTES};
use crate::json::{self, Object};

/// Enough for the usual members around a body, so that a large one is copied once.
const ENVELOPE_BYTES: usize = 96;

/// JSON-RPC and MCP error codes.
#[allow(missing_docs)]
pub mod code {
    pub const PARSE_ERROR: i64 = -32700;
    pub const INVALID_REQUEST: i64 = -32600;
    pub const METHOD_NOT_FOUND: i64 = -32601;
    pub const INVALID_PARAMS: i64 = -32602;
    pub const INTERNAL_ERROR: i64 = -32603;
    pub const SERVER_ERROR: i64 = -32000;
    pub const RESOURCE_NOT_FOUND: i64 = -32002;
    pub const HEADER_MISMATCH: i64 = -32020;
    pub const MISSING_CAPABILITY: i64 = -32021;
    pub const UNSUPPORTED_VERSION: i64 = -32022;
}

/// What a message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It has a method and an id.
    Request,
    /// It has a method and no id.
    Notification,
    /// The reply to a request that succeeded.
    Result,
    /// The reply to a request that failed.
    Error,
}

impl Kind {
    fn body_key(self) -> &'static str {
        match self {
            Self::Request | Self::Notification => "params",
            Self::Result => "result",
            Self::Error => "error",
        }
    }
}

/// A message. Its *body* is its `params`, `result` or `error`. Clones share the text.
#[derive(Clone, Debug)]
pub struct Message {
    text: Arc<String>,
    kind: Kind,
    method: String,
    id: Option<Range<usize>>,
    body: Option<Range<usize>>,
    /// The `Mcp-Param-*` headers that came with it, for a remote server.
    pub(crate) headers: Vec<(HeaderName, HeaderValue)>,
    /// The room that a server's large message takes up.
    pub(crate) reservation: Option<Arc<Reservation>>,
}

impl Message {
    /// Reads a message, or gives `text` back if it is none.
    pub fn parse(text: String) -> Result<Self, String> {
        let Some(object) = Object::parse(&text) else { return Err(text) };
        let given = |key| object.get(key).filter(|value| *value != "null");
        let method = object.text("method");
        let id = object.get("id");
        let kind = match method {
            Some(_) if given("id").is_some() => Kind::Request,
            Some(_) => Kind::Notification,
            None if given("error").is_some() && id.or(object.get("jsonrpc")).is_some() => Kind::Error,
            None if object.get("result").is_some() && id.is_some() => Kind::Result,
            None => return Err(text),
        };
        let id = id.map(|id| place_in(&text, id));
        let body = object.get(kind.body_key()).map(|body| place_in(&text, body));
        let method = method.unwrap_or_default().into_owned();
        Ok(Self { text: Arc::new(text), kind, method, id, body, headers: Vec::new(), reservation: None })
    }

    fn new(kind: Kind, id: Option<&str>, method: &str, body: &str) -> Self {
        let mut text = String::with_capacity(body.len() + ENVELOPE_BYTES);
        text.push_str(r#"{"jsonrpc":"2.0""#);
        let id = id.map(|id| push_member(&mut text, "id", id));
        if !method.is_empty() {
            push_member(&mut text, "method", &json::quote(method));
        }
        let body = Some(push_member(&mut text, kind.body_key(), body));
        text.push('}');
        let method = method.to_owned();
        Self { text: Arc::new(text), kind, method, id, body, headers: Vec::new(), reservation: None }
    }

    /// A request of our own. It gets its id when it is sent.
    pub fn request(method: &str, params: &str) -> Self {
        Self::new(Kind::Request, Some(r#""""#), method, params)
    }

    /// A notification.
    pub fn notification(method: &str, params: &str) -> Self {
        Self::new(Kind::Notification, None, method, params)
    }

    /// A successful reply to the request with this id.
    pub fn result(id: &str, result: &str) -> Self {
        Self::new(Kind::Result, Some(id), "", result)
    }

    /// An error reply to the request with this id.
    pub fn error(id: &str, code: i64, text: &str) -> Self {
        Self::new(Kind::Error, Some(id), "", &format!(r#"{{"code":{code},"message":{}}}"#, json::quote(text)))
    }

    /// What it is.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether it answers a request.
    pub fn is_reply(&self) -> bool {
        matches!(self.kind, Kind::Result | Kind::Error)
    }

    /// Empty for a reply.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The id as JSON; `null` if there is none.
    pub fn id(&self) -> &str {
        self.id.clone().map_or("null", |place| &self.text[place])
    }

    /// The body as JSON; `{}` if there is none.
    pub fn body(&self) -> &str {
        self.body.clone().map_or("{}", |place| &self.text[place])
    }

    /// The JSON at a path of keys in the body.
    pub fn find(&self, path: &[&str]) -> Option<&str> {
        json::find(self.body(), path)
    }

    /// The content of the string at a path of keys in the body.
    pub fn find_text(&self, path: &[&str]) -> Option<Cow<'_, str>> {
        json::find_text(self.body(), path)
    }

    /// The code of an error reply.
    pub fn error_code(&self) -> Option<i64> {
        (self.kind == Kind::Error).then(|| self.find(&["code"])?.parse().ok())?
    }

    /// The whole message.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The whole message on one line, with no line end.
    pub fn into_line(self) -> String {
        // In JSON a line end can only be white space.
        match memchr::memchr2(b'\n', b'\r', self.text.as_bytes()) {
            Some(_) => self.text.replace(['\n', '\r'], " "),
            None => Arc::unwrap_or_clone(self.text),
        }
    }

    /// The same message under another id.
    #[must_use]
    pub fn with_id(mut self, id: &str) -> Self {
        let Some(old) = self.id.clone() else { return self.with_member("id", id) };
        if self.id() != id {
            Arc::make_mut(&mut self.text).replace_range(old.clone(), id);
            self.id = Some(old.start..old.start + id.len());
            self.body = self.body.map(|body| moved(body, &old, id.len()));
        }
        self
    }

    /// A copy of the message with another body.
    #[must_use]
    pub fn with_body(&self, body: &str) -> Self {
        let Some(old) = &self.body else { return self.clone().with_member(self.kind.body_key(), body) };
        let mut text = String::with_capacity(self.text.len() - old.len() + body.len() + 1);
        text.extend([&self.text[..old.start], body, &self.text[old.end..]]);
        // A large message that was edited still needs its room. One that was folded does not.
        let reservation = self.reservation.clone().filter(|_| text.len() > UNCOUNTED_BYTES);
        Self {
            text: Arc::new(text),
            kind: self.kind,
            method: self.method.clone(),
            id: self.id.clone().map(|id| moved(id, old, body.len())),
            body: Some(old.start..old.start + body.len()),
            headers: self.headers.clone(),
            reservation,
        }
    }

    /// A copy of the message with `value` at a path of keys in its body.
    #[must_use]
    pub fn with(&self, path: &[&str], value: &str) -> Self {
        self.with_body(&json::with(self.body(), path, value))
    }

    fn with_member(self, key: &str, value: &str) -> Self {
        match Self::parse(json::with(&self.text, &[key], value)) {
            Ok(message) => Self { headers: self.headers, reservation: self.reservation, ..message },
            Err(_) => self,
        }
    }
}

/// Where `part`, a slice of `text`, lies in it.
fn place_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Adds a member to an unfinished object, and gives the place of its value.
fn push_member(object: &mut String, key: &str, value: &str) -> Range<usize> {
    object.extend([",\"", key, "\":", value]);
    object.len() - value.len()..object.len()
}

/// Where `place` is once `replaced` has become `length` bytes long.
fn moved(place: Range<usize>, replaced: &Range<usize>, length: usize) -> Range<usize> {
    if place.start < replaced.start {
        return place;
    }
    place.start - replaced.len() + length..place.end - replaced.len() + length
}

/// What two ends must agree on for an id to be the same. Some write `"1"` for `1`, or escape a string anew.
pub(crate) fn id_key(id: &str) -> Cow<'_, str> {
    json::text(id).unwrap_or(id.into())
}
