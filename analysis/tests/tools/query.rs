//! `analysis_query`, with no embeddings.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::desk::{Desk, Scripted, assert_has, column, domain};

async fn desk() -> Desk {
    let desk = Desk::new();
    let records = json!([
        {"id": 1, "n": 1.0, "at": "2024-01-01T23:00:00-05:00", "tags": ["a", "b"], "user": {"name": "x", "age": 30}},
        {"id": 2, "n": "1", "at": "2024-01-02T01:00:00Z", "tags": ["a", "a"], "user": {"name": "y"}},
        {"id": 3, "n": 9_007_199_254_740_993u64, "at": "never", "tags": []},
        {"id": 4, "n": null},
    ]);
    desk.ingest(records, json!({})).await;
    desk
}

#[tokio::test]
async fn where_matches_by_type_containment_and_range() {
    let desk = desk().await;
    for (conditions, ids) in [
        (json!({"n": 1}), json!([1])),
        (json!({"n": "1"}), json!([2])),
        (json!({"id": "3"}), json!([3])),
        (json!({"n": null}), json!([4])),
        (json!({"n": 9_007_199_254_740_992u64}), json!([])),
        (json!({"n": {"$gte": 1, "$lt": 2}}), json!([1, 2])),
        (json!({"n": {"$ne": null}, "id": {"$in": [3, 4]}}), json!([3])),
        (json!({"at": {"$gt": "2024-01-02T02:00:00Z"}}), json!([1])),
        (json!({"at": {"$gt": "a"}}), json!([3])),
        (json!({"tags": ["b", "a"]}), json!([1])),
        (json!({"tags": "a"}), json!([1, 2])),
        (json!({"user": {"name": "x"}}), json!([1])),
        (json!({"user.age": {"$lte": 30}}), json!([1])),
    ] {
        assert_eq!(desk.ids(json!({"mode": "filter", "where": conditions})).await, ids, "{conditions}");
    }
}

#[tokio::test]
async fn a_slip_in_where_is_an_error_not_an_empty_answer() {
    let desk = desk().await;
    for (conditions, fault) in [
        (json!({"n": {"$gt": 0, "$near": 1}}), "no operator `$near`"),
        (json!({"n": {"$gt": null}}), "takes a number"),
        (json!({"at": {"$gt": "2024-02-30"}}), "not a real date"),
        (json!({"tag": "a"}), "no field `tag`; there are: tags"),
    ] {
        assert_has(&desk.refusal("query", json!({"mode": "filter", "where": conditions})).await, fault);
    }
}

