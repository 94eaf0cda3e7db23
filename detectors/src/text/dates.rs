//! Dates as data formats write them.

/// The length of `2026-01-31`.
pub const DATE_BYTES: usize = 10;

/// Whether `text` starts as an ISO 8601 date, so that it sorts as it reads.
pub fn is_date(text: &str) -> bool {
    matches!(text.as_bytes(), [b'1' | b'2', a, b, c, b'-' | b'/', d, e, b'-' | b'/', f, g, ..]
        if [a, b, c, d, e, f, g].iter().all(|digit| digit.is_ascii_digit()))
}
