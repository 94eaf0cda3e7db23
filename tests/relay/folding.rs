//! What is folded, and what is left as it is.

use foldout_test_support::samples::records;
use foldout_test_support::{Client, Reply, Sandbox, sandbox};
use serde_json::{Value, json};

use crate::tool;

/// What the client gets when the server's result is `result`.
fn through(sandbox: &Sandbox, client: &mut Client, result: &Value) -> Reply {
    sandbox.put("result", result.to_string());
    client.call("verbatim", json!({"path": "result"}))
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

#[test]
fn folding_starts_one_byte_past_the_limit() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let fits = "\"\n".repeat(10_000);
    assert_eq!(client.call("echo", json!({"text": fits})).text, fits);
    let folded = client.call("echo", json!({"text": fits.clone() + "x"}));
    assert_eq!(client.whole(folded.handle()), fits + "x");
}

#[test]
fn all_but_the_text_is_kept() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let (rows, image) =
        (records(500, "x"), json!({"type": "image", "mimeType": "image/png", "data": "QUJD"}));
    let link = json!({"type": "resource_link", "uri": "file:///a", "name": "a"});
    let resource = json!({"type": "resource", "resource": {"uri": "repo://a/rows.json", "text": rows}});
    let result = json!({"_meta": {"k": 1}, "content": [image, text("SHA 5f2c"), link, resource], "isError": true, "x": 2});
    let mut folded = through(&sandbox, &mut client, &result);
    assert_eq!(client.whole(folded.handle()), format!("SHA 5f2c\n{rows}"));
    assert!(folded.body().contains("repo://a/rows.json"), "{}", folded.text);
    folded.result["content"][1] = json!("outline");
    assert_eq!(
        folded.result,
        json!({"_meta": {"k": 1}, "content": [image, "outline", link], "isError": true, "x": 2})
    );
}

#[test]
fn structured_content_that_repeats_the_text_is_dropped() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let rows: Value = serde_json::from_str(&records(500, "é")).unwrap();
    let (object, pretty) = (json!({"b": rows, "a": 1.0}), format!("{rows:#}"));
    let items: Vec<_> = rows.as_array().unwrap().iter().map(Value::to_string).collect();
    for (texts, structured) in [
        (vec![pretty.clone()], json!({"content": pretty})),
        (vec![pretty.clone()], json!({"result": rows})),
        (vec![format!("{object:#}")], json!({"a": 1, "b": rows})),
        (items, json!({"result": rows})),
    ] {
        let content: Vec<_> = texts.iter().map(|block| text(block)).collect();
        let folded =
            through(&sandbox, &mut client, &json!({"content": content, "structuredContent": structured}));
        assert!(folded.result.get("structuredContent").is_none());
        assert_eq!(client.whole(folded.handle()), texts.join("\n"));
    }
}

#[test]
fn one_block_for_each_record_is_outlined_as_records() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let rows: Vec<Value> = serde_json::from_str(&records(600, "x")).unwrap();
    let content: Vec<_> = rows.iter().map(|row| text(&format!("{row:#}"))).collect();
    let outline = through(&sandbox, &mut client, &json!({"content": content}));
    assert!(
        outline.body().contains("600 records") && outline.body().contains("closed 200"),
        "{}",
        outline.text
    );
    assert_eq!(client.read(outline.handle(), json!({"section": "7"})).json(), rows[6]);
}

#[test]
fn a_repeat_does_not_count_toward_the_limit() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let (words, image) = (
        "word ".repeat(3000),
        json!({"type": "image", "mimeType": "image/png", "data": "QUJD".repeat(9000)}),
    );
    for result in [
        json!({"content": [text(&words)], "structuredContent": {"content": words}}),
        json!({"content": [image], "structuredContent": {"content": [image]}}),
    ] {
        assert_eq!(through(&sandbox, &mut client, &result).result, result);
    }
}

