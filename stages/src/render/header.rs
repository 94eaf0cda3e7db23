//! The first line of a reply: `[foldout result=… view=…]`.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use foldout_detectors::Format;
use percent_encoding::percent_encode_byte;

use crate::tree::{Source, Span};

const OPENING: &str = "[foldout result=";
/// A longer pointer would crowd out the body of a small reply.
const MAX_POINTER_BYTES: usize = 160;

/// Whether `text` is a reply of foldout's, which must never be folded again.
pub fn is_reply(text: &str) -> bool {
    text.starts_with(OPENING)
        && text.lines().next().is_some_and(|line| line.contains(" view=") && line.ends_with(']'))
}

#[derive(Clone)]
pub(super) struct Header {
    pairs: Vec<(&'static str, String)>,
}

impl Header {
    pub fn new(handle: &str, view: &str) -> Self {
        Self { pairs: vec![("result", handle.into()), ("view", view.into())] }
    }

    /// For a view that is about `span`, without showing it: hits, jq values.
    pub fn about(span: &Span<'_>, view: &str) -> Self {
        let mut header = Self::new(&span.node().document().handle, view);
        let name = span.cite();
        if !name.is_empty() {
            header.set("section", name);
        }
        header
    }

    /// For a view that shows `span`, read as `format`.
    pub fn showing(span: &Span<'_>, view: &str, format: &Format) -> Self {
        let mut header = Self::about(span, view);
        header.set("type", format.kind.name());
        if let Some(language) = span.language(format) {
            header.set("lang", language);
        }
        header.set("bytes", span.range().len());
        header.set_lines(span.source(), &span.range());
        if let Span::Node(node) = span
            && let Some(pointer) = node.pointer()
            && encoded(&pointer).len() <= MAX_POINTER_BYTES
        {
            header.set("pointer", pointer);
        }
        header.flag("decoded", span.source().is_decoded());
        header.flag("untrusted", span.is_untrusted());
        header
    }

    pub fn set(&mut self, key: &'static str, value: impl Display) {
        let value = encoded(&value.to_string());
        match self.pairs.iter_mut().find(|(known, _)| *known == key) {
            Some((_, old)) => *old = value,
            None => self.pairs.push((key, value)),
        }
    }

    pub fn flag(&mut self, key: &'static str, holds: bool) {
        if holds {
            self.set(key, true);
        }
    }

    /// Line numbers say nothing of a text that is one line, so that gets none.
    pub fn set_lines(&mut self, source: &Source, range: &Range<usize>) {
        let total = source.line_count();
        if total > 1 {
            let (first, last) = source.lines_of(range);
            self.set("lines", format_args!("{first}-{last}/{total}"));
        }
    }

    pub fn set_page(&mut self, page: usize, pages: usize) {
        self.set("page", format_args!("{page}/{pages}"));
    }

    /// Its length, with the newline after it.
    pub fn bytes(&self) -> usize {
        self.to_string().len() + 1
    }

    /// What is left of `limit` for a body under this header.
    pub fn room_within(&self, limit: usize) -> usize {
        limit.saturating_sub(self.bytes())
    }
}

impl Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[foldout")?;
        self.pairs.iter().try_for_each(|(key, value)| write!(f, " {key}={value}"))?;
        f.write_char(']')
    }
}

/// Percent-encodes only what could end a value or the header, so that other scripts stay readable.
fn encoded(value: &str) -> String {
    let mut encoded = String::with_capacity(value.len());
    for c in value.chars() {
        if c.is_whitespace() || c.is_control() || matches!(c, '[' | ']' | '%') {
            encoded.extend(c.to_string().bytes().map(percent_encode_byte));
        } else {
            encoded.push(c);
        }
    }
    encoded
}
