//! The lines of compilers, build tools and test runners, known by their layout. Each function takes a
//! message without its indent.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::level::{Severity, named};
use super::requests::status;
use crate::text::lines::{leading_digits, starts_with_any};

/// How package managers and build tools start the lines that say what they are doing.
#[rustfmt::skip]
const PROGRESS: &[&str] = &[
    "Compiling ", "Checking ", "Downloading ", "Downloaded ", "Finished ", "Running ", "Fresh ", "Collecting ",
    "Installing ", "Building ", "Linking ", "Generating ", "Requirement already", "Using cached ", "Unpacking ",
    "Setting up ", "Preparing to ", "Selecting previously", "Get:", "> Task ", "make[", "gmake[", "npm ", "gcc ",
    "checking ", "=== RUN", "test ", "# Subtest", "Executing(%", "Processing files: ", "[Pipeline] ",
];

/// How Autoconf, CMake and Meson start a probe. To fail is one of its answers.
#[rustfmt::skip]
const PROBES: &[&str] = &[
    "checking ", "-- Performing Test ", "-- Looking for ", "-- Check", "-- Detecting ", "-- Could NOT find ",
    "--   ", "Checking for ", "Checking if ", "Checking whether ", "Compiler for ", "Has header ", "Header ",
    "Run-time dependency ", "Program ",
];

const PASSES: &[&str] =
    &["✓", "✔", "√", "ok ", "ok\t", "=== ", "--- PASS", "--- SKIP", "# Subtest", "● Console", "(pass) "];
const FAILURES: &[&str] = &["✕", "✗", "✖", "✘", "❌", "× ", "● ", "not ok ", "--- FAIL", "(fail) "];
/// A command that is echoed can have any word in it.
const ECHOES: &[&str] = &["+ ", "++ ", "$ ", "[command]", "##[group]", "##[debug]"];

/// A pattern over the bytes of a line.
pub fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the pattern is fixed")
}

/// The severity that the layout of `text` gives it, whatever its words.
pub fn severity(text: &str) -> Option<Severity> {
    Some(match text {
        _ if is_pass(text) || starts_with_any(text, PROBES) || starts_with_any(text, ECHOES) => {
            Severity::Normal
        }
        _ if is_quoted_source(text) && !text.starts_with('|') => Severity::Normal,
        _ if starts_with_any(text, FAILURES) || is_failed_check(text) => Severity::Failure,
        _ if starts_with_any(text, &["Traceback (most", "E: ", "CMake Error"]) || is_panic(text) => {
            Severity::Error
        }
        _ if starts_with_any(text, &["make", "gmake"]) && text.contains(": *** ") => {
            if text.ends_with("(ignored)") { Severity::Normal } else { Severity::Error }
        }
        _ if is_fatal_error(text) => Severity::Fatal,
        _ => return planned_change(text).or_else(|| test_outcome(text)),
    })
}

pub fn is_progress(text: &str) -> bool {
    starts_with_any(text, PROGRESS)
}

/// Whether only a tool would write `text`.
pub fn is_output(text: &str) -> bool {
    static COUNTER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^\[ *\d+( ?/ ?\d+|%)\] |\d%\]$|\d% \| |^[A-Z]\w+ .*\(in target '|^-- (Found|Installing|The) |^[^ ]+\.py::",
        )
    });
    let is_marked = starts_with_any(
        text,
        &[
            "error: ",
            "error[",
            "warning: ",
            "--> ",
            "File \"",
            "##[",
            "In file included from ",
            "Started GET \"",
            "Started POST \"",
            "Processing by ",
        ],
    );
    is_marked
        || is_progress(text)
        || is_pass(text)
        || is_diagnostic(text)
        || status(text).is_some()
        || (text.starts_with("-- ") && starts_with_any(text, PROBES))
        || severity(text) > Some(Severity::Normal)
        || [" PASSED", " FAILED"].iter().any(|outcome| text.contains(outcome))
        || COUNTER.is_match(text.as_bytes())
}

