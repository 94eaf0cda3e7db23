//! Starting, reloading and stopping.

use std::fs::File;
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixDatagram;

use foldout_test_support::samples::{call, records, wait_call};
use foldout_test_support::{Daemon, PATIENCE, hello, http, sandbox, signal, wait_for};
use serde_json::json;

use crate::{config, pid, serve, tool_names, wait_for_end};

#[test]
fn a_new_config_is_taken_on_and_a_bad_one_is_not() {
    let sandbox = sandbox!();
    let tokens = json!({"a": "a-secret", "b": "b-secret"});
    let daemon =
        serve(&sandbox, json!({"tokens": tokens, "servers": {"old": sandbox.fake_server_entry(&[])}}));
    let (session, revoked) = (daemon.session_as("/mcp", "a-secret"), daemon.session_as("/mcp", "b-secret"));
    let [kept, removed] = ["one__process", "old__process"].map(|tool| pid(&session.call(tool, json!({}))));

    sandbox.configure("servers: {}\nmodle: tree");
    wait_for("the report", || sandbox.log().contains("did you mean `model`").then_some(()));
    assert_eq!(pid(&session.call("old__process", json!({}))), removed);

    let changed = json!({"tokens": {"a": "a-secret"}, "servers": {"new": sandbox.fake_server_entry(&[])}});
    sandbox.configure(config(&sandbox, changed));
    assert_eq!(session.send("GET", "").event().unwrap()["method"], "notifications/tools/list_changed");
    let names = tool_names(&session);
    assert!(names.contains(&"new__get".to_owned()) && !names.contains(&"old__get".to_owned()));
    assert_eq!(pid(&session.call("one__process", json!({}))), kept);
    assert_eq!(revoked.begin("ping", json!({})).finish().status, 401);
    wait_for_end(removed);
}

#[test]
fn an_edited_env_file_restarts_its_server_and_no_other() {
    let sandbox = sandbox!();
    let mut entry = sandbox.fake_server_entry(&[]);
    entry["envFile"] = json!(sandbox.put("variables", "FAKE_KEY=first"));
    let daemon = serve(&sandbox, json!({"servers": {"keyed": entry}}));
    let session = daemon.session("/mcp");
    let first = session.call("keyed__process", json!({}));
    let other = pid(&session.call("one__process", json!({})));
    assert_eq!(first.json()["env"]["FAKE_KEY"], "first");

    sandbox.put("variables", "FAKE_KEY=the second");
    wait_for("the new value", || {
        (session.call("keyed__process", json!({})).json()["env"]["FAKE_KEY"] == "the second").then_some(())
    });
    wait_for_end(pid(&first));
    assert_eq!(pid(&session.call("one__process", json!({}))), other);
}

#[test]
fn a_config_that_is_slow_to_read_holds_up_no_call() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let session = daemon.session("/mcp/one");
    let draft = sandbox.home().join("draft");
    let file = sandbox.home().join("config.yaml");
    assert!(sandbox.program("mkfifo").arg(&draft).status().unwrap().success());
    std::fs::rename(&draft, &file).unwrap();

    // Opening a named pipe waits for its reader, who then waits for as long as it stays open.
    let mut pipe = File::options().write(true).open(&file).unwrap();
    assert_eq!(session.call("echo", json!({"text": "meanwhile"})).text, "meanwhile");

    write!(pipe, "{}", config(&sandbox, json!({}))).unwrap();
    drop(pipe);
    wait_for("the reload", || sandbox.log().contains("reloaded the config").then_some(()));
}

#[test]
fn a_removed_server_runs_until_its_task_has_ended() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let daemon = serve(&sandbox, json!({"servers": {"old": sandbox.fake_server_entry(&[])}}));
    let session = daemon.session("/mcp");
    let server = pid(&session.call("old__process", json!({})));
    session.request("tools/call", call("old__task", json!({"path": "rows"})));

    sandbox.configure(config(&sandbox, json!({})));
    wait_for("the reload", || sandbox.log().contains("reloaded the config").then_some(()));
    let result = session.request("tasks/result", json!({"taskId": "rows"}));
    assert!(result.to_string().contains("view=outline"), "{result}");
    wait_for_end(server);
}

#[test]
fn sigterm_lets_calls_in_flight_finish() {
    lets_calls_in_flight_finish("TERM");
}

#[test]
fn sighup_lets_calls_in_flight_finish() {
    lets_calls_in_flight_finish("HUP");
}

#[test]
fn sighup_stays_ignored_under_nohup() {
    let sandbox = sandbox!();
    sandbox.configure(config(&sandbox, json!({})));
    let mut command = sandbox.program("nohup");
    command.arg(sandbox.binary()).args(["serve", "--listen", "127.0.0.1:0"]);
    let daemon = Daemon::start(&sandbox, command);
    signal(daemon.pid(), "HUP");
    assert_eq!(daemon.session("/mcp/one").call("echo", json!({"text": "still here"})).text, "still here");
    assert!(!sandbox.log().contains("stopping"));
}

