//! `*`, and several handles.

use foldout_test_support::samples::records;
use foldout_test_support::{Client, Reply, Sandbox, sandbox};
use serde_json::json;

use crate::{fold, fold_tickets, outline};

fn wrap_in(sandbox: &Sandbox, directory: &str) -> Client {
    let directory = sandbox.root().join(directory);
    std::fs::create_dir_all(&directory).unwrap();
    let mut command = sandbox.command(&["wrap", "--"]);
    command.args(sandbox.fake_server(&[])).current_dir(directory);
    let mut client = sandbox.client(command);
    client.initialize();
    client
}

fn handles_listed(reply: &Reply) -> Vec<&str> {
    assert_eq!((reply.header("result"), reply.header("view")), (Some("*"), Some("results")));
    reply
        .body()
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split(' ').next())
        .collect()
}

#[test]
fn a_projects_results_are_listed_at_once_in_any_process_with_secrets_masked() {
    let sandbox = sandbox!();
    let (mut first, mut second) = (sandbox.wrap(&[]), sandbox.wrap(&[]));
    let older = outline(&sandbox, &records(400, "a"));
    sandbox.put("b.json", records(400, "b"));
    let newer = first.call("get", json!({"path": "b.json", "api_key": "hunter2hunter2"}));

    let listed = second.read("*", json!({}));
    assert_eq!(handles_listed(&listed), [newer.handle(), &older]);
    assert!(
        listed.text.contains(r#"get {"path":"b.json""#) && listed.text.contains("json, 42 KB"),
        "{}",
        listed.text
    );
    assert!(!listed.text.contains("hunter2"));
    assert_eq!(handles_listed(&Reply::from_text(&sandbox.run(&["read", "*"]).ok())).len(), 2);
    assert!(sandbox.run(&["read", ","]).err().contains("Give a handle"));
    assert!(handles_listed(&wrap_in(&sandbox, "elsewhere").read("*", json!({}))).is_empty());

    sandbox.run(&["cache", "clear", "--yes"]).ok();
    assert!(handles_listed(&second.read("*", json!({}))).is_empty());
}

#[test]
fn a_search_names_the_results_that_have_it_and_counts_those_searched() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let handles = ["ash", "birch", "cedar"].map(|tag| fold_tickets(&sandbox, &mut client, tag));
    for search in ["birch ticket", "\"Ticket 77 of birch\"", "/77 of b\\w+/"] {
        let body = client.read("*", json!({"search": search})).body().to_owned();
        assert!(body.starts_with("Searched 3 results: hits in 1.\n"), "{body}");
        assert_eq!(handles.each_ref().map(|handle| body.contains(handle)), [false, true, false]);
    }
    let two = handles[..2].join(",");
    assert_eq!(client.read(&two, json!({"search": "cedar"})).body(), "Searched 2 results: no hits.");
    let partial = client.read(&two, json!({"search": "ash cedar"}));
    assert!(partial.body().starts_with("Searched 2 results: no hit has all of it; some of it is in 1."));
}

#[test]
fn a_reply_about_many_results_keeps_to_its_limit_and_accounts_for_all() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let handles: Vec<_> = (0..14).map(|n| fold_tickets(&sandbox, &mut client, &format!("t{n}"))).collect();
    for max_bytes in [500, 1500, 4000, 20_000] {
        let hits = client.read("*", json!({"search": "\"Ticket 77 \"", "max_bytes": max_bytes}));
        assert!(hits.text.len() <= max_bytes);
        assert!(handles.iter().all(|handle| hits.text.contains(handle)), "{}", hits.text);
        assert!(client.read("*", json!({"max_bytes": max_bytes})).text.len() <= max_bytes);
    }
}

#[test]
fn past_its_limit_a_search_says_what_it_left_out_and_jq_refuses() {
    let sandbox = sandbox!();
    sandbox.configure("maxReplyBytes: 500");
    let mut client = sandbox.wrap(&[]);
    let many = vec![fold(&sandbox, &mut client, "a", &records(6, "a")); 502].join(",");
    let hits = client.read(&many, json!({"search": "zebra"}));
    assert!(
        hits.body().starts_with("Searched 500 results: no hits. Left out the last 2 results"),
        "{}",
        hits.text
    );
    let refusal = client.call("read_section", json!({"result": many, "jq": "length"}));
    assert!(refusal.is_error() && refusal.text.contains("at most 500 results"), "{}", refusal.text);
}

#[test]
fn jq_gets_an_array_of_their_values_whatever_their_types() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let tickets = fold_tickets(&sandbox, &mut client, "a");
    let rows: String = (1..3000).map(|id| format!("{id},person {id}\n")).collect();
    let owners = fold(&sandbox, &mut client, "owners.csv", &format!("ticket,owner\n{rows}"));
    let join = "INDEX(.[1][]; .ticket) as $owners | .[0][41] | [.title, $owners[.id | tostring].owner]";
    let joined = client.call("read_section", json!({"result": [tickets, owners], "jq": join}));
    assert_eq!(joined.json(), json!(["Ticket 42 of a", "person 42"]));

    let union = client.read(&format!("{tickets}, {tickets}"), json!({"jq": "add"}));
    assert_eq!(client.read(union.handle(), json!({"jq": "length"})).body(), "800");
    assert_eq!(handles_listed(&client.read("*", json!({})))[0], union.handle());
    let unknown = client.call("read_section", json!({"result": format!("{tickets},nope"), "jq": "length"}));
    assert!(unknown.is_error() && unknown.text.contains("\"nope\""), "{}", unknown.text);
}
