//! A stored result as a value: passed on, saved, found again and combined. And `foldout run`.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod files;
mod real_servers;
mod references;
mod run;
mod several;

use std::fs;
use std::io::Write;

use foldout_test_support::samples::records;
use foldout_test_support::{Client, Reply, Sandbox};
use serde_json::json;

/// Folds 400 tickets with this tag, from a file of that name, and gives the handle.
fn fold_tickets(sandbox: &Sandbox, client: &mut Client, tag: &str) -> String {
    fold(sandbox, client, tag, &records(400, tag))
}

fn fold(sandbox: &Sandbox, client: &mut Client, name: &str, text: &str) -> String {
    sandbox.put(name, text);
    client.call("get", json!({"path": name})).handle().to_owned()
}

/// Folds `text` in a shell, and gives the handle.
fn outline(sandbox: &Sandbox, text: &str) -> String {
    Reply::from_text(&sandbox.run_with_input(&["outline"], text).ok()).handle().to_owned()
}

/// Permissions would not stop root. SQLite also opens a file read-only if its write version is above 2.
fn make_store_read_only(sandbox: &Sandbox) {
    const WRITE_VERSION: usize = 18;
    sandbox.run(&["cache", "gc"]).ok();
    let database = sandbox.home().join("store.db");
    let header = [&fs::read(&database).unwrap()[..WRITE_VERSION], &[3]].concat();
    fs::File::options().write(true).open(database).unwrap().write_all(&header).unwrap();
}
