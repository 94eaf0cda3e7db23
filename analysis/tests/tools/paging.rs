//! Records from configured tools: pages, resuming, hops and children.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::desk::{Desk, assert_has};

const TOTAL: u64 = 23;
/// The server gives no more than this, whatever is asked for.
const CAP: u64 = 10;

fn list(arguments: &Value) -> Value {
    let size = arguments["size"].as_u64().unwrap_or(CAP).min(CAP);
    let page = arguments["page"].as_u64().map(|page| (page - 1) * size);
    let cursor = arguments["after"].as_str().map(|cursor| cursor.parse().unwrap());
    let start = page.or(cursor).or(arguments["offset"].as_u64()).unwrap_or(0);
    let end = TOTAL.min(start + size);
    let items: Value = (start..end).map(|id| json!({"id": id, "customer_id": id % 4})).collect();
    json!({"data": {"items": items}, "total": TOTAL, "more": end < TOTAL, "next": (end < TOTAL).then(|| end.to_string())})
}

fn listing(mut tool: Value) -> Value {
    tool["tool"] = "list".into();
    json!({"models": {"ticket": {"list": tool}}})
}

fn desk(tool: Value) -> Desk {
    Desk::serving(listing(tool), |_, arguments| Ok(list(arguments)))
}

fn all() -> Value {
    json!({"model": "ticket", "ingest_all": true})
}

#[tokio::test]
async fn every_kind_of_paging_gets_past_a_capped_page() {
    for (tool, calls) in [
        (json!({"paging": {"type": "number", "sizeArgument": "size"}}), 4),
        (json!({"paging": {"type": "number", "hasMore": "more"}}), 3),
        (json!({"paging": {"type": "offset", "sizeArgument": "size"}, "total": "/total"}), 3),
        (
            json!({"paging": {"type": "cursor", "argument": "after", "next": "/next"}, "records": "/data/items"}),
            3,
        ),
    ] {
        let desk = desk(tool);
        let reply = desk.call("ingest", all()).await;
        assert_has(&reply, "Ingested 23 records in 3 pages");
        assert!(!reply.contains("Incomplete"), "{reply}");
        assert_eq!(desk.calls_of("list").len(), calls);
        assert_has(&desk.progress.lock().unwrap()[2], "23 records so far");
        let recalled =
            desk.call("query", json!({"mode": "semantic", "category": "page_summary:distribution"})).await;
        assert_has(&recalled, "- (page 3) Distribution of 3 ");
    }
}

#[tokio::test]
async fn a_failed_page_is_where_resume_starts() {
    let has_failed = AtomicBool::new(false);
    let tool = json!({"paging": {"type": "cursor", "argument": "after", "next": "next"}});
    let desk = Desk::serving(listing(tool), move |_, arguments| {
        let fails = arguments["after"] == "10" && !has_failed.swap(true, Ordering::Relaxed);
        if fails { Err("rate limit".into()) } else { Ok(list(arguments)) }
    });
    let reply =
        desk.call("ingest", json!({"model": "ticket", "ingest_all": true, "filters": {"q": 1}})).await;
    assert_has(&reply, "On page 2, `list` failed: rate limit");
    assert_has(&reply, "`resume: true` to go on from page 2");
    let other = json!({"model": "ticket", "resume": true, "filters": {"q": 2}});
    assert_has(&desk.refusal("ingest", other).await, "other `filters`");

    assert_has(&desk.call("ingest", json!({"model": "ticket", "resume": true})).await, "now has 23");
    assert_eq!(desk.calls_of("list")[2..], [json!({"q": 1, "after": "10"}), json!({"q": 1, "after": "20"})]);
}

#[tokio::test]
async fn one_call_reads_a_bounded_number_of_pages() {
    let desk =
        desk(json!({"paging": {"type": "number", "sizeArgument": "size", "maxPages": 2}, "total": "total"}));
    assert_has(
        &desk.call("ingest", json!({"model": "ticket", "per_page": 5})).await,
        "18 more records may follow",
    );
    assert_has(&desk.call("ingest", json!({"model": "ticket", "resume": true})).await, "go on from page 4");
    assert_eq!(desk.count("ticket").await, 15);
}

