//! Ingesting stored results, summarising them again, and what is kept.

use foldout_cache::Shelf;
use foldout_stages::Query;
use serde_json::{Value, json};

use crate::desk::{Desk, assert_has, column};

fn numbers(count: usize) -> Value {
    column("n", (0..count).collect())
}

#[tokio::test]
async fn the_reply_gives_findings_on_the_whole_set() {
    let desk = Desk::new();
    desk.ingest(column("n", json!([1, 2])), json!({})).await;
    let more = json!({"next": null, "items": [{"id": 2, "n": 5}, {"id": 3, "n": 9}]});
    insta::assert_snapshot!(desk.ingest(more, json!({"summary_strategies": ["distribution", "temporal"]})).await, @r#"
    Ingested 2 records in 1 page, with 0 edges. The model `data` now has 3; the findings below cover them all.

    ## distribution
    Distribution of 3 `data` records. Numbers in n: 1 to 9, average 5, median 5.
    metadata: {"strategy":"distribution","page":1,"model":"data","record_count":3,"distributions":{},"listDistributions":{},"numericStats":{"n":{"min":1,"max":9,"avg":5,"median":5,"count":3}},"dateRanges":{}}

    ## temporal
    Skipped: no field holds dates that start YYYY-MM-DD.
    "#);
}

#[tokio::test]
async fn running_again_piles_nothing_up() {
    let desk = Desk::new();
    let twins = json!([{"a": 1}, {"a": 1}, {"a": 1}, {"a": 2}]);
    for per_page in [1, 2, 2] {
        desk.ingest(&twins, json!({"per_page": per_page})).await;
        desk.call("summarize", json!({})).await;
    }
    let described = desk.query(json!({"mode": "describe"})).await;
    assert_eq!(described["models"][0]["count"], 4);
    assert_eq!(described["memories"], json!({"page_summary:distribution": 3}));
    desk.ingest(json!([{"a": 1}, {"a": 3}]), json!({})).await;
    assert_eq!(desk.count("data").await, 6);
}

#[tokio::test]
async fn fields_filters_and_page_narrow_a_result() {
    let desk = Desk::new();
    let records: Value = (1..10).map(|id| json!({"id": id, "a": id, "b": id % 2})).collect();
    let narrow = json!({"filters": {"b": 1}, "fields": ["a", "c"], "page": 2, "per_page": 2});
    let reply = desk.ingest(records, narrow).await;
    assert_has(&reply, "This is page 2 of 3");
    assert_has(&reply, "No record has these fields: c.");
    let stored = desk.query(json!({"mode": "filter", "where": {}})).await;
    assert_eq!(stored["records"], json!([{"id": 5, "a": 5}, {"id": 7, "a": 7}]));
}

#[tokio::test]
async fn a_repeated_id_is_owned_up_to() {
    assert_has(
        &Desk::new().ingest(json!([{"id": 1}, {"id": 1}]), json!({})).await,
        "1 record had the id of an earlier one",
    );
}

#[tokio::test]
async fn summarize_sees_every_record_unless_told_otherwise() {
    let desk = Desk::new();
    desk.ingest(numbers(6_000), json!({})).await;
    let whole = desk.call("summarize", json!({})).await;
    assert_has(&whole, "n: 0 to 5999");
    assert_has(&whole, r#""source":"analysis_summarize""#);
    let part = desk.call("summarize", json!({"where": {"n": {"$gte": 100}}, "max_records": 10})).await;
    assert_has(&part, "the first 10 of 5,900 `data` records of 6,000");
    assert_has(&part, "n: 100 to 109");
    let recalled =
        desk.call("query", json!({"mode": "semantic", "category": "page_summary:distribution"})).await;
    assert_has(&recalled, "2 findings.");
}

#[tokio::test]
async fn long_metadata_is_one_read_away() {
    let desk = Desk::new();
    let wide: Value = (0..100).map(|n| (format!("field{n}"), n)).collect();
    let reply = desk.ingest(json!([wide, {}]), json!({"summary_strategy": "coverage"})).await;
    assert_has(&reply, "metadata: section /0");
    let handle = reply.split("result=\"").nth(1).unwrap().split('"').next().unwrap();
    let query = Query { section: Some("/0/coverage/field99/missing".into()), ..Query::default() };
    assert_eq!(desk.engine.read("local", handle, &query).await.unwrap().body, "1");
}

#[tokio::test]
async fn models_are_never_mixed() {
    let desk = Desk::new();
    desk.ingest(numbers(2), json!({"model": "a"})).await;
    desk.ingest(numbers(3), json!({"model": "b"})).await;
    assert_eq!((desk.count("a").await, desk.count("b").await), (json!(2), json!(3)));
    assert_has(&desk.refusal("summarize", json!({})).await, "`model` is needed; this analysis has a, b");
}

#[tokio::test]
async fn clear_counts_what_it_deletes_and_spares_other_analyses() {
    let desk = Desk::new();
    let records = column("agent_id", json!([1, 2, null]));
    desk.ingest(&records, json!({"hop_follow": "declared+fk"})).await;
    desk.ingest(&records, json!({"analysis_id": "audit/records"})).await;
    desk.call("store", json!({"findings": [{"finding": "mine"}], "persistent": true})).await;
    assert_eq!(desk.call("clear", json!({})).await, r#"{"deleted":{"records":3,"edges":2,"memories":2}}"#);
    assert_has(
        &desk.refusal("query", json!({"mode": "describe"})).await,
        "no analysis `audit`; there are: audit/records",
    );
}

#[tokio::test]
async fn a_changed_record_loses_its_old_edges() {
    let desk = Desk::new();
    desk.ingest(column("agent_id", json!([1, 2])), json!({"hop_follow": "declared+fk"})).await;
    desk.ingest(column("agent_id", json!([1, null])), json!({"hop_follow": "declared+fk"})).await;
    assert_eq!(
        desk.query(json!({"mode": "describe"})).await["models"][0]["edge_types"],
        json!({"fk:agent_id": 1})
    );
}

#[tokio::test]
async fn evicted_records_are_missed_aloud() {
    let desk = Desk::new();
    desk.ingest(numbers(3), json!({})).await;
    let shelf = Shelf { owner: "local", name: "analysis/v1/audit/records/data" };
    desk.store.remove(shelf, &["1".into()]).await.unwrap();
    assert_has(&desk.call("summarize", json!({})).await, "1 of the 3 records of `data` have expired");
}

#[tokio::test]
async fn wrong_arguments_are_named() {
    let desk = Desk::new();
    desk.ingest(numbers(3), json!({})).await;
    for (tool, arguments, fault) in [
        ("ingest", json!({}), "give `result`"),
        ("ingest", json!({"analysis_id": ""}), "`analysis_id` is required"),
        ("ingest", json!({"model": "ticket"}), "no listable model `ticket`"),
        ("ingest", json!({"model": "m", "hop_depth": 4}), "`hop_depth` takes at most 3"),
        ("ingest", json!({"model": "m", "per_page": -1}), "`per_page` is wrong"),
        ("ingest", json!({"child_resource": "c"}), "both `parent_model` and `child_resource`"),
        ("summarize", json!({"strategy": "anomoly"}), "there are: anomaly"),
        ("summarize", json!({"strategy": "anomaly", "strategies": ["coverage"]}), "not both"),
        ("summarize", json!({"wehre": {"n": 1}}), "`wehre` is wrong"),
        ("query", json!({}), "`mode` is required"),
        ("query", json!({"mode": "semantic"}), "needs `query`"),
        ("query", json!({"mode": "aggregate"}), "needs `group_by`"),
        ("query", json!({"mode": "filter"}), "needs `where`"),
        ("store", json!({"findings": []}), "1 to 25"),
        ("store", json!({"findings": vec![json!({"finding": "x"}); 26]}), "at most 25"),
        ("clear", json!({"model": "data"}), "`model` is wrong"),
    ] {
        assert_has(&desk.refusal(tool, arguments).await, fault);
    }
}

#[tokio::test]
async fn blanks_and_quoted_values_are_understood() {
    let desk = Desk::new();
    desk.ingest(numbers(3), json!({"model": "", "page": 0, "summary_strategies": [], "fields": null})).await;
    let quoted = json!({"mode": "filter", "where": r#"{"n": {"$gt": 0}}"#, "limit": "1"});
    assert_eq!(desk.ids(quoted).await, json!([2]));
}

#[tokio::test]
async fn every_argument_in_a_schema_is_taken() {
    let desk = Desk::new();
    for tool in desk.analyses.tools() {
        for name in tool.parameters["properties"].as_object().unwrap().keys() {
            let reply = desk.try_call(tool.name.trim_start_matches("analysis_"), json!({name: true})).await;
            assert!(!reply.unwrap_or_else(|error| error).contains("unknown field"), "{name}");
        }
    }
}
