//! `/mcp`: all servers as one.

use foldout_test_support::samples::{call, records};
use foldout_test_support::{Reply, sandbox};
use serde_json::json;

use crate::{pid, serve, tool_names};

#[test]
fn every_name_fits_every_client_and_leads_back_to_its_tool() {
    let sandbox = sandbox!();
    sandbox.put("small", "hello");
    let odd = ["a.b", "a_b", &"long".repeat(20), &("long".repeat(20) + "er")].map(String::from);
    let tools: Vec<_> = odd
        .iter()
        .map(|name| json!({"name": name, "description": name, "inputSchema": {"type": "object"}}))
        .collect();
    let entry = sandbox.fake_server_entry(&["--paged", "--tools", &json!(tools).to_string()]);
    let daemon = serve(&sandbox, json!({"servers": {"my files": entry}}));
    let listed = daemon.session("/mcp").request("tools/list", json!({}))["tools"].take();
    let names = tool_names(&daemon.session("/mcp"));
    assert_eq!(names.iter().collect::<std::collections::HashSet<_>>().len(), names.len());
    assert!(
        names
            .iter()
            .all(|name| name.len() <= 48
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)))
    );

    let (unlisted, direct) = (daemon.session("/mcp"), daemon.session("/mcp/my%20files"));
    assert_eq!(direct.call("a.b", json!({"path": "small"})).text, "hello");
    let name_of = |own: &str| {
        listed.as_array().unwrap().iter().find(|tool| tool["description"] == own).unwrap()["name"]
            .as_str()
            .unwrap()
    };
    for own in &odd {
        assert_eq!(unlisted.call(name_of(own), json!({"path": "small"})).text, "hello");
    }
    let received = unlisted.call(name_of("Every message before this one, as JSON."), json!({})).text;
    assert!(odd.iter().all(|own| received.contains(&format!("\"{own}\""))));
}

#[test]
fn resources_prompts_and_tasks_reach_their_server() {
    let sandbox = sandbox!();
    sandbox.put("small", "hello");
    let daemon = serve(&sandbox, json!({}));
    let session = daemon.session("/mcp");
    let resources = session.request("resources/list", json!({}))["resources"].take();
    assert_eq!(resources[0], json!({"uri": "fake:///small", "name": "one__small"}));
    assert_eq!(resources[1], json!({"uri": "foldout://common/fake:///small", "name": "common__small"}));
    for resource in resources.as_array().unwrap() {
        let read = daemon.session("/mcp").request("resources/read", json!({"uri": resource["uri"]}));
        assert_eq!(
            (&read["contents"][0]["uri"], &read["contents"][0]["text"]),
            (&resource["uri"], &json!("hello"))
        );
    }
    assert_eq!(
        session.begin("resources/read", json!({"uri": "other:x"})).finish().json()["error"]["code"],
        -32002
    );
    let prompt =
        session.request("prompts/get", json!({"name": "modern__quote", "arguments": {"path": "small"}}));
    assert_eq!(prompt["messages"][1]["content"]["text"], "hello");

    sandbox.put("rows", records(500, "x"));
    session.call("one__task", json!({"path": "rows"}));
    assert_eq!(
        Reply::new(session.request("tasks/result", json!({"taskId": "rows"}))).header("view"),
        Some("outline")
    );
}

#[test]
fn two_servers_can_ask_with_the_same_id() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let session = daemon.session("/mcp");
    let questions = ["one__ask", "common__ask"].map(|tool| {
        let mut stream =
            session.post(json!({"id": tool, "method": "tools/call", "params": call(tool, json!({}))}));
        (tool, stream.event().unwrap()["id"].take(), stream)
    });
    for (tool, id, mut stream) in questions {
        session.post(json!({"id": id, "result": {"for": tool}})).finish();
        assert_eq!(Reply::new(stream.event().unwrap()["result"].take()).json()["result"]["for"], tool);
    }
}

#[test]
fn a_dead_or_hung_server_takes_down_nothing_else() {
    let sandbox = sandbox!();
    let gated = [
        &["-c", r#"until [ -e gate ]; do sleep 0.1; done; exec "$@""#, "sh"].map(String::from)[..],
        &sandbox.fake_server(&[]),
    ]
    .concat();
    let servers = json!({
        "absent": {"command": "no-such-server"},
        "secretless": {"command": "true", "args": ["${ABSENT}"]},
        "hung": sandbox.fake_server_entry(&["--mute"]),
        "slow": {"command": "sh", "args": gated},
    });
    let daemon = serve(&sandbox, json!({"servers": servers, "limits": {"listMs": 1500, "drainMs": 100}}));
    let session = daemon.session("/mcp");
    let has = |name: &str| tool_names(&session).contains(&name.to_owned());
    foldout_test_support::wait_for("the list", || has("one__get").then_some(()));
    assert!(!has("slow__get"));
    for (tool, cause) in
        [("absent__get", "was not found"), ("secretless__get", "ABSENT"), ("nowhere", "no tool `nowhere`")]
    {
        let error = session.begin("tools/call", call(tool, json!({}))).finish().json()["error"].to_string();
        assert!(error.contains(cause), "{error}");
    }
    sandbox.put("gate", "open");
    assert_eq!(session.send("GET", "").event().unwrap()["method"], "notifications/tools/list_changed");
    foldout_test_support::wait_for("the slow server's tools", || has("slow__get").then_some(()));
}

#[test]
fn a_server_that_dies_is_started_again() {
    let sandbox = sandbox!();
    let daemon = serve(&sandbox, json!({}));
    let session = daemon.session("/mcp");
    for server in ["one", "common", "modern"] {
        let process = || pid(&session.call(&format!("{server}__process"), json!({})));
        let first = process();
        let error = session.begin("tools/call", call(&format!("{server}__die"), json!({}))).finish().json();
        assert!(error["error"]["message"].as_str().unwrap().contains("may have run"));
        assert_ne!(process(), first);
    }
}

#[test]
fn a_server_that_keeps_failing_is_started_less_and_less_often() {
    let sandbox = sandbox!();
    let daemon =
        serve(&sandbox, json!({"servers": {"bad": {"command": "sh", "args": ["-c", "echo x >> starts"]}}}));
    let client = daemon.client("/mcp/bad", &daemon.token);
    let errors: Vec<_> = (0..20).map(|_| client.begin("initialize", json!({})).finish().body).collect();
    assert!(errors.iter().any(|error| error.contains("the next start is in")), "{errors:?}");
    assert!(std::fs::read_to_string(sandbox.files().join("starts")).unwrap().lines().count() < 10);
}
