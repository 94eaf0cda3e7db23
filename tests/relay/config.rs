//! The config, and the command line.

use foldout_test_support::samples::records;
use foldout_test_support::{Reply, sandbox};

#[test]
fn a_fault_is_named_with_its_line() {
    let mut sandbox = sandbox!();
    sandbox.set_env("SECRET", "planted-secret");
    for (config, expected) in [
        (
            "model: tree\nmaxReplyByte: 900",
            "line 2: unknown key `maxReplyByte`; did you mean `maxReplyBytes`?",
        ),
        ("limits:\n  depth: 3\n  parsMs: 1", "line 3: unknown key `parsMs`; did you mean `parseMs`?"),
        (
            "servers:\n  a:\n    timeout: 5\n    comand: x",
            "line 4: unknown key `comand`; did you mean `command`?",
        ),
        ("servers: {a: {args: []}}", "server `a`: it needs a `command` or a `url`"),
        ("# ${IN_A_COMMENT}\nmodel: ${ABSENT}", "line 2: `model` needs the environment variable ABSENT"),
        ("tokens: {a: planted-secret}\ntoolsets: [\"${SECRET}\"]", "line 2"),
        ("model: tre", "tree"),
        ("store: {maxBytes: 1GiB}", "line 1, column 19: expected a whole number"),
        ("maxReplyBytes: 5", "at least 500"),
    ] {
        sandbox.configure(config);
        let error = sandbox.run(&["wrap", "--", "true"]).err();
        assert!(error.contains(expected) && error.contains("config.yaml"), "{config}\n{error}");
        assert!(!error.contains("planted-secret"), "{error}");
    }
}

#[test]
fn configs_as_people_write_them_are_read() {
    let mut sandbox = sandbox!();
    sandbox.set_env("SIZE", "600");
    for config in [
        "",
        "# nothing yet\nservers:\n  # a: {command: x}\ntokens:\n",
        "\u{feff}model: tree\r\nmaxOutlineBytes: ${SIZE}\r\n",
        "model: ${ABSENT:-pages}",
        "servers: {unused: {url: 'https://example.com', headers: {Authorization: 'Bearer ${ABSENT}'}}}",
        r#"{"mcpServers": {"a": {"type": "stdio", "command": "x", "args": [8080], "env": {"DEBUG": true},
            "disabled": false, "autoApprove": ["get"], "timeout": 60, "tools": ["*"]}}}"#,
    ] {
        sandbox.configure(config);
        assert!(sandbox.run_with_input(&["outline"], "hello").ok().starts_with("[foldout "), "{config}");
    }
}

#[test]
fn a_missing_command_or_config_is_an_error() {
    let sandbox = sandbox!();
    assert!(sandbox.run(&["wrap", "--", "no-such-server"]).err().contains("`no-such-server` was not found"));
    assert!(sandbox.run(&["wrap"]).err().contains("COMMAND"));
    assert!(sandbox.run(&["wrap", "--config", "absent.yaml", "--", "true"]).err().contains("absent.yaml"));
}

#[test]
fn a_shell_can_fold_utf16() {
    let sandbox = sandbox!();
    let rows = records(500, "é");
    let utf16: Vec<u8> = format!("\u{feff}{rows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let outline = Reply::from_text(&sandbox.run_with_input(&["outline"], utf16).ok());
    assert_eq!(sandbox.run(&["read", outline.handle(), "raw", "--all"]).ok(), rows);
}

#[test]
fn logs_can_be_json() {
    let sandbox = sandbox!();
    let log = sandbox.run_with_input(&["outline", "--log-format", "json"], b"caf\xe9").stderr;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&log).unwrap()["level"], "WARN");
}
