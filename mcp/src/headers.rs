//! The HTTP headers that mirror parts of a message.

use std::borrow::Cow;
use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderMap, HeaderName, HeaderValue};

use crate::json::{self, Object};
use crate::{Kind, Message};

/// The header that names a session.
pub const SESSION: &str = "mcp-session-id";
/// The header that names the revision.
pub const VERSION: &str = "mcp-protocol-version";
const METHOD: &str = "mcp-method";
const NAME: &str = "mcp-name";
const PARAM: &str = "mcp-param-";
/// W3C trace context, which has the same names as headers and in `_meta`.
pub(crate) const TRACE_CONTEXT: [&str; 3] = ["traceparent", "tracestate", "baggage"];
/// How deep in a tool's arguments a mirrored one is looked for.
const DEEPEST_PARAM: usize = 16;

/// `message` with what a server should get of the headers that it came with. Trace context moves into
/// `_meta`, where a stdio server can see it too. No other header is passed on.
pub fn absorb(mut message: Message, headers: &HeaderMap) -> Message {
    let is_traced = headers.contains_key(TRACE_CONTEXT[0]) && message.kind() == Kind::Request;
    if is_traced && message.find(&["_meta", TRACE_CONTEXT[0]]).is_none() {
        for key in TRACE_CONTEXT {
            if let Some(value) = headers.get(key).and_then(|value| value.to_str().ok()) {
                message = message.with(&["_meta", key], &json::quote(value));
            }
        }
    }
    let params = headers.iter().filter(|(name, _)| name.as_str().starts_with(PARAM));
    message.headers = params.map(|(name, value)| (name.clone(), value.clone())).collect();
    message
}

/// Checks that the headers of a stateless request say what its body says.
pub fn check(request: &Message, headers: &HeaderMap) -> Result<(), String> {
    for (name, expected) in mirrored(request) {
        match headers.get(name).map(decode) {
            None => return Err(format!("the {name} header is missing")),
            Some(value) if value.as_deref() == Some(&expected) => {}
            Some(_) => return Err(format!("the {name} header does not match the body")),
        }
    }
    Ok(())
}

/// The headers to send `message` with.
pub(crate) fn of(message: &Message, params: &ParamHeaders) -> HeaderMap {
    let mut headers = HeaderMap::new();
    for key in TRACE_CONTEXT {
        if let Some(Ok(value)) = message.find_text(&["_meta", key]).map(|value| value.parse()) {
            headers.insert(key, value);
        }
    }
    if message.is_stateless() {
        let standard = mirrored(message).map(|(name, value)| (HeaderName::from_static(name), encode(&value)));
        for (name, value) in standard.chain(params.of(message)).chain(message.headers.iter().cloned()) {
            headers.insert(name, value);
        }
    }
    headers
}

fn mirrored(request: &Message) -> impl Iterator<Item = (&'static str, Cow<'_, str>)> {
    let name = match request.method() {
        "tools/call" | "prompts/get" => request.find_text(&["name"]),
        "resources/read" => request.find_text(&["uri"]),
        "tasks/get" | "tasks/update" | "tasks/cancel" => request.find_text(&["taskId"]),
        _ => None,
    };
    [(VERSION, request.stateless_version()), (METHOD, Some(request.method().into())), (NAME, name)]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
}

fn encoded_part(value: &str) -> Option<&str> {
    value.strip_prefix("=?base64?")?.strip_suffix("?=")
}

fn encode(text: &str) -> HeaderValue {
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && text.trim() == text
        && encoded_part(text).is_none();
    let value = if is_plain { text.into() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) };
    value.parse().expect("printable ASCII is a header value")
}

fn decode(value: &HeaderValue) -> Option<Cow<'_, str>> {
    let value = value.to_str().ok()?;
    match encoded_part(value) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok().map(Cow::Owned),
        None => Some(value.into()),
    }
}

/// For each tool, the arguments that its schema marks with `x-mcp-header`, by their path of keys.
#[derive(Default)]
pub(crate) struct ParamHeaders(HashMap<String, Vec<(HeaderName, Vec<String>)>>);

impl ParamHeaders {
    /// Takes note of one page of `tools/list`.
    pub fn learn(&mut self, page: &Message) {
        for tool in page.find(&["tools"]).and_then(json::items).unwrap_or_default() {
            let Some(name) = json::find_text(tool, &["name"]) else { continue };
            let mut marked = Vec::new();
            collect_marked(json::find(tool, &["inputSchema"]).unwrap_or_default(), &[], &mut marked);
            self.0.insert(name.into_owned(), marked);
        }
    }

    fn of(&self, call: &Message) -> Vec<(HeaderName, HeaderValue)> {
        let tool = call.find_text(&["name"]).filter(|_| call.method() == "tools/call");
        let marked = tool.and_then(|tool| self.0.get(tool.as_ref())).into_iter().flatten();
        marked.filter_map(|(name, path)| Some((name.clone(), argument_header(call, path)?))).collect()
    }
}

/// The argument at `path` in `call`, as the value of a header.
fn argument_header(call: &Message, path: &[String]) -> Option<HeaderValue> {
    let path: Vec<_> = ["arguments"].into_iter().chain(path.iter().map(String::as_str)).collect();
    let value = call.find(&path).filter(|value| *value != "null")?;
    Some(encode(&json::text(value).unwrap_or(value.into())))
}

fn collect_marked(schema: &str, path: &[String], marked: &mut Vec<(HeaderName, Vec<String>)>) {
    if let Some(Ok(name)) =
        json::find_text(schema, &["x-mcp-header"]).map(|name| format!("{PARAM}{name}").parse())
    {
        marked.push((name, path.to_vec()));
    }
    let properties = json::find(schema, &["properties"]).filter(|_| path.len() < DEEPEST_PARAM);
    for (key, inner) in properties.and_then(Object::parse).unwrap_or_default().iter() {
        collect_marked(inner, &[path, &[key.into_owned()]].concat(), marked);
    }
}
