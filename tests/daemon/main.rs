//! `foldout serve` and `foldout connect`.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod access;
mod eras;
mod isolation;
mod lifecycle;
mod merged;

use foldout_test_support::samples::{call, stateless};
use foldout_test_support::{Daemon, HttpSession, HttpStream, Reply, Sandbox, is_running, wait_for};
use serde_json::{Value, json};

/// The servers `one`, `common` (shared) and `modern` (stateless), with `extra` at the top level.
fn config(sandbox: &Sandbox, mut extra: Value) -> Value {
    let servers = &mut extra["servers"];
    servers["one"] = sandbox.fake_server_entry(&[]);
    servers["common"] = sandbox.fake_server_entry(&[]);
    servers["common"]["shared"] = json!(true);
    servers["modern"] = sandbox.fake_server_entry(&["--stateless"]);
    extra
}

fn serve(sandbox: &Sandbox, extra: Value) -> Daemon {
    sandbox.configure(config(sandbox, extra));
    sandbox.serve()
}

/// Sends a request as a client of 2026-07-28.
fn begin_stateless(client: &HttpSession, method: &str, params: Value) -> HttpStream {
    let mut client = client.clone();
    client.set_header("MCP-Protocol-Version", "2026-07-28");
    client.set_header("Mcp-Method", method);
    if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
        client.set_header("Mcp-Name", name);
    }
    client.begin(method, stateless(params))
}

fn call_stateless(client: &HttpSession, tool: &str, arguments: Value) -> Reply {
    Reply::new(begin_stateless(client, "tools/call", call(tool, arguments)).finish().json()["result"].take())
}

/// The process id in a reply of the fake server's `process`.
fn pid(reply: &Reply) -> u32 {
    reply.json()["pid"].as_u64().unwrap().try_into().unwrap()
}

fn wait_for_end(pid: u32) {
    wait_for("the process to end", || (!is_running(pid)).then_some(()));
}

fn tool_names(session: &HttpSession) -> Vec<String> {
    let tools = session.request("tools/list", json!({}));
    tools["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}
