//! What formats of every sort need: lines, excerpts, dates, and ways to cut and name a run of sections.

pub mod commit;
pub mod dates;
pub mod excerpt;
pub mod fences;
pub mod lines;
pub mod partition;
pub mod runs;
pub mod sample;

/// Where `part`, a slice of `text`, starts in it.
pub fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr().saturating_sub(text.as_ptr().addr())
}

/// The last step of a path or a URI, without a query or a fragment.
pub fn base_name(name: &str) -> &str {
    let path = name.split(['?', '#']).next().unwrap_or(name);
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A file's name without a number at its end, such as a rotated log has: `app.log.1`.
pub fn without_number(file: &str) -> &str {
    file.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}
