//! Guesses where definitions start from their first words, hundreds of times faster than a parse.

use std::ops::Range;

use foldout_base::lines::lines;

/// In one language or another, the name of a definition follows each of these.
const KEYWORDS: &[&str] = &[
    "class",
    "def",
    "enum",
    "fn",
    "fun",
    "func",
    "function",
    "interface",
    "module",
    "namespace",
    "object",
    "protocol",
    "record",
    "struct",
    "trait",
    "type",
];
/// A line that starts with one of these is a statement, whatever follows.
const STATEMENTS: &[&str] = &[
    "assert", "await", "case", "catch", "defer", "do", "elif", "else", "for", "foreach", "from", "go", "if",
    "import", "match", "new", "raise", "return", "switch", "throw", "using", "while", "with", "yield",
];
/// Modifiers and a return type take at most this many words before a name.
const MAX_LEADING_WORDS: usize = 5;

/// The start of each line of `source[range]` that looks like the first of a definition, and its name.
///
/// It is a guess, good enough to rank by. Nothing that a reader is told may rest on it.
pub fn likely_definitions(source: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    lines(source, range).filter_map(|line| Some((line.start, defined_name(line.trimmed())?)))
}

fn defined_name(line: &str) -> Option<&str> {
    // The plain words that the line starts with, and the types among them.
    let is_in_head = |c: char| is_in_name(c) || matches!(c, ' ' | '<' | '>' | '[' | ']' | '*' | '&' | ':');
    let (head, rest) = line.split_at(line.find(|c| !is_in_head(c)).unwrap_or(line.len()));
    if !head.starts_with(is_in_name) {
        return None;
    }
    let mut words = head.split_whitespace().take(MAX_LEADING_WORDS + 1);
    let first = words.next().filter(|word| !STATEMENTS.contains(word))?;
    let mut previous = first;
    for word in words {
        if KEYWORDS.contains(&previous) && !rest.ends_with(';') {
            return leading_name(word);
        }
        previous = word;
    }
    if !rest.starts_with('(') {
        return None;
    }
    if matches!(head.trim_end(), "func" | "pub") {
        // `func (s *Server) Run(` has its name after a bracket, and `pub(crate) fn run(` its keyword.
        let (_, after) = rest.split_once(") ")?;
        return if first == "pub" && !after.starts_with(first) {
            defined_name(after)
        } else {
            leading_name(after)
        };
    }
    // `static int run(…) {` has no keyword. A call or a declaration ends otherwise.
    let has_return_type = head.trim_end().len() > first.len();
    let name = previous.rsplit(|c| !is_in_name(c)).next()?;
    (has_return_type && rest.ends_with(['{', ')']) && !name.is_empty()).then_some(name)
}

fn leading_name(text: &str) -> Option<&str> {
    text.split(|c| !is_in_name(c)).next().filter(|name| !name.is_empty())
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}
