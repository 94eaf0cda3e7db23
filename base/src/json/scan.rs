//! Finds where JSON values end, with no recursion and no allocation.

use memchr::{memchr, memmem};

use super::dialect::Dialect;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// Most strings are keys or short values, which end within this many words: before `memchr` pays off.
const SHORT_STRING_WORDS: usize = 2;

/// The first position from `at` that is not white space, nor a lenient comment or byte-order mark.
#[inline]
pub fn skip_blank<D: Dialect>(text: &[u8], mut at: usize) -> usize {
    loop {
        match text.get(at) {
            Some(b' ' | b'\n' | b'\r' | b'\t') => at += 1,
            Some(b'\x0c') if !D::IS_LENIENT => at += 1,
            Some(0xEF) if D::IS_LENIENT && text[at..].starts_with(BYTE_ORDER_MARK) => {
                at += BYTE_ORDER_MARK.len();
            }
            Some(b'/') if let Some(end) = comment_end::<D>(text, at) => at = end,
            _ => return at,
        }
    }
}

/// The end of the comment that the slash at `at` opens, if it opens one.
fn comment_end<D: Dialect>(text: &[u8], at: usize) -> Option<usize> {
    if !D::IS_LENIENT {
        return None;
    }
    let body = at + "/*".len();
    let end = match text.get(at + 1)? {
        b'/' => memchr(b'\n', &text[body..]).map(|length| body + length),
        b'*' => memmem::find(&text[body..], b"*/").map(|length| body + length + "*/".len()),
        _ => return None,
    };
    Some(end.unwrap_or(text.len()))
}

/// The end of the value that starts at `at`, which is `at` itself if no value starts there.
///
/// `None` if the text ends first. A lenient number or word that runs to the end of the text counts as
/// cut off, and a standard one as whole.
#[inline]
pub fn value_end<D: Dialect>(text: &[u8], at: usize) -> Option<usize> {
    match *text.get(at)? {
        b'"' => string_end(text, at + 1, b'"'),
        b'\'' if D::IS_LENIENT => string_end(text, at + 1, b'\''),
        b'[' | b'{' => container_end::<D>(text, at),
        _ if D::IS_LENIENT => lenient_bare_end(text, at),
        _ => Some(standard_bare_end(text, at)),
    }
}

/// The position after the `quote` that closes the string in which `at` lies, or `None` if the text ends
/// first. `at` must not be in the middle of an escape.
#[inline]
pub fn string_end(text: &[u8], mut at: usize, quote: u8) -> Option<usize> {
    for _ in 0..SHORT_STRING_WORDS {
        let Some(word) = Word::at(text, at) else { break };
        let stops = word.equal(quote) | word.equal(b'\\');
        if stops == 0 {
            at += Word::BYTES;
            continue;
        }
        at += (stops.trailing_zeros() / u8::BITS) as usize;
        if text[at] == quote {
            return Some(at + 1);
        }
        break;
    }
    Some(at + long_string_length(text.get(at..)?, quote)?)
}

/// The length of `rest` up to and with its first quote that is not escaped.
fn long_string_length(rest: &[u8], quote: u8) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr(quote, &rest[at..])?;
        if !ends_in_open_escape(&rest[..at]) {
            return Some(at + 1);
        }
        at = skip_escaped_quotes(rest, at + 1, quote);
    }
}

/// Whether the byte after `text` is escaped.
#[inline]
pub(super) fn ends_in_open_escape(text: &[u8]) -> bool {
    let backslashes = text.iter().rev().take_while(|&&byte| byte == b'\\').count();
    backslashes % 2 == 1
}

/// Skips blocks in which every quote follows a lone backslash. `at` comes right after an escaped quote.
///
/// JSON inside a string has such a quote every few bytes, and this loop compiles to vector instructions.
fn skip_escaped_quotes(text: &[u8], mut at: usize, quote: u8) -> usize {
    const BLOCK: usize = 64;
    /// The bytes before a quote that show a backslash to be a lone one.
    const BEHIND: usize = 2;
    while let Some(window) = text[at - BEHIND..].first_chunk::<{ BEHIND + BLOCK }>() {
        let mut may_end = false;
        let mut index = 0;
        while index < BLOCK {
            let is_quote = window[index + BEHIND] == quote;
            let follows_lone_backslash = (window[index + 1] == b'\\') & (window[index] != b'\\');
            may_end |= is_quote & !follows_lone_backslash;
            index += 1;
        }
        if may_end {
            break;
        }
        at += BLOCK;
    }
    at
}

