//! How `connect` starts the daemon, outlasts it, and deals with one of the first release.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};

use foldout_test_support::samples::{records, wait_call};
use foldout_test_support::{Sandbox, is_running, sandbox, signal, wait_for};
use serde_json::json;

use crate::{Started, assert_runs_in, config, connect_from, greeted, pid, wait_for_end};

#[test]
fn connect_starts_one_daemon_and_starts_it_again() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    sandbox.configure(config(&sandbox, json!({"listen": "127.0.0.1:0"})));
    let daemon = Started(&sandbox);
    let mut clients = [(); 3].map(|()| sandbox.client(sandbox.command(&["connect", "common"])));
    let pids = clients.each_mut().map(|client| {
        client.initialize();
        pid(&client.call("process", json!({})))
    });
    assert_eq!(pids, [pids[0]; 3]);
    let outline = clients[0].call("get", json!({"path": "rows"}));
    assert!(sandbox.run(&["read", outline.handle(), "5"]).ok().contains("Ticket 5 of"));

    daemon.stop();
    for client in &mut clients {
        assert!(client.read(outline.handle(), json!({"section": "6"})).body().contains("Ticket 6 of"));
    }
    assert!(sandbox.run(&["connect", "comon"]).err().contains("did you mean `common`"));
}

#[test]
fn a_server_comes_back_in_its_project_whoever_starts_the_daemon_again() {
    let sandbox = sandbox!();
    sandbox.configure(config(&sandbox, json!({"listen": "127.0.0.1:0"})));
    let daemon = Started(&sandbox);
    let [mut a, mut b] =
        ["a", "b"].map(|project| greeted(&sandbox, connect_from(&sandbox, project, &["one"])));
    for signal_name in ["TERM", "KILL"] {
        let servers = [assert_runs_in(&mut a, "process", "a"), assert_runs_in(&mut b, "process", "b")];
        daemon.end_by(signal_name);
        servers.into_iter().for_each(wait_for_end);
    }
    assert_runs_in(&mut b, "process", "b");
    assert_runs_in(&mut a, "process", "a");
    assert_eq!(a.call("received", json!({})).json()[0]["params"]["capabilities"], json!({"roots": {}}));
}

#[test]
fn a_stopping_daemon_finishes_a_call_while_the_next_one_takes_new_ones() {
    let sandbox = sandbox!();
    sandbox.configure(config(&sandbox, json!({"listen": "127.0.0.1:0", "limits": {"drainMs": 90_000}})));
    let daemon = Started(&sandbox);
    let mut client = greeted(&sandbox, connect_from(&sandbox, "a", &["one"]));
    let old_server = pid(&client.call("process", json!({})));
    let waiting = client.begin("tools/call", wait_call("wait", "gate"));
    client.receive(|message| message["method"] == "notifications/progress");

    let old_daemon = daemon.pid().unwrap();
    signal(old_daemon, "TERM");
    wait_for("a new server", || (assert_runs_in(&mut client, "process", "a") != old_server).then_some(()));
    sandbox.put("gate", "finished");
    assert_eq!(client.finish(waiting)["result"]["content"][0]["text"], "finished");
    wait_for_end(old_daemon);
}

