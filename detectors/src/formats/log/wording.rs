//! The words by which a line that has no level tells of a failure.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::text::lines::leading_digits;

/// These say what went wrong.
#[rustfmt::skip]
const CAUSES: &[&str] = &[
    "not found", "no such file", "denied", "refused", "segfault", "segmentation fault", "core dumped",
    "undefined reference", "undefined symbol", "undefined symbols", "unresolved external", "nothing provides",
    "no match for argument", "no matching package", "no space left", "out of memory", "timed out",
    "could not resolve", "can't find", "no tests found", "unmet dependencies", "multiple definition",
    "blocked for more than", "i/o error", "timeout has been exceeded",
];

/// These only say that something did.
#[rustfmt::skip]
const FAILURES: &[&str] = &[
    "error", "errors", "failed", "failure", "failures", "failing", "fatal", "exception", "killed", "aborted",
    "unable", "cannot", "could not", "crashed", "exit code", "exit status", "exited with", "exiting with",
    "return code", "build stopped", "unsuccessfully", "problem:",
];

static PHRASES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).match_kind(aho_corasick::MatchKind::LeftmostLongest);
    builder.build(CAUSES.iter().chain(FAILURES)).expect("the phrases are few")
});

pub fn speaks_of_failure(text: &str) -> bool {
    phrases(text).next().is_some()
}

pub fn names_a_cause(text: &str) -> bool {
    phrases(text).any(|index| index < CAUSES.len())
}

/// The indexes of the phrases that `text` uses as words, and does not deny.
fn phrases(text: &str) -> impl Iterator<Item = usize> {
    let is_meant = |found: &aho_corasick::Match| {
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        !before.ends_with(char::is_alphabetic)
            && !after.starts_with(char::is_alphabetic)
            && !is_in_name(before.bytes().next_back(), after.strip_prefix("(s)").unwrap_or(after))
            && ![" 0 ", "no ", "No ", "without "].iter().any(|none| before.ends_with(none))
            && before != "0 "
            && !counts_none(after.trim_start_matches(" was").trim_start_matches(" code"))
    };
    PHRASES.find_iter(text).filter(is_meant).map(|found| found.pattern().as_usize())
}

/// Whether a word is part of a path, flag or identifier, such as `src/error.rs` or `-Werror`.
pub fn is_in_name(before: Option<u8>, after: &str) -> bool {
    matches!(before, Some(b'/' | b'_' | b'-' | b'.' | b'\\' | b'`' | b'\''))
        || matches!(
            after.as_bytes(),
            [b'/' | b'_' | b'(' | b'=' | b'@', ..] | [b':', b':', ..] | [b'.' | b'-', b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', ..]
        )
}

/// `Failed: 0`, `fail 0`.
pub fn counts_none(after: &str) -> bool {
    let count = after.trim_start_matches([':', ' ']);
    count.starts_with('0')
        && leading_digits(count) == 1
        && !count.starts_with("0x")
        && !count.starts_with("0.")
}

/// The runs of ASCII letters in `text`.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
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
