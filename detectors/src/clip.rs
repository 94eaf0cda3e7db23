//! Short forms of text and numbers for outline lines.

use std::borrow::Cow;
use std::fmt::Write;

/// `text` in at most `max_bytes`, ending in `…` if it was cut. Cuts between words where it can.
pub fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    const MARK: &str = "…";
    if text.len() <= max_bytes {
        return Cow::Borrowed(text);
    }
    let Some(room) = max_bytes.checked_sub(MARK.len()) else { return Cow::Borrowed("") };
    let head = &text[..text.floor_char_boundary(room)];
    let head = match head.rfind(' ') {
        Some(space) if space + 12 >= head.len() && space > head.len() / 2 => &head[..space],
        _ => head,
    };
    Cow::Owned(format!("{}{MARK}", head.trim_end()))
}

/// `text` with whatever could start a new line escaped, so that content cannot forge one.
pub fn one_line(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}');
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut line = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            '\n' => line.push_str("\\n"),
            '\r' => line.push_str("\\r"),
            c if is_unsafe(c) => _ = write!(line, "\\u{:04x}", u32::from(c)),
            c => line.push(c),
        }
    }
    Cow::Owned(line)
}

/// `1,204`.
pub fn thousands(number: usize) -> String {
    let digits = number.to_string();
    let mut text = String::with_capacity(digits.len() + digits.len() / 3);
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 line`, `1,204 lines`, `2 entries`.
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ries", thousands(number)),
        (_, None) => format!("{} {noun}s", thousands(number)),
    }
}

/// `812 B`, `402 KB`, `2.1 MB`.
pub fn size(bytes: usize) -> String {
    match bytes {
        0..1_000 => format!("{bytes} B"),
        1_000..999_500 => format!("{} KB", (bytes + 500) / 1_000),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
