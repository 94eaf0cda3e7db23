//! Through `connect`, a server has its client's directory and environment, and no one else's.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use foldout_test_support::samples::{call, records};
use foldout_test_support::{Daemon, RemoteServer, hello, sandbox, wait_for};
use serde_json::json;

use crate::{Started, assert_runs_in, config, connect_from, greeted, pid, serve, wait_for_end};

#[test]
fn each_client_has_a_process_in_its_own_project_until_it_goes() {
    let sandbox = sandbox!();
    let _daemon = serve(&sandbox, json!({}));
    for (args, tool) in [(&["one"][..], "process"), (&[], "one__process")] {
        let [mut a, mut b] =
            ["a", "b"].map(|project| greeted(&sandbox, connect_from(&sandbox, project, args)));
        let first = assert_runs_in(&mut a, tool, "a");
        let second = assert_runs_in(&mut b, tool, "b");
        a.kill();
        wait_for_end(first);
        assert_eq!(assert_runs_in(&mut b, tool, "b"), second);
        assert!(b.close().success());
        wait_for_end(second);
    }
}

#[test]
fn the_client_that_started_the_daemon_decides_nothing_for_another() {
    let sandbox = sandbox!();
    let mut config = config(&sandbox, json!({"listen": "127.0.0.1:0"}));
    config["servers"]["one"]["env"] = json!({"FAKE_KEY": "${KEY:-none}", "FAKE_BOTH": "the config's"});
    config["servers"]["common"]["env"] = json!({"FAKE_KEY": "${KEY:-none}"});
    sandbox.configure(config);
    let _daemon = Started(&sandbox);
    let mut first = connect_from(&sandbox, "a", &[]);
    first.env("KEY", "a's").env("FAKE_ONLY_A", "x");
    let mut first = greeted(&sandbox, first);
    let mut second = connect_from(&sandbox, "b", &[]);
    second.env("FAKE_BOTH", "the client's");
    let mut second = greeted(&sandbox, second);

    assert_eq!(first.call("one__process", json!({})).json()["env"]["FAKE_KEY"], "a's");
    assert_eq!(
        second.call("one__process", json!({})).json()["env"],
        json!({"FAKE_PROJECT": "b", "FAKE_KEY": "none", "FAKE_BOTH": "the config's"})
    );
    assert_eq!(first.call("common__process", json!({})).json()["env"]["FAKE_KEY"], "a's");
    let shared = second.call("common__process", json!({})).json();
    assert_eq!(shared["env"]["FAKE_KEY"], "none");
    assert_eq!(shared["cwd"], json!(sandbox.root().canonicalize().unwrap()));
}

#[test]
fn a_daemon_that_the_user_started_fills_in_the_config_and_passes_on_nothing_else() {
    let sandbox = sandbox!();
    let mut config = config(&sandbox, json!({}));
    config["servers"]["one"]["env"] = json!({"FAKE_KEY": "${KEY}"});
    config["servers"]["one"]["envFile"] = json!("variables");
    sandbox.put("variables", "FAKE_FILE=read");
    sandbox.configure(config);
    let mut command = sandbox.command(&["serve", "--listen", "127.0.0.1:0"]);
    command.env("KEY", "the daemon's").env("FAKE_OTHER", "x");
    let _daemon = Daemon::start(&sandbox, command);
    assert_eq!(
        greeted(&sandbox, connect_from(&sandbox, "a", &["one"])).call("process", json!({})).json()["env"],
        json!({"FAKE_PROJECT": "a", "FAKE_KEY": "the daemon's", "FAKE_FILE": "read"})
    );
}

#[test]
fn the_command_is_found_on_the_clients_path_and_a_failure_holds_up_no_other_client() {
    let sandbox = sandbox!();
    let line = sandbox.fake_server(&[]);
    let script = sandbox.put("only-here", "#!/bin/sh\nexec \"$@\"\n");
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir_all(sandbox.root().join("a/sub")).unwrap();
    let _daemon =
        serve(&sandbox, json!({"servers": {"own": {"command": "only-here", "args": line, "cwd": "sub"}}}));

    fs::create_dir_all(sandbox.root().join("b/sub")).unwrap();
    let mut lacking = sandbox.client(connect_from(&sandbox, "b", &["own"]));
    wait_for("a long back-off", || {
        let id = lacking.begin("initialize", hello("tests"));
        let error = lacking.finish(id)["error"].to_string();
        assert!(error.contains("was not found"), "{error}");
        error.contains("the next start is in").then_some(())
    });

    let mut command = connect_from(&sandbox, "a", &["own"]);
    command.env("PATH", format!("{}:{}", sandbox.files().display(), std::env::var("PATH").unwrap()));
    let process = greeted(&sandbox, command).call("process", json!({})).json();
    assert!(process["cwd"].as_str().unwrap().ends_with("/a/sub"), "{process}");
}

