use foldout_detectors::{Digest, Kind, digest};

use serde_json::json;

use super::sample;
use crate::support::{children, root, tree};

fn digest_of(text: &str) -> Digest {
    let root = root(text, "");
    assert_eq!(root.format.kind, Kind::Log);
    digest(text, &root, &children(text, &root))
}

fn highlights(text: &str) -> Vec<String> {
    digest_of(text).highlights.into_iter().map(|highlight| highlight.text).collect()
}

fn line(second: usize, message: &str) -> String {
    format!("2026-03-04T10:{:02}:{:02}Z {message}\n", second / 60 % 60, second % 60)
}

#[test]
fn colour_changes_nothing() {
    for name in ["service.log", "cargo.log", "pytest.log", "actions.log", "change.diff", "history.txt"] {
        let paint =
            |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("\x1b[31m{line}\x1b[m\n") };
        let coloured: String = sample(name).lines().map(paint).collect();
        assert_eq!(tree(&coloured, ""), tree(sample(name), ""), "{name}");
    }
}

#[test]
fn a_flood_of_one_error_does_not_hide_another() {
    let user =
        |n: usize| n.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect::<String>();
    let message = |n| {
        if n == 700 { "ERROR disk is full".to_owned() } else { format!("ERROR no such user {}", user(n)) }
    };
    let text: String = (0..1_000).map(|n| line(n, &message(n))).collect();
    assert_eq!(
        highlights(&text),
        [
            "2026-03-04T10:00:00Z ERROR no such user a (and 998 like it)",
            "2026-03-04T10:11:40Z ERROR disk is full"
        ]
    );
}

#[test]
fn the_last_of_many_errors_is_shown() {
    let text: String = (1..20).map(|n| line(n, &format!("ERROR {}", "again ".repeat(n)))).collect();
    assert!(
        highlights(&(text + &line(30, "ERROR giving up"))).iter().any(|text| text.ends_with("giving up"))
    );
}

#[test]
fn templates_are_counted_and_a_line_like_no_other_is_shown() {
    let message = |n: usize| match n {
        400 => "INFO leader changed".to_owned(),
        _ => format!("INFO {} served request id={n} in {} ms", ["web", "api"][n % 2], n % 90),
    };
    let text: String = (0..1_000).map(|n| line(n, &message(n))).collect();
    assert_eq!(digest_of(&text).notes, ["999× INFO <*> served request id=<*> in <*> ms"]);
    assert_eq!(highlights(&text), ["2026-03-04T10:06:40Z INFO leader changed"]);
}

#[test]
fn errors_are_found_in_the_usual_formats() {
    let formats = [
        ("Mar  4 10:00:01 host kettle[7]: started", "Mar  4 10:00:02 host kettle[7]: Failed to bind"),
        ("I0304 10:00:01.000001 7 main.go:9] no error", "E0304 10:00:02.000001 7 main.go:9] lost lease"),
        (
            "time=2026-03-04T10:00:01Z level=info msg=\"error page\"",
            "time=2026-03-04T10:00:02Z level=error msg=lost",
        ),
        ("2026-03-04 10:00:01.1 | INFO | up", "2026-03-04 10:00:02.1 | ERROR | down"),
        ("[INFO] Building kettle", "[ERROR] Queue.java:[3,1] no symbol"),
        ("[ 1.000001] usb 1-1: new device", "[ 2.000001] kettle[7]: segfault at 0"),
        (
            "::1 - - [04/Mar/2026:10:00:01 +0000] \"GET /error HTTP/1.1\" 200 5",
            "::1 - - [04/Mar/2026:10:00:02 +0000] \"GET / HTTP/1.1\" 502 5",
        ),
        ("03-04 10:00:01.120 70 71 I Lens: no error", "03-04 10:00:02.120 70 71 E Lens: table is empty"),
        ("I/Lens( 70): Error: none", "E/Lens( 70): table is empty"),
        ("[I 10:00:01 Hub] started", "[E 10:00:02 Hub] lost a kernel"),
        ("2026/03/04 10:00:01 stored a batch", "2026/03/04 10:00:02 ERROR lease expired"),
        ("2026-03-04 10:00:01 queue.py:88: INFO up", "2026-03-04 10:00:02 queue.py:90: ERROR down"),
        (
            "ts=2026-03-04T10:00:01Z msg=\"ERROR page served\" level=info",
            "ts=2026-03-04T10:00:02Z msg=lost level=error",
        ),
        (
            "[GIN] 2026/03/04 - 10:00:01 | 200 | 500 ms | GET \"/error\"",
            "[GIN] 2026/03/04 - 10:00:02 | 503 | 2ms | GET \"/\"",
        ),
        ("2026-03-04 10:00:01 GET /a - 443 - 200 0 500", "2026-03-04 10:00:02 GET /a - 443 - 500 0 9"),
        (
            "INFO: ::1 - \"GET /a HTTP/1.1\" 200 OK",
            "INFO: ::1 - \"GET /a HTTP/1.1\" 500 Internal Server Error",
        ),
        ("2026-03-04 10:00:01 UTC [7] LOG: SELECT failed", "2026-03-04 10:00:02 UTC [7] ERROR: deadlock"),
        ("web-1 | 2026/03/04 10:00:01 [notice] ready", "web-1 | 2026/03/04 10:00:02 [error] no upstream"),
    ];
    for (fine, bad) in formats {
        let text = format!("{fine}\n{fine}\n{bad}\n{fine}\n");
        assert_eq!(highlights(&text), [bad.replace("  ", " ")]);
    }
}

