//! `foldout serve` and `foldout connect`.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod access;
mod connect;
mod connect_eras;
mod connect_lifecycle;
mod eras;
mod isolation;
mod lifecycle;
mod lists;
mod merged;
mod orphans;

use std::process::Command;

use foldout_test_support::samples::{call, stateless};
use foldout_test_support::{
    Client, Daemon, HttpSession, HttpStream, Reply, Sandbox, is_running, signal, wait_for,
};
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

/// `foldout connect` with `args`, in the directory `project`, whose name is also in `FAKE_PROJECT`.
fn connect_from(sandbox: &Sandbox, project: &str, args: &[&str]) -> Command {
    let directory = sandbox.root().join(project);
    std::fs::create_dir_all(&directory).unwrap();
    let mut command = sandbox.command(&["connect"]);
    command.args(args).current_dir(directory).env("FAKE_PROJECT", project);
    command
}

/// A client of `command`, past its handshake.
fn greeted(sandbox: &Sandbox, command: Command) -> Client {
    let mut client = sandbox.client(command);
    client.initialize();
    client
}

/// Asserts that the fake server's `tool` reports the directory and variable of `project`, and gives its pid.
#[track_caller]
fn assert_runs_in(client: &mut Client, tool: &str, project: &str) -> u32 {
    let reply = client.call(tool, json!({}));
    assert!(reply.json()["cwd"].as_str().unwrap().ends_with(&format!("/{project}")), "{}", reply.text);
    assert_eq!(reply.json()["env"]["FAKE_PROJECT"], project);
    pid(&reply)
}

/// Stops the daemon that `connect` started, even if the test fails.
struct Started<'a>(&'a Sandbox);

impl Started<'_> {
    fn pid(&self) -> Option<u32> {
        let notice: Value =
            serde_json::from_slice(&std::fs::read(self.0.home().join("daemon.json")).ok()?).ok()?;
        notice["pid"].as_u64()?.try_into().ok()
    }

    fn stop(&self) {
        self.end_by("TERM");
    }

    fn end_by(&self, signal_name: &str) {
        if let Some(pid) = self.pid().filter(|&pid| is_running(pid)) {
            signal(pid, signal_name);
            wait_for_end(pid);
        }
    }
}

impl Drop for Started<'_> {
    fn drop(&mut self) {
        self.stop();
    }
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
