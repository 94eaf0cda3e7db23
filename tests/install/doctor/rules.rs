//! Faults in what a client would do with an entry, which starting it does not show.

use std::fs;

use foldout_test_support::sandbox;
use serde_json::json;

use super::{
    CLAUDE, CODEX, GEMINI, assert_fault, assert_line, codex_entry, doctor, edit_json, remote_server, set_up,
};
use crate::{read, write};

const CLAUDE_SETTINGS: &str = ".claude/settings.json";
const OPENCODE: &str = ".config/opencode/opencode.json";

#[test]
fn a_reader_that_single_tools_leave_out_is_a_fault_until_setup_runs_again() {
    let sandbox = sandbox!();
    let server = sandbox.fake_server_entry(&[]);
    let listed = json!({"mcpServers": {"fake": server}});
    let local = json!({"type": "local", "command": sandbox.fake_server(&[])});
    write(&sandbox, CLAUDE, &listed);
    let gemini = write(&sandbox, GEMINI, &listed);
    let opencode = write(&sandbox, OPENCODE, json!({"mcp": {"fake": local}}));
    let codex = set_up(&sandbox, CODEX, codex_entry("fake", &server, "# later"));

    write(&sandbox, CLAUDE_SETTINGS, json!({"permissions": {"allow": ["mcp__fake__get"]}}));
    edit_json(&gemini, |settings| settings["mcpServers"]["fake"]["includeTools"] = json!(["get"]));
    edit_json(&opencode, |settings| settings["permission"] = json!({"fake_*": "deny", "fake_get": "allow"}));
    let limited =
        read(&codex).replace("[mcp_servers.fake]\n", "[mcp_servers.fake]\nenabled_tools = [\"get\"]\n");
    fs::write(&codex, limited).expect("a writable sandbox");
    let report = doctor(&sandbox);
    for (client, rule) in [
        ("Claude Code", "permissions.allow: \"mcp__fake__read_section\""),
        ("Codex", "enabled_tools: \"read_section\""),
        ("Gemini CLI", "includeTools: \"read_section\""),
        ("opencode", "permission.fake_read_section: \"allow\""),
    ] {
        assert_fault(&report, &format!("{client} server fake"), "and not read_section", rule);
    }

    sandbox.run(&["setup", "--yes"]).ok();
    let report = doctor(&sandbox);
    assert!(!report.contains("FAIL"), "{report}");
}

#[test]
fn a_denied_reader_is_a_fault() {
    let sandbox = sandbox!();
    write(&sandbox, CLAUDE_SETTINGS, json!({"permissions": {"deny": ["mcp__fake__read_section"]}}));
    set_up(&sandbox, CLAUDE, json!({"mcpServers": {"fake": sandbox.fake_server_entry(&[])}}));
    assert_fault(&doctor(&sandbox), "Claude Code server fake", "denies read_section", "take that rule out");
}

#[test]
fn a_key_that_the_client_refuses_is_a_fault() {
    let sandbox = sandbox!();
    let (_server, url) = remote_server(&sandbox);
    let wrapped = json!({"command": sandbox.binary(), "args": ["wrap", "--url", url]});
    write(&sandbox, CODEX, codex_entry("docs", &wrapped, "enabled = false\noauth_resource = \"docs\""));
    assert_fault(&doctor(&sandbox), "Codex server docs", "refuses `oauth_resource`", "config.toml");
}

#[test]
fn a_policy_that_blocks_the_wrapped_command_is_a_fault() {
    let sandbox = sandbox!();
    let other = json!({"command": "touch", "args": ["started"]});
    set_up(&sandbox, CLAUDE, json!({"mcpServers": {"fake": sandbox.fake_server_entry(&[]), "other": other}}));

    write(&sandbox, CLAUDE_SETTINGS, json!({"allowedMcpServers": [{"serverName": "fake"}]}));
    let report = doctor(&sandbox);
    assert_line(&report, "ok", "Claude Code server fake", "tools");
    assert_line(&report, "skip", "Claude Code server other", "`allowedMcpServers`");

    let by_command = json!({"serverCommand": sandbox.fake_server(&[])});
    write(&sandbox, CLAUDE_SETTINGS, json!({"allowedMcpServers": [by_command]}));
    assert_fault(
        &doctor(&sandbox),
        "Claude Code server fake",
        "blocks it behind foldout",
        "puts the server back",
    );
    sandbox.run(&["setup", "--yes"]).ok();
    assert_line(&doctor(&sandbox), "ok", "Claude Code server fake", "not behind foldout");
    assert!(!sandbox.files().join("started").exists());
}

#[test]
fn a_sandboxed_server_behind_the_daemon_is_a_fault() {
    let sandbox = sandbox!();
    let connected =
        json!({"command": sandbox.binary(), "args": ["connect", "boxed"], "sandboxEnabled": true});
    write(&sandbox, "files/.vscode/mcp.json", json!({"servers": {"boxed": connected}}));
    assert_fault(&doctor(&sandbox), "VS Code server boxed", "outside the client's sandbox", "wraps it");
}

#[test]
fn a_proxy_that_the_client_keeps_from_foldout_is_a_fault() {
    let mut sandbox = sandbox!();
    let (_server, url) = remote_server(&sandbox);
    // The server speaks plain HTTP, so this proxy is never used.
    sandbox.set_env("HTTPS_PROXY", &url);
    let wrapped = json!({"command": sandbox.binary(), "args": ["wrap", "--url", url]});
    write(&sandbox, CODEX, codex_entry("docs", &wrapped, ""));
    assert_fault(&doctor(&sandbox), "Codex server docs", "HTTPS_PROXY", "`env_vars`");
    sandbox.run(&["setup", "--yes"]).ok();
    assert_line(&doctor(&sandbox), "ok", "Codex server docs", "tools");
}

#[test]
fn a_remote_server_is_compared_too() {
    let sandbox = sandbox!();
    let (_server, url) = remote_server(&sandbox);
    let optional =
        format!("[mcp_servers.docs]\nurl = \"{url}\"\nenv_http_headers = {{ X-Team = \"NOT_SET\" }}\n");
    let own_sign_in = format!("[mcp_servers.signed]\nurl = \"{url}\"\noauth_resource = \"docs\"\n");
    set_up(&sandbox, CODEX, optional + &own_sign_in);
    let report = doctor(&sandbox);
    assert_line(&report, "ok", "Codex server docs", "tools; the server alone has");
    assert_line(&report, "skip", "Codex server signed", "without foldout");
}
