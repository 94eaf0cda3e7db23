//! `foldout setup --daemon`.

use foldout_test_support::sandbox;
use serde_json::json;

use crate::{launch, masked, read, read_json, write};

const CURSOR: &str = ".cursor/mcp.json";

#[test]
fn a_moved_server_is_reached_through_the_daemon() {
    let sandbox = sandbox!();
    sandbox.put("note", "hello");
    let original = json!({"mcpServers": {"my server": sandbox.fake_server_entry(&[])}});
    let file = write(&sandbox, CURSOR, &original);
    sandbox.run(&["setup", "--yes"]).ok();
    sandbox.run(&["setup", "--daemon", "--yes"]).ok();
    assert!(sandbox.run(&["setup", "--daemon", "--yes"]).ok().contains("Nothing to change."));

    let _daemon = sandbox.serve();
    let entry = &read_json(&file)["mcpServers"]["my server"];
    assert_eq!(entry["args"], json!(["connect", "my-server"]));
    assert_eq!(launch(&sandbox, entry).call("get", json!({"path": "note"})).body(), "hello");

    sandbox.run(&["setup", "--undo", "--yes"]).ok();
    assert_eq!(read(file), original.to_string());
    assert!(!sandbox.home().join("config.yaml").exists());
}

#[test]
fn servers_are_shared_when_equal_and_stay_wrapped_when_they_need_the_client() {
    let sandbox = sandbox!();
    sandbox.configure("# Mine.\nservers:   # all of them\n    files: {command: /opt/mine}\nmodel: tree\n");
    let files = json!({"command": "/opt/files", "env": {"KEY": "a"}, "timeout": 5});
    let servers = json!({
        "files": files,
        "here": {"command": "/opt/files", "args": ["."]},
        "asks": {"command": "/opt/files", "env": {"KEY": "${env:KEY}"}},
    });
    let cursor = write(&sandbox, CURSOR, json!({"mcpServers": servers}));
    write(&sandbox, ".gemini/settings.json", json!({"mcpServers": {"files": files}}));
    write(&sandbox, "files/.mcp.json", json!({"mcpServers": {"here": servers["here"]}}));

    let report = sandbox.run(&["setup", "--daemon", "--yes"]).ok();
    let config = sandbox.home().join("config.yaml");
    let entry = &read_json(cursor)["mcpServers"]["files"];
    insta::assert_snapshot!(masked(&sandbox, &format!("{report}\n{}\n{entry}", read(&config))));

    sandbox.run(&["setup", "cursor", "--undo", "--yes"]).ok();
    assert!(read(&config).contains("files-2"), "another client still needs it");
    sandbox.run(&["setup", "--undo", "--yes"]).ok();
    assert!(!read(&config).contains("files-2"));
}

#[test]
fn servers_can_be_added_to_a_config_in_any_style() {
    let styles = [
        "# Nothing yet.",
        "model: tree",
        "servers: {}\n",
        "servers:\r\nmodel: tree\r\n",
        "mcpServers: {a: {command: b}}",
        r#"{"model": "tree"}"#,
    ];
    for config in styles {
        let sandbox = sandbox!();
        sandbox.configure(config);
        let servers = json!({"mcpServers": {"one": {"command": "/opt/one"}, "two": {"command": "/opt/two"}}});
        write(&sandbox, CURSOR, &servers);
        sandbox.run(&["setup", "--daemon", "--yes"]).ok();

        // Another client with the same servers finds them listed.
        write(&sandbox, ".gemini/settings.json", &servers);
        let report = sandbox.run(&["setup", "gemini", "--daemon", "--dry-run"]).ok();
        assert!(report.contains("connect two\n") && !report.contains("gains"), "{config}: {report}");
    }
}
