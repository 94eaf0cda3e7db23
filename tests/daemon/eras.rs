//! Clients and servers of different eras.

use foldout_test_support::samples::{call, records, stateless, wait_call};
use foldout_test_support::{RemoteServer, sandbox, wait_for};
use serde_json::json;

use crate::{begin_stateless, call_stateless, serve, tool_names};

#[test]
fn a_client_with_a_session_uses_a_stateless_server() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let remote = RemoteServer::start(&sandbox, &["--http", "streamable", "--stateless"]);
    let daemon = serve(&sandbox, json!({"servers": {"far": {"url": remote.url()}}}));
    for path in ["/mcp/modern", "/mcp/far"] {
        let session = daemon.session(path);
        assert_eq!(session.request("ping", json!({})), json!({}));
        assert!(tool_names(&session).contains(&"get".to_owned()));
        assert_eq!(session.call("get", json!({"path": "rows"})).header("view"), Some("outline"));
        let refusal = session.begin("tools/call", call("ask", json!({}))).finish().json();
        assert!(refusal["error"]["message"].as_str().unwrap().contains("needs input from the client"));
        wait_for("the subscription", || {
            session.call("received", json!({})).text.contains("subscriptions/listen").then_some(())
        });
        session.call("notify", json!({"method": "notifications/tools/list_changed"}));
        assert_eq!(session.send("GET", "").event().unwrap()["method"], "notifications/tools/list_changed");
    }
}

#[test]
fn a_stateless_client_uses_a_server_with_sessions() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let remotes =
        ["streamable", "sse"].map(|transport| RemoteServer::start(&sandbox, &["--http", transport]));
    let fragile = sandbox.fake_server_entry(&["--fragile"]);
    let servers =
        json!({"fragile": fragile, "far": {"url": remotes[0].url()}, "legacy": {"url": remotes[1].url()}});
    let daemon = serve(&sandbox, json!({"servers": servers}));
    for path in ["/mcp/one", "/mcp/fragile", "/mcp/far", "/mcp/legacy"] {
        let client = daemon.client(path, &daemon.token);
        let result = |method| begin_stateless(&client, method, json!({})).finish().json()["result"].take();
        assert_eq!(result("server/discover")["supportedVersions"], json!(["2026-07-28"]), "{path}");
        let list = result("tools/list");
        assert_eq!(
            [&list["resultType"], &list["ttlMs"], &list["cacheScope"]],
            [&json!("complete"), &json!(0), &json!("private")]
        );
        assert_eq!(
            call_stateless(&client, "mutate", json!({"path": "rows"})).result["resultType"],
            "complete"
        );
        assert!(
            call_stateless(&client, "mutate", json!({"path": "rows", "section": "3"}))
                .body()
                .contains("Ticket 3 of")
        );
        assert!(call_stateless(&client, "ask", json!({})).text.contains("where a server sends no requests"));
    }
}

#[test]
fn a_stateless_client_hears_only_of_the_changes_it_asked_for() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let client = daemon.client("/mcp/one", &daemon.token);
    let mut changes = begin_stateless(
        &client,
        "subscriptions/listen",
        json!({"notifications": {"promptsListChanged": true}}),
    );
    assert_eq!(changes.event().unwrap()["method"], "notifications/subscriptions/acknowledged");
    for list in ["tools", "prompts"] {
        call_stateless(&client, "notify", json!({"method": format!("notifications/{list}/list_changed")}));
    }
    let change = changes.event().unwrap();
    assert_eq!(change["method"], "notifications/prompts/list_changed");
    assert_eq!(change["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], 1);
}

#[test]
fn closing_a_stateless_stream_cancels_its_request() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let client = daemon.client("/mcp/modern", &daemon.token);
    begin_stateless(&client, "tools/call", wait_call("wait", "never")).event();
    wait_for("the cancellation", || {
        call_stateless(&client, "received", json!({})).text.contains("notifications/cancelled").then_some(())
    });
}

#[test]
fn malformed_requests_get_the_status_that_the_protocol_names() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let client = daemon.client("/mcp", &daemon.token);
    let outcome = |stream: foldout_test_support::HttpStream| {
        let response = stream.finish();
        (response.status, response.json()["error"]["code"].as_i64().unwrap())
    };
    assert_eq!(outcome(client.begin("tools/list", stateless(json!({})))), (400, -32020));
    assert_eq!(outcome(begin_stateless(&client, "ping", json!({}))), (404, -32601));
    assert_eq!(outcome(client.begin("tools/list", json!({}))), (400, -32600));
    assert_eq!(outcome(client.send("POST", "{oops")), (400, -32700));
    assert_eq!(outcome(client.send("GET", "")), (405, -32600));
}

#[test]
fn a_batch_gets_an_array() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let batch =
        json!([{"jsonrpc": "2.0", "id": 1, "method": "ping"}, {"jsonrpc": "2.0", "id": 2, "method": "ping"}]);
    let replies = daemon.session("/mcp/one").send("POST", &format!("{batch:#}")).finish().json();
    assert_eq!(replies.as_array().unwrap().len(), 2);
}
