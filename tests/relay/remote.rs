//! `wrap --url`.

use foldout_test_support::samples::{call, records, stateless, wait_call};
use foldout_test_support::{Client, RemoteServer, Sandbox, hello, http, sandbox};
use serde_json::{Value, json};

pub fn wrap(sandbox: &Sandbox, server: &RemoteServer, flags: &[&str]) -> Client {
    sandbox.client(sandbox.command(&[&["wrap", "--url", &server.url()], flags].concat()))
}

pub fn error_of_ping(client: &mut Client) -> String {
    let id = client.begin("ping", json!({}));
    client.finish(id)["error"]["message"].as_str().expect("an error").to_owned()
}

/// Makes `answer` the server's answer to every request.
fn script(server: &RemoteServer, answer: Value) {
    assert_eq!(http(server.address, "POST", "/script", &[], &answer.to_string()).finish().status, 200);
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

#[test]
fn events_may_have_a_byte_order_mark_and_any_line_ends_split_anywhere() {
    let sandbox = sandbox!();
    let server = RemoteServer::start(&sandbox, &["--http", "streamable"]);
    let mut client = wrap(&sandbox, &server, &[]);
    client.initialize();
    let event =
        "data: {\"jsonrpc\":\"2.0\",\"id\":@ID,\n: a comment\ndata:\"result\":{\"text\":\"é\u{feff}\"}}\n\n";
    let headers = json!({"Content-Type": "text/event-stream"});
    for start in ["", "\u{feff}"] {
        for line_end in ["\n", "\r", "\r\n"] {
            for chunk_bytes in [1, 2, 3, 1_000] {
                let body = format!("{start}{}", event.replace('\n', line_end));
                script(
                    &server,
                    json!({"status": 200, "headers": headers, "body": body, "chunk_bytes": chunk_bytes}),
                );
                assert_eq!(
                    client.request("ping", json!({}))["text"],
                    "é\u{feff}",
                    "{body:?} by {chunk_bytes}"
                );
            }
        }
    }
}

#[test]
fn a_refusal_keeps_its_reason_and_retry_after_and_no_secret() {
    let sandbox = sandbox!();
    let server = RemoteServer::start(&sandbox, &["--http", "streamable"]);
    let mut client = wrap(&sandbox, &server, &["--header", "Authorization: Bearer planted-key"]);
    client.initialize();
    let date = "Wed, 21 Oct 2099 07:28:00 GMT";
    let lacks_scope = r#"Bearer error="insufficient_scope", scope="write""#;
    for (status, headers, body, wanted) in [
        (
            400,
            json!({}),
            r#"{"id":"r1","error":"no tenant"}"#,
            r#"400 Bad Request: {"id":"r1","error":"no tenant"}"#,
        ),
        (403, json!({}), "bad token:\n planted-key", "403 Forbidden: bad token: ***"),
        (403, json!({"WWW-Authenticate": lacks_scope}), "", "scopes write; check its Authorization header"),
        (401, json!({"WWW-Authenticate": r#"Bearer error_description="too old""#}), "", "too old; check its"),
        (
            429,
            json!({"Retry-After": "30"}),
            "slow down",
            "429 Too Many Requests (Retry-After: 30 s): slow down",
        ),
        (503, json!({"Retry-After": date}), &"long ".repeat(9_999), &format!("(Retry-After: {date}): long")),
    ] {
        script(&server, json!({"status": status, "headers": headers, "body": body}));
        let error = error_of_ping(&mut client);
        assert!(error.contains(wanted) && error.len() < 700, "{error}");
    }

    let error =
        json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32029, "message": "quota", "data": 1}});
    script(&server, json!({"status": 429, "headers": {"Retry-After": "30"}, "body": error.to_string()}));
    let id = client.begin("ping", json!({}));
    assert_eq!(
        client.finish(id)["error"],
        json!({"code": -32029, "message": "quota (Retry-After: 30 s)", "data": 1})
    );
}

#[test]
fn a_refused_handshake_keeps_its_reason_on_both_transports() {
    for (status, flags) in [(400, &[][..]), (429, &[]), (403, &["--sse"])] {
        let sandbox = sandbox!();
        let server = RemoteServer::start(&sandbox, &["--http", "streamable"]);
        script(&server, json!({"status": status, "headers": {"Retry-After": "5"}, "body": "not today"}));
        let mut client = wrap(&sandbox, &server, flags);
        let id = client.begin("initialize", hello("tests"));
        let error = client.finish(id)["error"].to_string();
        assert!(error.contains("(Retry-After: 5 s): not today"), "{error}");
    }
}

#[test]
fn a_certificate_that_the_client_was_told_to_trust_is_trusted() {
    let sandbox = sandbox!();
    let new_certificate = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
        -config /dev/null -addext subjectAltName=IP:127.0.0.1";
    let mut openssl = sandbox.program("openssl");
    let made =
        openssl.args(new_certificate.split_whitespace()).current_dir(sandbox.files()).output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    let server =
        RemoteServer::start(&sandbox, &["--http", "streamable", "--tls", sandbox.files().to_str().unwrap()]);
    let hello_with = |variable: &str, file: &str| {
        let mut command = sandbox.command(&["wrap", "--url", &format!("https://{}/mcp", server.address)]);
        command.env(variable, sandbox.files().join(file));
        let mut client = sandbox.client(command);
        let id = client.begin("initialize", hello("tests"));
        client.finish(id)
    };
    for variable in ["NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"] {
        assert!(hello_with(variable, "cert.pem")["result"].is_object(), "{}", sandbox.log());
    }
    let refusal = hello_with("NODE_EXTRA_CA_CERTS", "absent.pem");
    assert!(refusal["error"]["message"].as_str().unwrap().contains("certificate"), "{refusal}");
    assert!(sandbox.log().contains("that NODE_EXTRA_CA_CERTS names are not used"));
}
