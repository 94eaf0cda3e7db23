//! The patterns in clients' rules.

use regex::Regex;

/// Whether `text` is `pattern`, in which `*` stands for any text and `?` for any one character.
pub fn matches(pattern: &str, text: &str) -> bool {
    let pattern = regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    Regex::new(&format!("^{pattern}$")).is_ok_and(|pattern| pattern.is_match(text))
}
