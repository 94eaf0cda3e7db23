//! What is said of a list of records in any data format. Also records for other tests, and short ways to
//! ask about a text.

use foldout_detectors::{Kind, describe_run, digest, label, to_json};
use serde_json::{Value, json};

use crate::support::{children, root};

pub fn issues(count: usize) -> Vec<Value> {
    let issue = |n: usize| {
        json!({
            "number": 5512 - n,
            "title": format!("Crash in {} {}", ["sync", "login", "export"][n % 3], n * 37 % 101),
            "state": if n % 4 == 3 { "closed" } else { "open" },
            "comments": n * 7 % 23,
            "user": {"login": format!("bot{}", n * 11 % 50), "id": n * 7919 % 1000},
            "labels": ["bug"],
            "created_at": format!("2026-{:02}-{:02}T10:00:00Z", 12 - n / 28 % 12, 28 - n % 28),
            "body": "It stops after the second try, and the log says nothing about the cause. é漢🙂",
        })
    };
    (0..count).map(issue).collect()
}

pub fn kind_of(text: &str) -> Kind {
    root(text, "").format.kind
}

/// What jq would be given.
pub fn json_of(text: &str, file_name: &str) -> Value {
    let json = to_json(text, &root(text, file_name)).expect("it is data");
    serde_json::from_str(&json).unwrap_or_else(|error| panic!("{error}: {json}"))
}

fn highlights(text: &str) -> Vec<String> {
    let root = root(text, "");
    let highlights = digest(text, &root, &children(text, &root)).highlights;
    highlights.into_iter().map(|highlight| highlight.text).collect()
}

/// The summary and the notes of a list.
fn figures(text: &str) -> Vec<String> {
    let root = root(text, "");
    let digest = digest(text, &root, &children(text, &root));
    digest.summary.into_iter().chain(digest.notes).collect()
}

fn labels(text: &str) -> Vec<(String, String)> {
    let labels = children(text, &root(text, "")).into_iter().map(|child| label(text, &child));
    labels.map(|label| (label.title, label.summary)).collect()
}

fn list(count: usize, record: impl Fn(usize) -> Value) -> String {
    (0..count).map(record).collect::<Value>().to_string()
}

