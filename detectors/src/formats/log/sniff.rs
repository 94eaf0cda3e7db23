//! Recognises logs and the output of builds and tests.

use foldout_base::ansi;
use foldout_base::lines::{non_blank_lines, tail_lines, without_bom};

use super::PROGRESS;
use super::entries::is_quoted_source;
use super::line::{level, readable, timestamp};
use super::templates::Templates;
use crate::text::lines::{SAMPLE_BYTES, indent, sample_of, starts_with_any};
use crate::text::sample::{Sample, Share};
use crate::{Format, Kind};

const SAMPLE_LINES: usize = 400;
const MIN_LOG_LINES: usize = 3;
/// The output of a tool has this many lines that are clearly a tool's, and they are so much of it.
const MIN_TOOL_LINES: usize = 5;
const TOOL_LINES_PERCENT: usize = 40;

const MIN_COLOUR_CODES: usize = 10;
/// A repetitive text has this many lines, most with a number in them, and few templates for them.
const REPETITION_SAMPLE_LINES: usize = 200;
const MIN_REPETITIVE_LINES: usize = 30;
const NUMBERED_PERCENT: usize = 75;
const LINES_PER_TEMPLATE: usize = 5;

/// Whether `line` starts with a time or a level, as no line of code or prose would.
pub fn is_log_line(line: &str) -> bool {
    let line = readable(line);
    match timestamp(&line) {
        // In a table, a separator follows the time.
        Some(timestamp) => {
            let is_cell = line[timestamp.end..].starts_with([',', ';', '"'])
                || line[..timestamp.start].contains([',', ';', '"', '=']);
            (!is_cell
                && !line.starts_with(['|', '{', '<', '-', ' '])
                && !line[..timestamp.start].ends_with(": "))
                || starts_with_any(&line, &["time=", "ts=", "level="])
        }
        None => {
            let first = line.trim_start_matches('[').split([' ', ':', ']']).next().unwrap_or_default();
            first.bytes().all(|byte| byte.is_ascii_uppercase())
                && level(first).is_some()
                && !line.contains(" = ")
        }
    }
}

/// Whether `line` is what a build tool, a test runner or a crash writes.
fn is_tool_line(line: &str) -> bool {
    const STARTS: &[&str] = &[
        "ok ",
        "not ok ",
        "✓",
        "✔",
        "✕",
        "✖",
        "--- PASS",
        "--- FAIL",
        "error: ",
        "error[",
        "warning: ",
        "--> ",
        "File \"",
        "Traceback (most",
        "##[",
    ];
    let text = line.trim_ascii();
    starts_with_any(text, STARTS)
        || starts_with_any(text, PROGRESS)
        || (text.starts_with("at ") && indent(line) > 0)
        || (indent(line) > 0 && is_quoted_source(text) && !text.ends_with('|'))
        || text.ends_with("%]")
        || [" ... ok", ": error", ": warning", " PASSED", " FAILED"].iter().any(|sign| text.contains(sign))
}

pub fn explains(sample: &Sample) -> Share {
    if sample.is_web_page() { Share::NONE } else { Share::ALL }
}

pub fn sniff(text: &str) -> Option<Format> {
    is_log(sample_of(text)).then(|| Kind::Log.into())
}

/// A log, if `text` repeats itself, or if only its end is clearly one.
pub fn guess(text: &str) -> Option<Format> {
    let is_likely = is_repetitive(sample_of(text)) || is_log(tail_lines(without_bom(text), SAMPLE_BYTES));
    is_likely.then(|| Kind::Log.into())
}

fn is_log(sample: &str) -> bool {
    const BANNERS: &[&str] = &[
        "= test session starts =",
        "\ntest result: ",
        "\nTest Suites: ",
        "TAP version 1",
        "\nerror: could not compile",
    ];
    let sample = ansi::strip(sample);
    let lines = || non_blank_lines(&sample).take(SAMPLE_LINES);
    let is_table = lines().next().is_some_and(|header| {
        let has_columns = header.contains(['\t', '|'])
            || header.trim().split("  ").filter(|cell| !cell.is_empty()).count() > 2;
        has_columns && !is_log_line(header)
    });
    let all = lines().count();
    let outer = lines().filter(|line| indent(line) == 0).count();
    let logged = lines().filter(|line| is_log_line(line)).count();
    let from_tools = lines().filter(|line| is_tool_line(line)).count();
    (logged >= MIN_LOG_LINES && logged * 2 > outer && !is_table)
        || (from_tools >= MIN_TOOL_LINES && (logged + from_tools) * 100 >= all * TOOL_LINES_PERCENT)
        || (from_tools >= MIN_LOG_LINES
            && lines().any(|line| line.trim_start().starts_with("--> "))
            && sample.contains("  |"))
        || BANNERS
            .iter()
            .any(|banner| sample.contains(banner) && !sample.contains("```") && !sample.contains("\n>>> "))
}

/// Whether `sample` is coloured, or says a few things over and over with other numbers.
fn is_repetitive(sample: &str) -> bool {
    let mut templates = Templates::default();
    let mut numbered = 0;
    for line in non_blank_lines(sample).take(REPETITION_SAMPLE_LINES) {
        numbered +=
            usize::from(line.contains(|c: char| c.is_ascii_digit()) && line.contains(char::is_alphabetic));
        templates.add(&readable(line), 0);
    }
    let all: usize = templates.list.iter().map(|template| template.count).sum();
    sample.matches("\x1b[").count() >= MIN_COLOUR_CODES
        || (all >= MIN_REPETITIVE_LINES
            && numbered * 100 >= all * NUMBERED_PERCENT
            && templates.list.len() * LINES_PER_TEMPLATE <= all)
}
