//! How bad a line of a log is: by the level that it states, or else by its wording.

use std::ops::Range;

use super::line::LogLine;
use super::requests::status;
use super::tools;
use super::wording::{counts_none, is_in_name, speaks_of_failure, words};
use crate::text::lines::{leading_digits, starts_with_any};

/// A level is among this many first words, and a qualified exception among this many.
const LEVEL_WORDS: usize = 32;
const EXCEPTION_WORDS: usize = 8;
/// Room for the longest name of a level.
const MAX_LEVEL_BYTES: usize = 11;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Normal,
    /// No fault, but it decides something: a resource that a plan destroys.
    Notable,
    Warning,
    /// Has no level, but speaks of failure.
    Suspect,
    /// Says that a command failed, and seldom why.
    Exit,
    /// A test or a check that failed. Runners name each several times, so these are never counted.
    Failure,
    Error,
    Fatal,
}

pub fn severity(line: &LogLine) -> Severity {
    let text = line.trimmed();
    // A server error is often logged as mere information.
    if let Some(level) =
        by_first_word(line).filter(|level| *level > Severity::Normal || !text.contains(" 50"))
    {
        return level;
    }
    // A request's path and agent are a client's words, so only its status and a level before it count.
    if let Some(code) = status(text) {
        let by_code = if code.starts_with('5') { Severity::Suspect } else { Severity::Normal };
        return text
            .split(['"', '/'])
            .next()
            .and_then(by_word)
            .filter(|level| *level > Severity::Normal)
            .unwrap_or(by_code);
    }
    let by_wording = || if speaks_of_failure(text) { Severity::Suspect } else { Severity::Normal };
    match stated(line).unwrap_or_else(by_wording) {
        severity if severity >= Severity::Suspect && !line.has_own_time() && tools::is_exit(text) => {
            Severity::Exit
        }
        severity => severity,
    }
}

/// The severity that `line` states outright, by a level or by the layout of a known tool.
pub fn stated(line: &LogLine) -> Option<Severity> {
    let text = line.trimmed();
    by_first_word(line)
        .or_else(|| by_letter(line))
        .or_else(|| by_field(text))
        .or_else(|| tools::severity(text))
        .or_else(|| by_word(text))
}

/// Most lines of most logs have their level right after their time.
fn by_first_word(line: &LogLine) -> Option<Severity> {
    let text = line.trimmed();
    let word = words(text).next().filter(|word| word.start <= 1 && line.has_own_time())?;
    named(&text[word.clone()]).filter(|severity| is_level(text, &word, 0, *severity))
}

/// The severity of the level called `word`, in any case.
pub fn named(word: &str) -> Option<Severity> {
    let mut buffer = [0; MAX_LEVEL_BYTES];
    let lower = buffer.get_mut(..word.len())?;
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    Some(match &*lower {
        b"info" | b"inf" | b"information" | b"debug" | b"dbg" | b"dbug" | b"debu" | b"trace" | b"trc"
        | b"trce" | b"notice" | b"note" | b"verbose" | b"vrb" | b"silly" | b"pass" | b"passed" | b"skip"
        | b"skipped" | b"xfail" | b"xpass" | b"log" => Severity::Normal,
        b"warn" | b"warning" | b"wrn" => Severity::Warning,
        b"fail" | b"failed" | b"failure" => Severity::Failure,
        b"error" | b"err" | b"erro" | b"eror" | b"severe" => Severity::Error,
        b"fatal" | b"fata" | b"ftl" | b"critical" | b"crit" | b"panic" | b"emerg" => Severity::Fatal,
        _ => return None,
    })
}

