//! Groups the lines of a log into entries, so that a stack trace or a failure report stays whole.

use std::ops::Range;

use foldout_base::lines::{head_lines, non_blank_lines};

use super::dialect::LogNode;
use super::line::{Severity, level, message, readable, severity, timestamp};
use crate::Section;
use crate::budget::Budget;
use crate::text::lines::{indent, leading_digits, starts_with_any};
use crate::text::partition::Partition;

/// An ordinary entry takes no more lines than this, or one stray header would swallow the log.
const MAX_ORDINARY_LINES: usize = 40;
/// How much of a log is read to see whether its entries have times.
const TIMESTAMP_SAMPLE_BYTES: usize = 8_000;
/// More than the padding of a level.
const NESTED_INDENT: usize = 4;

/// Lines that carry on a trace or a compiler's message, even after a blank line.
const CONTINUATIONS: &[&str] = &[
    "at ",
    "File \"",
    "Caused by",
    "Suppressed:",
    "... ",
    "stack backtrace:",
    "Stack trace:",
    "During handling of the above",
    "The above exception was",
    "note: ",
    "help: ",
    "= note",
    "= help",
    "--> ",
    "goroutine ",
    "created by ",
];

/// What kind of lines the current entry takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// Those that are indented further, or lack the time that all entries have.
    Plain,
    /// Python's: up to and including the first that is not indented further than this.
    Traceback(usize),
    /// A panic's message and frames: up to a blank line that no frame follows.
    Panic,
    /// A test runner's report of one failure: all up to the next banner.
    Report,
    /// A linter's findings under a file's name, or a Go test's output. The worst of them speaks for all.
    Findings,
}

struct OpenEntry {
    state: State,
    severity: Severity,
    indent: usize,
    has_timestamp: bool,
    lines: usize,
}

pub fn split(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let has_timestamps = has_timestamps(source.get(range.clone()).unwrap_or_default());
    let mut partition = Partition::new(range.clone());
    let mut current: Option<OpenEntry> = None;
    let mut follows_blank = false;
    for line in budget.lines(source, range) {
        let text = readable(line.text);
        let timestamp = timestamp(&text);
        let message = message(&text, timestamp.as_ref());
        if message.trim_ascii_start().is_empty() {
            follows_blank = true;
            continue;
        }
        let next = NextLine { message, has_timestamp: timestamp.is_some(), has_timestamps, follows_blank };
        follows_blank = false;
        if let Some(entry) = &mut current
            && entry.takes(&next)
        {
            if let Some(section) = partition.last().filter(|_| entry.state == State::Findings) {
                section.format = LogNode::Entry(entry.severity).format();
            }
        } else {
            let entry = OpenEntry::new(&next);
            partition.cut(line.start, LogNode::Entry(entry.severity).format());
            current = Some(entry);
        }
    }
    partition.finish()
}

/// Whether the entries of this log start with a time, so that a line without one goes with the one before.
fn has_timestamps(text: &str) -> bool {
    let outer = non_blank_lines(head_lines(text, TIMESTAMP_SAMPLE_BYTES))
        .map(readable)
        .filter(|line| indent(line) == 0);
    outer.clone().filter(|line| timestamp(line).is_some()).count() * 3 > outer.count()
}

/// A line that is not blank, and what is around it.
struct NextLine<'a> {
    message: &'a str,
    has_timestamp: bool,
    has_timestamps: bool,
    follows_blank: bool,
}

impl OpenEntry {
    fn new(line: &NextLine) -> Self {
        let text = line.message.trim_ascii();
        let indent = indent(line.message);
        let is_file = indent == 0 && text.contains(['/', '\\']) && !text.contains([' ', ':']);
        let state = if is_report_banner(line.message) {
            State::Report
        } else if is_file || text.starts_with("=== RUN") {
            State::Findings
        } else if is_traceback(text) {
            State::Traceback(indent)
        } else if starts_with_any(text, &["thread '", "panic: ", "fatal error: "]) {
            State::Panic
        } else {
            State::Plain
        };
        let severity = if state == State::Report { Severity::Error } else { severity(text) };
        Self { state, severity, indent, has_timestamp: line.has_timestamp, lines: 1 }
    }

