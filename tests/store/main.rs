//! The store, the usage figures and the inspector's API, through the real binary.
#![allow(clippy::unwrap_used)]

mod commands;
mod faults;
mod health;
mod pages;
mod savings;
mod valkey;

use foldout_test_support::{Client, Sandbox};
use serde_json::{Value, json};

/// JSON that is too long for one reply from 400 records up, and differs with `name`.
fn records(name: &str, count: usize) -> String {
    let record = |id| json!({"id": id, "name": format!("{name}-{id}"), "note": "nothing to report here"});
    Value::from_iter((0..count).map(record)).to_string()
}

/// Fetches `text` through the proxy, and gives its handle.
#[track_caller]
fn fold(sandbox: &Sandbox, client: &mut Client, name: &str, text: &str) -> String {
    sandbox.put(name, text);
    client.call("get", json!({"path": name})).handle().to_owned()
}

/// The original behind `handle`, as a new process finds it.
#[track_caller]
fn stored(sandbox: &Sandbox, handle: &str) -> String {
    sandbox.run(&["read", handle, "raw", "--all"]).ok()
}
