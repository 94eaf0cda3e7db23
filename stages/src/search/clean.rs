//! Text as it is matched: JSON escapes decoded, terminal colours gone.

use std::borrow::Cow;

pub(super) fn cleaned(text: &str, is_json: bool) -> Cow<'_, str> {
    let decoded = if is_json { unescaped(text, |_| true) } else { text.into() };
    if memchr::memchr(0x1b, decoded.as_bytes()).is_some() { without_colour(&decoded).into() } else { decoded }
}

/// Decodes the escapes that stand for a `wanted` character. `text` may be any stretch of JSON.
pub(super) fn unescaped(text: &str, wanted: impl Fn(char) -> bool) -> Cow<'_, str> {
    if memchr::memchr(b'\\', text.as_bytes()).is_none() {
        return text.into();
    }
    let (mut out, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let (c, length) = escape(rest).unwrap_or(('\\', 1));
        if wanted(c) {
            out.push(c)
        } else {
            out.push_str(&rest[..length])
        }
        rest = &rest[length..];
    }
    (out + rest).into()
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let c = match text.as_bytes().get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        &quoted @ (b'"' | b'\'' | b'\\' | b'/') => char::from(quoted),
        _ => {
            let c = char::decode_utf16(std::iter::once(unit(0)?).chain(unit(6))).next()?.ok()?;
            return Some((c, 6 * c.len_utf16()));
        }
    };
    Some((c, 2))
}

fn without_colour(text: &str) -> String {
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |out, piece| {
        let after_numbers = piece.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ';' | '?'));
        out + after_numbers.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(piece)
    })
}
