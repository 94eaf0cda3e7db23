//! Names the type of a text: hints first, then clues in the content.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Format, Kind};

/// What is known of a text besides its bytes. Hints outrank guesses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hints {
    /// A MIME type.
    pub mime: Option<String>,
    /// A file name, path or URI. For a fenced block, `.` and its info string will do.
    pub file_name: Option<String>,
}

/// The format of `source[range]`. Looks at a bounded sample, however long the text is.
pub fn detect(source: &str, range: Range<usize>, hints: &Hints) -> Format {
    let text = source.get(range).unwrap_or_default();
    let by_hint = hints.file_name.as_deref().and_then(|name| crate::code::by_file_name(name, text));
    by_hint
        .or_else(|| crate::text::by_hint(hints.mime.as_deref(), hints.file_name.as_deref()))
        .or_else(|| crate::data::json::sniff(text).map(Format::from))
        .or_else(|| crate::blob::sniff(text))
        .or_else(|| crate::text::sniff(text))
        .or_else(|| crate::code::sniff(text))
        .or_else(|| crate::text::guess(text))
        .unwrap_or(Kind::Prose.into())
}
