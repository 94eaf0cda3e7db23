//! `foldout stats` and `foldout cache`.

use foldout_test_support::{Reply, Sandbox, sandbox};
use serde_json::{Value, json};

use crate::{fold, records};

fn stats(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.run(&["stats", "--json"]).ok()).unwrap()
}

#[test]
fn savings_are_net_of_reads_and_tool_descriptions() {
    let (sandbox, text) = (sandbox!(), records("a", 5000));
    sandbox.put("a.json", &text);
    let mut caller = sandbox.wrap(&["--name", "files"]);
    caller.tools();
    let outline = caller.call("get", json!({"path": "a.json"}));
    caller.call("fail", json!({"text": "four"}));
    caller.close();
    let read = sandbox.wrap(&["--name", "other"]).read(outline.handle(), json!({"section": "7"}));

    let stats = stats(&sandbox);
    let (server, tool) = (&stats["servers"][0], &stats["servers"][0]["tools"][0]);
    assert_eq!(
        (&server["server"], &tool["tool"], &tool["readBack"]),
        (&json!("files"), &json!("get"), &Value::Null)
    );
    assert_eq!([&server["calls"], &server["errors"], &server["folds"], &tool["reads"]], [2, 1, 1, 1]);
    let sizes = [&tool["resultBytes"], &tool["shownBytes"], &tool["readBytes"]];
    assert_eq!(sizes, [text.len(), outline.text.len(), read.text.len()]);

    let added = stats["total"]["toolListBytes"].as_u64().unwrap() as usize;
    assert!(added > 500, "read_section's definition alone is longer");
    let delivered = outline.text.len() + 4 + read.text.len() + added;
    assert_eq!(
        stats["total"]["estimatedTokens"]["saved"],
        (text.len() + 4).div_ceil(4) - delivered.div_ceil(4)
    );
    assert!(sandbox.run(&["stats"]).ok().contains("estimated"));
}

#[test]
fn the_line_offered_for_a_tool_that_is_read_back_stops_its_folding() {
    let (sandbox, text) = (sandbox!(), records("a", 500));
    let mut client = sandbox.wrap(&["--name", "files"]);
    let handle = fold(&sandbox, &mut client, "a.json", &text);
    client.whole(&handle);
    client.close();

    let stats = stats(&sandbox);
    assert!(stats["total"]["estimatedTokens"]["saved"].as_i64().unwrap() < 0);
    let line = stats["servers"][0]["tools"][0]["readBack"]["line"].as_str().unwrap();
    assert!(sandbox.run(&["stats"]).ok().contains(line));
    sandbox.configure(line);
    assert!(sandbox.wrap(&["--name", "files"]).call("get", json!({"path": "a.json"})).text == text);
}

#[test]
fn stats_refuses_what_it_cannot_answer() {
    let sandbox = sandbox!();
    assert!(sandbox.run(&["stats"]).ok().starts_with("Nothing went through"));
    assert_eq!(stats(&sandbox)["total"]["calls"], 0);
    assert!(sandbox.run(&["stats", "--days", "31"]).err().contains("1..=30"));
    sandbox.configure("tokens: {laptop: secret}");
    assert!(sandbox.run(&["stats", "--owner", "latop"]).err().contains("did you mean `laptop`"));
}

#[test]
fn cache_lists_collects_and_clears() {
    let sandbox = sandbox!();
    let [older, newer] = ["a", "b"].map(|name| {
        Reply::from_text(&sandbox.run_with_input(&["outline"], records(name, 1000)).ok()).handle().to_owned()
    });
    let listed = || -> Vec<String> {
        let list = sandbox.run(&["cache", "list"]).ok();
        list.lines().skip(1).map(|line| line.split(' ').next().unwrap().to_owned()).collect()
    };
    assert_eq!(listed(), [&*newer, &*older]);

    assert!(sandbox.run(&["cache", "gc"]).ok().starts_with("Removed 0 results"));
    sandbox.configure("store: {maxBytes: 100000}");
    assert!(sandbox.run(&["cache", "gc"]).ok().starts_with("Removed 1 result "));
    assert!(sandbox.run(&["cache", "clear"]).err().contains("--yes"));
    assert_eq!(listed(), [&*newer]);

    assert!(sandbox.run(&["cache", "clear", "--yes"]).ok().starts_with("Removed 1 result "));
    assert!(listed().is_empty() && !sandbox.run(&["read", &newer]).success);
    assert_eq!(stats(&sandbox)["total"]["folds"], 2);
}
