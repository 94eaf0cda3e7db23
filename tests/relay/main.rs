//! `foldout wrap`, against fake and real servers.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod config;
mod faults;
mod folding;
mod official;
mod remote;
mod sections;
mod transparency;

use foldout_test_support::Client;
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
