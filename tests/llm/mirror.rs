//! `summarize` on atrib mirrors.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use foldout_test_support::{LlmResponse, MockLlm, Sandbox, repository, sandbox};
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde_json::{Value, json};

use crate::{GIST, KEY, NARRATIVE, llm, sandbox_with, warnings};

/// Contexts of the reference mirror, with 53 and 7 records.
const LONG: &str = "8903a9c81cc919f6f344bafb23813fa9";
const SHORT: &str = "23bc4710c1f194dbb6258a843b576638";

fn reference() -> Value {
    serde_json::from_slice(&std::fs::read(repository().join("tests/llm/reference/answers.json")).unwrap())
        .unwrap()
}

fn on_reference_mirror(mock: &MockLlm, settings: Value) -> Sandbox {
    let mut sandbox = sandbox_with(mock, settings);
    sandbox.set_env("ATRIB_RECORDS_DIR", repository().join("tests/llm/reference/mirror").to_str().unwrap());
    sandbox
}

fn summarize(sandbox: &Sandbox, flags: &[&str]) -> Value {
    serde_json::from_str(&sandbox.run(&[&["summarize"], flags].concat()).ok()).unwrap()
}

#[test]
fn the_reference_answers_are_matched() {
    let (mock, reference) = (MockLlm::saying(GIST), reference());
    let sandbox = on_reference_mirror(&mock, json!({}));
    let mut client = sandbox.wrap(NARRATIVE);
    let contexts = reference["contexts"].as_object().unwrap().iter();
    let contexts = contexts.map(|(id, answer)| (json!({"context_id": id, "max_records": 200}), answer));
    let cases =
        reference["cases"].as_array().unwrap().iter().map(|case| (case["args"].clone(), &case["result"]));
    for (arguments, wanted) in contexts.chain(cases) {
        let mut reply = client.call("summarize", arguments.clone()).json();
        assert_eq!(reply.as_object().unwrap().len(), 8);
        // The original is silent about these three.
        let ours = ["does not verify", "skipped as broken", "no record found"];
        let is_shared = |warning: &&str| !ours.iter().any(|words| warning.contains(words));
        let is_stop = reply["narrative"].is_null();
        reply["warning_count"] = warnings(&reply).lines().filter(|w| is_stop || is_shared(w)).count().into();
        reply["narrative_is_null"] = is_stop.into();
        for (field, value) in wanted.as_object().unwrap() {
            assert_eq!(&reply[field], value, "{field} for {arguments}");
        }
    }
}

#[test]
fn the_prompt_has_each_kind_of_record_inside_a_fence_and_then_the_focus() {
    let mock = MockLlm::saying(GIST);
    let sandbox = on_reference_mirror(&mock, json!({}));
    let reply = summarize(&sandbox, &["--context-id", LONG, "--focus", "Why so slow?"]);
    let prompt = &mock.prompts()[0];
    let (records, after) = prompt.split_once("\n<records-").unwrap().1.split_once("\n</records-").unwrap();
    assert!(after.ends_with("Why so slow?") && prompt.contains("50 records"));
    let first = &reply["cited_record_hashes"][0].as_str().unwrap()[7..19];
    for wanted in [
        &format!("[{first}] 2025-02-19T"),
        "observation context=8903a9c8 informed_by=38b30c09c8de",
        "(only metadata is known)",
        "what: Checked the billing step 21",
        "tool_name: search_files\n  args: {\"q\":\"retry\"}",
        "what: LLM span plan-cache",
    ] {
        assert!(records.contains(wanted), "{wanted} is not in {records}");
    }
}

