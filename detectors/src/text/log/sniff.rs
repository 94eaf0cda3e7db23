//! Recognises logs and the output of builds and tests.

use super::PROGRESS;
use super::entries::is_quoted_source;
use super::line::{level, readable, stamp};
use super::templates::Templates;
use crate::text::lines::{filled_lines, indent, starts_with_any, without_ansi};
use crate::{Format, Kind};

/// Whether `line` starts with a time or a level, as no line of code or prose would.
pub(in crate::text) fn is_log_line(line: &str) -> bool {
    let line = readable(line);
    match stamp(&line) {
        // In a table, a separator follows the time.
        Some(stamp) => {
            let is_cell = line[stamp.end..].starts_with([',', ';', '"'])
                || line[..stamp.start].contains([',', ';', '"', '=']);
            (!is_cell && !line.starts_with(['|', '{', '<', '-', ' ']) && !line[..stamp.start].ends_with(": "))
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

pub(in crate::text) fn sniff(sample: &str) -> Option<Format> {
    const BANNERS: &[&str] = &[
        "= test session starts =",
        "\ntest result: ",
        "\nTest Suites: ",
        "TAP version 1",
        "\nerror: could not compile",
    ];
    let sample = without_ansi(sample);
    let lines = || filled_lines(&sample).take(400);
    let is_table = lines().next().is_some_and(|header| {
        let has_columns = header.contains(['\t', '|'])
            || header.trim().split("  ").filter(|cell| !cell.is_empty()).count() > 2;
        has_columns && !is_log_line(header)
    });
    let (all, outer) = (lines().count(), lines().filter(|line| indent(line) == 0).count());
    let logged = lines().filter(|line| is_log_line(line)).count();
    let from_tools = lines().filter(|line| is_tool_line(line)).count();
    let is_log = (logged >= 3 && logged * 2 > outer && !is_table)
        || (from_tools >= 5 && (logged + from_tools) * 5 >= all * 2)
        || (from_tools >= 3
            && lines().any(|line| line.trim_start().starts_with("--> "))
            && sample.contains("  |"))
        || BANNERS
            .iter()
            .any(|banner| sample.contains(banner) && !sample.contains("```") && !sample.contains("\n>>> "));
    is_log.then(|| Kind::Log.into())
}

/// Whether `sample` is coloured, or says a few things over and over with other numbers.
pub(in crate::text) fn is_repetitive(sample: &str) -> bool {
    let mut templates = Templates::default();
    let mut numbered = 0;
    for line in filled_lines(sample).take(200) {
        numbered +=
            usize::from(line.contains(|c: char| c.is_ascii_digit()) && line.contains(char::is_alphabetic));
        templates.add(&readable(line), 0);
    }
    let all: usize = templates.list.iter().map(|template| template.count).sum();
    sample.matches("\x1b[").count() >= 10
        || (all >= 30 && numbered * 4 >= all * 3 && templates.list.len() * 5 <= all)
}
