//! Decodes the escapes of JSON strings. One that is unknown, or cut short, stays as it is written.

use std::borrow::Cow;

use memchr::memchr;

use super::dialect::{Dialect, Lenient};
use super::scan::ends_in_open_escape;

/// The length of `\n`, and of the `\u` before digits.
const PREFIX: usize = 2;
/// The hexadecimal digits of `\u`, and of Python's `\x` and `\U`.
const UNIT_DIGITS: usize = 4;
const BYTE_DIGITS: usize = 2;
const CODE_POINT_DIGITS: usize = 8;
/// The bytes that are searched for a backslash at once.
const BLOCK: usize = size_of::<u128>();

/// The content of the string `value`, which may be cut off. Any other value is given as it is written.
#[inline]
pub fn unquote<D: Dialect>(value: &str) -> Cow<'_, str> {
    let quote = match value.as_bytes().first() {
        Some(b'"') => b'"',
        Some(b'\'') if D::IS_LENIENT => b'\'',
        _ => return Cow::Borrowed(value),
    };
    let rest = &value[1..];
    match rest.as_bytes().split_last() {
        Some((&last, content)) if last == quote && !ends_in_open_escape(content) => {
            unescape::<D>(&rest[..content.len()])
        }
        _ => unescape::<D>(rest),
    }
}

/// Decodes `content`, the text between a string's quotes. Half a surrogate pair becomes U+FFFD.
#[inline]
pub fn unescape<D: Dialect>(content: &str) -> Cow<'_, str> {
    if !content.contains('\\') {
        return Cow::Borrowed(content);
    }
    let mut text = String::with_capacity(content.len());
    push_unescaped::<D>(content, &mut text);
    Cow::Owned(text)
}

/// Like [`unescape`], but appends to `text`.
pub fn push_unescaped<D: Dialect>(content: &str, text: &mut String) {
    push_decoded::<D>(content, text, |character| Some(character.unwrap_or(char::REPLACEMENT_CHARACTER)));
}

/// Decodes the escapes that stand for a wanted character in `text`, which may be any stretch of lenient
/// JSON. Half a surrogate pair stays as it is written, since the stretch may have cut the pair.
pub fn unescape_where(text: &str, is_wanted: impl Fn(char) -> bool) -> Cow<'_, str> {
    if memchr(b'\\', text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let mut decoded = String::with_capacity(text.len());
    push_decoded::<Lenient>(text, &mut decoded, |character| character.filter(|&c| is_wanted(c)));
    Cow::Owned(decoded)
}

/// The character and the length of the escape that `text` starts with, in lenient JSON.
pub fn leading_escape(text: &str) -> Option<(char, usize)> {
    let escape = Escape::read::<Lenient>(text.as_bytes()).filter(|_| text.starts_with('\\'))?;
    Some((escape.character.unwrap_or(char::REPLACEMENT_CHARACTER), escape.length))
}

/// `choose` gets the character of each escape, and gives what to put in its place, if anything.
fn push_decoded<D: Dialect>(
    mut rest: &str,
    text: &mut String,
    choose: impl Fn(Option<char>) -> Option<char>,
) {
    while let Some(at) = push_until_backslash(rest, text) {
        // Nearly all escapes are short ones, and the general path below costs them a third more.
        if let Some(character) = rest.as_bytes().get(at + 1).and_then(|&letter| short_escape::<D>(letter))
            && let Some(chosen) = choose(Some(character))
        {
            text.push(chosen);
            rest = &rest[at + PREFIX..];
            continue;
        }
        let escape = Escape::read::<D>(&rest.as_bytes()[at..]).unwrap_or(Escape::LONE_BACKSLASH);
        let end = at + escape.length;
        match choose(escape.character) {
            Some(character) => text.push(character),
            None => text.push_str(&rest[at..end]),
        }
        rest = &rest[end..];
    }
}

/// What a backslash and `letter` stand for, if they are a whole escape.
#[inline(always)]
fn short_escape<D: Dialect>(letter: u8) -> Option<char> {
    match letter {
        b'"' | b'\\' | b'/' => Some(char::from(letter)),
        b'\'' if D::IS_LENIENT => Some('\''),
        b'n' => Some('\n'),
        b'r' => Some('\r'),
        b't' => Some('\t'),
        b'b' => Some('\u{8}'),
        b'f' => Some('\u{c}'),
        _ => None,
    }
}

/// Appends `content` up to its first backslash, and says where that is.
#[inline(always)]
fn push_until_backslash(content: &str, text: &mut String) -> Option<usize> {
    // JSON in a string has an escape every few bytes. Copying a whole block, and dropping the excess,
    // takes half the time of calls to `memchr` and `memcpy`.
    if let Some(block) = content.get(..BLOCK)
        && let Some(at) = first_backslash(*block.as_bytes().first_chunk()?)
    {
        let end = text.len() + at;
        text.push_str(block);
        text.truncate(end);
        return Some(at);
    }
    let at = memchr(b'\\', content.as_bytes());
    text.push_str(&content[..at.unwrap_or(content.len())]);
    at
}

/// Where the first backslash of `block` is, found with no loop.
#[inline]
fn first_backslash(block: [u8; BLOCK]) -> Option<usize> {
    const ONES: u128 = u128::from_le_bytes([1; BLOCK]);
    const HIGH_BITS: u128 = ONES * 0x80;
    let difference = u128::from_le_bytes(block) ^ (ONES * u128::from(b'\\'));
    // The lowest byte that is zero is the first to borrow.
    let zeros = difference.wrapping_sub(ONES) & !difference & HIGH_BITS;
    (zeros != 0).then(|| (zeros.trailing_zeros() / u8::BITS) as usize)
}

struct Escape {
    /// `None` if its number is no character's, as with half a surrogate pair.
    character: Option<char>,
    length: usize,
}

impl Escape {
    const LONE_BACKSLASH: Self = Self { character: Some('\\'), length: 1 };

    /// The escape that `text` starts with.
    #[inline]
    fn read<D: Dialect>(text: &[u8]) -> Option<Self> {
        match *text.get(1)? {
            b'u' => Self::utf16(text),
            b'x' if D::IS_LENIENT => Self::code_point(text, BYTE_DIGITS),
            b'U' if D::IS_LENIENT => Self::code_point(text, CODE_POINT_DIGITS),
            letter => Some(Self { character: Some(short_escape::<D>(letter)?), length: PREFIX }),
        }
    }

    fn code_point(text: &[u8], digits: usize) -> Option<Self> {
        let length = PREFIX + digits;
        let code = hexadecimal(text.get(PREFIX..length)?)?;
        Some(Self { character: char::from_u32(code), length })
    }

    /// `\uXXXX`, or a surrogate pair of them.
    #[inline]
    fn utf16(text: &[u8]) -> Option<Self> {
        const LENGTH: usize = PREFIX + UNIT_DIGITS;
        let first = utf16_unit(text)?;
        let character = char::from_u32(first.into()).or_else(|| {
            let second = utf16_unit(&text[LENGTH..])?;
            char::decode_utf16([first, second]).next()?.ok()
        });
        Some(Self { character, length: LENGTH * character.map_or(1, char::len_utf16) })
    }
}

#[inline]
fn utf16_unit(text: &[u8]) -> Option<u16> {
    let digits = text.strip_prefix(b"\\u")?.get(..UNIT_DIGITS)?;
    hexadecimal(digits)?.try_into().ok()
}

#[inline]
fn hexadecimal(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |number, &digit| Some(number << 4 | char::from(digit).to_digit(16)?))
}
