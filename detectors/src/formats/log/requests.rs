//! The status code in a line that logs an HTTP request.

use crate::text::lines::leading_digits;

const METHODS: &[&str] = &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
/// A number before one of these is a measure.
const UNITS: &[&str] = &["ms", "us", "µs", "s", "B", "bytes"];

/// The code after a quoted request, as Apache and nginx write it, or else the first in a line with a method
/// and a path, as HAProxy, IIS and most frameworks do.
pub fn status(text: &str) -> Option<&str> {
    if let Some(outcome) = text.strip_prefix("Completed ") {
        return outcome.get(..3).filter(|code| is_status(code) && outcome.contains("ms"));
    }
    let path = memchr::memchr_iter(b'/', text.as_bytes()).find(|&slash| follows_method(&text[..slash]))?;
    let after_request = || {
        let (_, version) = text[path..].split_once(" HTTP/")?;
        version.split(' ').nth(1).filter(|code| code.len() == 3 && leading_digits(code) == 3)
    };
    let anywhere = || {
        let mut words = text.split_ascii_whitespace().peekable();
        std::iter::from_fn(|| Some((words.next()?, words.peek().copied().unwrap_or_default())))
            .find_map(|(word, next)| (is_status(word) && !UNITS.contains(&next)).then_some(word))
    };
    if text.contains('"') { after_request().or_else(anywhere) } else { anywhere() }
}

/// Whether a path or a URL that starts after `before` is that of a request.
fn follows_method(before: &str) -> bool {
    let gap = ["\"", "http:", "https:"].iter().find_map(|start| before.strip_suffix(start)).unwrap_or(before);
    gap.ends_with(' ') && METHODS.iter().any(|method| gap.trim_ascii_end().ends_with(method))
}

/// Whether `word` is a code that is in use, unlike the port 443.
fn is_status(word: &str) -> bool {
    word.len() == 3 && matches!(word.parse::<u16>(), Ok(101 | 200..=206 | 301..=308 | 400..=431 | 499..=504))
}