#[test]
fn the_prompt_fits_the_context_and_the_reply_is_never_folded() {
    let mock = MockLlm::saying(GIST);
    let sandbox = on_reference_mirror(&mock, json!({}));
    sandbox.configure(json!({"maxReplyBytes": 1_000, "llm": llm(&mock, json!({"contextTokens": 4_096}))}));
    let reply = sandbox.wrap(NARRATIVE).call("summarize", json!({"context_id": LONG})).json();
    assert!(warnings(&reply).contains("shortened to fit"), "{reply}");
    assert!(mock.prompts()[0].len() <= 3 * 3_072);
    assert_eq!(mock.requests()[0].body["max_tokens"], 1_024);
}

#[test]
fn atrib_variables_outrank_the_config_whose_key_stays_with_its_host() {
    let (configured, named) = (MockLlm::saying("Wrong."), MockLlm::saying(GIST));
    let mut sandbox = on_reference_mirror(&configured, json!({"apiKey": KEY}));
    sandbox.set_env("ATRIB_SUMMARIZE_BASE_URL", &named.url());
    sandbox.set_env("CODEX_THREAD_ID", "23BC4710-C1F1-94DB-B625-8A843B576638");
    sandbox.set_env("ATRIB_CONTEXT_ID", "not valid");
    assert_eq!(summarize(&sandbox, &[])["records_summarized"], 7);
    for (name, value) in
        [("API_KEY", " k "), ("MODEL", "small"), ("MAX_TOKENS", "99"), ("TEMPERATURE", "0.5")]
    {
        sandbox.set_env(&format!("ATRIB_SUMMARIZE_{name}"), value);
    }
    assert_eq!(summarize(&sandbox, &[])["model_used"], "small");
    assert_eq!(summarize(&sandbox, &["--model", "large"])["model_used"], "large");

    let sent = named.requests().into_iter().map(|request| {
        let (key, body) = (request.headers.get("authorization"), &request.body);
        json!([key, body["model"], body["max_tokens"], body["temperature"]])
    });
    let defaults = json!([null, "qwen/qwen3.5-397b-a17b", 4_000, 0.3]);
    let wanted = [defaults, json!(["Bearer k", "small", 99, 0.5]), json!(["Bearer k", "large", 99, 0.5])];
    assert_eq!(sent.collect::<Vec<_>>(), wanted);
    assert!(configured.requests().is_empty());
}

#[test]
fn hashes_alone_do_not_bring_in_the_environments_context() {
    let mock = MockLlm::saying(GIST);
    let mut sandbox = on_reference_mirror(&mock, json!({}));
    sandbox.set_env("ATRIB_CONTEXT_ID", LONG);
    let hash = reference()["contexts"][SHORT]["cited_record_hashes"][0].clone();
    let reply = summarize(&sandbox, &["--record-hashes", hash.as_str().unwrap(), "sha256:unknown"]);
    assert_eq!(reply["cited_record_hashes"], json!([hash]));
    assert!(warnings(&reply).contains("no record found for sha256:unknown"), "{reply}");
    assert!(warnings(&reply).contains("of the mirror skipped as broken"), "{reply}");
}

#[test]
fn a_citation_of_no_selected_record_is_flagged() {
    let hash = reference()["contexts"][SHORT]["cited_record_hashes"][0].as_str().unwrap()[7..19].to_owned();
    let story = format!("At 1740001386308 it began [{hash}], then stopped [0123456789AB].");
    let mock = MockLlm::start(move |_| LlmResponse::text(&story));
    let warnings = warnings(&summarize(&on_reference_mirror(&mock, json!({})), &["--context-id", SHORT]));
    assert!(warnings.contains("cites 0123456789ab, matching no selected record"), "{warnings}");
}

