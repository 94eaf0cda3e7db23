//! `foldout analyze`.

use std::fs;

use foldout_test_support::{Sandbox, repository, sandbox};
use serde_json::{Value, json};

use crate::assert_has;

const CSV: &str = "id,status,hours,agent_id\n1,open,2.5,7\n2,open,,7\n3,closed,4,8\n4,open,5.5,8\n";

fn records() -> Value {
    let record =
        |id, status, hours, agent| json!({"id": id, "status": status, "hours": hours, "agent_id": agent});
    json!([
        record(1, "open", Some(2.5), 7),
        record(2, "open", None, 7),
        record(3, "closed", Some(4.0), 8),
        record(4, "open", Some(5.5), 8),
    ])
}

pub fn analyze(sandbox: &Sandbox, args: &[&str]) -> Value {
    serde_json::from_str(&sandbox.run(&[&["analyze", "--json"], args].concat()).ok()).unwrap()
}

#[test]
fn every_format_gives_the_same_findings() {
    let sandbox = sandbox!();
    let lines: String = records().as_array().unwrap().iter().map(|record| format!("{record}\r\n")).collect();
    sandbox.put("t.json", records().to_string());
    sandbox.put("t.jsonl", lines);
    sandbox.put("t.csv", CSV);
    sandbox.put("t.tsv", CSV.replace(',', "\t"));
    sandbox.put("t.txt", json!({"total": 4, "data": {"items": records()}}).to_string());

    let findings = |file| analyze(&sandbox, &[file, "--strategy", "distribution,coverage,temporal"]);
    let expected = findings("t.json");
    assert_eq!(expected["distribution"]["category"], "page_summary:distribution");
    assert_eq!(expected["distribution"]["metadata"]["numericStats"]["hours"]["avg"], 4);
    assert_eq!(expected["temporal"], json!({"skipped": "no field holds dates that start YYYY-MM-DD"}));
    for file in ["t.jsonl", "t.csv", "t.tsv", "t.txt"] {
        assert_eq!(findings(file), expected, "{file}");
    }
}

#[test]
fn data_with_a_flaw_gives_the_rows_and_the_note_that_jq_gets() {
    let sandbox = sandbox!();
    let pretty = serde_json::to_string_pretty(&records()).unwrap();
    let lines: String = records().as_array().unwrap().iter().map(|record| format!("{record}\n")).collect();
    for (text, note) in [
        (pretty.trim_end_matches(']').to_owned(), "is cut off"),
        (lines.replacen("}\n", "}\nWARN slow\n", 1), "`WARN slow` in line 2"),
        (format!("{CSV}Total,,12,\n").replace('\n', "\r"), "the total row"),
    ] {
        let output = sandbox.run_with_input(&["analyze", "-"], &text);
        assert_has(&output.stderr, note);
        assert_has(&output.ok(), "4 `data` records");
    }
}

#[test]
fn findings_are_printed_for_people() {
    let output =
        sandbox!().run_with_input(&["analyze", "-", "--strategy", "distribution,coverage"], CSV).ok();
    insta::assert_snapshot!(output, @r"
    ## distribution
    Distribution of 4 `data` records. Counts of status: open (3), closed (1); agent_id: 7 (2), 8 (2). Numbers in hours: 2.5 to 5.5, average 4, median 4.

    ## coverage
    Missing data in 4 `data` records: 3 of 4 fields are always filled. Sometimes empty: hours 25%.
    ");
}

#[test]
fn bad_input_names_its_cause() {
    let sandbox = sandbox!();
    for (input, fault) in
        [("", "empty"), ("[1,\n{", "line 2"), ("just words", "no array of objects or table")]
    {
        assert_has(&sandbox.run_with_input(&["analyze", "-"], input).err(), fault);
    }
    assert_has(&sandbox.run(&["analyze", "absent.json"]).err(), "absent.json");
    assert_has(&sandbox.run_with_input(&["analyze", "-", "--strategy", "anomoly"], "[]").err(), "anomaly");
}

#[test]
fn the_example_strategy_needs_only_to_be_copied_and_only_once() {
    let sandbox = sandbox!();
    let (example, folder) =
        (repository().join("examples/helpdesk/strategies/workload.yaml"), sandbox.home().join("strategies"));
    fs::create_dir(&folder).unwrap();
    fs::copy(&example, folder.join("first.yaml")).unwrap();
    sandbox.put("t.csv", CSV);
    let found = analyze(&sandbox, &["t.csv", "--strategy", "workload", "--option", "top=1"]);
    assert_eq!(found["workload"]["finding"], "Busiest agents: agent 8 with 6 hours.");

    sandbox.configure(json!({"strategies": [example]}));
    let clash = sandbox.start_wrap(&[], &sandbox.fake_server(&[])).close();
    assert!(!clash.success());
    assert_has(&sandbox.log(), "first.yaml and by");
    assert_has(&sandbox.log(), "workload.yaml");
}

#[test]
fn jq_that_never_ends_is_stopped() {
    let sandbox = sandbox!();
    let spin = sandbox.put("spin.yaml", "{name: spin, description: d, finding: 'last(repeat(1))'}");
    sandbox.configure(json!({"strategies": [spin], "limits": {"jqMs": 300}}));
    let output = sandbox.run_with_input(&["analyze", "-", "--strategy", "spin,coverage"], CSV);
    assert_has(&output.stdout, "jqMs");
    assert_has(&output.stdout, "3 of 4 fields");
    assert_has(&output.err(), "these strategies failed: spin");
}
