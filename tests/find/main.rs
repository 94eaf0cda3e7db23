//! What needs the real binary to be tested: hostile content, worker processes, and commands as stages.

mod hostile;
#[cfg(target_os = "linux")]
mod workers;

use foldout_test_support::{Reply, Sandbox, repository, sandbox};
use serde_json::{Value, json};

fn rows() -> String {
    json!((0..2000).map(|at| json!({"id": at, "name": format!("row {at}")})).collect::<Vec<_>>()).to_string()
}

fn contacts() -> String {
    let card = |at| {
        format!("BEGIN:VCARD\r\nFN:Désk {at}\r\nORG:Floor {at}\r\nNOTE:{}\r\nEND:VCARD\r\n", "x ".repeat(400))
    };
    (0..30).map(card).collect()
}

fn outline(sandbox: &Sandbox, text: &str) -> Reply {
    Reply::from_text(&sandbox.run_with_input(&["outline"], text).ok())
}

fn with_command(config: &Value) -> Sandbox {
    let sandbox = sandbox!();
    let stages = json!([{"type": "command", "config": config}, {"type": "section-split"}]);
    sandbox.configure(json!({"model": "mine", "models": {"mine": stages}}));
    sandbox
}

#[test]
fn a_jq_program_that_loops_recurses_or_balloons_is_stopped_and_the_proxy_carries_on() {
    let sandbox = sandbox!();
    sandbox.configure(json!({"limits": {"jqMs": 3000, "jqBytes": 500_000_000}}));
    sandbox.put("rows", rows());
    let mut client = sandbox.wrap(&[]);
    let handle = client.call("get", json!({"path": "rows"})).handle().to_owned();
    for (program, cause) in [
        ("last(repeat(1))", "limits.jqMs"),
        ("def f: f + 1; f", "Look for a loop"),
        (r#""ab" * 1000000000"#, "memory"),
    ] {
        let reply = client.call("read_section", json!({"result": handle, "jq": program}));
        assert!(reply.is_error() && reply.body().contains(cause), "{program}: {}", reply.body());
        assert_eq!(client.read(&handle, json!({"jq": "length"})).body(), "2000");
    }
}

#[test]
fn the_example_stage_splits_its_format_and_leaves_others_alone() {
    let sandbox = sandbox!();
    let folder = repository().join("examples/stage");
    let config = std::fs::read_to_string(folder.join("config.yaml")).expect("the example's config");
    sandbox.configure(config.replace("examples/stage", &folder.to_string_lossy()));

    let cards = outline(&sandbox, &contacts());
    assert!(cards.body().starts_with("30 sections:\n[1] Désk 0 — Floor 0\n"), "{}", cards.body());
    let card = sandbox.run(&["read", cards.handle(), "Désk 17", "--all"]).ok();
    assert!(card.starts_with("BEGIN:VCARD\r\nFN:Désk 17\r\n") && card.trim_end().ends_with("END:VCARD"));
    assert!(outline(&sandbox, &rows()).body().contains("2,000 records"));
}

#[test]
fn a_command_that_hangs_fails_or_lies_costs_only_its_structure() {
    for script in ["exec sleep 600", "exit 3", "echo nonsense", r#"echo '[{"start": 9, "end": 99999999}]'"#] {
        let sandbox = with_command(&json!({"command": "sh", "args": ["-c", script], "timeoutMs": 500}));
        assert!(outline(&sandbox, &rows()).body().contains("2,000 records"), "{script}");
    }
    let sandbox = with_command(&json!({"command": "no-such-program"}));
    assert!(outline(&sandbox, &rows()).body().contains("2,000 records"));
}

#[test]
fn code_that_overruns_its_deadline_is_plain_text_and_whole() {
    let sandbox = sandbox!();
    sandbox.configure(json!({"limits": {"parseMs": 1}}));
    let code: String = (0..20_000).map(|at| format!("def f{at}(x):\n    return x + {at}\n\n\n")).collect();
    let reply =
        Reply::from_text(&sandbox.run(&["outline", &sandbox.put("a.py", &code).to_string_lossy()]).ok());
    assert_eq!(reply.header("type"), Some("prose"));
    assert_eq!(sandbox.run(&["read", reply.handle(), "raw", "--all"]).ok(), code);
}
