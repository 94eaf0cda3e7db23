//! `read_section`, and the `section` parameter on every tool.

use foldout_test_support::samples::records;
use foldout_test_support::sandbox;
use serde_json::json;

use crate::{arguments_seen, tool, wrap_filtered, wrap_with_tools};

#[test]
fn reading_a_section_never_runs_the_tool_again() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let mut client = sandbox.wrap(&[]);
    let refusal = client.call("mutate", json!({"path": "rows", "section": "7"}));
    assert!(refusal.is_error() && refusal.text.contains("without `section`"));
    let outline = client.call("mutate", json!({"path": "rows", "text": "t", "section": null}));
    for again in [
        json!({"text": "t", "section": "7", "path": "rows"}),
        json!({"path": "rows", "text": "t", "_section": 7, "section": "", "wait_for_previous": true}),
    ] {
        assert!(client.call("mutate", again).body().contains("Ticket 7 of"));
    }
    assert!(client.read(outline.handle(), json!({"section": "8"})).body().contains("Ticket 8 of"));
    assert_eq!(arguments_seen(&mut client), [json!({"path": "rows", "text": "t"})]);
}

#[test]
fn a_read_only_tool_is_run_when_nothing_is_stored() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let mut client = sandbox.wrap(&[]);
    assert!(client.call("get", json!({"path": "rows", "section": "9999"})).is_error());
    assert!(client.call("get", json!({"path": "rows", "section": "3"})).body().contains("Ticket 3 of"));
    assert_eq!(arguments_seen(&mut client), [json!({"path": "rows"})]);
}

#[test]
fn a_newer_small_result_is_not_hidden_by_an_older_large_one() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    for content in [records(500, "x"), "now short".to_owned()] {
        sandbox.put("rows", content);
        client.call("get", json!({"path": "rows"}));
    }
    assert_eq!(client.call("get", json!({"path": "rows", "section": "3"})).text, "now short");
}

#[test]
fn a_newer_short_failure_is_not_hidden_by_an_older_long_one() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    for text in ["7 failed\n".repeat(5000), "1 failed".to_owned()] {
        sandbox.put("run", json!({"content": [{"type": "text", "text": text}], "isError": true}).to_string());
        client.call("verbatim", json!({"path": "run"}));
    }
    assert_eq!(client.call("verbatim", json!({"path": "run", "section": "raw"})).text, "1 failed");
}

#[test]
fn a_name_is_read_afresh_where_that_is_safe_and_all_else_has_its_age() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let document =
        |state: &str| format!("# Status\n\n{state}\n\n# Rest\n\n{}\n", "Some words. ".repeat(2500));
    for (tool, section, is_fresh) in [
        ("get", "1", false),
        ("get", "1,2", false),
        ("get", "raw", false),
        ("get", "Status", true),
        ("get", "L1-3", true),
        ("mutate", "Status", false),
        ("mutate", "L1-3", false),
    ] {
        sandbox.put("a.md", document("Loading."));
        assert_eq!(client.call(tool, json!({"path": "a.md"})).header("age"), None);
        sandbox.put("a.md", document("Ready."));
        let reply = client.call(tool, json!({"path": "a.md", "section": section}));
        assert!(reply.body().contains(if is_fresh { "Ready." } else { "Loading." }), "{tool} {section}");
        assert_eq!(reply.header("age").is_none(), is_fresh, "{tool} {section}");
    }
}

#[test]
fn next_reads_on_in_the_same_result_to_its_last_byte() {
    let sandbox = sandbox!();
    sandbox.configure("maxReplyBytes: 3000");
    let mut client = sandbox.wrap(&[]);
    let lines = "naïve line\n".repeat(900);
    let one_line = "é".repeat(6000);
    let in_string = json!({"note": one_line, "id": 1}).to_string().replace("éé", "é\\u00e9");
    for (stored, first, expected) in [
        (&lines, "raw", &lines[..]),
        (&lines, "L2-800", &lines[12..9600]),
        (&one_line, "raw", &one_line),
        (&in_string, "raw", &in_string),
    ] {
        sandbox.put("text", stored);
        client.call("get", json!({"path": "text"}));
        let mut next = Some(first.to_owned());
        let mut joined = String::new();
        while let Some(section) = next {
            let page = client.call("get", json!({"path": "text", "section": section}));
            assert!(page.header("view") == Some("text") && page.text.len() <= 3000, "{}", page.text);
            sandbox.put("text", "edited");
            joined.push_str(page.body());
            next = page.header("next").map(str::to_owned);
        }
        assert_eq!(joined, expected);
    }
}

#[test]
fn pages_end_in_the_same_places_with_an_age_and_without() {
    let sandbox = sandbox!();
    let text = "x".repeat(50_000);
    sandbox.put("text", &text);
    let mut client = sandbox.wrap(&[]);
    let handle = client.call("get", json!({"path": "text"})).handle().to_owned();
    let repeated = client.call("get", json!({"path": "text", "section": "raw"}));
    let by_handle = client.read(&handle, json!({"section": "raw"}));
    assert_eq!(repeated.body(), by_handle.body());
    let wrong = client.call("read_section", json!({"result": handle, "section": "raw@50000"}));
    assert!(wrong.is_error() && wrong.text.contains("`next`"), "{}", wrong.text);
}

#[test]
fn a_result_that_fits_comes_whole_if_it_lacks_the_section() {
    let sandbox = sandbox!();
    let rows = records(100, "x");
    sandbox.put("rows", &rows);
    let mut client = sandbox.wrap(&[]);
    assert_eq!(client.call("get", json!({"path": "rows", "section": "nothing"})).text, rows);
    assert_eq!(client.call("get", json!({"path": "rows", "section": "/4"})).json()["id"], 5);
}

