//! `foldout setup`, with each server wrapped.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use foldout_test_support::sandbox;
use serde_json::json;

use crate::{launch, long_log, masked, read, read_json, write};

const CURSOR: &str = ".cursor/mcp.json";
const SIMPLE: &str = r#"{"mcpServers": {"files": {"command": "npx", "args": ["-y", "files"]}}}"#;
const SETTINGS: &str = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };

const VS_CODE: &str = r#"{
  // Asked for at start.
  "inputs": [{ "id": "key", "type": "promptString", "big": 12345678901234567890123 }],
  "servers": {
    "files": {
      "command": "npx", // pinned below
      "args": [
        "-y",
        "files@1", /* not 2 */
      ],
      "env": { "KEY": "hunter2" },
      "future": true,
    },
    "docs": {
      "type": "http",
      "url": "https://example.com/mcp",
      "headers": { "Authorization": "Bearer ${input:key}" }
    },
    "old": { "type": "sse", "url": "https://example.com/sse" },
    "signed": { "url": "https://example.com/mcp", "oauth": { "clientId": "a" } },
    "socket": { "type": "ws", "url": "wss://example.com" }
  }
}
"#;

const CODEX: &str = r#"model = "big" # the best

# Local files.
[mcp_servers.files]
command = "npx" # pinned below
args = ["-y", "files@1"]
startup_timeout_sec = 30

[mcp_servers.files.env]
KEY = "hunter2"

[mcp_servers.docs]
url = "https://example.com/mcp"
bearer_token_env_var = "DOCS_TOKEN"
http_headers = { X-Team = "a" }
"#;

#[test]
fn a_wrapped_entry_works_with_no_environment() {
    let sandbox = sandbox!();
    sandbox.put("log", long_log());
    let file = write(&sandbox, CURSOR, json!({"mcpServers": {"fake": sandbox.fake_server_entry(&[])}}));
    sandbox.run(&["setup", "cursor", "--yes"]).ok();

    let outline =
        launch(&sandbox, &read_json(file)["mcpServers"]["fake"]).call("get", json!({"path": "log"}));
    assert_eq!(sandbox.run(&["read", outline.handle(), "raw", "--all"]).ok(), long_log());
}

#[test]
fn a_remote_entry_keeps_its_headers() {
    let remote = sandbox!();
    remote.put("note", "hello");
    remote
        .configure(json!({"tokens": {"one": "hunter2"}, "servers": {"fake": remote.fake_server_entry(&[])}}));
    let daemon = remote.serve();

    let sandbox = sandbox!();
    let entry = json!({"url": daemon.url("/mcp/fake"), "headers": {"X-Team": "a", "Authorization": "Bearer hunter2"}});
    let file = write(&sandbox, CURSOR, json!({"mcpServers": {"remote": entry}}));
    sandbox.run(&["setup", "--yes"]).ok();
    let entry = &read_json(file)["mcpServers"]["remote"];
    assert!(!entry["args"].to_string().contains("hunter2"));
    assert_eq!(launch(&sandbox, entry).call("get", json!({"path": "note"})).body(), "hello");
}

