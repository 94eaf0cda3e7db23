//! What only the front ends that speak MCP have to do.

use std::time::Duration;

use foldout_test_support::samples::call;
use foldout_test_support::{PATIENCE, Reply};
use serde_json::json;

use crate::fixture::{Fixture, long_text};
use crate::front_ends::{FrontEnd, Mcp, Start};

/// More programs than there are workers, so that some run and some wait.
const ENDLESS_PROGRAMS: usize = 8;
/// Time for those programs to reach their workers. If they have not, the test only proves less.
const HEAD_START: Duration = Duration::from_millis(300);

run_over!(a_folded_block_keeps_its_annotations: wrap, http, merged, connect);
fn a_folded_block_keeps_its_annotations(start: Start<Mcp>) {
    let block = json!({"type": "text", "text": long_text(), "annotations": {"audience": ["user"]}});
    let outline = start(&Fixture::new()).call_with_file("verbatim", &json!({"content": [block]}).to_string());
    assert_eq!(outline.header("view"), Some("outline"));
    assert_eq!(outline.result["content"][0]["annotations"], block["annotations"]);
}

run_over!(the_result_of_a_task_is_folded: wrap, http, merged, connect);
fn the_result_of_a_task_is_folded(start: Start<Mcp>) {
    let mut front_end = start(&Fixture::new());
    let started = front_end.call_with_file("task", &long_text());
    let task = json!({"taskId": started.result["task"]["taskId"]});
    let outline = Reply::new(front_end.connection.request("tasks/result", task.clone()));
    assert_eq!(outline.result["_meta"]["io.modelcontextprotocol/related-task"], task);
    assert_eq!(front_end.whole(outline.handle()), long_text());

    let section = front_end.call(&front_end.listed_name("task"), json!({"path": "result", "section": "2"}));
    assert_eq!(section.json()["id"], 2);
}

run_over!(a_task_notice_is_folded: wrap, http, merged, connect);
fn a_task_notice_is_folded(start: Start<Mcp>) {
    let mut front_end = start(&Fixture::new());
    let started = front_end.call_with_file("task", &long_text());
    let result = json!({"content": [{"type": "text", "text": long_text()}]});
    let params = json!({"taskId": started.result["task"]["taskId"], "status": "completed", "result": result});
    let announce =
        call(&front_end.listed_name("notify"), json!({"method": "notifications/tasks", "params": params}));

    let notice = front_end.connection.notification_from(announce, "notifications/tasks");
    let outline = Reply::new(notice["params"]["result"].clone());
    assert_eq!(front_end.whole(outline.handle()), long_text());
}

run_over!(an_error_about_an_argument_is_bounded: wrap, http, merged, connect);
fn an_error_about_an_argument_is_bounded(start: Start<Mcp>) {
    let limit = 1000;
    let mut front_end = start(&Fixture::with_config(json!({"maxReplyBytes": limit})));
    let long = "x".repeat(3 * limit);
    for (tool, arguments) in [
        ("read_section", json!({"result": "any", "page": long})),
        ("read_section", json!({"result": "any", &long: "1"})),
        ("analysis_query", json!({"analysis_id": "any", "mode": long})),
    ] {
        let reply = front_end.call(tool, arguments);
        assert!(reply.is_error() && reply.text.len() <= limit, "{} bytes: {}", reply.text.len(), reply.text);
    }
}

run_over!(a_cancelled_jq_frees_its_worker: wrap, http, merged, connect);
fn a_cancelled_jq_frees_its_worker(start: Start<Mcp>) {
    // The test gives up before a program times out, so only its cancellation can free a worker.
    let jq_time = 2 * PATIENCE;
    let mut front_end = start(&Fixture::with_config(json!({"limits": {"jqMs": jq_time.as_millis()}})));
    let outline = front_end.fold(&long_text());

    let endless = call("read_section", json!({"result": outline.handle(), "jq": "last(repeat(1))"}));
    let ids: Vec<u64> =
        (0..ENDLESS_PROGRAMS).map(|_| front_end.connection.begin("tools/call", endless.clone())).collect();
    front_end.connection.request("ping", json!({}));
    std::thread::sleep(HEAD_START);
    for id in ids {
        front_end.connection.notify("notifications/cancelled", json!({"requestId": id}));
    }

    assert_eq!(front_end.read(outline.handle(), json!({"jq": "length"})).json(), 200);
}
