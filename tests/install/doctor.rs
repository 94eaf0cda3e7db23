//! `foldout doctor`.

use std::net::TcpListener;

use foldout_test_support::sandbox;
use serde_json::json;

/// The line about `part`, and the one after it.
fn finding<'a>(report: &'a str, part: &str) -> [&'a str; 2] {
    let mut lines =
        report.lines().skip_while(|line| !line.get(6..).is_some_and(|line| line.starts_with(part)));
    [lines.next().unwrap_or_else(|| panic!("no {part} in {report}")), lines.next().unwrap_or_default()]
}

#[test]
fn a_sound_set_up_passes() {
    let sandbox = sandbox!();
    sandbox.configure(json!({"listen": "127.0.0.1:0", "servers": {"fake": sandbox.fake_server_entry(&[])}}));
    let report = sandbox.run(&["doctor", "--timeout", "90"]).ok();
    for part in ["config", "store", "llm", "server fake"] {
        assert!(finding(&report, part)[0].starts_with("ok"), "{report}");
    }
    assert!(finding(&report, "server fake")[0].ends_with(" tools"));
}

#[test]
fn each_fault_comes_with_its_fix() {
    let mut sandbox = sandbox!();
    let silent = TcpListener::bind("127.0.0.1:0").expect("a port");
    let config = json!({
        "listen": "127.0.0.1:0",
        "llm": {"baseUrl": format!("http://{}/v1", silent.local_addr().expect("bound")), "model": "m", "apiKey": "hunter2"},
        "servers": {
            "missing": {"command": "no-such-server"},
            "hung": {"command": "sh", "args": ["-c", "cat > /dev/null"]},
            "unset": {"command": "sh", "env": {"KEY": "${NO_SUCH_KEY}"}},
        },
    });
    let config = sandbox.put("config.yaml", config.to_string()).display().to_string();
    sandbox.set_env("FOLDOUT_HOME", &config);

    let output = sandbox.run(&["doctor", "--timeout", "1", "--config", &config]);
    let fixes = [
        ("store", "FOLDOUT_HOME"),
        ("llm", "`llm` in the config"),
        ("server missing", "install `no-such-server`"),
        ("server hung", "by hand"),
        ("server unset", "set that variable"),
    ];
    for (part, fix) in fixes {
        let [fault, advice] = finding(&output.stdout, part);
        assert!(fault.starts_with("FAIL") && advice.contains(fix), "{}", output.stdout);
    }
    assert!(!output.stdout.contains("hunter2"));
    assert!(output.err().contains("5 faults"));
}

#[test]
fn a_bad_config_is_a_finding() {
    let sandbox = sandbox!();
    sandbox.configure("maxReplyByte: 9000");
    let output = sandbox.run(&["doctor"]);
    assert!(!output.success && finding(&output.stdout, "config")[0].contains("maxReplyBytes"), "{output:?}");
}