#[test]
fn a_large_environment_that_is_not_unicode_reaches_the_server_and_nothing_else() {
    let mut sandbox = sandbox!();
    sandbox.set_env("FOLDOUT_LOG", "trace");
    let remote = RemoteServer::start(&sandbox, &["--http", "streamable"]);
    let far = json!({"url": remote.url(), "headers": {"X-Project": "${FAKE_PROJECT}"}});
    let _daemon = serve(&sandbox, json!({"servers": {"far": far}, "limits": {"messageBytes": 200_000}}));
    let mut command = connect_from(&sandbox, "a", &[]);
    command.envs((0..6).map(|number| (format!("LARGE_{number}"), "x".repeat(100_000))));
    command.env("FAKE_ODD", OsStr::from_bytes(b"caf\xe9\n")).env("FAKE_API_KEY", "planted-value");
    let mut client = greeted(&sandbox, command);

    let process = client.call("one__process", json!({})).json();
    assert_eq!(process["env"]["FAKE_ODD"], "caf\\xe9\n");
    client.call("far__echo", json!({"text": "x"}));
    assert_eq!(remote.requests().pop().unwrap()["x-project"], "a");
    assert!(!format!("{:?}{}", remote.requests(), sandbox.log()).contains("planted-value"));

    client.call("one__echo", json!({"text": "it is planted-value"}));
    client.call("summarize", json!({}));
    let files = fs::read_dir(sandbox.home()).unwrap().filter_map(|file| fs::read(file.unwrap().path()).ok());
    let stored: String = files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect();
    assert!(stored.contains("it is ") && !stored.contains("planted-value"));
}

#[test]
fn a_remote_server_is_reached_through_its_clients_proxy() {
    let sandbox = sandbox!();
    // Each answers for any host, and so stands for a proxy and the server behind it.
    let proxies = [(); 2].map(|()| RemoteServer::start(&sandbox, &["--http", "streamable"]));
    sandbox
        .configure(json!({"listen": "127.0.0.1:0", "servers": {"far": {"url": "http://far.invalid/mcp"}}}));
    let _daemon = Started(&sandbox);
    for proxy in &proxies {
        let mut command = connect_from(&sandbox, "a", &["far"]);
        command.env("http_proxy", format!("http://{}", proxy.address));
        assert_eq!(greeted(&sandbox, command).call("echo", json!({"text": "through"})).text, "through");
        assert!(proxy.requests().iter().any(|request| request["host"] == "far.invalid"));
    }
}

#[test]
fn a_configured_token_cannot_choose_where_a_server_runs() {
    let mut sandbox = sandbox!();
    sandbox.set_env("FAKE_TOKEN", "a-secret");
    sandbox.put("rows", records(500, "x"));
    let daemon = serve(&sandbox, json!({"tokens": {"a": "${FAKE_TOKEN}", "b": "b-secret"}}));

    let mut local = greeted(&sandbox, connect_from(&sandbox, "a", &["one"]));
    assert_eq!(local.call("process", json!({})).json()["env"], json!({"FAKE_PROJECT": "a"}));
    let outline = local.call("get", json!({"path": "rows"}));
    let read = json!({"result": outline.handle(), "section": "5"});
    assert!(daemon.session_as("/mcp", "a-secret").call("read_section", read).body().contains("Ticket 5 of"));

    let mut command = connect_from(&sandbox, "b", &["one"]);
    command.env("FOLDOUT_TOKEN", "b-secret");
    let process = greeted(&sandbox, command).call("process", json!({})).json();
    assert_eq!(process["env"], json!({}));
    assert!(process["cwd"].as_str().unwrap().ends_with("/files"));
    assert!(sandbox.log().contains("servers run in the daemon's directory"));

    let mut guesser = daemon.client("/mcp/one", "a-secret");
    guesser.set_header("Connection", "upgrade");
    guesser.set_header("Upgrade", "foldout-stdio/1");
    guesser.set_header("Foldout-Proof", &"0".repeat(64));
    assert_eq!(guesser.send("GET", "").finish().status, 403);
}

#[test]
fn a_new_config_is_taken_on_in_the_clients_project() {
    let sandbox = sandbox!();
    let _daemon = serve(&sandbox, json!({}));
    let mut client = greeted(&sandbox, connect_from(&sandbox, "a", &[]));
    let replaced = assert_runs_in(&mut client, "one__process", "a");
    let kept = assert_runs_in(&mut client, "modern__process", "a");

    let mut changed = config(&sandbox, json!({}));
    changed["servers"]["one"]["env"] = json!({"FAKE_NEW": "in ${FAKE_PROJECT}"});
    sandbox.configure(changed);
    client.receive(|message| message["method"] == "notifications/tools/list_changed");
    assert_runs_in(&mut client, "one__process", "a");
    assert_eq!(client.call("one__process", json!({})).json()["env"]["FAKE_NEW"], "in a");
    assert_eq!(assert_runs_in(&mut client, "modern__process", "a"), kept);
    wait_for_end(replaced);
}

#[test]
fn a_removed_token_loses_its_servers() {
    let sandbox = sandbox!();
    let _daemon = serve(&sandbox, json!({"tokens": {"a": "a-secret"}}));
    let mut client = greeted(&sandbox, connect_from(&sandbox, "a", &["one"]));
    let server = pid(&client.call("process", json!({})));
    sandbox.configure(config(&sandbox, json!({"tokens": {"b": "b-secret"}})));
    wait_for_end(server);
    wait_for("the refusal", || {
        let id = client.begin("tools/call", call("process", json!({})));
        client.finish(id)["error"].to_string().contains("does not know this token").then_some(())
    });
}

#[test]
fn a_server_keeps_its_state_however_long_its_client_is_idle() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({"limits": {"idleMs": 200}}));
    let mut client = greeted(&sandbox, connect_from(&sandbox, "a", &["one"]));
    let server = pid(&client.call("process", json!({})));
    wait_for_end(pid(&daemon.session("/mcp/one").call("process", json!({}))));
    assert_eq!(pid(&client.call("process", json!({}))), server);
}
