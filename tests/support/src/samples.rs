//! Things to send.

use serde_json::{Value, json};

/// A JSON array of `count` records, of about 100 bytes each. The Nth is titled `Ticket N of TAG`.
pub fn records(count: usize, tag: &str) -> String {
    let record = |n: usize| {
        let state = if n.is_multiple_of(3) { "closed" } else { "open" };
        json!({"id": n, "title": format!("Ticket {n} of {tag}"), "state": state, "note": "filler ".repeat(6)})
    };
    Value::from_iter((1..=count).map(record)).to_string()
}

/// `params` as a client of 2026-07-28 sends them.
pub fn stateless(mut params: Value) -> Value {
    let meta = &mut params["_meta"];
    meta["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    if meta["io.modelcontextprotocol/clientCapabilities"].is_null() {
        meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
    }
    params
}

/// The params of `tools/call`.
pub fn call(tool: &str, arguments: Value) -> Value {
    json!({"name": tool, "arguments": arguments})
}

/// The params of a call to the fake server's `wait`, which reports progress under the token `p` and
/// then waits for a file of this name.
pub fn wait_call(tool: &str, file: &str) -> Value {
    json!({"name": tool, "arguments": {"path": file}, "_meta": {"progressToken": "p"}})
}
