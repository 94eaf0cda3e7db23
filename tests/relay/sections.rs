//! `read_section`, and the `section` parameter on every tool.

use foldout_test_support::samples::records;
use foldout_test_support::{Client, Sandbox, sandbox};
use serde_json::{Value, json};

use crate::{received, tool};

fn wrap_with_tools(sandbox: &Sandbox, tools: &Value) -> Client {
    let mut client = sandbox.start_wrap(&[], &sandbox.fake_server(&["--tools", &tools.to_string()]));
    client.initialize();
    client
}

fn arguments_seen(client: &mut Client) -> Vec<Value> {
    received(client, "tools/call").iter().map(|call| call["params"]["arguments"].clone()).collect()
}

#[test]
fn reading_a_section_never_runs_the_tool_again() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let mut client = sandbox.wrap(&[]);
    let refusal = client.call("mutate", json!({"path": "rows", "section": "7"}));
    assert!(refusal.is_error() && refusal.text.contains("without `section`"));
    let outline = client.call("mutate", json!({"path": "rows", "text": "t", "section": null}));
    for again in [
        json!({"text": "t", "section": "7", "path": "rows"}),
        json!({"path": "rows", "text": "t", "_section": 7, "section": "", "wait_for_previous": true}),
    ] {
        assert!(client.call("mutate", again).body().contains("Ticket 7 of"));
    }
    assert!(client.read(outline.handle(), json!({"section": "8"})).body().contains("Ticket 8 of"));
    assert_eq!(arguments_seen(&mut client), [json!({"path": "rows", "text": "t"})]);
}

#[test]
fn a_read_only_tool_is_run_when_nothing_is_stored() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let mut client = sandbox.wrap(&[]);
    assert!(client.call("get", json!({"path": "rows", "section": "9999"})).is_error());
    assert!(client.call("get", json!({"path": "rows", "section": "3"})).body().contains("Ticket 3 of"));
    assert_eq!(arguments_seen(&mut client), [json!({"path": "rows"})]);
}

#[test]
fn a_newer_small_result_is_not_hidden_by_an_older_large_one() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    for content in [records(500, "x"), "now short".to_owned()] {
        sandbox.put("rows", content);
        client.call("get", json!({"path": "rows"}));
    }
    assert_eq!(client.call("get", json!({"path": "rows", "section": "3"})).text, "now short");
}

#[test]
fn a_tool_keeps_its_own_section() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let mut client = sandbox.wrap(&[]);
    assert_eq!(
        client.call("own", json!({"path": "rows", "section": "theirs"})).header("view"),
        Some("outline")
    );
    let read = client.call("own", json!({"path": "rows", "section": "theirs", "_section": "2"}));
    assert!(read.body().contains("Ticket 2 of"));
    assert_eq!(arguments_seen(&mut client), [json!({"path": "rows", "section": "theirs"})]);
}

#[test]
fn only_schemas_that_can_take_the_parameter_get_it() {
    let sandbox = sandbox!();
    sandbox.put("small", "hello");
    let referring =
        json!({"type": "object", "$ref": "#/$defs/a", "$defs": {"a": {"properties": {"section": {}}}}});
    let tools = json!([
        {"name": "bare", "inputSchema": {"type": "object"}},
        {"name": "referring", "inputSchema": referring},
        {"name": "counted", "inputSchema": {"type": "object", "maxProperties": 1}},
    ]);
    let mut client = wrap_with_tools(&sandbox, &tools);
    let listed = client.tools();
    assert_eq!(tool(&listed, "bare")["inputSchema"]["properties"]["section"]["type"], "string");
    assert_eq!([tool(&listed, "referring"), tool(&listed, "counted")], tools.as_array().unwrap()[1..]);
    let arguments = json!({"path": "small", "section": "theirs"});
    assert_eq!(client.call("referring", arguments.clone()).text, "hello");
    assert_eq!(arguments_seen(&mut client), [arguments]);

    sandbox.configure("injectSection: false");
    assert_eq!(tool(&wrap_with_tools(&sandbox, &tools).tools(), "bare"), tools[0]);
}

#[test]
fn a_server_keeps_a_tool_named_like_ours() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let mut client =
        wrap_with_tools(&sandbox, &json!([{"name": "read_section", "inputSchema": {"type": "object"}}]));
    let outline = client.call("read_section", json!({"path": "rows"}));
    assert!(outline.body().contains("foldout_read_section("), "{}", outline.text);
    tool(&client.tools(), "foldout_read_section");
    let section = client.call("foldout_read_section", json!({"result": outline.handle(), "section": "4"}));
    assert!(section.body().contains("Ticket 4 of"));
}

#[test]
fn wrong_arguments_are_explained() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let mut client = sandbox.wrap(&[]);
    let outline = client.call("get", json!({"path": "rows"}));
    for (arguments, advice) in [
        (json!({}), "`result` is required"),
        (json!({"result": outline.handle(), "serach": "x"}), "did you mean `search`"),
        (json!({"result": outline.handle(), "page": -1}), "whole number"),
    ] {
        let reply = client.call("read_section", arguments);
        assert!(reply.is_error() && reply.text.contains(advice), "{}", reply.text);
    }
}
