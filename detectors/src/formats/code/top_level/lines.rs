//! Tells the lines of code from those of comments and long strings.

use std::ops::Range;

use crate::budget::Budget;
use crate::text::lines::{indent, starts_with_any};

/// How a language writes comments, and strings that span lines.
pub struct Lexicon {
    pub line_comments: &'static [&'static str],
    /// Each with what closes it. One that starts with `=` counts only at the start of a line.
    pub block_comments: &'static [(&'static str, &'static str)],
    pub long_strings: &'static [(&'static str, &'static str)],
    pub has_heredocs: bool,
}

/// These stand at the margin wherever they are, so their indentation says nothing.
const DIRECTIVES: [&str; 6] = ["#if", "#else", "#elif", "#endif", "#pragma", "#undef"];
/// A quote that is not closed within this many bytes opens no string.
const MAX_STRING_BYTES: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Code,
    Comment,
    /// A string by itself, which documents what follows.
    Docstring,
}

/// A line that is not blank, together with the rest of any comment or string that it opens.
pub struct LogicalLine {
    /// Without the white space at its ends.
    pub range: Range<usize>,
    /// Where a comment at its end starts, or else its end.
    pub code_end: usize,
    pub indent: usize,
    pub kind: LineKind,
}

pub fn logical_lines(code: &str, lexicon: &Lexicon, budget: &Budget) -> Vec<LogicalLine> {
    let mut scanner = Scanner::new(code, lexicon);
    let mut lines = Vec::new();
    let mut at = 0;
    while let Some(blank) = code[at..].find(|c: char| !c.is_whitespace()) {
        let start = at + blank;
        let margin = code[at..start].rsplit('\n').next().unwrap_or_default();
        let (code_end, end) = scanner.line_from(start);
        let text = code[start..end].trim_end();
        let kind = if code_end == start || starts_with_any(text, &DIRECTIVES) {
            LineKind::Comment
        } else if text.starts_with("\"\"\"") && text.ends_with("\"\"\"") {
            LineKind::Docstring
        } else {
            LineKind::Code
        };
        lines.push(LogicalLine { range: start..start + text.len(), code_end, indent: indent(margin), kind });
        if budget.spend(end - at).is_err() {
            break;
        }
        at = end;
    }
    lines
}

struct Scanner<'a> {
    code: &'a str,
    lexicon: &'a Lexicon,
    /// The bytes that a comment or a long string may start with.
    may_open: [bool; 256],
    /// Closers that the rest of the text lacks, so that it is not searched for them again.
    missing: Vec<&'static str>,
    has_heredocs: bool,
}

impl<'a> Scanner<'a> {
    fn new(code: &'a str, lexicon: &'a Lexicon) -> Self {
        let mut may_open = [false; 256];
        let paired = lexicon.block_comments.iter().chain(lexicon.long_strings).map(|(opener, _)| opener);
        for first in paired.chain(lexicon.line_comments).filter_map(|opener| opener.bytes().next()) {
            may_open[usize::from(first)] = true;
        }
        Self { code, lexicon, may_open, missing: Vec::new(), has_heredocs: lexicon.has_heredocs }
    }

    /// Where the code of the line at `start` ends, and where the line does.
    fn line_from(&mut self, start: usize) -> (usize, usize) {
        let bytes = self.code.as_bytes();
        let mut heredoc = None;
        let (mut at, mut code_end) = (start, start);
        while let Some(&byte) = bytes.get(at).filter(|byte| **byte != b'\n') {
            let may_open = self.may_open[usize::from(byte)];
            // In `$#list` and `src/*`, nothing starts.
            let follows_gap =
                at == start || matches!(bytes[at - 1], b' ' | b'\t' | b';' | b'{' | b'}' | b',');
            if may_open
                && follows_gap
                && let Some(end) = self.comment_end(at)
            {
                at = end;
                continue;
            }
            if byte == b'<' && self.has_heredocs {
                heredoc = heredoc.or_else(|| heredoc_tag(&self.code[at..]));
            }
            let long_string = may_open.then(|| self.pair_end(at, self.lexicon.long_strings)).flatten();
            at = long_string.or_else(|| string_end(bytes, at)).unwrap_or(at + 1);
            if !byte.is_ascii_whitespace() {
                code_end = at;
            }
        }
        (code_end, heredoc.and_then(|tag| self.heredoc_end(at, tag)).unwrap_or(at))
    }

    fn comment_end(&mut self, at: usize) -> Option<usize> {
        let rest = &self.code[at..];
        self.pair_end(at, self.lexicon.block_comments).or_else(|| {
            starts_with_any(rest, self.lexicon.line_comments)
                .then(|| at + rest.find('\n').unwrap_or(rest.len()))
        })
    }

    fn pair_end(&mut self, at: usize, pairs: &[(&str, &'static str)]) -> Option<usize> {
        let rest = &self.code[at..];
        let is_at_margin = foldout_base::lines::starts_line(self.code, at);
        let (opener, closer) = pairs.iter().find(|(opener, closer)| {
            rest.starts_with(opener)
                && (is_at_margin || !opener.starts_with('='))
                && !self.missing.contains(closer)
        })?;
        let Some(length) = rest[opener.len()..].find(closer) else {
            self.missing.push(closer);
            return None;
        };
        Some(at + opener.len() + length + closer.len())
    }

    fn heredoc_end(&mut self, from: usize, tag: &str) -> Option<usize> {
        let last =
            foldout_base::lines::lines(self.code, from..self.code.len()).find(|line| line.trimmed() == tag);
        self.has_heredocs = last.is_some();
        last.map(|line| line.start + line.text.len()).map(|end| self.code.ceil_char_boundary(end))
    }
}

/// The `END` of `<<END`, `<<-END` or `<<"END"`.
fn heredoc_tag(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("<<")?.trim_start_matches(['-', '~']).trim_start_matches(['"', '\'']);
    let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '_').then(|| &rest[..length])
}

/// The end of the string that starts at `start`, if one does and it ends on its line.
pub fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let quote = *bytes.get(start).filter(|byte| matches!(byte, b'"' | b'\''))?;
    let mut at = start + 1;
    while at - start < MAX_STRING_BYTES {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
    None
}
