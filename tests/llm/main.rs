//! LLM summaries and the narrative, through the real binary.
//!
//! No test can reach a real provider: a sandbox passes on none of the environment, has a home of its
//! own, and is only ever given the address of a server on loopback.
#![allow(clippy::unwrap_used)]

mod faults;
mod lacking;
mod mirror;
mod real_model;
mod recorded_calls;
mod sizes;
mod summaries;

use foldout_test_support::{Client, MockLlm, Reply, Sandbox, sandbox};
use serde_json::{Value, json};

const GIST: &str = "This part is about requests.";
const KEY: &str = "sk-planted-0123456789";
const NARRATIVE: &[&str] = &["--toolsets", "read,narrative"];

/// The `llm` block for `mock`. Outlines wait as long as it takes, so that no test depends on speed.
fn llm(mock: &MockLlm, settings: Value) -> Value {
    let mut llm = json!({"baseUrl": mock.url(), "model": "mock", "waitMs": 60_000});
    llm.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    llm
}

fn sandbox_with(mock: &MockLlm, settings: Value) -> Sandbox {
    let sandbox = sandbox!();
    sandbox.configure(json!({"llm": llm(mock, settings)}));
    sandbox
}

/// About `bytes` of sentences that name `topic`.
fn paragraph(topic: &str, bytes: usize) -> String {
    let sentence = |n| format!("The {topic} queue takes job {n:04} and hands it to a worker. ");
    (0..bytes / sentence(0).len()).map(sentence).collect::<String>().trim_end().to_owned() + "\n\n"
}

/// Chapters of three sections, each of 2,500 bytes and named such as `north-red`.
fn manual() -> String {
    let mut text = String::from("# Manual\n\n");
    for chapter in ["north", "south", "west"] {
        text += &format!("## The {chapter} side\n\n");
        for section in ["red", "green", "blue"] {
            text += &format!("### In {section}\n\n{}", paragraph(&format!("{chapter}-{section}"), 2_500));
        }
    }
    text
}

/// Fetches `text` through the proxy.
fn fold(sandbox: &Sandbox, client: &mut Client, name: &str, text: &str) -> Reply {
    sandbox.put(name, text);
    let reply = client.call("get", json!({"path": name}));
    assert_eq!(reply.header("view"), Some("outline"), "{}", reply.text);
    reply
}

/// The warnings of a `summarize` reply, one a line.
fn warnings(reply: &Value) -> String {
    reply["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| format!("{}\n", warning.as_str().unwrap()))
        .collect()
}

/// Panics if `secret` is in the log, or in any file that foldout wrote.
fn assert_nowhere(sandbox: &Sandbox, secret: &str) {
    assert!(!sandbox.log().contains(secret), "{secret} is in the log");
    let (mut paths, mut files) = (vec![sandbox.home()], 0);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if !path.ends_with("config.yaml") {
            let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
            assert!(!text.contains(secret), "{secret} is in {}", path.display());
            files += 1;
        }
    }
    assert!(files > 0, "nothing was stored");
}
