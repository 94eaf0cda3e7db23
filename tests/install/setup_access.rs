//! `foldout setup` and the rules by which a user allows single tools or servers.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use foldout_test_support::{Sandbox, sandbox};
use serde_json::{Value, json};

use crate::{read, read_json, read_toml, write};

const CLAUDE_SETTINGS: &str = ".claude/settings.json";
const CODEX: &str = ".codex/config.toml";
const GEMINI: &str = ".gemini/settings.json";
const OPENCODE: &str = ".config/opencode/opencode.json";

fn claude_with_files(sandbox: &Sandbox) {
    write(sandbox, ".claude.json", json!({"mcpServers": {"files": {"command": "npx", "args": ["files"]}}}));
}

fn allowing(rules: &[&str]) -> Value {
    json!({"permissions": {"allow": rules}})
}

/// Runs setup, and gives its report. A second run must find nothing to do.
fn set_up(sandbox: &Sandbox) -> String {
    let report = sandbox.run(&["setup", "--yes"]).ok();
    let again = sandbox.run(&["setup", "--yes"]).ok();
    assert!(again.contains("Nothing to change."), "{again}");
    report
}

fn undo(sandbox: &Sandbox) -> String {
    sandbox.run(&["setup", "--undo", "--yes"]).ok()
}

