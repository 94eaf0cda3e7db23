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
    // Most lines of other logs have no path, which is quick to tell.
    memchr::memchr(b'/', text.as_bytes())?;
    let words = || text.split_ascii_whitespace().map(|word| word.trim_start_matches('"'));
    let pairs = || words().zip(words().skip(1).chain([""]));
    let is_path = |word: &str| word.starts_with('/') || word.starts_with("http");
    let method = pairs().position(|(word, next)| METHODS.contains(&word) && is_path(next))?;
    let after_request =
        || pairs().skip(method).find(|(word, _)| word.starts_with("HTTP/")).map(|(_, next)| next);
    let anywhere =
        || pairs().find(|(word, next)| is_status(word) && !UNITS.contains(next)).map(|(word, _)| word);
    after_request().filter(|code| code.len() == 3 && leading_digits(code) == 3).or_else(anywhere)
}

/// Whether `word` is a code that is in use, unlike the port 443.
fn is_status(word: &str) -> bool {
    let code = word.parse::<u16>().ok().filter(|_| word.len() == 3);
    matches!(code, Some(101 | 200..=206 | 301..=308 | 400..=431 | 499..=504))
}
