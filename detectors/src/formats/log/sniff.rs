//! Recognises logs and the output of builds and tests.

use foldout_base::lines::{non_blank_lines, tail_lines};

use super::level::{Severity, named, severity, stated};
use super::line::LogLine;
use super::templates::Templates;
use super::tools;
use super::verdict::is_verdict;
use crate::text::lines::{indent, sample_of, starts_with_any};
use crate::text::sample::{Sample, Share};
use crate::{Format, Kind};

const MIN_LOG_LINES: usize = 3;
/// The output of tools has this many lines that only a tool writes. With commands, they are so much of it,
/// or so much if it ends as a run does.
const MIN_TOOL_LINES: usize = 5;
const TOOL_PERCENT: usize = 40;
const ENDED_TOOL_PERCENT: usize = 10;
/// A run's verdict or exit is within this much of its end.
const ENDING_BYTES: usize = 3_000;
/// Among this many last lines, a verdict is enough.
const LAST_LINES: usize = 20;
/// A level may follow this many fields, such as a host and a process.
const FIELDS_BEFORE_LEVEL: usize = 10;
/// A line with this many plain words in a row is a sentence.
const SENTENCE_WORDS: usize = 7;

/// What only the output of one tool has, at the start of a line.
#[rustfmt::skip]
const BANNERS: &[&str] = &[
    "test result: ", "Test Suites: ", "TAP version 1", "error: could not compile", "Mock Version: ",
    "Terraform will perform the following", "OpenTofu will perform the following", "Terraform used the selected",
    "Executing(%", "RPM build errors:", "Copr build error", "PLAY RECAP *", "Command line invocation:",
];

const MIN_COLOUR_CODES: usize = 10;
/// A repetitive text has this many lines, most with a number in them, and few templates for them.
const REPETITION_SAMPLE_LINES: usize = 200;
const MIN_REPETITIVE_LINES: usize = 30;
const NUMBERED_PERCENT: usize = 75;
const LINES_PER_TEMPLATE: usize = 5;

/// Whether `line` starts with a time or a level, as no line of code or prose would.
pub fn is_log_line(line: &str) -> bool {
    is_logged(&LogLine::read(line))
}

pub fn is_logged(line: &LogLine) -> bool {
    let text = line.text();
    let Some(time) = line.time() else { return starts_with_level(line) };
    let (before, after) = (&text[..time.range.start], &text[time.range.end..]);
    // In a table, a separator follows the time.
    let is_cell = (after.starts_with([',', ';', '"']) && !after.starts_with(", "))
        || before.contains([',', ';', '"', '=']);
    let is_value = before.trim_end_matches(|c: char| c.is_alphabetic() || c == ' ').ends_with(':')
        && before.contains(": ");
    !(is_cell
        || is_value
        || text.starts_with(['|', '{', '<', ' '])
        || text.starts_with('-') && !text.starts_with("- "))
        || starts_with_any(text, &["time=", "ts=", "level=", "t="])
        || starts_with_level(line)
}

/// Whether a level in capitals comes first, or after fields that have digits or capitals.
fn starts_with_level(line: &LogLine) -> bool {
    let text = line.text();
    let is_field = |field: &&str| {
        !field.contains(['"', '\'', '=', ',', '(', '#'])
            && (field.contains(|c: char| c.is_ascii_digit()) || !field.contains(char::is_lowercase))
    };
    let fields = text
        .split(' ')
        .take(FIELDS_BEFORE_LEVEL)
        .take_while(|field| is_field(field) || field.starts_with(char::is_uppercase) && field.contains(':'));
    let mut names = fields.filter_map(|field| field.trim_start_matches('[').split([':', ']']).next());
    let has_level =
        names.any(|name| !name.contains(char::is_lowercase) && name != "NOTE" && named(name).is_some());
    let is_logcat = text.as_bytes().get(1) == Some(&b'/') && stated(line).is_some();
    (has_level
        && !text.contains(" = ")
        && !text.starts_with([' ', '/', '*', '|'])
        && !text.ends_with([',', ';']))
        || is_logcat
}

/// Whether `line` is what a build tool, a test runner or a crash writes.
fn is_tool_line(line: &LogLine) -> bool {
    let text = line.trimmed();
    let is_nested = indent(line.message()) > 0;
    tools::is_output(text)
        || (is_nested && text.starts_with("at "))
        || (is_nested && tools::is_quoted_source(text) && !text.ends_with('|'))
}

/// Whether `text` may be a command that a build echoes. A script has such lines too.
fn is_command(text: &str) -> bool {
    starts_with_any(text, &["+ ", "++ ", "cd /", "/", "libtool: "]) && !starts_with_any(text, &["//", "/*"])
        || text.matches(" -").count() >= MIN_LOG_LINES
}

