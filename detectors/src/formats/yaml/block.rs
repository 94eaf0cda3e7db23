//! Finds the entries of block-style YAML by their indentation.
//!
//! The parser would have to read a whole subtree for every level, and gives up at the first fault.
//! Indentation is many times quicker, and copes with templates and with text that is cut off.

use std::ops::Range;

use foldout_base::json::string_end;
use foldout_base::lines::Line;

use crate::budget::Budget;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CollectionType {
    Map,
    List,
}

pub struct Block {
    pub style: CollectionType,
    pub entries: Vec<Range<usize>>,
}

/// What a line opens, if anything. `text` has no indentation.
pub fn style_of(text: &str) -> Option<CollectionType> {
    if after_dash(text).is_some() {
        Some(CollectionType::List)
    } else {
        split_key(text).map(|_| CollectionType::Map)
    }
}

pub fn after_dash(text: &str) -> Option<&str> {
    text.strip_prefix('-')
        .filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
        .map(str::trim_start)
}

/// The key of `key: value`, with any quotes, and what follows the colon.
pub fn split_key(text: &str) -> Option<(&str, &str)> {
    const MAX_KEY_BYTES: usize = 4096;
    let text = without_properties(text);
    let bytes = &text.as_bytes()[..text.len().min(MAX_KEY_BYTES)];
    let mut at = match *bytes.first()? {
        b'"' => string_end(bytes, 1, b'"')?,
        b'\'' => single_quoted_end(bytes)?,
        b'[' | b'{' | b'#' | b'|' | b'>' => return None,
        _ => 0,
    };
    if at > 0 {
        // As in JSON, no space need follow the colon of a quoted key.
        return Some((&text[..at], text[at..].trim_start().strip_prefix(':')?.trim_start()));
    }
    loop {
        match (*bytes.get(at)?, text.as_bytes().get(at + 1)) {
            (b':', None | Some(b' ' | b'\t')) => {
                return Some((text[..at].trim_end(), text[at + 1..].trim_start()));
            }
            (b' ', Some(b'#')) => return None,
            _ => at += 1,
        }
    }
}

fn single_quoted_end(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr(b'\'', text.get(at..)?)? + 1;
        if text.get(at) != Some(&b'\'') {
            return Some(at);
        }
        at += 1;
    }
}

/// `text` without the anchor and the tag that it starts with.
pub fn without_properties(mut text: &str) -> &str {
    for _ in 0..2 {
        if text.starts_with(['&', '!']) {
            text = text.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
        }
    }
    text
}

/// Whether a line starts or ends a document.
pub fn is_marker(line: &Line<'_>) -> bool {
    let rest = line.text.strip_prefix("---").or_else(|| line.text.strip_prefix("..."));
    rest.is_some_and(|rest| rest.trim_ascii_end().is_empty() || rest.starts_with([' ', '\t']))
}

/// Whether a line is more than a comment, a directive or a document marker.
pub fn has_content(line: &Line<'_>) -> bool {
    let is_blank_or_comment = matches!(line.text.trim_ascii_start().as_bytes(), [] | [b'#', ..]);
    !(is_blank_or_comment || line.text.starts_with('%') || is_marker(line))
}

/// The entries of the collection in `source[body]`, each with the comments above it. `column` is that
/// of the body's start. `None` if its first line opens no collection.
pub fn entries(source: &str, body: Range<usize>, column: usize, budget: &Budget) -> Option<Block> {
    let mut lines = budget.lines(source, body.clone());
    let first = lines.find(has_content)?;
    let style = style_of(first.trimmed())?;
    let indent = first.indent() + if first.start == body.start { column } else { 0 };
    let mut entries = Vec::new();
    let mut start = body.start;
    let mut end = first.end;
    // Where the comments above the next entry start, and where the entry before them ends.
    let mut comment_start = None;
    for line in lines {
        let line_indent = line.indent();
        let text = line.text[line_indent..].trim_ascii_end();
        if text.is_empty() {
            continue;
        }
        if line_indent <= indent && text.starts_with('#') {
            comment_start.get_or_insert((line.start, end));
        } else if line_indent == indent && style_of(text) == Some(style) {
            let (next_start, entry_end) = comment_start.take().unwrap_or((line.start, end));
            entries.push(start..entry_end);
            start = next_start;
        } else {
            comment_start = None;
        }
        end = line.end;
    }
    entries.push(start..end);
    Some(Block { style, entries })
}

/// Whether a line is `---` with the start of a value after it.
fn opens_inline_document(line: &Line<'_>) -> bool {
    let rest = line.text.strip_prefix("---").filter(|_| is_marker(line)).unwrap_or_default();
    !matches!(without_properties(rest.trim()).as_bytes(), [] | [b'#', ..])
}

/// The documents of a stream. One without content goes with a neighbour.
pub fn documents(source: &str, stream: Range<usize>, budget: &Budget) -> Vec<Range<usize>> {
    let mut starts = vec![stream.start];
    let mut seen_content = false;
    let mut marker = None;
    for line in budget.lines(source, stream.clone()) {
        if is_marker(&line) && seen_content {
            // `...` is the last line of its document, and `---` the first of the next.
            marker.get_or_insert(if line.text.starts_with('-') { line.start } else { line.end });
        }
        if has_content(&line) || opens_inline_document(&line) {
            starts.extend(marker.take());
            seen_content = true;
        }
    }
    let ends = starts.iter().skip(1).copied().chain([stream.end]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}
