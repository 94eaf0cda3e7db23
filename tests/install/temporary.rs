//! foldout, run from a package manager's cache that is then deleted. `scripts/check-install` uses real caches.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use foldout_test_support::{Client, Reply, Sandbox, is_running, sandbox, signal, wait_for};
use serde_json::{Value, json};

use crate::{launch, long_log, read, read_json, write};

const CURSOR: &str = ".cursor/mcp.json";
const NPX: &str = "cache/_npx/5c1e/node_modules/foldout/bin/linux-x64/foldout";
const UVX: &str = "cache/archive-v0/Xq3/bin/foldout";
const UNPACKED_WHEEL: &str = "cache/archive-v0/b7Z/foldout-0.1.0.data/scripts/foldout";

/// Puts the binary at `path`. With other `trailing` bytes it stands for another version.
fn unpack(sandbox: &Sandbox, path: &str, trailing: &str) -> PathBuf {
    let file = write(sandbox, path, "");
    if path == UVX {
        write(sandbox, "cache/archive-v0/Xq3/pyvenv.cfg", "");
    }
    // A file that this process had open for writing could be held by another test's fork, and so not be run.
    let script = r#"{ cat "$0" && printf %s "$2"; } > "$1" && chmod +x "$1""#;
    let status =
        Command::new("sh").args(["-c", script]).arg(sandbox.binary()).arg(&file).arg(trailing).status();
    assert!(status.expect("a shell").success());
    file
}

/// Runs `program` with its directory first on `PATH`, as uvx does.
fn run(sandbox: &Sandbox, program: &Path, args: &[&str]) -> String {
    let directory = program.parent().expect("a directory").display();
    let path = format!("{directory}:{}", std::env::var("PATH").expect("a PATH"));
    stdout_of(sandbox.program(program).env("PATH", path).args(args))
}

fn stdout_of(command: &mut Command) -> String {
    let output = command.output().expect("it starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("text")
}

fn delete_cache(sandbox: &Sandbox) {
    fs::remove_dir_all(sandbox.root().join("cache")).expect("a cache");
}

fn copy(sandbox: &Sandbox) -> PathBuf {
    sandbox.home().join("bin/foldout")
}

fn with_server() -> Sandbox {
    let sandbox = sandbox!();
    sandbox.put("log", long_log());
    write(&sandbox, CURSOR, json!({"mcpServers": {"files": sandbox.fake_server_entry(&[])}}));
    sandbox
}

fn entry(sandbox: &Sandbox) -> Value {
    read_json(sandbox.root().join(CURSOR))["mcpServers"]["files"].take()
}

/// jq runs in a worker, which foldout starts from its own file.
#[track_caller]
fn assert_folds_and_queries(client: &mut Client) {
    let outline = client.call("get", json!({"path": "log"}));
    assert_eq!(client.read(outline.handle(), json!({"jq": "length"})).body().trim(), "2000");
}

/// Stops the daemon that `connect` started, even if the test fails.
struct StartedDaemon<'a>(&'a Sandbox);

impl StartedDaemon<'_> {
    fn stop(&self) {
        let Ok(notice) = fs::read(self.0.home().join("daemon.json")) else { return };
        let notice: Value = serde_json::from_slice(&notice).expect("JSON");
        let pid = notice["pid"].as_u64().expect("a process id") as u32;
        signal(pid, "TERM");
        wait_for("the daemon to end", || (!is_running(pid)).then_some(()));
    }
}

impl Drop for StartedDaemon<'_> {
    fn drop(&mut self) {
        self.stop();
    }
}

#[test]
fn entries_outlast_the_cache_and_are_undone() {
    for (place, flags) in [(NPX, &[][..]), (UVX, &[]), (UNPACKED_WHEEL, &["--daemon"])] {
        let sandbox = with_server();
        sandbox.configure("listen: 127.0.0.1:0\n");
        let _daemon = StartedDaemon(&sandbox);
        let before = read(sandbox.root().join(CURSOR));
        let cached = unpack(&sandbox, place, "");

        let report = run(&sandbox, &cached, &[&["setup", "--dry-run"], flags].concat());
        assert!(report.contains("a copy of foldout") && !copy(&sandbox).exists(), "{report}");
        let setup = [&["setup", "--yes"], flags].concat();
        run(&sandbox, &cached, &setup);
        assert!(run(&sandbox, &cached, &setup).contains("Nothing to change."));
        delete_cache(&sandbox);
        assert_eq!(entry(&sandbox)["command"], json!(copy(&sandbox)));
        assert_folds_and_queries(&mut launch(&sandbox, &entry(&sandbox)));

        let report = run(&sandbox, &copy(&sandbox), &["setup", "--undo", "--yes"]);
        assert!(report.contains(&format!("Delete {}", copy(&sandbox).display())), "{report}");
        assert_eq!(read(sandbox.root().join(CURSOR)), before);
    }
}

#[test]
fn a_newer_version_replaces_a_running_copy_and_a_lasting_install_takes_over() {
    let sandbox = with_server();
    run(&sandbox, &unpack(&sandbox, NPX, ""), &["setup", "--yes"]);
    let written = entry(&sandbox);
    let mut running = launch(&sandbox, &written);

    let report = run(&sandbox, &unpack(&sandbox, UVX, "newer"), &["setup", "--yes"]);
    assert!(report.contains("replaces the copy"), "{report}");
    assert!(fs::read(copy(&sandbox)).unwrap().ends_with(b"newer"));
    assert_eq!(entry(&sandbox), written);
    assert_folds_and_queries(&mut running);
    assert_folds_and_queries(&mut launch(&sandbox, &written));

    sandbox.run(&["setup", "--yes"]).ok();
    assert_eq!(entry(&sandbox)["command"], json!(sandbox.binary().canonicalize().unwrap()));
}

