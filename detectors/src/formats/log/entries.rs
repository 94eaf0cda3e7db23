//! Groups the lines of a log into entries, so that a stack trace or a failure report stays whole.

use std::ops::Range;

use foldout_base::lines::{head_lines, non_blank_lines};

use super::dialect::LogNode;
use super::level::{Severity, severity, stated};
use super::line::LogLine;
use super::reports::{Report, report};
use super::sniff::is_logged;
use super::tools;
use crate::Section;
use crate::budget::Budget;
use crate::text::lines::{indent, starts_with_any};
use crate::text::partition::Partition;

/// An ordinary entry takes no more lines than this, or one stray header would swallow the log.
const MAX_ORDINARY_LINES: usize = 40;
/// Nor does a line that announces a failure take more of the paragraph after it.
const MAX_PARAGRAPH_LINES: usize = 12;
/// How much of a log is read to see whether its entries have times.
const TIMESTAMP_SAMPLE_BYTES: usize = 8_000;

/// How GitHub Actions opens a step. It then echoes the step's script and settings.
pub const RUN_MARK: &str = "##[group]Run ";

/// Lines that carry on a trace or a compiler's message, even after a blank line.
#[rustfmt::skip]
const CONTINUATIONS: &[&str] = &[
    "Caused by", "Suppressed:", "... ", "stack backtrace:", "Stack trace:", "During handling of the above",
    "The above exception was", "note: ", "help: ", "= note", "= help", "--> ", "goroutine ", "created by ",
    "Current thread 0x",
];

/// What kind of lines the current entry takes.
#[derive(Clone, PartialEq, Eq)]
enum State {
    /// Those that are indented further, or lack the time that all entries have.
    Plain,
    /// Python's: up to and including the first that is not indented further than this.
    Traceback(usize),
    /// A panic's message and frames: up to a blank line that no frame follows.
    Panic,
    /// A test runner's report of one failure.
    Report(Report),
    /// After a line such as `Error:`, the rest of its paragraph.
    Paragraph,
    /// A linter's findings under a file's name. The worst of them speaks for all.
    Findings,
    /// A Go test with its subtests. It may print anything and still pass.
    GoTest,
    /// The title of a step, whose script may come next.
    StepTitle(String),
    /// That script, up to the end of its group.
    Script,
    /// The change of one resource in a plan: all that is indented.
    Change,
}

struct OpenEntry {
    state: State,
    severity: Severity,
    indent: usize,
    has_time: bool,
    lines: usize,
}

/// What is around a line that is not blank.
#[derive(Clone, Copy)]
struct Context {
    /// The entries of this log start with a time, so that a line without one goes with the one before.
    has_times: bool,
    follows_blank: bool,
}

pub fn split(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let has_times = has_times(source.get(range.clone()).unwrap_or_default());
    let mut partition = Partition::new(range.clone());
    let mut current: Option<OpenEntry> = None;
    let mut follows_blank = false;
    for raw in budget.lines(source, range) {
        let line = LogLine::read(raw.text);
        if line.trimmed().is_empty() {
            follows_blank = true;
            continue;
        }
        let context = Context { has_times, follows_blank: std::mem::take(&mut follows_blank) };
        if let Some(entry) = &mut current
            && entry.takes(&line, context)
        {
            // A later line may have changed it.
            if let Some(section) = partition.last() {
                section.format = LogNode::Entry(entry.severity).format();
            }
        } else {
            let entry = OpenEntry::new(&line);
            partition.cut(raw.start, LogNode::Entry(entry.severity).format());
            current = Some(entry);
        }
    }
    partition.finish()
}

fn has_times(text: &str) -> bool {
    let lines = non_blank_lines(head_lines(text, TIMESTAMP_SAMPLE_BYTES)).map(LogLine::read);
    let outer: Vec<bool> =
        lines.filter(|line| indent(line.output()) == 0).map(|line| line.has_own_time()).collect();
    outer.iter().filter(|has_time| **has_time).count() * 3 > outer.len()
}

impl OpenEntry {
    fn new(line: &LogLine) -> Self {
        let text = line.trimmed();
        let indent = indent(line.message());
        let mut severity = severity(line);
        let is_file = || text.trim_start_matches('.').contains(['/', '\\']) && !text.contains([' ', ':']);
        let state = if let Some(report) = report(line.message()) {
            severity = Severity::Failure;
            State::Report(report)
        } else if is_traceback(text) {
            State::Traceback(indent)
        } else if line.has_own_time() {
            State::Plain
        } else if let Some(title) = text.strip_prefix(RUN_MARK) {
            State::StepTitle(title.to_owned())
        } else if text.starts_with("=== ") && !text.ends_with('=') {
            State::GoTest
        } else if is_file() {
            State::Findings
        } else if starts_with_any(text, &["thread '", "panic: ", "fatal error: "])
            || tools::is_fatal_error(text)
        {
            State::Panic
        } else if tools::planned_change(text).is_some() {
            State::Change
        } else if severity >= Severity::Suspect && severity != Severity::Exit && text.ends_with(':') {
            State::Paragraph
        } else {
            State::Plain
        };
        Self { state, severity, indent, has_time: line.has_own_time(), lines: 1 }
    }

