//! `wrap --url`, and `login`.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use foldout_test_support::samples::{call, records, stateless, wait_call};
use foldout_test_support::{Client, RemoteServer, Sandbox, hello, http, sandbox};
use serde_json::json;

fn wrap(sandbox: &Sandbox, server: &RemoteServer, flags: &[&str]) -> Client {
    sandbox.client(sandbox.command(&[&["wrap", "--url", &server.url()], flags].concat()))
}

#[test]
fn both_transports_carry_folds_progress_and_requests_to_the_client() {
    for (transport, flags) in [("streamable", &[][..]), ("sse", &[]), ("sse", &["--sse"])] {
        let sandbox = sandbox!();
        let server = RemoteServer::start(&sandbox, &["--http", transport]);
        let mut client = wrap(&sandbox, &server, flags);
        client.initialize();
        let waiting = client.begin("tools/call", wait_call("wait", "rows"));
        client.receive(|message| message["method"] == "notifications/progress");
        let asking = client.begin_call("ask", json!({}));
        let question = client.receive(|message| message["method"] == "roots/list");
        client.send(json!({"id": question["id"], "result": {"roots": [{"uri": "file:///mine"}]}}));
        assert!(client.finish(asking).to_string().contains("file:///mine"));
        std::fs::rename(sandbox.put("draft", records(500, "x")), sandbox.files().join("rows")).unwrap();
        assert!(client.finish(waiting).to_string().contains("view=outline"));
    }
}

#[test]
fn a_session_that_has_expired_is_opened_again_and_ended_at_last() {
    let sandbox = sandbox!();
    let server = RemoteServer::start(&sandbox, &["--http", "streamable"]);
    let mut client = wrap(&sandbox, &server, &[]);
    client.initialize();
    client.call("echo", json!({"text": "before"}));
    server.control("/forget");
    assert_eq!(client.call("echo", json!({"text": "after"})).text, "after");
    client.close();
    let last = server.requests().into_iter().rfind(|request| request[":method"] == "DELETE").unwrap();
    assert_eq!(last["mcp-protocol-version"], "2025-06-18");
}

#[test]
fn a_stateless_request_gets_the_headers_that_mirror_it() {
    let sandbox = sandbox!();
    sandbox.put("small", "hello");
    let properties =
        json!({"where": {"properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}});
    let tools = json!([{"name": "régional", "inputSchema": {"type": "object", "properties": properties}}]);
    let server = RemoteServer::start(
        &sandbox,
        &["--http", "streamable", "--stateless", "--tools", &tools.to_string()],
    );
    let mut client = wrap(&sandbox, &server, &[]);
    client.request("tools/list", stateless(json!({})));
    let mut params = stateless(call("régional", json!({"path": "small", "where": {"region": "north"}})));
    params["_meta"]["traceparent"] = json!("00-abc-def-01");
    client.request("tools/call", params);
    let headers = server.requests().pop().unwrap();
    let names = ["mcp-protocol-version", "mcp-method", "mcp-name", "mcp-param-region", "traceparent"];
    let expected = ["2026-07-28", "tools/call", "=?base64?csOpZ2lvbmFs?=", "north", "00-abc-def-01"];
    assert_eq!(names.map(|name| headers[name].as_str().unwrap()), expected);
}

#[test]
fn secrets_reach_the_server_and_no_log_or_store() {
    let mut sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    for (name, value) in
        [("KEY", "planted-1"), ("FOLDOUT_HEADERS", "X-Key: planted-2"), ("RUST_LOG", "trace")]
    {
        sandbox.set_env(name, value);
    }
    let server = RemoteServer::start(&sandbox, &["--http", "streamable"]);
    let url = server.url() + "?key=planted-3";
    let flags =
        ["wrap", "--toolsets", "read,narrative", "--url", &url, "--header", "Authorization: Bearer ${KEY}"];
    let mut client = sandbox.client(sandbox.command(&flags));
    client.initialize();
    client.call("get", json!({"path": "rows"})).handle();
    let headers = server.requests().pop().unwrap();
    assert_eq!([&headers["authorization"], &headers["x-key"]], ["Bearer planted-1", "planted-2"]);

    drop(server);
    let id = client.begin_call("get", json!({"path": "rows"}));
    let error = client.finish(id)["error"].to_string();
    assert!(error.contains("cannot connect") && !error.contains("planted"), "{error}");
    client.close();
    let files = std::fs::read_dir(sandbox.home())
        .unwrap()
        .filter_map(|file| std::fs::read(file.unwrap().path()).ok());
    let written: Vec<_> =
        files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).chain([sandbox.log()]).collect();
    assert!(written.len() > 1 && !written.iter().any(|text| text.contains("planted")));
}

#[test]
fn a_proxy_from_the_environment_is_used() {
    let mut sandbox = sandbox!();
    // The fake server answers whatever host a request names, so it can stand in for the proxy.
    let proxy = RemoteServer::start(&sandbox, &["--http", "streamable"]);
    sandbox.set_env("HTTP_PROXY", &format!("http://{}", proxy.address));
    sandbox.client(sandbox.command(&["wrap", "--url", "http://mcp.invalid/mcp"])).initialize();
    assert_eq!(proxy.requests()[0]["host"], "mcp.invalid");
}

/// Runs `foldout login`, and plays the browser.
fn log_in(sandbox: &Sandbox, server: &RemoteServer) {
    let mut command = sandbox.command(&["login", &server.url(), "--no-browser"]);
    let mut login = command.stdout(Stdio::piped()).stderr(sandbox.log_file()).spawn().unwrap();
    let visit = |url: &str| {
        let (address, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        http(address.parse().unwrap(), "GET", &format!("/{path}"), &[], "").finish()
    };
    let page = BufReader::new(login.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(visit(visit(&page).header("location").unwrap()).status, 200);
    assert!(login.wait().unwrap().success());
}

#[test]
fn a_login_is_used_at_once_and_its_token_is_refreshed() {
    let mut sandbox = sandbox!();
    sandbox.set_env("RUST_LOG", "trace");
    let server = RemoteServer::start(&sandbox, &["--http", "streamable", "--oauth"]);
    let mut client = wrap(&sandbox, &server, &[]);
    let id = client.begin("initialize", hello("tests"));
    assert!(client.finish(id)["error"].to_string().contains(&format!("foldout login {}", server.url())));

    log_in(&sandbox, &server);
    client.initialize();
    let mut other = wrap(&sandbox, &server, &[]);
    other.initialize();
    for _ in 0..2 {
        client.request("ping", json!({}));
        other.request("ping", json!({}));
        server.control("/revoke");
        let calls = [&mut client, &mut other].map(|client| (client.begin("ping", json!({})), client));
        for (id, client) in calls {
            assert_eq!(client.finish(id)["result"], json!({}));
        }
    }
    assert_eq!(server.requests().pop().unwrap()["authorization"], "Bearer planted-access-3");
    assert!(!sandbox.log().contains("planted"));
    for file in std::fs::read_dir(sandbox.home().join("oauth")).unwrap() {
        assert_eq!(file.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}
