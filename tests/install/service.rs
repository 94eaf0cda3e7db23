//! `foldout service`, against stand-ins that note what they were asked. `.ci/service.sh` uses systemd's tools.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use foldout_test_support::{Sandbox, sandbox};
use serde_json::{Value, json};

use crate::{masked, read, write};

/// A sandbox with an awkward `PATH`, in which each manager's program notes its call and runs `script`.
fn with_managers(script: &str) -> (Sandbox, String) {
    let mut sandbox = sandbox!();
    for program in ["systemctl", "journalctl", "launchctl"] {
        let text = format!("#!/bin/sh\necho {program} \"$@\" >> \"$HOME/calls\"\n{script}\n");
        let file = write(&sandbox, &format!("bin/{program}"), text);
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).expect("our own file");
    }
    let path = format!("{}/bin:/usr/bin:/bin:/a \"b\"/100%/<c>&$d", sandbox.root().display());
    sandbox.set_env("PATH", &path);
    (sandbox, path)
}

#[test]
fn a_systemd_unit_is_installed_started_and_removed() {
    let (sandbox, _) = with_managers(r#"[ "$2" != show ] || printf 'active\nenabled\n'"#);
    let service = |args: &[&str]| sandbox.run(&[&["service", "--manager", "systemd"], args].concat());
    let units = sandbox.root().join(".config/systemd/user");
    sandbox.configure("listen: 127.0.0.1:7999");
    service(&["install"]).ok();
    let files = read(units.join("foldout.service")) + &read(units.join("foldout.socket"));

    sandbox.configure("listen: 127.0.0.1:0");
    let stopped = service(&["status"]);
    assert!(
        !stopped.success && stopped.stdout == "service: active, enabled\ndaemon: not running\n",
        "{stopped:?}"
    );
    let _daemon = sandbox.serve();
    assert!(service(&["status"]).ok().contains("listening on 127.0.0.1:"));

    service(&["logs", "-n", "5", "-f"]).ok();
    service(&["uninstall"]).ok();
    assert_eq!(fs::read_dir(units).expect("the directory").count(), 0);
    assert!(service(&["uninstall"]).ok().contains("not installed"));
    insta::assert_snapshot!(masked(&sandbox, &format!("{files}\n{}", read(sandbox.root().join("calls")))));
}

#[test]
fn a_launchd_agent_parses_and_is_loaded() {
    let (sandbox, path) = with_managers(r#"[ "$1" = bootstrap ]"#);
    let service = |args: &[&str]| sandbox.run(&[&["service", "--manager", "launchd"], args].concat());
    service(&["install"]).ok();

    let file = sandbox.root().join("Library/LaunchAgents/foldout.plist");
    let script = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
    let mut python = sandbox.program("python3");
    python.env("PATH", std::env::var_os("PATH").unwrap_or_default()).args(["-c", script]).arg(&file);
    let plist: Value =
        serde_json::from_slice(&python.output().expect("python runs").stdout).expect("a plist");
    assert_eq!(masked(&sandbox, &plist["ProgramArguments"].to_string()), r#"["/bin/foldout","serve"]"#);
    assert_eq!(plist["EnvironmentVariables"], json!({"FOLDOUT_HOME": sandbox.home(), "PATH": path}));
    assert_eq!(plist["WorkingDirectory"], json!(sandbox.root()));
    assert_eq!(plist["SoftResourceLimits"]["NumberOfFiles"], 10240);
    assert!(read(sandbox.root().join("calls")).contains("launchctl bootstrap gui/"));

    fs::write(plist["StandardErrorPath"].as_str().expect("a path"), "one\ntwo\n")
        .expect("a writable sandbox");
    assert_eq!(service(&["logs", "-n", "1"]).ok(), "two\n");
    service(&["uninstall"]).ok();
    assert!(!file.exists());
}

#[test]
fn a_manager_that_refuses_is_quoted() {
    let (sandbox, _) = with_managers("echo 'Failed to connect to bus' >&2; exit 1");
    let daemon = sandbox.serve();
    sandbox.configure(json!({"listen": daemon.url("").trim_start_matches("http://")}));
    let error = sandbox.run(&["service", "--manager", "systemd", "install"]).err();
    assert!(error.contains("stop the daemon") && error.contains("Failed to connect to bus"), "{error}");
}