/// klog's `E0304`, logcat's `1702 2639 E Tag:` and `E/Tag(1702):`, and `[E]` or `[E 10:00:00]`.
fn by_letter(line: &LogLine) -> Option<Severity> {
    let after_ids = line.after_time().trim_start_matches(|c: char| matches!(c, '0'..='9' | ' ' | '-' | ':'));
    let letter = match (line.trimmed().as_bytes(), after_ids.as_bytes()) {
        ([letter, b'0' | b'1', b'0'..=b'9', b'0'..=b'3', b'0'..=b'9', b' ', ..], _) => letter,
        ([b'[', letter, b']' | b' ', ..], _) | (_, [letter, b' ', ..]) if line.has_own_time() => letter,
        (_, [letter, b'/', ..]) if after_ids.contains(": ") => letter,
        _ => return None,
    };
    Some(match letter {
        b'V' | b'D' | b'I' => Severity::Normal,
        b'W' => Severity::Warning,
        b'E' => Severity::Error,
        b'F' => Severity::Fatal,
        _ => return None,
    })
}

/// `level=error` or `"level":"error"`, which outranks any word in the message before it.
fn by_field(text: &str) -> Option<Severity> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'=', b'"', bytes).find_map(|at| {
        let value = text[at..].strip_prefix('=').or_else(|| text[at..].strip_prefix("\":"))?;
        let key = text[..at].rsplit([' ', '"']).next()?;
        // A level at the start is the line's own, and the field is then part of what it quotes.
        let is_own = matches!(key, "level" | "lvl" | "severity")
            && by_word(text[..at].split(['=', '"']).next()?).is_none();
        let value = value.trim_start_matches([' ', '"']);
        named(&value[words(value).next().filter(|word| is_own && word.start == 0)?])
    })
}

fn by_word(text: &str) -> Option<Severity> {
    words(text).take(LEVEL_WORDS).enumerate().find_map(|(index, word)| {
        let before = text[..word.start].bytes().next_back();
        let (name, after) = (&text[word.clone()], &text[word.end..]);
        if is_in_name(before, after) {
            // `java.io.IOException: closed`
            return (index < EXCEPTION_WORDS && is_exception(name, after)).then_some(Severity::Error);
        }
        match named(name) {
            // .NET calls its level of errors `fail`.
            Some(_) if name == "fail" && index == 0 && after.starts_with(": ") => Some(Severity::Error),
            Some(severity) if is_level(text, &word, index, severity) => Some(severity),
            _ => is_exception(name, after).then_some(Severity::Error),
        }
    })
}

/// Whether `word`, which has the name of a level, is set off as one.
fn is_level(text: &str, word: &Range<usize>, index: usize, severity: Severity) -> bool {
    let (before, after) = (&text[..word.start], &text[word.end..]);
    let is_capitals = !text[word.clone()].ends_with(|c: char| c.is_ascii_lowercase());
    let is_bracketed =
        before.ends_with(['[', '<', ':', '|']) && after.trim_ascii_start().starts_with([']', '>', '|']);
    // `Failed to bind` and `Note that` are sentences.
    let is_verb = severity == Severity::Failure
        || starts_with_any(&text[word.start..], &["Note ", "Pass ", "Skip ", "Log "]);
    let is_marked = is_bracketed
        || (!is_verb && (after.starts_with([':', '[', '\t']) || (index == 0 && after.starts_with(' '))))
        || (after.starts_with(' ') && is_code(&after[1..]))
        || (index == 1 && text.starts_with("npm "));
    // `ERROR: 0` is a total, but `ERROR 0 rows were copied` is not.
    let is_total = severity == Severity::Failure
        || !after.trim_start_matches([':', ' ', '0']).starts_with(char::is_alphabetic);
    (is_capitals || is_marked) && !(severity > Severity::Normal && is_total && counts_none(after))
}

/// A compiler's `TS2304:` or `C2065:`.
fn is_code(text: &str) -> bool {
    let digits = text.trim_start_matches(|c: char| c.is_ascii_uppercase());
    digits.len() < text.len()
        && leading_digits(digits) >= 3
        && digits[leading_digits(digits)..].starts_with(':')
}

fn is_exception(name: &str, after: &str) -> bool {
    (name.ends_with("Error") || name.ends_with("Exception"))
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && (starts_with_any(after, &[": ", " ["]) || (after.starts_with(" (") && after.ends_with("):")))
}