#[test]
fn other_structured_content_becomes_a_section() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let rows = records(500, "x");
    // The two differ only in a digit that a double would lose.
    let (in_text, structured) = (
        format!(r#"{{"n":9007199254740993,"r":{rows}}}"#),
        format!(r#"{{"n":9007199254740992,"r":{rows}}}"#),
    );
    sandbox.put("result", format!(r#"{{"content":[{}],"structuredContent":{structured}}}"#, text(&in_text)));
    let folded = client.call("verbatim", json!({"path": "result"}));
    assert!(folded.body().contains("structuredContent") && folded.result.get("structuredContent").is_none());
    assert_eq!(client.whole(folded.handle()), format!("{in_text}\n{structured}"));
}

#[test]
fn a_file_name_among_the_arguments_is_a_hint() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let lines = "total = total + 1\n".repeat(2000);
    for (name, language) in [("count.py", "python"), ("count.rb", "ruby")] {
        sandbox.put(name, &lines);
        assert_eq!(client.call("get", json!({"path": name})).header("lang"), Some(language));
    }
}

#[test]
fn some_tools_and_calls_are_left_alone() {
    let sandbox = sandbox!();
    let rows = records(500, "x");
    sandbox.put("rows", &rows);
    let page =
        json!({"name": "page", "inputSchema": {"type": "object"}, "outputSchema": {}, "_meta": {"ui": {}}});
    let server = sandbox.fake_server(&["--tools", &json!([page]).to_string()]);
    let entry =
        json!({"command": server[0], "args": server[1..], "tools": {"ty*": {"model": "passthrough"}}});
    sandbox.configure(json!({"servers": {"mine": entry}}));
    let mut client = sandbox.start_wrap(&[], &server);
    client.initialize();

    // Before any list, so that the proxy has to ask for the definitions itself.
    assert_eq!(client.call("page", json!({"path": "rows"})).text, rows);
    assert_eq!(client.call("typed", json!({"path": "rows"})).result["structuredContent"]["content"], rows);
    let whole = json!({"name": "get", "arguments": {"path": "rows"}, "_meta": {"foldout/fold": false}});
    assert_eq!(Reply::new(client.request("tools/call", whole)).text, rows);
    assert_eq!(client.call("get", json!({"path": "rows"})).header("view"), Some("outline"));
    let tools = client.tools();
    assert_eq!(tool(&tools, "page"), page);
    assert!(tool(&tools, "typed")["outputSchema"].is_object());
}

#[test]
fn resources_and_prompts_are_folded_only_on_request() {
    let sandbox = sandbox!();
    let rows = records(500, "x");
    sandbox.put("rows", &rows);
    let fetch = |client: &mut Client| {
        let resource = client.request("resources/read", json!({"uri": "fake:///rows"}));
        let prompt = client.request("prompts/get", json!({"name": "quote", "arguments": {"path": "rows"}}));
        assert_eq!(resource["contents"][0]["uri"], "fake:///rows");
        let last = prompt["messages"].as_array().unwrap().last().unwrap();
        [&resource["contents"][0]["text"], &last["content"]["text"]]
            .map(|text| Reply::from_text(text.as_str().unwrap()))
    };
    assert!(fetch(&mut sandbox.wrap(&[])).iter().all(|reply| reply.text == rows));

    sandbox.configure("{foldResources: true, foldPrompts: true}");
    let mut client = sandbox.wrap(&[]);
    let [resource, prompt] = fetch(&mut client);
    assert_eq!(client.whole(resource.handle()), rows);
    assert_eq!(client.whole(prompt.handle()), format!("Review this.\n{rows}"));
}

#[test]
fn a_repeated_call_says_what_changed() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let page = |status: &str| {
        format!("# Intro\n\n{}\n\n# Status\n\n{status}\n", "Words and more words. ".repeat(1200))
    };
    sandbox.put("page.md", page("Loading."));
    let first = client.call("get", json!({"path": "page.md"}));
    sandbox.put("page.md", page("Ready."));
    let second = client.call("get", json!({"path": "page.md"}));
    assert!(!first.body().contains("changed") && second.body().contains("changed"), "{}", second.text);
}

#[test]
fn a_call_with_other_arguments_is_compared_only_if_most_of_its_result_is_the_same() {
    let sandbox = sandbox!();
    let rows = |ids: std::ops::Range<usize>, suspended: usize| {
        let row = |id| json!({"id": id, "name": format!("user {id}"), "state": if id == suspended { "Suspended" } else { "Active" }});
        json!(ids.map(row).collect::<Vec<_>>()).to_string()
    };
    sandbox.put("before", rows(0..900, 0));
    sandbox.put("after", rows(0..900, 61));
    sandbox.put("next", rows(900..1800, 0));
    let mut client = sandbox.wrap(&[]);
    let mut get = |path: &str| client.call("get", json!({"path": path})).body().to_owned();
    get("before");
    let after = get("after");
    assert!(after.contains("had other arguments") && after.contains("state: Active → Suspended"), "{after}");
    let next = get("next");
    assert!(!next.contains("since"), "{next}");
    let again = get("before");
    assert!(again.contains("Nothing changed since the last call with these arguments."), "{again}");

    let elsewhere = sandbox.wrap(&[]).call("get", json!({"path": "after"}));
    assert!(!elsewhere.body().contains("since"), "{}", elsewhere.text);
}

#[test]
fn a_second_foldout_folds_nothing_again() {
    let sandbox = sandbox!();
    sandbox.put("rows", records(900, "x"));
    let inner_home = format!("FOLDOUT_HOME={}", sandbox.root().join("inner").display());
    let inner = ["env", &inner_home, sandbox.binary().to_str().unwrap(), "wrap", "--"].map(String::from);
    let mut client = sandbox.start_wrap(&[], &[&inner[..], &sandbox.fake_server(&[])].concat());
    client.initialize();
    let tools = client.tools();
    assert_eq!(tools, sandbox.wrap(&[]).tools());
    let outline = client.call("get", json!({"path": "rows"}));
    let long = client.read(outline.handle(), json!({"section": "raw", "max_bytes": 60_000}));
    assert!(long.text.len() > 20_000 && long.handle() == outline.handle());
    assert!(client.call("get", json!({"path": "rows", "section": "1-190"})).body().contains("Ticket 190 of"));
}
