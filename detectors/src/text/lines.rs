//! What a line starts with, and the lines that clues look at.

use foldout_base::lines::{LineEnding, head, head_lines, lines_of, non_blank_lines, without_bom};

/// The clues to documents, logs, diffs and trees look at this much of a text.
pub const SAMPLE_BYTES: usize = 16_000;
/// More of a line than anyone would show.
const FIRST_LINE_BYTES: usize = 4_096;
const TAB_WIDTH: usize = 4;
/// As in CommonMark.
const MAX_ITEM_DIGITS: usize = 9;

/// The whole lines at the start of `text` that clues look at.
pub fn sample_of(text: &str) -> &str {
    head_lines(without_bom(text), SAMPLE_BYTES)
}

/// The first line that is not blank, or as much of it as anyone would show.
pub fn first_line(text: &str) -> &str {
    non_blank_lines(head(text, FIRST_LINE_BYTES)).next().unwrap_or_default()
}

pub fn line_count(text: &str) -> usize {
    if LineEnding::of(text) == LineEnding::Cr {
        return lines_of(text.trim_ascii()).count();
    }
    let text = text.trim_ascii();
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + usize::from(!text.is_empty())
}

/// The width of the white space that starts `line`. A tab counts as four.
pub fn indent(line: &str) -> usize {
    let mut width = 0;
    for byte in line.as_bytes() {
        match byte {
            b' ' => width += 1,
            b'\t' => width += TAB_WIDTH,
            _ => break,
        }
    }
    width
}

pub fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    let first = text.as_bytes().first();
    prefixes.iter().any(|prefix| prefix.as_bytes().first() == first && text.starts_with(prefix))
}

/// The number of ASCII digits that start `text`.
pub fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// What follows the bullet or number of a list item.
pub fn list_item(line: &str) -> Option<&str> {
    let line = line.trim_ascii_start();
    let rest = match leading_digits(line) {
        0 => line.strip_prefix(['-', '*', '+', '•'])?,
        digits @ 1..=MAX_ITEM_DIGITS => line[digits..].strip_prefix(['.', ')'])?,
        _ => return None,
    };
    rest.strip_prefix([' ', '\t'])
}
