//! Which entries of clients' files are started, how, and what is made of their tools.

use foldout_test_support::sandbox;
use serde_json::json;

use super::{
    CLAUDE, CODEX, CURSOR, GEMINI, assert_fault, assert_line, codex_entry, doctor, edit_json, finding,
    guarded_server, set_up,
};
use crate::write;

#[test]
fn an_entry_is_compared_with_the_server_alone() {
    let sandbox = sandbox!();
    let servers = json!({
        "paged": sandbox.fake_server_entry(&["--paged"]),
        "stateless": sandbox.fake_server_entry(&["--stateless"]),
    });
    set_up(&sandbox, CURSOR, json!({"mcpServers": servers}));
    let report = doctor(&sandbox);
    assert_line(&report, "ok", "Cursor:", "2 of 2 servers behind foldout");
    assert_line(&report, "ok", "Cursor server paged", "tools; the server alone has");
    assert_line(&report, "ok", "Cursor server stateless", "tools; the server alone has");
}

#[test]
fn a_lost_tool_is_a_fault_unless_the_config_hides_it() {
    let sandbox = sandbox!();
    let with = |tools: &[&str]| {
        let tools: Vec<_> = tools.iter().map(|name| json!({"name": name, "inputSchema": {}})).collect();
        sandbox.fake_server_entry(&["--tools", &json!(tools).to_string()])
    };
    sandbox.configure("listen: 127.0.0.1:0\n");
    write(&sandbox, CURSOR, json!({"mcpServers": {"fake": with(&["deploy", "admin"])}}));
    sandbox.run(&["setup", "--yes", "--daemon"]).ok();
    let mut server = with(&["admin"]);
    server["tools"] = json!({"admin": {"hidden": true}});
    sandbox.configure(json!({"listen": "127.0.0.1:0", "servers": {"fake": server}}));
    let _daemon = sandbox.serve();

    let report = doctor(&sandbox);
    assert_fault(&report, "Cursor server fake", "it lacks `deploy`", "`servers.fake`");
    assert!(!report.contains("`admin`"), "{report}");
}

#[test]
fn a_fault_says_whether_the_server_works_without_foldout() {
    let sandbox = sandbox!();
    let servers = json!({
        "good": sandbox.fake_server_entry(&[]),
        "broken": guarded_server(&sandbox, "echo 'no database' >&2; false"),
        "missing": {"command": "no-such-server"},
    });
    let file = set_up(&sandbox, CURSOR, json!({"mcpServers": servers}));
    edit_json(&file, |settings| settings["mcpServers"]["good"]["args"][1] = json!("--model=no-such-model"));
    let report = doctor(&sandbox);
    assert_fault(&report, "Cursor server good", "works without foldout", "--undo");
    assert_fault(&report, "Cursor server good", "no-such-model", "--undo");
    assert_fault(&report, "Cursor server broken", "it printed: no database", "by hand");
    assert_fault(&report, "Cursor server missing", "was not found", "install `no-such-server`");
}