#[test]
fn a_failure_deep_in_a_record_is_shown_with_its_names() {
    let pod = |n: usize| {
        let (ready, state) = match n {
            40 | 41 => {
                ("False", json!({"waiting": {"reason": "CrashLoopBackOff", "message": "back-off 5m"}}))
            }
            60 => ("False", json!({"terminated": {"exitCode": 137, "reason": "OOMKilled"}})),
            _ => (if n == 70 { "False" } else { "True" }, json!({"running": {}})),
        };
        json!({"metadata": {"name": format!("web-{n}")}, "status": {
            "conditions": [{"type": "Ready", "status": ready, "reason": "NodeLost"}],
            "containerStatuses": [{"name": "app", "state": state}],
        }})
    };
    let text = format!(r#"{{"kind": "List", "items": {}}}"#, list(90, pod));
    let wanted = [
        "web-40 › app — state.waiting.reason: CrashLoopBackOff; back-off 5m",
        "web-60 › app — state.terminated.reason: OOMKilled, exitCode: 137",
        "web-70 — Ready: False (NodeLost)",
        "more failures like `state.waiting.reason: CrashLoopBackOff`: web-41 (4 failed records in all)",
    ];
    assert_eq!(highlights(&text), wanted);
}

#[test]
fn a_sentence_before_the_data_hides_no_failure() {
    let jobs = list(90, |n| json!({"name": format!("job{n}"), "run": {"exitCode": usize::from(n == 7)}}));
    assert_eq!(highlights(&format!("Found:\n{jobs}")), ["Found:", "job7 — run.exitCode: 1"]);
}

#[test]
fn an_array_named_as_json_lines_is_that_array() {
    assert_eq!(json_of(&json!(issues(3)).to_string(), "issues.jsonl"), json!(issues(3)));
}

#[test]
fn the_message_of_another_thing_is_no_cause() {
    let run =
        json!({"name": "CI", "conclusion": "failure", "head_commit": {"message": "Tidy up. ".repeat(30)}});
    assert_eq!(highlights(&json!([run]).to_string()), ["CI — conclusion: failure"]);
}

#[test]
fn harmless_things_are_no_failures() {
    for harmless in [
        json!({"title": "Build failed with an error", "state": "open", "priority": "critical"}),
        json!({"error": null, "errors": [], "err": {}, "exception": "", "failure": "none", "exitCode": 0}),
        json!({"status": "NO_ERROR", "expectedStatus": "failed", "outcome": "xfailed"}),
        json!({"conditions": [{"type": "Failed", "status": "False"}, {"type": "DiskPressure", "status": "False"}]}),
        json!({"conditions": [{"type": "Ready", "status": "False", "reason": "PodCompleted"}]}),
        json!({"lastState": {"terminated": {"exitCode": 1}}, "spec": {"restartPolicy": "OnFailure"}}),
        json!({"logging": {"level": "error"}, "rules": {"no-eval": "error"}, "theme": {"error": "#f00"}}),
        json!({"errors": [{"shape": "NotFoundException"}], "error": {"type": "string"}}),
        json!({"status": "passed", "attempts": [{"status": "failed"}, {"status": "passed"}]}),
        json!({"conditions": [{"isSet": "region"}], "error": "Region must not be set"}),
        json!({"name": "mean", "error": 0.25, "failed": 0}),
    ] {
        assert_eq!(highlights(&list(5, |_| harmless.clone())), [""; 0], "{harmless}");
    }
}

#[test]
fn test_reports_name_the_failed_test_and_its_message() {
    let around = |passed: &str, failed: &str| [&passed.repeat(200), failed, &passed.repeat(200)].concat();
    let junit = around(
        "<testcase name=\"adds\"/>\n",
        "<testcase name=\"rounds\"><failure message=\"3 is not 4\">at Tax</failure></testcase>\n",
    );
    let trx = around(
        "<UnitTestResult testName=\"adds\" outcome=\"Passed\"/>\n",
        "<UnitTestResult testName=\"rounds\" outcome=\"Failed\"><Output><ErrorInfo>\
         <Message>3 is not 4</Message></ErrorInfo></Output></UnitTestResult>\n",
    );
    let nunit = around(
        "<test-case name=\"adds\" result=\"Passed\"/>\n",
        "<test-case name=\"rounds\" result=\"Failed\"><failure><message><![CDATA[3 is not 4]]></message>\
         </failure></test-case>\n",
    );
    let jest = json!({"testResults": [{"name": "tax.js", "status": "failed", "assertionResults": [
        {"title": "adds", "status": "passed", "failureMessages": []},
        {"title": "rounds", "status": "failed", "failureMessages": ["\u{1b}[2m3 is not 4\u{1b}[22m"]},
    ]}]});
    let reports = [
        (
            format!("<testsuites><testsuite name=\"Tax\">{junit}</testsuite></testsuites>"),
            "Tax › rounds — failure: ",
        ),
        (format!("<TestRun><Times/><Results>{trx}</Results></TestRun>"), "rounds — outcome: Failed; "),
        (
            format!("<test-run><test-suite name=\"Tax\" result=\"Failed\">{nunit}</test-suite></test-run>"),
            "Tax › rounds — failure: ",
        ),
        (jest.to_string(), "tax.js › rounds — failureMessages: "),
    ];
    for (report, start) in reports {
        assert_eq!(highlights(&report), [format!("{start}3 is not 4")]);
    }
}

#[test]
fn rare_values_and_a_last_cursor_are_shown() {
    let text = list(900, |n| {
        json!({
            "name": format!("user{}", n * 7 % 900),
            "account": if n == 412 { "suspended" } else { "active" },
            "note": (n == 600).then_some("call first"),
            "cursor": if n == 899 { "c900" } else { "" },
        })
    });
    let wanted = [
        "900 records; account: active 899, suspended 1 (user184)",
        "note: only in 1 of 900: \"call first\" (user600)",
    ];
    assert_eq!(figures(&text), wanted);
    assert_eq!(highlights(&text), ["cursor: \"c900\""]);
}

#[test]
fn a_list_of_many_kinds_is_counted_by_kind() {
    let object = |n: usize| {
        let kind = char::from(b'A' + (n % 14) as u8);
        format!(
            "---\nkind: Kind{kind}\nmetadata:\n  name: web\nstatus:\n  phase: {}\n",
            ["Bound", "Active"][n % 2]
        )
    };
    let summary = &figures(&(0..140).map(object).collect::<String>())[0];
    assert!(
        summary.starts_with("140 documents; kind: KindA 10, ") && summary.ends_with("KindN 10"),
        "{summary}"
    );
}

#[test]
fn a_list_too_long_to_count_has_no_figures_but_still_shows_a_failure() {
    let item = |n: usize| {
        let state = if n == 4321 { "failed" } else { ["done", "held"][n % 2] };
        format!("- name: job{n}\n  state: {state}\n  log: {}\n", "x".repeat(900))
    };
    let text: String = (0..5000).map(item).collect();
    assert_eq!(figures(&text), ["5,000 records"]);
    assert_eq!(highlights(&text), ["job4321 — state: failed"]);
}

#[test]
fn titles_tell_records_apart_and_rows_have_the_same_columns() {
    let series = list(
        90,
        |n| json!({"metric": {"__name__": "up", "instance": format!("host{n}:9100")}, "value": [1, "1"]}),
    );
    assert_eq!(labels(&series)[7].0, "host7:9100");

    let builds = list(60, |n| {
        let agent = if n == 1 { "a".repeat(70) } else { format!("agent{}", n % 5) };
        json!({"_class": "Build", "number": n, "displayName": format!("#{n}"), "agent": agent, "result": "SUCCESS"})
    });
    let labels = labels(&builds);
    assert_eq!(labels[7], ("#7".into(), "result: SUCCESS, agent: agent2".into()));
    assert!(labels[1].1.starts_with("result: SUCCESS, agent: \"aaa"), "{:?}", labels[1]);
}

#[test]
fn the_ranges_of_a_browser_table_are_named_by_what_differs() {
    let row = |n: usize| {
        format!("- row [ref=r{n}]:\n  - checkbox \"Select\" [ref=s{n}]\n  - cell \"user{n}\" [ref=c{n}]\n")
    };
    let text: String = (0..60).map(row).collect();
    let root = root(&text, "");
    let ends = describe_run(&text, &root, &children(&text, &root), &[0..30, 30..60]);
    assert_eq!(ends[1], "r30 \"user30\" … r59 \"user59\"");
}

#[test]
fn stray_quotes_spoil_neither_the_type_nor_the_count() {
    for spoiled in [&[0][..], &[150], &[299], &[10, 200], &[10, 11]] {
        let mut text = list(300, |n| json!({"id": n, "name": format!("user{n}")}));
        for n in spoiled {
            text = text.replace(&format!("\"user{n}\""), "\"a 5\" disk\"");
        }
        assert_eq!(kind_of(&text), Kind::Json);
        assert_eq!(figures(&text)[0], "300 records");
        assert_eq!(labels(&text)[spoiled[0]].0, format!("{} a 5\" disk", spoiled[0]));
        assert_eq!(highlights(&text), [""; 0]);
        assert_eq!(highlights(&format!(r#"{{"items": {text}, "next": "p2"}}"#)), ["next: \"p2\""]);
    }
}

#[test]
fn a_syntax_error_is_not_called_a_cut() {
    let text = list(900, |n| json!({"id": n})).replace("},{\"id\":800", "} {\"id\":800");
    assert_eq!(
        highlights(&text),
        ["the JSON has a syntax error here, and the rest is neither split nor counted"]
    );
}

#[test]
fn no_yaml_document_is_dropped() {
    for (text, wanted) in [
        ("--- a note\n...\nb: 1\n", json!(["a note", {"b": 1}])),
        ("a: 1\n...\nb: 2\n...\n", json!([{"a": 1}, {"b": 2}])),
        ("a: 1\n--- |\n  text\n--- 3\n", json!([{"a": 1}, "text\n", 3])),
        ("a: 1\r---\rb: 2\r", json!([{"a": 1}, {"b": 2}])),
        ("%YAML 1.2\n--- !thing\na: 1\n...\n%YAML 1.2\n--- # next\nb: 2\n", json!([{"a": 1}, {"b": 2}])),
    ] {
        assert_eq!(json_of(text, "a.yaml"), wanted, "{text}");
    }
}

#[test]
fn a_record_whose_fields_cannot_all_be_read_leaves_its_list_without_figures() {
    let record = |n: usize| format!(r#"{{"id":{n},"state":"{}"}}"#, ["open", "closed"][n % 2]);
    let sound = format!("[{}]", (0..900).map(record).collect::<Vec<_>>().join(","));
    let summary = |text: &str| {
        let whole = root(text, "");
        digest(text, &whole, &children(text, &whole)).summary
    };
    assert_eq!(summary(&sound).as_deref(), Some("900 records; state: open 450, closed 450"));
    assert_eq!(summary(&sound.replace(r#""id":700,"#, r#""id":700 "#)).as_deref(), Some("900 records"));
}
