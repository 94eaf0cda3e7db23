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

/// `text` without its escape sequences. It is borrowed if there are none, and keeps every line ending.
pub fn strip(text: &str) -> Cow<'_, str> {
    if memchr::memchr(ESCAPE, text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let mut pieces = text.split(char::from(ESCAPE));
    let mut plain = String::with_capacity(text.len());
    plain.extend(pieces.next());
    plain.extend(pieces.map(after_sequence));
    Cow::Owned(plain)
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
