//! The commands that install foldout and look after it, on the real binary with a home of its own.
#![cfg(unix)]

mod doctor;
mod hook;
mod manual;
mod read_permission;
mod service;
mod setup;
mod setup_access;
mod setup_clients;
mod setup_daemon;
mod setup_hooks;
mod setup_secrets;
mod temporary;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use foldout_test_support::{Client, Sandbox};
use serde_json::Value;

/// Writes a file below the sandbox's `HOME`.
fn write(sandbox: &Sandbox, path: &str, text: impl ToString) -> PathBuf {
    let path = sandbox.root().join(path);
    fs::create_dir_all(path.parent().expect("a directory")).expect("a writable sandbox");
    fs::write(&path, text.to_string()).expect("a writable sandbox");
    path
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).expect("a file")
}

fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&read(path)).expect("JSON")
}

/// A TOML file, as Python reads it.
fn read_toml(path: impl AsRef<Path>) -> Value {
    let script = "import json, sys, tomllib; print(json.dumps(tomllib.load(open(sys.argv[1], 'rb'))))";
    let output = Command::new("python3").args(["-c", script]).arg(path.as_ref()).output().expect("Python");
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("not TOML: {}", read(path)))
}

/// `text` without what differs from run to run.
fn masked(sandbox: &Sandbox, text: &str) -> String {
    let binary = sandbox.binary().canonicalize().expect("the binary");
    text.replace(&binary.display().to_string(), "/bin/foldout")
        .replace(&sandbox.root().display().to_string(), "~")
}

/// Starts an entry of a client's config as a client would: with its own variables, and few others.
fn launch(sandbox: &Sandbox, entry: &Value) -> Client {
    let text = |value: &Value| value.as_str().expect("a string").to_owned();
    let mut command = sandbox.program(text(&entry["command"]));
    command.args(entry["args"].as_array().expect("arguments").iter().map(text)).env_remove("FOLDOUT_HOME");
    command.envs(entry["env"].as_object().into_iter().flatten().map(|(name, value)| (name, text(value))));
    let mut client = sandbox.client(command);
    client.initialize();
    client
}

fn long_log() -> String {
    (0..2_000).map(|n| format!("2026-03-04T10:00:00Z INFO served request {n}\n")).collect()
}
