//! The error replies to what a client sent that is no message.

use foldout_mcp::{Message, code, json};

/// The error reply to `text`, which is not JSON-RPC.
pub fn invalid(text: &str) -> Message {
    match serde_json::from_str::<serde::de::IgnoredAny>(text) {
        Ok(_) => {
            let id = json::find(text, &["id"]).unwrap_or("null");
            Message::error(id, code::INVALID_REQUEST, "this is no JSON-RPC message")
        }
        Err(error) => Message::error("null", code::PARSE_ERROR, &format!("this is not JSON: {error}")),
    }
}

/// The error reply to a message of more than `max_bytes`.
pub fn too_long(id: Option<&str>, max_bytes: usize) -> Message {
    let text = format!("foldout: the message is longer than limits.messageBytes ({max_bytes} bytes)");
    Message::error(id.unwrap_or("null"), code::INVALID_REQUEST, &text)
}
