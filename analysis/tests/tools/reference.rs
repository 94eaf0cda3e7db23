//! The nine strategies against the answers of mcp-rune 0.105.1, which specified them, for invented inputs.

use serde_json::{Value, json};

use crate::custom::with_strategy;
use crate::desk::{Desk, Scripted, domain};

const RECORDS: &str = include_str!("reference/records.json");

fn graph() -> Value {
    serde_json::from_str(include_str!("reference/graph.json")).unwrap()
}

fn config() -> Value {
    let rule = |rule: &Value| {
        let check = format!(
            r#"{rule} as $rule | .[$rule.field]
            | if . == null then "missing"
              elif $rule.min and . < $rule.min then "too low"
              elif $rule.max and . > $rule.max then "too high" else null end
            | {{passed: not, message: "\($rule.field) \(.)"}}"#
        );
        json!({"name": rule["name"], "scope": rule["scope"], "severity": rule["severity"], "check": check})
    };
    let associations = json!({"belongsTo": {"customer": {}}, "hasMany": {"tags": {"model": "tag"}}});
    let rules: Value = graph()["rules"].as_array().unwrap().iter().map(rule).collect();
    json!({"models": {"ticket": {"associations": associations}}, "concepts": graph()["concepts"], "rules": rules})
}

/// Everything expected is there. Only an object of figures, never one of names, may have more keys.
fn assert_holds(expected: &Value, got: &Value, path: &str) {
    match expected {
        Value::Object(members) => {
            let is_of_names = path.matches('/').count() == 1 || path.contains("/distributions/");
            assert!(!is_of_names || members.len() == got.as_object().unwrap().len(), "{path}: {got}");
            members.iter().for_each(|(key, value)| assert_holds(value, &got[key], &format!("{path}/{key}")));
        }
        _ => assert_eq!(expected, got, "{path}"),
    }
}

fn assert_matches(strategy: &str, metadata: &Value) {
    let expected: Value = serde_json::from_str(include_str!("reference/expected.json")).unwrap();
    assert_holds(&expected[strategy], metadata, strategy);
}

#[tokio::test]
async fn field_and_graph_strategies_match() {
    let desk = Desk::with(domain(config()), Scripted::default());
    for strategy in desk.analyses.strategies().iter().filter(|strategy| strategy.name() != "semantic-cluster")
    {
        assert_matches(strategy.name(), &desk.metadata(strategy.name(), RECORDS).await);
    }
}

#[tokio::test]
async fn clusters_match() {
    let vectors = graph()["vectors"].take();
    let mut records: Vec<Value> = serde_json::from_str(RECORDS).unwrap();
    // A record with nothing but an id has no text, and so no vector.
    for record in records.iter_mut().filter(|record| vectors[record["id"].as_str().unwrap()].is_null()) {
        *record = json!({"id": record["id"]});
    }
    let embedder = Scripted::new(move |text| {
        let id = format!("t{:0>3}", text.rsplit(' ').next().unwrap());
        Ok(serde_json::from_value(vectors[id].clone()).unwrap())
    });
    let desk = Desk::with(domain(config()), embedder);
    let metadata = desk.metadata("semantic-cluster", json!(records)).await;
    assert_matches("semantic-cluster", &metadata);

    records.reverse();
    assert_eq!(desk.metadata("semantic-cluster", json!(records)).await["themes"], metadata["themes"]);
    let texts = desk.embedder.texts.lock().unwrap();
    for text in graph()["embedding_text"].as_object().unwrap().values() {
        assert_eq!(texts.iter().filter(|given| text == *given).count(), 1, "{text}");
    }
}

#[tokio::test]
async fn edges_match() {
    let yaml = "{name: edges, description: d, requires: [edges], \
                finding: '{finding: \"\", metadata: {edges: [.edges[] | [.src_id, .edge_type, .dst_model, .dst_id]]}}'}";
    let desk = Desk::with(with_strategy(domain(config()), yaml).unwrap(), Scripted::default());
    assert_eq!(desk.metadata("edges", RECORDS).await["edges"], graph()["edges"]);
}
