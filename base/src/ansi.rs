//! Removes a terminal's escape sequences: colours, cursor moves, links and window titles.
//!
//! ```
//! assert_eq!(foldout_base::ansi::strip("\x1b[1;31mFAIL\x1b[0m login"), "FAIL login");
//! ```

use std::borrow::Cow;
use std::ops::RangeInclusive;

const ESCAPE: u8 = 0x1b;
const BELL: char = '\x07';

// The classes of bytes in a sequence, from ECMA-48 and ECMA-35.
const INTERMEDIATES: RangeInclusive<char> = ' '..='/';
const CONTROL_PARAMETERS: RangeInclusive<char> = ' '..='?';
const CONTROL_FINALS: RangeInclusive<char> = '@'..='~';
const FINALS: RangeInclusive<char> = '0'..='~';

/// How `cat -v`, the GitHub CLI, rsyslog and some viewers write the start of a colour code.
const CARETS: &[&str] = &["^[[", "␛[", "#033["];
/// How it is written in a string, and what is left when the escape character is dropped.
const QUOTED: &[&str] = &["\\u001b[", "\\u001B[", "\\x1b[", "\\x1B[", "\\033[", "\\e[", "\u{fffd}[", "["];
/// Text that is coloured in those ways has one of these.
const RESETS: &[&str] = &["[0m", "[39m", "[22m"];

/// `text` without its escape sequences, and without colour codes in caret notation (`^[[31m`). It is borrowed
/// if there are none, and keeps every line ending.
pub fn strip(text: &str) -> Cow<'_, str> {
    if !may_have_codes(text) {
        return Cow::Borrowed(text);
    }
    without_codes(without_escapes(text), CARETS)
}

/// As [`strip`], but also without the codes that are spelled out, as in `\e[31m`. Not for source code, where
/// those are meant.
pub fn strip_written(text: &str) -> Cow<'_, str> {
    if !may_have_codes(text) {
        return Cow::Borrowed(text);
    }
    let text = strip(text);
    let is_reset = |at: usize| RESETS.iter().any(|reset| text[at..].starts_with(reset));
    if memchr::memchr_iter(b'[', text.as_bytes()).any(is_reset) { without_codes(text, QUOTED) } else { text }
}

fn may_have_codes(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(ESCAPE, b'[', bytes).any(|at| {
        bytes[at] == ESCAPE
            || matches!(
                bytes[at + 1..].iter().find(|byte| !matches!(byte, b'0'..=b'9' | b';')),
                Some(b'm' | b'K')
            )
    })
}

fn without_escapes(text: &str) -> Cow<'_, str> {
    if memchr::memchr(ESCAPE, text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let mut pieces = text.split(char::from(ESCAPE));
    let mut plain = String::with_capacity(text.len());
    plain.extend(pieces.next());
    plain.extend(pieces.map(after_sequence));
    Cow::Owned(plain)
}

/// `text` without the codes that set a colour or clear a line, and start with one of `openings`.
fn without_codes<'a>(text: Cow<'a, str>, openings: &[&str]) -> Cow<'a, str> {
    let mut plain = String::new();
    let mut done = 0;
    for bracket in memchr::memchr_iter(b'[', text.as_bytes()) {
        let rest = text[bracket + 1..].trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        let has_parameters = rest.len() < text.len() - bracket - 1;
        if let Some(rest) = rest.strip_prefix(['m', 'K'])
            && let Some(opening) = openings.iter().find(|opening| text[done..=bracket].ends_with(**opening))
            && (has_parameters || opening.len() > 1)
        {
            plain.push_str(&text[done..=bracket][..bracket + 1 - done - opening.len()]);
            done = text.len() - rest.len();
        }
    }
    if done == 0 { text } else { Cow::Owned(plain + &text[done..]) }
}

/// What is left of `piece`, the text between two escape characters, after the sequence that starts it.
fn after_sequence(piece: &str) -> &str {
    if let Some(control) = piece.strip_prefix('[') {
        after_final(control, CONTROL_PARAMETERS, CONTROL_FINALS)
    } else if let Some(command) = piece.strip_prefix(']') {
        // A command that is never closed must not hide the lines after it.
        let rest = command.trim_start_matches(|c| !matches!(c, BELL | '\r' | '\n'));
        rest.strip_prefix(BELL).unwrap_or(rest)
    } else {
        after_final(piece, INTERMEDIATES, FINALS)
    }
}

fn after_final(sequence: &str, leading: RangeInclusive<char>, finals: RangeInclusive<char>) -> &str {
    let rest = sequence.trim_start_matches(|c| leading.contains(&c));
    rest.strip_prefix(|c| finals.contains(&c)).unwrap_or(rest)
}
