//! A config that names a variable or a key file which is not there.

use foldout_test_support::{LlmResponse, MockLlm, Reply, sandbox};
use serde_json::json;

use crate::{NARRATIVE, fold, manual, warnings};

fn unused_mock() -> MockLlm {
    MockLlm::start(|_| LlmResponse::http(500, &[], ""))
}

#[test]
fn calls_go_on_with_a_warning_and_doctor_finds_a_fault() {
    let mock = unused_mock();
    for (config, part, fallback, cause) in [
        ("llm: {baseUrl: URL, apiKey: '${ABSENT}'}", "llm", "without the LLM", "ABSENT"),
        ("llm: {baseUrl: URL, apiKeyFile: no-key}", "llm", "without the LLM", "no-key"),
        ("llm:\n  baseUrl: URL\n  provider: ${ABSENT}\n  model: ${TOO}", "llm", "without the LLM", "ABSENT"),
        ("embeddings: {baseUrl: URL, waitMs: '${ABSENT}'}", "embeddings", "without embeddings", "ABSENT"),
        ("embeddings: {baseUrl: URL, apiKeyFile: no-key}", "embeddings", "without embeddings", "no-key"),
        ("store:\n  url: ${ABSENT}", "store", "with the local store", "ABSENT"),
    ] {
        let sandbox = sandbox!();
        let config = config.replace("URL", &format!("'{}'", mock.url()));
        sandbox.configure(format!("listen: 127.0.0.1:0\n{config}\nmaxOutlineBytes: 600\n"));

        let outline = fold(&sandbox, &mut sandbox.wrap(&[]), "manual.md", &manual());
        assert!(outline.text.len() <= 600, "the rest of the config holds: {config}");
        assert!(sandbox.log().lines().any(|line| line.contains(fallback) && line.contains(cause)));
        assert_eq!(sandbox.run(&["read", outline.handle(), "raw", "--all"]).ok(), manual());
        let from_shell = Reply::from_text(&sandbox.run(&["outline", "manual.md"]).ok());
        assert_eq!(from_shell.header("view"), Some("outline"));
        let event = json!({"tool_name": "Bash", "tool_response": {"stdout": manual()}});
        assert!(sandbox.run_with_input(&["hook"], event.to_string()).ok().contains("[foldout result="));

        let report = sandbox.run(&["doctor"]);
        let is_fault = |line: &str| line.starts_with(&format!("FAIL  {part}:")) && line.contains(cause);
        assert!(!report.success && report.stdout.lines().any(is_fault), "{report:?}");
    }
    assert!(mock.requests().is_empty());
}

#[test]
fn the_daemon_and_connect_go_on_too() {
    let sandbox = sandbox!();
    let absent = json!({"baseUrl": "${ABSENT}"});
    let servers = json!({"fake": sandbox.fake_server_entry(&[])});
    let store = json!({"url": "${ABSENT}"});
    sandbox.configure(json!({"llm": absent, "embeddings": absent, "store": store, "servers": servers}));
    let _daemon = sandbox.serve();
    let mut client = sandbox.client(sandbox.command(&["connect", "fake"]));
    client.initialize();
    fold(&sandbox, &mut client, "manual.md", &manual());
    assert!(sandbox.run(&["cache", "clear", "--yes"]).err().contains("ABSENT"));
}

#[test]
fn the_narrative_says_why_there_is_none() {
    let (sandbox, mock) = (sandbox!(), unused_mock());
    sandbox.configure(json!({"llm": {"baseUrl": mock.url(), "apiKey": "${ABSENT}"}}));
    let mut client = sandbox.wrap(NARRATIVE);
    fold(&sandbox, &mut client, "manual.md", &manual());
    assert!(warnings(&client.call("summarize", json!({})).json()).contains("ABSENT"));
    assert!(mock.requests().is_empty());
}

#[test]
fn a_mistake_in_the_config_is_still_an_error() {
    let sandbox = sandbox!();
    for (config, expected) in [
        ("llm: {apiKey: '${ABSENT}', modle: m}", "unknown key `modle`"),
        ("llm:\n  waitMs: ${ABSENT}\nmaxReplyBytes: many", "line 3"),
        ("llm: {baseUrl: nowhere}", "must be a URL"),
    ] {
        sandbox.configure(config);
        let error = sandbox.run_with_input(&["outline"], "text").err();
        assert!(error.contains(expected), "{error}");
    }
}