    fn takes(&mut self, line: &LogLine, context: Context) -> bool {
        let text = line.trimmed();
        let indent = indent(line.message());
        let is_runner_mark = text.starts_with("##[");
        self.lines += 1;
        match &self.state {
            State::StepTitle(title) => {
                let is_echo = title.trim_ascii() == text || matches!(text, "with:" | "env:");
                self.state = if is_echo { State::Script } else { State::Plain };
                is_echo
            }
            State::Script if text == "##[endgroup]" => {
                self.state = State::Plain;
                self.lines = MAX_ORDINARY_LINES;
                true
            }
            _ if is_runner_mark => false,
            // Ansible says so under a failure that the play allows.
            _ if text == "...ignoring" => {
                self.severity = Severity::Normal;
                true
            }
            State::Script => true,
            State::Change => indent > 0 && tools::planned_change(text).is_none(),
            State::Report(open) => {
                report(line.message()).is_none() && open.takes(line.message(), context.follows_blank)
            }
            State::Paragraph if self.lines == 2 || !context.follows_blank => {
                let is_own = line.has_own_time()
                    || is_logged(line)
                    || tools::is_diagnostic(text)
                    || match severity(line) {
                        Severity::Normal => tools::is_output(text) && !tools::is_frame(text),
                        other => other == Severity::Exit,
                    };
                let takes = !is_own && (self.lines <= MAX_PARAGRAPH_LINES || indent > self.indent);
                if is_traceback(text) {
                    self.state = State::Traceback(indent);
                }
                takes && report(line.message()).is_none() && stated(line) != Some(Severity::Normal)
            }
            State::Findings => {
                let takes = !context.follows_blank && indent > self.indent;
                if takes {
                    self.severity = self.severity.max(finding(line));
                }
                takes
            }
            State::GoTest => {
                let is_subtest = text.starts_with("=== ") && text.contains('/');
                if text.starts_with("--- FAIL") {
                    self.severity = Severity::Failure;
                }
                indent > self.indent || is_subtest || text.starts_with("--- ")
            }
            &State::Traceback(outer) => {
                if indent <= outer {
                    self.state = State::Plain;
                }
                indent > outer
                    || !line.has_own_time()
                    || stated(line).is_none_or(|level| level >= Severity::Error)
            }
            State::Panic => {
                let is_new =
                    line.has_own_time() || starts_with_any(text, &["test ", "FAIL", "exit ", "error"]);
                is_continuation(text) || !(context.follows_blank || is_new)
            }
            State::Plain | State::Paragraph if is_traceback(text) => {
                let has_ended = self.severity == Severity::Exit || (self.lines > 2 && line.has_own_time());
                self.state = State::Traceback(indent);
                self.severity > Severity::Exit && !has_ended
            }
            State::Plain | State::Paragraph => self.takes_plainly(line, context),
        }
    }

    fn takes_plainly(&self, line: &LogLine, context: Context) -> bool {
        let text = line.trimmed();
        let is_problem = self.severity > Severity::Normal;
        // After a time, one more space only pads the level.
        let is_indented = indent(line.message()) > self.indent + usize::from(line.has_own_time());
        if line.has_own_time() && !is_problem && !is_indented {
            return false;
        }
        // Some formats part the time from the level with a bar, as a compiler quotes source.
        let is_field = line.has_own_time() && text.starts_with('|');
        if is_continuation(text) && !is_field && (is_problem || !context.follows_blank) {
            return true;
        }
        let lacks_time = context.has_times && self.has_time && !line.has_own_time();
        if !(lacks_time || (is_indented && !context.follows_blank)) {
            return false;
        }
        if tools::is_progress(text)
            || report(line.message()).is_some()
            || (line.has_own_time() && stated(line).is_some())
        {
            return false;
        }
        match severity(line) {
            Severity::Normal => is_problem || self.lines <= MAX_ORDINARY_LINES,
            // The exception that a warning was logged with is no error of its own.
            _ if lacks_time => is_problem,
            Severity::Suspect | Severity::Warning => is_problem,
            _ => self.severity > Severity::Exit && !tools::is_diagnostic(text),
        }
    }
}

/// One entry holds many findings, so it does not count as one error or warning.
fn finding(line: &LogLine) -> Severity {
    let is_lint_error = line.trimmed().split_ascii_whitespace().nth(1) == Some("error");
    if is_lint_error || severity(line) > Severity::Suspect { Severity::Failure } else { severity(line) }
}

pub fn is_traceback(text: &str) -> bool {
    text.starts_with("Traceback (most recent")
}

fn is_continuation(text: &str) -> bool {
    tools::is_quoted_source(text)
        || tools::is_frame(text)
        || starts_with_any(text, CONTINUATIONS)
        || text == "..."
        || text.starts_with("+--")
        || text.contains(": note: ")
}
