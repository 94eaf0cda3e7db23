//! `foldout run`.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Output, Stdio};

use foldout_test_support::{Reply, Sandbox, sandbox, signal, wait_for};

use crate::{make_store_read_only, outline};

const LONG: &str = "seq -f 'INFO step %g is done' 3000";

fn run(sandbox: &Sandbox, script: &str) -> Output {
    sandbox.command(&["run", "--", "sh", "-c", script]).output().unwrap()
}

fn directly(sandbox: &Sandbox, script: &str) -> Output {
    sandbox.program("sh").args(["-c", script]).output().unwrap()
}

fn reply_in(stdout: &[u8]) -> Reply {
    Reply::from_text(&String::from_utf8_lossy(stdout))
}

fn stored(sandbox: &Sandbox, reply: &Reply) -> String {
    sandbox.run(&["read", reply.handle(), "--all"]).ok()
}

#[test]
fn short_output_and_the_way_it_ended_are_as_without_foldout() {
    let sandbox = sandbox!();
    for script in ["", r"printf 'a\377'; echo b >&2; printf c; exit 3", "echo a; kill -TERM $$", "seq 3000"] {
        assert_eq!(run(&sandbox, script), directly(&sandbox, script), "{script}");
    }
    assert_eq!(sandbox.run_with_input(&["run", "cat", "-"], "from stdin").ok(), "from stdin");
    let missing = sandbox.command(&["run", "--", "no-such-program"]).output().unwrap();
    assert_eq!(missing.status.code(), Some(127));
    assert!(String::from_utf8_lossy(&missing.stderr).contains("no-such-program"));
}

#[test]
fn long_output_of_a_failing_command_is_folded_for_a_shell() {
    let sandbox = sandbox!();
    let script = format!("{LONG}; echo 'ERROR the disk is full' >&2; exit 3");
    let output = run(&sandbox, &script);
    let outline = reply_in(&output.stdout);
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(3), &b""[..]));
    assert!(outline.body().contains("the disk is full") && outline.body().contains("`foldout read "));
    assert!(!outline.text.contains("section parameter") && !outline.text.contains("section="));
    assert!(stored(&sandbox, &outline).ends_with("step 3000 is done\nERROR the disk is full\n"));

    let hits = sandbox.run(&["run", "--find", "/step 1234 /", "--", "sh", "-c", LONG]).ok();
    assert!(hits.contains("view=matches") && hits.contains("step 1234 is done"), "{hits}");
}

#[test]
fn streams_that_go_to_one_place_keep_their_exact_order() {
    let sandbox = sandbox!();
    let script = "for n in $(seq 3000); do echo out $n; echo err $n >&2; done";
    let mut merged = sandbox.program("sh");
    merged.args(["-c", r#""$0" run -- sh -c "$1" 2>&1"#]).arg(sandbox.binary()).arg(script);
    let lines: String = (1..=3000).map(|n| format!("out {n}\nerr {n}\n")).collect();
    assert!(stored(&sandbox, &reply_in(&merged.output().unwrap().stdout)) == lines);
}

#[test]
fn a_signal_reaches_the_command_and_its_output_is_still_printed() {
    let sandbox = sandbox!();
    let script = "trap 'echo stopped; exit 7' TERM; touch ready; while :; do sleep 0.05; done";
    let child = sandbox.command(&["run", "--", "sh", "-c", script]).stdout(Stdio::piped()).spawn().unwrap();
    wait_for("the command to start", || sandbox.files().join("ready").exists().then_some(()));
    signal(child.id(), "TERM");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.status.signal()), (Some(7), None));
    assert_eq!(output.stdout, b"stopped\n");
}

#[test]
fn a_process_that_is_left_running_is_not_waited_for() {
    let sandbox = sandbox!();
    let output = run(&sandbox, "sleep 600 & echo $!");
    let pid = String::from_utf8(output.stdout).unwrap().trim().parse().unwrap();
    assert!(foldout_test_support::is_running(pid));
    signal(pid, "KILL");
}

#[test]
fn what_the_result_cannot_hold_is_kept_in_a_file() {
    let sandbox = sandbox!();
    sandbox.configure("limits: {messageBytes: 100000}");
    for (script, caveat) in
        [("seq 300000", "only its start and its end"), (r"seq 9000; printf '\377'", "UTF-8")]
    {
        let outline = reply_in(&run(&sandbox, script).stdout);
        let note = outline.text.lines().last().unwrap();
        assert!(note.contains(caveat), "{note}");
        assert!(
            fs::read(note.split_once(" is in ").unwrap().1).unwrap() == directly(&sandbox, script).stdout
        );
        assert!(stored(&sandbox, &outline).len() < 101_000);
    }
}

#[test]
fn claude_code_gets_an_outline_sooner_for_a_failure() {
    let mut sandbox = sandbox!();
    sandbox.set_env("CLAUDE_CODE_SESSION_ID", "one");
    let is_folded = |script| reply_in(&run(&sandbox, script).stdout).header("result").is_some();
    assert_eq!(["seq 3000", "seq 3000; exit 1"].map(is_folded), [false, true]);
}

#[test]
fn where_nothing_can_be_folded_the_command_runs_as_it_would() {
    let sandbox = sandbox!();
    let script = format!("{LONG}; exit 3");
    let direct = directly(&sandbox, &script);
    sandbox.configure("maxReplyByte: 1");
    let output = run(&sandbox, &script);
    assert!(output.stdout == direct.stdout && output.status == direct.status);
    assert!(String::from_utf8_lossy(&output.stderr).contains("maxReplyByte"));

    sandbox.configure("");
    outline(&sandbox, "makes the store");
    make_store_read_only(&sandbox);
    assert!(run(&sandbox, &script) == direct);
}
