//! Secrets that others can read are reported, and none is printed.

use foldout_test_support::sandbox;
use serde_json::json;

use super::{CURSOR, assert_fault, doctor, remote_server, set_mode, set_up};
use crate::write;

#[test]
fn a_config_with_secrets_that_others_can_read_is_a_fault() {
    let sandbox = sandbox!();
    let file = sandbox.home().join("config.yaml");
    let server = json!({
        "command": "true",
        "disabled": true,
        "args": ["--token", "planted-1"],
        "env": {"API_KEY": "planted-2", "LANG": "C"},
    });
    sandbox.configure(
        json!({"listen": "127.0.0.1:0", "servers": {"a": server}, "tokens": {"me": "planted-3-0123456789"}}),
    );
    set_mode(&file, 0o644);
    let report = doctor(&sandbox);
    assert_fault(&report, "secrets", ": servers.a.args, servers.a.env.API_KEY, tokens.me", "chmod 600");
    assert!(!report.contains("planted"), "{report}");

    set_mode(&file, 0o600);
    assert!(!doctor(&sandbox).contains("FAIL"));
}

#[test]
fn a_config_that_only_names_variables_may_be_readable() {
    let mut sandbox = sandbox!();
    sandbox.set_env("KEY", "planted-0123456789");
    let server = json!({"command": "true", "disabled": true, "env": {"API_KEY": "${KEY}", "LANG": "C"}});
    sandbox.configure(
        json!({"listen": "127.0.0.1:0", "servers": {"token": server}, "tokens": {"me": "${KEY}"}}),
    );
    set_mode(&sandbox.home().join("config.yaml"), 0o644);
    let report = doctor(&sandbox);
    assert!(!report.contains("FAIL"), "{report}");
}

#[test]
fn a_key_in_a_url_on_the_command_line_is_a_fault() {
    let sandbox = sandbox!();
    let (_server, url) = remote_server(&sandbox);
    let args = json!(["wrap", "--url", format!("{url}?api_key=planted-key")]);
    write(&sandbox, CURSOR, json!({"mcpServers": {"docs": {"command": sandbox.binary(), "args": args}}}));
    let report = doctor(&sandbox);
    assert_fault(&report, "Cursor server docs", "command line", "foldout setup cursor");
    assert!(!report.contains("planted"), "{report}");
}

#[test]
fn what_a_failing_server_prints_is_quoted_without_its_secrets() {
    let mut sandbox = sandbox!();
    sandbox.set_env("DEPLOY_TOKEN", "planted-inherited");
    let script = write(&sandbox, "loud.sh", r#"echo "refused $ANYTHING, $2 and $DEPLOY_TOKEN" >&2"#);
    let server = json!({"command": "sh", "args": [script, "--token", "planted-argument"], "env": {"ANYTHING": "planted-value"}});
    sandbox.configure(json!({"listen": "127.0.0.1:0", "servers": {"loud": server}}));
    set_up(&sandbox, CURSOR, json!({"mcpServers": {"loud": server}}));
    let report = doctor(&sandbox);
    for part in ["server loud", "Cursor server loud"] {
        assert_fault(&report, part, "it printed: refused ***, *** and ***", "by hand");
    }
    assert!(!report.contains("planted"), "{report}");
}
