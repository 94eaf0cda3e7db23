//! `foldout wrap`, against fake and real servers.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod clients;
mod config;
mod faults;
mod find;
mod folding;
mod oauth;
mod official;
mod remote;
mod sections;
mod tool_settings;
mod transparency;

use foldout_test_support::{Client, Sandbox};
use serde_json::{Value, json};

/// The messages with this method that the fake server has had.
fn received(client: &mut Client, method: &str) -> Vec<Value> {
    let params = json!({"name": "received", "_meta": {"foldout/fold": false}});
    let all = foldout_test_support::Reply::new(client.request("tools/call", params)).json();
    all.as_array().unwrap().iter().filter(|message| message["method"] == method).cloned().collect()
}

fn tool(tools: &[Value], name: &str) -> Value {
    tools.iter().find(|tool| tool["name"] == name).unwrap_or_else(|| panic!("no tool {name}")).clone()
}

fn wrap_with_tools(sandbox: &Sandbox, tools: &Value) -> Client {
    let mut client = sandbox.start_wrap(&[], &sandbox.fake_server(&["--tools", &tools.to_string()]));
    client.initialize();
    client
}

fn arguments_seen(client: &mut Client) -> Vec<Value> {
    received(client, "tools/call").iter().map(|call| call["params"]["arguments"].clone()).collect()
}

/// Wraps the fake server with shell filters on its input and on its output.
fn wrap_filtered(sandbox: &Sandbox, flags: &[&str], input: &str, output: &str) -> Client {
    let pipeline =
        ["sh".to_owned(), "-c".to_owned(), format!(r#"{input} | "$@" | {output}"#), "sh".to_owned()];
    let mut client = sandbox.start_wrap(&[], &[&pipeline[..], &sandbox.fake_server(flags)].concat());
    client.initialize();
    client
}
