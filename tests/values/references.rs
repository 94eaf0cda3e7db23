//! `{{foldout …}}` as an argument.

use foldout_test_support::samples::{call, records};
use foldout_test_support::{Client, Reply, sandbox};
use serde_json::{Value, json};

use crate::{fold, fold_tickets, outline};

fn reference(inside: &str) -> String {
    format!("{{{{foldout {inside}}}}}")
}

/// The arguments of each call of `echo` that has reached the server.
fn echoed(client: &mut Client) -> Vec<Value> {
    let params = json!({"name": "received", "_meta": {"foldout/fold": false}});
    let messages = Reply::new(client.request("tools/call", params)).json();
    let calls = messages.as_array().unwrap().iter().map(|message| &message["params"]);
    calls.filter(|call| call["name"] == "echo").map(|call| call["arguments"].clone()).collect()
}

#[test]
fn each_form_is_replaced_at_any_depth_and_across_processes() {
    let sandbox = sandbox!();
    let text = records(400, "\"é\"");
    let (first, second) = (outline(&sandbox, &text), outline(&sandbox, &records(300, "b")));
    let mut client = sandbox.wrap(&[]);
    let whole = reference(&first);
    let parts = [
        format!("{first} /7/title"),
        format!("{first} jq .[:2][] | [.id, .state] | @csv"),
        format!("{first} jq -r '{{a: {{n: length}}}}'"),
        format!("{first} 2-4 jq length"),
        format!("{first},{second} jq map(length) | add"),
    ];
    let parts = parts.map(|inside| reference(&inside));
    client.call("echo", json!({"text": "ok", "whole": whole, "deep": [{"parts": parts}], &whole: 1}));

    let parts = ["Ticket 8 of \"é\"", "1,\"open\"\n2,\"open\"\n", "{\"a\":{\"n\":400}}\n", "3\n", "700\n"];
    assert_eq!(
        echoed(&mut client),
        [json!({"text": "ok", "whole": text, "deep": [{"parts": parts}], &whole: 1})]
    );
}

#[test]
fn a_reference_that_fails_runs_nothing_and_says_why() {
    let sandbox = sandbox!();
    sandbox.configure("limits: {messageBytes: 100000}");
    let mut client = sandbox.wrap(&[]);
    let handle = fold_tickets(&sandbox, &mut client, "a");
    let cut = fold(&sandbox, &mut client, "cut", &records(400, "b")[..30_000]);
    for (inside, cause) in [
        ("k7f3q2m9xw4ad".to_owned(), "No stored result"),
        (format!("{handle} /nope"), "nope"),
        (format!("{handle} jq .["), "syntax error"),
        (format!("{handle},{cut}"), "several results"),
        (format!("{cut} jq .[].id"), "cut off"),
        (format!("{handle} jq ., ."), "limits.messageBytes"),
    ] {
        let reply = client.call("echo", json!({"text": reference(&handle), "more": reference(&inside)}));
        assert!(reply.is_error() && reply.text.starts_with("The tool was not run"), "{}", reply.text);
        assert!(reply.text.contains(cause), "{}", reply.text);
    }
    assert_eq!(echoed(&mut client), [] as [Value; 0]);
}

#[test]
fn text_that_is_more_than_a_reference_stays_as_it_is() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let whole = reference(&fold_tickets(&sandbox, &mut client, "a"));
    for text in [
        format!("Write {whole}"),
        format!("{whole}\n"),
        format!("{whole} and {whole}"),
        format!("{whole} by {{{{author}}}}"),
        reference(""),
    ] {
        assert_eq!(client.call("echo", json!({"text": text})).text, text);
    }
}

#[test]
fn they_are_described_and_replaced_unless_the_config_says_no() {
    let sandbox = sandbox!();
    let title = reference(&format!("{} /0/title", outline(&sandbox, &records(400, "a"))));
    for (references, sent) in [(true, "Ticket 1 of a"), (false, &title)] {
        sandbox.configure(json!({"references": references}));
        let mut client = sandbox.wrap(&[]);
        assert_eq!(json!(client.tools()).to_string().contains("{{foldout "), references);
        assert_eq!(client.call("echo", json!({"text": title})).text, sent);
    }
}

#[test]
fn only_the_callers_own_results_are_reached() {
    let sandbox = sandbox!();
    let [ours, theirs] = ["our-token-is-long-enough", "their-token-is-long-enough"];
    let tokens = json!({"ours": ours, "theirs": theirs});
    sandbox.configure(json!({"servers": {"one": sandbox.fake_server_entry(&[])}, "tokens": tokens}));
    let daemon = sandbox.serve();
    let echo = |token, text: &str| daemon.session_as("/mcp", token).call("one__echo", json!({"text": text}));
    let title = reference(&format!("{} /0/title", echo(ours, &records(400, "a")).handle()));
    assert_eq!(echo(ours, &title).text, "Ticket 1 of a");
    assert!(echo(theirs, &title).is_error());
}

#[test]
fn records_keep_the_reference_and_not_its_content() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let whole = reference(&fold_tickets(&sandbox, &mut client, "a"));
    client.request("tools/call", call("echo", json!({"text": whole})));
    client.close();
    let listed = sandbox.run(&["cache", "list"]).ok();
    assert!(listed.contains(&whole) && !listed.contains("Ticket"), "{listed}");
}

#[test]
fn a_handle_of_another_foldout_behind_is_left_to_that_one() {
    let sandbox = sandbox!();
    let home = format!("FOLDOUT_HOME={}", sandbox.root().join("other").display());
    let inner = ["env", &home, sandbox.binary().to_str().unwrap(), "wrap", "--"].map(String::from);
    let mut client = sandbox.start_wrap(&[], &[&inner[..], &sandbox.fake_server(&[])].concat());
    client.initialize();
    client.tools();
    let title = reference(&format!("{} /0/title", fold_tickets(&sandbox, &mut client, "a")));
    assert_eq!(client.call("echo", json!({"text": title})).text, "Ticket 1 of a");
}
