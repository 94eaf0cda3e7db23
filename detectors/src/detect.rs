//! Names the type of a text: hints first, then clues in the content.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::data::table::{self, Proof};
use crate::data::{self, json, toml, wrapped, xml, yaml};
use crate::{Format, Kind, blob, code, text};

/// What is known of a text besides its bytes. Hints outrank guesses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hints {
    /// A MIME type.
    pub mime: Option<String>,
    /// A file name, path or URI. For a fenced block, `.` and its info string will do.
    pub file_name: Option<String>,
}

type Clue = fn(&str) -> Option<Format>;

/// What the content says of itself, the surest clue first.
const CLUES: &[Clue] = &[
    |text| json::sniff(text).map(Format::from),
    blob::sniff,
    code::sniff_listing,
    |text| xml::sniff(text).then(|| Kind::Xml.into()),
    |text| toml::sniff(text).then(|| Kind::Toml.into()),
    |text| wrapped::sniff_preamble(text).map(|format| unless_code(text, format)),
    |text| yaml::sniff(text).then(|| Kind::Yaml.into()),
    |text| table::sniff(text, Proof::Header).then(|| unless_code(text, Kind::Csv.into())),
    text::sniff,
    code::sniff,
    |text| table::sniff(text, Proof::Columns).then(|| Kind::Csv.into()),
    text::guess,
];

/// The format of `source[range]`. Looks at a bounded sample, however long the text is.
pub fn detect(source: &str, range: Range<usize>, hints: &Hints) -> Format {
    let text = source.get(range).unwrap_or_default();
    // A hint names what is inside a fence, and the fence is no part of that.
    let is_fenced = text.trim_start_matches('\u{feff}').trim_start().starts_with("```");
    let fits = |format: &Format| !is_fenced || format.kind.is_prose();
    wrapped::sniff_markers(text)
        .or_else(|| by_mime(hints.mime.as_deref()?, text).filter(fits))
        .or_else(|| by_file_name(hints.file_name.as_deref()?, text).filter(fits))
        .or_else(|| CLUES.iter().find_map(|clue| clue(text)))
        .unwrap_or(Kind::Prose.into())
}

/// Source code can have a long literal, or commas, in just the places where data would.
fn unless_code(text: &str, format: Format) -> Format {
    code::sniff(text).unwrap_or(format)
}

fn by_mime(mime: &str, text: &str) -> Option<Format> {
    let essence = mime.split(';').next()?.trim().to_ascii_lowercase();
    // The `json` of `application/ld+json`, the `python` of `text/x-python`.
    let subtype = essence.rsplit(['/', '+']).next()?.trim_start_matches("x-");
    text::by_hint(Some(mime), None)
        .or_else(|| data::by_extension(subtype, text))
        .or_else(|| code::by_file_name(&format!(".{subtype}"), text))
}

fn by_file_name(name: &str, text: &str) -> Option<Format> {
    let base_name = name.split(['?', '#']).next()?.rsplit(['/', '\\']).next()?;
    let extension = base_name.rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase();
    let format = data::by_extension(&extension, text)
        .or_else(|| code::by_file_name(name, text))
        .or_else(|| text::by_hint(None, Some(name)))?;
    // A tool that is asked about a file often answers with JSON about it, and not with the file.
    let is_fence = base_name.starts_with('.');
    let json = (!is_fence && format.kind != Kind::Jsonl).then(|| json::sniff_records(text)).flatten();
    Some(json.map_or(format, Format::from))
}
