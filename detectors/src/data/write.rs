//! Writes the values of any data format as JSON text.

use foldout_base::json::push_quoted;

/// Starts an entry of the container that `json` ends in: a comma if one is due, then any key.
pub fn push_key(json: &mut String, key: Option<&str>) {
    if !json.ends_with(['{', '[']) {
        json.push(',');
    }
    if let Some(key) = key {
        push_quoted(key, json);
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
        _ => push_quoted(text, json),
    }
}
