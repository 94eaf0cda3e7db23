//! What an agent can do with the `foldout read` that `setup --hooks` allows it.

use foldout_test_support::{Reply, sandbox};
use serde_json::{Value, json};

const REPLY_BYTES: usize = 600;

fn config() -> Value {
    let program = json!({"command": "sh", "args": ["-c", ": > ran; echo null"], "levels": 9});
    let stages = json!([{"type": "command", "config": program}, {"type": "section-split"}]);
    json!({"maxReplyBytes": REPLY_BYTES, "models": {"tree": stages}})
}

/// Reads a level that has not been split yet, with [`config`] in the file `file` of the sandbox. Gives whether
/// the config's program ran, and stderr.
fn read(file: &str, before: &[&str], after: &[&str]) -> (bool, String) {
    let sandbox = sandbox!();
    let records: Value = (0..100).map(|id| json!({"id": id, "tags": ["x".repeat(900)]})).collect();
    let outline = sandbox.run_with_input(&["outline"], records.to_string()).ok();
    crate::write(&sandbox, file, config());
    let output =
        sandbox.run(&[before, &["read", Reply::from_text(&outline).handle(), "/50/tags/0"], after].concat());
    assert!(output.success && output.stdout.trim_end().len() <= REPLY_BYTES, "{output:?}");
    (sandbox.files().join("ran").exists(), output.stderr)
}

#[test]
fn a_config_that_is_named_after_read_runs_no_program() {
    for flag in [&["--config", "named.yaml"][..], &["--config=named.yaml"]] {
        let (has_run, warning) = read("files/named.yaml", &[], flag);
        assert!(!has_run && warning.contains("put --config before `read`"), "{warning}");
    }
}

#[test]
fn the_usual_config_and_one_that_is_named_first_keep_their_stages() {
    assert_eq!(read("home/config.yaml", &[], &[]), (true, String::new()));
    assert_eq!(read("files/named.yaml", &["--config", "named.yaml"], &[]), (true, String::new()));
}
