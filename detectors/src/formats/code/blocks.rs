//! Cuts code that has no definitions to go by, at the places where a person would.

use std::cmp::Reverse;
use std::ops::Range;

/// `range` in pieces whose lengths, but for the last, are within `size`.
pub fn cut(code: &str, range: Range<usize>, size: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next_start = Some(range.start);
    std::iter::from_fn(move || {
        let start = next_start.take()?;
        if range.end - start <= size.end {
            return Some(start..range.end);
        }
        // Leave enough for the last piece.
        let to = code.floor_char_boundary((start + size.end).min(range.end - size.start / 2));
        let from = code.floor_char_boundary(start + size.start);
        let end = from + best_cut(&code[from..to]);
        next_start = Some(end);
        Some(start..end)
    })
}

/// The least indented line that starts something, or else the end of a statement within a long line.
fn best_cut(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n');
    let mut at = lines.next().map_or(0, str::len);
    let mut after_blank = false;
    let mut after_end = false;
    let mut best = None;
    for line in lines {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        if !content.is_empty() {
            let closes = is_closer(line) || content.starts_with(['}', ')', ']']);
            best = best.max(Some((!closes, Reverse(indent), after_blank, after_end, at)));
            after_end = closes || indent > 0 || line.trim_end().ends_with(';');
        }
        after_blank = content.is_empty();
        at += line.len();
    }
    let within_line =
        || [';', '}', ',', ' '].into_iter().find_map(|mark| text.rfind(mark)).map(|mark| mark + 1);
    best.map(|(.., at)| at).or_else(within_line).unwrap_or(text.len())
}

/// Whether `line` only ends what came before.
pub fn is_closer(line: &str) -> bool {
    let line = line.trim();
    let is_punctuation = |c: char| matches!(c, '}' | ')' | '(' | ']' | ';' | ',' | ' ');
    line.chars().all(is_punctuation)
        || matches!(line, "end" | "@end" | "fi" | "done" | "esac" | "GO" | "/" | "?>")
        || ["#endif", "# endif", "#endregion", "} //", "}  //", "} /*"]
            .iter()
            .any(|start| line.starts_with(start))
}

/// Whether `line` only sets the scene for what comes next.
pub fn is_opener(line: &str) -> bool {
    let line = line.trim();
    let directive = line.strip_prefix('#').map(str::trim_start);
    matches!(line, "" | "private" | "protected" | "public:" | "private:" | "protected:" | "else:")
        || ["-----", "#####", "%%%%%", "/////"]
            .iter()
            .any(|rule| line.starts_with(rule) && line.ends_with(rule) && !line.contains(' '))
        || directive.is_some_and(|rest| {
            ["if ", "ifdef ", "ifndef ", "else", "elif "].iter().any(|start| rest.starts_with(start))
        })
}
