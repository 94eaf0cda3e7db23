//! `foldout setup` gives no secret away.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use foldout_test_support::sandbox;
use serde_json::json;

use crate::{launch, read, read_json, write};

const CURSOR: &str = ".cursor/mcp.json";

#[test]
fn a_url_with_a_secret_stays_off_the_command_line() {
    for url in [
        "https://me:hunter2@example.com/mcp",
        "https://hunter2@example.com/mcp",
        "https://example.com/mcp?k=hunter2",
        "https://example.com/s/hunter2-Zk81/mcp",
        "https://example.com/${env:hunter2}",
    ] {
        let sandbox = sandbox!();
        let original = json!({"mcpServers": {"docs": {"url": url}}});
        let file = write(&sandbox, CURSOR, &original);
        let mut printed = sandbox.run(&["setup", "--yes"]).ok();
        let changed = read_json(&file);
        assert_eq!(changed["mcpServers"]["docs"]["args"], json!(["wrap", "--name=docs", "--url-from-env"]));
        assert_eq!(changed["mcpServers"]["docs"]["env"]["FOLDOUT_URL"], url);

        write(&sandbox, CURSOR, format!("{changed:#}"));
        printed += &sandbox.run(&["setup", "--undo", "--yes"]).ok();
        assert_eq!(read_json(file), original);
        assert!(printed.contains("example.com") && !printed.contains("hunter2"), "{printed}");
    }
}

#[test]
fn a_hidden_url_is_reached() {
    let remote = sandbox!();
    remote.put("note", "hello");
    remote
        .configure(json!({"tokens": {"one": "hunter2"}, "servers": {"fake": remote.fake_server_entry(&[])}}));
    let daemon = remote.serve();

    let sandbox = sandbox!();
    let entry = json!({"url": daemon.url("/mcp/fake?key=a"), "headers": {"Authorization": "Bearer hunter2"}});
    let file = write(&sandbox, CURSOR, json!({"mcpServers": {"remote": entry}}));
    sandbox.run(&["setup", "--yes"]).ok();
    let entry = &read_json(file)["mcpServers"]["remote"];
    assert_eq!(launch(&sandbox, entry).call("get", json!({"path": "note"})).body(), "hello");
    assert!(sandbox.run(&["wrap", "--url-from-env"]).err().contains("FOLDOUT_URL"));
}

#[test]
fn secrets_in_arguments_are_not_printed() {
    let sandbox = sandbox!();
    let args = [
        "--api-key",
        "hunter2",
        "--key",
        "hunter2",
        "--token=hunter2",
        "STRIPE_KEY=hunter2",
        "Authorization: Bearer hunter2",
        "x-key:hunter2",
        "postgres://me:hunter2@db/app",
        "--url=https://example.com/mcp?k=hunter2",
        "hunter2a94f0c1be77d3058",
        "--verbose",
    ];
    write(&sandbox, CURSOR, json!({"mcpServers": {"one": {"command": "npx", "args": args}}}));
    for flags in [&[][..], &["--daemon"], &["--undo"]] {
        let report = sandbox.run(&[&["setup", "--yes"], flags].concat()).ok();
        assert!(report.contains("--verbose") && !report.contains("hunter2"), "{report}");
    }
}

#[test]
fn keys_move_only_to_a_config_that_others_cannot_read() {
    let sandbox = sandbox!();
    sandbox.configure("model: tree\n");
    let config = sandbox.home().join("config.yaml");
    write(&sandbox, CURSOR, json!({"mcpServers": {"one": {"command": "npx", "env": {"KEY": "hunter2"}}}}));
    // The second time, the keys are in it already, as the first release left them.
    for _ in 0..2 {
        fs::set_permissions(&config, fs::Permissions::from_mode(0o644)).expect("our own file");
        assert!(sandbox.run(&["setup", "--daemon", "--yes"]).ok().contains("only you can read it"));
        assert!(read(&config).contains("hunter2"));
        assert_eq!(config.metadata().expect("a file").permissions().mode() & 0o777, 0o600);
    }
    sandbox.run(&["setup", "--undo", "--yes"]).ok();
    assert_eq!(read(config), "model: tree\n");
}

#[test]
fn a_proxy_with_a_password_is_passed_on_by_name() {
    let mut sandbox = sandbox!();
    sandbox.set_env("HTTPS_PROXY", "http://me:hunter2@127.0.0.1:1");
    let file = write(
        &sandbox,
        ".gemini/settings.json",
        json!({"mcpServers": {"docs": {"url": "https://example.com"}}}),
    );
    sandbox.run(&["setup", "--yes"]).ok();
    assert_eq!(read_json(file)["mcpServers"]["docs"]["env"]["HTTPS_PROXY"], "${HTTPS_PROXY}");
}
