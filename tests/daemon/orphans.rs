//! No server outlives a foldout that is killed.

use foldout_test_support::{Sandbox, sandbox, signal};
use serde_json::json;

use crate::{pid, serve, wait_for_end};

/// The fake server under a shell that stays, as `npx` does, and that heeds neither SIGTERM nor its stdin.
fn stubborn(sandbox: &Sandbox) -> Vec<String> {
    let shell = ["sh", "-c", r#"trap '' TERM; echo $$ > shell; "$@"; sleep 120"#, "sh"].map(String::from);
    [&shell[..], &sandbox.fake_server(&[])].concat()
}

fn shell(sandbox: &Sandbox) -> u32 {
    std::fs::read_to_string(sandbox.files().join("shell")).unwrap().trim().parse().unwrap()
}

#[test]
fn a_killed_wrap_leaves_no_process() {
    let sandbox = sandbox!();
    let mut client = sandbox.start_wrap(&[], &stubborn(&sandbox));
    client.initialize();
    let server = pid(&client.call("process", json!({})));
    let grandchild = client.call("spawn", json!({})).text.parse().unwrap();
    client.kill();
    [shell(&sandbox), server, grandchild].into_iter().for_each(wait_for_end);
}

#[test]
fn a_killed_daemon_leaves_no_process() {
    let sandbox = sandbox!();
    let line = stubborn(&sandbox);
    let daemon = serve(&sandbox, json!({"servers": {"stubborn": {"command": line[0], "args": line[1..]}}}));
    let session = daemon.session("/mcp/stubborn");
    let server = pid(&session.call("process", json!({})));
    let grandchild = session.call("spawn", json!({})).text.parse().unwrap();
    signal(daemon.pid(), "KILL");
    [shell(&sandbox), server, grandchild].into_iter().for_each(wait_for_end);
}
