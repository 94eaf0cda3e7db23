//! The first line of a reply: `[foldout result=… view=…]`.

use std::fmt::{self, Display};
use std::ops::Range;
use std::time::Duration;

use foldout_detectors::Format;
use percent_encoding::percent_encode_byte;

use crate::tree::{Source, Span};

const OPENING: &str = "[foldout result=";
/// A longer pointer would crowd out the body of a small reply.
const MAX_POINTER_BYTES: usize = 160;
pub(super) const MAX_AGE_BYTES: usize = " age=9999d".len();
/// The units of an age, with their lengths in seconds.
const AGE_UNITS: [(char, u64); 3] = [('d', 86_400), ('h', 3_600), ('m', 60)];

/// Whether `text` is a reply of foldout's, which must never be folded again.
pub fn is_reply(text: &str) -> bool {
    text.starts_with(OPENING)
        && text.lines().next().is_some_and(|line| line.contains(" view=") && line.ends_with(']'))
}

/// The value of `key` in a reply's `header`, as it is written there.
pub fn header_value<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    let mut pairs = header.trim_end_matches(']').split(' ');
    pairs.find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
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
        header.set_type_and_size(span, format);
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

    /// The pairs that say what `span` is, to add to a header that is written already.
    pub fn type_and_size(span: &Span<'_>) -> String {
        let mut header = Self { pairs: Vec::new() };
        header.set_type_and_size(span, span.format());
        header.written_pairs()
    }

    /// The pair for an age, to add to a header that is written already.
    pub fn age(age: Duration) -> String {
        format!(" age={}", short_age(age))
    }

    fn set_type_and_size(&mut self, span: &Span<'_>, format: &Format) {
        self.set("type", format.kind.name());
        if let Some(language) = span.language(format) {
            self.set("lang", language);
        }
        self.set("bytes", span.range().len());
    }

    fn written_pairs(&self) -> String {
        self.pairs.iter().flat_map(|(key, value)| [" ", key, "=", value]).collect()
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
        write!(f, "[foldout{}]", self.written_pairs())
    }
}

/// An age in its largest whole unit.
pub(super) fn short_age(age: Duration) -> String {
    let seconds = age.as_secs();
    let (unit, length) = AGE_UNITS.into_iter().find(|(_, length)| seconds >= *length).unwrap_or(('s', 1));
    format!("{}{unit}", seconds / length)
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