#[test]
fn nothing_is_guessed_about_a_tool_that_is_not_listed_in_time() {
    let sandbox = sandbox!();
    sandbox.configure("limits: {listMs: 50}");
    sandbox.put("small", "hello");
    let mut client = wrap_filtered(&sandbox, &[], "grep --line-buffered -v tools/list", "cat");
    for name in ["section", "_section", "find", "_find"] {
        let refusal = client.call("mutate", json!({"path": "small", name: "1"}));
        assert!(refusal.is_error() && refusal.text.contains("limits.listMs"), "{}", refusal.text);
    }
    assert_eq!(client.call("mutate", json!({"path": "small"})).text, "hello");
    assert_eq!(arguments_seen(&mut client), [json!({"path": "small"})]);
}

#[test]
fn a_tool_that_takes_any_keys_gets_them_all() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let open = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let tools = json!([
        {"name": "open", "inputSchema": open},
        {"name": "composed", "inputSchema": {"allOf": [open]}},
        {"name": "patterned", "inputSchema": {"type": "object", "patternProperties": {".*": {}}}},
    ]);
    let mut client = wrap_with_tools(&sandbox, &tools);
    let properties = tool(&client.tools(), "open")["inputSchema"]["properties"].clone();
    assert_eq!(Vec::from_iter(properties.as_object().unwrap().keys()), ["_find", "_section"]);
    let mut expected = Vec::new();
    for name in ["open", "composed", "patterned"] {
        for arguments in [json!({"path": "rows"}), json!({"path": "rows", "section": "a", "find": "b"})] {
            assert!(client.call(name, arguments.clone()).body().contains("it is called _section"));
            expected.push(arguments);
        }
        assert_eq!(client.call(name, json!({"path": "rows", "_section": "2"})).json()["id"], 2);
    }
    assert_eq!(arguments_seen(&mut client), expected);
}

#[test]
fn our_tools_are_listed_once_where_a_later_page_has_the_empty_cursor() {
    let sandbox = sandbox!();
    let input = r#"sed -u 's/"cursor":""/"cursor":"5"/'"#;
    let output = r#"sed -u 's/"nextCursor": *"5"/"nextCursor":""/'"#;
    let mut client = wrap_filtered(&sandbox, &["--paged"], input, output);
    let first = client.request("tools/list", json!({}));
    let second = client.request("tools/list", json!({"cursor": first["nextCursor"]}));
    assert_eq!((&first["nextCursor"], &second["nextCursor"]), (&json!(""), &json!("10")));
    assert_eq!([first, second].map(|page| page["tools"].as_array().unwrap().len()), [6, 5]);
}

#[test]
fn a_tool_keeps_its_own_section() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let mut client = sandbox.wrap(&[]);
    assert_eq!(
        client.call("own", json!({"path": "rows", "section": "theirs"})).header("view"),
        Some("outline")
    );
    let read = client.call("own", json!({"path": "rows", "section": "theirs", "_section": "2"}));
    assert!(read.body().contains("Ticket 2 of"));
    assert_eq!(arguments_seen(&mut client), [json!({"path": "rows", "section": "theirs"})]);
}

#[test]
fn only_schemas_that_can_take_the_parameter_get_it() {
    let sandbox = sandbox!();
    sandbox.put("small", "hello");
    let referring =
        json!({"type": "object", "$ref": "#/$defs/a", "$defs": {"a": {"properties": {"section": {}}}}});
    let tools = json!([
        {"name": "bare", "inputSchema": {"type": "object"}},
        {"name": "referring", "inputSchema": referring},
        {"name": "counted", "inputSchema": {"type": "object", "maxProperties": 1}},
    ]);
    let mut client = wrap_with_tools(&sandbox, &tools);
    let listed = client.tools();
    assert_eq!(tool(&listed, "bare")["inputSchema"]["properties"]["section"]["type"], "string");
    assert_eq!([tool(&listed, "referring"), tool(&listed, "counted")], tools.as_array().unwrap()[1..]);
    let arguments = json!({"path": "small", "section": "theirs"});
    assert_eq!(client.call("referring", arguments.clone()).text, "hello");
    assert_eq!(arguments_seen(&mut client), [arguments]);

    sandbox.configure("injectSection: false");
    assert_eq!(tool(&wrap_with_tools(&sandbox, &tools).tools(), "bare"), tools[0]);
}

#[test]
fn a_server_keeps_a_tool_named_like_ours() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let mut client =
        wrap_with_tools(&sandbox, &json!([{"name": "read_section", "inputSchema": {"type": "object"}}]));
    let outline = client.call("read_section", json!({"path": "rows"}));
    assert!(outline.body().contains("foldout_read_section("), "{}", outline.text);
    tool(&client.tools(), "foldout_read_section");
    let section = client.call("foldout_read_section", json!({"result": outline.handle(), "section": "4"}));
    assert!(section.body().contains("Ticket 4 of"));
}

#[test]
fn wrong_arguments_are_explained() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(500, "x"));
    let mut client = sandbox.wrap(&[]);
    let outline = client.call("get", json!({"path": "rows"}));
    for (arguments, advice) in [
        (json!({}), "`result` is required"),
        (json!({"result": outline.handle(), "serach": "x"}), "did you mean `search`"),
        (json!({"result": outline.handle(), "page": -1}), "whole number"),
    ] {
        let reply = client.call("read_section", arguments);
        assert!(reply.is_error() && reply.text.contains(advice), "{}", reply.text);
    }
}
