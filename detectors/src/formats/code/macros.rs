//! Hides from C++'s grammar the bare macros that real code is full of, and that it cannot parse around.

use std::sync::LazyLock;

use regex::Regex;

/// Each has one group: the text to hide. `MACRO` is a name in capitals with an underscore in it.
const PLACES: [&str; 5] = [
    // On a line of its own: `Q_OBJECT`, `BEGIN_NAMESPACE`.
    r"^[ \t]*(MACRO)[ \t\r]*$",
    // Before a type and a name: `API_EXPORT int size()`.
    r"^[ \t]*(MACRO)[ \t]+[a-z][\w:]*[ \t\r\n*&]+\w",
    // `class API_EXPORT Shelf {`.
    r"\b(?:class|struct)[ \t]+(MACRO)[ \t]+[A-Za-eg-z_]\w*\s*(?:[:{]|final)",
    // `namespace std VISIBLE_AS(default) {`.
    r"\bnamespace[ \t]+\w+[ \t]+(MACRO(?:\(\w*\))?)",
    // `int size() const NO_THROW;`.
    r"\)(?:[ \t]+const)?[ \t]+(MACRO)[ \t\r]*(?:[;{:]|$)",
];

static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!("(?m-u){}", PLACES.join("|").replace("MACRO", "[A-Z0-9]*_[A-Z0-9_]+"))).ok()
});

/// `code` with spaces in place of those macros, so that every offset stays.
pub fn hidden(code: &str) -> String {
    let mut hidden = String::with_capacity(code.len());
    for place in PATTERN.iter().flat_map(|pattern| pattern.captures_iter(code)) {
        for name in place.iter().skip(1).flatten() {
            hidden.push_str(&code[hidden.len()..name.start()]);
            hidden.extend(std::iter::repeat_n(' ', name.len()));
        }
    }
    hidden.push_str(&code[hidden.len()..]);
    hidden
}