/// A column of `ps` for one process.
fn ps(pid: u32, column: &str) -> String {
    let output =
        Command::new("ps").args(["-o", &format!("{column}="), "-p", &pid.to_string()]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn the_daemon_is_no_descendant_of_its_first_client_and_holds_nothing_of_it() {
    let sandbox = sandbox!();
    sandbox.configure(config(&sandbox, json!({"listen": "127.0.0.1:0"})));
    let daemon = Started(&sandbox);
    let mut command = sandbox.program("sh");
    command
        .args(["-c", r#"exec "$0" connect one 7>&2"#])
        .arg(sandbox.binary())
        .env("FOLDOUT_HOME", "../home");
    let mut client =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    writeln!(client.stdin.as_ref().unwrap(), r#"{{"jsonrpc":"2.0","id":1,"method":"ping"}}"#).unwrap();
    BufReader::new(client.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();

    let pid = daemon.pid().unwrap();
    let ancestors =
        std::iter::successors(Some(pid), |&pid| ps(pid, "ppid").parse().ok().filter(|&pid| pid > 1));
    assert!(!ancestors.collect::<Vec<_>>().contains(&client.id()));
    assert_ne!(ps(pid, "pgid"), ps(client.id(), "pgid"));
    if cfg!(target_os = "linux") {
        assert_ne!(ps(pid, "sess"), ps(client.id(), "sess"));
        assert_eq!(fs::read_link(format!("/proc/{pid}/cwd")).unwrap(), sandbox.root());
    }
    // This reads both pipes to their ends.
    assert!(client.wait_with_output().unwrap().status.success());
    assert!(is_running(pid));
}

/// Answers at `/healthz` with `health`, as the daemon that has left `notice`, and any other request with
/// `response`. Gives what it is sent, a connection at a time.
fn pose_as_daemon(
    sandbox: &Sandbox,
    health: serde_json::Value,
    mut notice: serde_json::Value,
    response: &'static str,
) -> std::sync::mpsc::Receiver<String> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    notice["address"] = json!(listener.local_addr().unwrap());
    fs::write(sandbox.home().join("daemon.json"), notice.to_string()).unwrap();
    let (sender, received) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(stream.try_clone().unwrap());
            let mut sent: String =
                (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            if sent.contains("/healthz") {
                write!(stream, "HTTP/1.1 200 OK\r\n\r\n{health}").ok();
            } else {
                stream.write_all(response.as_bytes()).ok();
                reader.read_to_string(&mut sent).ok();
                sender.send(sent).ok();
            }
        }
    });
    received
}

#[test]
fn beside_a_daemon_of_the_first_release_connect_runs_the_servers_itself() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    sandbox.configure(config(&sandbox, json!({"listen": "127.0.0.1:0"})));
    let health = json!({"name": "foldout", "status": "ok", "version": "0.1.0", "instance": "old"});
    let notice = json!({"version": 1, "pid": 0, "instance": "old"});
    let received =
        pose_as_daemon(&sandbox, health, notice, "HTTP/1.1 500 Error\r\nContent-Length: 0\r\n\r\n");
    for (args, prefix) in [(&["one"][..], ""), (&[], "one__")] {
        let mut client = greeted(&sandbox, connect_from(&sandbox, "a", args));
        let server = assert_runs_in(&mut client, &format!("{prefix}process"), "a");
        let outline = client.call(&format!("{prefix}get"), json!({"path": "rows"}));
        assert!(client.close().success());
        wait_for_end(server);
        assert!(sandbox.run(&["read", outline.handle(), "5"]).ok().contains("Ticket 5 of"));
    }
    assert!(sandbox.log().contains("older version"));

    // A shared process is the daemon's.
    let mut client = sandbox.client(connect_from(&sandbox, "a", &["common"]));
    let id = client.begin("ping", json!({}));
    client.finish(id);
    client.close();
    assert!(received.recv().unwrap().starts_with("POST /mcp/common"));
}

#[test]
fn a_program_that_has_taken_a_dead_daemons_port_is_sent_no_environment() {
    let sandbox = sandbox!();
    sandbox.configure(config(&sandbox, json!({"listen": "127.0.0.1:0"})));
    let health = json!({"name": "foldout", "instance": "dead", "upgrades": ["foldout-stdio/1"]});
    let notice = json!({"version": 1, "pid": 0, "instance": "dead", "secret": "unknown to it"});
    let upgraded =
        "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: foldout-stdio/1\r\n\r\n";
    let received = pose_as_daemon(&sandbox, health, notice, upgraded);
    let mut client = sandbox.client(connect_from(&sandbox, "a", &["one"]));
    let id = client.begin("ping", json!({}));
    assert!(client.finish(id)["error"].to_string().contains("is not this user's daemon"));
    assert!(!received.recv().unwrap().contains("variables"));
}
