//! What the process keeps once large results have passed.

use foldout_test_support::{sandbox, wait_for};
use serde_json::json;

use crate::MB;

/// Small enough for glibc, left to itself, to raise its thresholds to fit.
const RESULT_BYTES: usize = 15 * MB;

/// Resident memory, without the pages of program files.
fn private_bytes(pid: u32) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with("RssAnon:")).unwrap();
    let kibibytes: usize = line.split_whitespace().nth(1).unwrap().parse().unwrap();
    kibibytes * 1024
}

#[test]
fn memory_goes_back_to_the_system() {
    let sandbox = sandbox!();
    sandbox.put("large", "x".repeat(RESULT_BYTES));
    let mut client = sandbox.wrap(&["--model", "passthrough"]);
    let idle = private_bytes(client.pid());

    let calls: Vec<_> = (0..4).map(|_| client.begin_call("get", json!({"path": "large"}))).collect();
    for _ in calls {
        assert!(client.receive_line().len() > RESULT_BYTES);
    }

    wait_for("the memory to come back", || {
        (private_bytes(client.pid()) < idle + RESULT_BYTES / 2).then_some(())
    });
}
