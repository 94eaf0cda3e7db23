//! `foldout doctor`.

mod entries;
mod hooks;
mod rules;
mod secrets;

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use foldout_test_support::{RemoteServer, Sandbox, sandbox};
use serde_json::{Value, json};

use crate::{read_json, write};

const CLAUDE: &str = ".claude.json";
const CODEX: &str = ".codex/config.toml";
const CURSOR: &str = ".cursor/mcp.json";
const GEMINI: &str = ".gemini/settings.json";

/// What doctor prints. It fails exactly if that has a fault.
fn doctor(sandbox: &Sandbox) -> String {
    let output = sandbox.run(&["doctor", "--timeout", "100"]);
    assert_eq!(output.success, !output.stdout.contains("FAIL"), "{output:?}");
    output.stdout + &output.stderr
}

#[track_caller]
fn assert_fault(report: &str, part: &str, what: &str, fix: &str) {
    let [fault, advice] = finding(report, part);
    assert!(fault.starts_with("FAIL") && fault.contains(what) && advice.contains(fix), "{report}");
}

/// `label` is `ok` or `skip`.
#[track_caller]
fn assert_line(report: &str, label: &str, part: &str, state: &str) {
    let [line, _] = finding(report, part);
    assert!(line.starts_with(label) && line.contains(state), "{report}");
}

/// Writes a client's file, and runs setup.
fn set_up(sandbox: &Sandbox, file: &str, text: impl ToString) -> PathBuf {
    let file = write(sandbox, file, text);
    sandbox.run(&["setup", "--yes"]).ok();
    file
}

fn edit_json(file: &Path, edit: impl FnOnce(&mut Value)) {
    let mut settings = read_json(file);
    edit(&mut settings);
    fs::write(file, settings.to_string()).expect("a writable sandbox");
}

fn set_mode(file: &Path, mode: u32) {
    fs::set_permissions(file, Permissions::from_mode(mode)).expect("a file");
}

/// An entry that runs `script` and then, if that succeeds, the fake server.
fn guarded_server(sandbox: &Sandbox, script: &str) -> Value {
    let server = sandbox.fake_server(&[]).join("' '");
    let path = write(
        sandbox,
        &format!("{}.sh", blake3::hash(script.as_bytes())),
        format!("{script} && exec '{server}'"),
    );
    json!({"command": "sh", "args": [path]})
}

/// A running server, and its URL.
fn remote_server(sandbox: &Sandbox) -> (RemoteServer, String) {
    let server = RemoteServer::start(sandbox, &["--http", "streamable"]);
    let url = server.url();
    (server, url)
}

/// `entry`, which has only `command` and `args`, in Codex's config.
fn codex_entry(name: &str, entry: &Value, more: &str) -> String {
    format!("[mcp_servers.{name}]\ncommand = {}\nargs = {}\n{more}\n", entry["command"], entry["args"])
}

/// The line about `part`, and the one after it.
fn finding<'a>(report: &'a str, part: &str) -> [&'a str; 2] {
    let mut lines =
        report.lines().skip_while(|line| !line.get(6..).is_some_and(|line| line.starts_with(part)));
    [lines.next().unwrap_or_else(|| panic!("no {part} in {report}")), lines.next().unwrap_or_default()]
}

#[test]
fn a_sound_set_up_passes() {
    let sandbox = sandbox!();
    sandbox.configure(json!({"listen": "127.0.0.1:0", "servers": {"fake": sandbox.fake_server_entry(&[])}}));
    let report = sandbox.run(&["doctor", "--timeout", "90"]).ok();
    for part in ["config", "store", "llm", "server fake"] {
        assert!(finding(&report, part)[0].starts_with("ok"), "{report}");
    }
    assert!(finding(&report, "server fake")[0].ends_with(" tools"));
}

#[test]
fn each_fault_comes_with_its_fix() {
    let mut sandbox = sandbox!();
    let silent = TcpListener::bind("127.0.0.1:0").expect("a port");
    let config = json!({
        "listen": "127.0.0.1:0",
        "llm": {"baseUrl": format!("http://{}/v1", silent.local_addr().expect("bound")), "model": "m", "apiKey": "hunter2"},
        "servers": {
            "missing": {"command": "no-such-server"},
            "hung": {"command": "sh", "args": ["-c", "cat > /dev/null"]},
            "unset": {"command": "sh", "env": {"KEY": "${NO_SUCH_KEY}"}},
        },
    });
    let config = sandbox.put("config.yaml", config.to_string());
    set_mode(&config, 0o600);
    let config = config.display().to_string();
    sandbox.set_env("FOLDOUT_HOME", &config);

    let output = sandbox.run(&["doctor", "--timeout", "1", "--config", &config]);
    let fixes = [
        ("store", "FOLDOUT_HOME"),
        ("llm", "`llm` in the config"),
        ("server missing", "install `no-such-server`"),
        ("server hung", "by hand"),
        ("server unset", "set that variable"),
    ];
    for (part, fix) in fixes {
        let [fault, advice] = finding(&output.stdout, part);
        assert!(fault.starts_with("FAIL") && advice.contains(fix), "{}", output.stdout);
    }
    assert!(!output.stdout.contains("hunter2"));
    assert!(output.err().contains("5 faults"));
}

#[test]
fn a_bad_config_is_a_finding() {
    let sandbox = sandbox!();
    sandbox.configure("maxReplyByte: 9000");
    let output = sandbox.run(&["doctor"]);
    assert!(!output.success && finding(&output.stdout, "config")[0].contains("maxReplyBytes"), "{output:?}");
}