#[test]
fn a_failure_is_shown_with_its_place_and_cause() {
    let passes = "    ✔ keeps order\n".repeat(9);
    let cases = [
        (
            "=== RUN   TestPark\n    park_test.go:9: got 2\n--- FAIL: TestPark (0.00s)\n",
            "RUN TestPark … park_test.go:9: got 2 … --- FAIL: TestPark (0.00s)",
        ),
        (
            "\n/app/park.js\n  3:5  error  'job' is not defined\n",
            "/app/park.js … 3:5 error 'job' is not defined",
        ),
        (
            "\n  1) queue parks:\n\n     TypeError: no job\n      at park (park.js:3:5)\n",
            "1) queue parks: … TypeError: no job … at park (park.js:3:5)",
        ),
        (
            "\nError:\nQueueTest#test_parks:\nNoMethodError: no job\n\n",
            "Error: … QueueTest#test_parks: … NoMethodError: no job",
        ),
        (
            "--- FAIL: TestPark (0.01s)\n    --- FAIL: TestPark/twice (0.00s)\n        park_test.go:9: got 2\n",
            "--- FAIL: TestPark (0.01s) … --- FAIL: TestPark/twice (0.00s) … park_test.go:9: got 2",
        ),
        (
            "* What went wrong:\nExecution failed for task ':lint'.\n> 2 files are not formatted\n\n* Try:\n",
            "* What went wrong: … Execution failed for task ':lint'. … > 2 files are not formatted",
        ),
    ];
    for (failure, shown) in cases {
        assert_eq!(highlights(&format!("{passes}{failure}")), [shown]);
    }
}

#[test]
fn a_go_panic_is_one_entry() {
    let panic =
        "panic: index out of range\n\ngoroutine 1 [running]:\nmain.park(0x0)\n\t/src/main.go:9 +0x1d\n";
    let text = format!("{}{panic}{}", line(1, "INFO up").repeat(9), line(2, "INFO up"));
    assert_eq!(&text[digest_of(&text).highlights[0].range.clone()], panic);
}

#[test]
fn colour_codes_that_are_spelled_out_hide_nothing() {
    for escape in ["^[", "#033", "\\u001b", "\\e", ""] {
        let text = format!(
            "{}{escape}[96mmenu.ts{escape}[0m:8:2 - {escape}[91merror{escape}[0m TS2304: no drawer\n",
            "Compiling menu\n".repeat(9)
        );
        assert_eq!(highlights(&text), ["menu.ts:8:2 - error TS2304: no drawer"], "{escape}");
    }
}