/// Programs can print anything, but not page after page of sentences.
pub fn explains(sample: &Sample) -> Share {
    if sample.is_web_page() {
        return Share::NONE;
    }
    sample.share(|raw| {
        let words: Vec<&str> = raw.split(' ').collect();
        let is_plain = |word: &&str| {
            !word.is_empty() && word.trim_end_matches([',', '.']).chars().all(char::is_alphabetic)
        };
        let is_sentence = raw.starts_with(char::is_alphabetic)
            && words.windows(SENTENCE_WORDS).any(|run| run.iter().all(is_plain));
        !is_sentence || is_log_line(raw) || is_tool_line(&LogLine::read(raw))
    })
}

pub fn sniff(text: &str) -> Option<Format> {
    let sample = Sample::of(text);
    (has_entries(&sample) || is_tool_output(&sample)).then(|| Kind::Log.into())
}

/// A log, if `text` repeats itself.
pub fn guess(text: &str) -> Option<Format> {
    is_repetitive(sample_of(text)).then(|| Kind::Log.into())
}

/// Whether most lines at the margin start with a time or a level.
fn has_entries(sample: &Sample) -> bool {
    let is_table = sample.lines().next().is_some_and(|header| {
        let has_columns = header.contains(['\t', '|'])
            || header.trim().split("  ").filter(|cell| !cell.is_empty()).count() > 2;
        has_columns && !is_log_line(header)
    });
    let outer = sample.lines().filter(|line| indent(line) == 0);
    let logged = outer.clone().filter(|line| is_log_line(line)).count();
    logged >= MIN_LOG_LINES && logged * 2 > outer.count() && !is_table
}

fn is_tool_output(sample: &Sample) -> bool {
    let is_quoting =
        sample.text.starts_with("#!") || sample.lines().any(|line| starts_with_any(line, &["```", ">>> "]));
    let has_banner = sample.lines().any(|raw| {
        starts_with_any(LogLine::read(raw).message(), BANNERS)
            || raw.starts_with('=') && raw.contains("= test session starts =")
    });
    if !is_quoting && (has_banner || ends_with_verdict(sample.text)) {
        return true;
    }
    let mut from_tools = 0;
    let share = sample.share(|raw| {
        let line = LogLine::read(raw);
        let is_output = is_logged(&line) || is_tool_line(&line);
        from_tools += usize::from(is_output);
        is_output || is_command(line.trimmed())
    });
    let has_ended = || {
        non_blank_lines(tail_lines(sample.text, ENDING_BYTES)).map(LogLine::read).any(|line| {
            indent(line.message()) <= 2
                && !line.trimmed().ends_with([';', ',', '"'])
                && (severity(&line) == Severity::Exit || is_verdict(&line))
        })
    };
    let has_arrows = || {
        sample.lines().any(|line| line.trim_start().starts_with("--> "))
            && sample.lines().any(|line| line.contains("  |"))
    };
    (from_tools >= MIN_TOOL_LINES && share.percent >= TOOL_PERCENT)
        || (from_tools >= MIN_LOG_LINES
            && !is_quoting
            && (has_arrows() || (share.percent >= ENDED_TOOL_PERCENT && has_ended())))
}

/// Whether one of the last lines sums up a run. Such a line in a program is quoted, or is a comment.
fn ends_with_verdict(text: &str) -> bool {
    let ending: Vec<_> = non_blank_lines(tail_lines(text, ENDING_BYTES)).collect();
    ending.into_iter().rev().take(LAST_LINES).map(LogLine::read).any(|line| {
        let text = line.message();
        let is_bare = text.starts_with(|c: char| c.is_ascii_digit())
            || starts_with_any(text, &["Finished: ", "BUILD "]);
        is_bare && is_verdict(&line)
    })
}

/// Whether `sample` is coloured, or says a few things over and over with other numbers.
fn is_repetitive(sample: &str) -> bool {
    let mut templates = Templates::default();
    let mut numbered = 0;
    for line in non_blank_lines(sample).take(REPETITION_SAMPLE_LINES) {
        numbered +=
            usize::from(line.contains(|c: char| c.is_ascii_digit()) && line.contains(char::is_alphabetic));
        templates.add(LogLine::read(line).text(), 0);
    }
    let all: usize = templates.list.iter().map(|template| template.count).sum();
    sample.matches("\x1b[").count() + sample.matches("^[[").count() >= MIN_COLOUR_CODES
        || (all >= MIN_REPETITIVE_LINES
            && numbered * 100 >= all * NUMBERED_PERCENT
            && templates.list.len() * LINES_PER_TEMPLATE <= all)
}