#[test]
fn claude_code_gets_the_reader_wherever_one_tool_is_allowed() {
    let sandbox = sandbox!();
    let servers =
        json!({"my.files": {"command": "npx"}, "whole": {"command": "npx"}, "none": {"command": "npx"}});
    write(
        &sandbox,
        ".claude.json",
        json!({"mcpServers": servers, "projects": {sandbox.root().join("other").to_string_lossy(): {}}}),
    );
    let rules = ["Bash(ls)", "mcp__my_files__get", "mcp__whole", "mcp__whole__get", "mcp__gone__get"];
    let files = [
        CLAUDE_SETTINGS,
        "files/.claude/settings.json",
        "files/.claude/settings.local.json",
        "other/.claude/settings.local.json",
    ]
    .map(|file| write(&sandbox, file, allowing(&rules)));

    let report = set_up(&sandbox);
    assert!(report.contains(r#"+ permissions.allow: "mcp__my_files__read_section""#), "{report}");
    for file in &files {
        assert_eq!(read_json(file), allowing(&[&rules[..], &["mcp__my_files__read_section"]].concat()));
    }
    assert!(undo(&sandbox).contains(r#"- permissions.allow: "mcp__my_files__read_section""#));
    assert_eq!(files.map(read), [(); 4].map(|()| allowing(&rules).to_string()));
}

#[test]
fn undo_takes_out_only_the_rules_that_setup_added() {
    let sandbox = sandbox!();
    write(&sandbox, ".claude.json", json!({"mcpServers": {"a": {"command": "a"}, "b": {"command": "b"}}}));
    let rules = ["mcp__a__get", "mcp__b__get", "mcp__b__read_section"];
    let file = write(&sandbox, CLAUDE_SETTINGS, allowing(&rules));
    set_up(&sandbox);

    write(&sandbox, CLAUDE_SETTINGS, allowing(&[&rules[..], &["mcp__a__read_section", "Bash(ls)"]].concat()));
    undo(&sandbox);
    assert_eq!(read_json(file), allowing(&[&rules[..], &["Bash(ls)"]].concat()));
}

#[test]
fn a_rule_stays_while_another_project_needs_it() {
    let sandbox = sandbox!();
    let settings = write(&sandbox, CLAUDE_SETTINGS, allowing(&["mcp__files__get"]));
    let run_in = |project: &str, args: &[&str]| {
        let output =
            sandbox.command(args).current_dir(sandbox.root().join(project)).output().expect("foldout");
        assert!(output.status.success(), "{output:?}");
    };
    for project in ["a", "b"] {
        write(
            &sandbox,
            &format!("{project}/.mcp.json"),
            json!({"mcpServers": {"files": {"command": "npx"}}}),
        );
        run_in(project, &["setup", "--yes"]);
    }
    run_in("a", &["setup", "--undo", "--yes"]);
    assert!(read(&settings).contains("read_section"));
    run_in("b", &["setup", "--undo", "--yes"]);
    assert_eq!(read_json(settings), allowing(&["mcp__files__get"]));
}

#[test]
fn a_read_only_file_is_told_what_it_needs() {
    let sandbox = sandbox!();
    claude_with_files(&sandbox);
    let file = write(&sandbox, CLAUDE_SETTINGS, allowing(&["mcp__files__get"]));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).expect("our own file");
    assert!(set_up(&sandbox).contains(r#"need it: permissions.allow: "mcp__files__read_section""#));
    assert_eq!(read_json(file), allowing(&["mcp__files__get"]));
}

#[test]
fn codex_enables_and_approves_the_reader() {
    let sandbox = sandbox!();
    let original = r#"[mcp_servers.listed]
command = "a"
enabled_tools = ["get"] # no more

[mcp_servers.tables]
command = "a"
default_tools_approval_mode = "prompt"

[mcp_servers.tables.tools.get]
approval_mode = "approve"

[mcp_servers.inline]
command = "a"
default_tools_approval_mode = "prompt"
tools = { get = { approval_mode = "auto" } }

[mcp_servers.closed]
command = "a"
enabled_tools = []
default_tools_approval_mode = "prompt"
"#;
    let file = write(&sandbox, CODEX, original);
    set_up(&sandbox);
    let servers = &read_toml(&file)["mcp_servers"];
    assert_eq!(servers["listed"]["enabled_tools"], json!(["get", "read_section"]));
    for name in ["tables", "inline"] {
        assert_eq!(servers[name]["tools"]["read_section"], json!({"approval_mode": "approve"}));
    }
    assert!(!servers["closed"].to_string().contains("read_section"));

    write(&sandbox, CODEX, format!("model = \"big\"\n{}", read(&file)));
    undo(&sandbox);
    assert_eq!(read(file), format!("model = \"big\"\n{original}"));
}

#[test]
fn gemini_includes_and_allows_the_reader() {
    let sandbox = sandbox!();
    let servers = json!({"git": {"command": "a", "includeTools": ["log"]}, "git_hub": {"command": "a"}, "docs": {"command": "a"}});
    let original = json!({"mcpServers": servers, "tools": {"allowed": ["mcp_git_hub_list"]}});
    let settings = write(&sandbox, GEMINI, &original);
    let rules = "[[rule]]\nmcpName = \"docs\"\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 100\n\n\
                 [[rule]]\nmcpName = \"docs\"\ntoolName = [\"get\"]\ndecision = \"allow\"\npriority = 200\n\
                 argsPattern = \"md\"\nmodes = [\"default\"]\n";
    let policy = write(&sandbox, ".gemini/policies/mine.toml", rules);
    set_up(&sandbox);

    let changed = read_json(&settings);
    assert_eq!(changed["mcpServers"]["git"]["includeTools"], json!(["log", "read_section"]));
    assert_eq!(changed["tools"]["allowed"], json!(["mcp_git_hub_list", "mcp_git_hub_read_section"]));
    let added = json!({"mcpName": "docs", "toolName": "read_section", "decision": "allow", "priority": 200, "modes": ["default"]});
    assert_eq!(read_toml(&policy)["rule"].as_array().expect("rules")[2..], [added]);

    write(&sandbox, ".gemini/policies/mine.toml", format!("# Mine.\n{}", read(&policy)));
    undo(&sandbox);
    assert_eq!((read_json(settings), read(policy)), (original, format!("# Mine.\n{rules}")));
}

#[test]
fn opencode_allows_the_reader_last() {
    let sandbox = sandbox!();
    let original = json!({
        "mcp": {"files": {"type": "local", "command": ["a"]}, "closed": {"type": "local", "command": ["a"]}},
        "permission": {"*": "deny", "files_get": "allow"},
        "agent": {"review": {"tools": {"files_*": false, "files_get": true}}, "plan": {"tools": {"files_*": false}}},
    });
    let file = write(&sandbox, OPENCODE, &original);
    set_up(&sandbox);
    let changed = read_json(&file);
    assert_eq!(
        changed["permission"].to_string(),
        r#"{"*":"deny","files_get":"allow","files_read_section":"allow"}"#
    );
    assert_eq!(changed["agent"]["review"]["tools"]["files_read_section"], true);
    assert_eq!(changed["agent"]["plan"], original["agent"]["plan"]);

    write(&sandbox, OPENCODE, format!("{changed:#}"));
    undo(&sandbox);
    assert_eq!(read_json(file), original);
}

#[test]
fn a_deny_of_the_reader_stands() {
    let sandbox = sandbox!();
    claude_with_files(&sandbox);
    write(
        &sandbox,
        "files/.claude/settings.local.json",
        json!({"permissions": {"deny": ["mcp__files__read_section"]}}),
    );
    write(
        &sandbox,
        ".gemini/policies/no.toml",
        "[[rule]]\ntoolName = \"mcp_files_read_section\"\ndecision = \"deny\"\npriority = 1\n",
    );
    write(&sandbox, "files/opencode.json", json!({"permission": {"*_read_section": "deny"}}));
    write(&sandbox, CLAUDE_SETTINGS, allowing(&["mcp__files__get"]));
    write(
        &sandbox,
        CODEX,
        "[mcp_servers.files]\ncommand = \"a\"\nenabled_tools = [\"get\"]\ndisabled_tools = [\"read_section\"]\n",
    );
    write(
        &sandbox,
        GEMINI,
        json!({"mcpServers": {"files": {"command": "a"}}, "tools": {"allowed": ["mcp_files_get"]}}),
    );
    write(
        &sandbox,
        OPENCODE,
        json!({"mcp": {"files": {"type": "local", "command": ["a"]}}, "tools": {"files_*": false, "files_get": true}}),
    );

    let report = set_up(&sandbox);
    assert_eq!(report.matches("denies read_section").count(), 4, "{report}");
    assert_eq!(report.matches("read_section").count(), 4, "{report}");
}

#[test]
fn claude_codes_lists_of_servers_judge_as_they_did() {
    let local = json!({"command": "npx", "args": ["files"]});
    let remote = json!({"type": "http", "url": "https://Docs.example.com/mcp"});
    // The key, its rule, and whether the local and the remote server are then left alone.
    for (key, rule, left_alone) in [
        ("allowedMcpServers", json!({"serverName": "local"}), [false, false]),
        ("allowedMcpServers", json!({"serverCommand": ["npx", "files"]}), [true, true]),
        ("allowedMcpServers", json!({"serverUrl": "https://*.example.com/*"}), [false, true]),
        ("deniedMcpServers", json!({"serverCommand": ["npx", "files"]}), [true, false]),
        ("deniedMcpServers", json!({"serverUrl": "https://*.example.com/*"}), [false, true]),
        ("deniedMcpServers", json!({"serverUrl": "https://*.example.org/*"}), [false, false]),
    ] {
        let sandbox = sandbox!();
        let file = write(&sandbox, ".claude.json", json!({"mcpServers": {"local": local, "remote": remote}}));
        write(&sandbox, CLAUDE_SETTINGS, json!({key: [rule]}));
        let report = set_up(&sandbox);
        let servers = &read_json(file)["mcpServers"];
        assert_eq!([servers["local"] == local, servers["remote"] == remote], left_alone, "{rule}: {report}");
        assert_eq!(report.contains(key), left_alone.contains(&true), "{report}");
    }
}

#[test]
fn a_server_that_is_denied_later_is_put_back() {
    let sandbox = sandbox!();
    claude_with_files(&sandbox);
    set_up(&sandbox);
    write(&sandbox, CLAUDE_SETTINGS, json!({"deniedMcpServers": [{"serverCommand": ["npx", "files"]}]}));
    assert!(set_up(&sandbox).contains("files: put back, since `deniedMcpServers`"));
    assert_eq!(
        read_json(sandbox.root().join(".claude.json"))["mcpServers"]["files"],
        json!({"command": "npx", "args": ["files"]})
    );
}
