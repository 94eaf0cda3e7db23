//! The `find` parameter on every tool.

use foldout_test_support::samples::records;
use foldout_test_support::{Reply, sandbox};
use serde_json::json;

use crate::{arguments_seen, tool};

fn page_of_records() -> String {
    let items = records(500, "x").replace("Ticket 77 of", "Heron of");
    format!(r#"{{"total_count":1204,"items":{items},"next_cursor":"Y3Vyc29y"}}"#)
}

#[test]
fn the_first_reply_has_the_answer_and_what_must_not_be_missed() {
    let sandbox = sandbox!();
    let page = page_of_records();
    sandbox.put("page", &page);
    let mut client = sandbox.wrap(&[]);
    let hits = client.call("mutate", json!({"path": "page", "find": "heron"}));
    assert_eq!((hits.header("view"), hits.header("type")), (Some("matches"), Some("json")));
    assert_eq!(hits.header("bytes"), Some(page.len().to_string().as_str()));
    for part in [r#""id":77"#, "Y3Vyc29y", "1204", "Only a part"] {
        assert!(hits.body().contains(part), "{part} in {}", hits.text);
    }
    assert_eq!(client.whole(hits.handle()), page);

    for find in ["jq .items | length", "jq -r '.items | length'"] {
        let count = client.call("mutate", json!({"path": "page", "find": find}));
        let values: Vec<_> = count.body().lines().filter(|line| !line.starts_with('#')).collect();
        assert_eq!((count.header("view"), values), (Some("values"), vec!["500"]));
    }
    assert_eq!(arguments_seen(&mut client), vec![json!({"path": "page"}); 3]);
}

#[test]
fn a_query_with_no_answer_gives_the_reason_and_the_outline() {
    let sandbox = sandbox!();
    sandbox.put("page", page_of_records());
    let mut client = sandbox.wrap(&[]);
    for find in ["zzzz", "/(/", "jq .items[", "jq .nope", "jq .items"] {
        let reply = client.call("mutate", json!({"path": "page", "find": find}));
        assert!(!reply.is_error() && reply.header("view") == Some("outline"), "{}", reply.text);
        assert!(reply.body().contains(&format!("No answer to find `{find}`: ")), "{}", reply.text);
    }
}

#[test]
fn a_regex_that_fails_only_by_its_capitals_is_tried_in_any_case() {
    let sandbox = sandbox!();
    sandbox.put("page", page_of_records());
    let mut client = sandbox.wrap(&[]);
    let hits = client.call("get", json!({"path": "page", "find": "/HERON/"}));
    assert!(hits.body().starts_with("0 lines match in this case. With /i: 1 record"), "{}", hits.text);
    assert_eq!(client.read(hits.handle(), json!({"search": "/HERON/"})).body(), "0 lines match");
}

#[test]
fn an_error_is_named_beside_the_hits_unless_it_is_one_of_them() {
    let sandbox = sandbox!();
    let line = |at: usize| match at {
        700 => "2025-03-04T03:00:00Z ERROR the disk is full\n".to_owned(),
        _ => format!("2025-03-04T03:00:00Z INFO request {at} is done\n"),
    };
    sandbox.put("log", (0..900).map(line).collect::<String>());
    let mut client = sandbox.wrap(&[]);
    for find in ["/request 77 /", "disk"] {
        let reply = client.call("get", json!({"path": "log", "find": find}));
        assert_eq!(reply.body().matches("the disk is full").count(), 1, "{}", reply.text);
    }
}

#[test]
fn a_long_answer_is_cut_between_values_and_counted() {
    let sandbox = sandbox!();
    sandbox.put("page", page_of_records());
    let reply = sandbox.wrap(&[]).call("get", json!({"path": "page", "find": "jq .items[]"}));
    let values: Vec<_> = reply.body().lines().filter(|line| !line.starts_with('#')).collect();
    assert!(values.iter().all(|value| Reply::from_text(value).json().is_object()));
    assert!(reply.body().contains(&format!("The first {} of 500 values", values.len())), "{}", reply.text);
}

#[test]
fn a_short_result_and_an_error_that_fits_come_as_they_are() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let short = records(20, "x");
    assert_eq!(client.call("echo", json!({"text": short, "find": "closed"})).text, short);
    let longer = records(100, "x");
    assert_eq!(
        client.call("echo", json!({"text": longer, "find": "closed"})).header("view"),
        Some("matches")
    );
    assert_eq!(client.call("fail", json!({"text": longer, "find": "closed"})).text, longer);
    let long = client.call("fail", json!({"text": records(500, "x"), "find": "closed"}));
    assert!(long.is_error() && long.header("view") == Some("matches"));
}

#[test]
fn with_a_section_it_looks_within_that_of_the_stored_result() {
    let sandbox = sandbox!();
    sandbox.put("page", page_of_records());
    let mut client = sandbox.wrap(&[]);
    client.call("mutate", json!({"path": "page"}));
    let reply = client.call("mutate", json!({"path": "page", "section": "2.1-9", "find": "jq length"}));
    assert!(reply.body().starts_with("9\n") && reply.header("age").is_some(), "{}", reply.text);
    assert_eq!(arguments_seen(&mut client).len(), 1);
}

#[test]
fn every_reply_keeps_to_the_smallest_limit() {
    let sandbox = sandbox!();
    sandbox.configure("maxReplyBytes: 500");
    sandbox.put("page", page_of_records());
    sandbox.put("flat", "x".repeat(9000));
    let mut client = sandbox.wrap(&[]);
    let long_query = "é".repeat(2000);
    for path in ["page", "flat"] {
        for find in ["ticket", "zzzz", "jq .items[]", "jq .items[].id", "jq .[", &long_query] {
            for section in ["", "raw"] {
                let reply = client.call("get", json!({"path": path, "find": find, "section": section}));
                assert!(reply.header("result").is_some() && reply.text.len() <= 500, "{}", reply.text);
            }
        }
    }
}

#[test]
fn it_can_be_left_out_of_the_list_and_still_be_used() {
    let sandbox = sandbox!();
    sandbox.configure("injectFind: false");
    sandbox.put("page", page_of_records());
    let mut client = sandbox.wrap(&[]);
    let properties = tool(&client.tools(), "get")["inputSchema"]["properties"].clone();
    assert!(properties["find"].is_null() && properties["section"].is_object());
    assert_eq!(client.call("get", json!({"path": "page", "_find": "heron"})).header("view"), Some("matches"));
}

#[test]
fn a_reply_says_what_jq_would_get() {
    let sandbox = sandbox!();
    let table: String = (0..3000).map(|n| format!("{n},name {n},open\n")).collect();
    let documents: String = (0..900).map(|n| format!("---\nkind: Thing\nname: thing{n}\n")).collect();
    for (name, text, shape, kind) in [
        ("a.csv", format!("id,name,state\n{table}"), "an array of rows, as objects", "array object"),
        ("a.yaml", documents, "one array", "array object"),
        ("a.log", "2026-03-04T10:00:00Z INFO open\n".repeat(900), "an array of lines", "array string"),
        ("a.json", page_of_records(), "{total_count, items, next_cursor}", "object number"),
    ] {
        let file = sandbox.put(name, text);
        let program = r#"jq "\(type) \(first(.[]) | type)""#;
        let reply = sandbox.run(&["outline", "--find", program, file.to_str().unwrap()]).ok();
        assert!(
            reply.contains(&format!("\n\"{kind}\"\n")) && reply.contains(&format!("(on {shape})")),
            "{reply}"
        );
    }
}