#[tokio::test]
async fn a_server_that_ignores_paging_is_noticed() {
    let desk = desk(json!({"paging": {"type": "number", "argument": "wrong"}}));
    assert_has(&desk.call("ingest", all()).await, "Page 2 repeated an earlier one");
    assert_eq!(desk.calls_of("list").len(), 2);
}

#[tokio::test]
async fn an_agent_cannot_replace_the_arguments_of_the_config() {
    let desk = desk(json!({"arguments": {"action": "list"}, "userArgument": "as"}));
    let replacing = json!({"model": "ticket", "filters": {"action": "other"}});
    assert_has(&desk.refusal("ingest", replacing).await, "cannot set `action`");
    desk.call("ingest", json!({"model": "ticket", "filters": {"state": "open"}, "user_id": "u1"})).await;
    assert_eq!(desk.calls_of("list"), [json!({"state": "open", "as": "u1", "action": "list"})]);
}

fn graph() -> Desk {
    let config = json!({"models": {
        "ticket": {
            "list": {"tool": "list", "paging": {"type": "number"}},
            "associations": {"belongsTo": {"customer": {}}},
            "children": {"comments": {"tool": "comments", "parentArgument": "ticket"}},
        },
        "customer": {
            "get": {"tool": "customer", "record": "/customer"},
            "associations": {"belongsTo": {"employer": {"model": "company", "field": "works_at"}}},
        },
        "company": {"id": "code", "get": {"tool": "company", "argument": "code"}},
    }});
    Desk::serving(config, |tool, arguments| match tool {
        "list" => Ok(list(arguments)),
        "customer" if arguments["id"] == 3 => Err("gone".into()),
        "customer" => Ok(json!({"customer": {"id": arguments["id"], "works_at": "acme"}})),
        "comments" if arguments["ticket"] == 0 => Err("locked".into()),
        "comments" => Ok(json!([{"text": "hello"}])),
        _ => Ok(arguments.clone()),
    })
}

#[tokio::test]
async fn hops_fetch_each_target_once_and_skip_failures() {
    let desk = graph();
    let ingest = |depth: u8| json!({"model": "ticket", "ingest_all": true, "hop_depth": depth});
    assert_has(&desk.call("ingest", ingest(0)).await, "with 23 edges");
    assert!(desk.calls_of("customer").is_empty());

    let reply = desk.call("ingest", ingest(1)).await;
    assert_has(
        &reply,
        "Hops fetched: customer 3.\n1 hop failed; the first was customer 3: `customer` failed: gone",
    );
    assert_eq!(desk.calls_of("customer"), (0..4).map(|id| json!({"id": id})).collect::<Vec<_>>());

    desk.call("ingest", json!({"model": "ticket", "hop_depth": 2, "hop_models": ["customer"]})).await;
    assert!(desk.calls_of("company").is_empty());
    assert_has(&desk.call("ingest", ingest(2)).await, "Hops fetched: company 1.");
    assert_eq!(desk.count("company").await, 1);
    assert_has(&desk.call("summarize", json!({})).await, "23 `ticket` records");
}

#[tokio::test]
async fn children_are_an_error_only_if_every_parent_fails() {
    let desk = graph();
    let of = |ids: Value| json!({"parent_model": "ticket", "child_resource": "comments", "parent_ids": ids});
    assert_has(&desk.refusal("ingest", of(json!([0]))).await, "every parent failed; parent 0");
    desk.call("ingest", all()).await;
    assert_has(&desk.call("ingest", of(Value::Null)).await, "1 of 23 parents failed");
    desk.call("ingest", of(json!([7]))).await;
    let children =
        desk.query(json!({"mode": "filter", "model": "comments", "where": {"_parent_id": 7}})).await;
    assert_eq!(
        (&children["of"], &children["records"]),
        (&json!(22), &json!([{"text": "hello", "_parent_id": 7}]))
    );
}