#[test]
fn probes_passing_tests_notes_and_commands_are_not_flagged() {
    let harmless = "checking for error.h... no\n\
        -- Performing Test HAS_FLAG - Failed\n\
        + curl --fail -o ERROR example.com\n\
        tests/test_io.py::test_read[ValueError: no file]\n\
        tests/test_io.py::test_read[FAILED disk] PASSED [ 50%]\n\
        test errors::refused ... ok\n\
        not ok 7 - parks # TODO later\n\
        fatal: [web]: FAILED!\n...ignoring\n\
        io.h:3:1: note: template argument deduction failed\n";
    let text = format!("{}==== 20 passed in 0.31s ====\n", harmless.repeat(10));
    assert_eq!(highlights(&text), ["20 passed in 0.31s"]);
}

#[test]
fn a_build_shows_its_first_error_before_the_exits_that_follow_from_it() {
    let command = |n| format!("g++ -O2 -Wall -Iinclude -c part{n}.cpp\n");
    let text = format!(
        "Executing(%build): /bin/sh -e\n{}queue.h:4:9: error: 'job' was not declared\n{}\
         main.cpp:9:1: error: no match for call\nmake: *** [all] Error 1\nerror: Bad exit status from /tmp/x (%build)\n",
        (0..40).map(command).collect::<String>(),
        (40..80).map(command).collect::<String>(),
    );
    assert_eq!(
        highlights(&text),
        [
            "queue.h:4:9: error: 'job' was not declared",
            "error: Bad exit status from /tmp/x (%build)",
            "main.cpp:9:1: error: no match for call",
            "make: *** [all] Error 1"
        ]
    );
}

#[test]
fn a_ci_job_shows_the_last_words_of_the_step_that_failed_and_nothing_of_other_steps() {
    let lines = [
        "##[group]Run ./prepare",
        "##[endgroup]",
        "error: no cache, going on without",
        "##[group]Run ./style || echo ERROR: bad style",
        "./style || echo ERROR: bad style",
        "shell: /bin/bash",
        "##[endgroup]",
        "Please tidy these files:",
        "src/queue.js",
        "##[error]Process completed with exit code 1.",
        "fatal: nothing to clean up",
    ];
    let text: String = lines.map(|line| format!("2026-03-04T10:00:00.1234567Z {line}\n")).concat();
    assert_eq!(
        highlights(&text),
        ["Please tidy these files: … src/queue.js", "##[error]Process completed with exit code 1."]
    );
    assert_eq!(digest_of(&text).notes, ["failed in: Run ./style || echo ERROR: bad style"]);
}

#[test]
fn a_plan_shows_its_totals_and_what_it_destroys() {
    let change = |name: &str, verb: &str| {
        format!("  # {name} {verb}\n  + resource {{\n      + on_error = \"fail\"\n    }}\n\n")
    };
    let text = format!(
        "Terraform will perform the following actions:\n\n{}{}{}Plan: 2 to add, 0 to change, 2 to destroy.\n",
        change("dns.a", "will be created"),
        change("db.main", "will be destroyed"),
        change("vm.web", "must be replaced"),
    );
    assert_eq!(
        highlights(&text),
        [
            "Plan: 2 to add, 0 to change, 2 to destroy.",
            "# db.main will be destroyed",
            "# vm.web must be replaced"
        ]
    );
}

#[test]
fn a_time_span_is_exact_or_absent() {
    let cases: [(&[&str], &str); 7] = [
        (
            &["::1 - - [01/May/2026:00:00:09 +0000]", "::1 - - [30/Apr/2026:23:00:00 +0000]"],
            "; 30/Apr/2026:23:00:00…01/May/2026:00:00:09",
        ),
        (
            &[
                "a.log.2026-01-01_09:00:00 2026-03-04 10:00:01",
                "a.log.2026-01-01_09:00:00 2026-03-04 10:00:07",
            ],
            "; 2026-03-04 10:00:01…10:00:07",
        ),
        (&["Dec 31 23:59:58", "Jan  1 00:00:02"], "; Dec 31 23:59:58…Jan  1 00:00:02"),
        (&["2026-03-04T12:00:00+05:00", "2026-03-04T08:00:00Z"], "; 2026-03-04T12:00:00+05:00…08:00:00Z"),
        (&["3/4/2026 1:00:00 PM", "3/4/2026 11:00:00 AM"], "; 3/4/2026 11:00:00 AM…1:00:00 PM"),
        (&["01:00:00", "09:00:00", "17:00:00"], ""),
        (&["2026-03-04 10:00:01", "Mar  9 10:00:00"], ""),
    ];
    for (times, span) in cases {
        let text = times.iter().map(|time| format!("{time} INFO up\n")).collect::<String>().repeat(3);
        assert_eq!(digest_of(&text).summary, Some(format!("{} lines{span}", times.len() * 3)), "{times:?}");
    }
}

