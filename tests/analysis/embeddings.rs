//! Embeddings endpoints, `foldout models pull`, and the real model.

use foldout_llm::{EmbeddingsConfig, embedder};
use foldout_test_support::{LlmRequest, LlmResponse, MockLlm, sandbox};
use serde_json::{Value, json};

use crate::assert_has;
use crate::cli::analyze;

const KEY: &str = "sk-planted-0123456789";

/// Letter counts for vectors: not of length 1, and listed backwards, as the API allows.
pub fn count_letters(request: &LlmRequest) -> LlmResponse {
    let item = |(index, text): (usize, &Value)| {
        let counts: Vec<_> =
            ('a'..='z').map(|letter| text.as_str().unwrap().matches(letter).count()).collect();
        json!({"index": index, "embedding": counts})
    };
    let data: Value = request.body["input"].as_array().unwrap().iter().enumerate().rev().map(item).collect();
    LlmResponse::json(200, &json!({"data": data}))
}

fn cluster_with(embeddings: Value) -> Value {
    let sandbox = sandbox!();
    sandbox.configure(json!({"embeddings": embeddings}));
    sandbox.put("t.jsonl", r#"{"id":1,"x":"aaaa"} {"id":2,"x":"bbbb"} {"id":3,"x":"aaaaa"}"#);
    analyze(&sandbox, &["t.jsonl", "--strategy", "semantic-cluster", "--option", "k=2"])["semantic-cluster"]
        .take()
}

#[test]
fn an_endpoint_is_retried_and_its_vectors_are_put_in_order() {
    let mock = MockLlm::start(|request| match request.index {
        0 => LlmResponse::http(429, &[("Retry-After", "0")], ""),
        _ => count_letters(request),
    });
    let found = cluster_with(json!({"baseUrl": mock.url(), "model": "small", "apiKey": KEY}));
    let first = &found["metadata"]["clusters"]["cluster_1"];
    assert_eq!((&first["member_ids"], &first["mean_distance"]), (&json!(["1", "3"]), &json!(0.0006)));
    let request = &mock.requests()[1];
    assert_eq!((request.path.as_str(), &request.body["model"]), ("/v1/embeddings", &json!("small")));
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
}

#[test]
fn a_faulty_endpoint_is_a_skip_with_its_cause_and_no_key() {
    let vectors = |vectors: Value| {
        let data: Value =
            vectors.as_array().unwrap().iter().map(|vector| json!({"embedding": vector})).collect();
        LlmResponse::json(200, &json!({"data": data}))
    };
    for (response, timeout, cause) in [
        (LlmResponse::http(401, &[], &format!("bad key {KEY}")), 60_000, "HTTP 401: bad key ***"),
        (LlmResponse::http(200, &[], "<html>"), 60_000, "no embeddings, but: <html>"),
        (vectors(json!([[1]])), 60_000, "1 vectors for 3 texts"),
        (vectors(json!([[1], [1], [1, 2]])), 60_000, "different sizes"),
        (vectors(json!([[1], [1], [0]])), 60_000, "no direction"),
        (LlmResponse::Hang, 200, "embeddings.timeoutMs"),
    ] {
        let mock = MockLlm::start(move |_| response.clone());
        let found = cluster_with(json!({"baseUrl": mock.url(), "apiKey": KEY, "timeoutMs": timeout}));
        assert_has(found["skipped"].as_str().unwrap(), cause);
    }
}

#[test]
fn a_missing_or_broken_model_says_what_is_needed() {
    assert_has(cluster_with(json!({}))["skipped"].as_str().unwrap(), "foldout models pull");
    let sandbox = sandbox!();
    let reason = || cluster_with(json!({"folder": sandbox.files()}))["skipped"].to_string();
    assert_has(&reason(), "has no config.json");
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        sandbox.put(file, "{}");
    }
    assert_has(&reason(), "cannot be run");
}

#[test]
fn a_download_that_is_not_the_model_is_not_kept() {
    let (sandbox, hub) = (sandbox!(), MockLlm::start(|_| LlmResponse::http(200, &[], "{}")));
    assert_has(
        &sandbox.run(&["models", "pull", "--hub", &hub.url()]).err(),
        "config.json: its checksum is wrong",
    );
    assert!(!sandbox.home().join("models").exists());
}

pub fn real_model() -> String {
    std::env::var("FOLDOUT_TEST_MODEL").expect("the folder of the model; run .ci/embeddings.sh")
}

/// Every 64th component, from onnxruntime on the model's ONNX export (Xenova/all-MiniLM-L6-v2).
#[tokio::test]
#[ignore = "needs the embedding model"]
async fn real_model_agrees_with_onnxruntime() {
    let past_the_token_limit = "The printer jams again. ".repeat(100);
    let cases = [
        ("This is an example sentence", [0.06766, 0.1412, 0.028, -0.03155, -0.04319, -0.0168]),
        ("Café déjà vu: 東京 is far", [0.10007, 0.08771, 0.00891, 0.0205, 0.00183, 0.00608]),
        (&past_the_token_limit, [-0.09363, 0.06278, -0.04761, 0.08976, 0.04427, -0.06868]),
    ];
    let model = embedder(&EmbeddingsConfig::default(), real_model().as_ref()).unwrap();
    let vectors = model.embed(cases.iter().map(|(text, _)| (*text).to_owned()).collect()).await.unwrap();
    assert_eq!(vectors.iter().map(Vec::len).collect::<Vec<_>>(), [384; 3]);
    for (vector, (text, expected)) in vectors.iter().zip(cases) {
        for (got, expected) in vector.iter().step_by(64).zip(expected) {
            assert!((got - expected).abs() < 2e-5, "{got} is not {expected}, for {text}");
        }
    }
}