#[test]
fn an_entry_gets_only_the_variables_that_its_client_passes_on() {
    let mut sandbox = sandbox!();
    sandbox.set_env("REGION", "north");
    let server = guarded_server(&sandbox, r#"test "$REGION" = north"#);
    write(&sandbox, CLAUDE, json!({"mcpServers": {"fake": server}}));
    let entries =
        codex_entry("bare", &server, "") + &codex_entry("named", &server, r#"env_vars = ["REGION"]"#);
    set_up(&sandbox, CODEX, entries);
    let report = doctor(&sandbox);
    assert_line(&report, "ok", "Claude Code server fake", "tools");
    assert_line(&report, "ok", "Codex server named", "tools");
    assert_fault(&report, "Codex server bare", "it ended", "by hand");
}

#[test]
fn references_are_filled_in_as_each_client_spells_them() {
    let mut sandbox = sandbox!();
    sandbox.set_env("REGION", "north");
    let server = guarded_server(&sandbox, r#"test "$WHERE" = north"#);
    let with =
        |reference: &str| json!({"command": "sh", "args": server["args"], "env": {"WHERE": reference}});
    write(&sandbox, CLAUDE, json!({"mcpServers": {"a": with("${REGION}"), "b": with("${env:REGION}")}}));
    write(&sandbox, CURSOR, json!({"mcpServers": {"a": with("${env:REGION}"), "b": with("${input:where}")}}));
    let local = json!({"type": "local", "command": ["sh", server["args"][0]], "environment": {"WHERE": "{env:REGION}"}});
    set_up(&sandbox, ".config/opencode/opencode.json", json!({"mcp": {"a": local}}));
    let report = doctor(&sandbox);
    for client in ["Claude Code", "Cursor", "opencode"] {
        assert_line(&report, "ok", &format!("{client} server a"), "tools");
    }
    assert_fault(&report, "Claude Code server b", "it ended", "by hand");
    assert_line(&report, "skip", "Cursor server b", "only the client can fill in `${input:where}`");
}

#[test]
fn an_entry_starts_in_its_own_directory() {
    let sandbox = sandbox!();
    let project = write(&sandbox, "project/marker", "").with_file_name("").display().to_string();
    let server = guarded_server(&sandbox, "test -e marker");
    let listed = json!({"mcpServers": {"fake": server}});
    write(&sandbox, CLAUDE, json!({"projects": {&project: listed, "/no/such/project": listed}}));
    set_up(&sandbox, CODEX, codex_entry("fake", &server, &format!("cwd = {}", json!(project))));
    let report = doctor(&sandbox);
    assert_line(&report, "ok", &format!("Claude Code server fake in {project}"), "tools");
    assert_line(&report, "skip", "Claude Code server fake in /no/such/project", "gone");
    assert_line(&report, "ok", "Codex server fake", "tools");
}

#[test]
fn a_slow_start_is_no_fault() {
    let sandbox = sandbox!();
    write(&sandbox, CURSOR, json!({"mcpServers": {"slow": guarded_server(&sandbox, "sleep 6")}}));
    assert_line(&doctor(&sandbox), "ok", "Cursor server slow", "slow to start");
}

#[test]
fn a_server_that_several_clients_list_runs_once_at_a_time() {
    let sandbox = sandbox!();
    let server = sandbox.fake_server(&[]).join("' '");
    let script = format!("mkdir lock || exit; trap 'rmdir lock' EXIT TERM; '{server}'");
    let listed =
        json!({"mcpServers": {"fake": {"command": "sh", "args": [write(&sandbox, "one.sh", script)]}}});
    for file in [CLAUDE, CURSOR, GEMINI] {
        write(&sandbox, file, &listed);
    }
    let report = doctor(&sandbox);
    assert_eq!(report.matches("tools; not behind foldout").count(), 3, "{report}");
}

#[test]
fn what_is_switched_off_is_not_started() {
    let sandbox = sandbox!();
    let server = json!({"command": "touch", "args": ["started"]});
    let here = sandbox.files().canonicalize().expect("a directory").display().to_string();
    write(&sandbox, CODEX, codex_entry("a", &server, "enabled = false") + &codex_entry("b", &server, ""));
    write(&sandbox, "files/.codex/config.toml", "[mcp_servers.b]\nenabled = false\n");
    write(
        &sandbox,
        CURSOR,
        json!({"mcpServers": {"a": {"command": "touch", "args": ["started"], "disabled": true}}}),
    );
    write(
        &sandbox,
        CLAUDE,
        json!({"mcpServers": {"a": server}, "projects": {here: {"disabledMcpServers": ["a"]}}}),
    );
    write(&sandbox, ".gemini/mcp-server-enablement.json", json!({"c": {"enabled": false}}));
    let lists = json!({"excluded": ["a"], "allowed": ["a", "c"]});
    set_up(&sandbox, GEMINI, json!({"mcp": lists, "mcpServers": {"a": server, "b": server, "C": server}}));
    let report = doctor(&sandbox);
    assert_eq!(report.matches(": disabled").count(), 7, "{report}");
    assert!(!sandbox.files().join("started").exists());
}

#[test]
fn a_sandboxed_server_is_not_started_outside_its_sandbox() {
    let sandbox = sandbox!();
    let server = json!({"command": "touch", "args": ["started"], "sandboxEnabled": true});
    set_up(&sandbox, "files/.vscode/mcp.json", json!({"servers": {"boxed": server}}));
    assert_line(&doctor(&sandbox), "skip", "VS Code server boxed", "sandbox");
    assert!(!sandbox.files().join("started").exists());
}

#[test]
fn of_a_projects_file_only_what_setup_changed_is_started() {
    let sandbox = sandbox!();
    let plain = json!({"command": "touch", "args": ["started"]});
    let wrapped = json!({"command": sandbox.binary(), "args": ["wrap", "--", "touch", "started"]});
    let file =
        set_up(&sandbox, "files/.mcp.json", json!({"mcpServers": {"known": sandbox.fake_server_entry(&[])}}));
    edit_json(&file, |settings| settings["mcpServers"]["added"] = wrapped.clone());
    write(&sandbox, "files/.cursor/mcp.json", json!({"mcpServers": {"plain": plain, "wrapped": wrapped}}));
    let report = doctor(&sandbox);
    assert_line(&report, "ok", "Claude Code server known", "tools");
    for part in ["Claude Code server added", "Cursor server plain", "Cursor server wrapped"] {
        assert_line(&report, "skip", part, "setup did not change it");
    }
    assert!(!sandbox.files().join("started").exists());
}

#[test]
fn a_change_that_the_client_overwrote_is_a_fault() {
    let sandbox = sandbox!();
    let settings = json!({"mcpServers": {"fake": sandbox.fake_server_entry(&[])}});
    set_up(&sandbox, CLAUDE, &settings);
    write(&sandbox, CLAUDE, &settings);
    assert_fault(&doctor(&sandbox), "Claude Code:", "no longer in it", "foldout setup claude-code");
    sandbox.run(&["setup", "--yes"]).ok();
    sandbox.run(&["setup", "--yes", "--undo"]).ok();
    assert_line(&doctor(&sandbox), "ok", "Claude Code:", "0 of 1 server");
}

#[test]
fn damaged_files_are_faults_and_the_rest_is_still_checked() {
    let sandbox = sandbox!();
    write(&sandbox, "home/setup.json", "{");
    write(&sandbox, CODEX, "[mcp_servers.a]\nenv = { KEY = planted-value }\n");
    write(
        &sandbox,
        CURSOR,
        json!({"mcpServers": {"fake": sandbox.fake_server_entry(&[]), "odd": {"command": 1}}}),
    );
    let report = doctor(&sandbox);
    assert!(finding(&report, "setup:")[0].contains("damaged"), "{report}");
    assert_fault(&report, "Codex:", "config.toml", "correct the file");
    assert_line(&report, "ok", "Cursor server fake", "tools");
    assert!(!report.contains("planted"), "{report}");
}
