//! `foldout setup` and what is special about each client's files.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::SystemTime;

use foldout_test_support::sandbox;
use serde_json::json;

use crate::{launch, read, read_json, read_toml, write};

const CODEX: &str = ".codex/config.toml";
const SIMPLE: &str = r#"{"mcpServers": {"files": {"command": "npx"}}}"#;

#[test]
fn opencode_keeps_its_own_form() {
    let sandbox = sandbox!();
    sandbox.put("note", "hello");
    let original = json!({"mcp": {
        "files": {"type": "local", "command": sandbox.fake_server(&[]), "environment": {"A": "{env:B}"}, "enabled": true},
        "docs": {"type": "remote", "url": "https://example.com/mcp", "headers": {"Key": "{env:KEY}"}, "oauth": false},
        "off": {"enabled": false},
    }});
    let file = write(&sandbox, "files/opencode.jsonc", &original);
    sandbox.run(&["setup", "opencode", "--yes"]).ok();

    let changed = read_json(&file);
    let [files, docs] = ["files", "docs"].map(|name| &changed["mcp"][name]);
    let keys =
        |entry: &serde_json::Value| Vec::from_iter(entry.as_object().expect("an entry").keys().cloned());
    assert_eq!(keys(files), ["type", "command", "environment", "enabled"]);
    assert_eq!(keys(docs), ["type", "command", "environment"]);
    assert_eq!(
        (&docs["type"], &docs["environment"]["FOLDOUT_HEADERS"]),
        (&json!("local"), &json!("Key: {env:KEY}"))
    );
    let command = files["command"].as_array().expect("a list");
    let entry = json!({"command": command[0], "args": command[1..], "env": files["environment"]});
    assert_eq!(launch(&sandbox, &entry).call("get", json!({"path": "note"})).body(), "hello");

    write(&sandbox, "files/opencode.jsonc", format!("{changed:#}"));
    sandbox.run(&["setup", "--undo", "--yes"]).ok();
    assert_eq!(read_json(file), original);
}

#[test]
fn files_in_other_places_are_found() {
    let opencode = r#"{"mcp": {"files": {"type": "local", "command": ["npx"]}}}"#;
    let msix = "local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json";
    for (client, variable, value, path, text) in [
        ("gemini", "GEMINI_CLI_HOME", "there", "there/.gemini/settings.json", SIMPLE),
        ("vscode", "UNUSED", "", ".copilot/mcp-config.json", SIMPLE),
        ("claude-desktop", "LOCALAPPDATA", "local", msix, SIMPLE),
        ("opencode", "XDG_CONFIG_HOME", "there", "there/opencode/opencode.jsonc", opencode),
        ("opencode", "OPENCODE_CONFIG", "mine.json", "mine.json", opencode),
        ("opencode", "OPENCODE_CONFIG_DIR", "there", "there/opencode.json", opencode),
        ("opencode", "UNUSED", "", "files/.opencode/opencode.json", opencode),
    ] {
        let mut sandbox = sandbox!();
        sandbox.set_env(variable, &sandbox.root().join(value).to_string_lossy());
        let file = write(&sandbox, path, text);
        sandbox.run(&["setup", client, "--yes"]).ok();
        assert!(read(file).contains("wrap"), "{path}");
    }
}

#[test]
fn what_foldout_would_break_is_left_alone() {
    let codex = |rest: &str| (CODEX, format!("[mcp_servers.one]\n{rest}\n"));
    let vscode = |entry| ("files/.vscode/mcp.json", json!({"servers": {"one": entry}}).to_string());
    for ((path, text), reason) in [
        (codex("url = \"https://example.com\"\noauth_resource = \"https://example.com\""), "signs in"),
        (codex("command = \"a\"\nenvironment_id = \"build-host\""), "another machine"),
        (vscode(json!({"type": "http", "url": "unix:///run/one.sock#/mcp"})), "only http"),
        (vscode(json!({"command": "node", "dev": {"debug": {"type": "node"}}})), "debugger"),
        (vscode(json!({"command": "a", "url": "https://example.com"})), "both"),
    ] {
        let sandbox = sandbox!();
        let file = write(&sandbox, path, &text);
        let report = sandbox.run(&["setup", "--daemon", "--yes"]).ok();
        assert!(report.contains("one: left alone") && report.contains(reason), "{report}");
        assert_eq!(read(file), text);
    }
}

#[test]
fn entries_that_the_client_merges_are_left_alone() {
    let sandbox = sandbox!();
    let other = sandbox.root().join("other");
    let text = format!(
        "[projects.{other:?}]\ntrust_level = \"trusted\"\n[mcp_servers.docs]\nurl = \"https://example.com\"\n"
    );
    let file = write(&sandbox, CODEX, &text);
    write(&sandbox, "other/.codex/config.toml", "[mcp_servers.docs]\nhttp_headers = { Team = \"a\" }\n");
    assert!(sandbox.run(&["setup", "--yes"]).ok().contains("docs: left alone, since the client merges it"));
    assert_eq!(read(file), text);
}

