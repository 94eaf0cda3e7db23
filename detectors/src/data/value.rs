//! A value that is read straight from its JSON text. Every data format is described through this.

use std::borrow::Cow;

use memchr::memchr;

use super::json::scan::{self, Entries};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Map,
    List,
    Text,
    Number,
    Bool,
    Null,
    /// `NaN`, `Decimal('1.5')` and the like.
    Other,
}

/// The text of one value, from its first byte. It may be cut short.
#[derive(Clone, Copy)]
pub struct Value<'a>(pub &'a str);

impl<'a> Value<'a> {
    pub fn shape(self) -> Shape {
        match self.0.as_bytes() {
            [b'"' | b'\'', ..] => Shape::Text,
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => Shape::Number,
            [b'{', ..] => Shape::Map,
            [b'[' | b'(', ..] => Shape::List,
            b"true" | b"false" | b"True" | b"False" => Shape::Bool,
            b"null" | b"None" | b"" => Shape::Null,
            _ => Shape::Other,
        }
    }

    pub fn is_container(self) -> bool {
        matches!(self.0.as_bytes().first(), Some(b'{' | b'[' | b'('))
    }

    /// Null, `false`, or a string or container with nothing in it.
    pub fn is_empty(self) -> bool {
        match self.shape() {
            Shape::Map | Shape::List => self.entries().next().is_none(),
            Shape::Text => self.0.len() <= 2,
            Shape::Bool => self.0.eq_ignore_ascii_case("false"),
            shape => shape == Shape::Null,
        }
    }

    /// Whether the text ends before the value does.
    pub fn is_cut(self) -> bool {
        (self.is_container() || self.shape() == Shape::Text)
            && scan::value_end(self.0.as_bytes(), 0).is_none()
    }

    /// The keys and values of a container.
    pub fn entries(self) -> impl Iterator<Item = (Option<Value<'a>>, Value<'a>)> {
        let text = if self.is_container() { self.0 } else { "" };
        Entries::new(text.as_bytes(), 0)
            .map(move |entry| (entry.key.map(|key| Value(&text[key])), Value(&text[entry.value])))
    }

    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Value<'a>)> {
        self.entries().map_while(|(key, value)| Some((key?.text(), value)))
    }

    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        self.entries().map(|(_, value)| value)
    }

    /// Its first `max_bytes`.
    pub fn head(self, max_bytes: usize) -> Self {
        Self(super::head(self.0, max_bytes))
    }

    /// A string's content, unescaped; any other value as it is written.
    pub fn text(self) -> Cow<'a, str> {
        let Some(&quote @ (b'"' | b'\'')) = self.0.as_bytes().first() else { return Cow::Borrowed(self.0) };
        let (content, quote) = (&self.0[1..], char::from(quote));
        if content.contains('\\') {
            Cow::Owned(unescape(content, quote))
        } else {
            Cow::Borrowed(content.strip_suffix(quote).unwrap_or(content))
        }
    }
}

/// Undoes JSON's and Python's escapes. One that is unknown, or cut short, stays as it is written.
fn unescape(mut rest: &str, quote: char) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = memchr(b'\\', rest.as_bytes()) {
        text.push_str(&rest[..at]);
        let (character, length) = escape(&rest[at..]).unwrap_or(('\\', 1));
        text.push(character);
        rest = &rest[at + length..];
    }
    text.push_str(rest.strip_suffix(quote).unwrap_or(rest));
    text
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let hex = |from: usize, to: usize| u32::from_str_radix(text.get(from..to)?, 16).ok();
    let (code, length) = match *text.as_bytes().get(1)? {
        b'n' => (0x0a, 2),
        b't' => (0x09, 2),
        b'r' => (0x0d, 2),
        b'b' => (0x08, 2),
        b'f' => (0x0c, 2),
        byte @ (b'"' | b'\'' | b'\\' | b'/') => (u32::from(byte), 2),
        b'x' => (hex(2, 4)?, 4),
        b'U' => (hex(2, 10)?, 10),
        b'u' => match (hex(2, 6)?, text.get(6..8), hex(8, 12)) {
            (high @ 0xd800..0xdc00, Some("\\u"), Some(low @ 0xdc00..0xe000)) => {
                (0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), 12)
            }
            (code, ..) => (code, 6),
        },
        _ => return None,
    };
    Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), length))
}

/// Appends `text` as a JSON string.
pub fn push_string(json: &mut String, text: &str) {
    if text.bytes().any(|byte| byte < 0x20 || byte == b'"' || byte == b'\\') {
        json.push_str(&serde_json::to_string(text).unwrap_or_default());
    } else {
        json.extend(["\"", text, "\""]);
    }
}

/// Starts an entry of the container that `json` ends in: a comma if one is due, then any key.
pub fn push_key(json: &mut String, key: Option<&str>) {
    if !json.ends_with(['{', '[']) {
        json.push(',');
    }
    if let Some(key) = key {
        push_string(json, key);
        json.push(':');
    }
}

/// Whether `text` is a number by JSON's grammar.
pub fn is_number(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    (whole == "0" || !whole.starts_with('0'))
        && [whole, fraction, exponent.strip_prefix(['+', '-']).unwrap_or(exponent)].into_iter().all(is_digits)
}

/// Appends text that has no type of its own, such as a table cell: as a number, a boolean or null if
/// it reads as one. `007` and `0E8` are codes, and stay strings.
pub fn push_typed(json: &mut String, text: &str) {
    match text {
        "" => json.push_str("null"),
        "true" | "True" | "TRUE" => json.push_str("true"),
        "false" | "False" | "FALSE" => json.push_str("false"),
        _ if is_number(text) && (!text.contains(['e', 'E']) || text[1..].contains(['.', '+', '-'])) => {
            json.push_str(text);
        }
        _ => push_string(json, text),
    }
}