fn is_pass(text: &str) -> bool {
    starts_with_any(text, PASSES)
        || (text.starts_with("not ok ") && text.contains(" # TODO"))
        || ["... ok", "...Passed", "...Skipped"].iter().any(|ending| text.ends_with(ending))
        || (text.starts_with("test ") && text.contains("... ignored"))
}

/// pre-commit's `lint....Failed`, CTest's `***Failed`, and unittest's `... ERROR`.
fn is_failed_check(text: &str) -> bool {
    text.ends_with("...Failed")
        || text.ends_with("... ERROR")
        || (text.ends_with(" sec") && text.contains("***"))
}

pub fn is_panic(text: &str) -> bool {
    text.starts_with("thread '") && text.contains("panicked at")
}

/// A crash of Python's can come in the middle of a line of progress.
pub fn is_fatal_error(text: &str) -> bool {
    text.ends_with(char::is_alphabetic) && text.contains("Fatal Python error: ")
}

/// A test's id can have any words among its parameters, so only what follows it counts.
fn test_outcome(text: &str) -> Option<Severity> {
    let id = text.split([' ', '[']).next()?;
    let (file, _) = id.split_once("::").filter(|_| id.contains('.'))?;
    if file.contains(':') || !file.contains('.') {
        return None;
    }
    let outcome = text
        .split(' ')
        .rev()
        .take_while(|word| !word.contains("::") && (!word.ends_with(']') || word.ends_with("%]")));
    let failed =
        outcome.filter(|word| word.ends_with(char::is_uppercase)).find_map(named) > Some(Severity::Warning);
    Some(if failed { Severity::Failure } else { Severity::Normal })
}

/// The comment with which Terraform opens the change of one resource.
pub fn planned_change(text: &str) -> Option<Severity> {
    let (_, change) =
        text.strip_prefix("# ")?.rsplit_once(" be ").filter(|(subject, _)| subject.contains('.'))?;
    match change.split([' ', ',']).next()? {
        "destroyed" | "replaced" => Some(Severity::Notable),
        "created" | "updated" | "read" | "imported" => Some(Severity::Normal),
        _ => None,
    }
}

/// Whether `text` is a compiler's or a linter's message about a place in a file.
pub fn is_diagnostic(text: &str) -> bool {
    static DIAGNOSTIC: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(\[\w+\] |##\[\w+\])?[^ ]+\.\w+(:\d+(:\d+)?|\(\d+(,\d+)?\)) ?(:| -) (fatal error|error|warning|note|remark)\b|^\[ERROR\] [^ ]+\.\w+:\[\d",
        )
    });
    DIAGNOSTIC.is_match(text.as_bytes())
}

/// Whether `text`, which tells of a failure, says only that a command ended with one.
pub fn is_exit(text: &str) -> bool {
    static EXIT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)\b(exit(ed|ing)?( with)?( exit| error)? (code|status)|return(ed)? code( was)?|failed with code):? \(?-?[1-9]",
            r"|returned [1-9]\d* exit|non-zero (exit|code)|bad exit status|build stopped|could not compile|ELIFECYCLE",
            r"|^g?make(\[\d+\])?: \*\*\* .*(Error \d+|Waiting for)|^error: test (run )?failed|completed unsuccessfully",
            r"|\bbuild fail(ed|ure)\b|^RPM build errors|^error: (command failed: *$|subprocess-exited)",
        ))
    });
    EXIT.is_match(text.as_bytes())
}

/// A compiler quotes source as `12 |     code`.
pub fn is_quoted_source(text: &str) -> bool {
    text[leading_digits(text)..].trim_ascii_start().starts_with('|')
}

/// Whether `text` is a frame of a stack trace.
pub fn is_frame(text: &str) -> bool {
    starts_with_any(text, &["at ", "File \""])
}
