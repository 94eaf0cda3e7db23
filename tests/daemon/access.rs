//! Hosts, origins and tokens.

use std::os::unix::fs::PermissionsExt;

use foldout_test_support::samples::records;
use foldout_test_support::{RemoteServer, hello, sandbox};
use serde_json::json;

use crate::serve;

#[test]
fn only_known_hosts_origins_and_tokens_are_served() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({"allowedHosts": ["team.example"]}));
    for (name, value, status) in [
        ("Origin", "http://localhost:3000", 200),
        ("Host", "[::1]:1", 200),
        ("Host", "TEAM.example:8443", 200),
        ("Origin", "https://team.example", 200),
        ("Host", "other.example", 403),
        ("Host", "127.0.0.1.other.example", 403),
        ("Origin", "https://other.example", 403),
        ("Origin", "null", 403),
        ("Authorization", "Bearer wrong", 401),
        ("Authorization", "Bearer ", 401),
    ] {
        let mut client = daemon.client("/mcp", &daemon.token);
        client.set_header(name, value);
        assert_eq!(client.begin("initialize", hello("tests")).finish().status, status, "{name}: {value}");
    }
    assert_eq!(daemon.get("/healthz", None).status, 200);
    assert_eq!(daemon.get("/mcp/absent", None).status, 401, "a stranger learns no server's name");
    assert!(daemon.get("/mcp/onee", Some(&daemon.token)).body.contains("did you mean `one`"));
    assert_eq!(sandbox.home().join("token").metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn one_token_cannot_use_the_results_or_sessions_of_another() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "alpha"));
    let daemon = serve(&sandbox, json!({"tokens": {"alpha": "alpha-secret", "beta": "beta-secret"}}));
    let mut alpha = daemon.session_as("/mcp/one", "alpha-secret");
    let read = json!({"result": alpha.call("get", json!({"path": "rows"})).handle(), "section": "2"});
    assert!(!daemon.session_as("/mcp", "alpha-secret").call("read_section", read.clone()).is_error());
    assert!(daemon.session_as("/mcp", "beta-secret").call("read_section", read).is_error());
    alpha.set_header("Authorization", "Bearer beta-secret");
    assert_eq!(alpha.begin("ping", json!({})).finish().status, 404);
}

#[test]
fn a_server_gets_the_trace_context_and_never_the_token() {
    let mut sandbox = sandbox!();
    sandbox.set_env("FAKE_TOKEN", "planted-token");
    sandbox.set_env("FAKE_ODD", "a \"quoted\": {value}\n# here");
    sandbox.set_env("RUST_LOG", "trace");
    sandbox.put("vars", "# comment\nexport FAKE_FILE='from a file'\n");
    let remote = RemoteServer::start(&sandbox, &["--http", "streamable"]);
    let mut local = sandbox.fake_server_entry(&[]);
    (local["env"], local["envFile"]) = (json!({"FAKE_ODD": "<${FAKE_ODD}>"}), json!("vars"));
    let servers = json!({"far": {"url": remote.url()}, "local": local});
    let daemon = serve(&sandbox, json!({"tokens": {"a": "${FAKE_TOKEN}"}, "servers": servers}));
    let mut session = daemon.session_as("/mcp", "planted-token");
    session.set_header("traceparent", "00-abc-def-01");

    let environment = session.call("local__process", json!({})).json()["env"].take();
    assert_eq!(
        environment,
        json!({"FAKE_FILE": "from a file", "FAKE_ODD": "<a \"quoted\": {value}\n# here>"})
    );
    assert!(session.call("local__received", json!({})).text.contains("00-abc-def-01"));
    session.call("far__echo", json!({"text": "x"}));
    assert_eq!(remote.requests().pop().unwrap()["traceparent"], "00-abc-def-01");
    assert!(!format!("{:?}{}", remote.requests(), sandbox.log()).contains("planted-token"));
}