    fn takes(&mut self, line: &NextLine) -> bool {
        let text = line.message.trim_ascii();
        let indent = indent(line.message);
        self.lines += 1;
        match self.state {
            State::Report => !(is_report_banner(line.message) || ends_reports(text)),
            State::Findings => {
                let takes = !line.follows_blank && (indent > self.indent || text.starts_with("--- "));
                if takes {
                    self.severity = self.severity.max(severity(text));
                }
                takes
            }
            State::Traceback(outer) => {
                self.state = if indent > outer { self.state } else { State::Plain };
                indent > outer
                    || !line.has_timestamp
                    || level(text).is_none_or(|level| level >= Severity::Error)
            }
            State::Panic => {
                let is_new = (line.has_timestamp && !self.has_timestamp)
                    || starts_with_any(text, &["test ", "FAIL", "exit ", "error"]);
                is_continuation(text)
                    || !(line.follows_blank || is_new || (line.has_timestamp && level(text).is_some()))
            }
            State::Plain if is_traceback(text) => {
                let takes = self.severity > Severity::Warning
                    && !(self.lines > 2 && line.has_timestamp && !line.follows_blank);
                self.state = State::Traceback(indent);
                takes
            }
            State::Plain => self.takes_plainly(line, text, indent),
        }
    }

    fn takes_plainly(&self, line: &NextLine, text: &str, indent: usize) -> bool {
        let is_problem = self.severity > Severity::Normal;
        // Some formats part the time from the level with a bar, as a compiler quotes source.
        let is_field = line.has_timestamp && line.message.starts_with('|');
        if is_continuation(text) && !is_field && (is_problem || !line.follows_blank) {
            return true;
        }
        // After a time, one more space only pads the level.
        let is_indented = indent > self.indent + usize::from(line.has_timestamp);
        let lacks_timestamp = line.has_timestamps && self.has_timestamp && !line.has_timestamp;
        if !(lacks_timestamp || (is_indented && !line.follows_blank)) || is_report_banner(line.message) {
            return false;
        }
        if is_problem {
            let has_own_level = line.has_timestamp && !self.is_ci_line(line) && level(text).is_some();
            !has_own_level
                && !starts_with_any(text, super::PROGRESS)
                && (lacks_timestamp || level(text) <= Some(self.severity))
        } else {
            self.lines <= MAX_ORDINARY_LINES
                && !starts_with_any(text, super::PROGRESS)
                && severity(text) == Severity::Normal
        }
    }

    /// Whether the line's time was put there by a runner, in front of output that is itself indented.
    fn is_ci_line(&self, line: &NextLine) -> bool {
        indent(line.message) >= self.indent + NESTED_INDENT
    }
}

fn is_traceback(text: &str) -> bool {
    text.starts_with("Traceback (most recent")
}

/// A compiler quotes source as `12 |     code`.
pub fn is_quoted_source(text: &str) -> bool {
    text[leading_digits(text)..].trim_ascii_start().starts_with('|')
}

fn is_continuation(text: &str) -> bool {
    is_quoted_source(text) || starts_with_any(text, CONTINUATIONS) || text == "..."
}

/// The line that opens the report of one failed test, in pytest, cargo, Jest, Mocha or unittest.
pub fn is_report_banner(message: &str) -> bool {
    let text = message.trim_ascii();
    match text.as_bytes().first() {
        Some(b'1'..=b'9') => indent(message) == 2 && text[leading_digits(text)..].starts_with(") "),
        Some(b'_') => {
            text.starts_with("__") && text.ends_with("__") && text.contains("_ ") && !text.contains("_ _ _")
        }
        Some(b'-') => text.starts_with("---- ") && text.ends_with(" stdout ----"),
        Some(b'F' | b'E') => starts_with_any(text, &["FAIL: test", "ERROR: test"]) && text.ends_with(')'),
        _ => text.starts_with("● ") && text != "● Console",
    }
}

fn ends_reports(text: &str) -> bool {
    starts_with_any(
        text,
        &[
            "====",
            "failures:",
            "test result:",
            "PASS ",
            "FAIL ",
            "Test Suites:",
            "Ran ",
            "Finished in ",
            "##[",
        ],
    )
}
