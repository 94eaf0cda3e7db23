//! What an agent can do with the `foldout read` that `setup --hooks` allows it.

use foldout_test_support::{Reply, Sandbox, sandbox};
use serde_json::{Value, json};

const REPLY_BYTES: usize = 600;
const NAMED: [&str; 2] = ["--config", "named.yaml"];
const SCRIPT: &str = ": > ran; echo null";

fn write_config(sandbox: &Sandbox, file: &str, script: &str) {
    let program = json!({"command": "sh", "args": ["-c", script], "levels": 9});
    let stages = json!([{"type": "command", "config": program}, {"type": "section-split"}]);
    crate::write(sandbox, file, json!({"maxReplyBytes": REPLY_BYTES, "models": {"tree": stages}}));
}

/// Gives the handle.
fn fold(sandbox: &Sandbox, flags: &[&str]) -> String {
    let records: Value = (0..100).map(|id| json!({"id": id, "tags": ["x".repeat(900)]})).collect();
    let outline = sandbox.run_with_input(&[&["outline"], flags].concat(), records.to_string()).ok();
    Reply::from_text(&outline).handle().to_owned()
}

/// Reads a level that has not been split yet. Gives whether the config's program ran for that, and stderr.
fn read(sandbox: &Sandbox, handle: &str, before: &[&str], after: &[&str]) -> (bool, String) {
    let trace = sandbox.files().join("ran");
    if trace.exists() {
        std::fs::remove_file(&trace).expect("the trace is removed");
    }
    let output = sandbox.run(&[before, &["read", handle, "/50/tags/0"], after].concat());
    assert!(output.success && output.stdout.trim_end().len() <= REPLY_BYTES, "{output:?}");
    (trace.exists(), output.stderr)
}

fn assert_refused((has_run, warning): (bool, String)) {
    assert!(!has_run && warning.contains("put --config before `read`"), "{warning}");
}

#[test]
fn a_config_that_is_named_after_read_runs_no_new_program_however_often() {
    let sandbox = sandbox!();
    let handle = fold(&sandbox, &[]);
    write_config(&sandbox, "files/named.yaml", SCRIPT);
    for flag in [&NAMED[..], &["--config=named.yaml"]] {
        assert_refused(read(&sandbox, &handle, &[], flag));
    }
}

#[test]
fn a_result_is_read_with_the_stages_of_the_config_that_folded_it() {
    let sandbox = sandbox!();
    write_config(&sandbox, "files/named.yaml", SCRIPT);
    let handle = fold(&sandbox, &NAMED);
    assert_eq!(read(&sandbox, &handle, &[], &NAMED), (true, String::new()));
}

#[test]
fn a_stage_that_was_edited_since_is_new() {
    let sandbox = sandbox!();
    write_config(&sandbox, "files/named.yaml", "echo null");
    let handle = fold(&sandbox, &NAMED);
    write_config(&sandbox, "files/named.yaml", SCRIPT);
    assert_refused(read(&sandbox, &handle, &[], &NAMED));
}

#[test]
fn the_usual_config_and_one_that_is_named_first_keep_their_stages() {
    for (file, before) in [("home/config.yaml", &[][..]), ("files/named.yaml", &NAMED)] {
        let sandbox = sandbox!();
        let handle = fold(&sandbox, &[]);
        write_config(&sandbox, file, SCRIPT);
        assert_eq!(read(&sandbox, &handle, before, &[]), (true, String::new()));
    }
}
