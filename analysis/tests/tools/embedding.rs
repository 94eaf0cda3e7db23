//! What embeddings add, and what happens when they are slow or fail.

use std::time::Duration;

use foldout_analysis::Settings;
use serde_json::{Value, json};

use crate::desk::{Desk, Scripted, assert_has, column};
use crate::query::sampled;

/// Knows money, access, and all else.
fn topics() -> Scripted {
    Scripted::new(|text| {
        let has = |words: [&str; 2]| words.iter().any(|word| text.contains(word));
        let (money, access) = (has(["refund", "invoice"]), has(["login", "password"]));
        Ok([money, access, !money && !access].map(f32::from).into())
    })
}

fn tickets(count: usize) -> Value {
    column("title", (0..count).map(|n| format!("{} {n}", if n < 2 { "invoice" } else { "login" })).collect())
}

#[tokio::test]
async fn findings_and_records_are_recalled_by_meaning() {
    let desk = Desk::with(Settings::default(), topics());
    desk.ingest(tickets(9), json!({})).await;
    desk.call(
        "store",
        json!({"findings": [{"finding": "A password expired."}, {"finding": "An invoice is late."}]}),
    )
    .await;
    let recalled = desk.call("query", json!({"mode": "semantic", "query": "refund"})).await;
    assert_has(&recalled, "1 finding, ranked by meaning");
    assert_has(&recalled, "(score 1) An invoice is late.");
    let found = desk.query(json!({"mode": "semantic", "query": "refund", "within": "records"})).await;
    assert_eq!((&found["matched"], &found["hits"][1]["record"]["id"]), (&json!(2), &json!(2)));
}

#[tokio::test]
async fn options_set_k_and_samples_spread_over_clusters() {
    let desk = Desk::with(Settings::default(), topics());
    let reply =
        desk.ingest(tickets(40), json!({"summary_strategy": "semantic-cluster", "options": {"k": 2}})).await;
    assert_has(&reply, "38 like id 10 (login 9); 2 like id 1 (invoice 0).");
    let titles =
        sampled(&desk, "title", json!({"sample_size": 2, "stratifiers": [{"kind": "cluster", "k": 2}]}))
            .await;
    assert_eq!(titles.iter().filter(|title| title.contains("invoice")).count(), 1);
}

#[tokio::test]
async fn only_the_chosen_fields_are_embedded_and_only_when_allowed() {
    let desk = Desk::with(Settings::default(), topics());
    let records = json!([{"id": 1, "private": "x", "about": {"text": "é".repeat(600)}}, {"id": 2}]);
    let arguments = json!({"embed_records": false, "embed_fields": ["about.text"], "summary_strategy": "semantic-cluster"});
    assert_has(&desk.ingest(records, arguments).await, "`embed_records` is false");
    assert!(desk.embedder.texts.lock().unwrap().is_empty());
    desk.call("summarize", json!({"strategy": "semantic-cluster"})).await;
    assert_eq!(*desk.embedder.texts.lock().unwrap(), [format!("about.text: {} …", "é".repeat(498))]);
}

#[tokio::test]
async fn each_call_carries_on_where_time_ran_out() {
    let desk = Desk::with(Settings { embed_time: Duration::from_nanos(1), ..Settings::default() }, topics());
    assert_has(&desk.ingest(tickets(40), json!({})).await, "Not embedded yet: 8");
    assert_eq!(desk.query(json!({"mode": "describe"})).await["models"][0]["embedded"], "80%");
    assert_has(
        &desk.call("summarize", json!({"strategy": "semantic-cluster"})).await,
        r#""embedded_count":40"#,
    );
    assert_eq!(desk.embedder.texts.lock().unwrap().len(), 40);
}

#[tokio::test]
async fn a_failing_embedder_is_asked_once_and_loses_nothing() {
    let desk = Desk::with(Settings::default(), Scripted::new(|_| Err("it is down".into())));
    let reply = desk
        .ingest(tickets(9), json!({"per_page": 3, "summary_strategies": ["semantic-cluster", "coverage"]}))
        .await;
    assert_has(&reply, "Skipped: it needs embeddings, but it is down.");
    assert_eq!(desk.embedder.texts.lock().unwrap().len(), 3);
    let recalled = desk.call("query", json!({"mode": "semantic", "query": "missing"})).await;
    assert_has(&recalled, "4 findings, ranked by words, not meaning, since it is down");
}
