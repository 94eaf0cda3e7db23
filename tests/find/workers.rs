//! Worker processes: when they end, whose turn it is, and what counts against their limits.

use std::path::PathBuf;
use std::time::Duration;

use foldout_stages::{Block, Engine, Hints, Query, Settings};
use foldout_test_support::{Client, Sandbox, sandbox, wait_for};
use serde_json::{Value, json};

use crate::rows;

const ENDLESS_PROGRAM: &str = "last(repeat(1))";
/// No engine but the slowest can run this, and that takes minutes for a megabyte of [`coin_flips`].
const SLOW_REGEX: &str = "/[01]*1[01]{900}[2-9]/";
/// Longer than any test waits, so that only a cancellation can end the work in time.
const AN_HOUR_MS: u64 = 3_600_000;

/// One line of ones and zeros that never repeats.
fn coin_flips() -> String {
    (0..125_000_u64)
        .map(|at| format!("{:08b}", at.pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56))
        .collect()
}

fn folded(sandbox: &Sandbox, limits: &Value, text: &str) -> (Client, String) {
    sandbox.configure(json!({"limits": limits}));
    sandbox.put("result", text);
    let mut client = sandbox.wrap(&[]);
    let handle = client.call("get", json!({"path": "result"})).handle().to_owned();
    (client, handle)
}

/// A field of `/proc/PID/status`.
fn status(pid: u32, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?.parse().ok()
}

fn workers_of(parent: u32) -> usize {
    let processes = std::fs::read_dir("/proc").expect("Linux has it").flatten();
    let pids = processes.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
    let children = pids.filter(|&pid| status(pid, "PPid:") == Some(parent.into()));
    let is_worker = |pid: &u32| {
        std::fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.ends_with(b"worker\0"))
    };
    children.filter(is_worker).count()
}

#[test]
fn cancelling_jq_or_a_regex_ends_its_worker() {
    let sandbox = sandbox!();
    let (mut client, handle) =
        folded(&sandbox, &json!({"jqMs": AN_HOUR_MS, "searchMs": AN_HOUR_MS}), &coin_flips());
    for (argument, value) in [("jq", ENDLESS_PROGRAM), ("search", SLOW_REGEX)] {
        let id = client.begin_call("read_section", json!({"result": handle, argument: value}));
        wait_for("a worker to start", || (workers_of(client.pid()) == 1).then_some(()));
        client.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
        wait_for("the worker to end", || (workers_of(client.pid()) == 0).then_some(()));
    }
}

#[test]
fn a_slow_regex_is_stopped_and_the_next_is_answered() {
    let sandbox = sandbox!();
    let (mut client, handle) = folded(&sandbox, &json!({"searchMs": 1000}), &coin_flips());
    let reply = client.call("read_section", json!({"result": handle, "search": SLOW_REGEX}));
    assert!(reply.is_error() && reply.text.contains("limits.searchMs"), "{}", reply.text);
    assert!(client.read(&handle, json!({"search": "/[2-9]/"})).body().starts_with("0 lines match"));
}

#[test]
fn endless_jq_delays_no_parse_and_no_search() {
    let sandbox = sandbox!();
    let (mut client, handle) = folded(&sandbox, &json!({"jqMs": AN_HOUR_MS}), &rows());
    let ids: Vec<u64> = (0..6)
        .map(|_| client.begin_call("read_section", json!({"result": handle, "jq": ENDLESS_PROGRAM})))
        .collect();
    wait_for("every jq slot to be taken", || (workers_of(client.pid()) == 4).then_some(()));

    sandbox.put("a.py", python());
    assert_eq!(client.call("get", json!({"path": "a.py"})).header("type"), Some("code"));
    assert!(client.read(&handle, json!({"search": "/row 77\\b/"})).body().contains("row 77"));
    for id in ids {
        client.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    }
    wait_for("all but the idle worker to end", || (workers_of(client.pid()) <= 1).then_some(()));
}

#[test]
fn toml_is_turned_into_json_outside_the_proxy() {
    let sandbox = sandbox!();
    let toml: String = (0..60_000).map(|at| format!("[[p]]\nid = {at}\nstate = \"open\"\n\n")).collect();
    let (mut client, handle) = folded(&sandbox, &json!({"parseMs": AN_HOUR_MS, "jqMs": AN_HOUR_MS}), &toml);
    let peak_kb = |client: &Client| status(client.pid(), "VmHWM:").expect("it is running");
    let before = peak_kb(&client);
    assert_eq!(client.read(&handle, json!({"jq": ".p | length"})).body(), "60000");
    // Parsing it takes over twenty times its size.
    assert!(peak_kb(&client) - before < 8 * toml.len() as u64 / 1000);
}

fn python() -> String {
    (0..1000).map(|at| format!("def step_{at}(value):\n    return value + {at}\n\n\n")).collect()
}

/// An engine whose workers are started by this shell `script`, which has the binary as `$0`.
fn engine(script: &str, settings: Settings) -> Engine {
    let args = ["-c", script, env!("CARGO_BIN_EXE_foldout")].map(String::from).to_vec();
    let settings = Settings { worker: Some((PathBuf::from("/bin/sh"), args)), ..settings };
    Engine::new(foldout_cache::in_memory(), None, settings).expect("valid settings")
}

async fn header_of_python(engine: &Engine) -> String {
    let block = Block { hints: Hints { file_name: Some("a.py".into()), mime: None }, ..Block::default() };
    let handle = engine.put("a", python(), vec![block], "tree").await.expect("it is stored");
    engine.read("a", &handle, &Query::default()).await.expect("an outline").header
}

#[tokio::test]
async fn time_in_which_a_worker_does_not_run_counts_against_no_limit() {
    let limit = Duration::from_millis(1500);
    let settings = Settings { parse_time: limit, jq_time: limit, ..Settings::default() };
    let engine = engine(r#"/bin/sleep 3; exec "$0" worker"#, settings);
    let (header, answer) = tokio::join!(header_of_python(&engine), engine.jq(". + 1", "1".into()));
    assert!(header.contains(" type=code "), "{header}");
    assert_eq!(answer.expect("it runs"), "2\n");
}

#[tokio::test]
async fn code_whose_worker_died_is_parsed_when_it_comes_again() {
    let sandbox = sandbox!();
    let mark = sandbox.files().join("died once");
    let script = format!(r#"[ -e '{0}' ] && exec "$0" worker; : > '{0}'"#, mark.display());
    let engine = engine(&script, Settings { parse_time: Duration::from_secs(60), ..Settings::default() });
    for expected in [" type=prose ", " type=code "] {
        let header = header_of_python(&engine).await;
        assert!(header.contains(expected), "{header}");
    }
}

#[tokio::test]
async fn one_owner_cannot_starve_another() {
    let settings = Settings { jq_time: Duration::from_millis(AN_HOUR_MS), ..Settings::default() };
    let engine = engine(r#"exec "$0" worker"#, settings);
    let run = async |owner: &str, program: &str| engine.jq_for(owner, program, "[1, 2]".into()).await;
    let flood = futures_util::future::join_all((0..8).map(|_| run("greedy", ENDLESS_PROGRAM)));
    tokio::select! {
        // The flood is polled first, and so takes every slot that it can.
        biased;
        _ = flood => panic!("these never end"),
        answer = run("modest", "length") => assert_eq!(answer.expect("it runs"), "2\n"),
        () = tokio::time::sleep(Duration::from_secs(90)) => panic!("the other owner is still waiting"),
    }
}
