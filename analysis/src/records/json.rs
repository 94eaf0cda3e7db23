//! Reads and edits valid JSON one level at a time, keeping each value as the text it was.

use std::borrow::Cow;

pub(crate) use foldout_base::json::array;
use foldout_base::json::{Entries, Standard, quote};

/// The keys and values of `object`. Any other value has none.
pub(crate) fn members(object: &str) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
    let entries = Entries::<Standard>::opened_by(object.as_bytes(), b'{').into_iter().flatten();
    entries.filter_map(|entry| Some((unquote(&object[entry.key?]), &object[entry.value])))
}

/// The items of `array`. Any other value has none.
pub(crate) fn items(array: &str) -> impl Iterator<Item = &str> {
    let entries = Entries::<Standard>::opened_by(array.as_bytes(), b'[').into_iter().flatten();
    entries.map(|entry| &array[entry.value])
}

/// The content of a string, or any other value as it is written.
pub(crate) fn unquote(value: &str) -> Cow<'_, str> {
    foldout_base::json::unquote::<Standard>(value)
}

/// The value at a JSON Pointer. Of a repeated key, the last counts.
pub(crate) fn at<'a>(json: &'a str, pointer: &str) -> Option<&'a str> {
    pointer.split('/').skip(1).try_fold(json.trim(), |value, step| {
        if value.starts_with('[') {
            return items(value).nth(step.parse().ok()?);
        }
        let step = step.replace("~1", "/").replace("~0", "~");
        members(value).filter(|(key, _)| *key == step).last().map(|(_, member)| member)
    })
}

/// The members of `object` that `keep` accepts.
pub(crate) fn pick(object: &str, keep: impl Fn(&str) -> bool) -> String {
    let kept = members(object).filter(|(key, _)| keep(key));
    let kept: Vec<_> = kept.map(|(key, value)| format!("{}:{value}", quote(&key))).collect();
    format!("{{{}}}", kept.join(","))
}

/// Valid JSON without the white space between its tokens.
pub(crate) fn compact(json: &str) -> Vec<u8> {
    let mut quoted = false;
    let mut escaped = false;
    let mut bytes = json.as_bytes().to_vec();
    bytes.retain(|&byte| {
        quoted ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        quoted || !byte.is_ascii_whitespace()
    });
    bytes
}

/// `object` with one more member at its end. `value` is JSON already.
pub(crate) fn with_member(object: &str, key: &str, value: &str) -> String {
    let open = object.strip_suffix('}').unwrap_or(object).trim_end();
    let comma = if open.ends_with('{') { "" } else { "," };
    format!("{open}{comma}{}:{value}}}", quote(key))
}
