//! Reads JSON one level at a time, keeping each value as the text it was.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// A JSON string's content. Lone surrogates, which `str` refuses, become U+FFFD.
struct Lossy<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Lossy<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl<'de> Visitor<'de> for Bytes {
            type Value = Lossy<'de>;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }
            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Lossy(
                    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed),
                ))
            }
            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Lossy(String::from_utf8_lossy(bytes).into_owned().into()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

struct EachMember<F>(F);

impl<'de, F: FnMut(Cow<'de, str>, &'de str)> Visitor<'de> for EachMember<F> {
    type Value = ();
    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }
    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some((Lossy(key), value)) = map.next_entry::<_, &RawValue>()? {
            self.0(key, value.get());
        }
        Ok(())
    }
}

/// Visits the members of `object`, which is valid JSON. Any other value has none.
pub(crate) fn each_member<'a>(object: &'a str, visit: impl FnMut(Cow<'a, str>, &'a str)) {
    _ = serde_json::Deserializer::from_str(object).deserialize_map(EachMember(visit));
}

pub(crate) fn elements(array: &str) -> serde_json::Result<Vec<&str>> {
    Ok(serde_json::from_str::<Vec<&RawValue>>(array)?.into_iter().map(RawValue::get).collect())
}

/// The content of a JSON string.
pub(crate) fn unquote(string: &str) -> Cow<'_, str> {
    serde_json::from_str::<Lossy>(string).map_or(Cow::Borrowed(string), |content| content.0)
}

/// The value at a JSON Pointer.
pub(crate) fn at<'a>(json: &'a str, pointer: &str) -> Option<&'a str> {
    pointer.split('/').skip(1).try_fold(json.trim(), |value, step| {
        if value.starts_with('[') {
            return elements(value).ok()?.get(step.parse::<usize>().ok()?).copied();
        }
        let step = step.replace("~1", "/").replace("~0", "~");
        let mut found = None;
        each_member(value, |key, member| found = if key == step { Some(member) } else { found });
        found
    })
}

/// The members of `object` that `keep` accepts.
pub(crate) fn pick(object: &str, keep: impl Fn(&str) -> bool) -> String {
    let mut members = Vec::new();
    each_member(object, |key, value| {
        if keep(&key) {
            members.push(format!("{}:{value}", serde_json::Value::from(key)));
        }
    });
    format!("{{{}}}", members.join(","))
}

/// Valid JSON without the white space between its tokens.
pub(crate) fn compact(json: &str) -> Vec<u8> {
    let (mut quoted, mut escaped) = (false, false);
    let mut bytes = json.as_bytes().to_vec();
    bytes.retain(|&byte| {
        quoted ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        quoted || !byte.is_ascii_whitespace()
    });
    bytes
}

/// A JSON array of values that are JSON already.
pub(crate) fn array<T: AsRef<str>>(values: impl IntoIterator<Item = T>) -> String {
    let mut text = String::from("[");
    for value in values {
        if text.len() > 1 {
            text.push(',');
        }
        text.push_str(value.as_ref());
    }
    text + "]"
}

/// `object` with one more member at its end. `value` is JSON already.
pub(crate) fn with_member(object: &str, key: &str, value: &str) -> String {
    let open = object.strip_suffix('}').unwrap_or(object).trim_end();
    let comma = if open.ends_with('{') { "" } else { "," };
    format!("{open}{comma}{}:{value}}}", serde_json::Value::from(key))
}
