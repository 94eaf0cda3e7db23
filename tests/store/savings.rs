//! The saving against what a client would have shown, and the advice of `foldout stats`.

use std::time::{SystemTime, UNIX_EPOCH};

use foldout_cache::{Keep, Shelf, StoreConfig};
use foldout_test_support::{Client, Sandbox, hello, sandbox};
use serde_json::{Value, json};

use crate::{fold, records};

fn stats(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.run(&["stats", "--json"]).ok()).unwrap()
}

fn wrap_for(sandbox: &Sandbox, client_name: &str) -> Client {
    let mut client = sandbox.start_wrap(&["--name", "files"], &sandbox.fake_server(&[]));
    client.initialize_with(hello(client_name));
    client
}

#[test]
fn a_result_counts_as_far_as_its_client_would_have_shown_it() {
    let (long, medium) = (records("a", 5000), records("a", 500));
    let cases = [
        ("claude-code", &long, 2_000, 0),
        ("claude-code", &medium, medium.len(), 0),
        ("opencode", &long, 50_000, 0),
        ("Visual Studio Code", &medium, 300, 0),
        ("unheard-of", &long, 50_000, 1),
        ("unheard-of", &medium, medium.len(), 1),
    ];
    for (name, text, without, assumed) in cases {
        let sandbox = sandbox!();
        let mut client = wrap_for(&sandbox, name);
        sandbox.put("a.json", text);
        let outline = client.call("get", json!({"path": "a.json"}));
        let reads = ["7", "8"].map(|id| client.read(outline.handle(), json!({"section": id})).text.len());
        client.close();

        let tool = &stats(&sandbox)["servers"][0]["tools"][0];
        let with = outline.text.len() + reads.iter().sum::<usize>();
        assert_eq!(
            [&tool["withoutBytes"], &tool["withBytes"], &tool["assumedCalls"]],
            [without, with, assumed],
            "{name}"
        );
        assert_eq!(tool["againstClient"]["saved"], without.div_ceil(4) as i64 - with.div_ceil(4) as i64);
        assert_eq!(tool["followUpsPerFold"], 2.0);
        assert_eq!(tool["resultBytes"], text.len());
        let verdict = if with > without { "Cost about" } else { "Saved about" };
        assert!(sandbox.run(&["stats"]).ok().starts_with(verdict), "{name}");
    }
}

#[test]
fn a_call_that_runs_again_for_a_part_of_the_same_result_is_a_follow_up() {
    let (sandbox, text) = (sandbox!(), records("a", 5000));
    sandbox.put("a.json", &text);
    let mut client = wrap_for(&sandbox, "opencode");
    let first = client.call("get", json!({"path": "a.json", "find": "jq .[3]"}));
    let again = [("section", "/7"), ("section", "no such name"), ("find", "jq .[4]")]
        .map(|(name, value)| client.call("get", json!({"path": "a.json", name: value})).text.len());
    sandbox.put("a.json", records("b", 5000));
    let changed = client.call("get", json!({"path": "a.json", "section": "/7"}));
    client.close();

    let tool = &stats(&sandbox)["servers"][0]["tools"][0];
    let read_bytes: usize = again.iter().sum();
    assert_eq!([&tool["calls"], &tool["folds"], &tool["reads"], &tool["readBytes"]], [5, 2, 3, read_bytes]);
    assert_eq!([&tool["resultBytes"], &tool["withoutBytes"]], [2 * text.len(), 2 * 50_000]);
    assert_eq!(tool["withBytes"], first.text.len() + read_bytes + changed.text.len());
}

#[test]
fn dropping_an_output_schema_does_not_pay_for_what_a_tool_list_gains() {
    let added_bytes = |tool: Value| {
        let sandbox = sandbox!();
        let mut client =
            sandbox.start_wrap(&[], &sandbox.fake_server(&["--tools", &json!([tool]).to_string()]));
        client.initialize();
        client.tools();
        client.close();
        stats(&sandbox)["total"]["toolListBytes"].as_u64().unwrap()
    };
    let schema = json!({"type": "object", "description": "long ".repeat(400)});
    let plain = added_bytes(json!({"name": "more", "inputSchema": {"type": "object"}}));
    let typed =
        added_bytes(json!({"name": "more", "inputSchema": {"type": "object"}, "outputSchema": schema}));
    assert!(plain > 1000 && typed == plain, "{typed} against {plain}");
}