#[tokio::test]
async fn aggregate_counts_elements_and_nulls_within_where() {
    let desk = desk().await;
    let reply = desk
        .call("query", json!({"mode": "aggregate", "group_by": "tags", "where": {"id": {"$lt": 4}}}))
        .await;
    insta::assert_snapshot!(reply, @r#"
    {"model":"data","group_by":"tags","matched":3,"distinct":3,"shown":3,"groups":[
    {"value":"a","count":2,"percent":66.7},
    {"value":"b","count":1,"percent":33.3},
    {"value":null,"count":1,"percent":33.3}]}
    "#);
}

#[tokio::test]
async fn long_answers_say_where_the_rest_is() {
    let desk = Desk::new();
    desk.ingest(column("n", (0..300).collect()), json!({})).await;
    let groups = desk.query(json!({"mode": "aggregate", "group_by": "n"})).await;
    assert_eq!((&groups["distinct"], &groups["next_offset"]), (&json!(300), &json!(50)));
    assert_eq!(desk.query(json!({"mode": "filter", "where": {}, "limit": 999})).await["next_offset"], 200);
    assert_eq!(desk.ids(json!({"mode": "filter", "where": {}, "offset": 298})).await, json!([299, 300]));
}

#[tokio::test]
async fn describe_offers_filters_that_match() {
    let desk = desk().await;
    let model = desk.query(json!({"mode": "describe"})).await["models"][0].take();
    assert_eq!((&model["fields"]["at"], &model["fields"]["user.age"]), (&json!("date"), &json!("number")));
    assert_eq!(model["sample_filters"].as_array().unwrap().len(), 3);
    for filter in model["sample_filters"].as_array().unwrap() {
        assert_ne!(desk.ids(json!({"mode": "filter", "where": filter})).await, json!([]));
    }
}

/// The different values of a field in a sample.
pub async fn sampled(desk: &Desk, field: &str, mut arguments: Value) -> BTreeSet<String> {
    arguments["mode"] = "sample".into();
    let reply = desk.query(arguments).await;
    reply["records"].as_array().unwrap().iter().map(|record| record[field].to_string()).collect()
}

#[tokio::test]
async fn samples_repeat_and_reach_small_groups() {
    let concept = json!({"name": "tagged", "models": ["data", "tag"]});
    let desk = Desk::with(domain(json!({"concepts": [concept]})), Scripted::default());
    let tags = |id| (0..[1, 3, 7].get(id).copied().unwrap_or(0)).collect::<Value>();
    let records: Value = (0..300).map(|id| json!({"id": id, "rare": id == 5, "tag_ids": tags(id)})).collect();
    desk.ingest(records, json!({"hop_follow": "declared+fk"})).await;

    let first = sampled(&desk, "id", json!({})).await;
    assert_eq!((first.len(), &first), (5, &sampled(&desk, "id", json!({})).await));
    assert_ne!(first, sampled(&desk, "id", json!({"seed": 1})).await);
    assert_eq!(sampled(&desk, "rare", json!({"sample_size": 2, "stratify_by": "rare"})).await.len(), 2);
    for (stratifier, groups) in [
        (json!({"kind": "concept", "concept": "tagged"}), 2),
        (json!({"kind": "edge", "edge_type": "fk:tag_ids"}), 2),
        (json!({"kind": "edge", "edge_type": "fk:tag_ids", "bucket": "count"}), 4),
    ] {
        let arguments = json!({"sample_size": groups, "stratifiers": [stratifier]});
        assert_eq!(sampled(&desk, "tag_ids", arguments).await.len(), groups);
    }
}

#[tokio::test]
async fn proximity_includes_both_ends_of_its_window() {
    let desk = Desk::new();
    desk.ingest(column("at", (1..=20).map(|day| format!("2024-03-{day:02}")).collect()), json!({})).await;
    let mut near = json!({"field": "at", "origin": "2024-03-10", "window": "2 days"});
    let ids = sampled(&desk, "id", json!({"sample_size": 50, "proximity": near})).await;
    assert_eq!(ids, (8..=12).map(|id| id.to_string()).collect());
    (near["window"], near["bucket"]) = ("1 month".into(), "1 week".into());
    assert_eq!(desk.query(json!({"mode": "sample", "proximity": near})).await["groups"], 4);
}

#[tokio::test]
async fn recall_ranks_by_words_and_says_so() {
    let desk = Desk::new();
    let findings = json!([
        {"finding": "Logins fail on Mondays."},
        {"finding": "Refunds are slow.", "category": "billing", "metadata": {"days": 9}},
    ]);
    desk.call("store", json!({"findings": findings})).await;
    insta::assert_snapshot!(desk.call("query", json!({"mode": "semantic", "query": "refunding"})).await, @r#"
    1 finding, ranked by words, not meaning, since there is no model.

    ## billing
    - (score 0.74) Refunds are slow.
    metadata: {"days":9}
    "#);
}

#[tokio::test]
async fn words_match_across_accents_identifiers_and_scripts() {
    let desk = Desk::new();
    desk.ingest(
        column("title", json!(["Résumé rejected", "parseHeader fails", "我的猫很好", "결제가 안돼요"])),
        json!({}),
    )
    .await;
    for (query, id) in [("resumes", 1), ("header", 2), ("猫", 3), ("결제", 4)] {
        let found = desk.query(json!({"mode": "semantic", "within": "records", "query": query})).await;
        assert_eq!(found["matched"], 1, "{query}");
        assert_eq!(found["hits"][0]["record"]["id"], id, "{query}");
    }
}
