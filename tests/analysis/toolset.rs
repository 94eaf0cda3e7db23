//! The analysis tools over MCP.

use foldout_test_support::{Sandbox, repository, sandbox};
use serde_json::{Value, json};

use crate::assert_has;

fn helpdesk() -> Vec<String> {
    vec!["python3".into(), repository().join("examples/helpdesk/server.py").display().to_string()]
}

fn configure(sandbox: &Sandbox, mut config: Value) {
    let list = json!({"tool": "list_tickets", "total": "/total", "paging": {"type": "number", "sizeArgument": "per_page"}});
    config["domain"] = json!({"models": {
        "ticket": {"server": "desk", "list": list},
        "either": {"list": list},
        "absent": {"list": {"tool": "list_ticket"}},
    }});
    sandbox.configure(config);
}

fn spam(model: &str) -> Value {
    json!({"analysis_id": "audit", "model": model, "filters": {"status": "spam"}, "ingest_all": true})
}

#[test]
fn an_ingest_reports_progress_and_a_long_answer_is_folded() {
    let sandbox = sandbox!();
    configure(&sandbox, json!({}));
    let mut client = sandbox.start_wrap(&["--toolsets", "read,analysis"], &helpdesk());
    client.initialize();
    let arguments = json!({"analysis_id": "audit", "model": "ticket", "ingest_all": true, "per_page": 1_000});
    let params = json!({"name": "analysis_ingest", "arguments": arguments, "_meta": {"progressToken": "p"}});
    assert_has(&client.request("tools/call", params).to_string(), "5,000 records in 20 pages");
    let notices = client.inbox.iter().filter(|message| message["params"]["progressToken"] == "p");
    let messages: Vec<_> = notices.map(|notice| &notice["params"]["message"]).collect();
    assert_eq!((messages.len(), messages[1]), (20, &json!("page 2 of 20: 500 records so far")));

    let long = client
        .call("analysis_query", json!({"analysis_id": "audit", "mode": "filter", "where": {}, "limit": 200}));
    assert_eq!(client.read(long.handle(), json!({"section": "/records/199/id"})).body(), "200");
    assert_has(&client.call("analysis_ingest", spam("absent")).text, "did you mean `list_tickets`?");
}

#[test]
fn a_folded_table_needs_no_set_up_and_outlives_the_process() {
    let sandbox = sandbox!();
    let rows: String =
        (0..3_000).map(|row| format!("order-{row},{}\n", ["paid", "paid", "due"][row % 3])).collect();
    sandbox.put("orders.csv", format!("order_id,state\n{rows}"));
    let flags = ["--toolsets", "read,analysis"];
    let mut first = sandbox.wrap(&flags);
    let folded = first.call("get", json!({"path": "orders.csv"}));
    assert_has(
        &first.call("analysis_ingest", json!({"analysis_id": "a", "result": folded.handle()})).text,
        "paid (2,000)",
    );
    first.close();

    let query = json!({"analysis_id": "a", "mode": "aggregate", "group_by": "state"});
    assert_eq!(sandbox.wrap(&flags).call("analysis_query", query).json()["groups"][1]["count"], 1_000);
}

#[test]
fn daemons_on_one_store_share_an_analysis_with_its_owner_alone() {
    let sandbox = sandbox!();
    let server = json!({"command": helpdesk()[0], "args": [helpdesk()[1]]});
    let (ours, theirs) = ("the-first-owner-s-token", "the-second-owner-s-token");
    configure(
        &sandbox,
        json!({"servers": {"desk": server, "twin": server}, "tokens": {"us": ours, "them": theirs}}),
    );
    let (first, second) = (sandbox.serve(), sandbox.serve());
    let session = first.session_as("/mcp", ours);
    assert_has(&session.call("analysis_ingest", spam("ticket")).text, "status: spam");
    assert_has(
        &session.call("analysis_ingest", spam("either")).text,
        "desk__list_tickets or twin__list_tickets",
    );

    let describe = || json!({"analysis_id": "audit", "mode": "describe"});
    let stranger = second.session_as("/mcp", theirs);
    assert_has(
        &stranger.call("analysis_query", describe()).text,
        "there is no analysis `audit`, nor any other",
    );
    assert_eq!(
        stranger.call("analysis_clear", json!({"analysis_id": "audit"})).json()["deleted"]["records"],
        0
    );
    let described = second.session_as("/mcp", ours).call("analysis_query", describe()).json();
    assert_eq!(described["models"][0]["model"], "ticket");
}
