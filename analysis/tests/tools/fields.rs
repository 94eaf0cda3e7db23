//! The field strategies on untidy records.

use foldout_analysis::{NoFinding, Records};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::desk::{Desk, assert_has, column};

#[tokio::test]
async fn a_field_has_the_type_of_most_of_its_values() {
    let records = column("hours", json!([null, "n/a", "", "", "", 1, 2, 6]));
    let stats = &Desk::new().metadata("distribution", records).await["numericStats"]["hours"];
    assert_eq!(*stats, json!({"min": 1, "max": 6, "avg": 3, "median": 2, "count": 3}));
}

#[tokio::test]
async fn values_that_are_not_read_as_they_look_are_pointed_out() {
    let record =
        |hours| json!({"hours": hours, "cost": "$1,200.50", "due": "01/02/2024", "version": "1.2.3"});
    let records = json!([record(json!(1)), record(json!(2)), record(json!("n/a"))]);
    let found = Desk::new().try_run("distribution", records).await.unwrap();
    assert_has(&found.finding, "without 1 other value such as n/a");
    assert_eq!(found.metadata["takenAsText"], json!({"cost": "$1,200.50", "due": "01/02/2024"}));
}

#[test]
fn a_record_without_an_id_goes_by_its_key_or_its_place() {
    let second = |records: Value| Records::parse(records.to_string()).unwrap().id(1).into_owned();
    assert_eq!(second(json!([{"order_id": "a"}, {"order_id": "b"}])), "b");
    assert_eq!(second(json!([{"order_id": "a"}, {"order_id": "a"}])), "#2");
}

#[tokio::test]
async fn null_is_not_the_word_null() {
    let metadata =
        Desk::new().metadata("distribution", column("a", json!([null, "null", "null", null]))).await;
    assert_eq!(metadata["distributions"]["a"], json!({"null": 2, "\"null\"": 2}));
}

#[tokio::test]
async fn numeric_ids_are_names_with_every_digit() {
    let desk = Desk::new();
    let big = "123456789012345678901234567890";
    let records = format!(
        r#"{{"id":1,"ownerId":{big},"tag_ids":[1,2]}} {{"id":2,"ownerId":7}} {{"id":3,"ownerId":{big}}}"#
    );
    assert_eq!(desk.metadata("distribution", &records).await["numericStats"], json!({}));
    let entities = desk.metadata("entity-extraction", &records).await;
    assert_eq!(entities["fields"]["ownerId"]["top"][0], json!({"id": big, "count": 2}));
    assert_eq!(entities["list_fields"]["tag_ids[]"]["unique_refs"], 2);
}

#[tokio::test]
async fn nested_values_are_fields() {
    let record = json!({"user": {"name": "a\"b", "age": 30}, "labels": [{"name": "bug"}]});
    let metadata = Desk::new().metadata("distribution", json!([record, record])).await;
    assert_eq!(metadata["distributions"]["user.name"], json!({"a\"b": 2}));
    assert_eq!(metadata["numericStats"]["user.age"]["avg"], 30);
    assert_eq!(metadata["listDistributions"]["labels[].name"], json!({"bug": 2}));
}

#[tokio::test]
async fn an_outlier_among_few_is_found_from_the_median() {
    let desk = Desk::new();
    let metadata = desk.metadata("anomaly", column("n", json!([1, 2, 3, 900]))).await;
    assert_eq!(
        (&metadata["numeric_outliers"], &metadata["robust_outliers"][0]["id"]),
        (&json!([]), &json!("4"))
    );
    assert_eq!(desk.metadata("anomaly", column("n", json!([1, 2, 900]))).await["insufficient_data"], true);
    assert_eq!(desk.metadata("anomaly", column("n", json!(vec![0.1; 30]))).await["robust_outlier_count"], 0);
}

#[tokio::test]
async fn days_are_utc_and_gaps_are_located() {
    let dates =
        json!(["2024-02-30", "2024-03-01T23:30:00-05:00", "2024-03-02 01:00:00", "2024-03-05", "soon"]);
    let desk = Desk::new();
    let metadata = desk.metadata("temporal", column("at", dates.clone())).await;
    let at = &metadata["fields"]["at"];
    assert_eq!(at["per_bucket"], json!({"2024-03-02": 2, "2024-03-05": 1}));
    assert_eq!(at["gaps"], json!([{"from": "2024-03-03", "to": "2024-03-04", "buckets": 2}]));
    assert_eq!(at["invalid_dates"], 2);
    let range = &desk.metadata("distribution", column("at", dates)).await["dateRanges"]["at"];
    assert_eq!(range["earliest"], "2024-03-02 01:00:00");
}

#[tokio::test]
async fn the_ends_of_the_calendar_are_dates() {
    let records =
        column("at", json!(["0000-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "9999-12-31"]));
    assert_eq!(Desk::new().metadata("temporal", records).await["fields"]["at"]["latest"], "9999-12-31");
}

#[tokio::test]
async fn a_skip_says_what_is_needed() {
    for (strategy, need) in [
        ("temporal", "YYYY-MM-DD"),
        ("entity-extraction", "customer_id"),
        ("concept-touch", "domain.concepts"),
        ("rule-violation", "domain.rules"),
        ("semantic-cluster", "needs embeddings, but there is no model"),
    ] {
        let Err(NoFinding::Skipped(reason)) = Desk::new().try_run(strategy, json!([{"a": 1}])).await else {
            panic!("{strategy} was not skipped")
        };
        assert_has(&reason, need);
    }
}

#[tokio::test]
async fn any_valid_json_is_read() {
    let deep = format!("{}{}", "[".repeat(50_000), "]".repeat(50_000));
    let records = format!("\u{feff}[{{\"\\ud800\":\"\\udc00\",\"a\":1,\"a\":1e999,\"deep\":{deep}}}, {{}}]");
    let coverage = &Desk::new().metadata("coverage", records).await["coverage"];
    assert_eq!((coverage.as_object().unwrap().len(), &coverage["a"]["present"]), (3, &json!(1)));
}

#[test]
fn what_is_not_records_is_named() {
    assert_has(&Records::parse("[{}, 7]".into()).unwrap_err().to_string(), "item 2 is 7");
    assert_has(&Records::parse("{}\n{\"a\":".into()).unwrap_err().to_string(), "line 2");
}

fn any_value() -> impl Strategy<Value = Value> {
    let date = "[0-9]{4}-[01][0-9]-[0-3][0-9](T[012][0-9]:00(Z|[+-][012][0-9]:30)?|é)?";
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        (-3..3).prop_map(Value::from),
        "\\PC{0,12}".prop_map(Value::from),
        date.prop_map(Value::from),
        date.prop_map(Value::from),
    ];
    scalar.prop_recursive(2, 6, 3, |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from), any_record(inner)]
    })
}

fn any_record(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec((r"id|a|a_id|a\.a|a\[\]|title", value), 0..4).prop_map(Value::from_iter)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn no_records_break_a_strategy(records in prop::collection::vec(any_record(any_value()), 0..12)) {
        let (runtime, desk) = (tokio::runtime::Builder::new_current_thread().build().unwrap(), Desk::new());
        for strategy in desk.analyses.strategies().iter() {
            let run = || runtime.block_on(desk.try_run(strategy.name(), json!(records)));
            let first = run();
            prop_assert!(!matches!(first, Err(NoFinding::Failed(_))), "{first:?}");
            prop_assert_eq!(first, run());
        }
    }
}
