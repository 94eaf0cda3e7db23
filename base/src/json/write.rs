//! Writes strings and arrays as JSON text.

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("any text is a JSON string")
}

/// Appends `text` to `json` as a JSON string.
#[inline]
pub fn push_quoted(text: &str, json: &mut String) {
    if text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        json.push_str(&quote(text));
    } else {
        json.extend(["\"", text, "\""]);
    }
}

/// An array of `items`, each of which is JSON already.
pub fn array(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut json = String::from("[");
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            json.push(',');
        }
        json.push_str(item.as_ref());
    }
    json + "]"
}