/// A number or a word.
#[inline]
fn standard_bare_end(text: &[u8], start: usize) -> usize {
    start
        + text[start..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.'))
            .count()
}

/// A number, a word, or one of Python's `(1, 2)`, `Decimal('1.5')`, `b'x'` and `<Thing at 0x1>`.
#[inline]
fn lenient_bare_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start;
    let mut depth = 0_usize;
    loop {
        match *text.get(at)? {
            quote @ (b'"' | b'\'') if depth > 0 || at == start + 1 => {
                at = string_end(text, at + 1, quote)? - 1;
            }
            b'(' | b'<' => depth += 1,
            b')' | b'>' if depth == 1 => return Some(at + 1),
            b')' | b'>' if depth > 1 => depth -= 1,
            b',' | b':' | b']' | b'}' | b')' | b'/' | b'"' | b' ' | b'\t' | b'\r' | b'\n' if depth == 0 => {
                return Some(at);
            }
            _ => {}
        }
        at += 1;
    }
}

fn container_end<D: Dialect>(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    let mut depth = 1_usize;
    loop {
        at = skip_plain_words::<D>(text, at, &mut depth)?;
        let word_end = at + Word::BYTES;
        while at < word_end {
            match *text.get(at)? {
                b'"' => at = string_end(text, at + 1, b'"')? - 1,
                b'\'' if D::IS_LENIENT => at = string_end(text, at + 1, b'\'')? - 1,
                b'/' if let Some(end) = comment_end::<D>(text, at) => at = end - 1,
                b'[' | b'{' => depth += 1,
                b']' | b'}' if depth == 1 => return Some(at + 1),
                b']' | b'}' => depth -= 1,
                _ => {}
            }
            at += 1;
        }
    }
}

/// Skips a word at a time, up to one with an escape, a comment, a single quote or what may be the last
/// bracket. Gives the first position from there that is outside any string.
#[inline]
fn skip_plain_words<D: Dialect>(text: &[u8], mut at: usize, depth: &mut usize) -> Option<usize> {
    let mut in_string = 0;
    while let Some(word) = Word::at(text, at) {
        // Multiplying gives each byte the number of quotes up to it, which is odd inside a string.
        let inside = (word.equal(b'"') + in_string).wrapping_mul(ONES) & ONES;
        let opened = count(word.either(b'[', b'{') & !inside);
        let closed = count(word.either(b']', b'}') & !inside);
        let extensions = if D::IS_LENIENT { word.either(b'\'', b'/') & !inside } else { 0 };
        if word.equal(b'\\') | extensions != 0 || closed >= *depth {
            break;
        }
        *depth = *depth + opened - closed;
        in_string = inside >> LAST_BYTE;
        at += Word::BYTES;
    }
    if in_string == 0 { Some(at) } else { string_end(text, at, b'"') }
}

/// 1 in each byte of a word.
const ONES: u64 = 0x0101_0101_0101_0101;
/// The shift that leaves only the last byte of a word.
const LAST_BYTE: u32 = u64::BITS - u8::BITS;

/// Eight bytes of text, the first in the lowest place.
#[derive(Clone, Copy)]
struct Word(u64);

impl Word {
    const BYTES: usize = size_of::<u64>();

    #[inline]
    fn at(text: &[u8], at: usize) -> Option<Self> {
        Some(Self(u64::from_le_bytes(*text.get(at..)?.first_chunk()?)))
    }

    /// 1 in each byte that equals `byte`, 0 in the others.
    #[inline]
    fn equal(self, byte: u8) -> u64 {
        const LOW_BITS: u64 = ONES * 0x7f;
        let difference = self.0 ^ (ONES * u64::from(byte));
        (!(((difference & LOW_BITS) + LOW_BITS) | difference) >> 7) & ONES
    }

    /// Like [`Self::equal`], for two bytes that differ in just one bit.
    #[inline]
    fn either(self, first: u8, second: u8) -> u64 {
        Self(self.0 | (ONES * u64::from(first ^ second))).equal(first | second)
    }
}

/// How many bytes of `flags` are 1.
#[inline]
fn count(flags: u64) -> usize {
    (flags.wrapping_mul(ONES) >> LAST_BYTE) as usize
}
