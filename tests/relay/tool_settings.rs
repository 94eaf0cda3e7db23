//! `fold`, and the settings that one tool can have.

use foldout_test_support::samples::{call, records};
use foldout_test_support::sandbox;
use serde_json::json;

use crate::{arguments_seen, tool};

#[test]
fn under_fold_asked_only_a_call_that_asks_is_folded() {
    let sandbox = sandbox!();
    sandbox.configure("{fold: asked, tools: {mutate: {fold: auto}}}");
    let rows = records(500, "x");
    sandbox.put("rows", &rows);
    let mut client = sandbox.wrap(&[]);
    assert_eq!(client.call("get", json!({"path": "rows"})).text, rows);
    assert_eq!(client.call("get", json!({"path": "rows", "find": "Ticket"})).header("view"), Some("matches"));
    assert_eq!(client.call("get", json!({"path": "rows", "section": "/6"})).json()["id"], 7);
    assert_eq!(client.call("mutate", json!({"path": "rows"})).header("view"), Some("outline"));
}

#[test]
fn a_tool_can_have_a_reply_limit_of_its_own() {
    let sandbox = sandbox!();
    sandbox.configure(json!({
        "tools": {"get": {"model": "tree"}, "g*": {"maxReplyBytes": 40_000}},
        "servers": {"files": {"tools": {"mutate": {"maxReplyBytes": 2000}}}},
    }));
    let rows = records(250, "x");
    sandbox.put("rows", &rows);
    let mut client = sandbox.wrap(&["--name", "files"]);
    assert_eq!(client.call("get", json!({"path": "rows"})).text, rows);
    assert_eq!(client.call("typed", json!({"path": "rows"})).header("view"), Some("outline"));
    for section in ["", "raw"] {
        assert!(client.call("mutate", json!({"path": "rows", "section": section})).text.len() <= 2000);
    }

    sandbox.configure("tools: {get: {maxReplyBytes: 10}}");
    assert!(sandbox.run(&["outline"]).err().contains("at least 500"));
}

#[test]
fn a_hidden_tool_is_neither_listed_nor_run() {
    let sandbox = sandbox!();
    sandbox.configure("tools: {\"t*\": {hidden: true}, task: {hidden: false}}");
    let mut client = sandbox.wrap(&[]);
    let tools = client.tools();
    tool(&tools, "task");
    assert!(tools.iter().all(|tool| tool["name"] != "typed"));
    let id = client.begin("tools/call", call("typed", json!({})));
    assert!(client.finish(id)["error"]["message"].as_str().unwrap().contains("hidden"));
    assert!(arguments_seen(&mut client).is_empty());
}