#[test]
fn a_result_that_is_passed_on_is_cut_on_both_sides() {
    let sandbox = sandbox!();
    sandbox.configure("model: passthrough");
    sandbox.put("a.json", records("a", 5000));
    let mut client = wrap_for(&sandbox, "claude-code");
    client.call("get", json!({"path": "a.json"}));
    client.close();
    let total = &stats(&sandbox)["total"];
    assert_eq!(total["againstClient"], json!({"without": 500, "with": 500, "saved": 0}));
    assert_eq!(total["followUpsPerFold"], Value::Null);
}

#[test]
fn a_shell_or_a_hook_counts_as_its_client_cuts_a_command() {
    let text = records("a", 600);
    assert!((30_000..43_000).contains(&text.len()));
    let without = |sandbox: &Sandbox| stats(sandbox)["total"]["withoutBytes"].clone();
    for (variable, script, expected) in [
        ("CLAUDE_CODE_SESSION_ID", "cat a.json", 2_000),
        ("CLAUDE_CODE_SESSION_ID", "cat a.json; exit 1", 8_000),
        ("OTHER", "cat a.json", text.len()),
    ] {
        let mut sandbox = sandbox!();
        sandbox.put("a.json", &text);
        sandbox.set_env(variable, "1");
        sandbox.run(&["run", "--", "sh", "-c", script]);
        assert_eq!(without(&sandbox), expected, "{variable}, {script}");
    }
    for (event, tool, field, path_field, expected) in [
        ("PostToolUse", "Bash", "stdout", "persistedOutputPath", 2_000),
        ("tool.execute.after", "bash", "output", "outputPath", 25_000),
    ] {
        let sandbox = sandbox!();
        let response = json!({field: text[..25_000], path_field: sandbox.put("a.json", &text)});
        let call = json!({"hook_event_name": event, "tool_name": tool, "tool_response": response});
        sandbox.run_with_input(&["hook"], call.to_string()).ok();
        assert_eq!(without(&sandbox), expected, "{event}");
    }
}

#[tokio::test]
async fn hours_of_an_older_version_are_on_neither_side_and_are_counted() {
    let sandbox = sandbox!();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let counts =
        json!({"calls": 3, "folds": 3, "resultBytes": 900_000, "foldedBytes": 900_000, "shownBytes": 6000});
    let hour = json!({"start": now - now % 3600, "tools": [[{"server": "files", "tool": "get"}, counts]]});
    let shelf = Shelf { owner: "local", name: &format!("usage/1/day/{}", now / 86_400) };
    let store = foldout_cache::open(&StoreConfig::default(), &sandbox.home());
    store.set(shelf, vec![("old".to_owned(), hour.to_string().into_bytes())], Keep::Forever).await.unwrap();
    assert_eq!(stats(&sandbox)["total"]["againstClient"], Value::Null);
    assert!(sandbox.run(&["stats"]).ok().lines().next().unwrap().contains("is not on record"));

    sandbox.put("a.json", records("a", 5000));
    let mut client = wrap_for(&sandbox, "opencode");
    let outline = client.call("get", json!({"path": "a.json"}));
    client.close();
    let total = &stats(&sandbox)["total"];
    assert_eq!([&total["calls"], &total["comparedCalls"]], [4, 1]);
    assert_eq!([&total["withoutBytes"], &total["withBytes"]], [50_000, outline.text.len()]);
    assert!(sandbox.run(&["stats"]).ok().contains("3 calls recorded by an older version"));
}

#[test]
fn flagged_tools_share_one_edit_which_keeps_the_rules_that_are_there() {
    let sandbox = sandbox!();
    sandbox.configure(r#"tools: {"admin_*": {hidden: true}, get: {maxReplyBytes: 9000, fold: auto}}"#);
    let mut client = sandbox.wrap(&["--name", "files"]);
    let handle = fold(&sandbox, &mut client, "a.json", &records("a", 500));
    client.whole(&handle);
    sandbox.put("b.json", records("b", 500));
    let outline = client.call("mutate", json!({"path": "b.json"}));
    client.whole(outline.handle());
    client.close();

    let line = r#"tools: {"get": {model: "passthrough", maxReplyBytes: 9000, fold: "auto"}, "mutate": {model: "passthrough"}, "admin_*": {hidden: true}}"#;
    let place = "in place of the whole `tools` key at the top level of config.yaml";
    let tools = &stats(&sandbox)["servers"][0]["tools"];
    for advice in [&tools[0]["readBack"], &tools[1]["readBack"]] {
        assert_eq!([&advice["place"], &advice["line"]], [place, line]);
        assert!(advice["percent"].as_u64().unwrap() >= 100);
    }
    assert_eq!(sandbox.run(&["stats"]).ok().matches("tools: ").count(), 1);
}
