//! What is not folded passes unchanged, in both directions.

use foldout_test_support::samples::{call, records, stateless, wait_call};
use foldout_test_support::{Reply, sandbox};
use serde_json::{Value, json};

use crate::received;

#[test]
fn a_reply_keeps_every_byte() {
    let sandbox = sandbox!();
    let reply = r#"{"z":0, "result":{"b":1.10,"a":[123456789012345678901234567890,NaN],"content":[{"type":"text","text":"\u00e9\/ \ud83d"}]},"id":$ID,"jsonrpc":"2.0"}"#;
    sandbox.put("reply", format!("{reply}\r\n"));
    let mut client = sandbox.wrap(&[]);
    let id = client.begin_call("write", json!({"path": "reply"}));
    assert_eq!(client.receive_line(), reply.replace("$ID", &id.to_string()));
}

#[test]
fn requests_and_notifications_reach_the_server_as_they_were_sent() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let request = json!({"id": "a-1", "method": "vendor/mirror", "params": {"z": 1, "a": null}, "extra": true, "jsonrpc": "2.0"});
    let notification = json!({"method": "vendor/note", "params": [1, 2], "jsonrpc": "2.0"});
    client.send(notification.clone());
    client.send(request.clone());
    assert_eq!(client.receive(|message| message["id"] == "a-1")["result"].to_string(), r#"{"z":1,"a":null}"#);
    assert_eq!(received(&mut client, "vendor/mirror"), [request]);
    assert_eq!(received(&mut client, "vendor/note"), [notification]);
}

#[test]
fn any_id_comes_back_as_it_was_written() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    for id in ["0", "-7", "1.50", "123456789012345678901234567890", r#""""#, r#""é\n""#, r#""foldout:9""#] {
        client.send_line(&format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"ping"}}"#));
        assert_eq!(client.receive_line(), format!(r#"{{"jsonrpc": "2.0", "id": {id}, "result": {{}}}}"#));
    }
}

#[test]
fn a_slow_call_holds_up_no_other_and_reports_progress() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let slow = client.begin("tools/call", wait_call("wait", "gate"));
    assert_eq!(
        client.receive(|message| message["method"] == "notifications/progress")["params"]["progressToken"],
        "p"
    );
    let asking = client.begin_call("ask", json!({}));
    let question = client.receive(|message| message["method"] == "roots/list");
    client.send(json!({"id": question["id"], "result": {"roots": [{"uri": "file:///mine"}]}}));
    assert!(client.finish(asking).to_string().contains("file:///mine"));
    sandbox.put("gate", "late");
    assert_eq!(client.finish(slow)["result"]["content"][0]["text"], "late");
}

#[test]
fn a_cancellation_reaches_the_server_with_its_reason() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let id = client.begin("tools/call", wait_call("wait", "never"));
    let params = json!({"requestId": id, "reason": "changed my mind"});
    client.send(json!({"method": "notifications/cancelled", "params": params}));
    let notice = foldout_test_support::wait_for("the notice", || {
        received(&mut client, "notifications/cancelled").pop()
    });
    assert_eq!(notice["params"], params);
}

#[test]
fn a_batch_gets_one_array_of_replies() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "a batch"));
    let mut client = sandbox.wrap(&[]);
    let batch = json!([
        {"jsonrpc": "2.0", "id": "large", "method": "tools/call", "params": call("get", json!({"path": "rows"}))},
        {"jsonrpc": "2.0", "method": "vendor/note"},
        {"jsonrpc": "2.0", "id": "small", "method": "ping"},
        7,
    ]);
    client.send_line(&batch.to_string());
    let replies = client.receive(Value::is_array);
    assert_eq!(Reply::new(replies[0]["result"].clone()).header("view"), Some("outline"));
    assert_eq!(replies[1], json!({"jsonrpc": "2.0", "id": "small", "result": {}}));
    assert_eq!(replies[2]["error"]["code"], -32600);
}

#[test]
fn a_paged_list_has_our_tool_once() {
    let sandbox = sandbox!();
    let mut client = sandbox.start_wrap(&[], &sandbox.fake_server(&["--paged"]));
    client.initialize();
    let (mut names, mut params) = (Vec::new(), json!({}));
    loop {
        let page = client.request("tools/list", params);
        names.extend(page["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()));
        let Some(cursor) = page.get("nextCursor") else { break };
        params = json!({"cursor": cursor});
    }
    assert!(names.contains(&json!("die")));
    assert_eq!(names.iter().filter(|name| *name == "read_section").count(), 1);
}

#[test]
fn a_stateless_call_is_folded_after_its_input_round() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "round two"));
    let mut client = sandbox.start_wrap(&[], &sandbox.fake_server(&["--stateless"]));
    let mut params = stateless(call("ask", json!({"path": "rows"})));
    let interim = client.request("tools/call", params.clone());
    assert_eq!(interim["resultType"], "input_required");
    assert_eq!(interim["requestState"].as_str().unwrap().len(), 30_000);

    params["inputResponses"] = json!({"roots": {"roots": []}});
    let outline = Reply::new(client.request("tools/call", params));
    let read = call("read_section", json!({"result": outline.handle(), "section": "7"}));
    let section = Reply::new(client.request("tools/call", stateless(read)));
    assert!(section.body().contains("Ticket 7 of round two"));
    assert_eq!(
        (&outline.result["resultType"], &section.result["resultType"]),
        (&json!("complete"), &json!("complete"))
    );
}

#[test]
fn a_stateless_task_is_folded_when_polled_and_when_announced() {
    let sandbox = sandbox!();
    let rows = records(500, "a task");
    sandbox.put("rows", &rows);
    let mut client = sandbox.start_wrap(&[], &sandbox.fake_server(&["--stateless"]));
    assert_eq!(
        client.request("tools/call", stateless(call("task", json!({"path": "rows"}))))["resultType"],
        "task"
    );
    let polled = client.request("tasks/get", stateless(json!({"taskId": "rows"})));
    assert_eq!(polled["status"], "completed");

    client.begin("subscriptions/listen", stateless(json!({"notifications": {}})));
    let params = json!({"taskId": "rows", "result": {"content": [{"type": "text", "text": rows}]}});
    client.request(
        "tools/call",
        stateless(call("notify", json!({"method": "notifications/tasks", "params": params}))),
    );
    let announced = client.receive(|message| message["method"] == "notifications/tasks");
    assert_eq!(
        Reply::new(announced["params"]["result"].clone()).handle(),
        Reply::new(polled["result"].clone()).handle()
    );
}

#[test]
fn requests_piped_in_are_answered_before_the_end() {
    let sandbox = sandbox!();
    let server = ["sh", "-c", r#"read -r _; echo '{"jsonrpc":"2.0","id":1,"result":{}}'; echo mine >&2"#];
    let output = sandbox.run_with_input(
        &[&["wrap", "--"], &server[..]].concat(),
        r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#,
    );
    assert!(output.stderr.contains("mine"), "the server's stderr passes through");
    assert_eq!(output.ok(), "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n");
}
