//! The merged lists, when a server is slow or pages oddly.

use std::fs;

use foldout_test_support::{HttpSession, Sandbox, sandbox, wait_for};
use serde_json::{Value, json};

use crate::{begin_stateless, connect_from, greeted, tool_names};

/// One server, `slow`, which lists its tools only while there is a file `gate`.
fn gated(sandbox: &Sandbox) -> Value {
    json!({
        "servers": {"slow": sandbox.fake_server_entry(&["--list-gate", "gate"])},
        "tokens": {"a": "a-secret", "b": "b-secret"},
        "limits": {"listMs": 300, "drainMs": 100},
    })
}

fn has_tool(session: &HttpSession, name: &str) -> bool {
    tool_names(session).iter().any(|listed| listed == name)
}

/// Leaves a list of `slow` in the store, and closes its gate.
fn list_once(sandbox: &Sandbox) {
    let gate = sandbox.put("gate", "[]");
    sandbox.configure(gated(sandbox));
    let daemon = sandbox.serve();
    let session = daemon.session_as("/mcp", "a-secret");
    wait_for("the list", || has_tool(&session, "slow__get").then_some(()));
    fs::remove_file(gate).unwrap();
}

#[test]
fn a_slow_server_is_listed_as_it_was_before_a_restart_until_it_has_answered() {
    let sandbox = sandbox!();
    list_once(&sandbox);
    let daemon = sandbox.serve();
    let session = daemon.session_as("/mcp", "a-secret");
    assert!(has_tool(&session, "slow__get"));
    assert_eq!(
        session.request("tools/list", json!({}))["_meta"]["foldout/unavailable"]["slow"]["leftOut"],
        false
    );

    sandbox.put("gate", json!([{"name": "new", "inputSchema": {"type": "object"}}]).to_string());
    assert_eq!(session.send("GET", "").event().unwrap()["method"], "notifications/tools/list_changed");
    assert!(has_tool(&session, "slow__new"));
}

#[test]
fn a_last_known_list_is_not_given_to_another_owner_project_or_entry() {
    let sandbox = sandbox!();
    list_once(&sandbox);
    let daemon = sandbox.serve();
    assert!(!has_tool(&daemon.session_as("/mcp", "b-secret"), "slow__get"));
    let tools = greeted(&sandbox, connect_from(&sandbox, "project", &[])).tools();
    assert!(tools.iter().all(|tool| tool["name"] != "slow__get"));

    let mut changed = gated(&sandbox);
    changed["servers"]["slow"]["env"] = json!({"ACCOUNT": "another"});
    sandbox.configure(changed);
    wait_for("the reload", || sandbox.log().contains("reloaded the config").then_some(()));
    assert!(!has_tool(&daemon.session_as("/mcp", "a-secret"), "slow__get"));
}

#[test]
fn a_server_that_is_left_out_is_named_to_the_client_and_in_the_log() {
    let sandbox = sandbox!();
    sandbox.configure(gated(&sandbox));
    let daemon = sandbox.serve();
    let mut listing = daemon.session_as("/mcp", "a-secret").begin("tools/list", json!({}));
    let warning = listing.event().unwrap();
    assert_eq!(warning["params"]["data"], "server `slow` is left out of tools/list: it has not answered yet");
    assert_eq!(listing.event().unwrap()["result"]["_meta"]["foldout/unavailable"]["slow"]["leftOut"], true);
    assert!(sandbox.log().contains("left out of tools/list"));
}

#[test]
fn a_stateless_client_hears_of_a_late_list_on_its_subscription() {
    let sandbox = sandbox!();
    sandbox.configure(gated(&sandbox));
    let daemon = sandbox.serve();
    let client = daemon.client("/mcp", "a-secret");
    let list = || begin_stateless(&client, "tools/list", json!({})).finish().body;
    let filter = json!({"notifications": {"toolsListChanged": true}});
    let mut changes = begin_stateless(&client, "subscriptions/listen", filter);
    changes.event();
    assert!(!list().contains("slow__get"));
    sandbox.put("gate", "[]");
    assert_eq!(changes.event().unwrap()["method"], "notifications/tools/list_changed");
    assert!(list().contains("slow__get"));
}

#[test]
fn an_empty_cursor_is_followed_and_no_tool_is_lost_or_listed_twice() {
    let sandbox = sandbox!();
    let quirks = ["leads-on", "starts-again", "is-refused"];
    let mut servers = json!({"plain": sandbox.fake_server_entry(&[])});
    servers["unpaged"] = sandbox.fake_server_entry(&["--empty-cursor", "starts-again"]);
    for quirk in quirks {
        servers[quirk] = sandbox.fake_server_entry(&["--paged", "--empty-cursor", quirk]);
    }
    sandbox.configure(json!({"servers": servers, "limits": {"listMs": 60_000}}));
    let daemon = sandbox.serve();
    let names = tool_names(&daemon.session("/mcp"));
    let of = |server: &str| -> Vec<_> { names.iter().filter_map(|name| name.strip_prefix(server)).collect() };
    assert!(of("plain").contains(&"__die"));
    for server in quirks.into_iter().chain(["unpaged"]) {
        assert_eq!(of(server), of("plain"), "{server}");
    }
}
