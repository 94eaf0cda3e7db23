//! The hooks that `setup --hooks` wrote.

use std::fs;

use foldout_test_support::sandbox;
use serde_json::json;

use super::{CLAUDE, GEMINI, assert_fault, assert_line, doctor};
use crate::write;

const CLIENTS: [(&str, &str); 3] = [
    ("claude-code", "The hook of Claude Code"),
    ("gemini", "The hook of Gemini CLI"),
    ("opencode", "The hook of opencode"),
];

#[test]
fn a_hook_whose_foldout_is_gone_is_a_fault_until_setup_is_run_again() {
    let sandbox = sandbox!();
    for file in [CLAUDE, GEMINI, ".config/opencode/opencode.json"] {
        write(&sandbox, file, "{}");
    }
    assert!(!doctor(&sandbox).contains("The hook"));

    let old = write(&sandbox, "old place/foldout", "");
    fs::copy(sandbox.binary(), &old).expect("a writable sandbox");
    // Another thread's child may still hold the new file open, and it cannot be run until then.
    let set_up = || sandbox.program(&old).args(["setup", "--yes", "--hooks"]).output().ok();
    assert!(foldout_test_support::wait_for("the copy to run", set_up).status.success());
    let report = doctor(&sandbox);
    for (_, part) in CLIENTS {
        assert_line(&report, "ok", part, "old place/foldout");
    }

    fs::remove_file(&old).expect("a writable sandbox");
    let report = doctor(&sandbox);
    for (name, part) in CLIENTS {
        assert_fault(
            &report,
            part,
            "old place/foldout, which is not there",
            &format!("`foldout setup {name} --hooks`"),
        );
        sandbox.run(&["setup", name, "--hooks", "--yes"]).ok();
    }
    let report = doctor(&sandbox);
    assert!(report.matches("ok    The hook").count() == 3 && !report.contains("FAIL"), "{report}");
}

#[test]
fn the_users_own_hooks_are_left_alone() {
    let sandbox = sandbox!();
    let hooks = ["/gone/linter hook", "$TOOLS/foldout hook"]
        .map(|command| json!({"type": "command", "command": command}));
    write(&sandbox, ".claude/settings.json", json!({"hooks": {"PostToolUse": [{"hooks": hooks}]}}));
    assert!(!doctor(&sandbox).contains("The hook"));
}