#[test]
fn codex_passes_on_proxy_settings_and_optional_headers() {
    let remote = sandbox!();
    remote.put("note", "hello");
    remote.configure(
        json!({"tokens": {"one": "a${b}"}, "servers": {"fake": remote.fake_server_entry(&[])}})
            .to_string()
            .replace("${", "$${"),
    );
    let daemon = remote.serve();

    let mut sandbox = sandbox!();
    let headers = "http_headers = { Authorization = \"Bearer a${b}\" }\nenv_http_headers = { X-Team = \"TEAM\", Authorization = \"KEY\" }";
    let file = write(
        &sandbox,
        CODEX,
        format!("[mcp_servers.one]\nurl = \"{}\"\n{headers}\n", daemon.url("/mcp/fake")),
    );
    sandbox.run(&["setup", "--yes"]).ok();
    let entry = &read_toml(file)["mcp_servers"]["one"];
    for variable in ["TEAM", "KEY", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "SSL_CERT_FILE"] {
        assert!(entry["env_vars"].as_array().expect("names").contains(&json!(variable)), "{entry}");
    }
    sandbox.set_env("KEY", "");
    assert_eq!(launch(&sandbox, entry).call("get", json!({"path": "note"})).body(), "hello");
}

#[test]
fn an_entry_of_the_first_release_is_mended() {
    let sandbox = sandbox!();
    let args = json!([
        "wrap",
        "--name=one",
        "--model",
        "pages",
        "--url",
        "https://example.com/mcp?key=hunter2",
        "--sse"
    ]);
    let text = format!(
        "[mcp_servers.one]\noauth_resource = \"a\"\ncommand = {:?}\nargs = {args}\nenv_vars = [\"KEY\"]\n",
        sandbox.binary()
    );
    let file = write(&sandbox, CODEX, text);
    assert!(!sandbox.run(&["setup", "--yes"]).ok().contains("hunter2"));
    assert!(sandbox.run(&["setup", "--yes"]).ok().contains("Nothing to change."));

    let entry = &read_toml(file)["mcp_servers"]["one"];
    assert_eq!(entry["args"], json!(["wrap", "--name=one", "--model", "pages", "--url-from-env", "--sse"]));
    assert_eq!(entry["env"], json!({"FOLDOUT_URL": "https://example.com/mcp?key=hunter2"}));
    assert_eq!((&entry["env_vars"][0], &entry["env_vars"][1]), (&json!("KEY"), &json!("HTTPS_PROXY")));
    assert_eq!(entry.get("oauth_resource"), None);
}

#[test]
fn a_ledger_of_the_first_release_is_undone() {
    let sandbox = sandbox!();
    let original = "[mcp_servers.one]\nurl = \"https://example.com/mcp\"\noauth_resource = \"a\"\n";
    let backup = write(&sandbox, ".codex/config.toml.foldout-backup", original);
    let args = json!(["wrap", "--name=one", "--url", "https://example.com/mcp"]);
    let wrapped = format!(
        "[mcp_servers.one]\noauth_resource = \"a\"\ncommand = {:?}\nargs = {args}\n",
        sandbox.binary()
    );
    for flags in [&["--undo"][..], &[]] {
        let file = write(&sandbox, CODEX, &wrapped);
        let history =
            json!({"backups": [backup], "written": "", "original": {"Backup": backup}, "uses_daemon": false});
        write(&sandbox, "home/setup.json", json!({"version": 1, "files": {file.to_string_lossy(): history}}));
        sandbox.run(&[&["setup", "--yes"], flags].concat()).ok();
        assert_eq!(read_toml(file), read_toml(&backup));
    }
}

#[test]
fn what_claude_code_writes_under_its_lock_is_kept() {
    let sandbox = sandbox!();
    let file = write(&sandbox, ".claude.json", SIMPLE);
    let lock = sandbox.root().join(".claude.json.lock");
    fs::create_dir(&lock).expect("a writable sandbox");
    let mut setup = sandbox.command(&["setup", "--yes"]).stdout(Stdio::piped()).spawn().expect("foldout");
    let mut report = BufReader::new(setup.stdout.take().expect("a pipe")).lines();
    report.next().expect("a plan").expect("text");

    assert_eq!(read(&file), SIMPLE);
    write(&sandbox, ".claude.json", json!({"numStartups": 2, "mcpServers": {"files": {"command": "npx"}}}));
    fs::remove_dir(&lock).expect("our own lock");
    assert!(setup.wait().expect("foldout").success());
    let changed = read_json(file);
    assert_eq!(
        (&changed["numStartups"], &changed["mcpServers"]["files"]["args"][0]),
        (&json!(2), &json!("wrap"))
    );
    assert!(!lock.exists());
}

#[test]
fn a_stale_lock_is_taken_over_and_a_held_one_is_not() {
    let hour = std::time::Duration::from_secs(3600);
    for (touched, is_stale) in [(SystemTime::now() - hour, true), (SystemTime::now() + hour, false)] {
        let sandbox = sandbox!();
        let file = write(&sandbox, ".claude.json", SIMPLE);
        let lock = sandbox.root().join(".claude.json.lock");
        fs::create_dir(&lock).expect("a writable sandbox");
        File::open(&lock).and_then(|lock| lock.set_modified(touched)).expect("our own lock");
        let output = sandbox.run(&["setup", "--yes"]);
        assert_eq!((read(file).contains("wrap"), lock.exists()), (is_stale, !is_stale));
        assert_eq!(output.stderr.contains(".claude.json.lock"), !is_stale);
    }
}
