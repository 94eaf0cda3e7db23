//! What one line of a log says of itself: its time and how bad it is.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::ansi;
use foldout_base::lines::head;

use crate::text::lines::{leading_digits, starts_with_any};

/// Only this much of a line is looked at.
const READ_BYTES: usize = 400;

/// A time further into the line than this is part of the message.
const TIMESTAMP_REACH: usize = 64;

/// A level is among this many first words, and a qualified exception among this many.
const LEVEL_WORDS: usize = 24;
const EXCEPTION_WORDS: usize = 6;
/// Room for the longest name of a level.
const MAX_LEVEL_BYTES: usize = 9;

/// The kernel's time is in microseconds, and has its closing bracket within this many bytes.
const UPTIME_DECIMALS: usize = 6;
const UPTIME_BYTES: usize = 16;

const MONTHS: &[&str] = &["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Normal,
    Warning,
    /// Has no level, but speaks of failure.
    Suspect,
    Error,
    Fatal,
}

/// The start of `line`, without colours.
pub fn readable(line: &str) -> Cow<'_, str> {
    ansi::strip(head(line, READ_BYTES))
}

/// Where the date and time near the start of `line` are.
pub fn timestamp(line: &str) -> Option<Range<usize>> {
    let bytes = line.as_bytes();
    let reach = &bytes[..bytes.len().min(TIMESTAMP_REACH)];
    let is_clock = |&colon: &usize| {
        colon >= 2
            && matches!(
                bytes[colon - 2..],
                [
                    b'0'..=b'2' | b' ',
                    b'0'..=b'9',
                    b':',
                    b'0'..=b'5',
                    b'0'..=b'9',
                    b':',
                    b'0'..=b'6',
                    b'0'..=b'9',
                    ..
                ]
            )
    };
    let Some(colon) = memchr::memchr_iter(b':', reach).find(is_clock) else { return uptime(line) };
    let zone = bytes[colon + ":mm:ss".len()..]
        .iter()
        .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',' | b'+' | b'-' | b':' | b'Z'));
    let end = line[..colon + ":mm:ss".len() + zone.count()].trim_end_matches(['.', ',', '-', ':']).len();
    Some(date_start(&line[..colon - 2])..end)
}

/// Where the date that ends `before` starts, or the end of `before` if there is none.
fn date_start(before: &str) -> usize {
    let Some(rest) = before.strip_suffix(['T', ' ', ':', '_']) else { return before.len() };
    let length =
        rest.bytes().rev().take_while(|byte| byte.is_ascii_alphanumeric() || b"-/.".contains(byte)).count();
    let (earlier, date) = rest.split_at(rest.len() - length);
    if length > "31/Jan/2026".len() || leading_digits(date) == 0 {
        return before.len();
    }
    let earlier_words = earlier.trim_ascii_end();
    let has_month = length <= 2 && MONTHS.iter().any(|month| earlier_words.ends_with(month));
    if has_month { earlier_words.len() - "Jan".len() } else { earlier.len() }
}

/// The kernel's `[   12.345678]`.
fn uptime(line: &str) -> Option<Range<usize>> {
    let (inside, _) = head(line, UPTIME_BYTES).strip_prefix('[')?.split_once(']')?;
    let (seconds, fraction) = inside.trim_ascii_start().split_once('.')?;
    let is_time = leading_digits(seconds) == seconds.len() && leading_digits(fraction) == UPTIME_DECIMALS;
    is_time.then(|| 1 + inside.len() - inside.trim_ascii_start().len()..1 + inside.len())
}

/// What the program wrote, without the time or service name that a runner put before it.
pub fn message<'a>(line: &'a str, timestamp: Option<&Range<usize>>) -> &'a str {
    if let Some(timestamp) = timestamp.filter(|timestamp| timestamp.start <= 1) {
        let rest = &line[timestamp.end..];
        let rest = rest.strip_prefix(']').unwrap_or(rest);
        return rest.strip_prefix(' ').unwrap_or(rest);
    }
    let name = line
        .bytes()
        .take_while(|byte| byte.is_ascii_lowercase() || matches!(byte, b'0'..=b'9' | b'-' | b'_'))
        .count();
    let is_service = name > 2 && leading_digits(line) == 0;
    line[name..].trim_ascii_start().strip_prefix("| ").filter(|_| is_service).unwrap_or(line)
}

