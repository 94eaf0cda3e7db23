//! Where a page left off: `raw@19876` is the rest of `raw` from that byte on.

use std::fmt::{self, Display};

use super::{ids, lines};
use crate::error::Error;
use crate::tree::{RAW, Span};

pub(crate) struct Cursor<'a> {
    /// An id, `raw` or lines. Empty for the top.
    pub(super) section: &'a str,
    offset: usize,
}

impl<'a> Cursor<'a> {
    /// The cursor `bytes` into the section of this name, which may be a cursor itself.
    pub fn after(name: &'a str, bytes: usize) -> Self {
        let start = Self::parse(name).unwrap_or(Self { section: name, offset: 0 });
        Self { offset: start.offset + bytes, ..start }
    }

    /// A name with `@`, such as `react@18`, is no cursor.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let (section, offset) = text.split_once('@')?;
        let offset = offset.parse().ok()?;
        let can_be_paged =
            matches!(section, "" | RAW) || ids::parse(section).is_some() || lines::is_lines(section);
        can_be_paged.then_some(Self { section, offset })
    }

    /// What is left of `span`, which is its section.
    pub(super) fn rest_of<'d>(&self, span: &Span<'d>) -> Result<Span<'d>, Error> {
        if self.offset >= span.text().len() || !span.text().is_char_boundary(self.offset) {
            return Err(Error::BadQuery(format!(
                "No page of this result starts at {self}. Give the `next` of one of its headers, or start again."
            )));
        }
        let whole = span.range();
        Ok(Span::Text {
            within: span.node().clone(),
            source: span.source().clone(),
            range: whole.start + self.offset..whole.end,
            name: Cursor { section: &span.cite(), offset: self.offset }.to_string(),
        })
    }
}

impl Display for Cursor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.section, self.offset)
    }
}
