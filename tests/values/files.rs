//! `to_file`, and `foldout read` as a part of a pipeline.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use foldout_test_support::samples::records;
use foldout_test_support::{Reply, sandbox};
use serde_json::json;

use crate::{fold, fold_tickets, make_store_read_only, outline};

fn path_in(reply: &Reply) -> PathBuf {
    assert_eq!(reply.header("view"), Some("file"));
    reply.body().lines().next().unwrap().into()
}

#[test]
fn the_whole_a_section_or_an_answer_is_written_for_its_owner_alone() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let handle = fold_tickets(&sandbox, &mut client, "a");
    for (mut arguments, text) in [
        (json!({"max_bytes": 500}), records(400, "a")),
        (json!({"section": "/1/title"}), "Ticket 2 of a".to_owned()),
        (json!({"jq": ".[:2][] | [.id, .title] | @tsv"}), "1\tTicket 1 of a\n2\tTicket 2 of a\n".to_owned()),
        (json!({"jq": ".[:2][] | {id}"}), "{\"id\":1}\n{\"id\":2}\n".to_owned()),
    ] {
        arguments["to_file"] = json!(true);
        let path = path_in(&client.read(&handle, arguments));
        assert!(path.starts_with(sandbox.home()));
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_file_goes_when_its_result_does() {
    let sandbox = sandbox!();
    sandbox.configure("store: {maxBytes: 1000000}");
    let mut client = sandbox.wrap(&[]);
    let mut save = |name: &str| {
        let handle = fold(&sandbox, &mut client, name, &records(3000, name));
        path_in(&client.read(&handle, json!({"to_file": true})))
    };
    let [evicted, _, _, _, kept] = ["a", "b", "c", "d", "e"].map(&mut save);
    assert!(!evicted.exists() && kept.exists());
    sandbox.run(&["cache", "clear", "--yes"]).ok();
    assert!(!kept.exists());
}

#[test]
fn a_token_gets_no_file() {
    let sandbox = sandbox!();
    let token = "a-token-that-is-long-enough";
    sandbox
        .configure(json!({"servers": {"one": sandbox.fake_server_entry(&[])}, "tokens": {"guest": token}}));
    let daemon = sandbox.serve();
    let guest = daemon.session_as("/mcp/one", token);
    let folded = guest.call("echo", json!({"text": records(400, "a")}));
    let reply = guest.call("read_section", json!({"result": folded.handle(), "to_file": true}));
    assert!(reply.is_error() && !sandbox.home().join("files").exists(), "{}", reply.text);
}

#[test]
fn a_pipe_gets_raw_strings_and_any_caveat_goes_to_stderr() {
    let sandbox = sandbox!();
    let handle = outline(&sandbox, &records(400, "a")[..30_000]);
    let output = sandbox.run(&["read", &handle, "--jq", ".[0] | .title, .id", "-r", "--all"]);
    assert!(output.stderr.contains("cut off"), "{}", output.stderr);
    assert_eq!(output.ok(), "Ticket 1 of a\n1\n");
}

#[test]
fn a_read_only_store_is_read_with_no_warning_and_no_dead_handle() {
    let sandbox = sandbox!();
    let handle = outline(&sandbox, &records(400, "a"));
    make_store_read_only(&sandbox);
    for request in [&["1-300"][..], &["--search", "Ticket"], &["--jq", ".[]"]] {
        let output = sandbox.run(&[&["read", &handle], request].concat());
        assert_eq!(output.stderr, "");
        assert_eq!(Reply::from_text(&output.ok()).handle(), handle);
    }
    let last_page = sandbox.run(&["read", &handle, "--jq", ".[]", "--page", "3"]).ok();
    assert!(last_page.contains("Ticket 400 of a"), "{last_page}");
}
