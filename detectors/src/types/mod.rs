//! The content types: what a row of their [table](table::TYPES) says, and which row a format belongs to.

mod clue;
mod table;
mod traits;

pub use clue::{Clue, Evidence};
pub use traits::{SearchUnit, Traits};

use crate::detector::Detector;
use crate::text::sample::{Sample, Share};
use crate::{Format, Kind};
use table::TYPES;

/// One row of the table.
pub struct ContentType {
    /// Its own name. That of a kind's main type is the `type` of the reply header.
    pub name: &'static str,
    /// File extensions and fence tags, in lower case.
    pub extensions: &'static [&'static str],
    /// MIME types, in lower case.
    pub mime_types: &'static [&'static str],
    /// How the layers above treat it.
    pub traits: Traits,
    /// A short text of this type, which the tests detect and split.
    pub example: &'static str,
    pub(crate) stored_as: StoredAs,
    pub(crate) hints: HintRule,
    pub(crate) clues: &'static [Clue],
    /// How much of the sample can be of this type. A type is never claimed if that is less than half.
    pub(crate) explains: fn(&Sample) -> Share,
    pub(crate) detector: &'static dyn Detector,
}

/// Which formats belong to a row.
#[derive(Clone, Copy)]
pub(crate) enum StoredAs {
    /// The main type of a kind has every dialect that no other row claims.
    Main(Kind),
    /// A sub-type is reported as this kind, and its dialects all start with this prefix.
    SubType(Kind, &'static str),
    /// An envelope has this dialect, and the kind and traits of what is in it.
    Envelope(&'static str),
}

/// What a row makes of a MIME type or a file name. The rules are tried in this order.
#[derive(Clone, Copy)]
pub(crate) enum HintRule {
    /// Its extensions count as MIME subtypes too, as in `image/svg+xml`. The function gives the format,
    /// unless the text cannot be of this type.
    Confirmed(fn(text: &str) -> Option<Format>),
    /// The function reads the whole name, since a list of extensions is not enough.
    Custom(fn(name: &str, text: &str) -> Option<Format>),
    /// Its extensions and MIME types need no such check, and count also before a number, as in `app.log.1`.
    Trusted,
}

impl ContentType {
    /// The format of a whole text of this type. An envelope has none of its own.
    pub fn format(&self) -> Option<Format> {
        match self.stored_as {
            StoredAs::Main(kind) => Some(kind.into()),
            StoredAs::SubType(kind, prefix) => Some(Format::constant(kind, prefix)),
            StoredAs::Envelope(_) => None,
        }
    }

    fn is_envelope_of(&self, format: &Format) -> bool {
        matches!(self.stored_as, StoredAs::Envelope(dialect) if format.dialect == dialect)
    }

    fn is_sub_type_of(&self, format: &Format) -> bool {
        matches!(self.stored_as, StoredAs::SubType(kind, prefix) if format.kind == kind && format.dialect.starts_with(prefix))
    }
}

/// Every row, in order.
pub fn content_types() -> &'static [ContentType] {
    TYPES
}

/// The row whose detector reads `format`.
pub fn content_type(format: &Format) -> &'static ContentType {
    TYPES.iter().find(|row| row.is_envelope_of(format)).unwrap_or_else(|| of_content(format))
}

/// As [`content_type`], but looks through an envelope.
pub(crate) fn of_content(format: &Format) -> &'static ContentType {
    let sub_type = TYPES.iter().find(|row| row.is_sub_type_of(format));
    sub_type.unwrap_or(MAIN_TYPES[format.kind as usize])
}

/// How to treat sections of `format`.
pub fn traits(format: &Format) -> &'static Traits {
    &of_content(format).traits
}

/// The format of text that nothing else explains, or that its own detector gave up on.
pub fn plain() -> Format {
    Kind::Prose.into()
}

/// Whether `format` is that of plain text, or of a part of it.
pub(crate) fn is_plain(format: &Format) -> bool {
    matches!(content_type(format).stored_as, StoredAs::Main(Kind::Prose))
}

/// `Blob` is the last kind, and there will be no more.
const KINDS: usize = Kind::Blob as usize + 1;

/// The main type of each kind, by the kind's position. A kind without a row does not compile.
static MAIN_TYPES: [&ContentType; KINDS] = {
    let mut rows = [main_type(0); KINDS];
    let mut position = 1;
    while position < KINDS {
        rows[position] = main_type(position);
        position += 1;
    }
    rows
};

const fn main_type(position: usize) -> &'static ContentType {
    let mut rows = TYPES;
    while let [row, rest @ ..] = rows {
        if matches!(row.stored_as, StoredAs::Main(kind) if kind as usize == position) {
            return row;
        }
        rows = rest;
    }
    panic!("a kind has no row in the table of types")
}
