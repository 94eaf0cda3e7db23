//! What foldout does for the clients that it knows.

use foldout_test_support::samples::records;
use foldout_test_support::{Client, Reply, Sandbox, hello, sandbox};
use serde_json::{Value, json};

use crate::tool;

const CODEX: &str = "codex-mcp-client";

fn wrap_for(sandbox: &Sandbox, name: &str) -> Client {
    let mut client = sandbox.start_wrap(&[], &sandbox.fake_server(&[]));
    client.initialize_with(hello(name));
    client
}

fn call_with(client: &mut Client, meta: &Value, tool: &str, arguments: Value) -> Reply {
    Reply::new(client.request("tools/call", json!({"name": tool, "arguments": arguments, "_meta": meta})))
}

fn codex_call(id: &str, model: &str) -> Value {
    json!({"callId": id, "x-codex-turn-metadata": {"model": model}})
}

#[test]
fn a_script_gets_the_whole_result_and_its_schema_unless_it_asks() {
    let sandbox = sandbox!();
    let rows = records(500, "x");
    sandbox.put("rows", &rows);
    let mut client = wrap_for(&sandbox, CODEX);
    assert!(tool(&client.tools(), "typed")["outputSchema"].is_object());
    for meta in [codex_call("exec-1", "gpt-6-sol"), json!({})] {
        let whole = call_with(&mut client, &meta, "typed", json!({"path": "rows"}));
        assert_eq!((&whole.text, &whole.result["structuredContent"]), (&rows, &json!({"content": rows})));
        let count = call_with(&mut client, &meta, "typed", json!({"path": "rows", "find": "jq length"}));
        assert_eq!(count.body().lines().next(), Some("500"));
        assert_eq!(
            call_with(&mut client, &meta, "typed", json!({"path": "rows", "section": "7"})).json()["id"],
            7
        );
    }
    let direct = call_with(&mut client, &codex_call("call_1", "gpt-5.5"), "typed", json!({"path": "rows"}));
    assert_eq!(direct.header("view"), Some("outline"));
}

#[test]
fn a_client_that_cuts_replies_early_gets_shorter_ones_unless_the_config_says_otherwise() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(120, "x"));
    let is_folded = |name: &str, meta: &Value| {
        call_with(&mut wrap_for(&sandbox, name), meta, "get", json!({"path": "rows"}))
            .header("result")
            .is_some()
    };
    assert!(is_folded("Visual Studio Code - Insiders", &json!({})));
    assert!(!is_folded("cursor-vscode", &json!({})));
    assert!(is_folded(CODEX, &codex_call("call_1", "qwen3")));
    assert!(!is_folded(CODEX, &codex_call("call_1", "openai/gpt-5.5")));
    sandbox.configure("maxReplyBytes: 20000");
    assert!(!is_folded(CODEX, &codex_call("call_1", "qwen3")));
}

#[test]
fn max_bytes_never_goes_past_what_the_client_shows() {
    let sandbox = sandbox!();
    sandbox.put("text", "a line\n".repeat(20_000));
    let handle = sandbox.wrap(&[]).call("get", json!({"path": "text"})).handle().to_owned();
    for (name, meta, expected) in [
        ("claude-code", json!({}), 40_000..43_001),
        ("Visual Studio Code", json!({}), 7_000..8_001),
        (CODEX, codex_call("call_1", "qwen3"), 10_000..12_000),
        (CODEX, codex_call("exec-1", "gpt-6-sol"), 140_000..200_000),
        ("another", json!({}), 140_000..200_000),
    ] {
        let arguments = json!({"result": handle, "section": "raw", "max_bytes": 200_000});
        let reply = call_with(&mut wrap_for(&sandbox, name), &meta, "read_section", arguments);
        assert!(expected.contains(&reply.text.len()), "{name}: {}", reply.text.len());
    }
}