#[test]
fn errors_are_found_in_text_that_is_no_log_but_not_in_its_examples() {
    let paragraph =
        "The nightly run went much as it did the night before, and nobody was woken.\n\n".repeat(9);
    let text = format!(
        "# Report\n\n{paragraph}```\nerror: only an example\n```\n\n{paragraph}src/queue.c:9:2: error: no such member\n\n{paragraph}"
    );
    let whole = root(&text, "");
    assert_eq!(whole.format.kind, Kind::Markdown);
    let found = digest(&text, &whole, &children(&text, &whole)).highlights;
    assert_eq!(
        found.iter().map(|error| &error.text).collect::<Vec<_>>(),
        ["src/queue.c:9:2: error: no such member"]
    );
}

#[test]
fn a_json_list_of_lines_is_read_as_a_log() {
    let lines: Vec<String> = (0..400)
        .map(|n| {
            if n == 300 { "[ERROR] no symbol \"job\"".to_owned() } else { format!("[INFO] fetched part {n}") }
        })
        .collect();
    let events: Vec<_> = lines.iter().map(|line| json!({"at": 1, "message": line})).collect();
    let pairs: Vec<_> = lines.iter().map(|line| json!(["1775", line])).collect();
    for value in [
        json!(lines),
        json!({"state": "done", "result": {"lines": lines}}),
        json!({"events": events}),
        json!({"data": {"result": [{"stream": {"job": "a"}, "values": pairs}]}}),
    ] {
        let text = value.to_string();
        let whole = root(&text, "");
        let found = digest(&text, &whole, &children(&text, &whole)).highlights;
        let error =
            found.iter().find(|error| error.text == lines[300]).unwrap_or_else(|| panic!("{found:?}"));
        assert!(text[error.range.clone()].contains("[ERROR]") && error.range.len() < 60, "{error:?}");
    }
}

#[test]
fn what_passing_tests_logged_comes_after_the_failure_that_the_totals_follow() {
    let passing = |name: &str| {
        format!(
            "[INFO] Running {name}\n10:00:01 ERROR {name} could not be reached\n{}",
            "[INFO] done\n".repeat(50)
        )
    };
    let text = format!(
        "{}[ERROR] QueueTest.parks:31 expected 4 but was 3\n[ERROR] Tests run: 9, Failures: 1, Errors: 0\n",
        ["Lease", "Ledger"].map(passing).concat()
    );
    assert_eq!(highlights(&text)[0], "[ERROR] QueueTest.parks:31 expected 4 but was 3");
}

#[test]
fn any_output_that_ends_in_totals_is_a_run() {
    let text = format!("{}\n500 examples, 0 failures\n", "Queue\n  parks a job\n".repeat(250));
    assert_eq!(highlights(&text), ["500 examples, 0 failures"]);
}

#[test]
fn a_report_that_repeats_a_label_is_not_yaml() {
    let files: String = (0..40).map(|n| format!("\tmodified:   src/part{n}.rs\n")).collect();
    assert_ne!(root(&format!("Unmerged paths:\n{files}"), "").format.kind, Kind::Yaml);
}

#[test]
fn json_logs_show_errors_whose_level_is_a_number_or_a_letter() {
    let levels = [
        ("level", json!(30), json!(50)),
        ("s", json!("I"), json!("E")),
        ("PRIORITY", json!("6"), json!("2")),
    ];
    for (key, fine, bad) in levels {
        let record = |n| {
            if n == 70 {
                json!({key: bad, "msg": "disk is full"})
            } else {
                json!({key: fine, "msg": "served"})
            }
        };
        let text: String = (0..200).map(|n| format!("{}\n", record(n))).collect();
        let whole = root(&text, "");
        let found = digest(&text, &whole, &children(&text, &whole)).highlights;
        assert!(matches!(&found[..], [only] if only.text.contains("disk is full")), "{found:?}");
    }
}
