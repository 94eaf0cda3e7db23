use foldout_detectors::{Digest, Kind, digest};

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
            "1) queue parks: … TypeError: no job",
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