#[test]
fn what_a_package_manager_has_installed_for_good_is_not_copied() {
    let sandbox = with_server();
    let global = unpack(&sandbox, "node/lib/node_modules/foldout/bin/linux-x64/foldout", "");
    let report = run(&sandbox, &global, &["setup", "--dry-run"]);
    assert!(report.contains(&format!("+ {} wrap", global.display())), "{report}");

    // As `uv tool install` and `pipx install` leave it.
    let in_environment = unpack(&sandbox, UVX, "");
    let link = sandbox.files().join("foldout");
    symlink(&in_environment, &link).unwrap();
    let path = std::env::join_paths([in_environment.parent().unwrap(), &sandbox.files()]).unwrap();
    stdout_of(sandbox.program(&in_environment).env("PATH", path).args(["setup", "--yes"]));
    assert_eq!(entry(&sandbox)["command"], json!(link));
    assert!(!copy(&sandbox).exists());
}

#[test]
fn a_service_outlasts_the_cache() {
    let sandbox = sandbox!();
    run(&sandbox, &unpack(&sandbox, UVX, ""), &["service", "--manager", "systemd", "install", "--no-start"]);
    delete_cache(&sandbox);
    let unit = read(sandbox.root().join(".config/systemd/user/foldout.service"));
    let program = unit.lines().find_map(|line| line.strip_prefix("ExecStart=\"")?.split('"').next()).unwrap();
    assert!(run(&sandbox, Path::new(program), &["--version"]).starts_with("foldout "));
}

#[test]
fn what_a_package_manager_adds_to_path_is_not_passed_on() {
    let sandbox = sandbox!();
    let cached = unpack(&sandbox, UVX, "");
    let scripts = cached.parent().unwrap();
    let of_uvx = format!("{}:/usr/bin:/bin", scripts.display());
    let mut print_path = sandbox.program(&cached);
    print_path.args(["run", "printenv", "PATH"]).env("UV", "/bin/uv").env("PATH", &of_uvx);
    assert_eq!(stdout_of(&mut print_path).trim(), "/usr/bin:/bin");
    assert_eq!(stdout_of(print_path.env("VIRTUAL_ENV", scripts.parent().unwrap())).trim(), of_uvx);

    let mut install = sandbox.command(&["service", "--manager", "systemd", "install", "--no-start"]);
    stdout_of(install.env("npm_command", "exec").env("PATH", "/tmp/node_modules/.bin:/usr/bin"));
    let unit = read(sandbox.root().join(".config/systemd/user/foldout.service"));
    assert!(unit.contains("\"PATH=/usr/bin\""), "{unit}");
}

/// The command that `outline` offers to an agent with no foldout on its PATH, and what that prints.
fn follow_up(sandbox: &Sandbox, outline: &str) -> (String, String) {
    let (_, program) = outline.trim_end().rsplit_once("it is ").expect("a note on where foldout is");
    let line = format!("{program} read {} raw --all", Reply::from_text(outline).handle());
    (format!("{program} read"), stdout_of(sandbox.program("sh").args(["-c", &line])))
}

#[test]
fn an_agent_is_told_of_a_foldout_that_it_can_and_may_run() {
    let sandbox = with_server();
    let cached = unpack(&sandbox, UVX, "");
    for args in [&["outline", "log"][..], &["run", "cat", "log"]] {
        assert_eq!(follow_up(&sandbox, &run(&sandbox, &cached, args)).1, long_log());
    }
    run(&sandbox, &cached, &["setup", "claude", "--hooks", "--yes"]);
    delete_cache(&sandbox);

    let settings = read_json(sandbox.root().join(".claude/settings.json"));
    let hook = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let event = json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": {"stdout": long_log()}});
    let event = fs::File::open(sandbox.put("event", event.to_string())).unwrap();
    let answer = stdout_of(sandbox.program("sh").args(["-c", hook]).stdin(event));
    let answer: Value = serde_json::from_str(&answer).unwrap();
    let outline = answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().unwrap();
    let (command, printed) = follow_up(&sandbox, outline);
    assert_eq!(printed, long_log());
    assert!(
        settings["permissions"]["allow"].as_array().unwrap().contains(&json!(format!("Bash({command}:*)")))
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_running_foldout_starts_workers_and_the_daemon_after_its_file_is_gone() {
    let sandbox = with_server();
    sandbox.configure(json!({"listen": "127.0.0.1:0", "servers": {"files": entry(&sandbox)}}));
    let daemon = StartedDaemon(&sandbox);
    let cached = unpack(&sandbox, NPX, "");
    let wrap = [vec!["wrap".to_owned(), "--".to_owned()], sandbox.fake_server(&[])].concat();
    let mut clients = [json!(wrap), json!(["connect", "files"])].map(|args| {
        launch(&sandbox, &json!({"command": cached, "args": args, "env": {"FOLDOUT_HOME": sandbox.home()}}))
    });
    delete_cache(&sandbox);
    daemon.stop();
    clients.iter_mut().for_each(assert_folds_and_queries);
}

#[test]
fn an_entry_that_starts_foldout_through_a_package_manager_is_not_wrapped_again() {
    let sandbox = sandbox!();
    let servers = json!({
        "a": {"command": "npx", "args": ["-y", "/opt/foldout-0.1.0.tgz", "wrap", "--", "files"]},
        "b": {"command": "uvx", "args": ["foldout==0.1.0", "connect"]},
    });
    write(&sandbox, CURSOR, json!({"mcpServers": servers}));
    let report = sandbox.run(&["setup", "--yes"]).ok();
    assert_eq!(report.matches("is already behind foldout").count(), 2, "{report}");
    assert!(report.contains("Nothing to change."), "{report}");
}
