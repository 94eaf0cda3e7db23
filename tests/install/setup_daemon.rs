//! `foldout setup --daemon`.

use std::net::TcpStream;

use foldout_test_support::sandbox;
use serde_json::json;

use crate::{launch, masked, read, read_json, read_toml, write};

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

#[test]
fn a_server_that_the_daemon_would_change_stays_wrapped() {
    let mut sandbox = sandbox!();
    sandbox.set_env("HTTPS_PROXY", "http://127.0.0.1:1");
    sandbox.put("server.js", "");
    let servers = json!({
        "sandboxed": {"command": "npx", "sandboxEnabled": true},
        "home": {"command": "npx", "args": ["~/notes"]},
        "script": {"command": "node", "args": ["server.js"]},
        "off": {"command": "npx", "disabled": true},
        "number": {"command": "npx", "env": {"PORT": 80}},
        "proxied": {"url": "https://example.com/mcp"},
    });
    let file = write(&sandbox, "files/.vscode/mcp.json", json!({"servers": servers}));
    let report = sandbox.run(&["setup", "--daemon", "--yes"]).ok();
    for (name, entry) in read_json(file)["servers"].as_object().expect("servers") {
        assert_eq!(entry["args"][0], "wrap");
        assert!(report.contains(&format!("{name}: wrapped, since")), "{report}");
    }
}

#[test]
fn a_server_that_the_first_release_took_out_of_its_sandbox_goes_back_in() {
    let sandbox = sandbox!();
    let file = write(&sandbox, "files/.vscode/mcp.json", json!({"servers": {"one": {"command": "npx"}}}));
    sandbox.run(&["setup", "--daemon", "--yes"]).ok();
    let mut connected = read_json(&file);
    connected["servers"]["one"]["sandboxEnabled"] = json!(true);
    write(&sandbox, "files/.vscode/mcp.json", connected);
    sandbox.run(&["setup", "--daemon", "--yes"]).ok();
    assert_eq!(read_json(file)["servers"]["one"]["args"], json!(["wrap", "--name=one", "--", "npx"]));
}

#[test]
fn an_entry_keeps_what_its_client_passes_on() {
    let sandbox = sandbox!();
    let file = write(
        &sandbox,
        ".codex/config.toml",
        "[mcp_servers.one]\ncommand = \"npx\"\ncwd = \"app\"\nenv_vars = [\"KEY\"]\n",
    );
    sandbox.run(&["setup", "--daemon", "--yes"]).ok();
    let entry = &read_toml(file)["mcp_servers"]["one"];
    assert_eq!(
        [&entry["args"], &entry["cwd"], &entry["env_vars"]],
        [&json!(["connect", "one"]), &json!("app"), &json!(["KEY"])]
    );
}

#[test]
fn undo_stops_a_daemon_that_connect_started_once_nothing_needs_it() {
    let sandbox = sandbox!();
    sandbox.configure("listen: 127.0.0.1:0\n");
    let servers = json!({"mcpServers": {"fake": sandbox.fake_server_entry(&[])}});
    let file = write(&sandbox, CURSOR, &servers);
    write(&sandbox, ".gemini/settings.json", &servers);
    sandbox.run(&["setup", "--daemon", "--yes"]).ok();
    drop(launch(&sandbox, &read_json(file)["mcpServers"]["fake"]));
    let address =
        read_json(sandbox.home().join("daemon.json"))["address"].as_str().expect("an address").to_owned();
    let is_listening_after = |flags: &[&str]| {
        sandbox.run(&[&["setup", "--undo"], flags].concat()).ok();
        TcpStream::connect(&address).is_ok()
    };

    let for_another_client = is_listening_after(&["cursor", "--yes"]);
    let in_a_dry_run = is_listening_after(&["--dry-run"]);
    let by_hand = write(
        &sandbox,
        ".claude.json",
        json!({"mcpServers": {"all": {"url": format!("http://{address}/mcp")}}}),
    );
    let for_a_url = is_listening_after(&["--yes"]);
    std::fs::remove_file(by_hand).expect("our own file");
    assert_eq!(
        [for_another_client, in_a_dry_run, for_a_url, is_listening_after(&["--yes"])],
        [true, true, true, false]
    );
}

#[test]
fn undo_leaves_a_daemon_that_the_user_runs() {
    let sandbox = sandbox!();
    write(&sandbox, CURSOR, json!({"mcpServers": {"fake": sandbox.fake_server_entry(&[])}}));
    sandbox.run(&["setup", "--daemon", "--yes"]).ok();
    let daemon = sandbox.serve();
    sandbox.run(&["setup", "--undo", "--yes"]).ok();
    assert_eq!(daemon.get("/healthz", None).status, 200);
}

#[test]
fn a_moved_server_is_looked_up_in_its_own_path() {
    let sandbox = sandbox!();
    sandbox.put("note", "hello");
    let tools = sandbox.root().join("tools");
    std::fs::create_dir(&tools).unwrap();
    std::os::unix::fs::symlink("/bin/sh", tools.join("only-here")).unwrap();
    let script = sandbox.put("start", format!("exec '{}'", sandbox.fake_server(&[]).join("' '")));
    let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
    let server = json!({"command": "only-here", "args": [script], "env": {"PATH": path}});
    let file = write(&sandbox, CURSOR, json!({"mcpServers": {"files": server}}));
    sandbox.run(&["setup", "--daemon", "--yes"]).ok();

    let _daemon = sandbox.serve();
    let entry = &read_json(&file)["mcpServers"]["files"];
    assert!(entry["args"][0] == "connect" && entry["env"]["PATH"].is_null(), "{entry}");
    assert_eq!(launch(&sandbox, entry).call("get", json!({"path": "note"})).body(), "hello");
}
