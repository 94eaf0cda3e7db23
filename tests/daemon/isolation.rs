//! Clients never hear of each other.

use foldout_test_support::samples::{call, records, wait_call};
use foldout_test_support::{Reply, sandbox, wait_for};
use serde_json::json;

use crate::{begin_stateless, call_stateless, connect_from, greeted, pid, serve, wait_for_end};

#[test]
fn fifty_clients_with_one_id_make_ten_thousand_calls() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    std::thread::scope(|scope| {
        for number in 0..50 {
            let daemon = &daemon;
            scope.spawn(move || {
                let (path, tool) =
                    if number % 2 == 0 { ("/mcp/common", "echo") } else { ("/mcp", "common__echo") };
                let session = (number % 5 > 0).then(|| daemon.session(path));
                for text in (0..200).map(|call| format!("{number}:{call}")) {
                    let reply = match &session {
                        Some(session) => session.call(tool, json!({"text": text})),
                        None => {
                            call_stateless(&daemon.client(path, &daemon.token), tool, json!({"text": text}))
                        }
                    };
                    assert_eq!(reply.text, text);
                }
            });
        }
    });
}

#[test]
fn a_server_runs_once_a_session_unless_it_is_shared() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let (first, second) = (daemon.session("/mcp"), daemon.session("/mcp"));
    let pids = |tool| [&first, &second].map(|session| pid(&session.call(tool, json!({}))));
    let ([own, other], [shared, same]) = (pids("one__process"), pids("common__process"));
    assert!(own != other && shared == same);
    assert_eq!(first.send("DELETE", "").finish().status, 200);
    wait_for_end(own);
    assert_eq!(pid(&second.call("common__process", json!({}))), shared);
}

#[test]
fn stateless_clients_share_a_process_if_token_and_capabilities_match() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({"tokens": {"a": "a-secret", "b": "b-secret"}}));
    let process = |token, capabilities| {
        let params =
            json!({"name": "process", "_meta": {"io.modelcontextprotocol/clientCapabilities": capabilities}});
        let mut reply =
            begin_stateless(&daemon.client("/mcp/modern", token), "tools/call", params).finish().json();
        pid(&Reply::new(reply["result"].take()))
    };
    let usual = process("a-secret", json!({"roots": {}, "sampling": {}}));
    assert_eq!(process("a-secret", json!({"sampling": {}, "roots": {}})), usual);
    assert_ne!(process("a-secret", json!({})), usual);
    assert_ne!(process("b-secret", json!({"roots": {}, "sampling": {}})), usual);
}

#[test]
fn progress_and_cancellation_on_a_shared_server_stay_with_their_client() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let sessions = [daemon.session("/mcp/common"), daemon.session("/mcp/common")];
    let [mut first, mut second] =
        [0, 1].map(|n| sessions[n].begin("tools/call", wait_call("wait", &format!("gate{n}"))));
    assert_eq!(
        first.event().unwrap()["params"],
        json!({"progressToken": "p", "progress": 1, "message": "gate0"})
    );
    assert_eq!(second.event().unwrap()["params"]["message"], "gate1");

    sessions[0].post(json!({"method": "notifications/cancelled", "params": {"requestId": 1}})).finish();
    let observer = daemon.session("/mcp/common");
    wait_for("the cancellation", || {
        let received = observer.call("received", json!({})).json();
        let received = received.as_array().unwrap();
        let notice = received.iter().find(|message| message["method"] == "notifications/cancelled")?;
        let cancelled =
            received.iter().find(|message| message["id"] == notice["params"]["requestId"]).unwrap();
        assert_eq!(cancelled["params"]["arguments"]["path"], "gate0");
        Some(())
    });
    sandbox.put("gate1", "second's");
    assert_eq!(second.event().unwrap()["result"]["content"][0]["text"], "second's");
}

#[test]
fn a_shared_server_can_ask_a_client_only_when_it_is_certain_which() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let (asker, bystander) = (daemon.session("/mcp/common"), daemon.session("/mcp/common"));
    let mut asking = asker.begin("tools/call", call("ask", json!({})));
    let id = asking.event().unwrap()["id"].take();
    bystander.post(json!({"id": id, "result": {"roots": ["bystander's"]}})).finish();
    asker.post(json!({"id": id, "result": {"roots": ["asker's"]}})).finish();
    assert!(asking.event().unwrap().to_string().contains("asker's"));

    let mut waiting = bystander.begin("tools/call", wait_call("wait", "gate"));
    waiting.event();
    assert!(asker.call("ask", json!({})).text.contains("cannot tell which client"));
    sandbox.put("gate", "open");
    assert!(waiting.event().unwrap()["result"].is_object());
}

#[test]
fn a_client_that_stops_reading_holds_up_no_other() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let mut flood = call("flood", json!({"count": 2000, "bytes": 20_000}));
    flood["_meta"] = json!({"progressToken": 1});
    let mut stalled = daemon.session("/mcp/common").begin("tools/call", flood);
    stalled.event();
    let other = daemon.session("/mcp/common");
    for _ in 0..50 {
        assert_eq!(other.call("echo", json!({"text": "fine"})).text, "fine");
    }
    assert_eq!(stalled.finish().json()["result"]["content"][0]["text"], "done");
}

#[test]
fn only_subscribers_hear_of_a_shared_servers_resource() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let [subscriber, quitter] = [(); 2].map(|()| daemon.session("/mcp/common"));
    let resource = json!({"uri": "fake:///a"});
    subscriber.request("resources/subscribe", resource.clone());
    quitter.request("resources/subscribe", resource.clone());
    quitter.request("resources/unsubscribe", resource.clone());
    assert!(!quitter.call("received", json!({})).text.contains("unsubscribe"));
    quitter.call("notify", json!({"method": "notifications/resources/updated", "params": resource}));
    quitter.call("notify", json!({"method": "notifications/tools/list_changed"}));
    assert_eq!(subscriber.send("GET", "").event().unwrap()["method"], "notifications/resources/updated");
    assert_eq!(quitter.send("GET", "").event().unwrap()["method"], "notifications/tools/list_changed");
}

#[test]
fn recent_results_are_those_of_the_directory_the_session_or_the_token() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let (session, stateless) = (daemon.session("/mcp/one"), daemon.client("/mcp/one", &daemon.token));
    let connect = |project| greeted(&sandbox, connect_from(&sandbox, project, &["one"]));
    let (long, all) = (|tag| json!({"text": records(400, tag)}), json!({"result": "*"}));
    let folded = [
        connect("here").call("echo", long("a")),
        session.call("echo", long("b")),
        call_stateless(&stateless, "echo", long("c")),
    ];

    let listed = |list: Reply| folded.each_ref().map(|reply| list.text.contains(reply.handle()));
    assert_eq!(listed(connect("here").call("read_section", all.clone())), [true, false, false]);
    assert_eq!(listed(connect("there").call("read_section", all.clone())), [false; 3]);
    assert_eq!(listed(session.call("read_section", all.clone())), [false, true, false]);
    assert_eq!(listed(daemon.session("/mcp/one").call("read_section", all.clone())), [false; 3]);
    assert_eq!(listed(call_stateless(&stateless, "read_section", all)), [false, false, true]);
}