#[test]
fn a_failure_is_one_call_keeps_the_counts_and_is_logged() {
    let answer = |message: Value, reason: &str| {
        LlmResponse::json(200, &json!({"choices": [{"message": message, "finish_reason": reason}]}))
    };
    for (response, cause) in [
        (LlmResponse::http(503, &[], "warming up"), "HTTP 503: warming up"),
        (answer(json!({"content": "It began"}), "length"), "cut off"),
        (answer(json!({"reasoning_content": "Hm."}), "stop"), "reasoning"),
    ] {
        let mock = MockLlm::start(move |_| response.clone());
        let sandbox = on_reference_mirror(&mock, json!({}));
        let reply = summarize(&sandbox, &["--max-records", "12", "--context-id", LONG]);
        assert!(reply["narrative"].is_null() && warnings(&reply).contains(cause), "{reply}");
        assert_eq!((mock.requests().len(), &reply["records_summarized"]), (1, &json!(12)));

        let log = std::fs::read(sandbox.root().join(".atrib/state/read-primitives/calls.jsonl")).unwrap();
        let mut line: Value = serde_json::from_slice(&log).unwrap();
        assert!(line["invoked_at"].take().is_u64() && line["elapsed_ms"].take().is_u64());
        let wanted = json!({
            "invoked_at": null, "elapsed_ms": null, "session_id": null, "primitive": "summarize",
            "query_shape": ["context_id", "max_records"], "result_count": 12, "errored": true,
            "sample_result_hashes": reply["cited_record_hashes"].as_array().unwrap()[..10],
        });
        assert_eq!(line, wanted);
    }
}

#[test]
fn signatures_are_checked_and_the_copy_with_content_wins() {
    let key = Ed25519KeyPair::from_seed_unchecked(&[7; 32]).unwrap();
    // Sorted and without spaces, this is its own canonical form. It has no `event_type`.
    let mut record =
        json!({"context_id": SHORT, "creator_key": URL_SAFE_NO_PAD.encode(key.public_key()), "timestamp": 1});
    record["signature"] = URL_SAFE_NO_PAD.encode(key.sign(record.to_string().as_bytes())).into();
    let envelope = json!({"record": record, "_local": {"content": "the one with content"}});

    let mock = MockLlm::saying(GIST);
    let mut sandbox = sandbox_with(&mock, json!({}));
    sandbox.set_env("ATRIB_RECORDS_DIR", sandbox.files().to_str().unwrap());
    sandbox.put("a.jsonl", format!("\u{feff}{record}\r\n{envelope}\r\n{record}"));
    let reply = summarize(&sandbox, &["--context-id", SHORT]);
    assert_eq!((&reply["records_with_sidecar"], &reply["warnings"]), (&json!(1), &json!([])));

    record["timestamp"] = 2.into();
    sandbox.put("b.jsonl", record.to_string());
    let reply = summarize(&sandbox, &["--context-id", SHORT]);
    assert!(warnings(&reply).contains("1 record with a signature that does not verify"), "{reply}");
}

#[test]
fn a_bad_argument_is_a_tool_error_that_names_it() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(NARRATIVE);
    for (name, value) in [
        ("context_id", json!(LONG.to_uppercase())),
        ("record_hashes", json!([1])),
        ("focus", json!("")),
        ("focus", json!("x".repeat(2_001))),
        ("max_records", json!(0)),
        ("max_records", json!(201)),
        ("max_records", json!(1.5)),
        ("model", json!("x".repeat(201))),
        ("contextId", json!(LONG)),
    ] {
        let reply = client.call("summarize", json!({name: value}));
        assert!(reply.is_error() && reply.text.contains(name), "{}", reply.text);
    }
    assert!(!client.call("summarize", json!({"focus": null, "record_hashes": []})).is_error());
}

#[test]
fn a_configured_token_cannot_read_the_mirror() {
    let mock = MockLlm::saying(GIST);
    let sandbox = on_reference_mirror(&mock, json!({}));
    sandbox.configure(json!({"llm": llm(&mock, json!({})), "tokens": {"guest": KEY}}));
    let daemon = sandbox.serve();
    let reply = daemon.session_as("/mcp", KEY).call("summarize", json!({"context_id": LONG})).json();
    assert!(reply["records_summarized"] == 0 && mock.requests().is_empty(), "{reply}");
}
