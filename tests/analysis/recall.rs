//! Which embedding models get all-MiniLM-L6-v2's thresholds.

use foldout_test_support::{LlmResponse, MockLlm, sandbox};
use serde_json::{Value, json};

use crate::assert_has;
use crate::embeddings::real_model;

fn recall(embeddings: Value, findings: &[&str], query: &str) -> String {
    let sandbox = sandbox!();
    sandbox.configure(json!({"embeddings": embeddings}));
    let mut client = sandbox.wrap(&["--toolsets", "read,analysis"]);
    let findings: Value = findings.iter().map(|finding| json!({"finding": finding})).collect();
    client.call("analysis_store", json!({"analysis_id": "a", "findings": findings}));
    client.call("analysis_query", json!({"analysis_id": "a", "mode": "semantic", "query": query})).text
}

/// Recalls findings that are numbers, from an endpoint that makes each its own cosine with the query.
fn recall_cosines(model: &str, cosines: &str) -> String {
    let mock = MockLlm::start(|request| {
        let item = |text: &Value| {
            let cosine: f64 = text.as_str().unwrap().parse().unwrap();
            json!({"embedding": [cosine, (1.0 - cosine * cosine).sqrt()]})
        };
        let data: Value = request.body["input"].as_array().unwrap().iter().map(item).collect();
        LlmResponse::json(200, &json!({"data": data}))
    });
    recall(json!({"baseUrl": mock.url(), "model": model}), &Vec::from_iter(cosines.split(' ')), "1")
}

#[test]
fn another_model_gives_the_closest_whether_its_cosines_run_high_or_low() {
    for (cosines, wanted) in [
        ("0.86 0.75 0.74 0.73 0.72 0.71 0.70 0.69", "5 findings"),
        ("0.86 0.85 0.84 0.83 0.82 0.81 0.70 0.69", "6 findings"),
        ("0.18 0.02 -0.01", "2 findings"),
    ] {
        for model in ["e5-small-v2", "all-minilm:l12", "paraphrase-MiniLM-L6-v2"] {
            let wanted = format!("{wanted}, ranked by meaning (the closest");
            assert_has(&recall_cosines(model, cosines), &wanted);
        }
    }
}

#[test]
fn minilm_keeps_its_threshold_behind_an_endpoint() {
    for model in ["sentence-transformers/all-MiniLM-L6-v2", "all-minilm"] {
        assert_has(
            &recall_cosines(model, "0.6 0.4 0.3"),
            "1 finding, ranked by meaning (cosine 0.5 or more)",
        );
    }
}

#[test]
#[ignore = "needs the embedding model"]
fn real_model_in_a_folder_is_known_by_its_weights() {
    let findings = ["The printer jams.", "An invoice is late."];
    let recalled = recall(json!({"folder": real_model(), "waitMs": 600_000}), &findings, "a jammed printer");
    assert_has(&recalled, "1 finding, ranked by meaning (cosine 0.5 or more)");
}
