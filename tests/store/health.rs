//! What the inspector's API says of servers, and to whom. `tests/inspector` drives the page itself.

use std::process::Stdio;

use foldout_test_support::{Daemon, Sandbox, http, sandbox, wait_for};
use serde_json::{Value, json};

fn health(daemon: &Daemon, token: &str) -> Value {
    daemon.get("/ui/api/health", Some(token)).json()
}

/// The first of `list`, once it has `state`.
fn first_in_state(daemon: &Daemon, token: &str, list: &str, state: &str) -> Value {
    wait_for(state, || Some(health(daemon, token)[list][0].clone()).filter(|server| server["state"] == state))
}

fn try_server(daemon: &Daemon, method: &str, name: &str, token: &str) -> u16 {
    let bearer = format!("Bearer {token}");
    let path = format!("/ui/api/try?server={name}");
    http(daemon.address, method, &path, &[("Authorization", &bearer)], "").finish().status
}

/// The fake server, after a line on stderr.
fn talkative(sandbox: &Sandbox) -> Vec<String> {
    let start = ["sh", "-c", r#"echo "started with $SITE_TOKEN" >&2; exec "$@""#, "sh"].map(String::from);
    start.into_iter().chain(sandbox.fake_server(&[])).collect()
}

#[test]
fn only_a_post_with_a_token_tries_a_server() {
    let sandbox = sandbox!();
    sandbox.configure(json!({"servers": {"files": sandbox.fake_server_entry(&["--stateless"])}}));
    let daemon = sandbox.serve();
    assert_eq!(try_server(&daemon, "GET", "files", &daemon.token), 405);
    assert_eq!(try_server(&daemon, "POST", "files", "wrong"), 401);
    assert_eq!(try_server(&daemon, "POST", "other", &daemon.token), 404);
    assert_eq!(first_in_state(&daemon, &daemon.token, "servers", "not tried")["starts"], 0);

    assert_eq!(try_server(&daemon, "POST", "files", &daemon.token), 202);
    let server = first_in_state(&daemon, &daemon.token, "servers", "idle");
    assert_eq!([&server["starts"], &server["failures"]], [1, 0]);
}

#[test]
fn a_crash_under_wrap_is_recorded_masked_and_so_is_the_recovery() {
    let mut sandbox = sandbox!();
    let daemon = sandbox.serve();
    sandbox.set_env("SITE_TOKEN", "known-to-the-client-alone");
    let mut client = sandbox.start_wrap(&["--name", "files"], &talkative(&sandbox));
    client.initialize();
    let id = client.begin_call("die", json!({}));
    client.finish(id);
    let trouble = &first_in_state(&daemon, &daemon.token, "wrapped", "failing")["trouble"];
    assert_eq!([&trouble["reason"], &trouble["stderr"]], ["it ended (exit status: 3)", "started with ***"]);
    assert!(sandbox.log().contains("started with known-to-the-client-alone"), "stderr passes as it is");

    client.tools();
    assert_eq!(first_in_state(&daemon, &daemon.token, "wrapped", "idle")["trouble"], *trouble);
}

#[test]
fn wrapped_servers_that_share_a_program_have_a_record_each() {
    let sandbox = sandbox!();
    for server in [&["no-such-server"][..], &["sh", "-c", "exit 1"], &["sh", "-c", "exit 2"]] {
        let mut command = sandbox.command(&["wrap", "--"]);
        let mut proxy =
            command.args(server).stdin(Stdio::piped()).stderr(sandbox.log_file()).spawn().unwrap();
        let _input = proxy.stdin.take();
        assert!(!proxy.wait().unwrap().success());
    }
    let daemon = sandbox.serve();
    let wrapped = health(&daemon, &daemon.token)["wrapped"].take();
    let targets: Vec<_> = wrapped.as_array().unwrap().iter().map(|server| &server["target"]).collect();
    assert_eq!(targets, ["no-such-server", r#"sh -c "exit 1""#, r#"sh -c "exit 2""#]);
}

#[test]
fn a_failure_is_kept_when_a_request_comes_while_the_server_is_ending() {
    let sandbox = sandbox!();
    let server = ["sh", "-c", "exec >&-; echo closed >&2; sleep 1; exit 3"].map(String::from);
    let mut client = sandbox.start_wrap(&[], &server);
    wait_for("the server to close its stdout", || sandbox.log().contains("closed").then_some(()));
    let id = client.begin("ping", json!({}));
    client.finish(id);
    let daemon = sandbox.serve();
    assert_eq!(first_in_state(&daemon, &daemon.token, "wrapped", "failing")["trouble"]["stderr"], "closed");
}

#[test]
fn a_wrapped_server_that_works_opens_no_store() {
    let sandbox = sandbox!();
    sandbox.wrap(&[]).close();
    assert!(!sandbox.home().join("store.db").exists());
}

#[test]
fn a_token_sees_neither_the_wraps_of_the_user_nor_stderr_that_may_tell_of_other_tokens() {
    let sandbox = sandbox!();
    let line = talkative(&sandbox);
    let servers = json!({"files": {"command": line[0], "args": line[1..]}});
    sandbox.configure(json!({"servers": servers, "tokens": {"one": "first", "two": "second"}}));
    sandbox.run(&["wrap", "--", "no-such-server"]).err();
    let daemon = sandbox.serve();
    daemon.session_as("/mcp/files", "first").begin("tools/call", json!({"name": "die"})).finish();

    let server = first_in_state(&daemon, "second", "servers", "failing");
    assert_eq!(server["lastError"], "it ended (exit status: 3)");
    assert!(!server.to_string().contains("started with"));
    assert_eq!(health(&daemon, "second")["wrapped"], json!([]));
}
