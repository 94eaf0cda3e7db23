//! Through `connect`, a client and its server settle on an era as they would by themselves.

use foldout_test_support::samples::{call, records, stateless};
use foldout_test_support::{Client, Reply, Sandbox, sandbox};
use serde_json::{Value, json};

use crate::{connect_from, greeted, pid, serve};

/// A client that has sent `server/discover`, and whether that was accepted.
fn probing(sandbox: &Sandbox, args: &[&str]) -> (Client, bool) {
    let mut client = sandbox.client(connect_from(sandbox, "a", args));
    let id = client.begin("server/discover", stateless(json!({})));
    let is_accepted = client.finish(id).get("result").is_some();
    (client, is_accepted)
}

fn call_stateless(client: &mut Client, tool: &str, arguments: Value) -> Reply {
    Reply::new(client.request("tools/call", stateless(call(tool, arguments))))
}

#[test]
fn a_client_that_probes_a_server_with_sessions_keeps_its_roots() {
    let sandbox = sandbox!();
    let _daemon = serve(&sandbox, json!({"servers": {"fragile": sandbox.fake_server_entry(&["--fragile"])}}));
    let routes: [(&[&str], &str); 5] = [
        (&["one"], "ask"),
        (&["fragile"], "ask"),
        (&["common"], "ask"),
        (&[], "one__ask"),
        (&[], "fragile__ask"),
    ];
    for (args, tool) in routes {
        let (mut client, is_accepted) = probing(&sandbox, args);
        assert!(!is_accepted, "{args:?}");
        client.initialize();
        let id = client.begin_call(tool, json!({}));
        let question = client.receive(|message| message["method"] == "roots/list");
        client.send(json!({"id": question["id"], "result": {"roots": ["mine"]}}));
        assert!(client.finish(id).to_string().contains("mine"), "{args:?}");
    }
}

#[test]
fn the_process_that_was_probed_gets_the_clients_own_handshake() {
    let sandbox = sandbox!();
    sandbox.configure(
        json!({"servers": {"one": sandbox.fake_server_entry(&[])}, "limits": {"listMs": 240_000}}),
    );
    let _daemon = sandbox.serve();
    for (args, tool) in [(&["one"][..], "received"), (&[], "one__received")] {
        let (mut client, _) = probing(&sandbox, args);
        client.initialize();
        let received = client.call(tool, json!({})).json();
        let methods = [0, 1, 2].map(|at| received[at]["method"].as_str().unwrap());
        assert_eq!(methods, ["server/discover", "initialize", "notifications/initialized"]);
        assert_eq!(received[1]["params"]["capabilities"], json!({"roots": {}}));
    }
}

#[test]
fn stateless_clients_of_a_stateless_server_stay_so_and_share_nothing() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let servers = json!({"modern": sandbox.fake_server_entry(&["--stateless"])});
    sandbox.configure(json!({"servers": servers, "limits": {"listMs": 240_000}}));
    let _daemon = sandbox.serve();
    for (args, prefix) in [(&["modern"][..], ""), (&[], "modern__")] {
        let [ask, process, mutate] = ["ask", "process", "mutate"].map(|tool| format!("{prefix}{tool}"));
        let [(mut first, is_accepted), (mut second, _)] = [(); 2].map(|()| probing(&sandbox, args));
        assert!(is_accepted);
        assert_eq!(
            first.request("tools/call", stateless(call(&ask, json!({}))))["resultType"],
            "input_required"
        );
        let pids = [&mut first, &mut second].map(|client| pid(&call_stateless(client, &process, json!({}))));
        assert_ne!(pids[0], pids[1]);

        call_stateless(&mut first, &mutate, json!({"path": "rows"}));
        let again = json!({"path": "rows", "section": "3"});
        assert!(call_stateless(&mut first, &mutate, again.clone()).body().contains("Ticket 3 of"));
        assert!(call_stateless(&mut second, &mutate, again).is_error());
    }
}

#[test]
fn a_client_and_a_server_with_no_era_in_common_are_bridged() {
    let sandbox = sandbox!();
    let _daemon = serve(&sandbox, json!({}));
    let text = json!({"text": "across"});
    assert_eq!(
        greeted(&sandbox, connect_from(&sandbox, "a", &["modern"])).call("echo", text.clone()).text,
        "across"
    );

    let unprobed = sandbox.client(connect_from(&sandbox, "a", &["one"]));
    let (refused, _) = probing(&sandbox, &["one"]);
    let (merged, _) = probing(&sandbox, &[]);
    for (mut client, prefix) in [(unprobed, ""), (refused, ""), (merged, "one__")] {
        let [echo, received] = ["echo", "received"].map(|tool| format!("{prefix}{tool}"));
        assert_eq!(call_stateless(&mut client, &echo, text.clone()).result["resultType"], "complete");
        assert!(call_stateless(&mut client, &received, json!({})).text.contains("notifications/initialized"));
    }
}

#[test]
fn a_server_that_ignores_the_probe_does_not_hold_up_a_merged_client() {
    let sandbox = sandbox!();
    let servers = json!({"hung": sandbox.fake_server_entry(&["--mute"])});
    sandbox.configure(json!({"servers": servers, "limits": {"listMs": 400}}));
    let _daemon = sandbox.serve();
    let (mut client, is_accepted) = probing(&sandbox, &[]);
    assert!(!is_accepted);
    client.initialize();
    let list = client.request("tools/list", json!({}));
    assert_eq!(list["_meta"]["foldout/unavailable"]["hung"]["leftOut"], true);
}
