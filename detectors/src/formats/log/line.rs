//! One line of a log, taken apart: what a runner put before it, its time, and its message.

use std::borrow::Cow;

use foldout_base::ansi;
use foldout_base::lines::{head, non_blank_lines};

use super::level::named;
use super::time::{Timestamp, timestamp};
use crate::text::lines::leading_digits;

/// Only this much of a line is looked at.
const READ_BYTES: usize = 600;
/// The fraction of a second in the times of GitHub Actions and Azure Pipelines, with its point.
const RUNNER_FRACTION_BYTES: usize = 8;

pub struct LogLine<'a> {
    /// The start of the line, without colours.
    text: Cow<'a, str>,
    is_cut: bool,
    /// The first time in the line, which may be a runner's.
    time: Option<Timestamp>,
    /// Where what follows a runner's time starts.
    output_start: usize,
    message_start: usize,
    /// Where the time ends that the program itself wrote.
    own_time_end: Option<usize>,
}

impl<'a> LogLine<'a> {
    pub fn read(raw: &'a str) -> Self {
        let text = ansi::strip_written(head(raw, READ_BYTES));
        let time = timestamp(&text);
        let output_start = time.as_ref().and_then(|time| after_runner(&text, time)).unwrap_or(0);
        let after_label = text.len() - without_label(&text[output_start..]).len();
        let rest = &text[after_label..];
        let own = if after_label == 0 {
            time.as_ref().map(|time| time.range.clone())
        } else {
            timestamp(rest).map(|time| time.range)
        };
        let message = match &own {
            Some(own) if own.start <= 1 && !rest.starts_with(['I', 'W', 'E', 'F']) || own.start == 0 => {
                let after = rest[own.end..].strip_prefix(']').unwrap_or(&rest[own.end..]);
                after.strip_prefix(' ').unwrap_or(after)
            }
            _ => rest,
        };
        Self {
            is_cut: raw.len() > READ_BYTES,
            time,
            output_start,
            message_start: text.len() - message.len(),
            own_time_end: own.map(|own| after_label + own.end),
            text,
        }
    }

    /// The first line of an entry.
    pub fn first_of(entry: &'a str) -> Self {
        Self::read(non_blank_lines(entry).next().unwrap_or_default())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the line goes on past [`text`](Self::text).
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn time(&self) -> Option<&Timestamp> {
        self.time.as_ref()
    }

    /// The line without the time that a CI runner puts before every line.
    pub fn output(&self) -> &str {
        &self.text[self.output_start..]
    }

    /// What the program wrote, without a time or a service's name before it. It keeps its indent.
    pub fn message(&self) -> &str {
        &self.text[self.message_start..]
    }

    pub fn trimmed(&self) -> &str {
        self.message().trim_ascii()
    }

    pub fn has_own_time(&self) -> bool {
        self.own_time_end.is_some()
    }

    /// What follows the program's own time, wherever that stands, or else the message.
    pub fn after_time(&self) -> &str {
        &self.text[self.own_time_end.unwrap_or(0).max(self.message_start)..]
    }
}

/// Where the output starts, if `time` is that of GitHub Actions, Azure Pipelines or Jenkins.
fn after_runner(text: &str, time: &Timestamp) -> Option<usize> {
    let (before, after) = (&text[..time.range.start], &text[time.range.end..]);
    let output = match after.strip_prefix(']') {
        _ if !text[..time.range.end].ends_with('Z') => return None,
        Some(output) if before == "[" && !has_level_first(output) => output,
        None if time.fraction.len() == RUNNER_FRACTION_BYTES => after,
        _ => return None,
    };
    Some(text.len() - output.strip_prefix(' ').unwrap_or(output).len())
}

/// Jenkins writes its time as some loggers do, but they go on with a level.
fn has_level_first(text: &str) -> bool {
    let word = text.trim_start_matches([' ', '[']).split([' ', ']', ':']).next().unwrap_or_default();
    named(word).is_some()
}

/// `output` without what Compose (`web-1 | `), BuildKit (`#7 0.149 `) or mock (`DEBUG util.py:459:  `) puts
/// before each line of another program.
fn without_label(output: &str) -> &str {
    fn after_digits(text: &str) -> Option<&str> {
        Some(&text[leading_digits(text)..]).filter(|rest| rest.len() < text.len())
    }
    let build_step = || {
        let rest = after_digits(output.strip_prefix('#')?)?.strip_prefix(' ')?;
        let after_seconds = || after_digits(after_digits(rest)?.strip_prefix('.')?)?.strip_prefix(' ');
        after_seconds().or(Some(rest))
    };
    let chroot = || after_digits(output.strip_prefix("DEBUG util.py:")?)?.strip_prefix(":  ");
    let service = || {
        let text = output.trim_ascii_start();
        let is_in_name = |byte: &u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
        let (name, rest) = text.split_at(text.bytes().take_while(is_in_name).count());
        let rest = rest.trim_ascii_start().strip_prefix("| ")?;
        (name.len() > 1 && leading_digits(name) == 0 && named(name).is_none()).then_some(rest)
    };
    build_step().or_else(chroot).or_else(service).unwrap_or(output)
}