#[test]
fn every_client_is_found_and_put_back_byte_for_byte() {
    let sandbox = sandbox!();
    let in_project = format!(r#"{{"projects": {{"/code/app": {SIMPLE}}}}}"#);
    let (windows_json, windows_toml) =
        (format!("\u{feff}{}", VS_CODE.replace('\n', "\r\n")), CODEX.replace('\n', "\r\n"));
    let originals = [
        (".claude.json", in_project.as_str()),
        ("files/.mcp.json", SIMPLE),
        (&format!("{SETTINGS}/Claude/claude_desktop_config.json"), SIMPLE),
        (CURSOR, SIMPLE),
        ("files/.cursor/mcp.json", SIMPLE),
        (&format!("{SETTINGS}/Code/User/mcp.json"), VS_CODE),
        (&format!("{SETTINGS}/Code/User/profiles/a1/mcp.json"), &windows_json),
        ("files/.vscode/mcp.json", VS_CODE),
        (".codex/config.toml", CODEX),
        ("files/.codex/config.toml", &windows_toml),
        (".gemini/settings.json", r#"{"mcpServers": {"docs": {"httpUrl": "https://example.com/mcp"}}}"#),
        ("files/.gemini/settings.json", SIMPLE),
    ];
    let files = originals.map(|(path, text)| write(&sandbox, path, text));
    let originals = originals.map(|(_, text)| text.to_owned());
    let texts = || files.each_ref().map(read);

    sandbox.run(&["setup", "--dry-run"]).ok();
    assert_eq!(texts(), originals);

    sandbox.run(&["setup", "--yes"]).ok();
    let changed = texts();
    for (text, original) in changed.iter().zip(&originals) {
        assert!(text.contains(r#""wrap""#), "{text}");
        assert_eq!(text.starts_with('\u{feff}'), original.starts_with('\u{feff}'));
        assert!(!original.contains('\r') || !text.replace("\r\n", "").contains('\n'), "{text:?}");
    }
    assert!(sandbox.run(&["setup", "--yes"]).ok().contains("Nothing to change."));
    assert_eq!(texts(), changed);

    sandbox.run(&["setup", "--undo", "--yes"]).ok();
    assert_eq!(texts(), originals);
}

#[test]
fn comments_and_unknown_keys_stay_and_secrets_are_not_shown() {
    let sandbox = sandbox!();
    let files =
        [write(&sandbox, "files/.vscode/mcp.json", VS_CODE), write(&sandbox, ".codex/config.toml", CODEX)];
    let report = sandbox.run(&["setup", "--yes"]).ok();
    assert!(!report.contains("hunter2"));
    insta::assert_snapshot!(masked(&sandbox, &format!("{report}\n{}\n{}", read(&files[0]), read(&files[1]))));
}

#[test]
fn undo_keeps_what_was_edited_since() {
    let sandbox = sandbox!();
    let remote = json!({"type": "http", "url": "https://example.com/mcp", "headers": {"Key": "a"}});
    let mut config =
        json!({"mcpServers": {"bare": {"command": "a"}, "files": {"command": "b"}, "docs": remote}});
    let file = write(&sandbox, CURSOR, &config);
    sandbox.run(&["setup", "--yes"]).ok();

    let mut edited = read_json(&file);
    edited["mcpServers"]["files"]["args"].as_array_mut().expect("arguments").push(json!("--new"));
    edited["mcpServers"]["later"] = json!({"command": "c"});
    write(&sandbox, CURSOR, edited);
    sandbox.run(&["setup", "--yes"]).ok();
    sandbox.run(&["setup", "--undo", "--yes"]).ok();

    config["mcpServers"]["files"]["args"] = json!(["--new"]);
    config["mcpServers"]["later"] = json!({"command": "c"});
    assert_eq!(read_json(file), config);
}

#[test]
fn it_asks_first() {
    let sandbox = sandbox!();
    let file = write(&sandbox, CURSOR, SIMPLE);
    assert!(sandbox.run(&["setup"]).err().contains("--yes"));
    sandbox.run_with_input(&["setup"], "n\n").err();
    assert_eq!(read(&file), SIMPLE);
    sandbox.run_with_input(&["setup"], "y\n").ok();
    assert_ne!(read(&file), SIMPLE);
}

#[test]
fn a_linked_file_stays_linked_with_its_permissions_and_gets_a_backup() {
    let sandbox = sandbox!();
    let target = write(&sandbox, "dotfiles/claude.json", SIMPLE);
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).expect("our own file");
    let link = sandbox.root().join(".claude.json");
    symlink(&target, &link).expect("a new link");
    sandbox.run(&["setup", "claude-code", "--yes"]).ok();

    let mode = |name| sandbox.root().join(name).metadata().expect("a file").permissions().mode() & 0o777;
    assert!(link.is_symlink() && read(&link).contains("wrap"));
    assert_eq!(read(sandbox.root().join("dotfiles/claude.json.foldout-backup")), SIMPLE);
    assert_eq!((mode("dotfiles/claude.json"), mode("dotfiles/claude.json.foldout-backup")), (0o640, 0o600));
}

#[test]
fn a_broken_file_is_reported_and_the_others_are_set_up() {
    let sandbox = sandbox!();
    let (broken, good) =
        (write(&sandbox, ".claude.json", r#"{"mcpServers": {"#), write(&sandbox, CURSOR, SIMPLE));
    let error = sandbox.run(&["setup", "--yes"]).err();
    assert!(error.contains(".claude.json") && error.contains("not valid JSON"), "{error}");
    assert!(!read(broken).contains("wrap") && read(good).contains("wrap"));
}

#[test]
fn with_no_servers_it_says_where_it_looked() {
    assert!(sandbox!().run(&["setup", "codex"]).err().contains(".codex/config.toml"));
}

#[test]
fn a_binary_that_has_moved_is_found_again_and_its_flags_stay() {
    let sandbox = sandbox!();
    sandbox.configure("listen: 127.0.0.1:0");
    let args = json!(["wrap", "--model", "pages", "--", "false"]);
    let file =
        write(&sandbox, CURSOR, json!({"mcpServers": {"files": {"command": "/gone/foldout", "args": args}}}));
    assert!(sandbox.run(&["doctor"]).stdout.contains("a foldout that is not there"));
    sandbox.run(&["setup", "--yes"]).ok();
    assert_eq!(read_json(file)["mcpServers"]["files"]["args"], args);
    assert!(sandbox.run(&["doctor"]).stdout.contains("1 of 1 server behind foldout"));
}

#[test]
fn a_name_or_alias_picks_one_client() {
    let sandbox = sandbox!();
    for (name, file) in [
        ("claude", "/.claude.json"),
        ("claude-desktop", "/claude_desktop_config.json"),
        ("code", "/Code - Insiders/User/mcp.json"),
        ("gemini-cli", "/.gemini/settings.json"),
    ] {
        let tried = sandbox.run(&["setup", name]).err();
        assert!(tried.contains(file) && !tried.contains(".cursor"), "{tried}");
    }
    assert!(sandbox.run(&["setup", "nonesuch"]).err().contains("claude-code, claude-desktop"));
}

#[test]
fn a_variable_moves_a_clients_file() {
    let mut sandbox = sandbox!();
    for (variable, client, file) in [
        ("CLAUDE_CONFIG_DIR", "claude-code", "/elsewhere/.claude.json"),
        ("CODEX_HOME", "codex", "/elsewhere/config.toml"),
    ] {
        sandbox.set_env(variable, &sandbox.root().join("elsewhere").display().to_string());
        let tried = sandbox.run(&["setup", client]).err();
        assert!(tried.contains(file), "{tried}");
    }
}
