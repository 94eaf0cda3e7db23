//! A value that is read straight from its JSON text. Every data format is described through this.

use std::borrow::Cow;

use foldout_base::json::{Lenient, unquote};
use foldout_base::lines::head;

use super::scan;
use crate::data::scan::Entries;
use crate::data::stray::SHORT_TEXT_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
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
    pub fn value_type(self) -> ValueType {
        match self.0.as_bytes() {
            [b'"' | b'\'', ..] => ValueType::Text,
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => ValueType::Number,
            [b'{', ..] => ValueType::Map,
            [b'[' | b'(', ..] => ValueType::List,
            b"true" | b"false" | b"True" | b"False" => ValueType::Bool,
            b"null" | b"None" | b"" => ValueType::Null,
            _ => ValueType::Other,
        }
    }

    pub fn is_container(self) -> bool {
        matches!(self.0.as_bytes().first(), Some(b'{' | b'[' | b'('))
    }

    /// Null, `false`, or a string or container with nothing in it.
    pub fn is_empty(self) -> bool {
        match self.value_type() {
            ValueType::Map | ValueType::List => self.entries().next().is_none(),
            ValueType::Text => self.0.len() <= "\"\"".len(),
            ValueType::Bool => self.0.eq_ignore_ascii_case("false"),
            value_type => value_type == ValueType::Null,
        }
    }

    /// Empty, and not just `false`.
    pub fn is_blank(self) -> bool {
        match self.0.as_bytes() {
            [b'{' | b'[' | b'(', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'}' | b']' | b')']),
            bytes => matches!(bytes, b"" | b"\"\"" | b"''" | b"null" | b"None"),
        }
    }

    /// Whether the text ends before the value does.
    pub fn is_cut(self) -> bool {
        (self.is_container() || self.value_type() == ValueType::Text) && scan::entry_end(self.0, 0).is_none()
    }

    /// The keys and values of a container.
    pub fn entries(self) -> impl Iterator<Item = (Option<Value<'a>>, Value<'a>)> {
        let text = if self.is_container() { self.0 } else { "" };
        let mut entries = Entries::new(text.as_bytes(), 0);
        std::iter::from_fn(move || entries.next_with(|_, start| scan::entry_end(text, start)))
            .map(move |entry| (entry.key.map(|key| Value(&text[key])), Value(&text[entry.value])))
    }

    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Value<'a>)> {
        self.entries().map_while(|(key, value)| Some((key?.text(), value)))
    }

    /// The members but for a scalar that the text ends in, which may be only the start of one.
    pub fn whole_members(self) -> impl Iterator<Item = (Cow<'a, str>, Value<'a>)> {
        let end = self.0.as_bytes().as_ptr_range().end;
        self.members()
            .filter(move |(_, value)| value.is_container() || value.0.as_bytes().as_ptr_range().end != end)
    }

    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        self.entries().map(|(_, value)| value)
    }

    /// Its first `max_bytes`.
    pub fn head(self, max_bytes: usize) -> Self {
        Self(head(self.0, max_bytes))
    }

    /// A string's content, unescaped; any other value as it is written.
    pub fn text(self) -> Cow<'a, str> {
        unquote::<Lenient>(self.0)
    }
}

/// The content of `json`, if it is a string long enough to have sections of its own.
pub fn long_string(json: &str) -> Option<String> {
    let value = Value(json);
    (value.value_type() == ValueType::Text && json.len() > SHORT_TEXT_BYTES)
        .then(|| value.text().into_owned())
}
