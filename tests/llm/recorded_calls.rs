//! `summarize` on the calls that passed through the proxy.

use foldout_test_support::{MockLlm, sandbox};
use serde_json::{Value, json};

use crate::{GIST, KEY, NARRATIVE, assert_nowhere, fold, llm, sandbox_with, warnings};

#[test]
fn with_no_arguments_it_tells_what_this_session_did() {
    let mock = MockLlm::saying(GIST);
    let sandbox = sandbox_with(&mock, json!({}));
    let (mut client, mut other) = (sandbox.wrap(NARRATIVE), sandbox.wrap(NARRATIVE));
    other.call("echo", json!({"text": "elsewhere"}));
    other.close();
    client.call("echo", json!({"text": "hello"}));
    client.call("echo", json!({"text": "hello"}));
    client.call("fail", json!({"text": "disk full"}));
    let outline = fold(&sandbox, &mut client, "numbers.json", &Value::from_iter(0..9_000).to_string());

    let reply = client.call("summarize", json!({})).json();
    assert_eq!(
        json!([reply["narrative"], reply["records_with_sidecar"], reply["warnings"]]),
        json!([GIST, 4, []])
    );
    let prompt = &mock.prompts()[0];
    let told = [r#"{"text":"hello"}"#, "ok: hello", "tool_name: fail", "tool error: disk full", "handle: "];
    let places = told.map(|words| prompt.find(words).expect(prompt));
    assert!(places.is_sorted() && prompt.contains(outline.handle()) && !prompt.contains("elsewhere"));

    let by_hash =
        client.call("summarize", json!({"record_hashes": [reply["cited_record_hashes"][2]]})).json();
    assert!(by_hash["records_summarized"] == 1 && mock.prompts()[1].contains("disk full"));
    let from_a_shell: Value = serde_json::from_str(&sandbox.run(&["summarize", "--last"]).ok()).unwrap();
    assert_eq!(from_a_shell, reply);
}

#[test]
fn the_environments_context_joins_processes() {
    let mock = MockLlm::saying(GIST);
    let mut sandbox = sandbox_with(&mock, json!({}));
    sandbox.set_env("CLAUDE_CODE_SESSION_ID", "38af29c4-0000-4000-8000-392501b8a0a9");
    for flags in [NARRATIVE, &[], NARRATIVE] {
        let mut client = sandbox.wrap(flags);
        client.call("echo", json!({"text": "hello"}));
        client.close();
    }
    let reply: Value = serde_json::from_str(&sandbox.run(&["summarize"]).ok()).unwrap();
    assert_eq!(reply["records_summarized"], 2, "only with the toolset on is a call recorded");
}

#[test]
fn each_http_session_has_a_context_of_its_own() {
    let (mock, sandbox) = (MockLlm::saying(GIST), sandbox!());
    sandbox.configure(
        json!({"llm": llm(&mock, json!({})), "servers": {"fake": sandbox.fake_server_entry(&[])}}),
    );
    let daemon = sandbox.serve();
    let (busy, idle) = (daemon.session("/mcp"), daemon.session("/mcp"));
    assert_eq!(busy.call("fake__echo", json!({"text": "hello"})).text, "hello");
    let counts =
        [busy, idle].map(|session| session.call("summarize", json!({})).json()["records_summarized"].take());
    assert_eq!(counts, [1, 0]);
}

#[test]
fn secrets_reach_neither_the_store_nor_the_llm() {
    let mock = MockLlm::saying(GIST);
    let mut sandbox = sandbox_with(&mock, json!({}));
    sandbox.set_env("DEPLOY_TOKEN", "only-known-by-value");
    let mut client = sandbox.wrap(NARRATIVE);
    let text = format!("deploy with {KEY} and only-known-by-value");
    assert_eq!(client.call("echo", json!({"text": text, "login": {"password": "hunter-two"}})).text, text);
    client.call("summarize", json!({}));
    client.close();
    let prompt = &mock.prompts()[0];
    assert!(prompt.contains("deploy with *** and ***"), "{prompt}");
    for secret in [KEY, "only-known-by-value", "hunter-two"] {
        assert!(!prompt.contains(secret));
        assert_nowhere(&sandbox, secret);
    }
}

#[test]
fn with_no_llm_named_the_reply_is_one_warning() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(NARRATIVE);
    client.call("echo", json!({"text": "hello"}));
    let mut reply = client.call("summarize", json!({})).json();
    assert!(warnings(&reply).starts_with("no LLM is named"), "{reply}");
    assert_eq!(reply["warnings"].take().as_array().unwrap().len(), 1);
    let nothing = json!({
        "narrative": null, "cited_record_hashes": [], "records_summarized": 0, "records_skipped": 0,
        "records_with_sidecar": 0, "records_without_sidecar": 0, "model_used": null, "warnings": null,
    });
    assert_eq!(reply, nothing);
}