/// The severity that `message` states outright, by a level or a test runner's verdict.
pub fn level(message: &str) -> Option<Severity> {
    let message = message.trim_ascii();
    if let Some(severity) = level_by_prefix(message) {
        return Some(severity);
    }
    let bytes = message.as_bytes();
    words(message).take(LEVEL_WORDS).enumerate().find_map(|(index, word)| {
        let before = word.start.checked_sub(1).map(|at| bytes[at]);
        let after = &message[word.end..];
        let text = &message[word.clone()];
        if is_in_name(before, after) {
            // `java.io.IOException: closed`
            return (index < EXCEPTION_WORDS && is_exception(text, after)).then_some(Severity::Error);
        }
        let is_capitals = !bytes[word.end - 1].is_ascii_lowercase();
        let is_marked = matches!(before, Some(b'[' | b'<'))
            || message[..word.start].trim_end_matches('"').ends_with("level=")
            || after.starts_with([':', '[', '\t'])
            || after.starts_with(" TS")
            || after.starts_with(" CS")
            || (index == 0 && after.starts_with(' '))
            || (index == 1 && message.starts_with("npm "));
        match level_word(text) {
            Some(severity) if is_capitals || (is_marked && !counts_none(after)) => Some(severity),
            _ => is_exception(text, after).then_some(Severity::Error),
        }
    })
}

fn level_by_prefix(message: &str) -> Option<Severity> {
    Some(match message.as_bytes() {
        [
            letter @ (b'I' | b'W' | b'E' | b'F'),
            b'0' | b'1',
            b'0'..=b'9',
            b'0'..=b'3',
            b'0'..=b'9',
            b' ',
            ..,
        ] => match letter {
            b'I' => Severity::Normal,
            b'W' => Severity::Warning,
            b'E' => Severity::Error,
            _ => Severity::Fatal,
        },
        _ if starts_with_any(message, &["✓", "✔", "ok ", "=== RUN", "● Console"])
            || message.ends_with("... ok") =>
        {
            Severity::Normal
        }
        _ if starts_with_any(
            message,
            &["✕", "✗", "✖", "✘", "× ", "● ", "not ok ", "Traceback (most", "E: "],
        ) =>
        {
            Severity::Error
        }
        _ if message.starts_with("thread '") && message.contains("panicked at") => Severity::Error,
        _ if message.starts_with("make") && message.contains(": *** ") => Severity::Error,
        _ => return None,
    })
}

fn level_word(word: &str) -> Option<Severity> {
    let mut buffer = [0; MAX_LEVEL_BYTES];
    let lower = buffer.get_mut(..word.len())?;
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    Some(match &*lower {
        b"info" | b"inf" | b"debug" | b"dbg" | b"trace" | b"notice" | b"verbose" | b"silly" | b"pass"
        | b"passed" | b"skipped" | b"xfail" => Severity::Normal,
        b"warn" | b"warning" | b"wrn" => Severity::Warning,
        b"error" | b"err" | b"severe" | b"fail" | b"failed" | b"failure" => Severity::Error,
        b"fatal" | b"critical" | b"crit" | b"panic" | b"emerg" => Severity::Fatal,
        _ => return None,
    })
}

/// The severity of `message`, by its level or else by its wording.
pub fn severity(message: &str) -> Severity {
    level(message)
        .unwrap_or_else(|| if speaks_of_failure(message) { Severity::Suspect } else { Severity::Normal })
}

fn speaks_of_failure(message: &str) -> bool {
    const WORDS: &[&str] = &[
        "error",
        "failed",
        "failure",
        "failing",
        "fatal",
        "exception",
        "denied",
        "refused",
        "segfault",
        "segmentation",
        "killed",
        "aborted",
        "unable",
        "cannot",
        "crashed",
    ];
    // An access log's status code.
    let status = message.split_once("\" 5").map(|(_, rest)| rest.as_bytes());
    matches!(status, Some([b'0', b'0'..=b'9', b' ', ..]))
        || words(message).any(|word| {
            let before = &message[..word.start];
            let after = &message[word.end..];
            WORDS.iter().any(|known| known.eq_ignore_ascii_case(&message[word.clone()]))
                && !is_in_name(before.bytes().next_back(), after)
                && ![" 0 ", "no ", "No ", "without "].iter().any(|none| before.ends_with(none))
                && before != "0 "
                && !counts_none(after)
        })
}

fn is_exception(word: &str, after: &str) -> bool {
    (word.ends_with("Error") || word.ends_with("Exception"))
        && word.starts_with(|c: char| c.is_ascii_uppercase())
        && (after.starts_with(": ") || after.starts_with(" ["))
}

/// Whether a word is part of a path, flag or identifier, such as `src/error.rs` or `-Werror`.
fn is_in_name(before: Option<u8>, after: &str) -> bool {
    matches!(before, Some(b'/' | b'_' | b'-' | b'.' | b'\\' | b'`' | b'\''))
        || matches!(
            after.as_bytes(),
            [b'/' | b'_' | b'(' | b'=', ..] | [b':', b':', ..] | [b'.' | b'-', b'a'..=b'z', ..]
        )
}

/// `Failed: 0`, `fail 0`.
fn counts_none(after: &str) -> bool {
    let count = after.trim_start_matches([':', ' ']);
    count.starts_with('0') && leading_digits(count) == 1 && !count.starts_with("0x")
}

/// The runs of ASCII letters in `text`.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        while !bytes.get(at)?.is_ascii_alphabetic() {
            at += 1;
        }
        let start = at;
        while at < bytes.len() && bytes[at].is_ascii_alphabetic() {
            at += 1;
        }
        Some(start..at)
    })
}
