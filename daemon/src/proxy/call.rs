//! A call to a server's tool.

use foldout_detectors::clip;
use foldout_mcp::Message;
use foldout_mcp::json::{self, Object};

use super::fingerprint::fingerprint;
use crate::clients;
use crate::folder::Request;
use crate::servers::Target;

/// How much of a text or of an argument is recorded.
pub const RECORDED_BYTES: usize = 4000;
/// How many arguments of a long call are recorded.
const RECORDED_ARGUMENTS: usize = 64;

/// The names of a server's tool.
pub struct ToolName {
    /// What the client calls it.
    pub listed: String,
    pub server: String,
    /// What its server calls it.
    pub own: String,
}

impl ToolName {
    pub fn new(listed: String, target: &Target) -> Self {
        Self { listed, server: target.upstream.server().name.clone(), own: target.name.clone() }
    }
}

/// A call as it was asked. Records and repeats go by this, and only the server sees [`Call::to_send`].
pub struct Call {
    pub tool: ToolName,
    /// The client's request, once foldout's own parameters have been taken out.
    pub asked: Message,
    /// The values of foldout's own parameters.
    pub find: Option<String>,
    pub section: Option<String>,
    /// Set once `asked` has been shortened, and so no longer gives the key.
    key: Option<blake3::Hash>,
}

impl Call {
    pub fn new(tool: ToolName, asked: Message) -> Self {
        Self { tool, asked, find: None, section: None, key: None }
    }

    /// Whether it asks for a part of its result.
    pub fn asks_for_part(&self) -> bool {
        self.find.is_some() || self.section.is_some()
    }

    /// The view of its result that it asks for.
    pub fn request(&self) -> Request {
        Request { find: self.find.clone(), section: self.section.clone(), ..Request::default() }
    }

    /// The request for the server.
    pub fn to_send(&self) -> Message {
        if self.tool.own == self.tool.listed {
            self.asked.clone()
        } else {
            self.asked.with(&["name"], &json::quote(&self.tool.own))
        }
    }

    /// A JSON object.
    pub fn arguments(&self) -> &str {
        self.asked.find(&["arguments"]).filter(|arguments| arguments.starts_with('{')).unwrap_or("{}")
    }

    /// The same for every repeat of this call.
    pub fn key(&self) -> blake3::Hash {
        self.key.unwrap_or_else(|| self.key_with(self.arguments()))
    }

    /// The same for every call of this tool, and unlike the key of any call.
    pub fn tool_key(&self) -> blake3::Hash {
        fingerprint(&json::array([json::quote(&self.tool.server), json::quote(&self.tool.own)]))
    }

    /// The key that this call would have with other arguments.
    pub fn key_with(&self, arguments: &str) -> blake3::Hash {
        let mut arguments = Object::parse(arguments).unwrap_or_default();
        let names = arguments.iter().map(|(name, _)| name.into_owned());
        let added: Vec<_> = names.filter(|name| clients::is_added_argument(name)).collect();
        for name in added {
            arguments.remove(&name);
        }
        fingerprint(&json::array([
            json::quote(&self.tool.server),
            json::quote(&self.tool.own),
            arguments.to_json(),
        ]))
    }

    /// The arguments, with each long value replaced by a string that holds its start.
    pub fn short_arguments(&self) -> String {
        let arguments = self.arguments();
        if arguments.len() <= RECORDED_BYTES {
            return arguments.to_owned();
        }
        let Some(whole) = Object::parse(arguments) else { return arguments.to_owned() };
        let mut short = Object::default();
        for (name, value) in whole.iter().take(RECORDED_ARGUMENTS) {
            short.set(&name, shortened(value));
        }
        short.to_json()
    }

    /// The call with only as much of its arguments as folding its result needs, to be kept for long.
    pub fn compacted(self) -> Self {
        let key = Some(self.key());
        let asked = self.asked.with(&["arguments"], &self.short_arguments());
        Self { asked, key, ..self }
    }
}

fn shortened(value: &str) -> String {
    if value.len() <= RECORDED_BYTES {
        return value.to_owned();
    }
    // Only the start of a string is kept: a cut object could hide the key that marks a secret.
    match json::text(value) {
        Some(text) => json::quote(&clip(&text, RECORDED_BYTES)),
        None => json::quote("…"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn call(arguments: &Value) -> Call {
        let tool =
            ToolName { listed: "files__get".to_owned(), server: "files".to_owned(), own: "get".to_owned() };
        let params = json!({"name": tool.listed, "arguments": arguments});
        Call::new(tool, Message::request("tools/call", &params.to_string()))
    }

    #[test]
    fn only_the_request_that_is_sent_has_the_servers_name_for_the_tool() {
        let call = call(&json!({}));
        assert_eq!(call.to_send().find(&["name"]), Some(r#""get""#));
        assert_eq!(call.asked.find(&["name"]), Some(r#""files__get""#));
    }

    #[test]
    fn a_compacted_call_is_small_and_keeps_its_key() {
        let whole = call(&json!({"path": "a.py", "content": "x".repeat(1 << 20)}));
        let key = whole.key();
        let compacted = whole.compacted();
        assert!(compacted.asked.as_str().len() < 2 * RECORDED_BYTES);
        assert_eq!(compacted.key(), key);
        assert_eq!(json::find(compacted.arguments(), &["path"]), Some(r#""a.py""#));
    }
}