fn lets_calls_in_flight_finish(signal_name: &str) {
    let sandbox = sandbox!();
    sandbox.configure(config(&sandbox, json!({})));
    // The tests themselves may run under `nohup`.
    let heed = "import os, signal, sys; signal.signal(signal.SIGHUP, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])";
    let mut command = sandbox.program("python3");
    command.args(["-c", heed]).arg(sandbox.binary()).args(["serve", "--listen", "127.0.0.1:0"]);
    let mut daemon = Daemon::start(&sandbox, command);
    let (session, own) = (daemon.session("/mcp/common"), daemon.session("/mcp/one"));
    let grandchild = own.call("spawn", json!({})).text.parse().unwrap();
    let mut listening = own.send("GET", "");
    assert_eq!(listening.head().status, 200);
    let begin =
        |id| session.post(json!({"id": id, "method": "tools/call", "params": wait_call("wait", "rows")}));
    let mut calls: Vec<_> = (0..20).map(begin).collect();
    calls.iter_mut().for_each(|call| drop(call.event()));

    signal(daemon.pid(), signal_name);
    wait_for("the port to close", || TcpStream::connect(daemon.address).err());
    std::fs::rename(sandbox.put("draft", records(500, "x")), sandbox.files().join("rows")).unwrap();
    for mut call in calls {
        assert!(call.event().unwrap().to_string().contains("view=outline"));
    }
    assert!(daemon.wait().success());
    wait_for_end(grandchild);
}

#[test]
fn an_idle_server_stops_and_its_session_lives_on() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({"limits": {"idleMs": 200}}));
    let session = daemon.session("/mcp/one");
    wait_for_end(pid(&session.call("process", json!({}))));
    assert_eq!(session.call("echo", json!({"text": "back"})).text, "back");
}

#[test]
fn at_the_limit_an_idle_session_makes_way_and_one_in_use_does_not() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({"limits": {"sessions": 1}}));
    let (first, second) = (daemon.session("/mcp"), daemon.session("/mcp"));
    assert_eq!(first.begin("ping", json!({})).finish().status, 404);
    let mut listening = second.send("GET", "");
    listening.head();
    let refusal = daemon.client("/mcp", &daemon.token).begin("initialize", hello("tests")).finish();
    assert!(refusal.status == 429 && refusal.body.contains("limits.sessions"));
}

#[test]
fn the_daemon_takes_a_socket_from_systemd_and_reports_readiness() {
    let sandbox = sandbox!();
    let (listener, notices) = (TcpListener::bind("127.0.0.1:0").unwrap(), sandbox.root().join("notify"));
    let (address, manager) = (listener.local_addr().unwrap(), UnixDatagram::bind(&notices).unwrap());
    manager.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut command = sandbox.program("sh");
    command
        .args(["-c", r#"LISTEN_PID=$$ LISTEN_FDS=1 exec "$0" serve 3<&0 </dev/null"#])
        .arg(sandbox.binary());
    command.env("NOTIFY_SOCKET", notices).stdin(OwnedFd::from(listener)).stderr(sandbox.log_file());
    let mut daemon = command.spawn().unwrap();
    let mut notice = [0; 64];
    let length = manager.recv(&mut notice).unwrap();
    let status = http(address, "GET", "/healthz", &[], "").finish().status;
    signal(daemon.id(), "TERM");
    assert!(daemon.wait().unwrap().success());
    assert_eq!((notice[..length].trim_ascii(), status), (&b"READY=1"[..], 200));
}

#[test]
fn a_client_that_disconnects_frees_the_workers_of_its_reads() {
    /// More than a machine runs at once, so that a later program has to wait for them.
    const ENDLESS_PROGRAMS: usize = 32;
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    // The test gives up before a program times out, so only the disconnect can free a worker.
    let daemon = serve(&sandbox, json!({"limits": {"jqMs": (2 * PATIENCE).as_millis()}}));
    let session = daemon.session("/mcp/one");
    let outline = session.call("get", json!({"path": "rows"}));

    let endless = call("read_section", json!({"result": outline.handle(), "jq": "last(repeat(1))"}));
    let reads: Vec<_> = (0..ENDLESS_PROGRAMS)
        .map(|id| session.post(json!({"id": id, "method": "tools/call", "params": endless})))
        .collect();
    // By the time that a later call has been answered, the daemon has begun the reads.
    session.call("echo", json!({"text": "later"}));
    drop(reads);

    assert_eq!(session.call("read_section", json!({"result": outline.handle(), "jq": "length"})).json(), 500);
}
