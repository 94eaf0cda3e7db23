//! What the merged endpoint says of itself.

use foldout_mcp::revision::{self, IMPLEMENTATION, SERVER_INFO, STATELESS};
use foldout_mcp::{Message, json};

const CAPABILITIES: &str = r#"{"tools":{"listChanged":true},"prompts":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},"completions":{},"logging":{}}"#;
const TASKS: &str = r#"{"cancel":{},"requests":{"tools":{"call":{}}}}"#;

/// The reply to `initialize`.
pub fn initialized(request: &Message) -> Message {
    let version = revision::negotiated(request);
    let capabilities = json::with(CAPABILITIES, &["tasks"], TASKS);
    request.answer(&format!(
        r#"{{"protocolVersion":"{version}","capabilities":{capabilities},"serverInfo":{IMPLEMENTATION}}}"#
    ))
}

/// The reply to `server/discover`.
pub fn discovered(request: &Message) -> Message {
    let result = format!(r#"{{"supportedVersions":["{STATELESS}"],"capabilities":{CAPABILITIES}}}"#);
    request.answer(&result).with(&["_meta", SERVER_INFO], IMPLEMENTATION)
}
