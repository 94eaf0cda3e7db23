//! The official clients, through foldout, against the official servers.

use foldout_test_support::samples::{call, records};
use foldout_test_support::{Reply, Sandbox, official, repository, sandbox};
use serde_json::{Value, json};

const CLIENTS: [&str; 3] = ["v1", "v2", "python"];

fn server(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let script = official::node_server(name);
    let argument =
        if name == "filesystem" { sandbox.files().display().to_string() } else { "stdio".to_owned() };
    vec![script.display().to_string(), argument]
}

fn stdio(sandbox: &Sandbox, args: &[String]) -> Value {
    json!({"stdio": {"command": sandbox.binary(), "args": args, "env": {"FOLDOUT_HOME": sandbox.home()}}})
}

fn wrapped(sandbox: &Sandbox, name: &str) -> Value {
    stdio(sandbox, &[&["wrap", "--", "node"].map(String::from)[..], &server(sandbox, name)].concat())
}

/// The names of the tools that `client` lists, and its results for `calls`.
fn drive(sandbox: &Sandbox, client: &str, mut plan: Value, calls: &[Value]) -> (Vec<Value>, Vec<Reply>) {
    let (program, script) = match client {
        "python" => (repository().join("target/test-tools/venv/bin/python"), "drive.py"),
        _ => ("node".into(), "drive.js"),
    };
    (plan["client"], plan["calls"]) = (json!(client), json!(calls));
    let mut command = sandbox.program(program);
    command
        .arg(repository().join("tests/clients").join(script))
        .arg(plan.to_string())
        .stderr(sandbox.log_file());
    let output = command.output().unwrap();
    assert!(output.status.success(), "the client {client} failed");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let results = report["results"].as_array().unwrap().iter().cloned().map(Reply::new).collect();
    (report["tools"].as_array().unwrap().clone(), results)
}

/// Reads a file so large that, unfolded, it would disconnect the TypeScript clients.
fn check_filesystem(sandbox: &Sandbox, client: &str, plan: Value, prefix: &str) {
    let path = sandbox.put("tickets.json", records(if client == "v2" { 55_000 } else { 2000 }, client));
    let (small, read) = (sandbox.put("small.txt", "hello"), format!("{prefix}read_text_file"));
    let calls = [
        call(&read, json!({"path": small})),
        call(&read, json!({"path": path})),
        call("read_section", json!({"result": "$HANDLE", "section": "1234"})),
        call(&read, json!({"path": path, "section": "77"})),
    ];
    let (tools, results) = drive(sandbox, client, plan, &calls);
    assert!(tools.contains(&json!(read)) && tools.contains(&json!("read_section")));
    assert_eq!(results[0].result["structuredContent"], json!({"content": "hello"}));
    assert_eq!((results[1].header("view"), results[1].header("type")), (Some("outline"), Some("json")));
    assert_eq!(results[2].json()["title"], format!("Ticket 1234 of {client}"));
    assert_eq!(results[3].json()["title"], format!("Ticket 77 of {client}"));
}

#[test]
fn each_client_unfolds_a_file_through_wrap() {
    let sandbox = sandbox!();
    for client in CLIENTS {
        check_filesystem(&sandbox, client, wrapped(&sandbox, "filesystem"), "");
    }
}

#[test]
fn each_client_uses_the_everything_server_through_wrap() {
    let sandbox = sandbox!();
    let calls = [
        call("get-tiny-image", json!({})),
        call("get-structured-content", json!({"location": "Chicago"})),
        call("trigger-sampling-request", json!({"prompt": "Say something."})),
        call("echo", json!({"message": "A line of words.\n".repeat(2000)})),
        call("read_section", json!({"result": "$HANDLE", "section": "L2-2"})),
    ];
    for client in CLIENTS {
        let (_, results) = drive(&sandbox, client, wrapped(&sandbox, "everything"), &calls);
        assert!(
            results[0].result["content"].as_array().unwrap().iter().any(|block| block["type"] == "image")
        );
        assert!(results[1].result["structuredContent"]["temperature"].is_number());
        assert!(results[2].text.contains("sampled by the client"), "{client}: {}", results[2].text);
        assert_eq!(results[4].body().trim_end(), "A line of words.");
    }
}

#[test]
fn each_client_unfolds_a_file_through_the_daemon() {
    let sandbox = sandbox!();
    sandbox.configure(
        json!({"servers": {"files": {"command": "node", "args": server(&sandbox, "filesystem")}}}),
    );
    let daemon = sandbox.serve();
    for client in CLIENTS {
        for (path, prefix) in [("/mcp/files", ""), ("/mcp", "files__")] {
            check_filesystem(
                &sandbox,
                client,
                json!({"url": daemon.url(path), "token": daemon.token}),
                prefix,
            );
        }
    }
    check_filesystem(&sandbox, "python", stdio(&sandbox, &["connect".to_owned()]), "files__");
}
