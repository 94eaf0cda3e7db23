//! A reply, and its header line.

use std::fmt::{self, Display, Write};

const OPENING: &str = "[foldout result=";

/// A view of a result. Its `Display` is the text block: header line, newline, body.
#[derive(Clone, Debug)]
pub struct Reply {
    /// `[foldout result=… view=…]`.
    pub header: String,
    /// What follows the header line.
    pub body: String,
    /// MIME type and base64 of an image block to send after the text.
    pub image: Option<(String, String)>,
    /// The ids of the sections whose text this shows.
    pub sections: Vec<String>,
}

impl Reply {
    pub(crate) fn new(header: &Header, body: String) -> Self {
        Self { header: header.to_string(), body, image: None, sections: Vec::new() }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.header.len() + 1 + self.body.len()
    }
}

impl Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.header, self.body)
    }
}

/// Whether `text` is a reply of foldout's, which must never be folded again.
pub fn is_reply(text: &str) -> bool {
    text.starts_with(OPENING)
        && text.lines().next().is_some_and(|line| line.contains(" view=") && line.ends_with(']'))
}

#[derive(Clone)]
pub(crate) struct Header {
    pairs: Vec<(&'static str, String)>,
}

impl Header {
    pub fn new(handle: &str, view: &str) -> Self {
        Self { pairs: vec![("result", handle.into()), ("view", view.into())] }
    }

    pub fn set(&mut self, key: &'static str, value: impl Display) {
        let value = percent_encode(&value.to_string());
        match self.pairs.iter_mut().find(|(known, _)| *known == key) {
            Some((_, old)) => *old = value,
            None => self.pairs.push((key, value)),
        }
    }

    pub fn flag(&mut self, key: &'static str, holds: bool) {
        if holds {
            self.set(key, true);
        }
    }

    /// What is left of `limit` for a body under this header.
    pub fn room_within(&self, limit: usize) -> usize {
        limit.saturating_sub(self.to_string().len() + 1)
    }
}

impl Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[foldout")?;
        self.pairs.iter().try_for_each(|(key, value)| write!(f, " {key}={value}"))?;
        f.write_char(']')
    }
}

pub(crate) fn percent_encode(value: &str) -> String {
    let mut encoded = String::with_capacity(value.len());
    for c in value.chars() {
        if c.is_whitespace() || c.is_control() || matches!(c, '[' | ']' | '%') {
            c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| _ = write!(encoded, "%{byte:02X}"));
        } else {
            encoded.push(c);
        }
    }
    encoded
}

/// `None` if the bytes that it stands for are not UTF-8.
pub(crate) fn percent_decode(value: &str) -> Option<String> {
    let (mut bytes, mut at) = (Vec::with_capacity(value.len()), 0);
    while let Some(&byte) = value.as_bytes().get(at) {
        let digits = value.get(at + 1..at + 3).filter(|_| byte == b'%');
        let escaped = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(escaped.unwrap_or(byte));
        at += if escaped.is_some() { 3 } else { 1 };
    }
    String::from_utf8(bytes).ok()
}
