//! Where each byte of a string's content is written, for all its escapes and indentation.

use foldout_base::json::leading_escape;

/// So much of a content must agree with what is written for that to be its start.
const PROBE_BYTES: usize = 200;
/// Before the content come only a key and comments, with few quotes and line ends.
const MAX_OPENINGS: usize = 64;

/// A position in a written string and in its content. It only moves forward.
#[derive(Clone)]
pub(crate) struct Alignment<'a> {
    written: &'a str,
    content: &'a str,
    has_escapes: bool,
    in_written: usize,
    in_content: usize,
}

impl<'a> Alignment<'a> {
    /// For a stretch of JSON, and the same with its escapes decoded.
    pub fn of_escaped(written: &'a str, content: &'a str) -> Self {
        Self { written, content, has_escapes: true, in_written: 0, in_content: 0 }
    }

    /// For a string of JSON, YAML or TOML, with its quotes or its key. Its content starts after a quote or a
    /// line end, and has escapes only after a double quote or in JSON.
    pub fn of_string(written: &'a str, content: &'a str) -> Self {
        let start = Self::of_escaped(written, content);
        let openings = written.match_indices(['"', '\'', '\n']).take(MAX_OPENINGS);
        let mut candidates = openings.map(|(at, opening)| Self {
            in_written: at + 1,
            has_escapes: opening == "\"" || at == 0,
            ..start.clone()
        });
        candidates.find(|candidate| candidate.clone().agrees()).unwrap_or(start.clone())
    }

    /// Where the byte at `offset` of the content is written.
    pub fn written_offset(&mut self, offset: usize) -> usize {
        while self.in_content < offset && self.step().is_some() {}
        self.in_written
    }

    /// How much of the content is written before `offset`.
    pub fn content_offset(&mut self, offset: usize) -> usize {
        while self.in_written < offset && self.step().is_some() {}
        self.in_content
    }

    fn agrees(mut self) -> bool {
        while self.in_content < self.content.len().min(PROBE_BYTES) {
            if self.step() != Some(true) {
                return false;
            }
        }
        true
    }

    /// Passes one character or escape, and says whether both texts agree on it. `None` at the end of either.
    fn step(&mut self) -> Option<bool> {
        let rest = self.written.get(self.in_written..)?;
        let written = rest.chars().next()?;
        let wanted = self.content[self.in_content..].chars().next()?;
        let is_escape = self.has_escapes && written == '\\';
        let (written_bytes, content_bytes, agrees) = match is_escape.then(|| leading_escape(rest)).flatten() {
            Some((character, length)) => (length, wanted.len_utf8(), character == wanted),
            None if written == wanted => (written.len_utf8(), wanted.len_utf8(), true),
            // A backslash joins two lines, and YAML has escapes that JSON lacks.
            None if is_escape && rest[1..].starts_with(['\n', '\r']) => (1, 0, true),
            None if is_escape => (1 + rest[1..].chars().next()?.len_utf8(), wanted.len_utf8(), true),
            // Indentation is dropped, and folded lines are joined by a space.
            None if written.is_whitespace() => (written.len_utf8(), 0, true),
            None if wanted.is_whitespace() => (0, wanted.len_utf8(), true),
            None => (written.len_utf8(), wanted.len_utf8(), false),
        };
        self.in_written += written_bytes;
        self.in_content += content_bytes;
        Some(agrees)
    }
}
